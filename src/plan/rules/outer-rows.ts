import { conjuncts } from "../../expr/expr.ts";
import { filtered, outputIds, usesOnly } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { route } from "./pushdown.ts";

/** The outer rows' other reader only makes the domain, which need not have the values of rows that are dropped. */
export const pushFilterIntoOuterRows: Rule = rule(
  "Filters a subquery's outer rows before it is computed for them.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "with" || !plan.input.isOuterRows) return undefined;
    const { definition } = plan.input;
    const at = route(conjuncts(plan.predicate), (term) => (usesOnly(term, outputIds(definition)) ? "below" : "here"));
    if (at("below").length === 0) return undefined;
    return filtered({ ...plan.input, definition: filtered(definition, at("below")) }, at("here"));
  },
);

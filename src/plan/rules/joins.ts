import { allOf, conjuncts, type Expr } from "../../expr/expr.ts";
import { keepsUnmatched, keyFinder } from "../join-types.ts";
import type { Plan } from "../plan.ts";
import { canFailOn, isCallOf } from "../predicates.ts";
import { conditionOf, filtered, outputIds, termsOf, usesOnly } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { statisticsIn } from "../statistics.ts";
import { route } from "./pushdown.ts";

export const pushFilterIntoInnerJoin: Rule = rule(
  "Makes a filter above an inner join part of the join's condition.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "join" || plan.input.type !== "inner") return undefined;
    const at = route(conjuncts(plan.predicate), () => "join");
    if (at("join").length === 0) return undefined;
    return filtered({ ...plan.input, condition: allOf([...termsOf(plan.input.condition), ...at("join")]) }, at("here"));
  },
);

/**
 * Terms on a side that the join pads with NULLs stay, as they must see those. So do terms that can fail, if the join
 * drops rows: it may be their guard.
 */
export const pushFilterThroughJoin: Rule = rule(
  "Filters the side that an outer, semi, anti or mark join keeps before joining it.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "join" || plan.input.type === "inner") return undefined;
    const join = plan.input;
    const side = join.type.startsWith("right") ? "right" : "left";
    if (join.type === "full") return undefined;
    const mayFail = (term: Expr): boolean => canFailOn(term, statisticsIn(join[side]));
    const dropsRows = join.type.endsWith("semi") || join.type.endsWith("anti");
    const mayMove = (term: Expr): boolean => usesOnly(term, outputIds(join[side])) && !(dropsRows && mayFail(term));
    const at = route(conjuncts(plan.predicate), (term) => (mayMove(term) ? "below" : "here"), mayFail);
    if (at("below").length === 0) return undefined;
    return filtered({ ...join, [side]: filtered(join[side], at("below")) }, at("here"));
  },
);

/** A side whose rows come out even when they fail the condition is not filtered. */
export const pushConditionIntoSides: Rule = rule(
  "Moves the terms of a join's condition that concern only one side down to that side.",
  (plan) => {
    if (plan.kind !== "join" || !plan.condition) return undefined;
    const [left, right] = [outputIds(plan.left), outputIds(plan.right)];
    const terms = conjuncts(plan.condition);
    const at = route(
      terms,
      (term) =>
        !keepsUnmatched(plan, "left") && usesOnly(term, left)
          ? "left"
          : !keepsUnmatched(plan, "right") && usesOnly(term, right)
            ? "right"
            : "here",
      // Held back, an equality between tables further down would leave them a cross product.
      (term) =>
        canFailOn(term, statisticsIn(plan.left, plan.right)) &&
        !joinsTablesOf(term, plan.left) &&
        !joinsTablesOf(term, plan.right),
    );
    if (at("here").length === terms.length) return undefined;
    return {
      ...plan,
      left: filtered(plan.left, at("left")),
      right: filtered(plan.right, at("right")),
      condition: conditionOf(at("here")),
    };
  },
);

function joinsTablesOf(term: Expr, plan: Plan): boolean {
  if (plan.kind === "filter") return joinsTablesOf(term, plan.input);
  if (plan.kind !== "join" || plan.type !== "inner" || !isCallOf(term, "=")) return false;
  return keyFinder(plan)(term) !== undefined || joinsTablesOf(term, plan.left) || joinsTablesOf(term, plan.right);
}

export const extractJoinKeys: Rule = rule(
  "Makes equalities between a join's sides its keys, so that matches are found in a table.",
  (plan) => {
    if (plan.kind !== "join" || !plan.condition) return undefined;
    const terms = conjuncts(plan.condition);
    const keys = terms.map(keyFinder(plan));
    const rest = terms.filter((_, i) => !keys[i]);
    if (rest.length === terms.length) return undefined;
    return { ...plan, keys: [...plan.keys, ...keys.flatMap((key) => key ?? [])], condition: conditionOf(rest) };
  },
);

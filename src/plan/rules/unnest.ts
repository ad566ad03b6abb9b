import { conjuncts, type Expr, literal, newColumn } from "../../expr/expr.ts";
import { listType } from "../../types/nested-type.ts";
import { TINYINT } from "../../types/sql-type.ts";
import { isHarmless } from "../predicates.ts";
import { filtered, outputIds, usesOnly } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { callOf, extended } from "../subqueries/build.ts";

/** Each row computes every item, and keeps one. */
const MAX_CHOSEN_ITEMS = 8;

/** A term that can fail stays, as it would otherwise meet the rows whose lists are empty. */
export const pushFilterThroughUnnest: Rule = rule(
  "Filters rows before their lists are unnested, so that it is done once a row.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "unnest") return undefined;
    const { input } = plan.input;
    const available = outputIds(input);
    const terms = conjuncts(plan.predicate);
    const below = terms.filter((term) => usesOnly(term, available) && isHarmless(term));
    if (below.length === 0) return undefined;
    return filtered(
      { ...plan.input, input: filtered(input, below) },
      terms.filter((term) => !below.includes(term)),
    );
  },
);

function writtenItems(list: Expr): readonly Expr[] | undefined {
  if (list.kind === "call") return list.fn.packs ? list.args : undefined;
  const { type } = list;
  if (list.kind !== "literal" || type.id !== "LIST" || !Array.isArray(list.value)) return undefined;
  return list.value.map((value) => ({ ...list, value, type: type.element }));
}

/** `unnest([a, b])`, which is what UNPIVOT does, needs no list: each row is repeated, and a CASE chooses `a` or `b`. */
export const chooseListedItems: Rule = rule(
  "Unnests a short list of expressions by repeating each row and choosing one, so no list is built.",
  (plan) => {
    if (plan.kind !== "unnest" || plan.lists.every(({ expr }) => expr.kind === "literal")) return undefined;
    const lists = plan.lists.map(({ expr }) => writtenItems(expr));
    const count = lists[0]?.length ?? 0;
    if (count < 2 || count > MAX_CHOSEN_ITEMS || lists.some((items) => items?.length !== count)) return undefined;
    const [item, positions] = [newColumn("item", TINYINT), lists[0]!.map((_, i) => BigInt(i + 1))];
    const chosen = plan.lists.map(({ column }, list) => {
      const args = lists[list]!.flatMap((expr, i) =>
        i < count - 1 ? [callOf("=", item, literal(positions[i]!, TINYINT)), expr] : [expr],
      );
      return { column, expr: { kind: "case", args, type: column.type } as const };
    });
    return extended(
      { ...plan, lists: [{ column: item, expr: literal(positions, listType(TINYINT)) }] },
      chosen,
      plan.span,
    );
  },
);

import { type ColumnId, type ColumnRef, isVolatile, substitute } from "../../expr/expr.ts";
import { type Binding, inputsOf, outputOf, type Plan } from "../plan.ts";
import { isEqualOnlyToItself } from "../predicates.ts";
import { passOn, usesOnly } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";

export const sortOnlyTheTop: Rule = rule(
  "Merges a limit into the sort beneath it, which then keeps only the best rows so far.",
  (plan) => {
    if (plan.kind !== "limit" || plan.limit + plan.offset > Number.MAX_SAFE_INTEGER) return undefined;
    const input = withTop(plan.input, plan.limit + plan.offset, plan.span);
    return input && plan.offset > 0 ? { ...plan, input } : input;
  },
);

function withTop(plan: Plan, top: number, topSpan: Plan["span"]): Plan | undefined {
  if (plan.kind === "sort") return { ...plan, top: Math.min(top, plan.top ?? Infinity), topSpan };
  if (plan.kind !== "project") return undefined;
  const input = withTop(plan.input, top, topSpan);
  return input && { ...plan, input };
}

/**
 * In `GROUP BY x, x - 1, 5` only `x` tells groups apart. The others are computed once a group, from the same values of
 * `x`, so they raise no new error. A column that a join has made equal to `x` adds nothing either.
 */
export const dropDependentGroups: Rule = rule(
  "Stops grouping by keys that follow from other keys, and computes them once a group.",
  (plan) => {
    if (plan.kind !== "aggregate") return undefined;
    const deciding = new Map<ColumnId, ColumnRef>();
    const equal = equalColumns(plan.input);
    const byClass = new Map<ColumnId, ColumnRef>();
    for (const { column, expr } of plan.groups) {
      if (expr.kind !== "column" || !isEqualOnlyToItself(expr.type)) continue;
      const first = byClass.get(equal(expr.id)) ?? column;
      byClass.set(equal(expr.id), first);
      deciding.set(expr.id, first);
    }
    const isDependent = ({ column, expr }: Binding): boolean =>
      !isVolatile(expr) && usesOnly(expr, deciding) && (expr.kind !== "column" || deciding.get(expr.id) !== column);
    // One key always stays: without any, an empty input would give a row.
    const dependent = plan.groups.filter(isDependent).slice(plan.groups.every(isDependent) ? 1 : 0);
    if (dependent.length === 0) return undefined;
    const computed = new Map(
      dependent.map(({ column, expr }) => [column.id, { column, expr: substitute(expr, deciding) }]),
    );
    const input = { ...plan, groups: plan.groups.filter(({ column }) => !computed.has(column.id)) };
    const bindings = outputOf(plan).map((column) => computed.get(column.id) ?? passOn(column));
    return { kind: "project", input, bindings, span: plan.span };
  },
);

/** Gives the same id for columns that the inner joins at the top of the plan make equal. */
function equalColumns(root: Plan): (id: ColumnId) => ColumnId {
  const parents = new Map<ColumnId, ColumnId>();
  const find = (id: ColumnId): ColumnId => (parents.has(id) ? find(parents.get(id)!) : id);
  const visit = (plan: Plan): void => {
    if (plan.kind !== "join" || plan.type !== "inner") return;
    for (const { left, right } of plan.keys)
      if (left.kind === "column" && right.kind === "column" && find(left.id) !== find(right.id))
        parents.set(find(right.id), find(left.id));
    inputsOf(plan).forEach(visit);
  };
  visit(root);
  return find;
}

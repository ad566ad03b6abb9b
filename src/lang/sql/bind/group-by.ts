import { type ColumnRef, type Expr, isVolatile } from "../../../expr/expr.ts";
import type { GroupingSet } from "../../../plan/plan.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import type { Expression, GroupingNode, SelectNode } from "../ast.ts";
import { checkLimit } from "../limits.ts";
import type { Aggregation } from "./aggregation.ts";
import { bindExpression, type Clause } from "./expressions/expression.ts";
import { type Output, outputFinder } from "./select-list.ts";
import { hasUnnest } from "./unnest.ts";
import type { Windows } from "./windows.ts";

/** Gives `aggregation` its groups, and their sets. */
export function bindGroupBy(
  { groupBy, span }: SelectNode,
  outputs: readonly Output[],
  aggregation: Aggregation,
  windows: Windows,
  rows: Clause,
): void {
  if (!groupBy) return;
  if (groupBy === "all") {
    if (outputs.some(({ expr }) => hasUnnest(expr) && !aggregation.hasAggregate(expr)))
      throw invalidQuery("GROUP BY ALL cannot group by an UNNEST.", span);
    const isOuter = ({ id }: ColumnRef): boolean =>
      rows.environment.outer.some(({ scope }) => scope.entries.some(({ column }) => column.id === id));
    for (const { expr } of outputs) {
      const read = rows.subqueries!.columnsReadBy(expr);
      const varies = !read.every(isOuter) || isVolatile(expr);
      if (varies && !read.some((column) => aggregation.hasAggregate(column)))
        aggregation.addGroup(windows.asGroup(expr));
    }
    return;
  }
  const clause: Clause = {
    name: "GROUP BY",
    environment: rows.environment,
    scope: rows.scope,
    subqueries: rows.subqueries,
    unnests: rows.unnests,
  };
  const findOutput = outputFinder(outputs, "GROUP BY");
  const isColumn = (term: Expression): boolean => term.kind === "name" && rows.scope.matches(term).length > 0;
  const bindTerm = (term: Expression): Expr => {
    const output = isColumn(term) ? undefined : findOutput(term);
    if (!output) return bindExpression(term, clause).expr;
    if (aggregation.hasAggregate(output.expr))
      throw invalidQuery("An aggregate is not allowed in GROUP BY.", term.span);
    return output.expr;
  };
  const sets = setsOf(groupBy, (term) => aggregation.positionOfGroup(windows.asGroup(bindTerm(term))));
  aggregation.sets = sets.map((set) => [...new Set(set)]);
}

export function setsOf(node: Expression | GroupingNode, groupOf: (term: Expression) => number): GroupingSet[] {
  if (node.kind !== "grouping") return [[groupOf(node)]];

  const combine = (left: GroupingSet[], right: GroupingSet[]): GroupingSet[] => {
    checkLimit("sets", left.length * right.length, node.span);
    return left.flatMap((x) => right.map((y) => [...x, ...y]));
  };
  const items = node.items.map((item) => setsOf(item, groupOf));
  if (node.form === "list") return items.reduce(combine, [[]]);
  if (node.form === "sets") {
    const sets = items.flat();
    checkLimit("sets", sets.length, node.span);
    return sets;
  }
  if (items.some((sets) => sets.length > 1))
    throw invalidQuery(`${node.form.toUpperCase()} takes keys, not further sets.`, node.span);
  const units = items.flat();
  if (node.form === "cube") return units.reduce((sets: GroupingSet[], unit) => combine(sets, [[], unit]), [[]]);
  checkLimit("sets", units.length + 1, node.span);
  return [[], ...units.map((_, i) => units.slice(0, i + 1).flat())];
}

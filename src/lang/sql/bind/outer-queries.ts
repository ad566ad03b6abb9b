import { columnsOf, type Expr } from "../../../expr/expr.ts";
import { invalidQuery, type Span, unsupported } from "../../../types/diagnostic.ts";
import type { NameNode } from "../ast.ts";
import type { Aggregation } from "./aggregation.ts";
import type { Bind, Clause } from "./expressions/expression.ts";
import type { Operand } from "./expressions/operand.ts";

/** Binds a name in the innermost enclosing query that has a column, table or alias of that name. */
export function bindOuterName(node: NameNode, { environment, scope: own }: Clause, bind: Bind): Operand | undefined {
  const [first] = node.parts as [string];
  const isBare = node.parts.length === 1;
  if (!isBare && own.matches({ parts: [first] }).some(({ column }) => column.type.id === "STRUCT")) return undefined;
  const outer =
    environment.outer.find(
      ({ scope, aliases }) => scope.matches(node).length > 0 || (isBare && aliases?.has(first.toLowerCase())),
    ) ?? (isBare && !own.hasTable(first) ? environment.outer.find(({ scope }) => scope.hasTable(first)) : undefined);
  if (outer && environment.withoutOuter)
    throw unsupported(`A column of an outer query in ${environment.withoutOuter}`, node.span);
  return outer && bind(node, outer);
}

/** An aggregate belongs to the innermost query whose columns it reads, or to its own if it reads none. */
export function aggregationFor(exprs: readonly Expr[], clause: Clause, span: Span): Aggregation {
  const { outer } = clause.environment;
  const read = new Set(outer.length > 0 ? exprs.flatMap((expr) => [...columnsOf(expr)]) : []);
  const isRead = ({ scope, subqueries }: Clause): boolean =>
    scope.entries.some(({ column }) => read.has(column.id)) || exprs.some((expr) => subqueries?.occurIn(expr));
  const { aggregation, name } = (read.size > 0 && [clause, ...outer].find(isRead)) || clause;
  if (!aggregation) throw invalidQuery(`An aggregate is not allowed in ${name}.`, span);
  return aggregation;
}

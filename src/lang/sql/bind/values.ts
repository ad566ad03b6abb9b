import { columnsOf, type Expr, literal, newColumn } from "../../../expr/expr.ts";
import type { Plan, Query } from "../../../plan/plan.ts";
import { callOf } from "../../../plan/subqueries/build.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import { INTEGER } from "../../../types/sql-type.ts";
import type { ValuesNode } from "../ast.ts";
import type { Environment } from "./environment.ts";
import { bindExpression } from "./expressions/expression.ts";
import { castTo, unify } from "./expressions/operand.ts";
import { Scope } from "./scope.ts";
import { Subqueries } from "./subqueries.ts";

export async function bindValues({ rows, types, span }: ValuesNode, environment: Environment): Promise<Query> {
  const clause = { name: "VALUES", environment, scope: new Scope() };
  const subqueries = await Subqueries.bind(rows, clause);
  const width = rows[0]!.length;
  const operands = rows.map((row) => {
    if (row.length !== width) throw invalidQuery("The rows of VALUES must have the same length.", row[0]!.span);
    return row.map((node) => bindExpression(node, { ...clause, subqueries }));
  });
  const columns = rows[0]!.map((_, i) => {
    const values = operands.map((row) => row[i]!);
    return newColumn(`col${i}`, types?.[i] ?? unify(values, "VALUES", span));
  });
  const cells = operands.map((row) => row.map(({ expr }, i) => castTo(expr, columns[i]!.type)));
  if (!cells.some((row) => row.some(readsColumns)))
    return { plan: { kind: "values", columns, rows: cells, span }, columns };

  // A cell with a subquery or an outer column is left NULL, and filled in by its row's number.
  const number = newColumn("row", INTEGER);
  const numbers = cells.map((_, i) => literal(BigInt(i), INTEGER));
  const constants = cells.map((row, i) => [
    ...row.map((cell) => (readsColumns(cell) ? literal(null, cell.type) : cell)),
    numbers[i]!,
  ]);
  const values: Plan = { kind: "values", columns: [...columns, number], rows: constants, span };
  const joins = subqueries.joinTo(values);
  const bindings = columns.map((column, position) => {
    const branches = cells.flatMap((row, i) =>
      readsColumns(row[position]!) ? [callOf("=", number, numbers[i]!), joins.resolve(row[position]!)] : [],
    );
    const expr: Expr = branches.length > 0 ? { kind: "case", args: [...branches, column], type: column.type } : column;
    return { column: newColumn(column.name, column.type), expr };
  });
  return {
    plan: { kind: "project", input: joins.plan(), bindings, span },
    columns: bindings.map(({ column }) => column),
  };
}

function readsColumns(expr: Expr): boolean {
  return columnsOf(expr).size > 0;
}

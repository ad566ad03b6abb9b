import { type ColumnId, type Expr, literal, substitute } from "../../expr/expr.ts";
import { BIGINT } from "../../types/sql-type.ts";
import { outputOf, type Plan } from "../plan.ts";
import { type Rule, rule } from "../rule.ts";
import { simplify } from "../simplify.ts";

/** Tools write rows as `SELECT 1 UNION ALL SELECT 2 …`, and each operand would be a pipeline to compile. */
export const mergeConstantRows: Rule = rule(
  "Makes one table of a union whose operands are each one row of constants.",
  (plan) => {
    if (plan.kind !== "union") return undefined;
    const rows = plan.inputs.map(constantRow);
    return rows.every((row) => row !== undefined)
      ? { kind: "values", columns: plan.columns, rows: rows.map((row) => [...row.values()]), span: plan.span }
      : undefined;
  },
);

export const countStoredRows: Rule = rule(
  "Takes the count of a table's rows from the table, which knows it.",
  (plan) => {
    if (plan.kind !== "aggregate" || plan.groups.length > 0) return undefined;
    const { input, calls, span } = plan;
    if (input.kind !== "scan" || input.filter || !input.relation.isCounted) return undefined;
    if (!calls.every(({ fn, args }) => fn.name === "count_star" && args.length === 0)) return undefined;
    const count = literal(BigInt(input.relation.rowCount), BIGINT);
    return { kind: "values", columns: outputOf(plan), rows: [calls.map(() => count)], span };
  },
);

/** The value of each column, if the plan is projections of one row that all fold. */
export function constantRow(plan: Plan): Map<ColumnId, Expr> | undefined {
  let row: Map<ColumnId, Expr>;
  if (plan.kind === "values" && plan.rows.length === 1)
    row = new Map(plan.columns.map(({ id }, i) => [id, plan.rows[0]![i]!]));
  else {
    const input = plan.kind === "project" && constantRow(plan.input);
    if (!input) return undefined;
    row = new Map(plan.bindings.map(({ column, expr }) => [column.id, simplify(substitute(expr, input))]));
  }
  return [...row.values()].every(({ kind }) => kind === "literal") ? row : undefined;
}

import { type Expr, substitute } from "../../expr/expr.ts";
import type { Plan } from "../plan.ts";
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

/** The value of each column, if the plan is projections of one row that all fold. */
function constantRow(plan: Plan): Map<number, Expr> | undefined {
  if (plan.kind === "values") return plan.rows.length === 1 && plan.columns.length === 0 ? new Map() : undefined;
  const input = plan.kind === "project" && constantRow(plan.input);
  if (!input) return undefined;
  const row = new Map(plan.bindings.map(({ column, expr }) => [column.id, simplify(substitute(expr, input))]));
  return [...row.values()].every(({ kind }) => kind === "literal") ? row : undefined;
}

import { type Expr, isVolatile, literal, newColumn } from "../../../expr/expr.ts";
import { evaluate } from "../../../expr/fold.ts";
import type { Plan } from "../../../plan/plan.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import { BIGINT, DOUBLE, type SqlType } from "../../../types/sql-type.ts";
import type { Expression, QueryNode } from "../ast.ts";
import type { Environment } from "./environment.ts";
import { bindExpression, constantClause } from "./expressions/expression.ts";
import { castTo, located } from "./expressions/operand.ts";
import { Subqueries } from "./subqueries.ts";

type Limits = Pick<QueryNode, "limit" | "offset" | "isPercentage">;

export async function bindLimit(input: Plan, node: Limits, environment: Environment): Promise<Plan> {
  const span = (node.limit ?? node.offset)?.span;
  if (!span) return input;
  const clause = constantClause("LIMIT or OFFSET", environment);
  const subqueries = await Subqueries.bind([node.limit, node.offset], clause);
  const bind = (amount: Expression | undefined, type: SqlType): Expr =>
    amount ? castTo(bindExpression(amount, { ...clause, subqueries }).expr, type) : literal(null, type);
  const limit = bind(node.limit, node.isPercentage ? DOUBLE : BIGINT);
  const offset = bind(node.offset, BIGINT);

  if (node.isPercentage || [limit, offset].some((amount) => subqueries.occurIn(amount) || isVolatile(amount))) {
    const joins = subqueries.joinTo({ kind: "values", columns: [], rows: [[]], span });
    const bindings = Object.entries({ limit, offset }).map(([name, amount]) => ({
      column: newColumn(name, amount.type),
      expr: joins.resolve(amount),
    }));
    const amounts: Plan = { kind: "project", input: joins.plan(), bindings, span };
    return { kind: "computed-limit", input, amounts, percentage: node.isPercentage ? "floor" : undefined, span };
  }
  const counts = {
    limit: rowCount(limit, "LIMIT", environment) ?? Infinity,
    offset: rowCount(offset, "OFFSET", environment) ?? 0,
  };
  return counts.limit === Infinity && counts.offset === 0 ? input : { kind: "limit", input, ...counts, span };
}

function rowCount(amount: Expr, clause: string, { context }: Environment): number | undefined {
  const value = located(amount.span, () => evaluate(amount, context.settings.TimeZone));
  if (value === null) return undefined;
  if (Number(value) < 0) throw invalidQuery(`${clause} cannot be negative.`, amount.span);
  return Number(value);
}

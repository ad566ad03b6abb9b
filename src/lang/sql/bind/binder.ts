import { literal, type Literal } from "../../../expr/expr.ts";
import { evaluate } from "../../../expr/fold.ts";
import type { Query } from "../../../plan/plan.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import type { Expression, OrderItem, QueryBody, QueryNode } from "../ast.ts";
import type { BindContext } from "../context.ts";
import { checkLimit } from "../limits.ts";
import { bindSummarize } from "../rewrite/summarize.ts";
import { bindWith } from "./common-tables.ts";
import { bindDescribe } from "./describe.ts";
import { type Environment, newEnvironment } from "./environment.ts";
import { bindExpression, constantClause } from "./expressions/expression.ts";
import { located } from "./expressions/operand.ts";
import { bindLimit } from "./limit.ts";
import { bindOrderBy } from "./order.ts";
import { Scope } from "./scope.ts";
import { bindSelect, projectAndSort, type Selection } from "./select.ts";
import { bindSetOperation, type BoundBody, columnWrittenAs } from "./set-operation.ts";
import { bindValues } from "./values.ts";

/** The plan may yield more than the query's columns until it is optimised. */
export function bindQuery(query: QueryNode, context: BindContext): Promise<Query> {
  return bindQueryIn(query, newEnvironment(context));
}

/** Throws only for a name that is not known, in a query whose values are yet to come. */
export async function checkNames(query: QueryNode, context: BindContext): Promise<void> {
  await bindQuery(query, context).catch((error: unknown) => {
    if (!(error instanceof QueryError) || error.code.startsWith("unknown-")) throw error;
  });
}

/** Evaluates an argument of SET or CALL. */
export function bindConstant(expression: Expression, context: BindContext): Literal {
  return bindConstantIn(expression, newEnvironment(context));
}

export function bindConstantIn(node: Expression, environment: Environment): Literal {
  const { expr } = bindExpression(node, constantClause("an argument that must be constant", environment));
  const value = located(node.span, () => evaluate(expr, environment.context.settings.TimeZone));
  return literal(value, expr.type, node.span);
}

export function bindQueryIn(node: QueryNode, outer: Environment): Promise<BoundBody> {
  checkLimit("subqueries", outer.queryDepth, node.span);
  return bindWith(node.commonTables, { ...outer, queryDepth: outer.queryDepth + 1 }, async (environment) => {
    const query = await bindOrdered(node.body, node.orderBy ?? [], environment);
    return { ...query, plan: await bindLimit(query.plan, node, environment) };
  });
}

export async function bindOrdered(
  body: QueryBody,
  orderBy: readonly OrderItem[],
  environment: Environment,
): Promise<BoundBody> {
  environment.budget.spend("queries", body.span);
  if (body.kind === "select") return bindSelect(body, orderBy, environment);
  const query = await bindUnordered(body, environment);
  if (orderBy.length === 0) return query;
  const selection = selectionOf(query);
  const names = uniqueNames(query.columns.map(({ name }) => name));
  const scope = Scope.of(
    undefined,
    query.columns.map((column, i) => ({ ...column, name: names[i]! })),
  );
  const keys = bindOrderBy(orderBy, selection.outputs, environment.context.settings, (term) => {
    const written = columnWrittenAs(term, body, query);
    return written ?? bindExpression(term, { name: "this ORDER BY", environment, scope }).expr;
  });
  return { ...projectAndSort({ ...selection, keys }, body.span), branches: query.branches };
}

function bindUnordered(
  body: Exclude<QueryBody, { kind: "select" }>,
  environment: Environment,
): BoundBody | Promise<BoundBody> {
  switch (body.kind) {
    case "query":
      return bindQueryIn(body, environment);
    case "values":
      return bindValues(body, environment);
    case "union":
    case "intersect":
    case "except":
      return bindSetOperation(body, environment);
    case "summarize":
      return bindQueryIn(body.query, environment).then((query) => bindSummarize(query, body.span, environment));
    case "describe":
      return bindDescribe(body, environment);
  }
}

function selectionOf({ plan, columns }: Query): Selection {
  return {
    input: plan,
    outputs: columns.map((column) => ({ name: column.name, expr: column, aliased: false })),
    keys: [],
  };
}

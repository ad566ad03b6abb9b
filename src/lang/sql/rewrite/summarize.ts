import type { ColumnRef } from "../../../expr/expr.ts";
import type { Query } from "../../../plan/plan.ts";
import { groupBy } from "../../../types/collections.ts";
import type { Span } from "../../../types/diagnostic.ts";
import { isNumeric, type SqlType, typeName } from "../../../types/sql-type.ts";
import type { Expression, ExpressionItem } from "../ast.ts";
import type { Environment } from "../bind/environment.ts";
import { renamed } from "../bind/scope.ts";
import { call, item, number, text } from "../nodes.ts";
import { Cursor } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { mapExpressions, relocate } from "../syntax.ts";
import { Rewriter } from "./rewriter.ts";

const isMeasurable = (type: SqlType): boolean => isNumeric(type) || /^(DATE|TIME)/.test(type.id);

/** Aggregates of a column `x` whose result's type depends on the column's, and the types that have each. */
const AGGREGATES: Readonly<Record<string, readonly [string, ((type: SqlType) => boolean)?]>> = {
  min: ["min(x)"],
  max: ["max(x)"],
  avg: ["avg(x)", isMeasurable],
  std: ["stddev(x)", isNumeric],
  quartiles: ["approx_quantile(x, [0.25, 0.5, 0.75])", isMeasurable],
};

/**
 * One aggregation computes every figure, and is unnested into a row for each column. The columns of one type share a list
 * for each figure, so the code that writes figures as text is generated once for a type, however many columns have it.
 */
export function bindSummarize(query: Query, span: Span, environment: Environment): Promise<Query> {
  const columns = renamed(query.columns, []);
  const sql = new Rewriter({ ...query, columns }, span, environment);
  const parse = (source: string): Expression => relocate(parseExpression(new Cursor(source)), span);
  const listOf = (of: readonly ColumnRef[], each: (column: ColumnRef) => Expression): Expression =>
    call("list_value", of.map(each), span);
  const perColumn = (name: string, each: (column: ColumnRef) => Expression): ExpressionItem =>
    item(call("unnest", [listOf(columns, each)], span), name);
  function aggregate(source: string): (column: ColumnRef) => Expression {
    const template = parse(source);
    return ({ name }) => mapExpressions(template, ({ kind }) => (kind === "name" ? sql.name(name) : undefined));
  }

  const groups = [...groupBy(columns, ({ type }) => JSON.stringify(type)).values()];
  const groupOf = (column: ColumnRef): number => groups.findIndex((group) => group.includes(column));
  const groupsWith = (name: string): number[] =>
    [...groups.keys()].filter((i) => AGGREGATES[name]![1]?.(groups[i]![0]!.type) ?? true);
  const lists = Object.entries(AGGREGATES).flatMap(([name, [source]]) =>
    groupsWith(name).map((i) => item(listOf(groups[i]!, aggregate(source)), `${name}_${i}`)),
  );
  const rows = sql.select([
    perColumn("column_name", ({ name }) => text(name, span)),
    perColumn("column_type", ({ type }) => text(typeName(type), span)),
    perColumn("kind", (column) => number(groupOf(column), span)),
    perColumn("place", (column) => number(groups[groupOf(column)]!.indexOf(column) + 1, span)),
    perColumn("approx_unique", aggregate("approx_count_distinct(x)")),
    perColumn("filled", aggregate("count(x)")),
    item(parse("count(*)"), "count"),
    ...lists,
  ]);

  function asText(name: string, part = ""): string {
    const cases = groupsWith(name).map((i) => `WHEN ${i} THEN ${name}_${i}[place]${part}::VARCHAR`);
    return cases.length > 0 ? `CASE kind ${cases.join(" ")} END` : "NULL::VARCHAR";
  }
  const figures = {
    column_name: "column_name",
    column_type: "column_type",
    min: asText("min"),
    max: asText("max"),
    approx_unique: "approx_unique",
    avg: asText("avg"),
    std: asText("std"),
    q25: asText("quartiles", "[1]"),
    q50: asText("quartiles", "[2]"),
    q75: asText("quartiles", "[3]"),
    count: "count",
    null_percentage: "CASE WHEN count > 0 THEN 100 * (1 - filled::DOUBLE / count) END::DECIMAL(9, 2)",
  };
  return sql.bind(
    sql.select(
      Object.entries(figures).map(([name, source]) => item(parse(source), name)),
      {},
      rows,
    ),
  );
}

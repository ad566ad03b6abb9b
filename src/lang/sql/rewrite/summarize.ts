import type { ColumnRef } from "../../../expr/expr.ts";
import type { Query } from "../../../plan/plan.ts";
import type { Span } from "../../../types/diagnostic.ts";
import { isNumeric, type SqlType, typeName } from "../../../types/sql-type.ts";
import type { Expression, ExpressionItem } from "../ast.ts";
import type { Environment } from "../bind/environment.ts";
import { renamed } from "../bind/scope.ts";
import { call, text } from "../nodes.ts";
import { Cursor } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { mapExpressions, relocate } from "../syntax.ts";
import { item, Rewriter } from "./rewriter.ts";

const isMeasurable = (type: SqlType): boolean => isNumeric(type) || /^(DATE|TIME)/.test(type.id);

/** Each figure of a column `x`, and the types that have it. */
const FIGURES: Readonly<Record<string, readonly [string, ((type: SqlType) => boolean)?]>> = {
  min: ["min(x)::VARCHAR"],
  max: ["max(x)::VARCHAR"],
  approx_unique: ["approx_count_distinct(x)"],
  avg: ["avg(x)::VARCHAR", isMeasurable],
  std: ["stddev(x)::VARCHAR", isNumeric],
  q25: ["approx_quantile(x, 0.25)::VARCHAR", isMeasurable],
  q50: ["approx_quantile(x, 0.5)::VARCHAR", isMeasurable],
  q75: ["approx_quantile(x, 0.75)::VARCHAR", isMeasurable],
  count: ["count(*)"],
  null_percentage: ["CASE WHEN count(*) > 0 THEN 100 * (1 - count(x)::DOUBLE / count(*)) END::DECIMAL(9, 2)"],
};

/** One aggregation computes every figure, and their lists are unnested into a row for each column. */
export function bindSummarize(query: Query, span: Span, environment: Environment): Promise<Query> {
  const columns = renamed(query.columns, []);
  const sql = new Rewriter({ ...query, columns }, span, environment);
  const parse = (source: string): Expression => relocate(parseExpression(new Cursor(source)), span);
  const perColumn = (name: string, figure: (column: ColumnRef) => Expression): ExpressionItem =>
    item(call("unnest", [call("list_value", columns.map(figure), span)], span), name);
  const missing = parse("NULL::VARCHAR");
  const figures = Object.entries(FIGURES).map(([name, [source, applies]]) => {
    const template = parse(source);
    return perColumn(name, (column) =>
      (applies?.(column.type) ?? true)
        ? mapExpressions(template, ({ kind }) => (kind === "name" ? sql.name(column.name) : undefined))
        : missing,
    );
  });
  return sql.bind(
    sql.select([
      perColumn("column_name", ({ name }) => text(name, span)),
      perColumn("column_type", ({ type }) => text(typeName(type), span)),
      ...figures,
    ]),
  );
}

import { isAggregateName } from "../../../functions/resolve.ts";
import type { Query } from "../../../plan/plan.ts";
import { invalidQuery, QueryError } from "../../../types/diagnostic.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import type { CallNode, Expression, ExpressionItem, PivotAxis, PivotTable, QueryNode } from "../ast.ts";
import { bindConstantIn } from "../bind/binder.ts";
import { withDefinitions } from "../bind/common-tables.ts";
import type { Environment } from "../bind/environment.ts";
import { checkLimit, LIMITS } from "../limits.ts";
import { expressionName } from "../names/expression.ts";
import { call, cast, item, number, operator, text } from "../nodes.ts";
import { partsOfRow } from "../parse/pivot.ts";
import { simpleType } from "../parse/type.ts";
import { findExpressions, mapExpressions } from "../syntax.ts";
import { Rewriter } from "./rewriter.ts";

/** One value of an axis: a text, or NULL, for each of its keys. */
interface Heading {
  readonly name: string;
  readonly values: readonly (string | null)[];
}

const ZERO_WITHOUT_ROWS = new Set(["count", "count_star", "regr_count", "approx_count_distinct", "entropy"]);

/**
 * Groups twice: by the groups and the axes together, and then by the groups alone, putting each result in its column. So
 * a row of the source costs the same however many columns there are.
 */
export async function bindPivot(node: PivotTable, source: Query, environment: Environment): Promise<Query> {
  const { axes, span } = node;
  const sql = new Rewriter(source, span, environment);
  const keys = axes.flatMap((axis) => axis.keys);
  const aggregates = node.aggregates.length > 0 ? node.aggregates : [item(call("count_star", [], span))];
  if (axes.length === 0) {
    const groups = node.groups?.map(({ text }) => sql.name(text)) ?? [];
    return sql.bind(sql.select([...groups.map((group) => item(group)), ...node.aggregates], sql.groupedBy(groups)));
  }

  const read = findExpressions([keys, aggregates], ({ kind }) => kind === "name");
  const used = new Set(read.map((name) => name.kind === "name" && name.parts.at(-1)!.toLowerCase()));
  const groups =
    node.groups?.map(({ text }) => text) ??
    source.columns.map(({ name }) => name).filter((name) => !used.has(name.toLowerCase()));
  const calls = aggregates.map(({ expression }) => onlyAggregate(expression));
  const asText = (key: Expression): Expression => cast(key, simpleType("VARCHAR"), key.span);
  const cells = sql.select(
    [
      ...groups.map((name) => item(sql.name(name))),
      ...keys.map((key, i) => item(asText(key), `pivot key ${i}`)),
      ...calls.map((aggregate, i) => item(aggregate, `pivot cell ${i}`)),
    ],
    sql.groupedBy([...groups.map((name) => sql.name(name)), ...keys.map(asText)]),
  );

  let headings: Heading[] = [{ name: "", values: [] }];
  for (const [i, axis] of axes.entries()) {
    const own = await headingsOf(axis, sql, environment);
    checkLimit("pivot", headings.length * own.length, span);
    headings = headings.flatMap((before) =>
      own.map(({ name, values }) => ({
        name: i ? `${before.name}_${name}` : name,
        values: [...before.values, ...values],
      })),
    );
  }
  const columns = headings.flatMap(({ name, values }) =>
    aggregates.map(({ expression, alias }, i): ExpressionItem => {
      const tests = values.map((value, k) => {
        const key = sql.name(`pivot key ${k}`);
        return value === null ? operator("IS NULL", [key], span) : operator("=", [key, text(value, span)], span);
      });
      const filter = tests.length > 1 ? operator("AND", tests, span) : tests[0];
      const cell = { ...call("any_value", [sql.name(`pivot cell ${i}`)], span), filter };
      const filled = ZERO_WITHOUT_ROWS.has(calls[i]!.name) ? call("coalesce", [cell, number(0, span)], span) : cell;
      const suffix = alias ?? (aggregates.length > 1 ? expressionName(expression) : undefined);
      return item(
        mapExpressions(expression, (part) => (part === calls[i] ? filled : undefined)),
        suffix === undefined ? name : `${name}_${suffix}`,
      );
    }),
  );
  const names = uniqueNames([...groups, ...columns.map(({ alias }) => alias!)]).slice(groups.length);
  const groupBy = groups.map((name) => sql.name(name));
  const items = [
    ...groupBy.map((group) => item(group)),
    ...columns.map((column, i) => ({ ...column, alias: names[i] })),
  ];
  return sql.bind(sql.select(items, sql.groupedBy(groupBy), cells));
}

function onlyAggregate(expression: Expression): CallNode {
  const [odd] = findExpressions(expression, (part) => part.kind === "subquery" || "over" in part);
  if (odd) throw invalidQuery("PIVOT cannot have a subquery or a window function in its aggregates.", odd.span);
  const found = findExpressions(expression, (part) => part.kind === "call" && isAggregateName(part.name));
  if (found.length === 1) return found[0] as CallNode;
  throw invalidQuery(`Each value of a PIVOT needs one aggregate, and this has ${found.length}.`, expression.span);
}

async function headingsOf(axis: PivotAxis, sql: Rewriter, environment: Environment): Promise<Heading[]> {
  const { keys } = axis;
  const constant = keys.find((key) => findExpressions(key, ({ kind }) => kind === "name").length === 0);
  if (constant) throw invalidQuery("PIVOT needs a column to turn into columns, and this names none.", constant.span);
  const headings =
    axis.values?.map((value) => writtenHeading(value, environment)) ?? (await foundHeadings(axis, sql, environment));
  const seen = new Set<string>();
  for (const { name, values } of headings) {
    if (values.length !== keys.length)
      throw invalidQuery(`"${name}" in PIVOT needs ${keys.length} values, one for each key.`, sql.span);
    if (seen.size === seen.add(JSON.stringify(values)).size)
      throw invalidQuery(`PIVOT lists "${name}" twice.`, sql.span);
  }
  return headings;
}

function headingOf(values: readonly (string | null)[], alias?: string): Heading {
  return { name: alias ?? values.map((value) => value ?? "NULL").join("_"), values };
}

/** A bare name stands for its own text. */
function writtenHeading({ expression, alias }: ExpressionItem, environment: Environment): Heading {
  const textOf = (part: Expression): string | null =>
    part.kind === "name" && part.parts.length === 1
      ? part.parts[0]!
      : (bindConstantIn(cast(part, simpleType("VARCHAR"), part.span), environment).value as string | null);
  return headingOf(partsOfRow(expression).map(textOf), alias);
}

/** Runs a query for them: the one that the axis gives, or that of its key's distinct values. */
async function foundHeadings(
  { keys, query, enumName, labels }: PivotAxis,
  sql: Rewriter,
  environment: Environment,
): Promise<Heading[]> {
  const { span } = sql;
  if (labels) return labels.map((label) => headingOf([label]));
  if (enumName) throw invalidQuery(`PIVOT needs an ENUM here, which ${enumName} is not.`, span);
  const value = sql.name("pivot key");
  const asText = (key: Expression): ExpressionItem => item(cast(key, simpleType("VARCHAR"), span), "pivot key");
  const where = operator("IS NOT NULL", [value], span);
  const values: QueryNode = query
    ? sql.select([asText({ kind: "position", position: 1, span })], {}, query)
    : {
        ...sql.select([asText(keys[0]!)], { distinct: true, where }),
        orderBy: [{ expression: "all", descending: false, nullsFirst: undefined }],
      };
  const limit = number(LIMITS.pivot.max + 1, span);
  const bound = withDefinitions(await sql.bind({ ...values, limit }), environment);
  const rows = await environment.context.rowsOf?.(bound);
  if (!rows)
    throw new QueryError({ code: "needs-data", message: "The columns of this PIVOT depend on the data.", span });
  const found = new Set(rows.map(([text]) => text as string | null));
  found.delete(null);
  return [...found].map((text) => headingOf([text]));
}

import { QueryError, toDiagnostic, typeMismatch, unsupported } from "../../../types/diagnostic.ts";
import { formatValue } from "../../../types/text/format.ts";
import type { FunctionTable, QueryNode } from "../ast.ts";
import { bindConstantIn } from "../bind/binder.ts";
import type { Environment } from "../bind/environment.ts";
import { call, item, number, selectAllFrom, selectQuery } from "../nodes.ts";
import { Cursor } from "../parse/cursor.ts";
import { parseTableName } from "../parse/from.ts";
import { parseQuery } from "../parse/query.ts";
import { relocate } from "../syntax.ts";

/** The table functions that stand for a query. */
export const TABLE_QUERIES = new Map<string, (node: FunctionTable, environment: Environment) => QueryNode>([
  ["repeat", repeatQuery],
  ["repeat_row", repeatQuery],
  ["json_each", jsonQuery],
  ["json_tree", jsonQuery],
  ["query", queryInText],
  ["query_table", queryInText],
]);

/** `repeat(x, n)` and `repeat_row(x, y, num_rows = n)` select their constants from `range(n)`. */
function repeatQuery({ name, args, named, hasOrdinality, span }: FunctionTable, environment: Environment): QueryNode {
  if (hasOrdinality) throw unsupported(`WITH ORDINALITY on ${name}`, span);
  const isRow = name === "repeat_row";
  const values = isRow ? args : args.slice(0, 1);
  const count = isRow ? named.find((arg) => arg.name === "num_rows")?.value : args[1];
  const rows = count && bindConstantIn(count, environment).value;
  const hasOthers = args.length + named.length > values.length + 1;
  if (!count || values.length === 0 || hasOthers || rows === null || Number(rows) < 0) {
    const message = `${name} takes ${isRow ? "values, and num_rows" : "a value, and a count"} of zero or more.`;
    throw new QueryError({ code: "invalid-input", message, span });
  }
  const items = values.map((expression, i) => {
    const { value, type } = bindConstantIn(expression, environment);
    return item(expression, isRow ? `column${i}` : value === null ? "NULL" : formatValue(value, type));
  });
  const from: FunctionTable = { kind: "function", name: "range", args: [count], named: [], span };
  return selectQuery(items, span, from);
}

/** The query that `json_each` or `json_tree` stands for in FROM. */
function jsonQuery({ name, args, hasOrdinality, span }: FunctionTable): QueryNode {
  if (hasOrdinality) throw unsupported(`${name} WITH ORDINALITY`, span);
  const depth = number(2, span);
  const expression = { ...call("unnest", [call(`${name} rows`, args, span), depth], span), names: [null, "max_depth"] };
  return selectQuery([item(expression)], span);
}

/** What `query('SELECT …')` or `query_table('t')` stands for. With them a macro can take a table's name. */
function queryInText({ name, args, named, span }: FunctionTable, environment: Environment): QueryNode {
  const [arg] = args;
  const value = arg && args.length + named.length === 1 ? bindConstantIn(arg, environment).value : undefined;
  if (name === "query_table" && (Array.isArray(value) || args.length === 2))
    throw unsupported("query_table of several tables", span);
  if (typeof value !== "string") throw typeMismatch(`${name} takes one string.`, span);
  try {
    const cursor = new Cursor(value);
    const query = name === "query" ? parseQuery(cursor) : selectAllFrom(parseTableName(cursor));
    cursor.accept(";");
    if (cursor.peek().kind !== "end") throw cursor.unexpected("the end of the text");
    return relocate(query, span);
  } catch (error) {
    throw new QueryError({ ...toDiagnostic(error), span });
  }
}

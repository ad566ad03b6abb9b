import { unsupported } from "../../../types/diagnostic.ts";
import type { CommonTable, Expression, OrderItem, QueryBody, QueryNode, SetOperationNode, ValuesNode } from "../ast.ts";
import { selectAllFrom } from "../nodes.ts";
import { parseListing } from "../statements/parse-show.ts";
import { type Cursor, unsupportedFeatures } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { parseColumnNames, parseTableName } from "./from.ts";
import { parsePivotQuery } from "./pivot.ts";
import { QUERY_STARTS } from "./primary.ts";
import { parseSelect } from "./select.ts";

const REFUSED_BODIES = unsupportedFeatures({
  insert: "INSERT",
  update: "UPDATE",
  delete: "DELETE",
});
const USING_KEY = unsupportedFeatures({ "using key": "USING KEY" });
const CHANGES_IN_WITH = new Map(
  ["insert", "update", "delete", "merge"].map((verb) => [`( ${verb}`, `${verb.toUpperCase()} inside WITH`]),
);
const LOCKING = unsupportedFeatures({ "for update": "FOR UPDATE", "for share": "FOR SHARE" });

export function atQuery(cursor: Cursor): boolean {
  return QUERY_STARTS.includes(cursor.peek().key);
}

export function parseQuery(cursor: Cursor): QueryNode {
  return cursor.nested(() => {
    const start = cursor.peek();
    const commonTables = cursor.accept("with") ? parseCommonTables(cursor) : undefined;
    return { ...continueQuery(cursor, parseBody(cursor)), commonTables, span: cursor.spanFrom(start) };
  });
}

/** Parses the set operations, ORDER BY and LIMIT that follow a query's first operand. */
export function continueQuery(cursor: Cursor, first: QueryBody): QueryNode {
  const body = parseSetOperations(cursor, first);

  const orderBy = cursor.accept("order") ? parseOrderBy(cursor) : undefined;
  const leadingOffset = parseOffset(cursor);
  const limit = parseLimit(cursor);
  const isPercentage = limit !== undefined && cursor.acceptOneOf("%", "percent") !== undefined;
  const offset = leadingOffset ?? parseOffset(cursor);
  cursor.refuse(LOCKING);
  const span = cursor.spanFrom(first.span);
  // `(SELECT …) ORDER BY x` sees the columns that it would see without the parentheses.
  const query: QueryNode = { kind: "query", body, orderBy, limit, isPercentage, offset, span };
  if (body.kind !== "query" || !keepsRowsInAnyOrder(body)) return query;
  const sorted = { ...body, orderBy: orderBy ? [...orderBy, ...(body.orderBy ?? [])] : body.orderBy };
  return body.commonTables
    ? { ...query, body: sorted, orderBy: undefined }
    : { ...query, body: body.body, orderBy: sorted.orderBy };
}

function keepsRowsInAnyOrder({ body, orderBy, limit, offset }: QueryNode): boolean {
  return !(limit ?? offset) && !(orderBy && body.kind === "select" && body.distinctOn);
}

export function parseCommonTables(cursor: Cursor): CommonTable[] {
  const recursive = cursor.accept("recursive");
  return cursor.list(() => {
    const name = { ...cursor.name(), columns: parseColumnNames(cursor) };
    cursor.refuse(USING_KEY);
    cursor.expect("as");
    const materialized = cursor.accept("not", "materialized") ? false : cursor.accept("materialized") || undefined;
    cursor.refuse(CHANGES_IN_WITH);
    return { name, query: parseParenthesisedQuery(cursor), recursive, materialized };
  });
}

export function parseParenthesisedQuery(cursor: Cursor): QueryNode {
  cursor.expect("(");
  const query = parseQuery(cursor);
  cursor.expect(")");
  return query;
}

function parseBody(cursor: Cursor): QueryBody {
  cursor.refuse(REFUSED_BODIES);
  const start = cursor.peek();
  if (cursor.at("select") || cursor.at("from")) return parseSelect(cursor);
  if (cursor.at("values")) return parseValues(cursor);
  if (cursor.at("(")) return parseParenthesisedQuery(cursor);
  if (cursor.accept("table")) return selectAllFrom(parseTableName(cursor));
  const pivot = parsePivotQuery(cursor);
  if (pivot) return pivot;
  const verb = cursor.acceptOneOf("describe", "desc", "show", "summarize");
  if (!verb) throw cursor.unexpected("a query");
  const listing = verb === "summarize" ? undefined : parseListing(cursor);
  if (listing) return listing;
  const query = atQuery(cursor) || cursor.at("(") ? parseQuery(cursor) : selectAllFrom(parseTableName(cursor));
  return { kind: verb === "summarize" ? verb : "describe", query, span: cursor.spanFrom(start) };
}

export function parseValues(cursor: Cursor): ValuesNode {
  const start = cursor.next();
  const rows = [cursor.parenthesisedList(parseExpression)];
  while (cursor.accept(",") && cursor.at("(")) rows.push(cursor.parenthesisedList(parseExpression));
  return { kind: "values", rows, span: cursor.spanFrom(start) };
}

/** INTERSECT binds more tightly than the others. */
function parseSetOperations(cursor: Cursor, first: QueryBody): QueryBody {
  const intersections = (operand: QueryBody): QueryBody =>
    parseChain(cursor, operand, ["intersect"], () => parseBody(cursor));
  return parseChain(cursor, intersections(first), ["union", "except"], () => intersections(parseBody(cursor)));
}

/** However long, a run of one operation is one node. */
function parseChain(
  cursor: Cursor,
  first: QueryBody,
  kinds: readonly SetOperationNode["kind"][],
  parseOperand: () => QueryBody,
): QueryBody {
  let body = first;
  let inputs: QueryBody[] = [];
  let running: string | undefined;
  for (let kind = cursor.acceptOneOf(...kinds); kind; kind = cursor.acceptOneOf(...kinds)) {
    const all = cursor.acceptOneOf("all", "distinct") === "all";
    const byName = kind === "union" && cursor.accept("by", "name");
    const operation = [kind, all, byName].join();
    if (operation !== running) {
      cursor.deepen();
      [inputs, running] = [[body], operation];
    }
    inputs.push(parseOperand());
    body = { kind, all, byName, inputs, span: cursor.spanFrom(first.span) };
  }
  return body;
}

export function parseOrderBy(cursor: Cursor): OrderItem[] {
  cursor.expect("by");
  if (cursor.accept("all")) return [parseDirection(cursor, "all")];
  return cursor.list(() => parseDirection(cursor, parseExpression(cursor)));
}

function parseDirection(cursor: Cursor, expression: OrderItem["expression"]): OrderItem {
  const direction = cursor.acceptOneOf("asc", "desc");
  const item = { expression, descending: direction === "desc", saysAscending: direction === "asc" };
  if (!cursor.accept("nulls")) return { ...item, nullsFirst: undefined };
  const place = cursor.acceptOneOf("first", "last");
  if (!place) throw cursor.unexpected("FIRST or LAST");
  return { ...item, nullsFirst: place === "first" };
}

function parseOffset(cursor: Cursor): Expression | undefined {
  if (!cursor.accept("offset")) return undefined;
  const offset = parseExpression(cursor);
  cursor.acceptOneOf("row", "rows");
  return offset;
}

function parseLimit(cursor: Cursor): Expression | undefined {
  if (cursor.accept("fetch")) return parseFetch(cursor);
  if (!cursor.accept("limit") || cursor.accept("all")) return undefined;
  return parseExpression(cursor);
}

function parseFetch(cursor: Cursor): Expression {
  const start = cursor.peek();
  if (!cursor.acceptOneOf("first", "next")) throw cursor.unexpected("FIRST or NEXT");
  const count = cursor.at("row") || cursor.at("rows") ? undefined : parseExpression(cursor);
  if (!cursor.acceptOneOf("row", "rows")) throw cursor.unexpected("ROWS");
  if (cursor.accept("with", "ties")) throw unsupported("WITH TIES", cursor.spanFrom(start));
  cursor.expect("only");
  return count ?? { kind: "number", text: "1", span: cursor.spanFrom(start) };
}

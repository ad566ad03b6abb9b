import { type Span, unsupported } from "../../../types/diagnostic.ts";
import type { CommonTable, Identifier, NamedTable, QueryNode } from "../ast.ts";
import type { Cursor } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { parseAliasedTable, parseFrom, parseTableName } from "../parse/from.ts";
import { syntaxError } from "../parse/lexer.ts";
import { QUERY_STARTS } from "../parse/primary.ts";
import { continueQuery, parseCommonTables, parseQuery } from "../parse/query.ts";
import { parseItem, parseWhere } from "../parse/select.ts";
import type {
  Assignment,
  Cell,
  InsertStatement,
  MergeAction,
  MergeClause,
  OnConflict,
  RowChange,
  RowStatement,
} from "./ast.ts";

type Specifics<T = RowStatement> = T extends RowStatement ? Omit<T, Exclude<keyof RowChange, "table">> : never;

const PARSERS = new Map<string, (cursor: Cursor) => Specifics>([
  ["insert", parseInsert],
  ["update", parseUpdate],
  ["delete", parseDelete],
  ["truncate", parseTruncate],
  ["merge", parseMerge],
]);

/** Looks past a WITH clause. */
export function atRowStatement(cursor: Cursor): boolean {
  if (!cursor.at("with")) return PARSERS.has(cursor.peek().key);
  for (let [ahead, depth] = [1, 0]; cursor.peek(ahead).kind !== "end"; ahead++) {
    const { key } = cursor.peek(ahead);
    depth += key === "(" ? 1 : key === ")" ? -1 : 0;
    const after = cursor.peek(ahead + 1).key;
    if (key === ")" && depth === 0 && !["as", ",", "using"].includes(after)) return PARSERS.has(after);
  }
  return false;
}

export function parseRowStatement(cursor: Cursor): RowStatement {
  const start = cursor.peek();
  const commonTables: CommonTable[] | undefined = cursor.accept("with") ? parseCommonTables(cursor) : undefined;
  const parse = PARSERS.get(cursor.peek().key);
  if (!parse) throw cursor.unexpected("a statement");
  cursor.next();
  const specifics = parse(cursor);
  const returning = cursor.accept("returning") ? cursor.list(parseItem) : undefined;
  return { ...specifics, commonTables, returning, span: cursor.spanFrom(start) };
}

function parseTarget(cursor: Cursor, needsAs = false): NamedTable {
  const table = parseTableName(cursor);
  const isAliased = cursor.accept("as") || (!needsAs && cursor.atName() && !cursor.at("set"));
  return isAliased ? { ...table, alias: { ...cursor.name(), columns: [] } } : table;
}

function parseNames(cursor: Cursor): Identifier[] {
  return cursor.parenthesisedList(() => cursor.label());
}

function parseCell(cursor: Cursor): Cell {
  return cursor.accept("default") ? null : parseExpression(cursor);
}

function parseByName(cursor: Cursor): boolean {
  return !cursor.accept("by", "position") && cursor.accept("by", "name");
}

function parseInsert(cursor: Cursor): Specifics {
  const start = cursor.peek();
  const set = cursor.accept("or", "replace") ? "replace" : cursor.accept("or", "ignore") ? "nothing" : undefined;
  const shorthand = set && ({ key: [], set, span: cursor.spanFrom(start) } as const);
  cursor.expect("into");
  const table = parseTarget(cursor, true);
  const byName = parseByName(cursor);
  const second = cursor.peek(1).key;
  const startsQuery = second === "(" || (QUERY_STARTS.includes(second) && !/^[,)]$/.test(cursor.peek(2).key));
  const listed = cursor.at("(") && !startsQuery ? parseNames(cursor) : undefined;
  if (listed && (byName || cursor.at("default"))) throw cursor.unexpected("no list of columns before this");
  const isDefault = cursor.accept("default", "values");
  const source = isDefault ? ({ kind: "rows", rows: [[]] } as const) : parseSource(cursor);
  if (byName && source.kind === "rows") throw syntaxError("INSERT BY NAME needs a SELECT.", cursor.spanFrom(start));
  const onConflict = shorthand ?? parseOnConflict(cursor);
  return { kind: "insert", table, columns: isDefault ? [] : byName ? "by name" : listed, source, onConflict };
}

/** The rows of a bare VALUES are kept apart from a query, as each of their values takes its column's type by itself. */
function parseSource(cursor: Cursor): InsertStatement["source"] {
  const asRows = (query: QueryNode): InsertStatement["source"] =>
    query.body.kind === "values" && !(query.commonTables ?? query.orderBy ?? query.limit ?? query.offset)
      ? { kind: "rows", rows: query.body.rows }
      : query;
  const start = cursor.peek();
  if (!cursor.accept("values")) return asRows(parseQuery(cursor));
  const rows = [cursor.parenthesisedList(parseCell)];
  while (cursor.accept(",") && cursor.at("(")) rows.push(cursor.parenthesisedList(parseCell));
  if (!rows.every((row) => row.every((cell) => cell !== null))) return { kind: "rows", rows };
  return asRows(continueQuery(cursor, { kind: "values", rows, span: cursor.spanFrom(start) }));
}

function parseOnConflict(cursor: Cursor): OnConflict | undefined {
  const start = cursor.peek();
  if (!cursor.accept("on", "conflict")) return undefined;
  if (cursor.accept("on", "constraint")) throw unsupported("ON CONFLICT ON CONSTRAINT", cursor.spanFrom(start));
  const key = cursor.at("(") ? parseNames(cursor) : [];
  if (cursor.accept("where")) throw unsupported("WHERE before the DO of ON CONFLICT", cursor.spanFrom(start));
  cursor.expect("do");
  if (cursor.accept("nothing")) return { key, set: "nothing", span: cursor.spanFrom(start) };
  cursor.expect("update");
  return { key, set: parseAssignments(cursor), where: parseWhere(cursor), span: cursor.spanFrom(start) };
}

function parseAssignments(cursor: Cursor): Assignment[] {
  cursor.expect("set");
  const parseGroup = (): Assignment[] => {
    const start: Span = cursor.peek();
    const isRow = cursor.at("(");
    const columns = isRow ? parseNames(cursor) : [cursor.label()];
    if (cursor.at(".")) throw syntaxError("SET takes a column's name without its table's.", start);
    cursor.expect("=");
    if (isRow && QUERY_STARTS.includes(cursor.peek(1).key))
      throw unsupported("Setting several columns from one subquery", cursor.spanFrom(start));
    if (isRow) cursor.accept("row");
    const values = isRow ? cursor.parenthesisedList(parseCell) : [parseCell(cursor)];
    if (values.length !== columns.length)
      throw syntaxError(`SET has ${values.length} values for ${columns.length} columns.`, cursor.spanFrom(start));
    return columns.map((column, i) => ({ column, value: values[i]! }));
  };
  return cursor.list(parseGroup).flat();
}

function parseUpdate(cursor: Cursor): Specifics {
  const table = parseTarget(cursor);
  const set = parseAssignments(cursor);
  const from = cursor.accept("from") ? parseFrom(cursor) : undefined;
  return { kind: "update", table, set, from, where: parseWhere(cursor) };
}

function parseDelete(cursor: Cursor): Specifics {
  cursor.expect("from");
  const table = parseTarget(cursor);
  const from = cursor.accept("using") ? parseFrom(cursor) : undefined;
  return { kind: "delete", table, from, where: parseWhere(cursor) };
}

function parseTruncate(cursor: Cursor): Specifics {
  cursor.accept("table");
  return { kind: "delete", table: parseTableName(cursor), from: undefined, where: undefined };
}

function parseMerge(cursor: Cursor): Specifics {
  cursor.expect("into");
  const table = parseTarget(cursor);
  cursor.expect("using");
  const source = parseAliasedTable(cursor);
  if (!cursor.at("on") && !cursor.at("using")) throw cursor.unexpected("ON or USING");
  const on = cursor.next().key === "on" ? parseExpression(cursor) : parseNames(cursor);
  const clauses = [parseMergeClause(cursor)];
  while (cursor.at("when")) clauses.push(parseMergeClause(cursor));
  return { kind: "merge", table, source, on, clauses };
}

function parseMergeClause(cursor: Cursor): MergeClause {
  const start = cursor.peek();
  cursor.expect("when");
  const isMatched = !cursor.accept("not");
  cursor.expect("matched");
  const rows = isMatched ? "matched" : cursor.accept("by", "source") ? "target" : "source";
  if (rows === "source") cursor.accept("by", "target");
  const condition = cursor.accept("and") ? parseExpression(cursor) : undefined;
  cursor.expect("then");
  return { rows, condition, action: parseMergeAction(cursor), span: cursor.spanFrom(start) };
}

function parseMergeAction(cursor: Cursor): MergeAction {
  if (cursor.accept("delete")) return { kind: "delete" };
  if (cursor.accept("do", "nothing")) return { kind: "nothing" };
  if (cursor.accept("error")) {
    const isBare = cursor.peek().kind === "end" || ["when", "returning", ";"].includes(cursor.peek().key);
    return { kind: "error", message: isBare ? undefined : parseExpression(cursor) };
  }
  if (cursor.accept("update")) {
    if (cursor.accept("set", "*") || !cursor.at("set")) return { kind: "update", byName: parseByName(cursor) };
    return { kind: "update", set: parseAssignments(cursor) };
  }
  cursor.expect("insert");
  if (cursor.accept("default", "values")) return { kind: "insert", columns: [], values: [] };
  if (!cursor.at("(") && !cursor.at("values")) {
    const byName = parseByName(cursor);
    cursor.accept("*");
    return { kind: "insert", byName };
  }
  const columns = cursor.at("(") ? parseNames(cursor) : undefined;
  cursor.expect("values");
  return { kind: "insert", columns, values: cursor.parenthesisedList(parseCell) };
}

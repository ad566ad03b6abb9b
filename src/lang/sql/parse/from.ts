import type {
  Alias,
  Expression,
  Identifier,
  Invocation,
  JoinConstraint,
  JoinedTable,
  NamedTable,
  TableNode,
} from "../ast.ts";
import type { ObjectName } from "../statements/ast.ts";
import { type Cursor, unsupportedFeatures } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { syntaxError } from "./lexer.ts";
import { parsePivotSuffix } from "./pivot.ts";
import { atQuery, continueQuery, parseQuery, parseValues } from "./query.ts";
import { parseSample } from "./sample.ts";

const JOIN_BY = unsupportedFeatures({ by: "JOIN BY" });
const REFUSED_AFTER_TABLES = unsupportedFeatures({
  "at (": "Time travel with AT",
});

export function parseFrom(cursor: Cursor): TableNode {
  return cursor.nested(() => {
    let left = parseJoins(cursor);
    while (cursor.continuesList()) {
      cursor.deepen();
      const right = parseJoins(cursor);
      left = {
        kind: "join",
        type: "inner",
        left,
        right,
        constraint: { kind: "cross", isComma: true },
        span: cursor.spanFrom(left.span),
      };
    }
    return left;
  });
}

function parseJoins(cursor: Cursor): TableNode {
  return cursor.nested(() => {
    let table = parseAliasedTable(cursor);
    for (let next; (next = parseJoin(cursor, table) ?? parsePivoted(cursor, table));) table = next;
    return table;
  });
}

function parsePivoted(cursor: Cursor, source: TableNode): TableNode | undefined {
  const table = parsePivotSuffix(cursor, source);
  if (table) cursor.deepen();
  return table && { ...table, alias: parseAlias(cursor) };
}

function parseJoin(cursor: Cursor, left: TableNode): JoinedTable | undefined {
  const form = cursor.acceptOneOf("natural", "cross", "positional", "asof");
  const hasType = form !== "cross" && form !== "positional";
  const written = hasType ? cursor.acceptOneOf("inner", "left", "right", "full", "semi", "anti") : undefined;
  if (!form && !written && !cursor.at("join")) return undefined;
  const type = written ?? "inner";
  if (type === "left" || type === "right" || type === "full") cursor.accept("outer");
  cursor.expect("join");
  cursor.refuse(JOIN_BY);
  cursor.deepen();
  const implied = form === "asof" ? undefined : form;
  // In `a JOIN b JOIN c ON … ON …` the first condition belongs to the second join.
  const right = implied ? parseAliasedTable(cursor) : parseJoins(cursor);
  const constraint = implied ? { kind: implied } : parseConstraint(cursor);
  const span = cursor.spanFrom(left.span);
  if (constraint.kind === "nearest" && (form || (type !== "inner" && type !== "left")))
    throw syntaxError("Only an INNER or LEFT JOIN can take the NEAREST rows.", span);
  return { kind: "join", type, left, right, constraint, isAsof: form === "asof", span };
}

function parseConstraint(cursor: Cursor): JoinConstraint {
  if (cursor.accept("on")) return { kind: "on", condition: parseExpression(cursor) };
  if (cursor.accept("using")) return { kind: "using", columns: cursor.parenthesisedList(() => cursor.name()) };
  if (!atNearest(cursor)) throw cursor.unexpected("ON or USING");
  const isApproximate = cursor.acceptOneOf("approx", "exact") === "approx";
  cursor.expect("nearest");
  const count = cursor.at("by") ? undefined : cursor.next();
  if (count && !/^0*[1-9]\d*$/.test(count.text)) throw syntaxError("NEAREST takes a whole number above 0.", count);
  cursor.expect("by");
  const by = cursor.acceptOneOf("distance", "similarity");
  if (!by) throw cursor.unexpected("DISTANCE or SIMILARITY");
  return { kind: "nearest", count: Number(count?.text ?? 1), by, score: parseExpression(cursor), isApproximate };
}

/** Without what follows them, these words are a table's alias. */
function atNearest(cursor: Cursor): boolean {
  const at = Number(cursor.at("approx") || cursor.at("exact"));
  const next = cursor.peek(at + 1);
  return cursor.peek(at).key === "nearest" && (next.key === "by" || next.kind === "number");
}

export function parseAliasedTable(cursor: Cursor): TableNode {
  const prefix = cursor.peek(1).key === ":" ? { ...cursor.label(), columns: [] } : undefined;
  if (prefix) cursor.expect(":");
  const table = parseTable(cursor);
  cursor.refuse(REFUSED_AFTER_TABLES);
  const alias = prefix ?? parseAlias(cursor);
  cursor.refuse(REFUSED_AFTER_TABLES);
  const sample = parseSample(cursor, "tablesample");
  return {
    ...table,
    ...(alias && { alias }),
    ...(sample && { sample }),
    ...(cursor.statement.hiddenColumns.has("filename") && { hasFilename: true }),
  };
}

function parseAlias(cursor: Cursor): Alias | undefined {
  if (!cursor.accept("as") && (!cursor.atName() || atNearest(cursor))) return undefined;
  return { ...cursor.label(), columns: parseColumnNames(cursor) };
}

export function parseColumnNames(cursor: Cursor): string[] {
  return cursor.at("(") ? cursor.parenthesisedList(() => cursor.label().text) : [];
}

function parseTable(cursor: Cursor): TableNode {
  // Any subquery or function may read the tables to its left, so the word says nothing.
  if (cursor.accept("lateral") && !cursor.at("(") && cursor.peek(1).key !== "(")
    throw cursor.unexpected("a subquery or a function");
  if (cursor.at("(")) return parseParenthesisedTable(cursor);
  if (cursor.at("values", "(")) {
    const body = parseValues(cursor);
    return { kind: "derived", query: { kind: "query", body, span: body.span }, span: body.span };
  }
  if (cursor.peek().kind === "word" && cursor.peek(1).key === "(")
    return { kind: "function", ...parseInvocation(cursor), hasOrdinality: cursor.accept("with", "ordinality") };
  const table = parseTableName(cursor);
  if (!table.path || !cursor.at("(")) return table;
  return { kind: "function", path: table.path, ...parseArguments(cursor, { text: table.name, span: table.span }) };
}

function parseParenthesisedTable(cursor: Cursor): TableNode {
  const start = cursor.next();
  let table: TableNode = atQuery(cursor)
    ? { kind: "derived", query: parseQuery(cursor), span: start }
    : parseJoins(cursor);
  // Only now does it show that `((SELECT …) UNION …)` is a query and not a join.
  if (table.kind === "derived" && !table.alias && !cursor.at(")")) {
    table = { ...table, query: continueQuery(cursor, table.query) };
  }
  cursor.expect(")");
  return { ...table, span: cursor.spanFrom(start) };
}

export function parseObjectName(cursor: Cursor): ObjectName {
  const first = cursor.peek().kind === "string" ? cursor.label() : cursor.name();
  const parts = [first.text];
  while (cursor.accept(".")) parts.push(cursor.label().text);
  return { text: parts.at(-1)!, path: parts.slice(0, -1), span: cursor.spanFrom(first.span) };
}

export function parseTableName(cursor: Cursor): NamedTable {
  if (cursor.peek().kind === "string") {
    const { text, span } = cursor.label();
    return { kind: "named", name: text, form: "string", span };
  }
  if (!cursor.atName()) throw cursor.unexpected("a table");
  const { text: name, path, span } = parseObjectName(cursor);
  const hasRowId = cursor.statement.hiddenColumns.has("rowid") || undefined;
  if (path.length === 0) return { kind: "named", name, form: "bare", hasRowId, span };
  return { kind: "named", name, form: "qualified", path, hasRowId, span };
}

export function hasFileExtension(name: string): boolean {
  return /\.(parquet|csv|tsv|json|jsonl|ndjson|arrow|gz|zst)$/i.test(name);
}

export function parseInvocation(cursor: Cursor, { mayBeBare = false } = {}): Invocation {
  return parseArguments(cursor, cursor.label(), mayBeBare);
}

function parseArguments(cursor: Cursor, { text, span }: Identifier, mayBeBare = false): Invocation {
  const args: Expression[] = [];
  const named: Invocation["named"][number][] = [];
  const parseArgument = (): void => {
    if (!/^(=|:=|=>)$/.test(cursor.peek(1).key)) {
      args.push(parseExpression(cursor));
      return;
    }
    const name = cursor.label().text.toLowerCase();
    cursor.next();
    named.push({ name, value: parseExpression(cursor) });
  };
  if (!cursor.accept("(", ")") && (cursor.at("(") || !mayBeBare)) cursor.parenthesisedList(parseArgument);
  return { name: text.toLowerCase(), args, named, span: cursor.spanFrom(span) };
}

import { type Span, unsupported } from "../../../types/diagnostic.ts";
import type { Expression, Identifier, NamedTable, QueryNode } from "../ast.ts";
import { selectAllFrom, text } from "../nodes.ts";
import type { Cursor } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { parseTableName } from "../parse/from.ts";
import { parseQuery } from "../parse/query.ts";
import type { CopyFromStatement, CopyOption, CopyStatement } from "./ast.ts";

export function parseCopy(cursor: Cursor, start: Span): CopyStatement | CopyFromStatement {
  if (cursor.at("from", "database")) throw unsupported("COPY FROM DATABASE", cursor.peek());
  const parseRest = (): Pick<CopyStatement, "file" | "options" | "span"> => ({
    file: parseFile(cursor),
    options: parseOptions(cursor),
    span: cursor.spanFrom(start),
  });
  const copyTo = (query: QueryNode): CopyStatement => (cursor.expect("to"), { kind: "copy", query, ...parseRest() });
  if (cursor.at("(")) return copyTo(parseSubquery(cursor));
  const table = parseTableName(cursor);
  const columns = cursor.at("(") ? cursor.parenthesisedList(() => cursor.label()) : undefined;
  if (cursor.accept("from")) return { kind: "copy-from", table, columns, ...parseRest() };
  return copyTo(columns ? selectColumns(table, columns) : selectAllFrom(table));
}

function parseSubquery(cursor: Cursor): QueryNode {
  cursor.expect("(");
  const query = parseQuery(cursor);
  cursor.expect(")");
  return query;
}

function selectColumns(from: NamedTable, columns: readonly Identifier[]): QueryNode {
  const items = columns.map(({ text: name, span }) => {
    return { kind: "expression", expression: { kind: "name", parts: [name], span }, alias: undefined, span } as const;
  });
  return { kind: "query", body: { kind: "select", items, from, span: from.span }, span: from.span };
}

function parseWord(cursor: Cursor): Expression {
  const label = cursor.label();
  return text(label.text, label.span);
}

function parseFile(cursor: Cursor): Expression {
  if (cursor.at("stdout") || cursor.at("stdin")) throw unsupported("COPY with a standard stream", cursor.peek());
  return /^(string|quoted)$/.test(cursor.peek().kind) ? parseWord(cursor) : parseExpression(cursor);
}

function parseOptions(cursor: Cursor): CopyOption[] {
  cursor.accept("with");
  if (cursor.at("(")) return cursor.parenthesisedList(parseOption);
  const options: CopyOption[] = [];
  // PostgreSQL's older form, as in `CSV HEADER DELIMITER AS '|'`.
  while (cursor.peek().kind === "word") {
    const { text: word, span } = cursor.label();
    const name = word.toLowerCase();
    cursor.accept("as");
    if (name === "csv") options.push({ name: "format", value: text(name, span), span });
    else options.push({ name, value: cursor.peek().kind === "string" ? parseWord(cursor) : undefined, span });
  }
  return options;
}

function parseOption(cursor: Cursor): CopyOption {
  const { text: written, span } = cursor.label();
  const name = written.toLowerCase();
  const endsAt = (ahead: number): boolean => /^[,)]$/.test(cursor.peek(ahead).key);
  if (endsAt(0)) return { name, value: undefined, span };
  if (cursor.at("*")) return { name, value: text("*", cursor.next()), span };
  if (cursor.at("(") && /^(force_quote|force_not_null|partition_by)$/.test(name))
    return { name, value: cursor.parenthesisedList(() => cursor.label().text), span };
  const isWord = /^(word|quoted)$/.test(cursor.peek().kind) && endsAt(1) && !cursor.at("null");
  return { name, value: isWord ? parseWord(cursor) : parseExpression(cursor), span };
}

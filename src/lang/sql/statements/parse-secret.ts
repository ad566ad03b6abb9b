import { QueryError, type Span, unsupported } from "../../../types/diagnostic.ts";
import type { Expression } from "../ast.ts";
import { text } from "../nodes.ts";
import type { Cursor } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { syntaxError } from "../parse/lexer.ts";
import { parseIfExistsPolicy } from "./parse-create.ts";

/** An option whose value may be a key. */
export interface KeyOption {
  /** In lower case. */
  readonly name: string;
  readonly value: Expression;
  readonly span: Span;
}

export interface CreateSecret {
  readonly kind: "create-secret";
  readonly name: string | undefined;
  readonly onConflict: "error" | "replace" | "ignore";
  readonly options: readonly KeyOption[];
  readonly span: Span;
}

export interface DropSecret {
  readonly kind: "drop-secret";
  readonly name: string;
  readonly ifExists: boolean;
  readonly span: Span;
}

/** After CREATE or DROP. */
export function atSecret(cursor: Cursor): boolean {
  let ahead = 0;
  while (/^(or|replace|temp|temporary|persistent)$/.test(cursor.peek(ahead).key)) ahead++;
  return cursor.peek(ahead).key === "secret";
}

function expectSecret(cursor: Cursor): void {
  if (cursor.at("persistent")) throw unsupported("Storing a secret, as PERSISTENT would,", cursor.peek());
  cursor.acceptOneOf("temp", "temporary");
  cursor.expect("secret");
}

export function parseCreateSecret(cursor: Cursor, start: Span): CreateSecret {
  const replaces = cursor.accept("or", "replace");
  expectSecret(cursor);
  const onConflict = parseIfExistsPolicy(cursor, replaces);
  const name = cursor.atName() ? cursor.name().text : undefined;
  if (cursor.at("in") && !cursor.accept("in", "memory")) throw unsupported("Storing a secret", cursor.peek());
  const options = parseKeyOptions(cursor, start, "a secret", "(TYPE s3, KEY_ID '…', SECRET '…')");
  return { kind: "create-secret", name, onConflict, options, span: cursor.spanFrom(start) };
}

/** The list that ends a statement. */
export function parseKeyOptions(cursor: Cursor, start: Span, what: string, example: string): KeyOption[] {
  try {
    const options = cursor.parenthesisedList(parseOption);
    cursor.expectEndOfStatement();
    return options;
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    // The parser's own message would quote what it found, which may be a key.
    throw syntaxError(`Syntax error in ${what}: expected options such as ${example}.`, error.span ?? start);
  }
}

function parseOption(cursor: Cursor): KeyOption {
  const { text: name, span } = cursor.label();
  const next = cursor.peek();
  if (/^read_(only|write)$/i.test(name) && /^[,)]$/.test(next.key))
    return { name: name.toLowerCase(), value: text("true", span), span };
  const isWord = /^(word|quoted)$/.test(next.kind) && /^[,)]$/.test(cursor.peek(1).key) && next.key !== "null";
  const value = isWord ? text(next.text, cursor.label().span) : parseExpression(cursor);
  return { name: name.toLowerCase(), value, span: cursor.spanFrom(span) };
}

export function parseDropSecret(cursor: Cursor, start: Span): DropSecret {
  expectSecret(cursor);
  const ifExists = cursor.accept("if", "exists");
  const name = cursor.name().text;
  cursor.accept("from", "memory");
  return { kind: "drop-secret", name, ifExists, span: cursor.spanFrom(start) };
}

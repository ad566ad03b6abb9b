import { unsupported } from "../../../types/diagnostic.ts";
import type { SqlType } from "../../../types/sql-type.ts";
import type { Expression } from "../ast.ts";
import { collatedType } from "../bind/expressions/collate.ts";
import { type Cursor, unsupportedFeatures } from "../parse/cursor.ts";
import { parseExpression, PRECEDENCE } from "../parse/expression.ts";
import { parseObjectName } from "../parse/from.ts";
import { syntaxError } from "../parse/lexer.ts";
import { parseCollation, parseType } from "../parse/type.ts";
import type { ColumnDefinition, Constraint, ForeignKey } from "./ast.ts";

const CONSTRAINT_STARTS = ["constraint", "primary", "unique", "check", "foreign"];
const REFUSED_AFTER_CONSTRAINTS = unsupportedFeatures({
  deferrable: "A deferrable constraint",
  "initially deferred": "A deferrable constraint",
});

export function atConstraint(cursor: Cursor): boolean {
  return CONSTRAINT_STARTS.includes(cursor.peek().key);
}

function parseNames(cursor: Cursor): string[] {
  return cursor.parenthesisedList(() => cursor.label().text);
}

function parseParenthesised(cursor: Cursor): Expression {
  cursor.expect("(");
  const expression = parseExpression(cursor);
  cursor.expect(")");
  return expression;
}

/** A constraint that stands by itself, or after the name and type of `column`. */
export function parseConstraint(cursor: Cursor, column?: string): Constraint {
  if (cursor.accept("constraint")) cursor.name();
  const columns = (): string[] => (column === undefined ? parseNames(cursor) : [column]);
  const parse = (): Constraint => {
    if (cursor.accept("primary", "key")) return { kind: "primary", columns: columns() };
    if (cursor.accept("unique")) return { kind: "unique", columns: columns() };
    if (cursor.accept("check")) return { kind: "check", condition: parseParenthesised(cursor) };
    if (column !== undefined && cursor.accept("not", "null")) return { kind: "not-null", columns: [column] };
    if (column === undefined) cursor.expect("foreign", "key");
    return parseReferences(cursor, columns());
  };
  const constraint = parse();
  cursor.refuse(REFUSED_AFTER_CONSTRAINTS);
  cursor.accept("not", "deferrable");
  return constraint;
}

function parseReferences(cursor: Cursor, columns: readonly string[]): ForeignKey {
  cursor.expect("references");
  const table = parseObjectName(cursor);
  const referenced = cursor.at("(") ? parseNames(cursor) : [];
  cursor.accept("match", "simple");
  for (let start = cursor.peek(); cursor.accept("on", "delete") || cursor.accept("on", "update"); start = cursor.peek())
    if (!cursor.accept("no", "action") && !cursor.accept("restrict"))
      throw unsupported("A foreign key with CASCADE, SET NULL or SET DEFAULT", cursor.spanFrom(start));
  return { kind: "foreign", columns, table, referenced };
}

/** Adds the constraints that are written with it to `constraints`. */
export function parseColumn(cursor: Cursor, constraints: Constraint[]): ColumnDefinition {
  const { text: name, span } = cursor.peek().kind === "string" ? cursor.label() : cursor.name();
  if (cursor.at(".")) throw unsupported("Changing a field of a struct", span);
  const atGenerated = (): boolean => cursor.at("generated", "always") || cursor.at("as");
  let column: ColumnDefinition = { name, type: atGenerated() ? undefined : parseType(cursor).type };
  for (;;) {
    cursor.refuse(REFUSED_AFTER_CONSTRAINTS);
    const start = cursor.peek();
    if (atGenerated() || cursor.at("default")) {
      if (column.default ?? column.generated) throw syntaxError(`"${name}" is given a value twice.`, start);
      column = cursor.accept("default")
        ? { ...column, default: parseExpression(cursor, PRECEDENCE.pattern) }
        : { ...column, generated: parseGenerated(cursor) };
    } else if (atConstraint(cursor) || cursor.at("not", "null") || cursor.at("references"))
      constraints.push(parseConstraint(cursor, name));
    else if (column.type && cursor.at("collate")) column = { ...column, type: parseCollated(cursor, column.type) };
    // The values decide how a column is stored.
    else if (cursor.accept("using", "compression")) cursor.label();
    else if (!cursor.accept("null")) return column;
  }
}

export function parseCollated(cursor: Cursor, type: SqlType): SqlType {
  const start = cursor.peek();
  return cursor.accept("collate") ? collatedType(type, parseCollation(cursor), cursor.spanFrom(start)) : type;
}

function parseGenerated(cursor: Cursor): Expression {
  const start = cursor.peek();
  cursor.accept("generated", "always");
  cursor.expect("as");
  if (cursor.accept("identity")) throw unsupported("An identity column", cursor.spanFrom(start));
  const expression = parseParenthesised(cursor);
  cursor.acceptOneOf("virtual", "stored");
  return expression;
}

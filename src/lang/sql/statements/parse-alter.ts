import { type Span, unsupported } from "../../../types/diagnostic.ts";
import type { Identifier } from "../ast.ts";
import { type Cursor, unsupportedFeatures } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { parseObjectName } from "../parse/from.ts";
import { syntaxError } from "../parse/lexer.ts";
import { parseName } from "../parse/primary.ts";
import { parseType } from "../parse/type.ts";
import type { Alteration, AlterStatement, CommentStatement, Constraint, DropStatement, ObjectKind } from "./ast.ts";
import { atConstraint, parseCollated, parseColumn, parseConstraint } from "./parse-columns.ts";
import { parseObjectKind } from "./parse-create.ts";

const REFUSED_OBJECTS = unsupportedFeatures({
  database: "A statement on a database",
  secret: "A statement on a secret",

  trigger: "A statement on a trigger",
});
const REFUSED_ALTERATIONS = unsupportedFeatures({
  "drop constraint": "DROP CONSTRAINT",
  "rename constraint": "RENAME CONSTRAINT",
  set: "ALTER … SET",
  reset: "ALTER … RESET",
});

function parseEntryKind(cursor: Cursor): ObjectKind {
  cursor.refuse(REFUSED_OBJECTS);
  if (cursor.accept("macro", "table")) return "table macro";
  return parseObjectKind(cursor);
}

function parseCascade(cursor: Cursor): boolean {
  return cursor.acceptOneOf("cascade", "restrict") === "cascade";
}

export function parseDrop(cursor: Cursor, start: Span): DropStatement {
  const isMaterialized = cursor.accept("materialized", "view");
  const object = isMaterialized ? "table" : parseEntryKind(cursor);
  const ifExists = cursor.accept("if", "exists");
  const name = parseObjectName(cursor);
  if (cursor.at(",")) throw unsupported("Dropping several objects at once", cursor.spanFrom(start));
  const cascade = parseCascade(cursor);
  return { kind: "drop", object, isMaterialized, name, ifExists, cascade, span: cursor.spanFrom(start) };
}

export function parseAlter(cursor: Cursor, start: Span): AlterStatement {
  const object = parseEntryKind(cursor);
  if (object !== "table" && object !== "view")
    throw unsupported(`ALTER ${object.toUpperCase()}`, cursor.spanFrom(start));
  const ifExists = cursor.accept("if", "exists");
  const name = parseObjectName(cursor);
  const alteration = parseAlteration(cursor);
  if (cursor.at(",")) throw unsupported("Several changes in one ALTER", cursor.spanFrom(start));
  return { kind: "alter", object, name, ifExists, alteration, span: cursor.spanFrom(start) };
}

function parseColumnName(cursor: Cursor): Identifier {
  const column = cursor.name();
  if (cursor.at(".")) throw unsupported("Changing a field of a struct", column.span);
  return column;
}

function parseAlteration(cursor: Cursor): Alteration {
  cursor.refuse(REFUSED_ALTERATIONS);
  if (cursor.accept("rename", "to")) return { kind: "rename", to: cursor.name() };
  const verb = cursor.acceptOneOf("rename", "add", "drop", "alter");
  if (!verb) throw cursor.unexpected("RENAME, ADD, DROP or ALTER");
  if (verb === "add" && atConstraint(cursor)) return { kind: "add-constraint", constraint: parseConstraint(cursor) };
  cursor.accept("column");
  if (verb === "add") {
    const ifAbsent = cursor.accept("if", "not", "exists");
    const constraints: Constraint[] = [];
    return { kind: "add-column", definition: parseColumn(cursor, constraints), constraints, ifAbsent };
  }
  const ifExists = verb === "drop" && cursor.accept("if", "exists");
  const column = parseColumnName(cursor);
  if (verb === "drop") return { kind: "drop-column", column, ifExists, cascade: parseCascade(cursor) };
  if (verb === "alter") return parseColumnChange(cursor, column);
  cursor.expect("to");
  return { kind: "rename-column", column, to: cursor.name() };
}

function parseColumnChange(cursor: Cursor, column: Identifier): Alteration {
  if (cursor.accept("set", "default")) return { kind: "set-default", column, value: parseExpression(cursor) };
  if (cursor.accept("drop", "default")) return { kind: "set-default", column, value: undefined };
  if (cursor.accept("drop", "not", "null")) return { kind: "drop-not-null", column };
  if (cursor.accept("set", "not", "null"))
    return { kind: "add-constraint", constraint: { kind: "not-null", columns: [column.text] } };
  cursor.accept("set", "data");
  cursor.expect("type");
  const type = cursor.at("using") ? undefined : parseCollated(cursor, parseType(cursor).type);
  return { kind: "set-type", column, type, using: cursor.accept("using") ? parseExpression(cursor) : undefined };
}

export function parseComment(cursor: Cursor, start: Span): CommentStatement {
  cursor.expect("on");
  const isColumn = cursor.accept("column");
  const object = isColumn ? "table" : parseEntryKind(cursor);
  const { parts: written, span } = parseName(cursor);
  const [parts, column] = isColumn ? [written.slice(0, -1), { text: written.at(-1)!, span }] : [written];
  if (parts.length === 0) throw syntaxError("Write the column with its table, as in t.x.", span);
  cursor.expect("is");
  if (cursor.peek().kind !== "string" && !cursor.at("null")) throw cursor.unexpected("a string or NULL");
  const text = cursor.accept("null") ? undefined : cursor.next().text;
  const name = { text: parts.at(-1)!, path: parts.slice(0, -1), span };
  return { kind: "comment", object, name, column, text, span: cursor.spanFrom(start) };
}

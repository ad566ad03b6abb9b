import { invalidQuery, QueryError, type Span } from "../../../types/diagnostic.ts";
import { quoteName } from "../../../types/names/keywords.ts";
import { arrayType, listType, mapType, MAX_ARRAY_SIZE, structType, tupleType } from "../../../types/nested-type.ts";
import type { TypeNode } from "../ast.ts";
import type { Cursor } from "./cursor.ts";

export const NESTED_TYPE_NAMES: readonly string[] = ["STRUCT", "MAP", "TUPLE"];

function invalidType(message: string, span: Span): QueryError {
  return invalidQuery(message, span);
}

/** STRUCT(…), TUPLE(…) or MAP(…), if one begins here. */
export function parseComposite(cursor: Cursor, parseChild: (cursor: Cursor) => TypeNode): TypeNode | undefined {
  const start = cursor.peek();
  const word = cursor.acceptOneOf("struct", "row", "tuple", "map");
  if (!word) return undefined;
  const isNamed = word === "struct" || word === "row";
  const parseMember = (): TypeNode & { name: string } => ({
    name: isNamed ? cursor.label().text : "",
    ...cursor.nested(() => parseChild(cursor)),
  });
  const members = cursor.at("(") ? cursor.parenthesisedList(parseMember) : [];
  const span = cursor.spanFrom(start);
  const inside = members.map(({ name, spelling }) => (isNamed ? `${quoteName(name)} ${spelling}` : spelling));
  const spelling = `${isNamed ? "STRUCT" : word.toUpperCase()}${inside.length > 0 ? `(${inside.join(", ")})` : ""}`;
  const types = members.map(({ type }) => type);
  if (word === "tuple") return { type: tupleType(types), spelling };
  if (word === "map") {
    if (types.length !== 2) throw invalidType("A MAP takes two types: that of its keys and that of its values.", span);
    return { type: mapType(types[0]!, types[1]!), spelling };
  }
  if (new Set(members.map(({ name }) => name.toLowerCase())).size < members.length)
    throw invalidType("Two fields of the STRUCT have the same name.", span);
  return { type: structType(members.map(({ name, type }) => ({ name, type }))), spelling };
}

/** Applies the `[]`, `[3]` and `ARRAY` that follow a type. */
export function parseListSuffixes(cursor: Cursor, element: TypeNode, parseSize: (cursor: Cursor) => number): TypeNode {
  const start = cursor.peek();
  const hasWord = cursor.accept("array");
  const hasBrackets = cursor.accept("[");
  if (!hasWord && !hasBrackets) return element;
  const size = hasBrackets && !cursor.at("]") ? parseSize(cursor) : undefined;
  if (hasBrackets) cursor.expect("]");
  if (size !== undefined && (size < 1 || size > MAX_ARRAY_SIZE))
    throw invalidType(`The size of an ARRAY must be from 1 to ${MAX_ARRAY_SIZE}.`, cursor.spanFrom(start));
  const type = size === undefined ? listType(element.type) : arrayType(element.type, size);
  return cursor.nested(() =>
    parseListSuffixes(cursor, { type, spelling: `${element.spelling}[${size ?? ""}]` }, parseSize),
  );
}

import { invalidQuery, QueryError, type Span, toDiagnostic, unsupported } from "../../../types/diagnostic.ts";
import { didYouMean } from "../../../types/names/nearest-name.ts";
import {
  decimal,
  type EnumType,
  JSON_TYPE,
  MAX_DECIMAL_PRECISION,
  type SimpleTypeId,
  type SqlType,
  typeName,
} from "../../../types/sql-type.ts";
import { quoteExcerpt } from "../../../types/text/parse.ts";
import type { TypeNode } from "../ast.ts";
import { Cursor } from "./cursor.ts";
import { NESTED_TYPE_NAMES, parseComposite, parseListSuffixes } from "./nested-type.ts";

const OTHER_NAMES: Readonly<Record<SimpleTypeId | "DECIMAL", string>> = {
  NULL: "",
  BOOLEAN: "bool logical",
  TINYINT: "int1",
  SMALLINT: "int2 int16 short",
  INTEGER: "int int4 int32 signed integral",
  BIGINT: "int8 int64 long oid",
  HUGEINT: "int128",
  UTINYINT: "uint8",
  USMALLINT: "uint16",
  UINTEGER: "uint32",
  UBIGINT: "uint64",
  UHUGEINT: "uint128",
  FLOAT: "real float4",
  DOUBLE: "float8",
  DECIMAL: "dec numeric",
  DATE: "",
  TIME: "",
  TIME_NS: "",
  TIMETZ: "",
  TIMESTAMP: "datetime timestamp_us",
  TIMESTAMP_S: "",
  TIMESTAMP_MS: "",
  TIMESTAMP_NS: "",
  TIMESTAMPTZ: "",
  TIMESTAMPTZ_NS: "",
  INTERVAL: "",
  UUID: "guid",
  BIT: "bitstring",
  VARCHAR: "char character nchar bpchar nvarchar string text",
  BLOB: "binary bytea varbinary",
};

/** Each type by its main name. */
export const TYPE_NAMES: readonly string[] = Object.keys(OTHER_NAMES)
  .filter((id) => id !== "NULL")
  .concat(NESTED_TYPE_NAMES, "JSON");

const TYPE_IDS = new Map(
  Object.entries(OTHER_NAMES).flatMap(([id, others]) =>
    `${id.toLowerCase()} ${others}`
      .trim()
      .split(" ")
      .map((name) => [name, id as keyof typeof OTHER_NAMES] as const),
  ),
);

/** DuckDB's grammar knows these names and prints their types in its own spelling. It prints others as written. */
const GRAMMAR_NAMES = new Set(
  "boolean smallint int integer bigint real float dec decimal numeric char character nchar varchar time timestamp interval bit".split(
    " ",
  ),
);

const UNSUPPORTED_TYPES = new Set("bignum geometry union variant varint".split(" "));

const INTERVAL_FIELDS = "year month day hour minute second".split(" ").flatMap((unit) => [unit, `${unit}s`]);
const DEFAULT_DECIMAL = decimal(18, 3);
const [FLOAT_MANTISSA_BITS, DOUBLE_MANTISSA_BITS] = [24, 53];
/** DuckDB takes ten for nine. */
const MAX_SECOND_DIGITS = 10;

export function isTypeName(key: string): boolean {
  return TYPE_IDS.has(key) || key === "json" || UNSUPPORTED_TYPES.has(key);
}

export function simpleType(id: SimpleTypeId): TypeNode {
  return { type: { id }, spelling: id };
}

export function parseType(cursor: Cursor): TypeNode {
  const node = cursor.accept("double", "precision")
    ? simpleType("DOUBLE")
    : (parseComposite(cursor, parseType) ?? parseNamedType(cursor));
  return parseListSuffixes(cursor, node, parseModifier);
}

function parseNamedType(cursor: Cursor): TypeNode {
  if (cursor.at("national", "char") || cursor.at("national", "character")) cursor.next();
  const { key } = cursor.peek();
  const { text, span } = cursor.label();
  const name = text.toLowerCase();
  if (UNSUPPORTED_TYPES.has(name)) throw unsupported(`The ${name.toUpperCase()} type`, span);
  if (name === "json") return { type: JSON_TYPE, spelling: `"${text}"` };
  if (name === "enum") return parseEnum(cursor, text, span);
  const id = TYPE_IDS.get(name);
  if (!id) return parseUserType(cursor, text, span);
  // As in DuckDB, the fields of an INTERVAL type mean nothing.
  if (key === "interval" && cursor.acceptOneOf(...INTERVAL_FIELDS) && cursor.accept("to")) cursor.label();
  if (id === "VARCHAR" || id === "BIT") cursor.accept("varying");
  const modifiers = !cursor.accept("(", ")") && cursor.at("(") ? cursor.parenthesisedList(parseModifier) : [];
  if (key === "timestamp" || key === "time") return parseTimeType(cursor, key, modifiers, span);
  const spelling = (GRAMMAR_NAMES.has(key) ? id : text) + (modifiers.length > 0 ? `(${modifiers.join(", ")})` : "");
  return { type: modifiedType(id, modifiers, cursor.spanFrom(span)), spelling };
}

function parseUserType(cursor: Cursor, first: string, start: Span): TypeNode {
  const parts = [first];
  while (cursor.accept(".")) parts.push(cursor.label().text);
  const [spelling, span] = [parts.join("."), cursor.spanFrom(start)];
  const type = cursor.statement.userTypes({ text: parts.at(-1)!, path: parts.slice(0, -1) });
  if (type) return { type, spelling };
  const hint = didYouMean(spelling.toLowerCase(), TYPE_IDS.keys());
  throw invalidQuery(`There is no type named "${spelling}".`, span, hint);
}

/** The type that a string names. An error has no span, as its place is in that string. */
export function typeNamed(text: string): SqlType {
  try {
    const cursor = new Cursor(text);
    const { type } = parseType(cursor);
    if (cursor.peek().kind !== "end") throw cursor.unexpected("the end of the type");
    return type;
  } catch (error) {
    throw new QueryError({ ...toDiagnostic(error), span: undefined });
  }
}

export function parseModifier(cursor: Cursor): number {
  if (cursor.peek().kind !== "number" || !/^\d+$/.test(cursor.peek().text)) throw cursor.unexpected("a whole number");
  return Number(cursor.next().text);
}

export function modifiedType(id: keyof typeof OTHER_NAMES, modifiers: readonly number[], span: Span): SqlType {
  const invalid = (message: string): QueryError => invalidQuery(message, span);
  const allowed = id === "DECIMAL" ? 2 : ["VARCHAR", "FLOAT", "BIT", "TIMESTAMP"].includes(id) ? 1 : 0;
  if (modifiers.length > allowed) throw invalid(`The ${id} type has too many modifiers.`);
  const [precision, scale = 0] = modifiers;
  if (id === "FLOAT" && precision !== undefined) {
    if (precision < 1 || precision > DOUBLE_MANTISSA_BITS)
      throw invalid(`A FLOAT has from 1 to ${DOUBLE_MANTISSA_BITS} bits.`);
    return { id: precision > FLOAT_MANTISSA_BITS ? "DOUBLE" : id };
  }
  if (id === "TIMESTAMP" && precision !== undefined) {
    if (precision > MAX_SECOND_DIGITS) throw invalid("A TIMESTAMP has at most nine digits after the seconds.");
    return {
      id: precision === 0 ? "TIMESTAMP_S" : precision <= 3 ? "TIMESTAMP_MS" : precision <= 6 ? id : "TIMESTAMP_NS",
    };
  }
  if (id !== "DECIMAL") return { id };
  if (precision === undefined) return DEFAULT_DECIMAL;
  if (precision < 1 || precision > MAX_DECIMAL_PRECISION) {
    throw invalid(`The precision of a DECIMAL must be from 1 to ${MAX_DECIMAL_PRECISION}.`);
  }
  if (scale > precision) throw invalid("The scale of a DECIMAL cannot exceed its precision.");
  return decimal(precision, scale);
}

function parseTimeType(cursor: Cursor, key: "time" | "timestamp", modifiers: readonly number[], start: Span): TypeNode {
  const id = key === "time" ? "TIME" : "TIMESTAMP";
  const hasZone = cursor.accept("with", "time", "zone");
  if (!hasZone) cursor.accept("without", "time", "zone");
  const type = modifiedType(hasZone ? `${id}TZ` : id, modifiers, cursor.spanFrom(start));
  return { type, spelling: typeName(type) };
}

function parseEnum(cursor: Cursor, word: string, start: Span): TypeNode {
  const labels = cursor.parenthesisedList(() => {
    if (cursor.peek().kind !== "string") throw cursor.unexpected("a label in single quotes");
    return cursor.next().text;
  });
  const type = enumType(labels, cursor.spanFrom(start));
  return { type, spelling: word + typeName(type).slice(word.length) };
}

function enumType(labels: readonly string[], span: Span): EnumType {
  const seen = new Set<string>();
  const twice = labels.find((label) => seen.size === seen.add(label).size);
  if (twice === undefined) return { id: "ENUM", labels };
  throw new QueryError({
    code: "invalid-input",
    message: `An ENUM cannot have the label ${quoteExcerpt(twice)} twice.`,
    span,
  });
}

/** Reads the names after COLLATE, as they are written. */
export function parseCollation(cursor: Cursor): string {
  const names = [cursor.label().text];
  while (cursor.accept(".")) names.push(cursor.label().text);
  return names.join(".");
}

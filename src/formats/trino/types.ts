// Trino's types as X128's, and their values as its protocol writes them.

import type { RowField, TypeSignature } from "../../io/trino/page.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { listType, mapType, structType, tupleType } from "../../types/nested-type.ts";
import { parseValue, quoteExcerpt } from "../../types/text/parse.ts";
import * as types from "../../types/sql-type.ts";
import { decimal, type SqlType, typeName } from "../../types/sql-type.ts";
import type { IntervalValue, SqlValue } from "../../types/value.ts";

const SAME_NAMES = [
  "BOOLEAN",
  "TINYINT",
  "SMALLINT",
  "INTEGER",
  "BIGINT",
  "DOUBLE",
  "DATE",
  "UUID",
  "VARCHAR",
] as const;

const PLAIN = new Map<string, SqlType>([
  ...SAME_NAMES.map((name) => [name.toLowerCase(), types[name]] as const),
  ["real", types.FLOAT],
  ["char", types.VARCHAR],
  ["varbinary", types.BLOB],
  ["json", types.JSON_TYPE],
  ["time with time zone", types.TIMETZ],
  ["interval year to month", types.INTERVAL],
  ["interval day to second", types.INTERVAL],
  ["unknown", types.INTEGER],
]);

/** Up to microseconds, and beyond. */
const BY_PRECISION = new Map([
  ["time", [types.TIME, types.TIME_NS]],
  ["timestamp", [types.TIMESTAMP, types.TIMESTAMP_NS]],
  ["timestamp with time zone", [types.TIMESTAMPTZ, types.TIMESTAMPTZ_NS]],
]);

function childrenOf(signature: TypeSignature): RowField[] {
  return signature.arguments.flatMap(({ kind, value }) =>
    kind === "TYPE" ? { typeSignature: value } : kind === "NAMED_TYPE" ? value : [],
  );
}

/** Undefined for a type that X128 has no counterpart of, such as an IP address or a geometry. */
export function counterpartOf(signature: TypeSignature): SqlType | undefined {
  const rawType = signature.rawType.toLowerCase();
  const [precision = 3, scale = 0] = signature.arguments.map(({ value }) => Number(value));
  const fields = childrenOf(signature).map(({ fieldName, typeSignature }) => ({
    name: fieldName?.name ?? "",
    type: typeOf(typeSignature),
  }));
  const children = fields.map(({ type }) => type);
  if (rawType === "decimal") return decimal(precision, scale);
  if (rawType === "array") return listType(children[0]!);
  if (rawType === "map") return mapType(children[0]!, children[1]!);
  if (rawType !== "row") return PLAIN.get(rawType) ?? BY_PRECISION.get(rawType)?.[Number(precision > 6)];
  const names = new Set(fields.map(({ name }) => name.toLowerCase()));
  return names.has("") || names.size < fields.length ? tupleType(children) : structType(fields);
}

/** What has no counterpart is the text that Trino gives for it. */
export function typeOf(signature: TypeSignature): SqlType {
  return counterpartOf(signature) ?? types.VARCHAR;
}

/** Whether its values, and all inside them, are written as a cast from text reads them, but for a few that a cast refuses. */
export function isWrittenAsCast(signature: TypeSignature): boolean {
  const isOwnForm = /^(char|varbinary|interval)/i.test(signature.rawType) || !counterpartOf(signature);
  return !isOwnForm && childrenOf(signature).every(({ typeSignature }) => isWrittenAsCast(typeSignature));
}

type Reader = (json: unknown) => SqlValue;

/** `type` is the one that the plan expects, which for a number may be wider than Trino's. */
export function readerOf(signature: TypeSignature, type: SqlType): Reader {
  const read = presentReader(signature, type);
  return (json) => (json === null ? null : read(json));
}

function presentReader(signature: TypeSignature, type: SqlType): Reader {
  const child = (position: number, of: SqlType): Reader => readerOf(childrenOf(signature)[position]!.typeSignature, of);
  switch (type.id) {
    case "LIST": {
      const element = child(0, type.element);
      return (json) => (json as unknown[]).map((each) => element(each));
    }
    case "MAP": {
      const [key, value] = [child(0, type.key), child(1, type.value)];
      return (json) => Object.entries(json as object).map((entry) => [key(entry[0]), value(entry[1])]);
    }
    case "STRUCT": {
      const fields = type.fields.map((field, i) => child(i, field.type));
      return (json) => fields.map((read, i) => read((json as unknown[])[i]));
    }
    case "VARCHAR":
      if (signature.rawType === "char") return (json) => withoutPadding(json as string);
      return (json) => (typeof json === "string" ? json : JSON.stringify(json));
    case "BLOB":
      return (json) => Uint8Array.from(atob(json as string), (character) => character.charCodeAt(0));
    case "DOUBLE":
      return Number;
    case "FLOAT":
      return (json) => Math.fround(Number(json));
    case "INTERVAL":
      return (json) => readInterval(json as string);
    default:
      // Trino puts a plus before a long year, and a space before an offset.
      return (json) => parseValue(String(json).replace(/^\+| (?=[+-]\d\d:\d\d$)/g, ""), type);
  }
}

function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === " ") end--;
  return text.slice(0, end);
}

/** `years-months` or `days hours:minutes:seconds.millis`, with one sign for all. */
function readInterval(text: string): IntervalValue {
  const match = /^(-?)(?:(\d+)-(\d+)|(\d+) (\d+):(\d+):(\d+)\.(\d{3}))$/.exec(text);
  const [years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0, millis = 0] =
    match?.slice(2).map((part) => (match[1] ? -1 : 1) * Number(part ?? 0)) ?? [];
  if (!match || Math.abs(days) >= 2 ** 31)
    throw new QueryError({
      code: "conversion",
      message: `Could not convert ${quoteExcerpt(text)} to ${typeName(types.INTERVAL)}.`,
    });
  const micros = BigInt(((hours * 60 + minutes) * 60 + seconds) * 1000 + millis) * 1000n;
  return { months: 12 * years + months, days, micros };
}

import { ConvertedTypes, ParquetTypes } from "hyparquet/src/constants.js";
import * as types from "../../../types/sql-type.ts";
import type { SqlType } from "../../../types/sql-type.ts";
import { check } from "../../binary/errors.ts";
import type { Struct } from "../thrift.ts";

export type Physical = (typeof ParquetTypes)[number];

/** What turns a stored value into one of its SQL type, where the physical type does not say. */
export type Conversion = "none" | "unsigned" | "millis" | "decimal" | "half" | "interval" | "utf8" | "uuid" | UtcTime;

/** A time of day in UTC, and how many of its ticks make a second. */
export const UTC_TIMES = { utc_millis: 1000n, utc_micros: 1_000_000n, utc_nanos: 1_000_000_000n };
export type UtcTime = keyof typeof UTC_TIMES;

/** How a column's values are stored. */
export interface Storage {
  readonly physical: Physical;
  /** The bytes of a PLAIN value, or zero for booleans and byte arrays. */
  readonly width: number;
  readonly conversion: Conversion;
}

export interface Leaf extends Storage {
  readonly type: SqlType;
}

type Meaning = readonly [SqlType, Conversion?];

/** The members of the LogicalType union. */
export const LOGICAL = {
  STRING: 1,
  MAP: 2,
  LIST: 3,
  ENUM: 4,
  DECIMAL: 5,
  DATE: 6,
  TIME: 7,
  TIMESTAMP: 8,
  INTEGER: 10,
  NULL: 11,
  JSON: 12,
  UUID: 14,
  FLOAT16: 15,
  VARIANT: 16,
  GEOMETRY: 17,
  GEOGRAPHY: 18,
} as const;

const WIDTHS: Partial<Record<Physical, number>> = { INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };

/** By physical type and annotation. */
const MEANINGS: Readonly<Record<string, Meaning>> = {
  BOOLEAN: [types.BOOLEAN],
  INT32: [types.INTEGER],
  INT64: [types.BIGINT],
  INT96: [types.TIMESTAMP],
  FLOAT: [types.FLOAT],
  DOUBLE: [types.DOUBLE],
  BYTES: [types.BLOB],
  "INT32 INT_8": [types.TINYINT],
  "INT32 INT_16": [types.SMALLINT],
  "INT32 INT_32": [types.INTEGER],
  "INT64 INT_64": [types.BIGINT],
  "INT32 UINT_8": [types.UTINYINT, "unsigned"],
  "INT32 UINT_16": [types.USMALLINT, "unsigned"],
  "INT32 UINT_32": [types.UINTEGER, "unsigned"],
  "INT64 UINT_64": [types.UBIGINT, "unsigned"],
  "INT32 NULL": [types.NULL],
  "INT32 DATE": [types.DATE],
  "INT32 TIME_MILLIS": [types.TIME, "millis"],
  "INT64 TIME_MICROS": [types.TIME],
  "INT64 TIME_NANOS": [types.TIME_NS],
  "INT32 TIME_MILLIS UTC": [types.TIMETZ, "utc_millis"],
  "INT64 TIME_MICROS UTC": [types.TIMETZ, "utc_micros"],
  "INT64 TIME_NANOS UTC": [types.TIMETZ, "utc_nanos"],
  "INT64 TIMESTAMP_MILLIS": [types.TIMESTAMP, "millis"],
  "INT64 TIMESTAMP_MICROS": [types.TIMESTAMP],
  "INT64 TIMESTAMP_NANOS": [types.TIMESTAMP_NS],
  "INT64 TIMESTAMP_MILLIS UTC": [types.TIMESTAMPTZ, "millis"],
  "INT64 TIMESTAMP_MICROS UTC": [types.TIMESTAMPTZ],
  "INT64 TIMESTAMP_NANOS UTC": [types.TIMESTAMPTZ_NS],
  "BYTES UTF8": [types.VARCHAR, "utf8"],
  "BYTES ENUM": [types.VARCHAR, "utf8"],
  "BYTES BSON": [types.BLOB],
  "BYTES JSON": [types.JSON_TYPE, "utf8"],
  "BYTES GEOMETRY": [types.BLOB],
  "BYTES GEOGRAPHY": [types.BLOB],
};

export function opaque(spelling: string): SqlType {
  return { id: "OPAQUE", spelling };
}

/** Reads a schema element that has no children. */
export function leafOf(element: Struct, binaryAsString: boolean): Leaf {
  const physical = ParquetTypes[element.required(1, "a column's type")];
  check(physical, "a column has an unknown type");
  const isFixed = physical === "FIXED_LEN_BYTE_ARRAY";
  const width = isFixed ? element.required(2, "a column's width") : (WIDTHS[physical] ?? 0);
  check(!isFixed || width > 0, "a column's values have no width");
  const [type, conversion = "none"] = meaningOf(element, physical.endsWith("BYTE_ARRAY") ? "BYTES" : physical, width);
  if (binaryAsString && type.id === "BLOB") return { physical, width, conversion: "utf8", type: types.VARCHAR };
  return { physical, width, conversion, type };
}

function meaningOf(element: Struct, stored: string, width: number): Meaning {
  const annotation = annotationOf(element);
  const key = annotation ? `${stored} ${annotation}` : stored;
  if (key === "BYTES FLOAT16" && width === 2) return [types.FLOAT, "half"];
  if (key === "BYTES UUID" && width === 16) return [types.UUID, "uuid"];
  if (key === "BYTES INTERVAL" && width === 12) return [types.INTERVAL, "interval"];
  if (!/^(INT32|INT64|BYTES) DECIMAL$/.test(key)) return MEANINGS[key] ?? [opaque(key)];
  const logical = element.struct(10)?.struct(LOGICAL.DECIMAL);
  const precision = logical?.natural(2) ?? element.required(8, "a decimal's precision");
  const scale = logical?.natural(1) ?? element.natural(7) ?? 0;
  check(precision > 0 && scale <= precision, `a column has the type DECIMAL(${precision},${scale})`);
  const type = types.decimal(precision, scale);
  if (precision > types.MAX_DECIMAL_PRECISION) return [opaque(types.typeName(type))];
  return [type, stored === "BYTES" ? "decimal" : "none"];
}

/** The logical type, spelled as converted types are, or else the converted type. */
export function annotationOf(element: Struct): string | undefined {
  const logical = element.struct(10);
  const [name, id] = Object.entries(LOGICAL).find(([, member]) => logical?.has(member)) ?? [];
  const details = id && logical?.struct(id);
  if (!details) return ConvertedTypes[element.natural(6) ?? -1];
  if (name === "STRING") return "UTF8";
  if (name === "INTEGER") return `${details.flag(2) ? "" : "U"}INT_${details.natural(1)}`;
  if (name !== "TIME" && name !== "TIMESTAMP") return name;
  const unit = ["MILLIS", "MICROS", "NANOS"].find((_, i) => details.struct(2)?.has(i + 1));
  return `${name}_${unit}${details.flag(1) ? " UTC" : ""}`;
}

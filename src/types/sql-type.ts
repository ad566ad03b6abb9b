import { quoteName } from "./names/keywords.ts";
import { quoteText } from "./names/quotes.ts";
import { isNested, type NestedType, nestedTypeName } from "./nested-type.ts";

const INTEGER_BITS = {
  TINYINT: 8,
  SMALLINT: 16,
  INTEGER: 32,
  BIGINT: 64,
  HUGEINT: 128,
  UTINYINT: 8,
  USMALLINT: 16,
  UINTEGER: 32,
  UBIGINT: 64,
} as const;

export type IntegerTypeId = keyof typeof INTEGER_BITS;
export type TemporalTypeId =
  "DATE" | "TIME" | "TIME_NS" | "TIMETZ" | `TIMESTAMP${"" | "_S" | "_MS" | "_NS" | "TZ" | "TZ_NS"}`;
/**
 * Types whose values are held in a form that orders as they do. UHUGEINT and UUID are less `UNSIGNED_BIAS`, so UHUGEINT
 * is not among the integers, on which arithmetic is plain. A BIT is the text of its zeros and ones.
 */
type RecodedTypeId = "UHUGEINT" | "UUID" | "BIT";
export type SimpleTypeId =
  | IntegerTypeId
  | TemporalTypeId
  | RecodedTypeId
  | "NULL"
  | "BOOLEAN"
  | "FLOAT"
  | "DOUBLE"
  | "INTERVAL"
  | "VARCHAR"
  | "BLOB";

export interface SimpleType {
  readonly id: SimpleTypeId;
  /** Only on the way to or from text: see `withZone`. */
  readonly zone?: string;
  /** JSON is a VARCHAR that has been validated. */
  readonly isJson?: true;
  /** Of a VARCHAR: the names of its collations, with points between them. It does not make it another type. */
  readonly collation?: string;
}

/** A value is a position among the labels. */
export interface EnumType {
  readonly id: "ENUM";
  readonly labels: readonly string[];
}

export interface DecimalType {
  readonly id: "DECIMAL";
  readonly precision: number;
  readonly scale: number;
}

/** A file's column of a type that the engine cannot read. It can be described, and the file's other columns queried. */
export interface OpaqueType {
  readonly id: "OPAQUE";
  readonly spelling: string;
}

export type SqlType = SimpleType | EnumType | DecimalType | OpaqueType | NestedType;

export interface Field {
  readonly name: string;
  readonly type: SqlType;
}

export const NULL: SqlType = { id: "NULL" };
export const BOOLEAN: SqlType = { id: "BOOLEAN" };
export const TINYINT: SqlType = { id: "TINYINT" };
export const SMALLINT: SqlType = { id: "SMALLINT" };
export const INTEGER: SqlType = { id: "INTEGER" };
export const BIGINT: SqlType = { id: "BIGINT" };
export const HUGEINT: SqlType = { id: "HUGEINT" };
export const UTINYINT: SqlType = { id: "UTINYINT" };
export const USMALLINT: SqlType = { id: "USMALLINT" };
export const UINTEGER: SqlType = { id: "UINTEGER" };
export const UBIGINT: SqlType = { id: "UBIGINT" };
export const UHUGEINT: SqlType = { id: "UHUGEINT" };
export const FLOAT: SqlType = { id: "FLOAT" };
export const DOUBLE: SqlType = { id: "DOUBLE" };
export const DATE: SqlType = { id: "DATE" };
export const TIME: SqlType = { id: "TIME" };
export const TIME_NS: SqlType = { id: "TIME_NS" };
export const TIMETZ: SqlType = { id: "TIMETZ" };
export const TIMESTAMP: SqlType = { id: "TIMESTAMP" };
export const TIMESTAMP_S: SqlType = { id: "TIMESTAMP_S" };
export const TIMESTAMP_MS: SqlType = { id: "TIMESTAMP_MS" };
export const TIMESTAMP_NS: SqlType = { id: "TIMESTAMP_NS" };
export const TIMESTAMPTZ: SqlType = { id: "TIMESTAMPTZ" };
export const TIMESTAMPTZ_NS: SqlType = { id: "TIMESTAMPTZ_NS" };
export const INTERVAL: SqlType = { id: "INTERVAL" };
export const UUID: SqlType = { id: "UUID" };
export const BIT: SqlType = { id: "BIT" };
export const VARCHAR: SqlType = { id: "VARCHAR" };
export const JSON_TYPE: SqlType = { id: "VARCHAR", isJson: true };
export const BLOB: SqlType = { id: "BLOB" };

export const MAX_DECIMAL_PRECISION = 38;

export function decimal(precision: number, scale: number): DecimalType {
  return { id: "DECIMAL", precision, scale };
}

/** The type as DuckDB spells it. */
export function typeName(type: SqlType): string {
  if (isNested(type)) return nestedTypeName(type, typeName, quoteName);
  switch (type.id) {
    case "DECIMAL":
      return `DECIMAL(${type.precision},${type.scale})`;
    case "VARCHAR":
      return type.isJson ? "JSON" : type.id;
    case "OPAQUE":
      return type.spelling;
    case "TIMESTAMPTZ":
      return "TIMESTAMP WITH TIME ZONE";
    case "TIMETZ":
      return "TIME WITH TIME ZONE";
    case "ENUM":
      return `ENUM(${type.labels.map((label) => quoteText(label)).join(", ")})`;
    case "NULL":
      return '"NULL"';
    default:
      return type.id;
  }
}

export function sameType(a: SqlType, b: SqlType): boolean {
  return a === b || typeName(a) === typeName(b);
}

export function isInteger(type: SqlType): type is { id: IntegerTypeId } {
  return type.id in INTEGER_BITS;
}

export function isJson(type: SqlType): boolean {
  return "isJson" in type;
}

export function collationOf(type: SqlType): string | undefined {
  return type.id === "VARCHAR" ? type.collation : undefined;
}

export function isFloat(type: SqlType): boolean {
  return type.id === "FLOAT" || type.id === "DOUBLE";
}

export function isNumeric(type: SqlType): boolean {
  return isInteger(type) || isFloat(type) || type.id === "DECIMAL";
}

export function isTimestamp({ id }: SqlType): boolean {
  return id.startsWith("TIMESTAMP");
}

export function isZoned({ id }: SqlType): boolean {
  return id === "TIMESTAMPTZ" || id === "TIMESTAMPTZ_NS";
}

export function countsNanos({ id }: SqlType): boolean {
  return id === "TIME_NS" || id === "TIMESTAMP_NS" || id === "TIMESTAMPTZ_NS";
}

/** How values of a type are held. `exact` is every type that is an integer underneath: decimals and times too. */
export type Representation = "boolean" | "exact" | "float" | "bytes" | "interval";

export function representationOf(type: SqlType): Representation {
  if (isNested(type)) return "bytes";
  switch (type.id) {
    case "BOOLEAN":
      return "boolean";
    case "FLOAT":
    case "DOUBLE":
      return "float";
    case "VARCHAR":
    case "BLOB":
    case "BIT":
      return "bytes";
    case "INTERVAL":
      return "interval";
    default:
      return "exact";
  }
}

/** Inclusive bounds. */
export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

export function bitsRange(bits: number, signed: boolean): Range {
  const count = 1n << BigInt(bits);
  return signed ? { min: -count / 2n, max: count / 2n - 1n } : { min: 0n, max: count - 1n };
}

export function rangeContains(outer: Range, inner: Range): boolean {
  return outer.min <= inner.min && inner.max <= outer.max;
}

export function rangeUnion(a: Range, b: Range): Range {
  return { min: a.min < b.min ? a.min : b.min, max: a.max > b.max ? a.max : b.max };
}

/** As in DuckDB, the largest date or timestamp stands for `infinity`, and its negation for `-infinity`. */
export const DATE_INFINITY = 2n ** 31n - 1n;
export const TIMESTAMP_INFINITY = 2n ** 63n - 1n;
export const MICROS_PER_DAY = 86_400_000_000n;
export const UNSIGNED_BIAS = 2n ** 127n;

/** The types that count from 1970. */
export const TICKS_PER_DAY: Partial<Record<SqlType["id"], bigint>> = {
  DATE: 1n,
  TIMESTAMP_S: 86_400n,
  TIMESTAMP_MS: 86_400_000n,
  TIMESTAMP: MICROS_PER_DAY,
  TIMESTAMPTZ: MICROS_PER_DAY,
  TIMESTAMP_NS: 1000n * MICROS_PER_DAY,
  TIMESTAMPTZ_NS: 1000n * MICROS_PER_DAY,
};

/** The least finite date or timestamp that can be read or computed. As in DuckDB, microseconds start at a midnight. */
export function earliestOf(type: SqlType): bigint {
  const least = finiteRange(type).min;
  return countsNanos(type) ? least : least - (least % TICKS_PER_DAY[type.id]!);
}

/** The values of a type, without the infinities of a date or a timestamp. */
export function finiteRange(type: SqlType): Range {
  const { min, max } = rangeOfType(type);
  const ticks = TICKS_PER_DAY[type.id];
  // Seconds and milliseconds reach no further than microseconds do.
  const perTick = type.id === "TIMESTAMP_S" || type.id === "TIMESTAMP_MS" ? MICROS_PER_DAY / ticks! : 1n;
  return ticks ? { min: (min + 1n) / perTick, max: (max - 1n) / perTick } : { min, max };
}

/** The integers that a value of an `exact` type can be. */
export function rangeOfType(type: SqlType): Range {
  if (isInteger(type)) return bitsRange(INTEGER_BITS[type.id], !type.id.startsWith("U"));
  if (isTimestamp(type)) return { min: -TIMESTAMP_INFINITY, max: TIMESTAMP_INFINITY };
  switch (type.id) {
    case "DECIMAL": {
      const max = 10n ** BigInt(type.precision) - 1n;
      return { min: -max, max };
    }
    case "DATE":
      return { min: -DATE_INFINITY, max: DATE_INFINITY };
    case "TIME":
      return { min: 0n, max: MICROS_PER_DAY };
    case "TIME_NS":
      return { min: 0n, max: 1000n * MICROS_PER_DAY };
    case "TIMETZ":
      return { min: 0n, max: 2n ** 62n };
    case "UHUGEINT":
    case "UUID":
      return bitsRange(128, true);
    case "ENUM":
      return { min: 0n, max: BigInt(Math.max(0, type.labels.length - 1)) };
    default:
      return { min: 0n, max: 0n };
  }
}

import { QueryError } from "../diagnostic.ts";
import { isNested } from "../nested-type.ts";
import {
  bitsRange,
  isJson,
  isTimestamp,
  MAX_DECIMAL_PRECISION,
  rangeOfType,
  type SqlType,
  typeName,
  UNSIGNED_BIAS,
} from "../sql-type.ts";
import type { SqlValue } from "../value.ts";
import { parseDate, parseInterval, parseTime, parseTimestamp, parseTimeWithOffset } from "./parse-temporal.ts";

const QUOTED_LENGTH = 100;

/** Reads text as `CAST(text AS type)` does. Undefined if it is not a value of the type, or the type is nested. */
export function tryParseValue(text: string, type: SqlType): SqlValue | undefined {
  if (isNested(type) || isJson(type)) return undefined;
  if (type.id === "VARCHAR") return text;
  if (type.id === "BLOB") return parseBlob(text);
  if (type.id === "BOOLEAN") return BOOLEANS.get(text.toLowerCase());
  if (type.id === "BIT") return parseBits(text);
  if (type.id === "UUID") return parseUuid(text);
  if (type.id === "ENUM") return type.labels.includes(text) ? BigInt(type.labels.indexOf(text)) : undefined;
  const trimmed = trimSpace(text);
  if (!text.endsWith(trimmed) && refusesLastSpace(trimmed, type)) return undefined;
  if (isTimestamp(type)) return parseTimestamp(trimmed, type);
  switch (type.id) {
    case "FLOAT":
    case "DOUBLE": {
      const value = parseDouble(trimmed);
      return value !== undefined && type.id === "FLOAT" ? Math.fround(value) : value;
    }
    case "DATE":
      return parseDate(trimmed);
    case "TIME":
    case "TIME_NS":
      return parseTime(trimmed, type);
    case "TIMETZ":
      return parseTimeWithOffset(trimmed, type);
    case "INTERVAL":
      return parseInterval(trimmed);
    default:
      return parseExact(trimmed, type);
  }
}

export function parseValue(text: string, type: SqlType): SqlValue {
  const value = tryParseValue(text, type);
  if (value !== undefined) return value;
  throw new QueryError({
    code: "conversion",
    message: `Could not convert ${quoteExcerpt(text)} to ${typeName(type)}.`,
  });
}

/** A user's text for a message, cut short if it is long. */
export function quoteExcerpt(text: string): string {
  return `'${text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text}'`;
}

const BOOLEANS = new Map([
  ...["true", "t", "yes", "y", "1"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0"].map((word) => [word, false] as const),
]);

/** Unlike `String.trim`, it leaves spaces beyond ASCII. */
function trimSpace(text: string): string {
  const isSpace = (at: number): boolean => " \t\n\v\f\r".includes(text[at]!);
  let [from, to] = [0, text.length];
  while (from < to && isSpace(from)) from++;
  while (from < to && isSpace(to - 1)) to--;
  return text.slice(from, to);
}

/** As in DuckDB, which takes a space after these for the start of something more. */
function refusesLastSpace(trimmed: string, { id }: SqlType): boolean {
  if (id === "TIME" || id === "TIME_NS") return /^(\d+:\d*|[^:]*[\d)])$/.test(trimmed);
  return id.startsWith("TIMESTAMP") ? /^[^:]*[\d)]$/.test(trimmed) : /^0[xb]/i.test(trimmed);
}

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

function withoutSeparators(text: string): string {
  return text.replace(/(?<=\d)_(?=\d)/g, "");
}

function parseDouble(text: string): number | undefined {
  const plain = withoutSeparators(text);
  if (NUMBER.test(plain)) return Number(plain);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan(\(\w*\))?$/i.test(text) ? NaN : undefined;
}

function parseExact(text: string, type: SqlType): bigint | undefined {
  const bias = type.id === "UHUGEINT" ? UNSIGNED_BIAS : 0n;
  const { min, max } = bias ? bitsRange(128, false) : rangeOfType(type);
  if (min === 0n && /^-.*[^0]/.test(text)) return undefined;
  const digits = text.replace(/(?<=[\da-f])_(?=[\da-f])/gi, "");
  const value =
    type.id !== "DECIMAL" && /^0(x[\da-f]+|b[01]+)$/i.test(digits)
      ? BigInt(digits)
      : parseScaled(withoutSeparators(text), type.id === "DECIMAL" ? type.scale : 0);
  return value !== undefined && value >= min && value <= max ? value - bias : undefined;
}

/** The number times `10 ** scale`, with a half rounded away from zero. */
function parseScaled(text: string, scale: number): bigint | undefined {
  const match = NUMBER.exec(text.replace(/(e[+-]?\d+)\.$/i, "$1"));
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", exponent = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  const kept = digits.length - fraction.length + Number(exponent) + scale;
  if (digits === "" || kept < 0) return 0n;
  if (kept > MAX_DECIMAL_PRECISION + 1) return undefined;
  const magnitude = BigInt(digits.slice(0, kept).padEnd(kept, "0")) + ((digits[kept] ?? "0") >= "5" ? 1n : 0n);
  return sign === "-" ? -magnitude : magnitude;
}

function parseBlob(text: string): Uint8Array | undefined {
  if (/\P{ASCII}|\\(?!x[\da-fA-F]{2})/u.test(text)) return undefined;
  const bytes = text.replace(/\\x(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
}

/** Zeros and ones, or an `x` and hexadecimal digits. */
function parseBits(text: string): string | undefined {
  if (/^[01]*$/.test(text)) return text || "0";
  if (!/^x[\da-fA-F]+$/.test(text)) return undefined;
  return text.slice(1).replace(/./g, (digit) => parseInt(digit, 16).toString(2).padStart(4, "0"));
}

/** It may be in braces, and have dashes anywhere. */
function parseUuid(text: string): bigint | undefined {
  const digits = text.replace(/^\{(.*)\}$/, "$1").replaceAll("-", "");
  return /^[\da-f]{32}$/i.test(digits) ? BigInt(`0x${digits}`) - UNSIGNED_BIAS : undefined;
}

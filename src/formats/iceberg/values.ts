import { utf8 } from "../../storage/values.ts";
import {
  isFloat,
  rangeOfType,
  representationOf,
  type SqlType,
  TICKS_PER_DAY,
  UNSIGNED_BIAS,
} from "../../types/sql-type.ts";
import { tryParseValue } from "../../types/text/parse.ts";
import type { SqlValue } from "../../types/value.ts";

function bigEndian(bytes: Uint8Array): bigint {
  return bytes.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
}

/**
 * A value in Iceberg's binary form, whose length tells whether it was written before the column's type was promoted.
 * A string stays bytes, as a bound may be cut amid a character. Undefined if it is not of the type.
 */
export function valueOfBytes(bytes: Uint8Array, type: SqlType): SqlValue | undefined {
  const { length } = bytes;
  if (type.id === "VARCHAR" || type.id === "BLOB") return bytes;
  if (type.id === "BOOLEAN") return length === 1 ? bytes[0] !== 0 : undefined;
  if (type.id === "UUID") return length === 16 ? bigEndian(bytes) - UNSIGNED_BIAS : undefined;
  if (type.id === "DECIMAL")
    return length > 0 && length <= 32 ? BigInt.asIntN(8 * length, bigEndian(bytes)) : undefined;
  if (length !== 4 && length !== 8) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  if (isFloat(type)) return length === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
  if (representationOf(type) !== "exact") return undefined;
  return length === 8 ? view.getBigInt64(0, true) : BigInt(view.getInt32(0, true)) * (TICKS_PER_DAY[type.id] ?? 1n);
}

/** A value of a manifest's partition tuple. Undefined if it is not of the type. */
export function valueOfAvro(stored: unknown, type: SqlType): SqlValue | undefined {
  if (stored === null) return null;
  if (stored instanceof Uint8Array)
    return type.id === "VARCHAR" ? utf8.decode(stored) : inRange(valueOfBytes(stored, type), type);
  if (typeof stored === "string") return tryParseValue(stored, type);
  if (typeof stored === "boolean") return type.id === "BOOLEAN" ? stored : undefined;
  if (typeof stored === "number" && isFloat(type)) return stored;
  const isInteger = typeof stored === "bigint" || Number.isInteger(stored);
  return isInteger && representationOf(type) === "exact" ? inRange(BigInt(stored as number), type) : undefined;
}

function inRange(value: SqlValue | undefined, type: SqlType): SqlValue | undefined {
  const { min, max } = rangeOfType(type);
  return typeof value === "bigint" && (value < min || value > max) ? undefined : value;
}

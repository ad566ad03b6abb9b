// Names, types and constants in Trino's SQL.

import { doubleQuoted, quoteText } from "../../types/names/quotes.ts";
import { collationOf, isJson, type SqlType } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import type { SqlValue } from "../../types/value.ts";

/** Trino takes a million characters unless it is told otherwise. */
const MAX_LENGTH = 500_000;

/** Thrown for what Trino lacks, or might answer differently. That part of the plan then runs here. */
export const NOT_PORTABLE = new Error("It does not mean the same on Trino.");

export function requirePortable(condition: unknown): asserts condition {
  if (!condition) throw NOT_PORTABLE;
}

export function ifPortable<T>(print: () => T): T | undefined {
  try {
    return print();
  } catch (error) {
    if (error === NOT_PORTABLE) return undefined;
    throw error;
  }
}

export function bounded(sql: string): string {
  requirePortable(sql.length <= MAX_LENGTH);
  return sql;
}

export function printPath(...names: string[]): string {
  return names.map((name) => doubleQuoted(name)).join(".");
}

/** The types whose values are the same there, and compare the same but for NaN. */
const TYPES: Partial<Record<SqlType["id"], string>> = {
  BOOLEAN: "boolean",
  TINYINT: "tinyint",
  SMALLINT: "smallint",
  INTEGER: "integer",
  BIGINT: "bigint",
  HUGEINT: "decimal(38, 0)",
  FLOAT: "real",
  DOUBLE: "double",
  VARCHAR: "varchar",
  BLOB: "varbinary",
  UUID: "uuid",
  DATE: "date",
  TIME: "time(6)",
  TIMESTAMP: "timestamp(6)",
  TIMESTAMPTZ: "timestamp(6) with time zone",
};

export function printType(type: SqlType): string {
  if (type.id === "DECIMAL") return `decimal(${type.precision}, ${type.scale})`;
  const name = TYPES[type.id];
  requirePortable(name && !isJson(type) && !collationOf(type));
  return name;
}

export function printCast(sql: string, type: SqlType): string {
  return `CAST(${sql} AS ${printType(type)})`;
}

export function printLiteral(value: SqlValue, type: SqlType): string {
  const name = printType(type);
  if (value === null) return printCast("NULL", type);
  if (typeof value === "number") return printFloat(value, type);
  if (value instanceof Uint8Array)
    return `X'${Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("")}'`;
  const text = formatValue(value, type.id === "TIMESTAMPTZ" ? { id: "TIMESTAMP" } : type);
  switch (type.id) {
    case "VARCHAR":
      return quoteText(text);
    case "BOOLEAN":
    case "INTEGER":
      return text.startsWith("-") ? `(${text})` : text;
    case "HUGEINT":
    case "DECIMAL":
      requirePortable(text.replace(/^-?0?|\./g, "").length <= 38);
      return `DECIMAL '${text}'`;
    case "TIME":
      requirePortable(!text.startsWith("24"));
      return `TIME '${text}'`;
    case "DATE":
    case "TIMESTAMP":
    case "TIMESTAMPTZ":
      // Neither an infinity, nor a year that the two write differently.
      requirePortable(/^\d{4}-[\d :.-]+$/.test(text));
      return `${type.id === "DATE" ? "DATE" : "TIMESTAMP"} '${text}${type.id === "TIMESTAMPTZ" ? " UTC" : ""}'`;
    default:
      return `${name.toUpperCase()} '${text}'`;
  }
}

function printFloat(value: number, type: SqlType): string {
  const size = Number.isNaN(value) ? "nan()" : Number.isFinite(value) ? Math.abs(value).toExponential() : "infinity()";
  const double = value < 0 || Object.is(value, -0) ? `(-${size})` : size;
  return type.id === "FLOAT" ? printCast(double, type) : double;
}

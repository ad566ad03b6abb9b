import type { ColumnInfo } from "../types/api/results.ts";

// The page knows a column's type only by its name.

export function isTimeColumn({ type }: ColumnInfo): boolean {
  return /^(DATE|TIMESTAMP[\w ]*)$/.test(type);
}

export function isNestedColumn({ type }: ColumnInfo): boolean {
  return /^(STRUCT|TUPLE|MAP)\b|\]$/.test(type);
}

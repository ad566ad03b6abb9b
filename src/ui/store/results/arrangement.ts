import { type ColumnInfo, isNumberColumn } from "../../../types/api/results.ts";
import { quoteName } from "../../../types/names/keywords.ts";
import { quoteText } from "../../../types/names/quotes.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import { isNestedColumn } from "../../column-types.ts";

export const FILTER_OPERATORS = ["contains", "=", "≠", "<", "≤", ">", "≥", "is NULL", "is not NULL"] as const;
export type FilterOperator = (typeof FILTER_OPERATORS)[number];

export interface Filter {
  readonly column: number;
  readonly operator: FilterOperator;
  readonly value: string;
}

export interface SortKey {
  readonly column: number;
  readonly isDescending: boolean;
}

/** Which of a result's rows are shown, and in what order. */
export interface Arrangement {
  readonly filters: readonly Filter[];
  readonly sort: readonly SortKey[];
}

export const UNARRANGED: Arrangement = { filters: [], sort: [] };

const EXACT_FLOAT_DIGITS = 7;

/** Unlike `<>`, "is not this value" keeps the NULLs. */
const SQL_OPERATORS: Partial<Record<FilterOperator, string>> = { "≠": "IS DISTINCT FROM", "≤": "<=", "≥": ">=" };

export function isUnarranged({ filters, sort }: Arrangement): boolean {
  return filters.length + sort.length === 0;
}

export function takesValue(operator: FilterOperator): boolean {
  return !operator.endsWith("NULL");
}

/** As a query over the result knows them, where no two have one name. */
export function tableColumns(columns: readonly ColumnInfo[]): ColumnInfo[] {
  const names = uniqueNames(columns.map(({ name }) => name));
  return columns.map((column, i) => ({ ...column, name: names[i]! }));
}

/** Ascending, then descending, then not at all. */
export function toggledSort(sort: readonly SortKey[], column: number, keepsOthers: boolean): SortKey[] {
  const keys = sort.filter((key) => keepsOthers || key.column === column);
  const at = keys.findIndex((key) => key.column === column);
  if (at < 0) return [...keys, { column, isDescending: false }];
  return keys[at]!.isDescending ? keys.toSpliced(at, 1) : keys.with(at, { column, isDescending: true });
}

function conditionOf(column: ColumnInfo, { operator, value }: Filter): string {
  const name = quoteName(column.name);
  if (!takesValue(operator)) return `${name} ${operator.toUpperCase()}`;
  const asText = column.type === "VARCHAR" ? name : `CAST(${name} AS VARCHAR)`;
  if (operator === "contains") return `contains(lower(${asText}), lower(${quoteText(value)}))`;
  // A string would be rounded to an exact column's scale, and a long decimal on its way to a float.
  const isLongFloat = /FLOAT|DOUBLE/.test(column.type) && value.length > EXACT_FLOAT_DIGITS;
  const isBare = isNumberColumn(column) && !isLongFloat && /^\s*-?(\d+\.?\d*|\.\d+)(e-?\d+)?\s*$/i.test(value);
  const subject = isNestedColumn(column) || column.type === "JSON" ? asText : name;
  return `${subject} ${SQL_OPERATORS[operator] ?? operator} ${isBare ? value.trim() : quoteText(value)}`;
}

/** `columns` are those of `tableColumns`. */
export function arrangementSql(
  { filters, sort }: Arrangement,
  columns: readonly ColumnInfo[],
  table = "result",
): string {
  const conditions = filters.map((filter) => conditionOf(columns[filter.column]!, filter));
  const keys = sort.map(
    (key) => `${quoteName(columns[key.column]!.name)}${key.isDescending ? " DESC" : ""} NULLS LAST`,
  );
  return [
    `SELECT * FROM ${table}`,
    ...(conditions.length > 0 ? [`WHERE ${conditions.join(" AND ")}`] : []),
    ...(keys.length > 0 ? [`ORDER BY ${keys.join(", ")}`] : []),
  ].join("\n");
}

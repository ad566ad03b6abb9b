import { type ColumnInfo, isNumberColumn } from "../../types/api/results.ts";
import { isNestedColumn, isTimeColumn } from "../column-types.ts";

export const KINDS = { bar: "Bar", line: "Line", scatter: "Scatter", histogram: "Histogram" } as const;
export const AGGREGATES = { sum: "Sum", avg: "Average", min: "Minimum", max: "Maximum" } as const;
export type Kind = keyof typeof KINDS;
export type Aggregate = keyof typeof AGGREGATES;

/** Columns are given by their positions. Without `y`, rows are counted. */
export interface ChartSpec {
  readonly kind: Kind;
  readonly x: number;
  readonly y: number | undefined;
  readonly aggregate: Aggregate;
}

export interface SampledColumn extends ColumnInfo {
  /** Its different values in some of the rows, if they are at hand. */
  readonly distinct: number;
}

/** Numbers with fewer values in the sample are more like codes than measures. */
const FEW_VALUES = 10;
/** A result of so few rows is likely a summary already, whose first column is what it was grouped by. */
const SUMMARY_ROWS = 100;

function isContinuous(column: ColumnInfo): boolean {
  return isNumberColumn(column) || isTimeColumn(column);
}

function positions(columns: readonly ColumnInfo[], test: (column: ColumnInfo) => boolean): number[] {
  return columns.flatMap((column, i) => (test(column) ? [i] : []));
}

export function choicesOfX(kind: Kind, columns: readonly ColumnInfo[]): number[] {
  return positions(columns, (column) => kind === "bar" || isContinuous(column));
}

export function choicesOfY(columns: readonly ColumnInfo[]): number[] {
  return positions(columns, isNumberColumn);
}

function isIdentifier({ name }: ColumnInfo): boolean {
  return /(^|_)(id|code)$|key$/i.test(name) || /[a-z]I[dD]$/.test(name);
}

/** Such values do not add up. */
function isAverage({ name }: ColumnInfo): boolean {
  return /(^|[^a-z])(avg|average|mean|median|share|rate|ratio|percent|pct)($|[^a-z])/i.test(name);
}

/** The numbers, those that most likely measure something first. */
function measuresOf(columns: readonly SampledColumn[], isSummary: boolean): number[] {
  const rank = (column: SampledColumn): number => {
    if (isIdentifier(column)) return 3;
    if (isSummary) return 0;
    return column.distinct < FEW_VALUES || isAverage(column) ? 2 : Number(column.type.includes("INT"));
  };
  return choicesOfY(columns).toSorted((a, b) => rank(columns[a]!) - rank(columns[b]!));
}

/** A sensible chart of a kind. Undefined if the columns allow none. */
export function specOf(kind: Kind, columns: readonly SampledColumn[], rowCount: number): ChartSpec | undefined {
  const isSummary = rowCount <= SUMMARY_ROWS;
  const measures = measuresOf(columns, isSummary);
  const [time] = positions(columns, isTimeColumn);
  const labels = positions(columns, (column) => !isContinuous(column) && !isNestedColumn(column));
  const label = labels.find((each) => columns[each]!.distinct > 1) ?? labels[0];
  const x = {
    bar: label ?? time ?? 0,
    line: time ?? choicesOfY(columns)[0],
    scatter: measures.length > 1 ? measures[0] : time,
    histogram: measures[0] ?? time,
  }[kind];
  if (x === undefined) return undefined;
  const y = measures.find((each) => each !== x && (kind === "scatter" || !isIdentifier(columns[each]!)));
  if (kind === "scatter" && y === undefined) return undefined;
  const addsUp = kind === "bar" && (y === undefined || !isAverage(columns[y]!));
  return { kind, x, y: kind === "histogram" ? undefined : y, aggregate: addsUp ? "sum" : "avg" };
}

/** The chart that one click draws. */
export function firstSpec(columns: readonly SampledColumn[], rowCount: number): ChartSpec {
  const choose = (): Kind => {
    const numbers = choicesOfY(columns).length;
    const isSummary = rowCount <= SUMMARY_ROWS && columns.length > 1;
    if (isSummary && !isTimeColumn(columns[0]!))
      return numbers === columns.length && /FLOAT|DOUBLE/.test(columns[0]!.type) ? "scatter" : "bar";
    if (columns.some(isTimeColumn)) return "line";
    if (numbers < columns.length) return "bar";
    return numbers > 1 ? "scatter" : "histogram";
  };
  return specOf(choose(), columns, rowCount) ?? specOf("bar", columns, rowCount)!;
}

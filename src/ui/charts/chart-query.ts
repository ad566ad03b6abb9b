import { type ColumnInfo, isNumberColumn } from "../../types/api/results.ts";
import { quoteName } from "../../types/names/keywords.ts";
import { isTimeColumn } from "../column-types.ts";
import type { Row } from "../store/results/row-window.ts";
import { type Bins, numberBins, timeBins, timeOf } from "./bins.ts";
import { AGGREGATES, type ChartSpec, type Kind } from "./chart-spec.ts";

const MAX_BARS = 60;
/** Up to so many rows, a line or a scatter shows each as it is. */
const MAX_POINTS = 1000;
const BIN_COUNTS = { line: 1000, histogram: 80, scatter: { x: 80, y: 50 } };
/** Calendar units lie further apart than round numbers, so the next that fits may give far fewer bins. */
const TIME_BIN_ALLOWANCE = { line: 1, histogram: 3, scatter: 2 };

/** A bar, a point or a bin. `label` is its x as the engine writes it. */
export interface Mark {
  readonly label: string | null;
  readonly x: number;
  readonly y: number;
  /** How many it stands for, where a column's values make its height. */
  readonly rows: number;
}

/** All that is needed to draw a chart. */
export interface Drawing {
  readonly kind: Kind;
  readonly sql: string;
  readonly marks: readonly Mark[];
  readonly xLabel: string;
  readonly yLabel: string;
  readonly xScale: "number" | "time" | "names";
  readonly binWidth?: number | undefined;
  /** How the rows were reduced, if they were. */
  readonly note?: string | undefined;
}

export interface ChartInput {
  readonly columns: readonly ColumnInfo[];
  readonly rowCount: number;
  /** Runs a query in which the rows are the table `result`. */
  readonly query: (sql: string) => Promise<readonly Row[]>;
}

/** A column as an axis has it: a double, or the time on the clock. */
function axisValue({ name, type }: ColumnInfo): string {
  const quoted = quoteName(name);
  if (/^(DOUBLE|DATE|TIMESTAMP)$/.test(type)) return quoted;
  return `${quoted}::${type.startsWith("TIMESTAMP") ? "TIMESTAMP" : "DOUBLE"}`;
}

function numberOf(column: ColumnInfo, text: string | null | undefined): number {
  return text ? (isTimeColumn(column) ? timeOf(text) : Number(text)) : NaN;
}

/** Leaves out the rows that have no place on an axis. */
function whereDrawable(...columns: readonly (ColumnInfo | undefined)[]): string {
  const conditions = [...new Set(columns)].flatMap((column) => {
    if (!column) return [];
    const name = quoteName(column.name);
    return /FLOAT|DOUBLE/.test(column.type) || isTimeColumn(column)
      ? `isfinite(${axisValue(column)})`
      : `${name} IS NOT NULL`;
  });
  return conditions.length > 0 ? `\nWHERE ${conditions.join(" AND ")}` : "";
}

async function binsOf(
  { query }: ChartInput,
  column: ColumnInfo,
  from: string,
  count: number,
  allowance = 1,
): Promise<Bins> {
  const value = axisValue(column);
  const [extremes] = await query(`SELECT min(${value}), max(${value}) ${from}`);
  const [min, max] = extremes!.map((text) => numberOf(column, text) || 0) as [number, number];
  if (isTimeColumn(column)) return timeBins(value, min, max, count * allowance, column.type === "DATE");
  return numberBins(value, min, max, count, /INT|,0\)/.test(column.type));
}

/** Has the engine reduce the rows to the few marks that can be told apart. */
export async function queryChart(spec: ChartSpec, input: ChartInput): Promise<Drawing> {
  const { columns, rowCount, query } = input;
  const { kind, aggregate } = spec;
  const x = columns[spec.x]!;
  const y = spec.y === undefined ? undefined : columns[spec.y];
  const height = y
    ? `${aggregate}(${y.type === "UHUGEINT" ? axisValue(y) : quoteName(y.name)}) AS y, count(*) AS n`
    : "count(*) AS y";
  const xScale = isTimeColumn(x) ? "time" : isNumberColumn(x) ? "number" : "names";

  const draw = async (sql: string, more?: Partial<Drawing>): Promise<Drawing> => {
    const marks = (await query(sql)).map(([label, value, rows]) => ({
      label: label as string | null,
      x: numberOf(x, label),
      y: Number(value ?? NaN),
      rows: Number(rows ?? 1),
    }));
    const isAggregated = kind !== "scatter" && marks.some(({ rows }) => rows > 1);
    const yLabel = !y ? "Rows" : isAggregated ? `${AGGREGATES[aggregate]} of ${y.name}` : y.name;
    return { kind, sql, marks, xLabel: x.name, yLabel, xScale, ...more };
  };

  if (kind === "bar") {
    const select = `SELECT ${quoteName(x.name)} AS x, ${height}`;
    if (rowCount <= MAX_BARS && xScale === "names") {
      // In the rows' own order, which the query or a sort has chosen.
      const numbered = `(SELECT *, row_number() OVER () AS "#" FROM result)`;
      return draw(`${select}\nFROM ${numbered}${whereDrawable(y)}\nGROUP BY 1 ORDER BY min("#")`);
    }
    const drawing = await draw(
      `${select}\nFROM result${whereDrawable(y)}\nGROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${MAX_BARS + 1}`,
    );
    const { marks } = drawing;
    if (marks.length > MAX_BARS)
      return { ...drawing, xScale: "names", marks: marks.slice(0, MAX_BARS), note: `The ${MAX_BARS} highest bars` };
    const place = (mark: Mark): number => (Number.isNaN(mark.x) ? Infinity : mark.x);
    return xScale === "names" ? drawing : { ...drawing, marks: marks.toSorted((a, b) => place(a) - place(b)) };
  }

  const from = `FROM result${whereDrawable(x, y)}`;
  const isFew = rowCount <= MAX_POINTS && kind !== "histogram";
  if (kind === "scatter") {
    if (isFew) return draw(`SELECT ${axisValue(x)} AS x, ${axisValue(y!)} AS y\n${from}`);
    const across = await binsOf(input, x, from, BIN_COUNTS.scatter.x, TIME_BIN_ALLOWANCE.scatter);
    const up = await binsOf(input, y!, from, BIN_COUNTS.scatter.y);
    const middle = xScale === "time" ? across.start : `avg(${axisValue(x)})`;
    return draw(
      `SELECT ${middle} AS x, avg(${axisValue(y!)}) AS y, count(*) AS n\n${from}\nGROUP BY ${across.key}, ${up.key}`,
      { note: `A dot for each cell of ${across.size} by ${up.size}, stronger for more rows` },
    );
  }
  const bins = isFew ? undefined : await binsOf(input, x, from, BIN_COUNTS[kind], TIME_BIN_ALLOWANCE[kind]);
  const key = bins && bins.key !== bins.start ? bins.key : "1";
  return draw(`SELECT ${bins?.start ?? axisValue(x)} AS x, ${height}\n${from}\nGROUP BY ${key} ORDER BY 1`, {
    binWidth: bins?.width,
    note: bins && `In bins of ${bins.size}`,
  });
}

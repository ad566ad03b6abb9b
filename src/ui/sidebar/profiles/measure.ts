import type { CatalogEntry } from "../../../types/api/results.ts";
import { quoteText } from "../../../types/names/quotes.ts";
import { type Family, familyOf, isRepeated, type Part, valuesOf } from "../columns.ts";
import { type Histogram, histogramOf, type RunQuery } from "./histogram.ts";

/** Up to here, a table or a columnar file is read whole without being asked. */
const WHOLE_ROWS = 10_000_000;
const SAMPLE_ROWS = 1_000_000;
/** Of a text file or a view, where reading one column costs as much as reading all. */
const COSTLY_SAMPLE_ROWS = 200_000;
const SAMPLE_FILES = 32;
/** Up to so many different values, each is counted. */
const COUNTED_VALUES = 100_000;
const TOP_VALUES = 5;
const TEXT_LENGTH = 200;

/** What a histogram is of. */
const MEASURES: Partial<Record<Family, string>> = {
  number: "v",
  date: "epoch(v)",
  time: "epoch(v)",
  text: "length(v)",
  bytes: "octet_length(v)",
  list: "length(v)",
  map: "cardinality(v)",
};

export interface Profile {
  /** With the NULLs. */
  readonly count: number;
  readonly nulls: number;
  readonly distinct: number;
  /** False if `distinct` is an estimate, and the top values were chosen among the first rows. Their counts are exact. */
  readonly isCounted: boolean;
  readonly range?: { readonly min: string; readonly max: string } | undefined;
  /** The most frequent first. */
  readonly top: readonly { readonly value: string; readonly count: number }[];
  readonly histogram?: Histogram | undefined;
  /** The part of the source that all this is of, unless it is of the whole. */
  readonly sample?: { readonly rows?: number | undefined; readonly files?: number | undefined } | undefined;
}

function sampleOf({ kind, sql, format, files, rowCount, isRowCountEstimated }: CatalogEntry): {
  source: string;
  rows?: number | undefined;
  files?: number | undefined;
} {
  const isCostly = kind === "view" || isRowCountEstimated;
  const rows = isCostly ? COSTLY_SAMPLE_ROWS : rowCount! > WHOLE_ROWS ? SAMPLE_ROWS : undefined;
  if (!files || files.length <= 2 * SAMPLE_FILES) return { source: sql, rows };
  const spread = Array.from({ length: SAMPLE_FILES }, (_, i) =>
    quoteText(files[Math.round((i * (files.length - 1)) / (SAMPLE_FILES - 1))]!),
  );
  return { source: `read_${format}([${spread.join(", ")}], union_by_name = true)`, rows, files: SAMPLE_FILES };
}

function shown(value: string): string {
  return `left(${value}::VARCHAR, ${TEXT_LENGTH})`;
}

/** Has the engine work out a profile, in a few small queries. */
export async function measure(entry: CatalogEntry, part: Part, isWhole: boolean, query: RunQuery): Promise<Profile> {
  const { source, rows, files } = isWhole ? { source: entry.sql } : sampleOf(entry);
  const values = valuesOf(part, source, rows);
  const size = MEASURES[familyOf(part.column)];
  const finite = size ? `CASE WHEN isfinite(${size}::DOUBLE) THEN ${size}::DOUBLE END` : "NULL::DOUBLE";
  const ends = part.column.nested ? "NULL, NULL" : `${shown("min(v)")}, ${shown("max(v)")}`;
  // These types have no hash.
  const hashed = /\bBIT\b|TIME WITH/.test(part.column.type) ? "v::VARCHAR" : "v";
  const [totals] = await query(
    `SELECT count(*), count(v), approx_count_distinct(${hashed}), min(m), max(m), count(*) FILTER (m <> floor(m)), ${ends}
     FROM (SELECT v, ${finite} AS m FROM ${values})`,
  );
  const [count = 0, filled = 0, estimate = 0, low = 0, high = 0, fractions] = totals!.map(Number);
  const [min, max] = totals!.slice(6);
  const isCounted = Math.min(filled, estimate) <= COUNTED_VALUES;
  const top = filled > 0 ? await query(topValuesQuery(values, isCounted)) : [];
  const measures = `SELECT ${finite} AS m FROM ${values}`;
  const histogram =
    totals![3] === null ? undefined : await histogramOf(measures, { low, high }, fractions === 0, query);
  const rowsRead = async (): Promise<number> =>
    isRepeated(part)
      ? Number((await query(`SELECT count(*) FROM (SELECT 1 FROM ${source} LIMIT ${rows})`))[0]![0])
      : count;
  const isCut = rows !== undefined && (await rowsRead()) === rows;
  return {
    count,
    nulls: count - filled,
    distinct: isCounted ? Number(top[0]?.[2] ?? 0) : Math.min(estimate, filled),
    isCounted,
    range: typeof min === "string" ? { min, max: max! } : undefined,
    top: top.map(([value, times]) => ({ value: value!, count: Number(times) })),
    histogram,
    sample: isCut || files ? { rows: isCut ? rows : undefined, files } : undefined,
  };
}

/** Gives each value, its count, and the number of values that were counted. */
function topValuesQuery(values: string, isCounted: boolean): string {
  const mostFrequent = `ORDER BY n DESC, v LIMIT ${TOP_VALUES}`;
  const first = `(SELECT v FROM ${values} WHERE v IS NOT NULL LIMIT ${COUNTED_VALUES})`;
  const candidates = `SELECT v FROM (SELECT v, count(*) AS n FROM ${first} GROUP BY v ${mostFrequent})`;
  const counts = `SELECT v, count(*) AS n FROM ${values} WHERE ${isCounted ? "v IS NOT NULL" : `v IN (${candidates})`} GROUP BY v`;
  return `SELECT ${shown("v")}, n, count(*) OVER () FROM (${counts}) ${mostFrequent}`;
}

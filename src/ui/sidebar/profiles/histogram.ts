import type { TextResult } from "../../../types/api/results.ts";

const BINS = 24;
/** The share of the values at each end that may be left out, if they squeeze the rest into a few bins. */
const TAIL = 0.005;
const MAX_ZOOMS = 3;

export type RunQuery = (sql: string) => Promise<TextResult["rows"]>;

/** Of finite numbers, of seconds for dates and times, and of lengths for the rest. */
export interface Histogram {
  readonly low: number;
  readonly high: number;
  /** Set if each bin has so many whole numbers, from `low` on. Otherwise the bins divide the range evenly. */
  readonly step?: number | undefined;
  readonly counts: readonly number[];
  /** The values below `low` and above `high`. */
  readonly outliers: number;
}

interface Range {
  readonly low: number;
  readonly high: number;
}

interface Bin extends Range {
  readonly index: number;
  readonly count: number;
}

/** `measures` is a query whose column `m` lies in the range, or is NULL. */
export async function histogramOf(
  measures: string,
  whole: Range,
  areWhole: boolean,
  query: RunQuery,
): Promise<Histogram> {
  let [range, total] = [whole, 0];
  for (let zooms = 0; ; zooms++) {
    const { low, high } = range;
    // Bins of any other width would hold unequal counts of whole numbers.
    const step = low === high || (areWhole && high - low < 100 * BINS) ? Math.ceil((high - low + 1) / BINS) : undefined;
    const counts = Array.from({ length: step ? Math.floor((high - low) / step) + 1 : BINS }, () => 0);
    const bins = await binsOf(measures, range, step, counts.length, query);
    for (const { index, count } of bins) counts[index] = count;
    const drawn = counts.reduce((sum, count) => sum + count);
    total ||= drawn;
    const [first, last] = [bins, bins.toReversed()].map((each) => pastTail(each, total * TAIL));
    const isSqueezed = first && last && last.index - first.index < BINS / 4 && first.low < last.high;
    if (!isSqueezed || step === 1 || zooms === MAX_ZOOMS) return { low, high, step, counts, outliers: total - drawn };
    range = { low: first.low, high: last.high };
  }
}

function pastTail(bins: readonly Bin[], tail: number): Bin | undefined {
  let seen = 0;
  return bins.find(({ count }) => (seen += count) > tail);
}

function double(value: number): string {
  return `'${value}'::DOUBLE`;
}

/** Those that have any values, in order, each with the least and the greatest. */
async function binsOf(
  measures: string,
  { low, high }: Range,
  step: number | undefined,
  length: number,
  query: RunQuery,
): Promise<Bin[]> {
  // In halves, as the whole range may be too wide for a double.
  const place = step
    ? `(m - ${double(low)}) / ${step}`
    : `(m / 2 - ${double(low / 2)}) / ${double(high / 2 - low / 2 || Number.MIN_VALUE)} * ${length}`;
  const rows = await query(
    `SELECT greatest(0, least(${length - 1}, floor(${place})))::INTEGER, count(*), min(m), max(m)
     FROM (${measures}) WHERE m BETWEEN ${double(low)} AND ${double(high)} GROUP BY 1 ORDER BY 1`,
  );
  return rows.map(([index, count, min, max]) => ({
    index: Number(index),
    count: Number(count),
    low: Number(min),
    high: Number(max),
  }));
}

import { TIMESTAMP } from "../../types/sql-type.ts";
import { tryParseValue } from "../../types/text/parse.ts";

const DAY_MS = 86_400_000;
/** Of a value: a bin any narrower would be lost in a double's rounding. */
const RESOLUTION = 2 ** -45;
const TINYINT_BINS = 120;

/** The units of `date_trunc`, with their usual lengths in milliseconds. */
const TIME_UNITS = Object.entries({
  millisecond: 1,
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 30.44 * DAY_MS,
  year: 365.25 * DAY_MS,
  century: 36_525 * DAY_MS,
  millennium: 365_250 * DAY_MS,
});

/** Equal stretches of a column's values. */
export interface Bins {
  /** SQL to group by. */
  readonly key: string;
  /** SQL for the start of a group's bin. */
  readonly start: string;
  readonly width: number;
  /** Such as `0.5` or `one day`. */
  readonly size: string;
}

/** At most about `count`, each 1, 2 or 5 times a power of ten wide. */
export function numberBins(value: string, min: number, max: number, count: number, isWhole: boolean): Bins {
  const finest = Math.max(-min, max) * RESOLUTION;
  const least = Math.max(max / count - min / count || 1, finest, isWhole ? 1 : 1e-300);
  const power = Math.floor(Math.log10(least));
  const width = [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`)).find((each) => each >= least)!;
  // 0.3 / 0.1 is just under 3 in doubles, whereas 0.3 * 10 is 3.
  const inverse = Number((1 / width).toPrecision(1));
  const [scale, back] =
    width < 1 ? [` * ${inverse}`, ` / ${inverse}`] : width > 1 ? [` / ${width}`, ` * ${width}`] : ["", ""];
  const first = Math.floor(width < 1 ? min * inverse : min / width);
  const number = `floor(${value}${scale})`;
  const fromZero = first === 0 ? number : `(${number} ${first > 0 ? "-" : "+"} ${Math.abs(first)})`;
  // The engine groups by a narrow integer in an array, several times faster than in a hash table.
  const key = `${fromZero}::${count <= TINYINT_BINS ? "TINYINT" : "SMALLINT"}`;
  return { key, start: `floor(min(${value})${scale})${back}`, width, size: String(width) };
}

export function timeBins(value: string, min: number, max: number, count: number, isDate: boolean): Bins {
  const least = Math.max((max - min) / count, isDate ? DAY_MS : 1);
  const [unit, width] = TIME_UNITS.find(([, length]) => length >= least) ?? TIME_UNITS.at(-1)!;
  const start = `date_trunc('${unit}', ${value})`;
  return { key: start, start, width, size: `one ${unit}` };
}

/** The milliseconds of a date or timestamp, as if its clock were in UTC. */
export function timeOf(text: string): number {
  return Number(tryParseValue(text, TIMESTAMP) as bigint | undefined) / 1000;
}

/** A day of the proleptic Gregorian calendar. Year 0 is 1 BC, and months and days count from 1. */
export interface Civil<Count = number> {
  readonly year: Count;
  readonly month: Count;
  readonly day: Count;
}

export const MICROS_PER_SECOND = 1_000_000n;
export const MICROS_PER_MINUTE = 60n * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60n * MICROS_PER_MINUTE;

/** The calendar repeats every 400 years, which brings any SQL date within reach of `Date`. */
export const DAYS_PER_CYCLE = 146_097;
const MILLIS_PER_DAY = 86_400_000;

export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");
export const DAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export function civilOfDays(days: number): Civil {
  const cycles = Math.floor(days / DAYS_PER_CYCLE);
  const date = new Date((days - cycles * DAYS_PER_CYCLE) * MILLIS_PER_DAY);
  return { year: date.getUTCFullYear() + 400 * cycles, month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** A month or a day past its end carries over. */
export function daysOfCivil({ year, month, day }: Civil): number {
  const cycles = Math.floor((year - 2000) / 400);
  return Date.UTC(year - 400 * cycles, month - 1, day) / MILLIS_PER_DAY + cycles * DAYS_PER_CYCLE;
}

export function isRealDay(civil: Civil): boolean {
  const { month, day } = civilOfDays(daysOfCivil(civil));
  return month === civil.month && day === civil.day;
}

/** Whole days since 1970, and what is left of the last one. */
export function splitDays(ticks: bigint, ticksPerDay: bigint): [days: number, rest: bigint] {
  const rest = ((ticks % ticksPerDay) + ticksPerDay) % ticksPerDay;
  return [Number((ticks - rest) / ticksPerDay), rest];
}

import { daysOfCivil, isRealDay, MICROS_PER_SECOND, splitDays } from "../time/calendar.ts";
import { datePartNamed, INTERVAL_UNITS, type IntervalUnit, isIntervalUnit } from "../time/date-parts.ts";
import {
  countsNanos,
  DATE_INFINITY,
  earliestOf,
  finiteRange,
  isZoned,
  MICROS_PER_DAY,
  type SqlType,
  TICKS_PER_DAY,
  TIMESTAMP,
  TIMESTAMP_INFINITY,
  TIMESTAMPTZ,
} from "../sql-type.ts";
import { intervalOf, type IntervalValue } from "../value.ts";
import { MAX_OFFSET, packTime } from "../time/time-with-offset.ts";
import { offsetOfFields, zoneNamed, zoneOfType } from "../time/time-zone.ts";

const NANOS_PER_SECOND = 1000n * MICROS_PER_SECOND;
const NANOS_PER_DAY = 1000n * MICROS_PER_DAY;

const DAY = /^(-?\d{1,9})([-/\\ ])(\d\d?)\2(\d\d?)( \(BC\))?(?:(?:T|\s)\s*(\d.*))?$/is;
const CLOCK = /^(\d{1,10}):(?:(\d\d?)(?::(?:(\d\d?)(?:\.(\d*))?)?)?)?/;
const ZONE = /^(?:(Z)|([+-])(\d\d)(?::?(\d\d)(?::?(\d\d))?)?| ([\w/+:-]+))?$/;

interface TimeOfDay {
  readonly nanos: bigint;
  /** Seconds ahead of UTC, or the name of a zone, if the text gives one. */
  readonly zone?: number | string | undefined;
}

interface Moment extends TimeOfDay {
  readonly days: bigint;
}

/** Reads `hours:minutes:seconds.fraction` from the start of the text. */
function readClock(text: string): { nanos: bigint; rest: string } | undefined {
  const match = CLOCK.exec(text);
  if (!match) return undefined;
  const [all, hours, minutes = "0", seconds = "0", fraction = ""] = match;
  if (Number(minutes) >= 60 || Number(seconds) >= 60) return undefined;
  const nanos = secondsOf(hours!, minutes, seconds) * NANOS_PER_SECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0"));
  return { nanos, rest: text.slice(all.length) };
}

function secondsOf(hours: string, minutes: string, seconds: string): bigint {
  return (BigInt(hours) * 60n + BigInt(minutes)) * 60n + BigInt(seconds);
}

function readTimeOfDay(text: string): TimeOfDay | undefined {
  const clock = readClock(text);
  const zone = clock && ZONE.exec(clock.rest);
  if (!zone || clock.nanos > NANOS_PER_DAY) return undefined;
  const [, utc, sign, hours, minutes, seconds, name] = zone;
  return { nanos: clock.nanos, zone: utc || sign ? offsetOfFields(sign, hours, minutes, seconds) : name };
}

function readMoment(text: string): Moment | undefined {
  if (text.toLowerCase() === "epoch") return { days: 0n, nanos: 0n, zone: 0 };
  const match = DAY.exec(text);
  if (!match) return undefined;
  const [, year, , month, day, beforeChrist, clock] = match;
  if (beforeChrist && Number(year) <= 0) return undefined;
  const civil = { year: beforeChrist ? 1 - Number(year) : Number(year), month: Number(month), day: Number(day) };
  const time = clock === undefined ? { nanos: 0n } : readTimeOfDay(clock);
  return time && isRealDay(civil) ? { ...time, days: BigInt(daysOfCivil(civil)) } : undefined;
}

function readInfinity(text: string, infinity: bigint): bigint | undefined {
  if (!/^-?inf(inity)?$/i.test(text)) return undefined;
  return text.startsWith("-") ? -infinity : infinity;
}

function finite(value: bigint | undefined, infinity: bigint): bigint | undefined {
  return value !== undefined && -infinity < value && value < infinity ? value : undefined;
}

export function parseDate(text: string): bigint | undefined {
  return readInfinity(text, DATE_INFINITY) ?? finite(readMoment(text)?.days, DATE_INFINITY);
}

/** As in DuckDB, whatever follows the seconds is passed over. */
export function parseTime(text: string, type: SqlType): bigint | undefined {
  const clock = readClock(text);
  const isAlone = clock && clock.nanos <= NANOS_PER_DAY && (clock.rest === "" || /^\d+:\d\d?:\d/.test(text));
  const moment = readMoment(text);
  const nanos = isAlone ? clock.nanos : moment && moment.nanos % NANOS_PER_DAY;
  return nanos && nanos / (countsNanos(type) ? 1n : 1000n);
}

/** A time without an offset takes the one that the zone has now. That of a timestamp is given in UTC. */
export function parseTimeWithOffset(text: string, type: SqlType): bigint | undefined {
  const moment = readMoment(text);
  const time = moment ?? readTimeOfDay(text.replace(/\s+(?=[+-])/, ""));
  if (!time) return undefined;
  const micros = time.nanos / 1000n;
  if (moment?.zone !== undefined) {
    const instant = timestampOf(moment, TIMESTAMPTZ);
    return instant === undefined ? undefined : packTime(splitDays(instant, MICROS_PER_DAY)[1], 0);
  }
  const offset = time.zone ?? zoneOfType(type).offsetNow();
  if (typeof offset === "string" || Math.abs(offset) > MAX_OFFSET) return undefined;
  return packTime(moment ? micros % MICROS_PER_DAY : micros, offset);
}

export function parseTimestamp(text: string, type: SqlType): bigint | undefined {
  const moment = readMoment(text);
  return moment ? timestampOf(moment, type) : readInfinity(text, TIMESTAMP_INFINITY);
}

/** Only a type with a time zone heeds one. Digits past the microseconds are dropped, and coarser units rounded to. */
export function timestampOf(moment: Moment, type: SqlType): bigint | undefined {
  const offset = isZoned(type) ? offsetOf(moment, type) : 0;
  if (offset === undefined) return undefined;
  const midnight = moment.days * NANOS_PER_DAY - BigInt(offset) * NANOS_PER_SECOND;
  const [fine, perFine] = countsNanos(type) ? [type, 1n] : [TIMESTAMP, 1000n];
  const exact = midnight / perFine + moment.nanos / perFine;
  const perTick = TICKS_PER_DAY[fine.id]! / TICKS_PER_DAY[type.id]!;
  const ticks = (exact + (exact < 0n ? -perTick : perTick) / 2n) / perTick;
  return ticks >= earliestOf(type) && ticks <= finiteRange(type).max ? ticks : undefined;
}

function offsetOf({ days, nanos, zone }: Moment, type: SqlType): number | undefined {
  if (typeof zone === "number") return zone;
  const wall = Number(days * 86_400n + nanos / NANOS_PER_SECOND);
  return (zone === undefined ? zoneOfType(type) : zoneNamed(zone))?.offsetOfWall(wall);
}

type Fields = Record<keyof IntervalValue, bigint>;

export function parseInterval(text: string): IntervalValue | undefined {
  const total: Fields = { months: 0n, days: 0n, micros: 0n };
  const isBareNumber = /^-?[\d.]+$/.test(text);
  const [body, ago] = text.replace(/^@\s*/, "").split(/(?<=\s)(ago)$/i) as [string, string?];
  const term = /(-?)(?:(\d+:[\d:.]*)|(\d{1,20})(?:\.(\d*))?\s*([a-z]*))\s*/iy;
  do {
    const match = term.exec(body);
    if (!match) return undefined;
    const [, minus, clockText, whole, fraction = "", unitName] = match;
    const sign = Boolean(minus) === Boolean(ago) ? 1 : -1;
    if (clockText) {
      const clock = readClock(clockText);
      if (clock?.rest !== "") return undefined;
      total.micros += (BigInt(sign) * clock.nanos) / 1000n;
    } else {
      const unit = isBareNumber ? "second" : datePartNamed(unitName!);
      if (!isIntervalUnit(unit)) return undefined;
      addUnits(total, unit, BigInt(sign) * BigInt(whole!), sign * Number(`0.${fraction}`));
    }
  } while (term.lastIndex < body.length);
  return intervalOf(total.months, total.days, total.micros);
}

/** A fraction of a month, quarter, week or day spills into the smaller fields, a quarter's only into days. Other fractions are rounded. */
function addUnits(total: Fields, unit: IntervalUnit, whole: bigint, fraction: number): void {
  const round = (x: number): bigint => BigInt(Math.sign(x) * Math.round(Math.abs(x)));
  const [field, size] = INTERVAL_UNITS[unit];
  const part = fraction * Number(size);
  const spills = field === "days" || unit === "month" || unit === "quarter";
  total[field] += whole * size + (spills || unit === "microsecond" ? BigInt(Math.trunc(part)) : round(part));
  if (!spills) return;
  const days = field === "days" ? part % 1 : (part % 1) * 30;
  total.days += unit === "quarter" ? round(days) : BigInt(Math.trunc(days));
  if (unit !== "quarter") total.micros += round((days % 1) * Number(MICROS_PER_DAY));
}

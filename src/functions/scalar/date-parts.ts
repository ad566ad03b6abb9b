import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Interval, Staged } from "../../storage/staged/datum.ts";
import { buildStruct } from "../../storage/staged/nested.ts";
import {
  DAY_NAMES,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  MONTH_NAMES,
} from "../../types/time/calendar.ts";
import { type DatePart, INTERVAL_UNITS } from "../../types/time/date-parts.ts";
import { listType, structType } from "../../types/nested-type.ts";
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTERVAL,
  MICROS_PER_DAY,
  type SqlType,
  TIME,
  TIME_NS,
  TIMETZ,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from "../../types/sql-type.ts";
import {
  finiteMoment,
  isInfinite,
  isoWeekday,
  isoYear,
  type Moment,
  dayOfYear,
  isoWeek,
  weekday,
} from "../time/calendar.ts";
import type { Argument, ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { clampedIndex } from "../numeric/numbers.ts";
import { restricted, strict } from "../overload.ts";
import { textTable } from "../casts/enums.ts";
import { type TimeWithOffset, unpackedTime } from "../time/zones.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { afterPartName, knownPart, mapParts } from "./by-part.ts";
import { zoneChanges } from "./time-zones.ts";

export const MOMENT_TYPES = [DATE, TIMESTAMP, TIMESTAMPTZ];

export const TIME_TYPES = [TIME, TIME_NS, TIMETZ];

const JULIAN_DAY_OF_1970 = 2_440_588;

interface Part {
  readonly doc: string;
  /** Its value at `EXAMPLE`. */
  readonly result: string;
  readonly aliases?: readonly string[];
  readonly returns?: SqlType;
  readonly refusesDates?: boolean;
  readonly of: (moment: Moment) => Exact | Value;
  readonly ofTime?: (micros: Exact, offset: Exact) => Exact | Value;
  readonly ofInterval?: (interval: Interval) => Exact | Value;
}

const EXAMPLE = "TIMESTAMP '2024-12-30 13:45:06.5'";

/** Centuries and millennia start in their year 1, and there is none numbered zero. */
function spanOfYears(years: number): Part["of"] {
  return ({ civil: { year } }) => Exact.select(year.gt(0), year.sub(1).div(years).add(1), year.div(years).sub(1));
}

function wholeUnits(unit: keyof typeof INTERVAL_UNITS): (interval: Interval) => Exact {
  const [field, size] = INTERVAL_UNITS[unit];
  return (interval) => interval[field].div(size);
}

function clockPart(step: bigint, steps: bigint): Pick<Part, "of" | "ofTime" | "ofInterval"> {
  return {
    of: (moment) => moment.clock(step, steps),
    ofTime: (micros) => micros.floorDiv(step).floorMod(steps),
    ofInterval: ({ micros }) => micros.div(step).rem(steps),
  };
}

function offsetPart(of: (seconds: Exact) => Exact): Pick<Part, "of" | "ofTime" | "refusesDates"> {
  return { of: ({ offset }) => of(offset), ofTime: (_, offset) => of(offset), refusesDates: true };
}

function secondsOf(micros: Exact): Value {
  return micros.toFloat("f64").div(Number(MICROS_PER_SECOND));
}

/** A year counts 365.25 days here, and a month 30. */
function secondsOfInterval({ months, days, micros }: Interval): Value {
  const quarterDays = months.div(12).mul(1461).add(months.rem(12).mul(30).add(days).mul(4));
  return quarterDays.mul(21_600).toFloat("f64").add(secondsOf(micros));
}

const PARTS: Partial<Record<DatePart, Part>> = {
  millennium: { doc: "The millennium", result: "3", of: spanOfYears(1000), ofInterval: wholeUnits("millennium") },
  century: { doc: "The century", result: "21", of: spanOfYears(100), ofInterval: wholeUnits("century") },
  decade: {
    doc: "The year over ten",
    result: "202",
    of: ({ civil }) => civil.year.div(10),
    ofInterval: wholeUnits("decade"),
  },
  year: { doc: "The year", result: "2024", of: ({ civil }) => civil.year, ofInterval: wholeUnits("year") },
  quarter: {
    doc: "The quarter, from 1 to 4",
    result: "4",
    of: ({ civil }) => civil.month.add(2).floorDiv(3),
    ofInterval: ({ months }) => months.rem(12).div(3).add(1),
  },
  month: {
    doc: "The month, from 1 to 12",
    result: "12",
    of: ({ civil }) => civil.month,
    ofInterval: ({ months }) => months.rem(12),
  },
  day: {
    doc: "The day of the month",
    result: "30",
    aliases: ["dayofmonth"],
    of: ({ civil }) => civil.day,
    ofInterval: wholeUnits("day"),
  },
  hour: {
    doc: "The hour",
    result: "13",
    of: (moment) => moment.clock(MICROS_PER_HOUR, 24n),
    ofTime: (micros) => micros.floorDiv(MICROS_PER_HOUR),
    ofInterval: wholeUnits("hour"),
  },
  minute: { doc: "The minute", result: "45", ...clockPart(MICROS_PER_MINUTE, 60n) },
  second: { doc: "The second", result: "6", ...clockPart(MICROS_PER_SECOND, 60n) },
  millisecond: { doc: "The milliseconds within the minute", result: "6500", ...clockPart(1000n, 60_000n) },
  microsecond: { doc: "The microseconds within the minute", result: "6500000", ...clockPart(1n, MICROS_PER_MINUTE) },
  dayofweek: {
    doc: "The day of the week, from 0 for Sunday",
    result: "1",
    aliases: ["weekday"],
    of: ({ days }) => weekday(days),
  },
  isodow: { doc: "The day of the week, from 1 for Monday", result: "1", of: ({ days }) => isoWeekday(days) },
  dayofyear: { doc: "The day of the year, from 1", result: "365", of: ({ days }) => dayOfYear(days) },
  week: { doc: "The ISO week", result: "1", aliases: ["weekofyear"], of: ({ days }) => isoWeek(days) },
  isoyear: { doc: "The year that the ISO week belongs to", result: "2025", of: ({ days }) => isoYear(days) },
  yearweek: {
    doc: "The ISO year and week as one number",
    result: "202501",
    of(moment) {
      const [year, week] = [isoYear(moment.days), isoWeek(moment.days)];
      return year.mul(100).add(Exact.select(year.gt(0), week, week.neg()));
    },
  },
  era: { doc: "1 from the year 1 on, and 0 before", result: "1", of: ({ civil }) => Exact.of(civil.year.gt(0)) },
  epoch: {
    doc: "The seconds since 1970, or in a time or an interval",
    result: "1735566306.5",
    returns: DOUBLE,
    of: (moment) => (moment.isDate ? moment.days.mul(86_400).toFloat("f64") : secondsOf(moment.instant)),
    ofTime: secondsOf,
    ofInterval: secondsOfInterval,
  },
  julian: {
    doc: "The Julian day, counted from midnight",
    result: "2460675.5729918983",
    returns: DOUBLE,
    of: ({ days, microsOfDay }) =>
      microsOfDay.toFloat("f64").div(Number(MICROS_PER_DAY)).add(days.add(JULIAN_DAY_OF_1970).toFloat("f64")),
  },
  timezone_hour: { doc: "The hours ahead of UTC", result: "0", ...offsetPart((seconds) => seconds.div(3600)) },
  timezone_minute: {
    doc: "The minutes ahead of UTC, beyond the hours",
    result: "0",
    ...offsetPart((seconds) => seconds.div(60).rem(60)),
  },
  timezone: {
    doc: "The seconds ahead of UTC. `timezone(zone, x)` is `x AT TIME ZONE zone`, which adds a zone to a timestamp or takes it off",
    result: "0",
    ...offsetPart((seconds) => seconds),
  },
};

export function timeOf(value: Exact, type: SqlType): TimeWithOffset {
  if (type === TIMETZ) return unpackedTime(value);
  return { micros: type === TIME ? value : value.floorDiv(1000), offset: Exact.constant(value.b, 0) };
}

function overloadsOf({ returns = BIGINT, of, ofTime, ofInterval, refusesDates }: Part): StrictOverload[] {
  const onTime = (type: SqlType): StrictOverload =>
    strict([type], returns, (_, x: Exact) => {
      const { micros, offset } = timeOf(x, type);
      return ofTime!(micros, offset);
    });
  return [
    ...MOMENT_TYPES.map((type) =>
      strict([type], returns, (k, x: Exact) => {
        const moment = finiteMoment(k, x, type);
        if (refusesDates && type === DATE) k.fail(k.b.bool(true), "invalid-input", "A DATE has no time zone.");
        return of(moment);
      }),
    ),
    ...(ofTime ? TIME_TYPES.map(onTime) : []),
    ...(ofInterval ? [strict([INTERVAL], returns, (_, x: Interval) => ofInterval(x))] : []),
  ];
}

function asDouble(overload: StrictOverload): StrictOverload {
  return strict(overload.params, DOUBLE, (k, x) => {
    const part = overload.emit(k, x);
    return part instanceof Exact ? part.toFloat("f64") : part;
  });
}

export const BY_PART = mapParts(PARTS, overloadsOf);
const AS_DOUBLES = mapParts(BY_PART, (overloads) => overloads.map(asDouble));

/** Several parts at once, as the fields of a STRUCT. */
function listedParts({ constant }: Argument): StrictOverload[] {
  const names = Array.isArray(constant) ? (constant as unknown[]) : [];
  if (names.length === 0 || !names.every((name) => typeof name === "string"))
    throw invalidInput("A list of parts must be a constant, with at least one name and no NULL.");
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length)
    throw invalidInput("A list of parts cannot have a name twice.");
  return [...MOMENT_TYPES, ...TIME_TYPES, INTERVAL].flatMap((type) => {
    const parts = names.flatMap((name) => BY_PART[knownPart(name)]!.filter(({ params }) => params[0] === type));
    if (parts.length < names.length) return [];
    const returns = structType(names.map((name, i) => ({ name, type: parts[i]!.returns })));
    return strict([listType(VARCHAR), type], returns, (k, _, x) => {
      const valid = MOMENT_TYPES.includes(type) ? isInfinite(x as Exact, type).not() : k.b.bool(true);
      const fields = parts.map((part) => ({ value: part.emit(restricted(k, valid), x), valid }));
      return buildStruct(k, returns, fields);
    });
  });
}

function naming(names: readonly string[], indexOf: (moment: Moment) => Exact): ScalarDefinition["overloads"] {
  return () =>
    MOMENT_TYPES.map((type) => {
      const position = (k: Kernel, x: Exact): Exact => indexOf(finiteMoment(k, x, type));
      const emit = (k: Kernel, x: Exact): Staged => textTable(k, names)(clampedIndex(position(k, x), names.length));
      return { ...strict([type], VARCHAR, emit), labels: { texts: names, position } };
    });
}

export const DATE_PARTS: readonly ScalarDefinition[] = [
  {
    name: "date_part",
    aliases: ["datepart"],
    doc: "A part of a date, time, timestamp or interval, by its name, or a STRUCT of a list of parts. Each part is also a function, listed below.",
    example: { sql: "extract(year FROM DATE '2024-12-30')", result: "2024" },
    overloads: (args) => {
      if (args[0]?.type.id === "LIST") return listedParts(args[0]);
      // DuckDB narrows the result to BIGINT only for a constant part, and after it has settled a call on NULL.
      const isNarrowed = args[0]?.constant !== undefined && args.every(({ constant }) => constant !== null);
      return afterPartName("date_part", isNarrowed ? BY_PART : AS_DOUBLES, args[0]);
    },
  },
  ...Object.entries(PARTS).map(([name, part]) => ({
    name,
    aliases: part.aliases ?? [],
    doc: `${part.doc}.`,
    example: { sql: `${name}(${EXAMPLE})`, result: part.result },
    overloads: (args: readonly Argument[]) => [...overloadsOf(part), ...(name === "timezone" ? zoneChanges(args) : [])],
  })),
  {
    name: "dayname",
    doc: "The English name of the day of the week.",
    example: { sql: "dayname(DATE '2024-12-30')", result: "Monday" },
    overloads: naming(DAY_NAMES, ({ days }) => weekday(days)),
  },
  {
    name: "monthname",
    doc: "The English name of the month.",
    example: { sql: "monthname(DATE '2024-12-30')", result: "December" },
    overloads: naming(MONTH_NAMES, ({ civil }) => civil.month.sub(1)),
  },
];

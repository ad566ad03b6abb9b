import { Exact } from "../../jit/exact.ts";
import { Interval, type Staged } from "../../storage/staged/datum.ts";
import { type DatePart, INTERVAL_UNITS, type IntervalUnit } from "../../types/time/date-parts.ts";
import {
  BIGINT,
  DATE,
  INTERVAL,
  isZoned,
  MICROS_PER_DAY,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ_NS,
} from "../../types/sql-type.ts";
import {
  civilOf,
  isInfinite,
  finiteMoment,
  isoYear,
  keepingInfinity,
  Moment,
  monthNumber,
  monthStart,
  thursdayOf,
  yearStart,
} from "../time/calendar.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import { checked, overflowIn } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { ordered, ZonedCalendar } from "../time/zoned-calendar.ts";
import { toInstant } from "../time/zones.ts";
import { afterPartName, mapParts } from "./by-part.ts";
import { MOMENT_TYPES } from "./date-parts.ts";
import type { Kernel } from "../kernel.ts";
import { UTC } from "../../types/time/time-zone.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";

/** Divides time into numbered stretches. */
interface Unit {
  readonly numberOf: (moment: Moment) => Exact;
  /** In steps since 1970. */
  readonly startOf: (moment: Moment) => Exact;
  /** In microseconds. */
  readonly step: bigint;
  /** What an interval is cut to. */
  readonly size: IntervalUnit;
}

function calendarUnit(
  size: IntervalUnit,
  numberOf: Unit["numberOf"],
  firstDayOf: (number: Exact, moment: Moment) => Exact,
): Unit {
  return { size, numberOf, startOf: (moment) => firstDayOf(numberOf(moment), moment), step: MICROS_PER_DAY };
}

function years(size: IntervalUnit, count: number): Unit {
  return calendarUnit(
    size,
    ({ civil }) => civil.year.div(count),
    (number) => yearStart(number.mul(count)),
  );
}

function months(size: IntervalUnit, count: number): Unit {
  return calendarUnit(
    size,
    ({ civil }) => monthNumber(civil).floorDiv(count),
    (number, { days, civil }) => (count > 1 ? monthStart(number.mul(count)) : days.sub(civil.day).add(1)),
  );
}

function clockUnit(size: IntervalUnit): Unit {
  const [, step] = INTERVAL_UNITS[size];
  const numberOf = ({ micros }: Moment): Exact => micros.floorDiv(step);
  return { size, numberOf, startOf: numberOf, step };
}

const DAY = calendarUnit(
  "day",
  ({ days }) => days,
  (days) => days,
);
const WEEK = calendarUnit(
  "week",
  ({ days }) => days.add(3).floorDiv(7),
  (week) => week.mul(7).sub(3),
);

const UNITS: Partial<Record<DatePart, Unit>> = {
  millennium: years("millennium", 1000),
  century: years("century", 100),
  decade: years("decade", 10),
  year: years("year", 1),
  isoyear: calendarUnit(
    "year",
    ({ days }) => isoYear(days),
    (year) => thursdayOf(yearStart(year).add(3)).sub(3),
  ),
  quarter: months("quarter", 3),
  month: months("month", 1),
  week: WEEK,
  yearweek: WEEK,
  day: DAY,
  dayofweek: DAY,
  isodow: DAY,
  dayofyear: DAY,
  julian: DAY,
  hour: clockUnit("hour"),
  minute: clockUnit("minute"),
  second: clockUnit("second"),
  epoch: clockUnit("second"),
  millisecond: clockUnit("millisecond"),
  microsecond: clockUnit("microsecond"),
};

function truncateInterval(interval: Interval, size: IntervalUnit): Interval {
  const [cut, step] = INTERVAL_UNITS[size];
  const fields = ["months", "days", "micros"] as const;
  const kept = fields.map((field, i) => {
    if (field === cut) return interval[field].div(step).mul(step);
    return i < fields.indexOf(cut) ? interval[field] : Exact.constant(interval.days.b, 0);
  });
  return new Interval(kept[0]!, kept[1]!, kept[2]!);
}

function isOfClock({ size }: Unit): boolean {
  return INTERVAL_UNITS[size][0] === "micros";
}

/** The instant at which the stretch of a moment starts. A unit of the clock keeps the moment's offset. */
function truncated(k: Kernel, unit: Unit, moment: Moment, type: SqlType): Exact {
  const start = unit.startOf(moment).mul(unit.step);
  if (!isZoned(type)) return start;
  return isOfClock(unit) ? start.sub(moment.offset.mul(MICROS_PER_SECOND)) : toInstant(k, start);
}

function truncations(unit: Unit): StrictOverload[] {
  return [
    ...MOMENT_TYPES.map((from) => {
      const to = from === DATE ? TIMESTAMP : from;
      const overload = strict([from], to, (k, x: Exact) =>
        keepingInfinity(x, [from, to], overflowIn(k, "date_trunc", to), (finite) =>
          truncated(k, unit, new Moment(k, finite, from), from),
        ),
      );
      const count = (k: Kernel, x: Staged): Exact => unit.startOf(new Moment(k, x as Exact, from));
      return isZoned(from) ? overload : { ...overload, steps: { size: unit.step, count } };
    }),
    strict([INTERVAL], INTERVAL, (_, x: Interval) => truncateInterval(x, unit.size)),
  ];
}

type Count = (k: Kernel, from: Moment, to: Moment, type: SqlType) => Exact;

function counting(name: string, unit: Unit, count: Count): StrictOverload[] {
  return [...MOMENT_TYPES, ...(isOfClock(unit) ? [TIME] : [])].map((type) =>
    strict([type, type], BIGINT, (k, x: Exact, y: Exact) =>
      checked(k, name, BIGINT, () => count(k, finiteMoment(k, x, type), finiteMoment(k, y, type), type)),
    ),
  );
}

/** Weeks alone are counted as whole ones that fit, not by the boundaries that are crossed. */
function boundaries(unit: Unit): StrictOverload[] {
  const overloads = counting("date_diff", unit, (k, from, to, type) => {
    if (unit === WEEK) return to.days.sub(from.days).div(7);
    if (!isZoned(type) || !isOfClock(unit)) return unit.numberOf(to).sub(unit.numberOf(from));
    return truncated(k, unit, to, type)
      .sub(truncated(k, unit, from, type))
      .div(INTERVAL_UNITS[unit.size][1]);
  });
  const zoned = overloads.find(({ params }) => isZoned(params[0]!))!;
  const ofNanos = strict([TIMESTAMPTZ_NS, TIMESTAMPTZ_NS], BIGINT, (k, ...values: Exact[]) => {
    for (const value of values) k.nullWhen(isInfinite(value, TIMESTAMPTZ_NS));
    return zoned.emit(k, ...values.map((nanos) => nanos.floorDiv(1000)));
  });
  return [...overloads, ofNanos];
}

function wholeUnits(unit: Unit): StrictOverload[] {
  const [field, size] = INTERVAL_UNITS[unit.size];
  return counting("date_sub", unit, (k, from, to, type) => {
    if (field === "micros") return to.instant.sub(from.instant).div(size);
    const calendar = new ZonedCalendar(k, isZoned(type) ? k.zone : UTC);
    const [whole, add] =
      field === "days" ? (["wholeDays", "addDays"] as const) : (["wholeMonths", "addMonths"] as const);
    const [start, end] = [from.instant, to.instant];
    // With a zone DuckDB counts back from the start, and without one always on from the earlier side.
    if (isZoned(type)) {
      const count = calendar[whole](start, end);
      return count.add(Exact.of(end.lt(start).and(calendar[add](start, count).lt(end)))).div(size);
    }
    const { early, late, signed } = ordered(start, end);
    return signed(calendar[whole](early, late).div(size));
  });
}

function lastDay(name: string, returns: SqlType, of: (last: Exact) => Exact): ScalarDefinition["overloads"] {
  const last = ({ civil }: Moment): Exact => monthStart(monthNumber(civil).add(1)).sub(1);
  return () =>
    MOMENT_TYPES.map((type) =>
      strict([type], returns, (k, x: Exact) => checked(k, name, returns, () => of(last(finiteMoment(k, x, type))))),
    );
}

const [TRUNCATIONS, BOUNDARIES, WHOLE_UNITS] = [truncations, boundaries, wholeUnits].map((of) => mapParts(UNITS, of));

export const DATE_UNITS: readonly ScalarDefinition[] = [
  {
    name: "date_trunc",
    aliases: ["datetrunc"],
    doc: "The start of the year, month, week, hour or other unit that a date or timestamp is in. Also cuts an interval.",
    example: { sql: "date_trunc('month', DATE '2024-12-30')", result: "2024-12-01 00:00:00" },
    overloads: ([name]) => afterPartName("date_trunc", TRUNCATIONS!, name),
  },
  {
    name: "date_diff",
    aliases: ["datediff"],
    doc: "How many boundaries of a unit lie between two dates, times or timestamps.",
    example: { sql: "date_diff('year', DATE '2024-12-30', DATE '2025-01-01')", result: "1" },
    overloads: ([name]) => afterPartName("date_diff", BOUNDARIES!, name),
  },
  {
    name: "date_sub",
    aliases: ["datesub"],
    doc: "How many whole units fit between two dates, times or timestamps.",
    example: { sql: "date_sub('year', DATE '2024-12-30', DATE '2025-01-01')", result: "0" },
    overloads: ([name]) => afterPartName("date_sub", WHOLE_UNITS!, name),
  },
  {
    name: "last_day",
    doc: "The last day of the month.",
    example: { sql: "last_day(DATE '2024-02-10')", result: "2024-02-29" },
    overloads: lastDay("last_day", DATE, (last) => last),
  },
  {
    name: "days_in_month",
    doc: "How many days the month has.",
    example: { sql: "days_in_month(DATE '2024-02-10')", result: "29" },
    overloads: lastDay("days_in_month", BIGINT, (last) => civilOf(last).day),
  },
];

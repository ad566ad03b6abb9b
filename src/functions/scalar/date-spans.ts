import { Exact } from "../../jit/exact.ts";
import { Interval } from "../../storage/staged/datum.ts";
import { INTERVAL, MICROS_PER_DAY, type SqlType, TIMESTAMP, TIMESTAMPTZ } from "../../types/sql-type.ts";
import { ordinalOf } from "../../storage/staged/compare.ts";
import { finiteMoment, Moment, monthNumber, monthStart } from "../time/calendar.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { ordered } from "../time/zoned-calendar.ts";
import { checkedInterval, TEMPORAL_OPERATORS } from "./date-arithmetic.ts";

/** Subtracts field by field. A month that is borrowed has as many days as that of the earlier side. */
function age(k: Kernel, end: Moment, start: Moment): Interval {
  const { early, late, signed } = ordered(start.micros, end.micros);
  const [from, to] = [early, late].map((micros) => new Moment(k, micros, TIMESTAMP)) as [Moment, Moment];
  const time = to.microsOfDay.sub(from.microsOfDay);
  const days = to.civil.day.sub(from.civil.day).sub(Exact.of(time.lt(0)));
  const month = monthNumber(from.civil);
  const borrowed = Exact.select(days.lt(0), monthStart(month.add(1)).sub(monthStart(month)), 0);
  const fields = {
    months: monthNumber(to.civil)
      .sub(month)
      .sub(Exact.of(days.lt(0))),
    days: days.add(borrowed.assume({ min: 0n, max: 31n })),
    micros: time.floorMod(MICROS_PER_DAY),
  };
  return checkedInterval(k, "age", (name) => signed(fields[name]));
}

function ages(type: SqlType): StrictOverload[] {
  const sinceToday = strict([type], INTERVAL, (k, start: Exact, now: Exact) => {
    const midnight = new Moment(k, now, TIMESTAMPTZ).days.mul(MICROS_PER_DAY);
    return age(k, new Moment(k, midnight, TIMESTAMP), finiteMoment(k, start, type));
  });
  return [
    strict([type, type], INTERVAL, (k, end: Exact, start: Exact) =>
      age(k, finiteMoment(k, end, type), finiteMoment(k, start, type)),
    ),
    { ...sinceToday, readsClock: true },
  ];
}

function ago(k: Kernel, interval: Interval, now: Exact): Exact {
  const subtract = TEMPORAL_OPERATORS["-"].find(({ params }) => params[0] === TIMESTAMPTZ && params[1] === INTERVAL)!;
  return subtract.emit(k, now, interval) as Exact;
}

function normalised(k: Kernel, interval: Interval): Interval {
  const micros = ordinalOf(interval);
  const days = micros.floorDiv(MICROS_PER_DAY);
  const fields = { months: days.floorDiv(30), days: days.floorMod(30), micros: micros.floorMod(MICROS_PER_DAY) };
  return checkedInterval(k, "normalized_interval", (name) => fields[name]);
}

export const DATE_SPANS: readonly ScalarDefinition[] = [
  {
    name: "age",
    doc: "The first timestamp less the second, in years, months, days and time. With one, the time from it to the start of today.",
    example: { sql: "age(TIMESTAMP '2024-12-30', TIMESTAMP '2001-04-10')", result: "23 years 8 months 20 days" },
    overloads: () => [TIMESTAMP, TIMESTAMPTZ].flatMap(ages),
  },
  {
    name: "ago",
    doc: "`now()` less an interval.",
    example: { sql: "now() - ago(INTERVAL 2 HOUR)", result: "02:00:00" },
    overloads: () => [{ ...strict([INTERVAL], TIMESTAMPTZ, ago), readsClock: true }],
  },
  {
    name: "normalized_interval",
    doc: "An equal interval with fewer than 24 hours and 30 days.",
    example: { sql: "normalized_interval(INTERVAL 745 HOUR)", result: "1 month 1 day 01:00:00" },
    overloads: () => [strict([INTERVAL], INTERVAL, normalised)],
  },
];

import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Interval } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { daysOfCivil } from "../../types/time/calendar.ts";
import {
  DATE,
  INTERVAL,
  MICROS_PER_DAY,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from "../../types/sql-type.ts";
import { UTC } from "../../types/time/time-zone.ts";
import { finiteMoment, isInfinite, keepingInfinity, Moment, monthStart } from "../time/calendar.ts";
import type { Argument, ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { fitted, overflowIn } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { ZonedCalendar } from "../time/zoned-calendar.ts";
import { zoneArgument } from "../time/zones.ts";

/** A Monday, so that weeks start on one. Its month is where months are counted from. */
const ORIGIN = BigInt(daysOfCivil({ year: 2000, month: 1, day: 3 })) * MICROS_PER_DAY;

/** The greatest number up to `value` that is a multiple of `step` from `origin`. */
function roundDown(value: Exact, origin: Exact, step: Exact): Exact {
  const distance = value.sub(origin);
  if (step.constant !== undefined) return distance.floorDiv(step.constant).mul(step).add(origin);
  const rest = distance.rem(step);
  return value.sub(rest).sub(Exact.select(rest.lt(0), step, 0));
}

function checkWidth(k: Kernel, { months, days, micros }: Interval): void {
  const isMixed = months.ne(0).and(days.ne(0).or(micros.ne(0)));
  k.fail(isMixed, "invalid-input", "A bucket of months cannot have days or a time too.");
  const isEmpty = months.lt(0).or(months.eq(0).and(days.mul(MICROS_PER_DAY).add(micros).le(0)));
  k.fail(isEmpty, "invalid-input", "The width of a bucket must be more than zero.");
}

/** Whole days are those of the calendar, and any other width is a fixed length of time. */
function bucketOf(calendar: ZonedCalendar, { months, days, micros }: Interval, instant: Exact, origin: Exact): Exact {
  const ofMonths = (): Exact => {
    const month = roundDown(calendar.monthOf(instant), calendar.monthOf(origin), months.max(1));
    return calendar.instant(monthStart(month).mul(MICROS_PER_DAY));
  };
  const ofDays = (): Exact => {
    const count = roundDown(calendar.wholeDays(origin, instant), Exact.constant(days.b, 0), days.max(1));
    return calendar.addDays(origin, count);
  };
  const ofTime = (): Exact => roundDown(instant, origin, days.mul(MICROS_PER_DAY).add(micros).max(1));
  const ofFixed = (): Exact => (calendar.hasEvenDays ? ofTime() : choose(micros.eq(0), ofDays, ofTime));
  return choose(months.ne(0), ofMonths, ofFixed);
}

/** Stages only the side that a constant condition takes. */
function choose(condition: Value, yes: () => Exact, no: () => Exact): Exact {
  if (condition.constant !== undefined) return condition.constant ? yes() : no();
  return Exact.select(condition, yes(), no());
}

/** `bucket` maps microseconds since 1970. A TIME is taken as on that year's first day. */
function onMicros(k: Kernel, width: Interval, value: Exact, type: SqlType, bucket: (micros: Exact) => Exact): Exact {
  checkWidth(k, width);
  if (type === TIME) return bucket(value).floorMod(MICROS_PER_DAY);
  return keepingInfinity(value, [type, type], overflowIn(k, "time_bucket", type), (finite) =>
    bucket(new Moment(k, finite, type).instant).floorDiv(type === DATE ? MICROS_PER_DAY : 1),
  );
}

/** As in DuckDB, a TIMESTAMPTZ is put in buckets of UTC unless a zone is named. */
function inUtc(type: SqlType): StrictOverload[] {
  const from = (k: Kernel, width: Interval, value: Exact, origin: Exact): Exact =>
    onMicros(k, width, value, type, (micros) => bucketOf(new ZonedCalendar(k, UTC), width, micros, origin));
  return [
    strict([INTERVAL, type], type, (k, width: Interval, value: Exact) =>
      from(k, width, value, Exact.constant(k.b, ORIGIN)),
    ),
    strict([INTERVAL, type, type], type, (k, width: Interval, value: Exact, origin: Exact) =>
      from(k, width, value, finiteMoment(k, origin, type).instant),
    ),
    strict([INTERVAL, type, INTERVAL], type, (k, width: Interval, value: Exact, { months, days, micros }: Interval) => {
      const calendar = new ZonedCalendar(k, UTC);
      const move = (instant: Exact, sign: number): Exact =>
        fitted(
          TIMESTAMP,
          (rows) => overflowIn(k, "time_bucket", type)(rows.and(isInfinite(value, type).not())),
          () => calendar.addMonths(instant, months.mul(sign)).add(days.mul(MICROS_PER_DAY).add(micros).mul(sign)),
        );
      return onMicros(k, width, value, type, (instant) =>
        move(bucketOf(calendar, width, move(instant, -1), Exact.constant(k.b, ORIGIN)), 1),
      );
    }),
  ];
}

function inZone(name: Argument | undefined): StrictOverload[] {
  return [
    strict([INTERVAL, TIMESTAMPTZ, VARCHAR], TIMESTAMPTZ, (k, width: Interval, value: Exact, text: Text) => {
      const calendar = new ZonedCalendar(k, zoneArgument(name!, text));
      const origin = calendar.instant(Exact.constant(k.b, ORIGIN));
      return onMicros(k, width, value, TIMESTAMPTZ, (instant) => bucketOf(calendar, width, instant, origin));
    }),
  ];
}

export const TIME_BUCKET: ScalarDefinition = {
  name: "time_bucket",
  doc: "The start of the bucket of some width that a value is in. A third argument is an origin, an offset or a zone.",
  example: { sql: "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-12-30 13:50')", result: "2024-12-30 13:45:00" },
  overloads: (args) => [...[DATE, TIMESTAMP, TIMESTAMPTZ, TIME].flatMap(inUtc), ...inZone(args[2])],
};

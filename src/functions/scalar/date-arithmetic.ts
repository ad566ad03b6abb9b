import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Interval, type Staged } from "../../storage/staged/datum.ts";
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTEGER,
  INTERVAL,
  MICROS_PER_DAY,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  TIMETZ,
  finiteRange,
} from "../../types/sql-type.ts";
import { addMonths, isInfinite, keepingInfinity, Moment } from "../time/calendar.ts";
import type { StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { failOnZero, fitted, overflowIn, wholeToExact } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import { UTC } from "../../types/time/time-zone.ts";
import { ordered, ZonedCalendar } from "../time/zoned-calendar.ts";
import { packedTime, unpackedTime } from "../time/zones.ts";

/** Builds an interval from unbounded fields, and fails where one does not fit. */
export function checkedInterval(k: Kernel, operation: string, field: (name: keyof Interval) => Exact): Interval {
  const fit = (name: keyof Interval, type: SqlType): Exact =>
    fitted(type, overflowIn(k, operation, INTERVAL), () => field(name));
  return new Interval(fit("months", INTEGER), fit("days", INTEGER), fit("micros", BIGINT));
}

function inBothOrders(overload: StrictOverload): StrictOverload[] {
  const { params, returns } = overload;
  return [overload, strict(params.toReversed(), returns, (k, x: Staged, y: Staged) => overload.emit(k, y, x))];
}

function moved(k: Kernel, value: Exact, type: SqlType, interval: Interval): Exact {
  if (type.id === "TIMESTAMPTZ") return new ZonedCalendar(k).add(value, interval);
  const [moment, { months, days, micros }] = [new Moment(k, value, type), interval];
  const fixed = days.mul(MICROS_PER_DAY).add(micros);
  if (months.constant === 0n) return moment.micros.add(fixed);
  return addMonths(moment.days, months).mul(MICROS_PER_DAY).add(moment.microsOfDay).add(fixed);
}

/** What can be added to, or taken from, a date, a time or a timestamp. */
function shifts(operation: string, method: "add" | "sub"): StrictOverload[] {
  const byInterval = (from: SqlType, to: SqlType): StrictOverload =>
    strict([from, INTERVAL], to, (k, value: Exact, interval: Interval) => {
      const signed = (name: keyof Interval): Exact => (method === "add" ? interval[name] : interval[name].neg());
      return keepingInfinity(value, [from, to], overflowIn(k, operation, to), (finite) =>
        moved(k, finite, from, new Interval(signed("months"), signed("days"), signed("micros"))),
      );
    });
  return [
    strict([DATE, INTEGER], DATE, (k, date: Exact, days: Exact) =>
      keepingInfinity(date, [DATE, DATE], overflowIn(k, operation, DATE), (finite) => finite[method](days)),
    ),
    byInterval(DATE, TIMESTAMP),
    byInterval(TIMESTAMP, TIMESTAMP),
    byInterval(TIMESTAMPTZ, TIMESTAMPTZ),
    strict([TIME, INTERVAL], TIME, (_, time: Exact, { micros }: Interval) =>
      time[method](micros).floorMod(MICROS_PER_DAY),
    ),
    strict([TIMETZ, INTERVAL], TIMETZ, (_, time: Exact, interval: Interval) => {
      const { micros, offset } = unpackedTime(time);
      return packedTime({ micros: micros[method](interval.micros).floorMod(MICROS_PER_DAY), offset });
    }),
  ];
}

function ofIntervals(operation: string, method: "add" | "sub"): StrictOverload {
  return strict([INTERVAL, INTERVAL], INTERVAL, (k, x: Interval, y: Interval) =>
    checkedInterval(k, operation, (name) => x[name][method](y[name])),
  );
}

const dateAtTime = strict([DATE, TIME], TIMESTAMP, (k, date: Exact, time: Exact) =>
  keepingInfinity(date, [DATE, TIMESTAMP], overflowIn(k, "addition", TIMESTAMP), (days) =>
    days.mul(MICROS_PER_DAY).add(time),
  ),
);

const dateAtTimeWithOffset = strict([DATE, TIMETZ], TIMESTAMPTZ, (k, date: Exact, time: Exact) => {
  const { micros, offset } = unpackedTime(time);
  return keepingInfinity(date, [DATE, TIMESTAMPTZ], overflowIn(k, "addition", TIMESTAMPTZ), (days) =>
    days.mul(MICROS_PER_DAY).add(micros).sub(offset.mul(MICROS_PER_SECOND)),
  );
});

function timestampDifference(type: SqlType): StrictOverload {
  return strict([type, type], INTERVAL, (k, x: Exact, y: Exact) => {
    k.fail(isInfinite(x, type).or(isInfinite(y, type)), "invalid-input", "Infinite timestamps cannot be subtracted.");
    const calendar = new ZonedCalendar(k, type === TIMESTAMP ? UTC : k.zone);
    if (!calendar.hasEvenDays) {
      const { early, late, signed } = ordered(y.assume(finiteRange(type)), x.assume(finiteRange(type)));
      const days = calendar.wholeDays(early, late);
      const fields = { months: Exact.constant(k.b, 0), days, micros: late.sub(calendar.addDays(early, days)) };
      return checkedInterval(k, "subtraction", (name) => signed(fields[name]));
    }
    const micros = fitted(BIGINT, overflowIn(k, "subtraction", INTERVAL), () => x.sub(y));
    return new Interval(Exact.constant(k.b, 0), micros.div(MICROS_PER_DAY), micros.rem(MICROS_PER_DAY));
  });
}

/** What is left of a month spills into days, and of a day into microseconds, each to six places as in PostgreSQL. */
function scaled(k: Kernel, operation: string, interval: Interval, factor: Value): Interval {
  const whole = (x: Value): Value => x.unary("trunc");
  const toSixPlaces = (x: Value): Value => x.mul(1e6).unary("nearest").div(1e6);
  const scale = (name: keyof Interval): Value => interval[name].toFloat("f64").mul(factor);
  const [months, days] = [scale("months"), scale("days")];
  const spilledDays = toSixPlaces(months.sub(whole(months)).mul(30));
  const seconds = toSixPlaces(days.sub(whole(days)).add(spilledDays).sub(whole(spilledDays)).mul(86_400));
  const carried = whole(seconds.div(86_400));
  const fit = (field: Value, type: SqlType): Exact => wholeToExact(field, type, overflowIn(k, operation, INTERVAL));
  return new Interval(
    fit(whole(months), INTEGER),
    fit(whole(days).add(whole(spilledDays)).add(carried), INTEGER),
    fit(
      scale("micros")
        .add(seconds.sub(carried.mul(86_400)).mul(1e6))
        .unary("nearest"),
      BIGINT,
    ),
  );
}

/** The overloads of the arithmetic operators for dates, times and intervals. */
export const TEMPORAL_OPERATORS = {
  "+": [
    ...[...shifts("addition", "add"), dateAtTime, dateAtTimeWithOffset].flatMap(inBothOrders),
    ofIntervals("addition", "add"),
  ],
  "-": [
    ...shifts("subtraction", "sub"),
    ofIntervals("subtraction", "sub"),
    strict([DATE, DATE], BIGINT, (_, x: Exact, y: Exact) => x.sub(y)),
    timestampDifference(TIMESTAMP),
    timestampDifference(TIMESTAMPTZ),
    strict([INTERVAL], INTERVAL, (k, x: Interval) => checkedInterval(k, "negation", (name) => x[name].neg())),
  ],
  "*": [
    strict([INTERVAL, BIGINT], INTERVAL, (k, x: Interval, by: Exact) =>
      checkedInterval(k, "multiplication", (name) => x[name].mul(by)),
    ),
    strict([INTERVAL, DOUBLE], INTERVAL, (k, x: Interval, by: Value) => scaled(k, "multiplication", x, by)),
  ].flatMap(inBothOrders),
  "/": [
    strict([INTERVAL, DOUBLE], INTERVAL, (k, x: Interval, by: Value) => {
      failOnZero(k, by.eq(0));
      return scaled(k, "division", x, by.like(1).div(by));
    }),
  ],
};

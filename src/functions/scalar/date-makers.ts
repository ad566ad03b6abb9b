import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import { INTERVAL_UNITS, type IntervalUnit } from "../../types/time/date-parts.ts";
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTEGER,
  INTERVAL,
  MICROS_PER_DAY,
  rangeOfType,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  VARCHAR,
  type SqlType,
} from "../../types/sql-type.ts";
import { monthNumber, monthStart } from "../time/calendar.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, fitted, overflowIn, roundDouble, wholeToExact } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { checkedInterval } from "./date-arithmetic.ts";
import { fieldsOf } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { structType } from "../../types/nested-type.ts";
import { toInstant, type Zone, zoneArgument } from "../time/zones.ts";

/** Fails unless a field is from `min` to `max`. */
function field(value: Exact, min: number, max: number, reject: (rows: Value) => void): Exact {
  const range = { min: BigInt(min), max: BigInt(max) };
  reject(value.within(range).not());
  return value.assume(range);
}

function makeDate(k: Kernel, year: Exact, month: Exact, day: Exact): Exact {
  const reject = (rows: Value): void => k.fail(rows, "conversion", "The year, month and day do not make a date.");
  const months = monthNumber({ year: field(year, -6e6, 6e6, reject), month: field(month, 1, 12, reject) });
  const days = monthStart(months)
    .add(field(day, 1, 31, reject))
    .sub(1);
  reject(days.ge(monthStart(months.add(1))));
  return fitted(DATE, reject, () => days);
}

function makeTime(k: Kernel, hour: Exact, minute: Exact, seconds: Value): Exact {
  const reject = (rows: Value): void => k.fail(rows, "conversion", "The hour, minute and second do not make a time.");
  const whole = seconds.unary("trunc");
  const micros = whole.mul(1e6).add(roundDouble(seconds.sub(whole).mul(1e6)));
  reject(micros.ge(0).and(whole.le(60)).not());
  return fitted(TIME, reject, () =>
    field(hour, 0, 24, reject)
      .mul(MICROS_PER_HOUR)
      .add(field(minute, 0, 59, reject).mul(MICROS_PER_MINUTE))
      .add(Exact.of(micros.to("i32"), { min: 0n, max: 61n * MICROS_PER_SECOND })),
  );
}

function makeTimestamp(
  k: Kernel,
  year: Exact,
  month: Exact,
  day: Exact,
  hour: Exact,
  minute: Exact,
  seconds: Value,
): Exact {
  return checked(k, "make_timestamp", TIMESTAMP, () =>
    makeDate(k, year, month, day)
      .mul(MICROS_PER_DAY)
      .add(makeTime(k, hour, minute, seconds)),
  );
}

/** The largest number gives infinity. */
function dateOfDays(k: Kernel, days: Exact): Exact {
  overflowIn(k, "make_date", DATE)(days.within(rangeOfType(DATE)).not());
  return days.assume(rangeOfType(DATE));
}

const CIVIL = structType(["year", "month", "day"].map((name) => ({ name, type: BIGINT })));

const dateOfStruct = strict([CIVIL], DATE, (k, civil: Text) => {
  const fields = fieldsOf(civil);
  for (const { valid } of fields) k.nullWhen(valid.not());
  return makeDate(k, ...(fields.map(({ value }) => value) as [Exact, Exact, Exact]));
});

const FIELDS = [BIGINT, BIGINT, BIGINT, BIGINT, BIGINT, DOUBLE];
type Fields = [Exact, Exact, Exact, Exact, Exact, Value];

/** As in DuckDB, a field past its end carries over here, and the year -1 is 1 BC. */
function makeInstant(k: Kernel, [year, month, day, hour, minute, seconds]: Fields, zone: Zone): Exact {
  return checked(k, "make_timestamptz", TIMESTAMPTZ, (reject) => {
    const small = (value: Exact): Exact => fitted(INTEGER, reject, () => value);
    const days = monthStart(monthNumber({ year: small(year).add(Exact.of(year.lt(0))), month: small(month) }))
      .add(small(day))
      .sub(1);
    const minutes = days.mul(24).add(small(hour)).mul(60).add(small(minute));
    const micros = wholeToExact(roundDouble(seconds.mul(1e6)), BIGINT, reject);
    return toInstant(k, minutes.mul(MICROS_PER_MINUTE).add(micros), zone);
  });
}

/** From a count of ticks, of which each is `size` of the type's own. */
function ofTicks(name: string, type: SqlType, size = 1): StrictOverload {
  return strict([BIGINT], type, (k, ticks: Exact) => checked(k, name, type, () => ticks.mul(size)));
}

function intervalMaker(unit: IntervalUnit, plural: string, result: string): ScalarDefinition {
  const name = `to_${plural}`;
  const [target, size] = INTERVAL_UNITS[unit];
  const takesFraction = unit === "second" || unit === "millisecond";
  const overload = strict([takesFraction ? DOUBLE : BIGINT], INTERVAL, (k, count: Exact | Value) => {
    const amount =
      count instanceof Exact
        ? count.mul(size)
        : wholeToExact(count.mul(Number(size)).unary("nearest"), BIGINT, overflowIn(k, name, INTERVAL));
    return checkedInterval(k, name, (each) => (each === target ? amount : Exact.constant(k.b, 0)));
  });
  return {
    name,
    doc: `An interval of n ${plural}.`,
    example: { sql: `${name}(2)`, result },
    overloads: () => [overload],
  };
}

export const DATE_MAKERS: readonly ScalarDefinition[] = [
  {
    name: "make_date",
    doc: "The date with a year, month and day, which may be in a STRUCT, or a number of days after 1970-01-01.",
    example: { sql: "make_date(2024, 2, 29)", result: "2024-02-29" },
    overloads: () => [
      strict([BIGINT, BIGINT, BIGINT], DATE, makeDate),
      strict([INTEGER], DATE, dateOfDays),
      dateOfStruct,
    ],
  },
  {
    name: "make_time",
    doc: "The time with an hour, minute and second.",
    example: { sql: "make_time(13, 45, 6.5)", result: "13:45:06.5" },
    overloads: () => [strict([BIGINT, BIGINT, DOUBLE], TIME, makeTime)],
  },
  {
    name: "make_timestamp",
    doc: "The timestamp with a year, month, day, hour, minute and second, or a number of microseconds after 1970.",
    example: { sql: "make_timestamp(2024, 2, 29, 13, 45, 6)", result: "2024-02-29 13:45:06" },
    overloads: () => [strict(FIELDS, TIMESTAMP, makeTimestamp), ofTicks("make_timestamp", TIMESTAMP)],
  },
  {
    name: "make_timestamp_ms",
    doc: "The TIMESTAMP a number of milliseconds after 1970.",
    example: { sql: "make_timestamp_ms(1500)", result: "1970-01-01 00:00:01.5" },
    overloads: () => [ofTicks("make_timestamp_ms", TIMESTAMP, 1000)],
  },
  {
    name: "make_timestamp_ns",
    doc: "The TIMESTAMP_NS a number of nanoseconds after 1970.",
    example: { sql: "make_timestamp_ns(1500)", result: "1970-01-01 00:00:00.0000015" },
    overloads: () => [ofTicks("make_timestamp_ns", TIMESTAMP_NS)],
  },
  {
    name: "make_timestamptz",
    doc: "make_timestamp for a TIMESTAMPTZ. The six fields are read in the zone that follows them, or else in `TimeZone`.",
    example: { sql: "make_timestamptz(2024, 7, 1, 12, 0, 0, 'Europe/Paris')", result: "2024-07-01 10:00:00+00" },
    overloads: (args) => [
      strict(FIELDS, TIMESTAMPTZ, (k, ...fields) => makeInstant(k, fields as Fields, k.zone)),
      strict([...FIELDS, VARCHAR], TIMESTAMPTZ, (k, ...fields) =>
        makeInstant(k, fields as Fields, zoneArgument(args[6]!, fields[6] as Text)),
      ),
      ofTicks("make_timestamptz", TIMESTAMPTZ),
    ],
  },
  {
    name: "to_timestamp",
    doc: "The TIMESTAMPTZ a number of seconds after 1970.",
    example: { sql: "to_timestamp(86400.5)", result: "1970-01-02 00:00:00.5+00" },
    overloads: () => [
      strict([DOUBLE], TIMESTAMPTZ, (k, seconds: Value) =>
        wholeToExact(seconds.mul(1e6).unary("nearest"), TIMESTAMPTZ, overflowIn(k, "to_timestamp", TIMESTAMPTZ)),
      ),
    ],
  },
  intervalMaker("millennium", "millennia", "2000 years"),
  intervalMaker("century", "centuries", "200 years"),
  intervalMaker("decade", "decades", "20 years"),
  intervalMaker("year", "years", "2 years"),
  intervalMaker("quarter", "quarters", "6 months"),
  intervalMaker("month", "months", "2 months"),
  intervalMaker("week", "weeks", "14 days"),
  intervalMaker("day", "days", "2 days"),
  intervalMaker("hour", "hours", "02:00:00"),
  intervalMaker("minute", "minutes", "00:02:00"),
  intervalMaker("second", "seconds", "00:00:02"),
  intervalMaker("millisecond", "milliseconds", "00:00:00.002"),
  intervalMaker("microsecond", "microseconds", "00:00:00.000002"),
];

import type { Exact } from "../../jit/exact.ts";
import { ordinalOf } from "../../storage/staged/compare.ts";
import type { Interval } from "../../storage/staged/datum.ts";
import { MICROS_PER_MINUTE } from "../../types/time/calendar.ts";
import {
  BIGINT,
  INTERVAL,
  type SqlType,
  TIME_NS,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ_NS,
} from "../../types/sql-type.ts";
import { finiteMoment, isInfinite } from "../time/calendar.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, divideRounding } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { BY_PART, MOMENT_TYPES, TIME_TYPES, timeOf } from "./date-parts.ts";

/** A count of ticks of `nanos` nanoseconds each. */
function sinceEpoch(name: string, nanos: bigint): StrictOverload[] {
  const from = (type: SqlType, count: (k: Kernel, x: never) => Exact): StrictOverload =>
    strict([type], BIGINT, (k, x) => checked(k, name, BIGINT, () => count(k, x as never)));
  const cut = (micros: Exact): Exact => (nanos === 1n ? micros.mul(1000) : micros.div(nanos / 1000n));
  const rounded = (micros: Exact): Exact => (nanos === 1n ? cut(micros) : divideRounding(micros, nanos / 1000n));
  return [
    ...MOMENT_TYPES.map((type) => from(type, (k, x: Exact) => rounded(finiteMoment(k, x, type).instant))),
    ...TIME_TYPES.map((type) =>
      from(type, (_, x: Exact) => (type === TIME_NS ? x.div(nanos) : cut(timeOf(x, type).micros))),
    ),
    from(INTERVAL, (_, x: Interval) => cut(ordinalOf(x))),
  ];
}

function ofNanos(part: (nanos: Exact) => Exact): StrictOverload[] {
  return [TIMESTAMP_NS, TIMESTAMPTZ_NS].map((type) =>
    strict([type], BIGINT, (k, x: Exact) => {
      k.nullWhen(isInfinite(x, type));
      return part(x);
    }),
  );
}

function nanosecondOverloads(): StrictOverload[] {
  const withinMinute = (nanos: Exact): Exact => nanos.floorMod(1000n * MICROS_PER_MINUTE);
  const coarse = BY_PART.microsecond!.filter(({ params }) => params[0] !== TIME_NS);
  return [
    ...coarse.map((micros) => strict(micros.params, BIGINT, (k, x) => (micros.emit(k, x) as Exact).mul(1000))),
    ...ofNanos(withinMinute),
    strict([TIME_NS], BIGINT, (_, x: Exact) => withinMinute(x)),
  ];
}

export const DATE_TICKS: readonly ScalarDefinition[] = [
  {
    name: "nanosecond",
    doc: "The nanoseconds within the minute.",
    example: { sql: "nanosecond(TIME '13:45:06.5')", result: "6500000000" },
    overloads: nanosecondOverloads,
  },
  {
    name: "epoch_ms",
    doc: "The milliseconds since 1970. Given a number of them, the timestamp.",
    example: { sql: "epoch_ms(1500)", result: "1970-01-01 00:00:01.5" },
    overloads: () => [
      ...sinceEpoch("epoch_ms", 1_000_000n),
      strict([BIGINT], TIMESTAMP, (k, millis: Exact) => checked(k, "epoch_ms", TIMESTAMP, () => millis.mul(1000))),
    ],
  },
  {
    name: "epoch_us",
    doc: "The microseconds since 1970.",
    example: { sql: "epoch_us(DATE '1970-01-02')", result: "86400000000" },
    overloads: () => sinceEpoch("epoch_us", 1000n),
  },
  {
    name: "epoch_ns",
    doc: "The nanoseconds since 1970.",
    example: { sql: "epoch_ns(TIMESTAMP '1970-01-01 00:00:01')", result: "1000000000" },
    overloads: () => [...sinceEpoch("epoch_ns", 1n), ...ofNanos((nanos) => nanos)],
  },
];

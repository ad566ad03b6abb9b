import { Exact, type OnOverflow } from "../../jit/exact.ts";
import {
  finiteRange,
  countsNanos,
  isZoned,
  MICROS_PER_DAY,
  type SqlType,
  TICKS_PER_DAY,
  TIMESTAMP,
} from "../../types/sql-type.ts";
import { isInfinite, keepingInfinity } from "../time/calendar.ts";
import type { Kernel } from "../kernel.ts";
import { divideRounding } from "../numeric/numbers.ts";
import { fixedOffsetOf, type Zone, offsetAt, packedTime, toInstant, toWall, unpackedTime } from "../time/zones.ts";

type Conversion = (k: Kernel, value: Exact, reject: OnOverflow) => Exact;

/** The casts between dates and timestamps that DuckDB lacks. */
const MISSING = new Set(["TIMESTAMPTZ_NS TIMESTAMP", "TIMESTAMP_NS TIMESTAMP_S"]);

/** Applies a change of zone, which works on microseconds, to ticks of any size from a microsecond down. */
function inMicros(ticks: Exact, ticksPerDay: bigint, change: (micros: Exact) => Exact): Exact {
  const perMicro = ticksPerDay / MICROS_PER_DAY;
  if (perMicro === 1n) return change(ticks);
  const micros = ticks.floorDiv(perMicro);
  const changed = change(micros);
  return changed === micros ? ticks : changed.mul(perMicro).add(ticks.floorMod(perMicro));
}

/** From one date or timestamp to another. `zone` is asked for only if just one of them has a time zone. */
export function convertMoment(
  k: Kernel,
  value: Exact,
  [from, to]: readonly [SqlType, SqlType],
  reject: OnOverflow,
  zone = (): Zone => k.zone,
): Exact {
  const [fromTicks, toTicks] = [TICKS_PER_DAY[from.id]!, TICKS_PER_DAY[to.id]!];
  const shifts = isZoned(from) !== isZoned(to) && fixedOffsetOf(zone()) !== 0;
  if (fromTicks === toTicks && !shifts) return value;
  return keepingInfinity(value, [from, to], reject, (finite) => {
    const wall = shifts && isZoned(from) ? inMicros(finite, fromTicks, (x) => toWall(k, x, zone())) : finite;
    const scaled = rescale(wall, from, to);
    return shifts && isZoned(to) ? inMicros(scaled, toTicks, (x) => toInstant(k, x, zone())) : scaled;
  });
}

function rescale(ticks: Exact, from: SqlType, to: SqlType): Exact {
  const [fromTicks, toTicks] = [TICKS_PER_DAY[from.id]!, TICKS_PER_DAY[to.id]!];
  if (toTicks >= fromTicks) return ticks.mul(toTicks / fromTicks);
  if (to.id !== "DATE") return divideRounding(ticks, fromTicks / toTicks);
  // DuckDB rounds to microseconds on the way to a DATE, but only without a time zone.
  return from.id === "TIMESTAMP_NS" ? divideRounding(ticks, 1000).floorDiv(MICROS_PER_DAY) : ticks.floorDiv(fromTicks);
}

function timeOfMoment(from: SqlType, to: SqlType): Conversion | undefined {
  const isKnown = {
    TIME: from.id !== "DATE" && !isZoned(from),
    TIME_NS: from.id === "TIMESTAMP_NS",
    TIMETZ: from.id === "TIMESTAMP" || isZoned(from),
  }[to.id as string];
  if (!isKnown) return undefined;
  return (k, value, reject) => {
    reject(isInfinite(value, from));
    const finite = value.assume(finiteRange(from));
    if (countsNanos(to)) return finite.floorMod(1000n * MICROS_PER_DAY);
    const micros = rescale(finite, from, TIMESTAMP);
    if (to.id === "TIME") return micros.floorMod(MICROS_PER_DAY);
    const offset = isZoned(from) ? offsetAt(k, micros) : Exact.constant(k.b, 0);
    return packedTime({ micros: (isZoned(from) ? toWall(k, micros) : micros).floorMod(MICROS_PER_DAY), offset });
  };
}

const BETWEEN_TIMES: Readonly<Record<string, Conversion>> = {
  "TIME TIME_NS": (_, micros) => micros.mul(1000),
  "TIME_NS TIME": (_, nanos) => divideRounding(nanos, 1000),
  "TIME TIMETZ": (k, micros) => packedTime({ micros, offset: Exact.constant(k.b, k.zone.offsetNow()) }),
  "TIMETZ TIME": (_, value) => unpackedTime(value).micros,
};

/** The cast between two types of dates and times, if there is one. */
export function temporalConversion(from: SqlType, to: SqlType): Conversion | undefined {
  const pair = `${from.id} ${to.id}`;
  if (!(from.id in TICKS_PER_DAY) || MISSING.has(pair)) return BETWEEN_TIMES[pair];
  if (to.id in TICKS_PER_DAY) return (k, value, reject) => convertMoment(k, value, [from, to], reject);
  return timeOfMoment(from, to);
}

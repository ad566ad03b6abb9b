import type { Exact } from "../../jit/exact.ts";
import { MICROS_PER_DAY } from "../../types/sql-type.ts";
import { OFFSET_PLACES, packTime } from "../../types/time/time-with-offset.ts";

const MIDNIGHT = packTime(0n, 0);

/** A TIMETZ as microseconds from midnight in UTC, which may lie in the day before or after. */
export function timeInUtc(time: Exact): Exact {
  return time.floorDiv(OFFSET_PLACES).sub(MIDNIGHT / OFFSET_PLACES);
}

/** The TIMETZ without an offset. */
export function utcTime(micros: Exact): Exact {
  return micros.floorMod(MICROS_PER_DAY).mul(OFFSET_PLACES).add(MIDNIGHT);
}

import { MICROS_PER_SECOND } from "./calendar.ts";

// A TIMETZ is one integer that orders as in DuckDB: by the time in UTC, and then from the greatest offset to the least.

/** In seconds, either way. */
export const MAX_OFFSET = 16 * 3600 - 1;
/** What the time is multiplied by, to make room for the offset. */
export const OFFSET_PLACES = 2n ** 24n;

export function packTime(micros: bigint, offset: number): bigint {
  const behind = BigInt(MAX_OFFSET - offset);
  return (micros + behind * MICROS_PER_SECOND) * OFFSET_PLACES + behind;
}

export function unpackTime(value: bigint): { micros: bigint; offset: number } {
  const behind = value % OFFSET_PLACES;
  return { micros: value / OFFSET_PLACES - behind * MICROS_PER_SECOND, offset: MAX_OFFSET - Number(behind) };
}

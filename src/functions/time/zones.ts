import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import {
  finiteRange,
  BIGINT,
  INTEGER,
  MICROS_PER_DAY,
  type Range,
  rangeContains,
  TIMESTAMP,
  VARCHAR,
} from "../../types/sql-type.ts";
import { MAX_OFFSET, OFFSET_PLACES } from "../../types/time/time-with-offset.ts";
import {
  FIRST_CHANGE,
  FURTHEST,
  LAST_CHANGE,
  MIN_TRANSITION_GAP,
  type TimeZone,
  zoneNamed,
} from "../../types/time/time-zone.ts";
import { defineHost, type HostFunction, type Kernel } from "../kernel.ts";
import { clampedIndex, integerTable } from "../numeric/numbers.ts";
import { withSlowPath } from "../overload.ts";
import type { Argument } from "../definition.ts";
import { Text } from "../../storage/staged/text.ts";
import { present } from "../../storage/staged/datum.ts";

// A wall time is what the clocks of a zone show at an instant. Both are finite microseconds since 1970.

type Reading = "instant" | "wall";

const OFFSETS: Range = { min: -86_400n, max: 86_400n };
const WITH_ZONES: Range = {
  min: BigInt(-FURTHEST) * MICROS_PER_SECOND,
  max: BigInt(FURTHEST + 1) * MICROS_PER_SECOND - 1n,
};
/** A power of two of microseconds, in which no zone has two transitions. */
const BUCKET = 2n ** BigInt(Math.floor(Math.log2(MIN_TRANSITION_GAP * 1e6)));

/** About two weeks. */
const CACHED_SPAN = 8n * BUCKET;
const [CACHE_BITS, ENTRY_BYTES] = [14, 12];

function knownZone(name: string): TimeZone {
  const zone = zoneNamed(name);
  if (zone) return zone;
  const hint = "A zone is named like 'Europe/Paris' or 'UTC+05:30'.";
  throw new QueryError({ code: "invalid-input", message: `There is no time zone named ${quoteExcerpt(name)}.`, hint });
}

function secondsOf(micros: bigint): number {
  return Number(micros / MICROS_PER_SECOND - (micros % MICROS_PER_SECOND < 0n ? 1n : 0n));
}

function offsetIn(zone: TimeZone, reading: Reading, micros: bigint): bigint {
  return BigInt(reading === "wall" ? zone.offsetOfWall(secondsOf(micros)) : zone.offsetAt(secondsOf(micros)));
}

/** A zone that is known while compiling, or the name of one that each row gives. */
export type Zone = TimeZone | Text;

export function zoneArgument({ constant }: Argument, name: Text): Zone {
  return typeof constant === "string" ? knownZone(constant) : name;
}

export function fixedOffsetOf(zone: Zone): number | undefined {
  return zone instanceof Text ? undefined : zone.fixedOffset;
}

const distantOffset = defineHost({
  name: "distant_offset",
  infallible: true,
  prepare({ options }) {
    const [name, reading] = options as [string, Reading];
    return (micros: bigint) => offsetIn(knownZone(name), reading, micros);
  },
});

/** Stands for the offset of a name that no zone has. */
const NO_ZONE = OFFSETS.max;

/** Its function gives the offset in the low half. The high half is `tag` if that offset holds throughout the value's span. */
function offsetsBy(find: (name: string) => TimeZone | undefined): HostFunction["prepare"] {
  return ({ options }) =>
    (name: string, micros: bigint, tag: bigint) => {
      const zone = find(name);
      const at = (time: bigint): bigint => (zone ? offsetIn(zone, options as Reading, time) : NO_ZONE);
      const offset = at(micros);
      let isSteady = at(micros | (CACHED_SPAN - 1n)) === offset && at(micros & -CACHED_SPAN) === offset;
      for (let ahead = BUCKET; isSteady && ahead < CACHED_SPAN; ahead += BUCKET)
        isSteady = at((micros & -CACHED_SPAN) + ahead) === offset;
      return ((isSteady ? tag : ~tag) << 32n) | BigInt.asUintN(32, offset);
    };
}

const offsetByName = defineHost({ name: "offset_by_name", prepare: offsetsBy(knownZone) });
const offsetByAnyName = defineHost({ name: "offset_by_any_name", infallible: true, prepare: offsetsBy(zoneNamed) });

/** Asks the host once for each name and span, and keeps the answers by a 64-bit hash of the two. */
function cachedOffset(k: Kernel, name: Text, reading: Reading, micros: Exact, host = offsetByName): Exact {
  const key = hashOf([name, micros.floorDiv(CACHED_SPAN)].map((value) => present(k.b, value))).or(1);
  const entry = k.cache(ENTRY_BYTES << CACHE_BITS).at(key.shr(64 - CACHE_BITS).to("u32"), ENTRY_BYTES);
  const [isNew, tag] = [entry.load("u64").ne(key), key.shr(32).to("i32")];
  const signature = { params: [VARCHAR, BIGINT, INTEGER], returns: BIGINT, options: reading };
  const answer = (k.callHost(host, signature, [name, micros, Exact.of(tag)], isNew) as Exact).to("i64");
  const offset = k.b.select(isNew, answer.to("i32"), entry.load("i32", 8));
  k.b.if(isNew.and(answer.shr(32).to("i32").eq(tag)), () => {
    entry.store(key);
    entry.store(offset, 8);
  });
  return Exact.of(offset, OFFSETS);
}

/**
 * Looks the offset up without a branch. Only the years that the value can lie in are tabulated: each bucket of a few
 * days has the number of its next transition, and one comparison says whether that has happened.
 */
function tabulatedOffset(k: Kernel, zone: TimeZone, reading: Reading, micros: Exact): Exact {
  const { min, max } = micros.range;
  const transitions = zone.transitions(secondsOf(min) - MIN_TRANSITION_GAP, secondsOf(max) + MIN_TRANSITION_GAP);
  const offsets = transitions.map(({ offset }) => BigInt(offset));
  if (transitions.length === 1) return Exact.constant(k.b, offsets[0]!);
  const ends = transitions
    .slice(1)
    .map(({ at, offset }) => BigInt(reading === "wall" ? at + offset : at) * MICROS_PER_SECOND - min);
  ends.push(max - min + BUCKET);
  const buckets = new Uint16Array(Number((max - min) / BUCKET) + 1);
  const firstBuckets = [0, ...ends.map((end) => Math.max(0, Number((end + BUCKET - 1n) / BUCKET)))];
  ends.forEach((_, i) => buckets.fill(i, firstBuckets[i], firstBuckets[i + 1]));

  const distance = micros.sub(min);
  const bucket = clampedIndex(distance.floorDiv(BUCKET), buckets.length);
  const current = k.data(new Uint8Array(buckets.buffer)).gather("u16", bucket).to("u32");
  const hasEnded = distance.ge(integerTable(k, ends)(current));
  return integerTable(k, offsets)(clampedIndex(Exact.of(current.add(hasEnded.to("u32"))), offsets.length));
}

function offsetOf(k: Kernel, zone: Zone, reading: Reading, micros: Exact): Exact {
  if (zone instanceof Text) return cachedOffset(k, zone, reading, micros);
  if (micros.constant !== undefined) return Exact.constant(k.b, offsetIn(zone, reading, micros.constant));
  if (zone.fixedOffset === 0) return Exact.constant(k.b, 0);
  if (zone.fixedOffset !== undefined) return Exact.select(micros.within(WITH_ZONES), zone.fixedOffset, 0);
  const [first, last] = [FIRST_CHANGE, LAST_CHANGE].map((at) => BigInt(at) * MICROS_PER_SECOND) as [bigint, bigint];
  const isDistant = micros.within({ min: WITH_ZONES.min, max: last }).not();
  const near = tabulatedOffset(k, zone, reading, micros.max(first).assume({ min: first, max: last }));
  const signature = { params: [BIGINT], returns: INTEGER, options: [zone.name, reading] };
  return withSlowPath(k, near, isDistant, [distantOffset, signature, micros]).assume(OFFSETS);
}

/** The seconds that the zone is ahead of UTC. */
export function offsetAt(k: Kernel, instant: Exact, zone: Zone = k.zone): Exact {
  return offsetOf(k, zone, "instant", instant);
}

/** Offsets are zero near the ends of time, so a sum that seems to need more than 64 bits does not. */
function shifted(micros: Exact, seconds: Exact): Exact {
  const sum = micros.add(seconds.mul(MICROS_PER_SECOND));
  const finite = finiteRange(TIMESTAMP);
  if (rangeContains(finite, sum.range) || !rangeContains(finite, micros.range)) return sum;
  return Exact.of(micros.to("i64").add(seconds.mul(MICROS_PER_SECOND).to("i64")), sum.assume(finite).range);
}

export function toWall(k: Kernel, instant: Exact, zone: Zone = k.zone): Exact {
  return shifted(instant, offsetAt(k, instant, zone));
}

export function toInstant(k: Kernel, wall: Exact, zone: Zone = k.zone): Exact {
  return shifted(wall, offsetOf(k, zone, "wall", wall).neg());
}

/** `toInstant` for a name that may be no zone's. */
export function tryToInstant(k: Kernel, wall: Exact, name: Text): { instant: Exact; isKnown: Value } {
  const offset = cachedOffset(k, name, "wall", wall, offsetByAnyName);
  return { instant: shifted(wall, offset.neg()), isKnown: offset.ne(NO_ZONE) };
}

/** A TIMETZ, taken apart. */
export interface TimeWithOffset {
  readonly micros: Exact;
  /** In seconds. */
  readonly offset: Exact;
}

export function packedTime({ micros, offset }: TimeWithOffset): Exact {
  const behind = offset
    .assume({ min: BigInt(-MAX_OFFSET), max: BigInt(MAX_OFFSET) })
    .neg()
    .add(MAX_OFFSET);
  return micros.add(behind.mul(MICROS_PER_SECOND)).mul(OFFSET_PLACES).add(behind);
}

export function unpackedTime(value: Exact): TimeWithOffset {
  const behind = value.floorMod(OFFSET_PLACES).assume({ min: 0n, max: BigInt(2 * MAX_OFFSET) });
  const micros = value.floorDiv(OFFSET_PLACES).sub(behind.mul(MICROS_PER_SECOND));
  return { micros: micros.assume({ min: 0n, max: MICROS_PER_DAY }), offset: behind.neg().add(MAX_OFFSET) };
}

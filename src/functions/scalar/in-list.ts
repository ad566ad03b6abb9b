import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { compareStaged, ordinalOf } from "../../storage/staged/compare.ts";
import type { Datum, Interval, Staged } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { MICROS_PER_DAY, representationOf, type SqlType } from "../../types/sql-type.ts";
import type { IntervalValue, SqlValue } from "../../types/value.ts";
import type { Kernel } from "../kernel.ts";
import { clampedIndex, integerTable } from "../numeric/numbers.ts";

/** Up to this many constants are compared one by one, which vectorises. */
export const COMPARED_ITEMS = 12;
/** Integers that lie this close together are looked up in an array with a byte for each. */
const ARRAY_SPAN = 1n << 16n;
/** Most values that are not in a hash table then find an empty bucket. */
const BUCKETS_PER_ITEM = 4;
const MULTIPLIER = 0x9e37_79b1;

/** Stages whether a value is among some constants. */
export type Membership = (k: Kernel, needle: Staged) => Value;

/** `isListed` tests for further items, none of which is NULL. */
export function emitIn(k: Kernel, needle: Datum, items: readonly Datum[], isListed?: Membership): Datum {
  let found = isListed?.(k, needle.value) ?? k.b.bool(false);
  let allValid = k.b.bool(true);
  for (const { value, valid } of items) {
    if (valid.constant !== 0) found = found.or(valid.and(compareStaged("eq", needle.value, value)));
    allValid = allValid.and(valid);
  }
  return { value: found, valid: needle.valid.and(found.or(allValid)) };
}

/** Whether `membershipOf` takes the value: equality must be that of its bytes, or of an integer made from it. */
export function isListable(value: SqlValue, type: SqlType): boolean {
  if (representationOf(type) === "bytes") return typeof value === "string" || value instanceof Uint8Array;
  return value !== null && !Number.isNaN(value);
}

export function membershipOf(values: readonly SqlValue[], type: SqlType): Membership {
  const representation = representationOf(type);
  if (representation === "bytes") return amongTexts([...new Set(values)].map((value) => bytesOfValue(value as string)));
  if (representation === "float") {
    // Adding zero makes the two zeros one.
    const bits = new BigInt64Array(Float64Array.from(values as number[], (value) => value + 0).buffer);
    const isAmong = amongIntegers([...bits]);
    return (k, needle) => isAmong(k, Exact.of((needle as Value).to("f64").add(0).reinterpret("i64")));
  }
  const microsOf = ({ months, days, micros }: IntervalValue): bigint =>
    BigInt(30 * months + days) * MICROS_PER_DAY + micros;
  const isAmong = amongIntegers(
    values.map((value) => (representation === "interval" ? microsOf(value as IntervalValue) : BigInt(value as bigint))),
  );
  return (k, needle) => isAmong(k, ordinalOf(needle as Exact | Value | Interval));
}

function amongIntegers(listed: readonly bigint[]): (k: Kernel, needle: Exact) => Value {
  const all = [...new Set(listed)].sort((x, y) => (x < y ? -1 : 1));
  return (k, needle) => {
    const keys = all.filter((key) => key >= needle.range.min && key <= needle.range.max);
    if (keys.length <= COMPARED_ITEMS) return keys.reduce((found, key) => found.or(needle.eq(key)), k.b.bool(false));
    const span = { min: keys[0]!, max: keys.at(-1)! };
    if (span.max - span.min >= ARRAY_SPAN) return inIntegerTable(k, needle, keys);
    const flags = new Uint8Array(Number(span.max - span.min) + 1);
    for (const key of keys) flags[Number(key - span.min)] = 1;
    const index = clampedIndex(needle.assume(span).sub(span.min), flags.length);
    return needle.within(span).and(k.data(flags).gather("u8", index).ne(0));
  };
}

function inIntegerTable(k: Kernel, needle: Exact, keys: readonly bigint[]): Value {
  k.b.requireScalar(needle.lanes, "a hash table");
  const shifts = [0, 32, 64, 96];
  const table = hashTable(keys, (key) => shifts.map((shift) => Number(BigInt.asIntN(32, key >> BigInt(shift)))));
  const { low, high } = needle.wide();
  const words = shifts.map((shift) => (shift < 64 ? low : high).shr(shift % 64).to("u32"));
  const keyAt = integerTable(k, table.items);
  return table.search(k, words.reduce(mixStaged, k.b.constant("u32", 0)), (index) => needle.eq(keyAt(index)));
}

function amongTexts(texts: readonly Uint8Array[]): Membership {
  const table = hashTable(texts, (bytes) => {
    const padded = new Uint8Array(4 * Math.floor(bytes.length / 4) + 4);
    padded.set(bytes);
    return new Int32Array(padded.buffer);
  });
  const starts = new Uint32Array(texts.length + 1);
  table.items.forEach((bytes, i) => (starts[i + 1] = starts[i]! + bytes.length));
  const joined = new Uint8Array(starts.at(-1)!);
  table.items.forEach((bytes, i) => joined.set(bytes, starts[i]));

  return (k, staged) => {
    const { b } = k;
    const needle = staged as Text;
    const hash = b.variable(b.constant("u32", 0));
    const rest = needle.data.add(needle.length.and(-4));
    b.for(needle.data, rest, (at) => hash.set(mixStaged(hash.get(), at.load("u32"))), 4);
    const lastWord = rest.load("u32").and(b.constant("u32", 1).shl(needle.length.and(3).shl(3)).sub(1));
    const [data, offsets] = [k.data(joined), k.data(new Uint8Array(starts.buffer))];
    return table.search(k, mixStaged(hash.get(), lastWord), (index) => {
      const [from, to] = [0, 4].map((offset) => offsets.at(index, 4).load("i32", offset)) as [Value, Value];
      return needle.equals(Text.of(data.add(from), to.sub(from)));
    });
  };
}

/** The table is built here and searched by generated code, so the hash has two forms, which must agree. */
function mix(hash: number, word: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ word, MULTIPLIER);
}

function mixStaged(hash: Value, word: Value): Value {
  return hash.xor(hash.shr(15)).xor(word).mul(MULTIPLIER);
}

interface HashTable<Item> {
  /** In the order of their buckets. */
  readonly items: readonly Item[];
  /** Whether an item in the bucket of `hash` matches. */
  search(k: Kernel, hash: Value, matches: (index: Value) => Value): Value;
}

function hashTable<Item>(items: readonly Item[], wordsOf: (item: Item) => Iterable<number>): HashTable<Item> {
  const shift = 32 - Math.ceil(Math.log2(BUCKETS_PER_ITEM * items.length));
  const placed = items.map((item) => ({ item, bucket: [...wordsOf(item)].reduce(mix, 0) >>> shift }));
  const starts = new Uint32Array(2 ** (32 - shift) + 1);
  for (const { bucket } of placed) starts[bucket + 1]!++;
  for (let bucket = 1; bucket < starts.length; bucket++) starts[bucket]! += starts[bucket - 1]!;
  return {
    items: placed.sort((x, y) => x.bucket - y.bucket).map(({ item }) => item),
    search(k, hash, matches) {
      const bucket = k.data(new Uint8Array(starts.buffer)).at(hash.shr(shift), 4);
      const found = k.b.variable(k.b.bool(false));
      k.b.for(bucket.load("u32"), bucket.load("u32", 4), (index) => found.set(found.get().or(matches(index))));
      return found.get();
    },
  };
}

import { swapBytes } from "../../../functions/casts/binary.ts";
import { Writer } from "../../../functions/text/writer.ts";
import type { Exact } from "../../../jit/exact.ts";
import { Value } from "../../../jit/value.ts";
import { type Layout, layoutKey, unbasedLayout, widthOf } from "../../../storage/layout.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { allocateZeroed, kernel } from "../../../storage/memory/runtime.ts";
import { compareStaged, notDistinct } from "../../../storage/staged/compare.ts";
import { type Datum, decode, Interval, loadDatum, type Staged, storeDatum } from "../../../storage/staged/datum.ts";
import { hashOf } from "../../../storage/staged/hash.ts";
import { Text } from "../../../storage/staged/text.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import {
  bitsRange,
  decimal,
  MAX_DECIMAL_PRECISION,
  rangeOfType,
  type SqlType,
  typeName,
  UNSIGNED_BIAS,
} from "../../../types/sql-type.ts";
import { MAX_OFFSET, OFFSET_PLACES, packTime } from "../../../types/time/time-with-offset.ts";
import { packBits } from "../../arrow/export.ts";
import { storageOf } from "./schema.ts";
import { type Dense, denseLayout } from "./shred.ts";

const MAX_DICTIONARY_ENTRIES = 2 ** 16;
const MIN_USES_OF_AN_ENTRY = 4;

const MISMATCHES: Partial<Record<SqlType["id"], string>> = {
  HUGEINT: "a HUGEINT of more than 38 digits",
  UHUGEINT: "a UHUGEINT of more than 38 digits",
  INTERVAL: "an INTERVAL that is negative, has over 1,193 hours or is finer than a millisecond",
  TIMETZ: "the offset of a TIME WITH TIME ZONE",
};

function valueAt(layout: Layout, data: Value, index: Value): Datum {
  return decode(loadDatum(layout, { data: data.at(index, widthOf(layout)) }));
}

/** Enough room for `writePlain`. */
export function plainBytes(heap: Heap, { type, data, count }: Dense): number {
  const layout = denseLayout(type);
  if (layout.kind !== "text") return count * Math.max(1, storageOf(type).width);
  const measure = kernel(heap, "plain_text_bytes", ["ptr", "i32"], (b, views, length) => {
    const total = b.variable(b.constant("i64", 0));
    b.for(0, length, (i) => total.set(total.get().add((valueAt(layout, views, i).value as Text).length.to("i64"))));
    return [total.get().to("f64")];
  });
  return 4 * count + measure(data, count);
}

/** Returns where the values end. */
export function writePlain(heap: Heap, arena: Arena, { type, data, count }: Dense, to: Address): Address {
  const layout = denseLayout(type);
  if (layout.kind === "boolean") {
    heap.write(to, packBits(heap, arena, data, count));
    return to + Math.ceil(count / 8);
  }
  const write = kernel(heap, `plain_${typeName(type)}`, ["ptr", "i32", "ptr"], (b, from, length, start) => {
    const out = new Writer(start);
    const require = (fits: Value): void => b.if(fits.not(), () => b.return(start.like(0)));
    b.for(0, length, (i) => putPlain(out, valueAt(layout, from, i).value, type, require));
    return [out.end.get()];
  });
  const end = write(data, count, to) >>> 0;
  if (end !== 0) return end;
  throw new QueryError({
    code: "overflow",
    message: `Parquet cannot hold ${MISMATCHES[type.id]}.`,
    hint: "The option LOSSLESS writes such columns as text.",
  });
}

function putPlain(out: Writer, value: Staged, type: SqlType, require: (fits: Value) => void): void {
  const put = (word: Value, bytes: number): void => {
    out.end.get().store(word);
    out.skip(bytes);
  };
  const { width } = storageOf(type);
  if (value instanceof Value) put(value, width);
  else if (value instanceof Text) {
    put(value.length, 4);
    out.append(value);
  } else if (value instanceof Interval) {
    require(value.micros.floorMod(1000).eq(0));
    for (const part of [value.months, value.days, value.micros.floorDiv(1000)]) {
      require(part.within(bitsRange(32, false)));
      put(part.to("u32"), 4);
    }
  } else if (type.id === "TIMETZ") {
    require(value.floorMod(OFFSET_PLACES).eq(MAX_OFFSET));
    put(value.sub(packTime(0n, 0)).floorDiv(OFFSET_PLACES).to("i64"), 8);
  } else if (width < 16) put(value.to(width === 4 ? "i32" : "i64"), width);
  else for (const half of bigEndianHalves(value, type, require)) put(half, 8);
}

function bigEndianHalves(value: Exact, type: SqlType, require: (fits: Value) => void): Value[] {
  const digits = rangeOfType(decimal(MAX_DECIMAL_PRECISION, 0));
  if (type.id === "HUGEINT") require(value.within(digits));
  if (type.id === "UHUGEINT") require(value.le(digits.max - UNSIGNED_BIAS));
  const { low, high } = value.wide();
  const isBiased = type.id === "UUID" || type.id === "UHUGEINT";
  return [high.to("u64").xor(isBiased ? 2n ** 63n : 0), low.to("u64")].map(swapBytes);
}

/** The least value and then the greatest, of at least one. A NaN is greater than any other. */
export function boundsOf(heap: Heap, arena: Arena, { type, data, count }: Dense): Dense {
  const layout = denseLayout(type);
  const find = kernel(heap, `bounds_${layoutKey(layout)}`, ["ptr", "i32", "ptr"], (b, from, length, out) => {
    const bounds = (["lt", "gt"] as const).map((better, i) => ({ better, at: b.i32(i) }));
    const keep = (at: Value, datum: Datum): void => storeDatum(layout, { data: out.at(at, widthOf(layout)) }, datum);
    for (const { at } of bounds) keep(at, valueAt(layout, from, b.i32(0)));
    b.for(1, length, (i) => {
      const datum = valueAt(layout, from, i);
      for (const { better, at } of bounds)
        b.if(compareStaged(better, datum.value, valueAt(layout, out, at).value), () => keep(at, datum));
    });
  });
  const bounds = heap.allocate(arena, 2 * widthOf(layout));
  find(data, count, bounds);
  return { type, data: bounds, count: 2 };
}

export interface Dictionary {
  readonly entries: Dense;
  /** A `u32` for each value. */
  readonly codes: Address;
}

/** Undefined where the values repeat too little. */
export function dictionaryOf(heap: Heap, arena: Arena, { type, data, count }: Dense): Dictionary | undefined {
  const own = denseLayout(type);
  const most = Math.min(MAX_DICTIONARY_ENTRIES, Math.floor(count / MIN_USES_OF_AN_ENTRY));
  if (own.kind === "boolean" || most === 0) return undefined;
  // Values go by their bits, which keeps -0 apart from 0, and a day from 24 hours.
  const layout = own.kind === "text" ? own : unbasedLayout(bitsRange(8 * widthOf(own), true), false);
  const params = ["ptr", "i32", "ptr", "i32", "ptr", "i32", "ptr"] as const;
  const name = `dictionary_${layoutKey(layout)}`;
  const encode = kernel(heap, name, params, (b, from, length, slots, slotBits, entries, limit, codes) => {
    const size = b.variable(b.i32(0));
    b.for(0, length, (i) => {
      const datum = valueAt(layout, from, i);
      const slot = b.variable(hashOf([datum]).shr(b.i32(64).sub(slotBits)).to("i32"));
      // A slot holds a code plus one.
      const code = (): Value => slots.gather("i32", slot.get()).sub(1);
      b.loop(({ exit }) => {
        b.if(code().lt(0), () => {
          b.if(size.get().eq(limit), () => b.return(b.i32(0)));
          storeDatum(layout, { data: entries.at(size.get(), widthOf(layout)) }, datum);
          size.set(size.get().add(1));
          slots.at(slot.get(), 4).store(size.get());
        });
        exit(notDistinct(datum, valueAt(layout, entries, code())));
        slot.set(slot.get().add(1).and(b.i32(1).shl(slotBits).sub(1)));
      });
      codes.at(i, 4).store(code());
    });
    return [size.get()];
  });
  const slotBits = 33 - Math.clz32(most);
  const [entries, codes] = [heap.allocate(arena, most * widthOf(layout)), heap.allocate(arena, 4 * count)];
  const size = encode(data, count, allocateZeroed(heap, arena, 4 * 2 ** slotBits), slotBits, entries, most, codes);
  return size === 0 ? undefined : { entries: { type, data: entries, count: size }, codes };
}

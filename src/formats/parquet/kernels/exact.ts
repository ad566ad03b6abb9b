import { BYTE_INDEXES, bytesOf, type IntegerElement, integerElement, REGISTER_BYTES } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import { Wide } from "../../../jit/wide.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import { type ExactLayout, widthOf } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { MICROS_PER_DAY, type Range, TIMESTAMP_INFINITY } from "../../../types/sql-type.ts";
import { LayoutMismatch } from "../../binary/errors.ts";
import { type Storage, UTC_TIMES, type UtcTime } from "../footer/leaf.ts";
import type { Extent } from "../../binary/workspace.ts";
import { Cursor, forLanes } from "../../binary/cursor.ts";
import { loadBigEndian } from "../../../functions/casts/binary.ts";
import { fromUnsignedBits } from "../../../functions/numeric/unsigned.ts";
import { packedTime } from "../../../functions/time/zones.ts";
import { Exact } from "../../../jit/exact.ts";

const JULIAN_DAY_OF_1970 = 2_440_588;

/** Converts PLAIN integers, decimals and times, and checks that each lies in the layout's range. */
export function convertExact(
  heap: Heap,
  storage: Storage,
  layout: ExactLayout,
  input: Extent,
  count: number,
  out: Address,
): void {
  const { physical, width, conversion } = storage;
  const { stored, range, base } = layout;
  const isAsStored = physical !== "INT96" && (conversion === "none" || conversion === "unsigned") && stored !== "i128";
  const fits = isAsStored
    ? narrow(heap, integerElement(width, false), { stored, range, base }, input.from, count, out)
    : convertEach(heap, storage, layout, input, count, out);
  if (!fits) throw new LayoutMismatch("a value does not fit its type");
}

/** Stores each integer's distance from `base`. False if one is outside `range`, which the sign does not matter to. */
export function narrow(
  heap: Heap,
  unsigned: IntegerElement,
  { stored, range, base }: { stored: IntegerElement; range: Range; base: bigint },
  input: Address,
  count: number,
  out: Address,
): boolean {
  const target = integerElement(bytesOf(stored), false);
  const params = ["ptr", "i32", "ptr", "u64", "u64", "u64"] as const;
  const run = kernel(heap, `narrow_${unsigned}_${target}`, params, (b, from, total, to, min, span, offset) => {
    forLanes(total, (first, lanes) => {
      const values = from.at(first, bytesOf(unsigned)).load(unsigned, 0, lanes);
      b.if(values.sub(min.to(unsigned)).gt(span.to(unsigned)).any(), () => b.return(b.bool(false)));
      to.at(first, bytesOf(target)).store(values.to(target).sub(offset.to(target)));
    });
    return [b.bool(true)];
  });
  return run(input, count, out, range.min, range.max - range.min, base) !== 0;
}

function convertEach(
  heap: Heap,
  storage: Storage,
  layout: ExactLayout,
  input: Extent,
  count: number,
  out: Address,
): boolean {
  const width = widthOf(layout);
  const name = `convert_${storage.physical}_${storage.width}_${storage.conversion}_${width}`.toLowerCase();
  const params = ["ptr", "ptr", "i32", "ptr", "u64", "i64", "u64", "i64", "u64"] as const;
  const run = kernel(heap, name, params, (b, from, end, total, to, minLow, minHigh, maxLow, maxHigh, base) => {
    const cursor = new Cursor(from, end);
    b.for(0, total, (index) => {
      const value = readExact(cursor, storage);
      cursor.failIf(value.compare("lt", new Wide(minLow, minHigh)).or(value.compare("gt", new Wide(maxLow, maxHigh))));
      const target = to.at(index, width);
      target.store(value.low.sub(base).to(integerElement(Math.min(width, 8), false)));
      if (width > 8) target.store(value.high, 8);
    });
    return [cursor.at];
  });
  const { min, max } = layout.range;
  return run(input.from, input.to, count, out, min, min >> 64n, max, max >> 64n, layout.base) !== 0;
}

function readExact(cursor: Cursor, { physical, width, conversion }: Storage): Wide {
  if (physical === "BYTE_ARRAY") return readBigEndian(cursor, cursor.byteArray());
  const at = cursor.take(width);
  const { b } = at;
  if (conversion === "decimal") return readBigEndian(cursor, { data: at, length: b.constant("u32", width) });
  if (conversion === "uuid") return fromUnsignedBits(loadBigEndian(at)).wide();
  if (physical === "INT96") {
    // Spark lets far dates wrap as it writes them, and wrapping here brings them back.
    const days = at.load("i32", 8).to("i64").sub(JULIAN_DAY_OF_1970);
    return Wide.of(days.mul(MICROS_PER_DAY).add(at.load("i64").div(1000)));
  }
  const raw = at.load(integerElement(width, true)).to("i64");
  return conversion in UTC_TIMES ? fromUtcTime(cursor, raw, UTC_TIMES[conversion as UtcTime]) : fromMillis(cursor, raw);
}

function fromUtcTime(cursor: Cursor, raw: Value, perSecond: bigint): Wide {
  const day = { min: 0n, max: 86_400n * perSecond };
  cursor.failIf(Exact.of(raw).within(day).not());
  const micros = Exact.of(raw, day)
    .mul(1_000_000_000n / perSecond)
    .floorDiv(1000);
  return packedTime({ micros, offset: Exact.constant(raw.b, 0) }).wide();
}

function fromMillis(cursor: Cursor, raw: Value): Wide {
  const isInfinite = raw.abs().eq(TIMESTAMP_INFINITY);
  const limit = TIMESTAMP_INFINITY / 1000n;
  cursor.failIf(raw.gt(limit).or(raw.lt(-limit)).and(isInfinite.not()));
  return Wide.of(raw.b.select(isInfinite, raw, raw.mul(1000)));
}

/** Two's complement of any length. */
function readBigEndian(cursor: Cursor, { data, length }: { data: Value; length: Value }): Wide {
  const { b } = data;
  const sign = b.select(length.eq(0), 0, data.load("i8").shr(7).to("u8"));
  const padding = length.max(REGISTER_BYTES).sub(REGISTER_BYTES);
  b.for(0, padding.to("i32"), (at) => cursor.failIf(data.add(at).load("u8").ne(sign)));
  // Past the number's own bytes the positions go below zero, which selects nothing, and the sign fills in.
  const positions = length.sub(padding).sub(1).to("u8").sub(b.bytes(BYTE_INDEXES));
  const bytes = data.add(padding).load("u8", 0, REGISTER_BYTES).xor(sign).swizzle(positions).xor(sign);
  const halves = bytes.reinterpret("i64");
  return new Wide(halves.lane(0), halves.lane(1));
}

import type { Builder } from "../../jit/builder.ts";
import { BYTE_INDEXES } from "../../jit/element.ts";
import { Value } from "../../jit/value.ts";
import type { Runtime, Site } from "./runtime.ts";
import { lengthUnless, Slice, type Stored } from "./slice.ts";
import type { NumberType } from "./types.ts";

/** A loop takes this many items at a time: those of one byte of a bitmap. */
export const LANES = 8;

/** A list that is not in memory, but says how to compute its items. Whatever ends a chain of these stages the one loop. */
export type Stream = Items | Bits | Filtered;
export type List = Slice | Stream;
export type Staged = Stored | Stream;

/** Lanes past the length are arbitrary. */
export class Items {
  readonly item: NumberType;
  readonly length: Value;
  readonly compute: (group: Group) => Value;

  constructor(item: NumberType, length: Value, compute: (group: Group) => Value) {
    this.item = item;
    this.length = length;
    this.compute = compute;
  }
}

/** A bitmap, computed as a mask with a lane for each bit. */
export class Bits {
  /** In bytes. */
  readonly length: Value;
  readonly compute: (group: Group) => Value;

  constructor(length: Value, compute: (group: Group) => Value) {
    this.length = length;
    this.compute = compute;
  }
}

/** The items whose bit is set. Only its loop can tell its length, and whether it fails. */
export class Filtered {
  readonly site: Site;
  readonly items: Items;
  readonly bits: Bits;
  readonly expected: Value | undefined;

  constructor(site: Site, items: Items, bits: Bits, expected: Value | undefined) {
    this.site = site;
    this.items = items;
    this.bits = bits;
    this.expected = expected;
  }
}

/** The items of one iteration. */
export class Group {
  readonly first: Value;
  private readonly computed = new Map<Items | Bits, Value>();

  constructor(first: Value) {
    this.first = first;
  }

  read(stream: Items | Bits): Value {
    if (!this.computed.has(stream)) this.computed.set(stream, stream.compute(this));
    return this.computed.get(stream)!;
  }

  /** Zeroes the lanes past `length`. Only the last group pays for that. */
  clip(lanes: Value, length: Value): Value {
    const { b } = lanes;
    const [clipped, left] = [b.variable(lanes), length.sub(this.first)];
    b.if(left.lt(LANES), () => clipped.set(b.select(byteLanes(b, (i) => i).lt(left.to("u8")), lanes, 0)));
    return clipped.get();
  }
}

function byteLanes(b: Builder, byte: (lane: number) => number): Value {
  return new Value(b, "u8", b.bytes(BYTE_INDEXES.map((i) => byte(i % LANES))).parts, LANES);
}

export function bitsOfByte(byte: Value): Value {
  return byteLanes(byte.b, (i) => 1 << i)
    .and(byte)
    .ne(0);
}

export function bitmapLength(items: Value): Value {
  return items.add(LANES - 1).shr(3);
}

export function forEachGroup(length: Value, visit: (group: Group) => void): void {
  length.b.for(0, length, (first) => visit(new Group(first)), LANES);
}

export function asItems(runtime: Runtime, list: List): Items {
  if (list instanceof Items) return list;
  const slice = asSlice(runtime, list);
  const item = slice.item as NumberType;
  return new Items(item, slice.length, ({ first }) => slice.address(first).load(item, 0, LANES));
}

export function asBits(runtime: Runtime, list: List): Bits {
  if (list instanceof Bits) return list;
  const slice = asSlice(runtime, list);
  return new Bits(slice.length, ({ first }) => bitsOfByte(slice.number(first.shr(3))));
}

const slices = new WeakMap<Stream, Slice>();

/** Stores a stream, once. */
export function asSlice(runtime: Runtime, list: List): Slice {
  if (list instanceof Slice) return list;
  if (!slices.has(list)) slices.set(list, store(runtime, list));
  return slices.get(list)!;
}

function store(runtime: Runtime, stream: Stream): Slice {
  if (stream instanceof Bits) {
    const out = Slice.allocate(runtime, "u8", stream.length);
    forEachGroup(out.length.mul(LANES), (group) => out.set(group.first.shr(3), group.read(stream).bitmask().to("u8")));
    return out;
  }
  const { item, length } = stream instanceof Items ? stream : stream.items;
  const out = Slice.allocate(runtime, item, length, LANES);
  if (stream instanceof Items) {
    forEachGroup(length, (group) => out.set(group.first, group.read(stream)));
    return out;
  }
  const kept = forEachKept(runtime, stream, ({ lanes, kept, before }) => {
    let at = before;
    for (let lane = 0; lane < LANES; lane++) {
      // A rejected item is overwritten, which saves a branch.
      out.set(at, lanes.lane(lane));
      at = at.add(kept.shr(lane).and(1));
    }
  });
  return out.first(kept);
}

export interface Kept {
  readonly lanes: Value;
  /** A bit for each lane that is an item of the list. */
  readonly kept: Value;
  /** `lanes`, with zeros in the others. */
  readonly zeroed: Value;
  /** How many items came before. */
  readonly before: Value;
}

/** Visits any list of numbers in one loop, and gives its length. */
export function forEachKept(runtime: Runtime, list: List, visit: (kept: Kept) => void): Value {
  const { b } = runtime;
  const present = (length: Value, { first }: Group): Value => b.i32(1).shl(length.sub(first).min(LANES)).sub(1);
  if (!(list instanceof Filtered)) {
    const items = asItems(runtime, list);
    forEachGroup(items.length, (group) => {
      const lanes = group.read(items);
      visit({
        lanes,
        kept: present(items.length, group),
        zeroed: group.clip(lanes, items.length),
        before: group.first,
      });
    });
    return items.length;
  }
  const { site, items, bits, expected } = list;
  const mismatches = bits.length.ne(bitmapLength(items.length));
  const length = lengthUnless(
    site,
    mismatches,
    "needs a bitmap of exactly one byte for every eight items",
    items.length,
  );
  const [count, spare] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  forEachGroup(length, (group) => {
    const [lanes, mask] = [group.read(items), group.read(bits)];
    const kept = mask.bitmask();
    visit({ lanes, kept, zeroed: b.select(mask, lanes, 0), before: count.get() });
    count.set(count.get().add(kept.unary("popcnt")));
    spare.set(kept.and(present(length, group).not()));
  });
  const found = lengthUnless(site, spare.get().ne(0), "is given a bitmap with a bit set past the list", count.get());
  if (!expected) return found;
  const miscounted = mismatches.not().and(count.get().ne(expected.to("i32")));
  return lengthUnless(site, miscounted, "is given a count that is not the number of set bits", found);
}

import { rangeOfElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { general } from "../../storage/column-kernels.ts";
import { hashOf } from "../../storage/compare.ts";
import { type Datum, decode, loadDatum, present, type Staged } from "../../storage/datum.ts";
import { type Layout, layoutKey } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory.ts";
import { kernel } from "../../storage/runtime.ts";
import { readValue } from "../../storage/values.ts";
import { type Range, rangeContains, type SqlType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Expr } from "../../expr/expr.ts";
import type { BuildSide } from "../join/build-side.ts";

/** The values that a join has stored for one key, in the form that is cheapest to test. `count` may be approximate. */
export type KeySet = { readonly count: number; readonly range?: Range | undefined } & (
  | { readonly method: "in"; readonly values: readonly SqlValue[] }
  /** Any integer in the range. */
  | { readonly method: "range"; readonly range: Range }
  /** A bit for each integer in the range. */
  | { readonly method: "bitmap"; readonly range: Range; readonly bits: Address }
  /** Each value sets two bits in one of `2 ** wordBits` words, so a few others get through. */
  | { readonly method: "bloom"; readonly bits: Address; readonly wordBits: number }
);

/** So few values are compared one by one, on lanes. */
const MOST_LISTED = 8;
/** A bitmap is taken if it is this small, or has at most this many bits for each row. */
const SMALL_BITMAP = 2 ** 23;
const BITMAP_BITS_PER_ROW = 64;
const BLOOM_BITS_PER_ROW = 16;

export function collectKeys(side: BuildSide, key: Expr): KeySet {
  const { context, rowCount } = side;
  const field = new Field(side, key);
  if (rowCount <= MOST_LISTED) {
    const values = [...new Set(field.values(key.type))].filter((value) => value !== null);
    return { method: "in", values, count: values.length };
  }
  const range = field.isInteger ? rangeOf(field) : undefined;
  if (range && range.min > range.max) return { method: "in", values: [], count: 0 };
  const span = range ? Number(range.max - range.min) + 1 : Infinity;
  if (range && span <= Math.max(SMALL_BITMAP, BITMAP_BITS_PER_ROW * rowCount)) {
    const bits = context.allocateZeroed(4 * Math.ceil(span / 32));
    const count = field.visit("bitmap", bits, range.min, (value, words, min) =>
      setBits(...bitmapPlace(words, (value as Exact).to("i64").sub(min).to("i32"))),
    );
    return count === span ? { method: "range", range, count } : { method: "bitmap", range, bits, count };
  }
  const wordBits = Math.ceil(Math.log2((BLOOM_BITS_PER_ROW * rowCount) / 32));
  const bits = context.allocateZeroed(4 * 2 ** wordBits);
  const count = field.visit("bloom", bits, BigInt(64 - wordBits), (value, words, shift) =>
    setBits(...bloomPlace(words, shift.to("i32"), value)),
  );
  return { method: "bloom", range, bits, wordBits, count };
}

/** The least and greatest key alone, if they are integers. */
export function collectRange(side: BuildSide, key: Expr): KeySet | undefined {
  const field = new Field(side, key);
  const range = field.isInteger ? rangeOf(field) : undefined;
  return range && range.min <= range.max ? { method: "range", range, count: side.rowCount } : undefined;
}

/** The address of a word, and the bits of it that stand for a value. */
export type BitPlace = readonly [word: Value, mask: Value];

export function bitmapPlace(words: Value, offset: Value): BitPlace {
  return [words.at(offset.shr(5), 4), words.b.i32(1).shl(offset)];
}

export function bloomPlace(words: Value, shift: Value, value: Staged): BitPlace {
  const hash = hashOf([present(words.b, value)]);
  const bit = (from: number): Value => words.b.i32(1).shl(hash.shr(from).to("i32"));
  return [words.at(hash.shr(shift), 4), bit(32).or(bit(37))];
}

/** Gives 1 if they were not all set. */
function setBits(word: Value, mask: Value): Value {
  const before = word.load("i32");
  word.store(before.or(mask));
  return before.and(mask).ne(mask).to("i32");
}

/** Empty if every key is NULL. */
function rangeOf(field: Field): Range {
  const { heap, arena } = field.side.context;
  const [bounds, widest] = [heap.allocate(arena, 16), rangeOfElement("i64")];
  heap.view.setBigInt64(bounds, widest.max, true);
  heap.view.setBigInt64(bounds + 8, widest.min, true);
  field.visit("bounds", bounds, 0n, (value, at) => {
    const integer = (value as Exact).to("i64");
    at.b.if(integer.lt(at.load("i64")), () => at.store(integer));
    at.b.if(integer.gt(at.load("i64", 8)), () => at.store(integer, 8));
    return at.b.i32(0);
  });
  return { min: heap.view.getBigInt64(bounds, true), max: heap.view.getBigInt64(bounds + 8, true) };
}

/** A key in the rows of a build side. Its kernels are given its place and base, so that they serve every query. */
class Field {
  readonly side: BuildSide;
  /** It fits 64 bits. */
  readonly isInteger: boolean;
  private readonly layout: Layout;
  private readonly offsets: { readonly data: number; readonly validity: number };

  constructor(side: BuildSide, key: Expr) {
    const field = side.fieldOf(key);
    const layout = side.format.layouts[field]!;
    [this.side, this.layout, this.offsets] = [
      side,
      layout,
      { data: side.format.offsets[field]!, validity: side.format.validityOffsets[field] ?? 0 },
    ];
    this.isInteger = layout.kind === "exact" && rangeContains(rangeOfElement("i64"), layout.range);
  }

  values(type: SqlType): SqlValue[] {
    const { side, layout, offsets } = this;
    return side.parts.flatMap(({ columns: [rows], from, to }) =>
      Array.from({ length: to - from }, (_, i) => {
        const row = rows!.data + (from + i) * side.format.bytes;
        return readValue(
          side.context.heap,
          type,
          layout,
          { data: row + offsets.data, validity: row + offsets.validity },
          0,
        );
      }),
    );
  }

  /** Sums what `use` gives for each value that is not NULL. `name` stands for `use`, which gets the two arguments too. */
  visit(
    name: string,
    state: Address,
    argument: bigint,
    use: (value: Staged, state: Value, argument: Value) => Value,
  ): number {
    const { side, layout: stored, offsets, isInteger } = this;
    const base = stored.kind === "exact" && isInteger ? stored.base : 0n;
    const layout = general(stored.kind === "exact" ? { ...stored, base: stored.base - base } : stored);
    const visitRows = kernel(
      side.context.heap,
      `keys_to_${name}_${layoutKey(layout)}${isInteger ? "_integer" : ""}`,
      ["ptr", "ptr", "ptr", "i32", "i32", "i64", "ptr", "i64"],
      (b, data, validity, entries, count, stride, addend, ...given) => {
        const sum = b.variable(b.i32(0));
        b.for(0, count, (row) => {
          const place = { data: data.add(row.mul(stride)), validity: validity.add(row.mul(stride)), entries };
          const { value, valid }: Datum = decode(loadDatum(layout, place));
          const key = isInteger ? Exact.of((value as Exact).to("i64").add(addend)) : value;
          b.if(valid, () => sum.set(sum.get().add(use(key, ...given))));
        });
        return [sum.get()];
      },
    );
    const entries = stored.kind === "dictionary" ? stored.shared!.entries : 0;
    const { bytes } = side.format;
    return side.parts.reduce((sum, { columns: [rows], from, to }) => {
      const first = rows!.data + from * bytes;
      return (
        sum +
        visitRows(first + offsets.data, first + offsets.validity, entries, to - from, bytes, base, state, argument)
      );
    }, 0);
  }
}

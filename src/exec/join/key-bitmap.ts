import type { Expr } from "../../expr/expr.ts";
import type { Reach } from "../../jit/cost/facts.ts";
import { rangeOfElement } from "../../jit/element.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { type Range, rangeUnion } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import type { BuildSide } from "./build-side.ts";
import { fitsI64, MIN_PARALLEL_ROWS, setBits, visitRows } from "./row-passes.ts";

/** A bitmap is made if it is this small, or has at most this many bits for each row. */
const SMALL_BITMAP = 2 ** 23;
const BITS_PER_ROW = 64;
const MAX_BITS = 2 ** 30;
/** Many rows that fill their column's range this well are not worth a pass to narrow it. */
const DENSE_BITS_PER_ROW = 8;

/** Setting a bit atomically takes this many times as long. */
const ATOMIC_SLOWDOWN = 6;
/** So each worker sets those of a copy, if there are this many rows for each word that has to be merged. */
const ROWS_PER_COPIED_WORD = 4;

/** What is known of an integer key of a build side. Keys that are too far apart have no bitmap. */
export interface IntegerKeys {
  readonly range: Range;
  readonly bitmap: KeyBitmap | undefined;
}

/** Undefined unless the key is an integer of up to 64 bits. */
export async function findIntegerKeys(side: BuildSide, key: Expr): Promise<IntegerKeys | undefined> {
  const { rowCount, context } = side;
  const layout = side.layoutOf(key);
  if (!fitsI64(layout)) return undefined;
  const isDense = rowCount >= MIN_PARALLEL_ROWS && spanOf(layout.range) <= DENSE_BITS_PER_ROW * rowCount;
  const range = isDense || context.mode === "compile" ? layout.range : await boundsOf(side, key);
  const fits = spanOf(range) <= Math.min(MAX_BITS, Math.max(SMALL_BITMAP, BITS_PER_ROW * rowCount));
  return { range, bitmap: fits ? await KeyBitmap.of(side, key, range) : undefined };
}

function spanOf({ min, max }: Range): number {
  return Number(max - min) + 1;
}

/** Any one integer, if every key is NULL. */
async function boundsOf(side: BuildSide, key: Expr): Promise<Range> {
  const widest = rangeOfElement("i64");
  const { count, valuesOf } = await visitRows(side, {
    name: "find_bounds",
    fields: [key],
    args: { min: widest.max, max: widest.min },
    visit({ b, fields, cell }) {
      const { value, valid } = fields[0] as Datum<Exact>;
      const integer = value.to("i64");
      b.if(valid.and(integer.lt(cell("min").load("i64"))), () => cell("min").store(integer));
      b.if(valid.and(integer.gt(cell("max").load("i64"))), () => cell("max").store(integer));
      return valid;
    },
  });
  if (count === 0) return { min: 0n, max: 0n };
  const maxima = valuesOf("max");
  return valuesOf("min")
    .map((min, worker) => ({ min, max: maxima[worker]! }))
    .reduce(rangeUnion);
}

/**
 * A bit for each integer in a range, which is set if a stored row has it as its key. A key's _offset_ is its distance
 * from the least, or `span` if it is outside the range or NULL. That bit is never set, so a test needs no branch.
 */
export class KeyBitmap {
  readonly range: Range;
  readonly span: number;
  readonly bits: Address;
  /** For each 64 bits, how many are set before them. */
  readonly ranks: Address;
  /** How many bits are set, and how many rows have a key that is not NULL. */
  count = 0;
  rowCount = 0;

  private readonly heap: Heap;

  static async of(side: BuildSide, key: Expr, range: Range): Promise<KeyBitmap> {
    const bitmap = new KeyBitmap(side, range, await side.allocateZeroed(8 * wordsFor(spanOf(range))));
    const { bits, ranks, span } = bitmap;
    const { heap, settings, mode } = side.context;
    const words = wordsFor(span);
    const hasCopies =
      mode !== "compile" &&
      side.rowCount >= Math.max(MIN_PARALLEL_ROWS, ROWS_PER_COPIED_WORD * words * (settings.threads - 1));
    const copies: Address[] = [];
    while (hasCopies && copies.length + 1 < settings.threads) copies.push(await side.allocateZeroed(8 * words));
    const { count } = await visitRows(side, {
      name: "set_bits",
      fields: [key],
      args: { bits: hasCopies ? [bits, ...copies] : bits, min: range.min },
      isSerial: !hasCopies && settings.threads < ATOMIC_SLOWDOWN,
      target: { bytes: span / 8, isIndexedByKey: true },
      visit({ b, fields, argument, isShared }) {
        const { value, valid } = fields[0] as Datum<Exact>;
        const offset = value.to("u32").sub(argument("min", "u32"));
        const word = argument("bits", "ptr").at(offset.shr(5), 4).note("target");
        b.if(valid, () => setBits(word, b.i32(1).shl(offset), isShared && !hasCopies));
        return valid;
      },
    });
    if (mode === "compile") return bitmap;
    for (const copy of copies) {
      mergeBits(heap, bits, copy, words);
      heap.free(copy);
    }
    bitmap.count = rankBits(heap, bits, ranks, words);
    bitmap.rowCount = count;
    return bitmap;
  }

  private constructor({ context }: BuildSide, range: Range, bits: Address) {
    this.heap = context.heap;
    this.range = range;
    this.span = spanOf(range);
    this.bits = bits;
    this.ranks = context.heap.allocate(context.arena, context.mode === "compile" ? 0 : 4 * wordsFor(this.span));
  }

  /** Every integer in the range is a key. */
  get isFull(): boolean {
    return this.count === this.span;
  }

  /** To within a word at either end. */
  mayHaveKeyWithin({ min, max }: Range): boolean {
    const words = wordsFor(this.span);
    const wordOf = (value: bigint): number => Math.floor(Number(value - this.range.min) / 64);
    const keysBefore = (word: number): number =>
      word < words ? this.heap.word(this.ranks + 4 * Math.max(0, word)) : this.count;
    return keysBefore(wordOf(max) + 1) > keysBefore(wordOf(min));
  }

  /** Whether the distances of values in `range` from the least key can be taken in 32 bits. */
  isNear(range: Range): boolean {
    return spanOf(rangeUnion(range, this.range)) <= 2 ** 32;
  }

  /** Returns how the primitives of a pipeline find the offset of a row's key. */
  offsets({ frame }: Pipeline, key: Expr): (row: Row) => Value {
    const least = frame.reserve(8, (heap, at) => heap.view.setBigInt64(at, this.range.min, true));
    const span = frame.argument(this.span);
    return (row) => {
      const { b, base } = row.stage;
      const { value, valid } = row.datum(key) as Datum<Exact>;
      const element = this.isNear(value.range) ? "u32" : "u64";
      const outside = base.loadInvariant("u32", span);
      const offset = value.to(element).sub(base.loadInvariant(element, least)).min(outside.to(element));
      return b.select(valid.and(value.within(rangeOfElement("i64"))), offset.to("u32"), outside);
    };
  }

  /** Returns how they test it. */
  test(pipeline: Pipeline, key: Expr): (row: Row) => Value {
    const offsetOf = this.offsets(pipeline, key);
    const slot = pipeline.frame.argument(this.isFull ? this.span : this.bits);
    return (row) => {
      const { stage } = row;
      if (this.isFull) return offsetOf(row).lt(stage.i32(slot).to("u32"));
      stage.b.requireScalar(row.lanes, "a table lookup");
      const offset = offsetOf(row);
      const word = stage.pointer(slot).at(offset.shr(5), 4);
      stage.note(word, "bitmap", reachByKey(pipeline, row, key, this.bits, this.span / 8));
      return word.loadInvariant("u32").shr(offset).and(1).asBool();
    };
  }
}

function mergeBits(heap: Heap, into: Address, from: Address, words: number): void {
  kernel(heap, "merge_bits", ["ptr", "ptr", "i32"], (b, target, source, bytes) =>
    b.for(
      0,
      bytes,
      (at) =>
        target.add(at).store(
          target
            .add(at)
            .load("u64", 0, 2)
            .or(source.add(at).load("u64", 0, 2)),
        ),
      16,
    ),
  )(into, from, 8 * words);
}

/** Gives the number of bits that are set. */
function rankBits(heap: Heap, bits: Address, ranks: Address, words: number): number {
  return kernel(heap, "rank_bits", ["ptr", "ptr", "i32"], (b, first, before, count) => {
    const total = b.variable(b.i32(0));
    b.for(0, count, (i) => {
      before.at(i, 4).store(total.get());
      total.set(total.get().add(first.gather("u64", i).unary("popcnt").to("i32")));
    });
    return [total.get()];
  })(bits, ranks, words);
}

function wordsFor(span: number): number {
  return Math.floor(span / 64) + 1;
}

/** The place of a key among those in a bitmap, from 1, or 0 if its bit is not set. */
export function rankOf(bits: Value, ranks: Value, offset: Value): Value {
  const upToKey = bits.at(offset.shr(6), 8).loadInvariant("i64").shl(offset.xor(63));
  const rank = ranks.at(offset.shr(6), 4).loadInvariant("i32").add(upToKey.unary("popcnt").to("i32"));
  return bits.b.select(upToKey.lt(0), rank, 0);
}

/** For the cost model: keys that come in order sweep once across whatever they index. */
export function reachByKey(pipeline: Pipeline, row: Row, key: Expr, array: Address, bytes: number): () => Reach {
  return () => ({
    bytes,
    stride: pipeline.ascends(key) ? bytes / pipeline.rowCounts.of(row.rows) : Infinity,
    key: `${array}`,
  });
}

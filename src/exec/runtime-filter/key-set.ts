import type { Expr } from "../../expr/expr.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { present, type Staged } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { readValue } from "../../storage/values.ts";
import type { Range } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { BuildSide } from "../join/build-side.ts";
import type { KeyBitmap } from "../join/key-bitmap.ts";
import { setBits, visitRows } from "../join/row-passes.ts";

/** The values that a join has stored for one key, in the form that is cheapest to test. `count` may be approximate. */
export type KeySet = { readonly count: number; readonly range?: Range | undefined } & (
  | { readonly method: "in"; readonly values: readonly SqlValue[] }
  /** Unless it `isExact`, some integers in the range are not keys. */
  | { readonly method: "range"; readonly range: Range; readonly isExact: boolean }
  | { readonly method: "bitmap"; readonly range: Range; readonly bitmap: KeyBitmap }
  /** Each value sets two bits in one of `2 ** wordBits` words, so a few others get through. */
  | { readonly method: "bloom"; readonly bits: Address; readonly wordBits: number }
);

/** So few values are compared one by one, on lanes. */
const MAX_LISTED = 8;
const BLOOM_BITS_PER_ROW = 16;

/** Undefined if only a Bloom filter would do, and none is wanted. */
export async function collectKeys(side: BuildSide, key: Expr, wantsBloom: boolean): Promise<KeySet | undefined> {
  if (side.rowCount <= MAX_LISTED) {
    const values = [...new Set(valuesOf(side, key))].filter((value) => value !== null);
    return { method: "in", values, count: values.length };
  }
  const { range, bitmap } = (await side.integerKeys(key)) ?? {};
  if (bitmap) {
    const common = { range: bitmap.range, count: bitmap.count };
    return bitmap.isFull ? { method: "range", isExact: true, ...common } : { method: "bitmap", bitmap, ...common };
  }
  if (wantsBloom) return { ...(await bloomFilterOf(side, key)), range };
  return range && { method: "range", range, count: side.rowCount, isExact: false };
}

function valuesOf(side: BuildSide, key: Expr): SqlValue[] {
  const { format, context } = side;
  const field = side.fieldOf(key);
  return side.rowAddresses().map((row) => {
    const place = { data: row + format.offsets[field]!, validity: row + (format.validityOffsets[field] ?? 0) };
    return readValue(context.heap, key.type, format.layouts[field]!, place, 0);
  });
}

async function bloomFilterOf(side: BuildSide, key: Expr): Promise<KeySet & { method: "bloom" }> {
  const wordBits = Math.ceil(Math.log2((BLOOM_BITS_PER_ROW * side.rowCount) / 32));
  const bits = await side.allocateZeroed(4 * 2 ** wordBits);
  const { count } = await visitRows(side, {
    name: "insert_bloom",
    fields: [key],
    args: { bits, shift: 64 - wordBits },
    target: { bytes: 4 * 2 ** wordBits, isIndexedByKey: false },
    visit({ b, fields: [field], argument, isShared }) {
      const [word, mask] = bloomPlace(argument("bits", "ptr"), argument("shift", "i32"), field!.value);
      const isNew = field!.valid.and(word.note("target").load("i32").and(mask).ne(mask));
      b.if(isNew, () => setBits(word, mask, isShared));
      return isNew;
    },
  });
  return { method: "bloom", bits, wordBits, count };
}

/** The address of a word, and the bits of it that stand for a value. */
export function bloomPlace(words: Value, shift: Value, value: Staged): [word: Value, mask: Value] {
  const hash = hashOf([present(words.b, value)]);
  const bit = (from: number): Value => words.b.i32(1).shl(hash.shr(from).to("i32"));
  return [words.at(hash.shr(shift), 4), bit(32).or(bit(37))];
}

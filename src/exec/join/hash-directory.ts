import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { arrayAt, forEachSlice, numberIn } from "../pipeline/slices.ts";
import type { BuildSide } from "./build-side.ts";
import { MIN_PARALLEL_ROWS } from "./row-passes.ts";

/** An entry has the first row of a key's chain, and the key's hash. It is zeros while it is free. */
export const Entry = { head: 0, hash: 4, bytes: 8 } as const;

/**
 * A bit for each value of the high `bitmapBits` of a hash, set if a directory has such a hash. Its entries are nearly in
 * the order of their hashes, so this misses no cache, and workers write apart.
 */
export async function bitmapOfHashes(
  side: BuildSide,
  directory: Address,
  entryBits: number,
  bitmapBits: number,
): Promise<Address> {
  const { context, plan, rowCount } = side;
  const bitmap = await side.allocateZeroed(2 ** bitmapBits / 8);
  const [entries, entryShift, bitShift] = [2 ** entryBits, 32 - entryBits, 32 - bitmapBits];
  if (context.mode === "compile") return bitmap;
  if (rowCount < MIN_PARALLEL_ROWS) {
    const run = kernel(context.heap, "set_hash_bits", ["ptr", "ptr", "i32", "i32", "i32", "i32"], setHashBits);
    run(directory, bitmap, entryShift, bitShift, 0, entries);
  } else {
    await forEachSlice({ context, node: plan }, "set_hash_bits", entries, (stage, { start, end }) => {
      const shifts = [numberIn(stage, entryShift), numberIn(stage, bitShift)] as const;
      setHashBits(stage.b, arrayAt(stage, directory), arrayAt(stage, bitmap), ...shifts, start, end);
    });
  }
  return bitmap;
}

/** For the hashes whose own entries are those from `start` to `end`. Collisions have pushed some of them past it. */
function setHashBits(
  b: Builder,
  directory: Value,
  bitmap: Value,
  entryShift: Value,
  bitShift: Value,
  start: Value,
  end: Value,
): void {
  const entryAt = (place: Value): Value => directory.at(place, Entry.bytes).load("u64");
  const firstBit = start.to("u32").shl(entryShift.sub(bitShift));
  const setBitOf = (entry: Value): void => {
    const hash = entry.shr(32).to("u32");
    const isOwn = entry.ne(0).and(hash.shr(entryShift).sub(start.to("u32")).lt(end.sub(start).to("u32")));
    const bit = b.select(isOwn, hash.shr(bitShift), firstBit);
    const word = bitmap.at(bit.shr(5), 4);
    word.store(word.load("i32").or(isOwn.to("i32").shl(bit)));
  };
  b.for(start, end, (place) => setBitOf(entryAt(place)));
  const past = b.variable(end.to("u32"));
  const nextEntry = (): Value => entryAt(past.get().and(b.constant("u32", -1).shr(entryShift)));
  b.while(
    () => nextEntry().ne(0),
    () => {
      setBitOf(nextEntry());
      past.set(past.get().add(1));
    },
  );
}

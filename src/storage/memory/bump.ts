import { declareImport } from "../../jit/routine.ts";
import type { Operand, Value } from "../../jit/value.ts";
import type { Arena, Heap } from "./heap.ts";
import type { Address } from "./memory.ts";

/**
 * A bump allocator is this many bytes of one thread's state, from which generated code takes small pieces without a
 * lock. It starts as zeros but for its arena, and calls the host only for a new block.
 */
export const BUMP_BYTES = 24;
const CURSOR = 0;
const END = 4;
const BLOCK = 8;
export const BUMP_ARENA = 12;
const REUSED = 16;
/** The size of its first block, for one that is expected to take much. */
export const BUMP_FIRST_BLOCK = 20;

// A block starts with the address of the block before it, and the end of that block's used part.
const BLOCK_HEADER_BYTES = 16;
const FIRST_BLOCK_BYTES = 1024;
const LARGE_BLOCK_BYTES = 256 * 1024;

const refill = declareImport("refill", ["ptr", "u32"], ["ptr"]);

/** Takes `bytes` bytes, which are not aligned unless every size is. */
export function bumpAllocate(bump: Value, bytes: Operand): Value {
  return bumpAllocateIf(bump, bytes, bump.b.bool(true));
}

/** Gives where the bytes would be, and takes them only if `isWanted`, without a branch on that. */
export function bumpAllocateIf(bump: Value, bytes: Operand, isWanted: Value): Value {
  const { b } = bump;
  const size = typeof bytes === "object" ? bytes.to("u32") : b.constant("u32", bytes);
  const start = b.variable(bump.load("ptr", CURSOR));
  const room = bump.load("ptr", END).sub(start.get()).to("u32");
  b.if(size.gt(room).note("rare"), () => start.set(refill(b, bump, size)[0]));
  bump.store(start.get().add(b.select(isWanted, size, 0)), CURSOR);
  return start.get();
}

/** Forgets what was taken, and takes from the start of the latest block again. */
export function bumpReset(bump: Value): void {
  const block = bump.load("ptr", BLOCK);
  bump.b.if(block.ne(0), () => bump.store(block.add(BLOCK_HEADER_BYTES), CURSOR));
  bump.store(bump.b.i32(1), REUSED);
}

/** `bumpReset` for JavaScript. */
export function resetBump(heap: Heap, bump: Address): void {
  const block = heap.word(bump + BLOCK);
  if (block) heap.setWord(bump + CURSOR, block + BLOCK_HEADER_BYTES);
  heap.setWord(bump + REUSED, 1);
}

/** The host's side of `bumpAllocate`. */
export function refillBump(heap: Heap, bump: Address, bytes: number): Address {
  const previous = heap.word(bump + BLOCK);
  const doubled = previous
    ? 2 * (heap.word(bump + END) - previous)
    : Math.max(FIRST_BLOCK_BYTES, heap.word(bump + BUMP_FIRST_BLOCK));
  // One that is reused keeps doubling, until a single block holds all that is taken between resets.
  const usual = heap.word(bump + REUSED) ? doubled : Math.min(doubled, LARGE_BLOCK_BYTES);
  const size = Math.max(usual, BLOCK_HEADER_BYTES + bytes);
  const block = heap.allocate(heap.word(bump + BUMP_ARENA), size);
  heap.setWord(block, previous);
  heap.setWord(block + 4, heap.word(bump + CURSOR));
  heap.setWord(bump + BLOCK, block);
  heap.setWord(bump + END, block + size);
  return block + BLOCK_HEADER_BYTES;
}

export function initialiseBump(heap: Heap, bump: Address, arena: Arena): void {
  heap.words.fill(0, bump >>> 2, (bump + BUMP_BYTES) >>> 2);
  heap.setWord(bump + BUMP_ARENA, arena);
}

/** All that has been taken, oldest first. */
export function bumpExtents(heap: Heap, bump: Address): { start: Address; end: Address }[] {
  const extents = [];
  let end = heap.word(bump + CURSOR);
  for (let block = heap.word(bump + BLOCK); block; block = heap.word(block)) {
    extents.push({ start: block + BLOCK_HEADER_BYTES, end });
    end = heap.word(block + 4);
  }
  return extents.reverse();
}

/** Gives its blocks back before its arena does. */
export function freeBump(heap: Heap, bump: Address): void {
  const extents = bumpExtents(heap, bump);
  for (const { start } of extents) heap.free(start - BLOCK_HEADER_BYTES);
  initialiseBump(heap, bump, heap.word(bump + BUMP_ARENA));
}

/** `bumpAllocate` for JavaScript. */
export function takeFromBump(heap: Heap, bump: Address, bytes: number): Address {
  const cursor = heap.word(bump + CURSOR);
  const start = bytes > heap.word(bump + END) - cursor ? refillBump(heap, bump, bytes) : cursor;
  heap.setWord(bump + CURSOR, start + bytes);
  return start;
}

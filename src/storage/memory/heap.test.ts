import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "./heap.ts";
import { createMemory } from "./memory.ts";
import { copyBytes, fillBytes } from "./runtime.ts";

function newHeap(limit, shared = true) {
  const heap = new Heap(createMemory(shared));
  heap.limit = limit;
  return heap;
}

test.each([true, false])("blocks never overlap, and all memory comes back (shared: %s)", (shared) => {
  const heap = newHeap(2 ** 28, shared);
  const step = fc.record({
    arena: fc.nat(2),
    bytes: fc.oneof(fc.nat(300), fc.nat(400_000)),
    frees: fc.option(fc.nat()),
  });
  const firstAddresses = new Set();
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      const arenas = [0, 1, 2].map(() => heap.createArena());
      firstAddresses.add(arenas[0]);
      const blocks = [];
      steps.forEach(({ arena, bytes, frees }, mark) => {
        if (frees !== null && frees % 2 && blocks.length > 0) heap.free(blocks.splice(frees % blocks.length, 1)[0].at);
        blocks.push({ at: heap.allocate(arenas[arena], bytes), bytes, mark });
        fillBytes(heap, blocks.at(-1).at, mark, bytes);
      });
      for (const { at, bytes, mark } of blocks)
        expect(Buffer.alloc(bytes, mark).equals(heap.read(at, bytes))).toBe(true);
      for (const arena of arenas) heap.release(arena);
      expect(heap.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(firstAddresses.size).toBe(1);
});

test("an allocation evicts the longest-idle cache entries, and never a pinned one", () => {
  const heap = newHeap(4.5 * 2 ** 20);
  const own = heap.createArena();
  const first = heap.allocate(own, 12);
  const slots = [first, first + 4, first + 8];
  for (const slot of slots) {
    const arena = heap.createArena();
    heap.setWord(slot, 0);
    heap.publish(slot, arena, heap.allocate(arena, 2 ** 20));
  }
  heap.unpin(slots[2]);
  heap.unpin(slots[1]);
  const cached = () => slots.map((slot) => heap.word(slot) !== 0);

  expect(() => heap.allocate(own, 4 * 2 ** 20)).toThrow("Out of memory");
  expect(cached()).toEqual([true, true, true]);
  heap.allocate(own, 2 * 2 ** 20);
  expect(cached()).toEqual([true, true, false]);
});

test("addresses past 2 GiB work, and another thread's view follows the growth", () => {
  const heap = newHeap(2 ** 32);
  const other = new Heap(heap.wasm);
  const arena = heap.createArena();
  heap.allocate(arena, 3 * 2 ** 30);
  const block = heap.allocate(arena, 64);
  expect(block).toBeGreaterThan(2 ** 31);
  other.write(block, Uint8Array.of(1, 2, 3));
  copyBytes(other, block + 3, block, 3);
  expect([...heap.read(block, 6)]).toEqual([1, 2, 3, 1, 2, 3]);
  expect(() => heap.allocate(arena, 2 ** 30)).toThrow("Out of memory");
  expect(() => heap.allocate(arena, 2 ** 50)).toThrow("Out of memory");
});

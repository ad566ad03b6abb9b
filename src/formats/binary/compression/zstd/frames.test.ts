import { compress, init } from "@bokuweb/zstd-wasm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../../../../storage/memory/heap.ts";
import { createMemory } from "../../../../storage/memory/memory.ts";
import { CorruptData } from "../../errors.ts";
import { Workspace } from "../../workspace.ts";
import { unzstd } from "./frames.ts";

await init();
const heap = new Heap(createMemory(true));
heap.limit = 2 ** 28;
const [OVERRUN, FENCE] = [80, 4096];

/** It also requires that nothing around the room be written. */
function decompress(bytes, size) {
  const arena = heap.createArena();
  const from = heap.allocate(arena, size + 2 * FENCE) + FENCE;
  const fences = () => [
    heap.bytes.subarray(from - FENCE, from),
    heap.bytes.subarray(from + size + OVERRUN, from + size + FENCE),
  ];
  for (const fence of fences()) fence.fill(0xa5);
  try {
    return Buffer.from(heap.read(from, unzstd(new Workspace(heap, arena), bytes, { from, to: from + size }) - from));
  } finally {
    expect(fences().every((fence) => fence.every((byte) => byte === 0xa5))).toBe(true);
    heap.release(arena);
  }
}

/** Bytes of a skewed alphabet, some of which repeat what came before. */
function content({ size, symbols, repeats, longest, seed }) {
  const random = (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
  const bytes = Buffer.alloc(size);
  for (let at = 0, distance = 1; at < size;) {
    if (at === 0 || random(100) >= repeats) bytes[at++] = symbols > 256 ? random(256) : random(1 + random(symbols));
    else {
      if (random(3) === 0) distance = 1 + random(Math.min(at, 2 ** random(20)));
      for (const end = Math.min(size, at + random(longest)); at < end; at++) bytes[at] = bytes[at - distance];
    }
  }
  return bytes;
}

const frames = (...sizes) =>
  fc
    .record({
      size: fc.constantFrom(...sizes),
      symbols: fc.constantFrom(1, 2, 9, 60, 256, Infinity),
      repeats: fc.constantFrom(0, 1, 20, 95),
      longest: fc.constantFrom(5, 20, 300, 100_000),
      seed: fc.nat(),
      level: fc.constantFrom(-3, 1, 3, 7, 16),
    })
    .map((shape) => ({ plain: content(shape), packed: Buffer.from(compress(content(shape), shape.level)) }));

const numRuns = Number(process.env.X128_FUZZ_ROUNDS ?? 150);

test("gives back what the reference library compresses", () => {
  const property = fc.property(frames(0, 1, 30, 255, 300, 1100, 20_000, 70_000, 300_000), ({ plain, packed }) =>
    decompress(packed, plain.length).equals(plain),
  );
  fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
});

test("a damaged frame is refused or stays within its room", () => {
  const flips = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })), { minLength: 20, maxLength: 20 });
  const property = fc.property(frames(300, 5000), flips, ({ plain, packed }, changes) => {
    expect(() => decompress(packed, plain.length - 1)).toThrow(CorruptData);
    for (const [i, [at, bits]] of changes.entries()) {
      // Half are among the headers and tables.
      const damaged = Buffer.from(packed);
      damaged[at % Math.min(packed.length, i % 2 ? 48 : Infinity)] ^= bits;
      try {
        decompress(damaged, plain.length);
      } catch (error) {
        if (!(error instanceof CorruptData)) throw error;
      }
      expect(() => decompress(packed.subarray(0, at % packed.length), plain.length)).toThrow(CorruptData);
    }
  });
  fc.assert(property, { seed: 2, numRuns: numRuns / 3, endOnFailure: true });
});

test("reads frames that are streamed, checked, skippable and several", () => {
  const text = "A frame that does not say its size, and ends in a checksum of its content.";
  const streamed = Buffer.from(
    "28b52ffd04580d020052040e14a0371d04d9bd9cddf694495afc7db58f4855ac01415ad38e983b1538901e726d682cd68bd5400f8463a28dc2f36cec95b34ede5484590801007d0405053d3af1aa",
    "hex",
  );
  const skippable = Buffer.from("5a2a4d18020000000102", "hex");
  expect(decompress(Buffer.concat([streamed, skippable, streamed]), 1000).toString()).toBe(text + text);
  streamed[streamed.length - 1] ^= 1;
  expect(() => decompress(streamed, 1000)).toThrow("checksum");
});

import { expect, test } from "vitest";
import { readBlobRanges } from "./blobs.ts";

const bytesOf = (size, seed) => Uint8Array.from({ length: size }, (_, i) => (i * 31 + (i >> 8) + seed) % 251);

test("reads that are asked for together each get their own bytes", async () => {
  const sizes = [0, 1, 5_000_000, 40_000, ...Array.from({ length: 70 }, (_, i) => 100 + i), 3_000_000];
  const reads = sizes.map(async (size, seed) => {
    const bytes = bytesOf(size, seed);
    const ranges = [
      { from: size >> 1, to: size },
      { from: size >> 3, to: size >> 2 },
      { from: size, to: size },
    ];
    const slices = await readBlobRanges(new Blob([bytes]), "f", ranges);
    return ranges.every(({ from, to }, i) => Buffer.compare(slices[i], bytes.subarray(from, to)) === 0);
  });
  expect(await Promise.all(reads)).toEqual(sizes.map(() => true));
});

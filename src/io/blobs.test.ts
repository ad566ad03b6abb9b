import { expect, test } from "vitest";
import { readBlob, readBlobRanges } from "./blobs.ts";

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

test("a Blob that comes short fails alone, and no other gets its neighbour's bytes", async () => {
  const blobs = [10, 20, 30].map((size) => new Blob([bytesOf(size, size)]));
  Object.defineProperty(blobs[0], "size", { value: 12 });
  const [short, ...others] = await Promise.allSettled(
    blobs.map((blob) => readBlobRanges(blob, "f", [{ from: 0, to: blob.size }])),
  );
  expect(short).toMatchObject({ reason: { code: "io" } });
  expect(others).toMatchObject([{ value: [bytesOf(20, 20)] }, { value: [bytesOf(30, 30)] }]);
});

test("bytes that are needed now go ahead of expected ones, and those that are no longer wanted are not read", async () => {
  const [blob, sliced] = [new Blob([new Uint8Array(9 << 20)]), []];
  blob.slice = (from, to) => (sliced.push(from >> 20), Blob.prototype.slice.call(blob, from, to));
  const [wanted, unwanted] = [new AbortController().signal, AbortSignal.abort()];
  const reads = Array.from({ length: 8 }, (_, i) =>
    readBlob(
      blob,
      "f",
      { from: i << 20, to: (i + 1) << 20 },
      { isUrgent: i === 7, signal: i === 4 ? unwanted : wanted },
    ),
  );
  await Promise.allSettled(reads);
  expect(sliced).toEqual([7, 0, 1, 2, 3, 5, 6]);
});

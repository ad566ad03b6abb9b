import { transfer } from "comlink";
import { sumOf } from "../types/collections.ts";
import { unwrap } from "../types/diagnostic.ts";
import { readBlobRanges } from "./blobs.ts";
import { type ByteRange, laidOut } from "./byte-range.ts";
import { readPath, readSpooled } from "./disk.ts";
import { network } from "./remote/link.ts";
import type { ByteSource } from "./source.ts";
import { borrowBuffer } from "./spare-buffers.ts";

/**
 * Reads ranges that lie within the source, all at once. The results may be views of shared memory: do not change them.
 * With `borrowed`, they may lie in a spare buffer, which is added to that list for the caller to return.
 */
export async function readRanges(
  source: ByteSource,
  ranges: readonly ByteRange[],
  borrowed?: ArrayBuffer[],
): Promise<Uint8Array[]> {
  if (source.kind === "bytes") return ranges.map(({ from, to }) => source.bytes.subarray(from, to));
  if (source.kind === "blob") return readBlobRanges(source.blob, source.name, ranges);
  const size = sumOf(ranges, ({ from, to }) => to - from);
  let buffer = borrowed ? borrowBuffer(size) : new ArrayBuffer(size);
  if (source.kind === "remote") {
    const plain = ranges.map(({ from, to }) => ({ from, to }));
    buffer = unwrap(await network().read(source.visit, source.identity, plain, transfer(buffer, [buffer])));
  }
  borrowed?.push(buffer);
  const pieces = laidOut(ranges, buffer);
  if (source.kind === "path") readPath(source, source.name, pieces);
  if (source.kind === "spooled") readSpooled(source, source.name, pieces);
  return pieces.map(({ bytes }) => bytes);
}

export async function readRange(source: ByteSource, from: number, to: number): Promise<Uint8Array> {
  return (await readRanges(source, [{ from, to }]))[0]!;
}

export async function blobOf(source: ByteSource): Promise<Blob> {
  // A Blob cannot be made of shared memory.
  return source.kind === "blob" ? source.blob : new Blob([(await readRange(source, 0, source.size)).slice()]);
}

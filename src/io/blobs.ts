import { QueryError } from "../types/diagnostic.ts";
import { type Need, readSlice } from "./blob-queue.ts";
import type { ByteRange } from "./byte-range.ts";

/** One more slice of a Blob costs about as much as this many unwanted bytes. */
export const BLOB_GAP_BYTES = 320 * 1024;
const MAX_JOINED_BYTES = 64 * 1024 * 1024;
/** A Blob of this size is read sooner than a slice of it is made. */
const SMALL_BYTES = 32 * 1024;

const probes = new WeakMap<File, Blob | undefined>();

/** Serves ranges that lie close together by one read. */
export async function readBlobRanges(blob: Blob, name: string, ranges: readonly ByteRange[]): Promise<Uint8Array[]> {
  const joined: { from: number; to: number }[] = blob.size <= SMALL_BYTES ? [{ from: 0, to: blob.size }] : [];
  const servedBy = new Map<ByteRange, number>();
  for (const range of ranges.toSorted((x, y) => x.from - y.from)) {
    const last = joined.at(-1);
    const joins = last && range.from <= last.to + BLOB_GAP_BYTES && range.to - last.from <= MAX_JOINED_BYTES;
    if (joins) last.to = Math.max(last.to, range.to);
    else joined.push({ ...range });
    servedBy.set(range, joined.length - 1);
  }
  const slices = await Promise.all(joined.map((range) => readBlob(blob, name, range)));
  return ranges.map((range) => {
    const index = servedBy.get(range)!;
    const start = joined[index]!.from;
    return slices[index]!.subarray(range.from - start, range.to - start);
  });
}

/** A picked file cannot be read again once it has changed, and only a read finds that out. */
export async function requireUnchanged(file: File, name: string): Promise<void> {
  // The first to ask has kept nothing of it, and so will read it.
  if (!probes.has(file)) return void probes.set(file, undefined);
  const probe = probes.get(file) ?? (file.size <= SMALL_BYTES ? file : file.slice(0, 1));
  probes.set(file, probe);
  await readBlob(probe, name, { from: 0, to: probe.size });
}

export async function readBlob(blob: Blob, name: string, range: ByteRange, need?: Need): Promise<Uint8Array> {
  try {
    return await readSlice(blob, range, need);
  } catch (error) {
    throw new QueryError({
      code: "io",
      message: `"${name}" can no longer be read: it may have changed or moved since it was added (${(error as Error).name}).`,
      hint: "Add the file again.",
    });
  }
}

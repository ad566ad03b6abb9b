import { sumOf } from "../types/collections.ts";
import { QueryError } from "../types/diagnostic.ts";
import type { ByteRange } from "./disk.ts";

/** One more slice of a Blob costs about as much as this many unwanted bytes. */
export const BLOB_GAP_BYTES = 160 * 1024;
const MAX_JOINED_BYTES = 64 * 1024 * 1024;
/** A Blob of this size is read sooner than a slice of it is made. */
const SMALL_BYTES = 32 * 1024;
const MAX_BATCH = { blobs: 64, bytes: 4 * 1024 * 1024 };

/** Blobs that are read as one, since each read sets up a pipe from another process. */
interface Batch {
  readonly blobs: Blob[];
  readonly bytes: Promise<ArrayBuffer>;
  size: number;
}

let openBatch: Batch | undefined;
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
  const slices = await Promise.all(
    joined.map(({ from, to }) => readBlob(to - from === blob.size ? blob : blob.slice(from, to), name)),
  );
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
  await readBlob(probe, name);
}

async function readBlob(blob: Blob, name: string): Promise<Uint8Array> {
  try {
    // The batch may have failed for another's sake.
    return await readInBatch(blob).catch(async () => new Uint8Array(await bytesOf([blob])));
  } catch (error) {
    throw new QueryError({
      code: "io",
      message: `"${name}" can no longer be read: it may have changed or moved since it was added (${(error as Error).name}).`,
      hint: "Add the file again.",
    });
  }
}

/** A batch takes the reads that are asked for in one turn, as those of a scan and of a folder's footers are. */
async function readInBatch(blob: Blob): Promise<Uint8Array> {
  if (!openBatch || openBatch.blobs.length === MAX_BATCH.blobs || openBatch.size + blob.size > MAX_BATCH.bytes) {
    const blobs: Blob[] = [];
    const read = (): Promise<ArrayBuffer> => {
      openBatch = undefined;
      return bytesOf(blobs);
    };
    openBatch = { blobs, bytes: Promise.resolve().then(read), size: 0 };
  }
  const { blobs, bytes, size: from } = openBatch;
  blobs.push(blob);
  openBatch.size += blob.size;
  return new Uint8Array(await bytes, from, blob.size);
}

/** One that came short would shift the bytes of those after it. */
async function bytesOf(blobs: Blob[]): Promise<ArrayBuffer> {
  const bytes = await (blobs.length > 1 ? new Blob(blobs) : blobs[0]!).arrayBuffer();
  if (bytes.byteLength !== sumOf(blobs, ({ size }) => size)) throw new RangeError();
  return bytes;
}

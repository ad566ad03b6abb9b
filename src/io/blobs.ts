import { QueryError } from "../types/diagnostic.ts";
import type { ByteRange } from "./disk.ts";

/** A read of a Blob costs most of a millisecond before its first byte, which is worth about this many unwanted bytes. */
export const BLOB_GAP_BYTES = 256 * 1024;
const MAX_JOINED_BYTES = 64 * 1024 * 1024;
/** Reads of up to this many bytes, of any Blobs, are made as one. */
const SMALL_BYTES = 32 * 1024;
const MAX_GATHERED = 64;

interface Gathered {
  readonly blobs: Blob[];
  readonly bytes: Promise<ArrayBuffer>;
  size: number;
}

let gathering: Gathered | undefined;
const firstBytes = new WeakMap<Blob, Blob>();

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
  // Even a slice is a call to another process.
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
  if (!firstBytes.has(file)) firstBytes.set(file, file.size <= SMALL_BYTES ? file : file.slice(0, 1));
  await readBlob(firstBytes.get(file)!, name);
}

async function readBlob(blob: Blob, name: string): Promise<Uint8Array> {
  const alone = (): Promise<ArrayBuffer> => blob.arrayBuffer();
  try {
    // A read that was shared may have failed for another's sake.
    return new Uint8Array(
      await (blob.size > 0 && blob.size <= SMALL_BYTES ? readWithOthers(blob).catch(alone) : alone()),
    );
  } catch (error) {
    throw new QueryError({
      code: "io",
      message: `"${name}" can no longer be read: it may have changed or moved since it was added (${(error as Error).name}).`,
      hint: "Add the file again.",
    });
  }
}

/** The files of a folder are opened side by side, so their reads come in the same turn. */
async function readWithOthers(blob: Blob): Promise<ArrayBuffer> {
  if (!gathering || gathering.blobs.length === MAX_GATHERED) {
    const blobs: Blob[] = [];
    const read = (): Promise<ArrayBuffer> => {
      gathering = undefined;
      return (blobs.length > 1 ? new Blob(blobs) : blobs[0]!).arrayBuffer();
    };
    gathering = { blobs, bytes: Promise.resolve().then(read), size: 0 };
  }
  const { blobs, bytes, size: from } = gathering;
  blobs.push(blob);
  gathering.size += blob.size;
  return (await bytes).slice(from, from + blob.size);
}

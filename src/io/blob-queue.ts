// A browser reads a Blob in another process. Each slice blocks this thread for a reply, and each read sets up a pipe. So
// slices are read in batches, a few at a time: the first bytes then come first, and can be decoded while the rest are read.

import { sumOf } from "../types/collections.ts";
import { type ByteRange, laidOut } from "./byte-range.ts";

const MAX_BATCH_SLICES = 64;
/** A reader's first batch is soon there, and its later ones, which double, cost less for each byte. */
const BATCH_BYTES = { first: 2 ** 22, most: 2 ** 24 };
const MAX_READERS = 3;

/** For bytes that are asked for before they are needed. Both may change while the read waits for its turn. */
export interface Need {
  readonly isUrgent: boolean;
  readonly signal: AbortSignal;
}

interface Slice extends ByteRange {
  readonly blob: Blob;
  readonly need: Need | undefined;
  readonly resolve: (bytes: Uint8Array) => void;
  readonly reject: (reason: unknown) => void;
}

const waiting = new Set<Slice>();
let readers = 0;

export function readSlice(blob: Blob, { from, to }: ByteRange, need?: Need): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    waiting.add({ blob, from, to, need, resolve, reject });
    if (readers === MAX_READERS) return;
    readers++;
    // By then it finds all that were asked for in this turn, as those of a scan and of a folder's footers are.
    queueMicrotask(() => void readWaiting());
  });
}

async function readWaiting(): Promise<void> {
  for (let bytes = BATCH_BYTES.first; waiting.size > 0; bytes = Math.min(2 * bytes, BATCH_BYTES.most))
    await readBatch(takeBatch(bytes));
  readers--;
}

function takeBatch(enoughBytes: number): Slice[] {
  const batch: Slice[] = [];
  let bytes = 0;
  for (const slice of urgentFirst()) {
    if (batch.length === MAX_BATCH_SLICES || bytes >= enoughBytes) break;
    waiting.delete(slice);
    if (slice.need?.signal.aborted) slice.reject(slice.need.signal.reason);
    else {
      batch.push(slice);
      bytes += slice.to - slice.from;
    }
  }
  return batch;
}

function* urgentFirst(): Generator<Slice> {
  for (const slice of waiting) if (slice.need?.isUrgent ?? true) yield slice;
  yield* waiting;
}

async function readBatch(batch: readonly Slice[]): Promise<void> {
  try {
    const blobs = batch.map(({ blob, from, to }) => (to - from === blob.size ? blob : blob.slice(from, to)));
    const buffer = await bytesOf(blobs);
    // One that came short would shift the bytes of those after it.
    if (buffer.byteLength !== sumOf(batch, ({ from, to }) => to - from)) throw new RangeError();
    laidOut(batch, buffer).forEach(({ bytes }, i) => batch[i]!.resolve(bytes));
  } catch (error) {
    if (batch.length === 1) batch[0]!.reject(error);
    // The others may have failed for one's sake.
    else await Promise.all(batch.map((slice) => readBatch([slice])));
  }
}

function bytesOf(blobs: Blob[]): Promise<ArrayBuffer> {
  return (blobs.length === 1 ? blobs[0]! : new Blob(blobs)).arrayBuffer();
}

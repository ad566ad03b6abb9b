import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { crc32 } from "../binary/compression/checksum.ts";
import { check } from "../binary/errors.ts";
import { CONTAINER_ROWS, markContainer } from "./bitmap.ts";
import type { RowBitmap } from "./source.ts";

const MAGIC = 0xd1d33964;
/** How a 32-bit Roaring bitmap starts. The second shares its word with the number of containers. */
const [WITHOUT_RUNS, WITH_RUNS] = [12346, 12347];
/** A bitmap with runs lists its containers' offsets only from this many on. */
const MIN_WITH_OFFSETS = 4;
const MAX_IN_ARRAY = 4096;

/** Marks the rows of a Puffin blob of the type `deletion-vector-v1`: a 64-bit Roaring bitmap in a checked frame. */
export function markVector(heap: Heap, bitmap: RowBitmap, blob: Uint8Array): void {
  const view = new DataView(blob.buffer, blob.byteOffset, blob.length);
  const end = blob.length - 4;
  check(
    view.getUint32(0) === end - 4 && view.getUint32(4) === MAGIC,
    "a deletion vector is not where its manifest says",
  );
  check(crc32(blob.subarray(4, end)) === view.getInt32(end), "a deletion vector does not match its checksum");
  const arena = heap.createArena();
  try {
    const copy = heap.allocate(arena, end);
    heap.write(copy, blob.subarray(0, end));
    const reader = new RoaringReader(heap, bitmap, blob.subarray(0, end), copy);
    for (let left = view.getBigUint64(8, true); left > 0n; left--) reader.markBitmap();
  } finally {
    heap.release(arena);
  }
}

class RoaringReader {
  private readonly heap: Heap;
  private readonly target: RowBitmap;
  private readonly bytes: Uint8Array;
  private readonly copy: Address;
  /** Past the length, the magic and the number of bitmaps. */
  private at = 16;
  private lastBase = -1;

  constructor(heap: Heap, target: RowBitmap, bytes: Uint8Array, copy: Address) {
    this.heap = heap;
    this.target = target;
    this.bytes = bytes;
    this.copy = copy;
  }

  /** A 32-bit bitmap, after the high half of its positions. */
  markBitmap(): void {
    const [high, cookie] = [this.number(4), this.number(4)];
    const hasRuns = (cookie & 0xffff) === WITH_RUNS;
    check(hasRuns || cookie === WITHOUT_RUNS, "a deletion vector is not a Roaring bitmap");
    const count = hasRuns ? (cookie >>> 16) + 1 : this.number(4);
    check(count <= CONTAINER_ROWS, "a deletion vector has too many containers");
    const runFlags = this.skip(hasRuns ? Math.ceil(count / 8) : 0);
    const containers = Array.from({ length: count }, () => ({ key: this.number(2), size: this.number(2) + 1 }));
    if (!hasRuns || count >= MIN_WITH_OFFSETS) this.skip(4 * count);
    for (const [i, { key, size }] of containers.entries()) {
      const base = high * 2 ** 32 + key * CONTAINER_ROWS;
      check(base > this.lastBase, "a deletion vector's containers are out of order");
      this.lastBase = base;
      if (hasRuns && this.bytes[runFlags + (i >> 3)]! & (1 << (i & 7))) this.markItems("runs", this.number(2), base);
      else if (size <= MAX_IN_ARRAY) this.markItems("array", size, base);
      else this.markBits(base);
    }
  }

  private markItems(kind: "array" | "runs", count: number, base: number): void {
    const items = this.copy + this.skip(count * (kind === "runs" ? 4 : 2));
    if (base < this.target.rowCount)
      check(
        markContainer(this.heap, this.target, kind, items, count, base),
        "a deletion vector has runs or rows out of order",
      );
  }

  private markBits(base: number): void {
    const from = this.skip(CONTAINER_ROWS / 8);
    const length = Math.ceil(Math.min(CONTAINER_ROWS, this.target.rowCount - base) / 8);
    if (length > 0) this.heap.write(this.target.bits + base / 8, this.bytes.subarray(from, from + length));
  }

  private number(length: number): number {
    return this.bytes.subarray(this.skip(length), this.at).reduceRight((high, byte) => high * 256 + byte, 0);
  }

  /** Gives where the bytes start. */
  private skip(length: number): number {
    check((this.at += length) <= this.bytes.length, "a deletion vector ends early");
    return this.at - length;
  }
}

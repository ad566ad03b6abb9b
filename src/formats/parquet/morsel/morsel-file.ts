import type { ByteRange } from "../../../io/byte-range.ts";
import { readRanges } from "../../../io/ranges.ts";
import { returnBuffer } from "../../../io/spare-buffers.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import type { Checkpoint, ScanMeter } from "../../../storage/scan/morsel.ts";
import type { GroupAccount } from "../../../storage/scan/scan-account.ts";
import { sumOf } from "../../../types/collections.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import { CorruptData, invalidFile, LayoutMismatch, namingFile } from "../../binary/errors.ts";
import type { ParquetSource, ScannedColumn } from "../source.ts";

/** Bytes that are needed for some values of a row group. */
export interface ByteRequest {
  readonly ranges: readonly ByteRange[];
  readonly values: number;
  readonly account: GroupAccount | undefined;
}

/** A read that was begun before it was needed. If it fails it gives nothing, and the real one reports why. */
interface EarlyRead extends ByteRange {
  readonly bytes: Promise<Uint8Array | undefined>;
}

/** The file as one morsel reads it, with the memory that goes when the morsel does. */
export class MorselFile {
  readonly heap: Heap;
  readonly source: ParquetSource;
  readonly checkpoint: Checkpoint;
  readonly meter: ScanMeter | undefined;
  private ownArena: Arena = 0;
  private readonly early: EarlyRead[] = [];
  private readonly borrowed: ArrayBuffer[] = [];

  constructor(heap: Heap, source: ParquetSource, checkpoint: Checkpoint, meter: ScanMeter | undefined) {
    this.heap = heap;
    this.source = source;
    this.checkpoint = checkpoint;
    this.meter = meter;
  }

  /** A morsel that the cache serves needs none. */
  readonly arena = (): Arena => (this.ownArena ||= this.heap.createArena());

  release(): void {
    if (this.ownArena) this.heap.release(this.ownArena);
    this.borrowed.splice(0).forEach(returnBuffer);
  }

  /** The bytes of each request's ranges, by one call. */
  async read(byteRequests: readonly ByteRequest[]): Promise<Uint8Array[][]> {
    const start = performance.now();
    const ranges = byteRequests.flatMap((byteRequest) => byteRequest.ranges);
    const early = await Promise.all(ranges.map((range) => this.atHand(range)));
    const missing = ranges.filter((_, i) => !early[i]);
    const fetched = missing.length > 0 ? await readRanges(this.source.file, missing, this.borrowed) : [];
    let [next, nextFetched, values, bytes] = [0, 0, 0, 0];
    const all = byteRequests.map((byteRequest) => {
      const slices = byteRequest.ranges.map(() => early[next++] ?? fetched[nextFetched++]!);
      const length = sumOf(slices, (slice) => slice.length);
      if (byteRequest.account) byteRequest.account.bytesRead += length;
      [values, bytes] = [values + byteRequest.values, bytes + length];
      return slices;
    });
    if (bytes > 0) this.meter?.("read", start, values, bytes);
    return all;
  }

  /** Whether a read waits long for its first byte. */
  get isSlowToStart(): boolean {
    return !["bytes", "path", "spooled"].includes(this.source.file.kind);
  }

  /** Begins to read what later calls are likely to ask for. */
  readAhead(ranges: readonly ByteRange[]): void {
    const wanted = ranges.filter((range) => range.from < range.to && !this.earlyReadOf(range));
    if (wanted.length === 0) return;
    const all = readRanges(this.source.file, wanted, this.borrowed).catch(() => undefined);
    wanted.forEach(({ from, to }, i) => this.early.push({ from, to, bytes: all.then((slices) => slices?.[i]) }));
  }

  /** Says which file and column a fault is in. */
  async blaming<T>({ name, mismatchFlag }: ScannedColumn, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const file = this.source.file.name;
      if (!(error instanceof CorruptData)) throw namingFile(file, error);
      if (!(error instanceof LayoutMismatch && mismatchFlag))
        throw invalidFile(file, `is damaged in column "${name}": ${error.message}`);
      this.heap.setWord(mismatchFlag, 1);
      throw new QueryError({
        code: "stale-plan",
        message: `The footer of "${file}" is wrong about column "${name}".`,
        hint: "Run the query again, and it will not rely on what the footer says of that column.",
      });
    }
  }

  private earlyReadOf({ from, to }: ByteRange): EarlyRead | undefined {
    return this.early.find((range) => range.from <= from && to <= range.to);
  }

  private async atHand(range: ByteRange): Promise<Uint8Array | undefined> {
    if (range.from === range.to) return new Uint8Array();
    const around = this.earlyReadOf(range);
    return around && (await around.bytes)?.subarray(range.from - around.from, range.to - around.from);
  }
}

import { BLOB_GAP_BYTES } from "../blobs.ts";
import { type ByteRange, laidOut } from "../byte-range.ts";
import { yieldToEventLoop } from "../threads.ts";
import { BLOCK_BYTES, blockIn, blocksOf, copyOut, type Run, runsOf } from "./blocks.ts";
import type { CacheFile } from "./cache-file.ts";
import { Downloader } from "./download.ts";
import type { Caller } from "./http.ts";
import type { Probed } from "./probe.ts";
import type { Location } from "./protocol.ts";

/** One more request costs about as much as this many blocks that nobody wants. */
const MAX_GAP_BLOCKS = 4;
const MAX_LOCAL_GAP_BLOCKS = BLOB_GAP_BYTES / BLOCK_BYTES;
const MAX_HELD_BLOCKS = (128 * 2 ** 20) / BLOCK_BYTES;

/** A run of blocks that is on its way, or has come. */
interface Extent extends Run {
  readonly bytes: Promise<Uint8Array>;
  /** The request is dropped when the last of them leaves. */
  readonly wantedBy: Set<Caller>;
  readonly abort: () => void;
  readonly hurry: () => void;
}

/** The extents in memory, of all objects, with the least recently used first. */
const held = new Map<Extent, RemoteObject>();
let heldBlocks = 0;

/** A read of the disk blocks the thread, so they take turns with its messages. */
let diskTurn = Promise.resolve();

function adjoins(end: number, next: number): boolean {
  return end === next;
}

/** One version of an object, for as long as queries are reading it. Its blocks come from memory, disk or the server. */
export class RemoteObject {
  readonly size: number;
  readonly downloader: Downloader;
  readonly readers = new Set<Caller>();
  private readonly cache: CacheFile | undefined;
  /** By block. */
  private readonly extents = new Map<number, Extent>();

  constructor(location: Location, { version, whole, firstBlock }: Probed, cache: CacheFile | undefined) {
    this.size = version.size;
    this.cache = cache;
    this.downloader = new Downloader(location, version, whole);
    if (firstBlock?.length && !whole) this.add({ first: 0, end: 1 }, () => Promise.resolve(firstBlock));
  }

  async read(caller: Caller, ranges: readonly ByteRange[], into: ArrayBuffer): Promise<void> {
    const found = new Map<number, Uint8Array>();
    const arrivals = [...this.want(caller, blocksOf(ranges))].map(async (extent) => {
      extent.hurry();
      if (held.delete(extent)) held.set(extent, this);
      const bytes = await extent.bytes;
      for (let block = extent.first; block < extent.end; block++)
        found.set(block, blockIn(bytes, block - extent.first));
    });
    await Promise.all(arrivals);
    for (const room of laidOut(ranges, into)) copyOut(room, (block) => found.get(block)!);
  }

  prefetch(caller: Caller, ranges: readonly ByteRange[]): void {
    this.want(caller, blocksOf(ranges));
  }

  /** Puts all of an object that came whole in the cache, so that no later query has to download it again. */
  async saveWhole(caller: Caller): Promise<void> {
    const { cache, size, downloader } = this;
    if (!cache || !downloader.hasWhole || size > caller.limits.disk_cache_limit) return;
    const lacking = blocksOf([{ from: 0, to: size }]).filter((block) => !cache.has(block));
    for (const run of runsOf(lacking, adjoins)) await cache.write(run.first, await this.fetch(caller, run));
  }

  leave(caller: Caller): void {
    this.readers.delete(caller);
    for (const extent of new Set(this.extents.values())) {
      extent.wantedBy.delete(caller);
      if (this.readers.size === 0 || (extent.wantedBy.size === 0 && !held.has(extent))) this.drop(extent);
    }
    if (this.readers.size > 0) return;
    this.downloader.close();
    this.cache?.close();
  }

  /** Asks for those of the blocks that nobody has asked for. */
  private want(caller: Caller, blocks: readonly number[]): Set<Extent> {
    caller.signal.throwIfAborted();
    const { limits, traffic } = caller;
    const isLacking = (block: number): boolean => !this.extents.has(block) && !this.cache?.has(block);
    const bridges = (end: number, next: number): boolean =>
      next - end <= (this.downloader.hasWhole ? MAX_LOCAL_GAP_BLOCKS : MAX_GAP_BLOCKS) &&
      Array.from({ length: next - end }, (_, i) => end + i).every(isLacking);
    for (const run of runsOf(blocks.filter(isLacking), bridges))
      this.add(run, (own) => this.fetch(Object.assign(own, { limits, traffic }), run));
    const onDisk = blocks.filter((block) => !this.extents.has(block));
    for (const run of runsOf(onDisk, adjoins))
      this.add(run, (own) => this.load(Object.assign(own, { limits, traffic }), run));
    const extents = new Set(blocks.map((block) => this.extents.get(block)!));
    for (const { wantedBy } of extents) wantedBy.add(caller);
    return extents;
  }

  private async load(caller: Caller, run: Run): Promise<Uint8Array> {
    await (diskTurn = diskTurn.then(yieldToEventLoop));
    caller.signal.throwIfAborted();
    const bytes = await this.cache!.read(run);
    if (!bytes) return this.fetch(caller, run);
    caller.traffic.cacheHits++;
    caller.traffic.bytesFromCache += bytes.length;
    return bytes;
  }

  private fetch(caller: Caller, { first, end }: Run): Promise<Uint8Array> {
    return this.downloader.fetch(caller, first * BLOCK_BYTES, Math.min(this.size, end * BLOCK_BYTES));
  }

  private add(run: Run, obtain: (own: Pick<Caller, "signal" | "isUrgent">) => Promise<Uint8Array>): void {
    const controller = new AbortController();
    const own = { signal: controller.signal, isUrgent: false };
    const extent: Extent = {
      ...run,
      bytes: obtain(own),
      wantedBy: new Set(),
      abort: () => controller.abort(),
      hurry: () => void (own.isUrgent = true),
    };
    for (let block = run.first; block < run.end; block++) this.extents.set(block, extent);
    // A failure reaches those who wait. Whoever needs the blocks later asks again.
    extent.bytes.then(
      (bytes) => own.signal.aborted || this.hold(extent, bytes),
      () => this.drop(extent),
    );
  }

  private hold(extent: Extent, bytes: Uint8Array): void {
    if (!this.cache?.has(extent.first)) void this.cache?.write(extent.first, bytes);
    held.set(extent, this);
    heldBlocks += extent.end - extent.first;
    for (const [oldest, object] of held) {
      if (heldBlocks <= MAX_HELD_BLOCKS) break;
      object.drop(oldest);
    }
  }

  private drop(extent: Extent): void {
    extent.abort();
    if (held.delete(extent)) heldBlocks -= extent.end - extent.first;
    for (let block = extent.first; block < extent.end; block++)
      if (this.extents.get(block) === extent) this.extents.delete(block);
  }
}

import { formatBytes } from "../../types/bytes.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { Blocks, LINE_BYTES, OWNER } from "./blocks.ts";
import { type Address, Memory } from "./memory.ts";

/** Owns blocks, and frees them all at once. Any thread may allocate in any arena. */
export type Arena = Address;

/** Every allocation may be written this far past its end, so a SIMD loop needs no scalar tail. */
const SLACK_BYTES = 128;
export const MAX_MEMORY_LIMIT = 2 ** 32 - 2 ** 26;

// Words of the reserved area. Amounts are in lines.
const LOCK = 33;
const USED = 34;
const LIMIT = 35;
const IDLE = 36;
const OLDEST_IDLE = 37;
const NEWEST_IDLE = 38;

// Words of an arena.
const BLOCKS = 0;
const LINES = 1;
const PINS = 2;
const SLOT = 3;
const OLDER = 4;
const NEWER = 5;
const ROOT = 6;

/**
 * The one allocator and the one budget, shared by all threads. An arena can be published in a slot as a cache entry:
 * while nobody has it pinned, an allocation that needs the room frees it and clears the slot.
 */
export class Heap extends Memory {
  private readonly blocks = new Blocks(this);
  private readonly lock = this.shared ? new Int32Array(this.wasm.buffer, 4 * LOCK, 1) : undefined;

  /** Without the cache entries that nobody has pinned. */
  get usedBytes(): number {
    return this.locked(() => this.words[USED]! - this.words[IDLE]!) * LINE_BYTES;
  }

  get cachedBytes(): number {
    return this.words[IDLE]! * LINE_BYTES;
  }

  get limit(): number {
    return this.words[LIMIT]! * LINE_BYTES;
  }

  set limit(bytes: number) {
    this.locked(() => {
      this.words[LIMIT] = Math.min(bytes, MAX_MEMORY_LIMIT) / LINE_BYTES;
      while (this.words[USED]! > this.words[LIMIT]! && this.evictOldest());
    });
  }

  createArena(): Arena {
    const arena = this.locked(() => this.allocateLines(2));
    this.words.fill(0, arena >>> 2, (arena + LINE_BYTES) >>> 2);
    this.blocks.set(arena, LINES, 2);
    return arena;
  }

  bytesIn(arena: Arena): number {
    return this.blocks.get(arena, LINES) * LINE_BYTES;
  }

  /** The block starts on a cache line, and holds whatever was there before. */
  allocate(arena: Arena, bytes: number): Address {
    const lines = 1 + Math.ceil((bytes + SLACK_BYTES) / LINE_BYTES);
    return this.locked(() => {
      const block = this.allocateLines(lines);
      this.own(arena, block);
      return block;
    });
  }

  free(block: Address): void {
    this.locked(() => {
      this.disown(block);
      this.freeLines(block);
    });
  }

  release(arena: Arena): void {
    this.locked(() => this.destroy(arena));
  }

  /**
   * Makes a finished arena the cache entry of `slot`, a word that is zero while it has none, and leaves it pinned.
   * `root` is where its readers start. Returns false, and changes nothing, if the slot has an entry already.
   */
  publish(slot: Address, arena: Arena, root: Address): boolean {
    return this.locked(() => {
      if (this.word(slot)) return false;
      this.setWord(slot, arena);
      this.blocks.set(arena, SLOT, slot);
      this.blocks.set(arena, ROOT, root);
      this.blocks.set(arena, PINS, 1);
      return true;
    });
  }

  /** The root of the slot's entry, which then stays until it is unpinned; or zero. */
  pin(slot: Address): Address {
    return this.locked(() => {
      const arena = this.word(slot);
      if (!arena) return 0;
      if (this.add(arena, PINS, 1) === 1) this.unlinkIdle(arena);
      return this.blocks.get(arena, ROOT);
    });
  }

  unpin(slot: Address): void {
    this.locked(() => {
      const arena = this.word(slot);
      if (this.add(arena, PINS, -1) > 0) return;
      this.linkIdle(this.words[NEWEST_IDLE]!, arena);
      this.linkIdle(arena, 0);
      this.add(0, IDLE, this.blocks.get(arena, LINES));
    });
  }

  /** Frees the slot's entry now, if it has one that is not pinned. */
  evict(slot: Address): void {
    this.locked(() => {
      const arena = this.word(slot);
      if (arena && this.blocks.get(arena, PINS) === 0) this.evictEntry(arena);
    });
  }

  private locked<T>(work: () => T): T {
    const { lock } = this;
    if (!lock) return work();
    // Those who wait only read the lock, so that they do not take its cache line from the one who holds it.
    for (let spins = 0; Atomics.load(lock, 0) !== 0 || Atomics.compareExchange(lock, 0, 0, 1) !== 0; spins++) {
      if (spins > 200) Atomics.wait(lock, 0, 1, 0.05);
    }
    try {
      return work();
    } finally {
      Atomics.store(lock, 0, 0);
    }
  }

  private add(base: Address, word: number, amount: number): number {
    const sum = this.blocks.get(base, word) + amount;
    this.blocks.set(base, word, sum);
    return sum;
  }

  private allocateLines(lines: number): Address {
    const couldFit = this.words[USED]! - this.words[IDLE]! + lines <= this.words[LIMIT]!;
    do {
      const block = this.words[USED]! + lines <= this.words[LIMIT]! ? this.blocks.allocate(lines) : 0;
      if (block) {
        this.add(0, USED, lines);
        return block;
      }
    } while (couldFit && this.evictOldest());
    const needed = formatBytes(lines * LINE_BYTES);
    const used = formatBytes(this.words[USED]! * LINE_BYTES);
    throw new QueryError({
      code: "out-of-memory",
      message: `Out of memory: the query needs another ${needed}, and ${used} of the memory limit of ${formatBytes(this.limit)} is in use.`,
      hint: "Raise the limit with SET memory_limit, drop a table, or ask for fewer rows or groups.",
    });
  }

  private freeLines(block: Address): void {
    this.add(0, USED, -this.blocks.sizeOf(block));
    this.blocks.free(block);
  }

  private own(arena: Arena, block: Address): void {
    this.blocks.set(block, OWNER, arena);
    this.blocks.link(arena, block);
    this.add(arena, LINES, this.blocks.sizeOf(block));
  }

  private disown(block: Address): void {
    const arena = this.blocks.get(block, OWNER);
    this.blocks.unlink(arena, block);
    this.add(arena, LINES, -this.blocks.sizeOf(block));
  }

  private destroy(arena: Arena): void {
    for (let block; (block = this.blocks.get(arena, BLOCKS));) {
      this.disown(block);
      this.freeLines(block);
    }
    this.freeLines(arena);
  }

  private linkIdle(older: Arena, newer: Arena): void {
    if (older) this.blocks.set(older, NEWER, newer);
    else this.words[OLDEST_IDLE] = newer;
    if (newer) this.blocks.set(newer, OLDER, older);
    else this.words[NEWEST_IDLE] = older;
  }

  private unlinkIdle(arena: Arena): void {
    this.linkIdle(this.blocks.get(arena, OLDER), this.blocks.get(arena, NEWER));
    this.add(0, IDLE, -this.blocks.get(arena, LINES));
  }

  private evictOldest(): boolean {
    const arena = this.words[OLDEST_IDLE]!;
    if (arena) this.evictEntry(arena);
    return arena !== 0;
  }

  private evictEntry(arena: Arena): void {
    this.unlinkIdle(arena);
    this.setWord(this.blocks.get(arena, SLOT), 0);
    this.destroy(arena);
  }
}

/** Gives `work` an arena that goes when it has ended. */
export async function inArena<T>(heap: Heap, work: (arena: Arena) => T | Promise<T>): Promise<T> {
  const arena = heap.createArena();
  try {
    return await work(arena);
  } finally {
    heap.release(arena);
  }
}

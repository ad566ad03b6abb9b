/// <reference lib="es2024.sharedmemory" />
import type { Arena, Heap } from "./memory/heap.ts";
import type { Address } from "./memory/memory.ts";
import { allocateZeroed } from "./memory/runtime.ts";

/** A slot is the heap's word for its entry, then whether a thread is making that entry, then a counter. */
export const SLOT_BYTES = 12;
const CLAIM = 4;
export const SLOT_COUNTER = 8;

const MAX_TABLES = 32768;
const ROOT_SLOTS_AT_ONCE = 4096;
/** A claim only saves double work, so one whose thread has died can be ignored. */
const CLAIM_TIMEOUT_MS = 5000;

/** A table of slots, which lasts until it is closed. Every entry in it must be unpinned by then. */
export interface SlotLease {
  readonly slots: Address;
  readonly close: () => void;
}

interface SlotTable {
  /** The slot in which the table itself is published. */
  readonly rootSlot: Address;
  readonly slotCount: number;
  leases: number;
  dropped: boolean;
}

/**
 * Keeps a table of slots for each owner, on the engine's thread. Between leases a table is a cache entry itself, so
 * nothing here counts as used memory. It is unpinned after its entries, and the heap evicts the oldest first, so a table
 * never goes before the entries that it holds.
 */
export class ColumnCache {
  private readonly heap: Heap;
  private readonly freeRootSlots: Address[] = [];
  private readonly arena: Arena;
  private rootSlotCount = 0;
  /** The least recently used first. */
  private readonly tables = new Map<object, SlotTable>();

  constructor(heap: Heap) {
    this.heap = heap;
    this.arena = heap.createArena();
    this.addRootSlots();
  }

  /** The owner's slots, with whatever entries are left in them. Without an owner, the entries go with the lease. */
  lease(owner: object | undefined, slotCount: number): SlotLease {
    const { heap } = this;
    const table = owner && this.tableOf(owner, slotCount);
    if (!table) {
      const { arena, slots } = this.allocate(slotCount);
      const close = (): void => {
        this.evictEntries(slots, slotCount);
        heap.release(arena);
      };
      return { slots, close };
    }
    let slots = heap.pin(table.rootSlot);
    if (!slots) {
      const fresh = this.allocate(slotCount);
      heap.publish(table.rootSlot, fresh.arena, (slots = fresh.slots));
    }
    table.leases++;
    const close = (): void => {
      heap.unpin(table.rootSlot);
      table.leases--;
      this.freeIfDone(table);
    };
    return { slots, close };
  }

  /** Frees the owner's entries, as soon as no lease is open on them. */
  drop(owner: object): void {
    const table = this.tables.get(owner);
    if (!table) return;
    this.tables.delete(owner);
    table.dropped = true;
    this.freeIfDone(table);
  }

  private addRootSlots(): void {
    const rootSlots = allocateZeroed(this.heap, this.arena, 4 * ROOT_SLOTS_AT_ONCE);
    for (let i = 0; i < ROOT_SLOTS_AT_ONCE; i++) this.freeRootSlots.push(rootSlots + 4 * i);
    this.rootSlotCount += ROOT_SLOTS_AT_ONCE;
  }

  private tableOf(owner: object, slotCount: number): SlotTable | undefined {
    let table = this.tables.get(owner);
    if (!table) {
      if (this.freeRootSlots.length === 0 && this.rootSlotCount < MAX_TABLES) this.addRootSlots();
      const [oldest] = this.tables.keys();
      if (oldest && this.freeRootSlots.length === 0) this.drop(oldest);
      const rootSlot = this.freeRootSlots.pop();
      if (!rootSlot) return undefined;
      table = { rootSlot, slotCount, leases: 0, dropped: false };
    }
    this.tables.delete(owner);
    this.tables.set(owner, table);
    return table;
  }

  private allocate(slotCount: number): { arena: Arena; slots: Address } {
    const arena = this.heap.createArena();
    try {
      return { arena, slots: allocateZeroed(this.heap, arena, slotCount * SLOT_BYTES) };
    } catch (error) {
      this.heap.release(arena);
      throw error;
    }
  }

  private freeIfDone({ rootSlot, slotCount, leases, dropped }: SlotTable): void {
    if (!dropped || leases > 0) return;
    const slots = this.heap.pin(rootSlot);
    if (slots) {
      this.evictEntries(slots, slotCount);
      this.heap.unpin(rootSlot);
      this.heap.evict(rootSlot);
    }
    this.freeRootSlots.push(rootSlot);
  }

  private evictEntries(slots: Address, slotCount: number): void {
    for (let slot = slots; slot < slots + slotCount * SLOT_BYTES; slot += SLOT_BYTES) {
      if (this.heap.word(slot)) this.heap.evict(slot);
    }
  }
}

/** An entry that a morsel needs. */
export interface WantedEntry {
  readonly slot: Address;
  /** The bytes to read for it, if other morsels need it too, and otherwise zero. */
  readonly sharedBytes: number;
}

/** Fills an arena with an entry, and returns its root. */
export type MakeEntry = (arena: Arena) => Address | Promise<Address>;

/** A thread claims about this much at a time, and leaves the rest to others that want the same entries. */
const BATCH_BYTES = 512 * 1024;

/** The entries that one morsel has pinned. */
export class PinnedEntries {
  private readonly heap: Heap;
  private readonly roots = new Map<Address, Address>();

  constructor(heap: Heap) {
    this.heap = heap;
  }

  rootOf(slot: Address): Address {
    return this.roots.get(slot)!;
  }

  /** Pins all that is wanted, at once if it is there. `prepare` gets ready to make a batch of those that are not. */
  obtain<W extends WantedEntry>(
    wanted: readonly W[],
    prepare: (batch: W[]) => Promise<MakeEntry[]>,
  ): Promise<void> | void {
    const missing = wanted.filter(({ slot }) => !this.pin(slot));
    if (missing.length > 0)
      return this.makeOrAwait([...new Map(missing.map((each) => [each.slot, each])).values()], prepare);
  }

  release(): void {
    for (const slot of this.roots.keys()) this.heap.unpin(slot);
    this.roots.clear();
  }

  /** False if the slot is empty. */
  pin(slot: Address): boolean {
    const root = this.roots.get(slot) ?? this.heap.pin(slot);
    if (root) this.roots.set(slot, root);
    return root !== 0;
  }

  private async makeOrAwait<W extends WantedEntry>(
    missing: W[],
    prepare: (batch: W[]) => Promise<MakeEntry[]>,
  ): Promise<void> {
    while (missing.length > 0) {
      let bytes = 0;
      const batch = missing.filter(({ slot, sharedBytes }) => {
        const claimed = bytes < BATCH_BYTES && claim(this.heap, slot);
        if (claimed) bytes += sharedBytes;
        return claimed;
      });
      if (batch.length === 0) await claimReleased(this.heap, missing[0]!.slot);
      else await this.makeClaimed(batch, prepare);
      missing = missing.filter(({ slot }) => !this.pin(slot));
    }
  }

  private async makeClaimed<W extends WantedEntry>(
    batch: W[],
    prepare: (batch: W[]) => Promise<MakeEntry[]>,
  ): Promise<void> {
    try {
      // Another thread may have finished one just before it was claimed.
      const missing = batch.filter(({ slot }) => !this.pin(slot));
      const makers = await prepare(missing);
      for (const [i, { slot }] of missing.entries()) await this.make(slot, makers[i]!);
    } finally {
      for (const { slot } of batch) releaseClaim(this.heap, slot);
    }
  }

  private async make(slot: Address, makeEntry: MakeEntry): Promise<void> {
    const arena = this.heap.createArena();
    try {
      const root = await makeEntry(arena);
      if (this.heap.publish(slot, arena, root)) this.roots.set(slot, root);
    } finally {
      if (!this.roots.has(slot)) this.heap.release(arena);
    }
  }
}

/** For an entry that is not to be kept: frees it when all its `rowCount` rows have been read. Unpin it first. */
export function countRowsRead(heap: Heap, slot: Address, rows: number, rowCount: number): void {
  if (Atomics.add(heap.words, (slot + SLOT_COUNTER) >>> 2, rows) + rows >= rowCount) heap.evict(slot);
}

function claimWord(heap: Heap, slot: Address): Int32Array {
  return new Int32Array(heap.words.buffer, slot + CLAIM, 1);
}

/** Memory that is not shared cannot be waited on, and has no other thread to share the work with. */
function claim(heap: Heap, slot: Address): boolean {
  return !heap.shared || Atomics.exchange(claimWord(heap, slot), 0, 1) === 0;
}

function releaseClaim(heap: Heap, slot: Address): void {
  const word = claimWord(heap, slot);
  Atomics.store(word, 0, 0);
  Atomics.notify(word, 0);
}

async function claimReleased(heap: Heap, slot: Address): Promise<void> {
  const outcome = await Atomics.waitAsync(claimWord(heap, slot), 0, 1, CLAIM_TIMEOUT_MS).value;
  if (outcome === "timed-out") releaseClaim(heap, slot);
}

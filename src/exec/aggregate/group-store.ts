import type { Slot } from "../../expr/frame.ts";
import type { Value } from "../../jit/value.ts";
import { BUMP_ARENA, BUMP_BYTES, BUMP_FIRST_BLOCK } from "../../storage/memory/bump.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { fillBytes } from "../../storage/memory/runtime.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import { rowsOfBump } from "../../storage/scan/bump-source.ts";
import { sumOf } from "../../types/collections.ts";
import type { QueryContext, WorkerState } from "../context.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { Directory } from "./directory.ts";
import type { GroupRows } from "./group-rows.ts";
import type { Update } from "./group-table.ts";

/** A worker's state, after its directory. */
export const StoreField = {
  /** A power of two. Once the directory has this many groups it becomes a cache of so many slots, which forgets. */
  patience: Directory.bytes,
  /** Set once that has begun, as the worker may then have several rows for one group. */
  hasForgotten: Directory.bytes + 4,
  /** Whether few rows of the latest vector were new. */
  findsMost: Directory.bytes + 8,
  shift: Directory.bytes + 12,
  /** The one that a merge is working on. */
  morsel: Directory.bytes + 16,
  /** In all partitions. */
  rows: Directory.bytes + 20,
  partitions: Directory.bytes + 24,
} as const;
/** A bump allocator for a partition's rows, and one for the strings and gathered values that they point at. */
export const Partition = { rows: 0, strings: BUMP_BYTES, bytes: 2 * BUMP_BYTES } as const;
/** A row's header is its hash. */
export const ROW_HASH = 0;

const LARGEST_FIRST_BLOCK = 2 ** 16;

type Contents = "directories" | "rows" | "strings";

/** For each worker, a directory and the rows of groups, which are kept apart by the high `bits` of their hashes. */
export class GroupStore {
  readonly format: GroupRows;
  readonly bits: number;
  readonly patience: number;
  readonly workers: WorkerState;
  private readonly context: QueryContext;
  /** Each block takes the allocator's lock, so a large table starts with large ones. */
  private readonly firstBlockBytes: number;
  private readonly arenas = new Map<Contents, Arena>();

  constructor(context: QueryContext, format: GroupRows, bits = 0, patience = Infinity, expectedRows = 0) {
    this.context = context;
    this.format = format;
    this.bits = bits;
    this.patience = patience;
    this.workers = context.workerState(StoreField.partitions + (Partition.bytes << bits));
    const evenShare = (expectedRows * format.bytes) / (context.settings.threads << bits);
    this.firstBlockBytes = Math.min(evenShare / 2, LARGEST_FIRST_BLOCK);
    this.start();
  }

  get heldBytes(): number {
    return [...this.arenas.values()].reduce((sum, arena) => sum + this.context.heap.bytesIn(arena), 0);
  }

  get hasForgotten(): boolean {
    return this.workersWith(StoreField.hasForgotten) > 0;
  }

  /** Whether some group may have more than one row. */
  get mayRepeat(): boolean {
    return this.hasForgotten || this.workersWith(Directory.count) > 1;
  }

  get rowCount(): number {
    return sumOf(this.workers.addresses, (worker) => this.context.heap.word(worker + StoreField.rows));
  }

  /** For each worker, the allocator of its first partition's rows. */
  get firstPartitions(): Address[] {
    return this.workers.addresses.map((worker) => worker + StoreField.partitions + Partition.rows);
  }

  rows(): Part[] {
    const partitions = Array.from({ length: 1 << this.bits }, (_, i) =>
      this.firstPartitions.map((first) => first + i * Partition.bytes),
    );
    return partitions.flat().flatMap((bump) => rowsOfBump(this.context.heap, bump, this.format.bytes));
  }

  /** Forgets all groups. The pipelines that fill the store may go on. */
  clear(): void {
    this.release("directories", "rows", "strings");
    const { addresses, stride } = this.workers;
    fillBytes(this.context.heap, addresses[0]!, 0, addresses.length * stride);
    this.start();
  }

  release(...contents: Contents[]): void {
    for (const name of contents) {
      if (this.arenas.has(name)) this.context.releaseArena(this.arenas.get(name)!);
      this.arenas.delete(name);
    }
  }

  /** Adds the primitives that update each row's group, whose address is in the vector `groups`. */
  update(pipeline: Pipeline, groups: Slot, updates: readonly Update[]): void {
    const workerSlot = pipeline.stateSlot(this.workers);
    this.format.update(pipeline, updates, groups, (stage, group) =>
      partitionOf(stage.pointer(workerSlot), group.load("i32", ROW_HASH)).add(Partition.strings),
    );
  }

  private workersWith(field: number): number {
    return this.workers.addresses.filter((worker) => this.context.heap.word(worker + field) !== 0).length;
  }

  private start(): void {
    const { context, arenas, bits } = this;
    for (const name of ["directories", "rows", "strings"] as const) arenas.set(name, context.createArena());
    const [rows, strings] = [arenas.get("rows")!, arenas.get("strings")!];
    const { words } = context.heap;
    for (const worker of this.workers.addresses) {
      words[(worker + Directory.arena) >>> 2] = arenas.get("directories")!;
      words[(worker + StoreField.patience) >>> 2] = Math.min(this.patience, 2 ** 31 - 1);
      words[(worker + StoreField.shift) >>> 2] = 31 - bits;
      for (let i = 0, at = worker + StoreField.partitions; i < 1 << bits; i++, at += Partition.bytes) {
        words[(at + Partition.rows + BUMP_ARENA) >>> 2] = rows;
        words[(at + Partition.rows + BUMP_FIRST_BLOCK) >>> 2] = this.firstBlockBytes;
        words[(at + Partition.strings + BUMP_ARENA) >>> 2] = strings;
      }
    }
  }
}

/** It shifts twice, as a shift by 32 would be none. */
export function partitionOf(worker: Value, hash: Value): Value {
  const index = hash.to("u32").shr(1).shr(worker.loadInvariant("i32", StoreField.shift));
  return worker.add(StoreField.partitions).at(index, Partition.bytes);
}

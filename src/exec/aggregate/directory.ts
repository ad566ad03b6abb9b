import type { Expr } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { allocateBlock, freeBlock } from "../../storage/memory/runtime.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";

/** The start of a worker's state: an open-addressed array of slots, never more than half full. */
export const Directory = { slots: 0, capacity: 4, count: 8, arena: 12, bytes: 16 } as const;
/** Keeping the hash beside the item, which is never zero, settles nearly every mismatch, and a resize, without a visit to the row. */
export const SlotField = { hash: 0, item: 4, bytes: 8 } as const;

const MIN_CAPACITY = 4096;
const SLOTS_PER_ITEM = 6;
/** A directory with more slots than this no longer stays in the nearer caches. */
const CACHED_SLOTS = 2 ** 16;

export function slotAt(slots: Value, index: Value, fact = "slot"): Value {
  return slots.at(index, SlotField.bytes).note(fact);
}

/** What the cost model needs to know of one worker's directory. */
export interface Usage {
  readonly items: number;
  readonly itemBytes: number;
  /** The share of the lookups that add an item. */
  readonly newShare: number;
  readonly vectors: number;
  readonly rowsPerVector: number;
  /** An item's lookups come one after another. */
  readonly inRuns: boolean;
}

/** For the lookups of a pipeline's current rows, which find so many groups, spread over so many directories. */
export function usageOf(
  pipeline: Pipeline,
  groups: () => number,
  itemBytes: number,
  directories: number,
  keys?: readonly Expr[],
): () => Usage {
  const { rowCounts, rows } = pipeline;
  return () => {
    const items = Math.min(groups(), rowCounts.of(rows));
    return {
      items: Math.max(1, items / directories),
      itemBytes,
      newShare: items / rowCounts.of(rows),
      vectors: rowCounts.vectors,
      rowsPerVector: rowCounts.perCall(rows),
      inRuns: keys?.every((key) => pipeline.ascends(key)) ?? false,
    };
  };
}

/** Gives the facts that the code of a lookup names. `key` tells the directory from the pipeline's others. */
export function noteDirectory({ facts }: Stage, key: number, given: () => Usage, patience: number): void {
  const usage = (): Usage => ({ ...given(), items: Math.min(given().items, patience) });
  const slots = (): number => Math.max(MIN_CAPACITY, SLOTS_PER_ITEM * usage().items);
  const repeats = (): number => (usage().inRuns ? 1 - usage().newShare : 1 / usage().items);
  // The slots that a lookup visits, by Knuth's formulas for linear probing.
  const probes = (): number => {
    const [{ items, newShare }, size] = [usage(), slots()];
    const free = 1 - items / size;
    return (1 + newShare / free ** 2 + (1 - newShare) / free) / 2;
  };
  facts
    // All the resizes together are about as much work as one of the final size.
    .set("has room", () => ({ chance: 1 - 1 / usage().vectors }))
    .set("old slots", () => ({ count: usage().items }))
    // A resize takes the slots in the order of their hashes, so it writes them in a few ascending streams.
    .set("moved slot", () => ({ bytes: slots() * SlotField.bytes, stride: SLOTS_PER_ITEM * SlotField.bytes }))
    .set("is cached", () => ({ chance: Number(slots() <= CACHED_SLOTS) }))
    .set("forgets", () => ({ chance: Number(given().items > patience), misses: 0 }))
    .set("finds most", () => ({ chance: Number(usage().newShare < 1 / 8), misses: 0 }))
    .set("has many", () => ({ chance: Number(usage().items > MIN_CAPACITY / 2), misses: 0 }))
    .set("collides", () => ({ chance: 1 - 1 / probes() }))
    .set("new groups", () => ({ count: usage().newShare * usage().rowsPerVector }))
    .set("slot", () => ({ bytes: slots() * SlotField.bytes, repeats: repeats(), key: `slots ${key}` }))
    .set("group", () => ({ bytes: usage().items * usage().itemBytes, repeats: repeats(), key: `groups ${key}` }));
}

/** Makes room for `more` groups. */
export const reserveSlots = defineRoutine("reserve_slots", ["ptr", "i32"], [], (b, directory, more) => {
  const [old, oldCapacity] = [
    directory.load("ptr", Directory.slots),
    directory.load("i32", Directory.capacity).note("old slots"),
  ];
  const items = directory.load("i32", Directory.count).add(more);
  // A collision costs a mispredicted branch, so slots are spent freely while they stay in the cache.
  const needed = items.shl(1).max(items.min(Math.floor(CACHED_SLOTS / SLOTS_PER_ITEM)).mul(SLOTS_PER_ITEM));
  b.if(needed.le(oldCapacity).note("has room"), () => b.return());

  const growth = b.select(oldCapacity.ge(CACHED_SLOTS).and(oldCapacity.lt(2 ** 20)), b.i32(2), 1);
  const capacity = b
    .i32(1)
    .shl(b.i32(32).sub(needed.sub(1).unary("clz")))
    .max(oldCapacity.shl(growth))
    .max(MIN_CAPACITY);
  const [slots] = allocateBlock(b, directory.load("ptr", Directory.arena), capacity.to("f64").mul(SlotField.bytes));
  slots.fill(b.i32(0), capacity.mul(SlotField.bytes));
  b.for(0, oldCapacity, (i) => {
    const slot = old.at(i, SlotField.bytes).load("u64");
    b.if(slot.ne(0), () => {
      const index = b.variable(slot.to("i32").and(capacity.sub(1)));
      b.while(
        () => slotAt(slots, index.get(), "moved slot").load("u64").ne(0),
        () => index.set(index.get().add(1).and(capacity.sub(1))),
      );
      slotAt(slots, index.get(), "moved slot").store(slot);
    });
  });
  b.if(old.ne(0), () => freeBlock(b, old));
  directory.store(slots, Directory.slots);
  directory.store(capacity, Directory.capacity);
});

/** Reads the slot of each hash in a loop that does nothing else, which keeps many cache misses in flight. */
export const prefetchSlots = defineRoutine(
  "prefetch_slots",
  ["ptr", "ptr", "i32", "i32", "ptr"],
  [],
  (b, directory, hashes, stride, count, scratch) => {
    const [slots, capacity] = [directory.load("ptr", Directory.slots), directory.load("i32", Directory.capacity)];
    b.if(capacity.le(CACHED_SLOTS).note("is cached"), () => b.return());
    b.for(0, count, (i) =>
      scratch.at(i, 4).store(slotAt(slots, hashes.add(i.mul(stride)).load("i32").and(capacity.sub(1))).load("i32")),
    );
  },
);

export function clearSlots(directory: Value): void {
  const { b } = directory;
  directory.load("ptr", Directory.slots).fill(b.i32(0), directory.load("i32", Directory.capacity).mul(SlotField.bytes));
  directory.store(b.i32(0), Directory.count);
}

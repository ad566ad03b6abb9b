import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import { laneIndexes } from "../../jit/lanes.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { bumpAllocateIf } from "../../storage/memory/bump.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { Directory, noteDirectory, prefetchSlots, reserveSlots, slotAt, type Usage } from "./directory.ts";
import { type GroupStore, Partition, partitionOf, StoreField } from "./group-store.ts";

/** A branch pays while fewer than one row in this many is new. */
const RARELY_NEW = 8;
/** The strings of so many groups may no longer be in the cache. */
const MANY_STRINGS = 2048;

export interface Lookup {
  readonly keys: readonly Expr[];
  /** Stages the address of the first row's hash. The others follow it, `stride` bytes apart. */
  readonly hashes: (stage: Stage) => Value;
  readonly stride: number;
  readonly usage: () => Usage;
}

/**
 * Adds the primitive that finds or makes each row's group, and returns the vector of the groups' addresses. Whether a row
 * is new may be hard to predict, so the work is in three loops: one gives each hash a group, one fills the new groups,
 * and one compares the keys. The rare row that has another key's hash goes round again with the next hash.
 */
export function findGroups(pipeline: Pipeline, store: GroupStore, { keys, hashes, stride, usage }: Lookup): Slot {
  const { format } = store;
  const workerSlot = pipeline.stateSlot(store.workers);
  const [groups, pendingSlot, freshSlot] = [pipeline.vector(4), pipeline.vector(4), pipeline.vector(4)];
  pipeline.add(primitiveName("find_group", keys), {}, ({ stage, b, count, rowAt }) => {
    noteDirectory(stage, workerSlot, usage, store.patience);
    const [worker, pending, fresh] = [stage.pointer(workerSlot), stage.pointer(pendingSlot), stage.pointer(freshSlot)];
    const [left, round] = [b.variable(count), b.variable(b.i32(0))];
    b.loop(({ exit }) => {
      const waiting = left.get().note("rows");
      const vectors = [pending, fresh, stage.pointer(groups)] as const;
      const [made] = claimGroups(b, worker, hashes(stage), stride, format.bytes, waiting, round.get(), ...vectors);
      b.for(0, made.note("new groups"), (i) => {
        const row = rowAt(fresh.gather("i32", i));
        const hash = hashes(stage).at(row.index, stride).load("i32");
        const strings = partitionOf(worker, hash).add(Partition.strings);
        format.fill(row.item(groups, 4).load("ptr"), hash, format.keysOf(row, keys), strings);
      });
      if (format.hasTextKeys)
        b.if(worker.load("i32", Directory.count).ge(MANY_STRINGS).note("has many"), () =>
          b.for(0, waiting, (i) => {
            const row = rowAt(pending.gather("i32", i));
            const group = row.item(groups, 4).load("ptr").note("group");
            fresh.at(i, 1).store(format.touchStrings(stage, group, format.keysOf(row, keys)));
          }),
        );
      left.set(b.i32(0));
      b.for(0, waiting, (i) => {
        const row = rowAt(pending.gather("i32", i));
        const group = row.item(groups, 4).load("ptr").note("group");
        b.if(format.hasKeys(stage, group, format.keysOf(row, keys)).not().note("rare"), () => {
          pending.at(left.get(), 4).store(row.index);
          left.set(left.get().add(1));
        });
      });
      exit(left.get().eq(0).note("usual"));
      round.set(round.get().add(1));
    });
  });
  return groups;
}

/**
 * Gives each `pending` row the group that has its hash, or room for a new one, and lists the rows of the new ones in
 * `fresh`. In the first round all rows are pending. Returns how many are new.
 */
const claimGroups = defineRoutine(
  "claim_groups",
  ["ptr", "ptr", "i32", "i32", "i32", "i32", "ptr", "ptr", "ptr"],
  ["i32"],
  (b, worker, hashes, stride, groupBytes, count, round, pending, fresh, groups) => {
    count.note("rows");
    b.if(round.eq(0).note("usual"), () => {
      const first = b.variable(laneIndexes(b, "i32", 4));
      b.for(
        0,
        count,
        (i) => {
          pending.at(i, 4).store(first.get());
          first.set(first.get().add(4));
        },
        4,
      );
    });
    const patience = worker.load("i32", StoreField.patience);
    const forgets = worker.load("i32", Directory.count).ge(patience).note("forgets");
    b.if(forgets.not(), () => {
      reserveSlots(b, worker, count);
      b.if(round.eq(0).note("usual"), () => prefetchSlots(b, worker, hashes, stride, count, groups));
    });

    const slots = worker.load("ptr", Directory.slots);
    const mask = b.select(forgets, patience, worker.load("i32", Directory.capacity)).sub(1);
    const end = b.variable(fresh);
    const claimEach = (branches: boolean): void =>
      b.for(0, count, (i) => {
        const row = pending.gather("i32", i);
        const own = hashes.add(row.mul(stride)).load("i32");
        const hash = own.xor(round);
        const index = b.variable(hash.and(mask));
        const slot = b.variable(slotAt(slots, index.get()).load("u64"));
        const isOther = (): Value => slot.get().to("i32").ne(hash);
        b.while(
          () => isOther().and(slot.get().ne(0)).and(forgets.not()).note("collides"),
          () => {
            index.set(index.get().add(1).and(mask));
            slot.set(slotAt(slots, index.get()).load("u64"));
          },
        );
        const group = b.variable(slot.get().shr(32).to("ptr"));
        const addIf = (isNew: Value): void => {
          group.set(
            b.select(
              isNew,
              bumpAllocateIf(partitionOf(worker, own).add(Partition.rows), groupBytes, isNew),
              group.get(),
            ),
          );
          slotAt(slots, index.get()).store(group.get().to("u32").to("u64").shl(32).or(hash.to("u32").to("u64")));
          end.get().store(row);
          end.set(end.get().at(isNew, 4));
        };
        // An empty slot must not pass for one whose hash is zero.
        const isNew = isOther().or(slot.get().eq(0));
        if (branches) b.if(isNew.note("rare"), () => addIf(b.bool(true)));
        else addIf(isNew);
        groups.at(row, 4).store(group.get());
      });
    b.if(
      worker.load("bool", StoreField.findsMost).note("finds most"),
      () => claimEach(true),
      () => claimEach(false),
    );
    const made = end.get().sub(fresh).shr(2);
    worker.store(worker.load("i32", StoreField.rows).add(made), StoreField.rows);
    b.if(round.eq(0), () => worker.store(made.mul(RARELY_NEW).lt(count), StoreField.findsMost));
    b.if(
      forgets,
      () => worker.store(b.bool(true), StoreField.hasForgotten),
      () => worker.store(worker.load("i32", Directory.count).add(made), Directory.count),
    );
    return [made];
  },
);

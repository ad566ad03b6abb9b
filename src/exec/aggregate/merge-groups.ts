import type { ColumnRef } from "../../expr/expr.ts";
import type { Plan } from "../../plan/plan.ts";
import type { BumpSource } from "../../storage/scan/bump-source.ts";
import { sumOf } from "../../types/collections.ts";
import type { QueryContext } from "../context.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import { PartSlots } from "../scheduler/job.ts";
import { clearSlots, usageOf } from "./directory.ts";
import { findGroups } from "./find-groups.ts";
import { type GroupStore, Partition, ROW_HASH, StoreField } from "./group-store.ts";
import { merging } from "./group-table.ts";

/** Fewer rows than this are merged by one worker. */
const MIN_PARALLEL_MERGE = 8192;

/** Rows of groups, of which several may have the same keys. */
export interface Unmerged {
  /** They have the same partitions. */
  readonly stores: readonly GroupStore[];
  readonly keys: readonly ColumnRef[];
  readonly cells: readonly ColumnRef[];
}

/** Moves one row for each group to `store`. Each partition is a morsel, and so has a directory that stays in the cache. */
export async function mergeGroups(
  context: QueryContext,
  node: Plan,
  { stores, keys, cells }: Unmerged,
  store: GroupStore,
): Promise<void> {
  const { format } = store;
  const source = partitionsOf(stores);
  const pipeline = new Pipeline(context, node, "workers' groups", source);
  format.defineSource(pipeline, [...cells, ...keys]);
  const workerSlot = pipeline.stateSlot(store.workers);
  pipeline.add("clear_directory", {}, ({ stage, b }) => {
    const [worker, morsel] = [stage.pointer(workerSlot), stage.i32(PartSlots.morsel)];
    b.if(worker.load("i32", StoreField.morsel).ne(morsel).note("rare"), () => {
      worker.store(morsel, StoreField.morsel);
      clearSlots(worker);
    });
  });
  const groups = findGroups(pipeline, store, {
    keys,
    hashes: (stage) =>
      stage.pointer(pipeline.columnSlots[0]!).at(stage.i32(pipeline.firstRow), format.bytes).add(ROW_HASH),
    stride: format.bytes,
    usage: usageOf(pipeline, () => pipeline.rowCounts.ofNode(node), format.bytes, source.morselCount),
  });
  store.update(pipeline, groups, merging(format.states, cells));
  await runPipeline(pipeline, "merged groups");
  store.release("directories");
}

function partitionsOf(stores: readonly GroupStore[]): BumpSource {
  const { bits, format } = stores[0]!;
  const rowCount = sumOf(stores, (store) => store.rowCount);
  const morselCount = rowCount < MIN_PARALLEL_MERGE ? 1 : 2 ** bits;
  return {
    kind: "bumps",
    morselCount,
    rowCount,
    arrays: stores.flatMap((store) => store.firstPartitions),
    stride: Partition.bytes,
    bumpsPerMorsel: 2 ** bits / morselCount,
    rowBytes: format.bytes,
  };
}

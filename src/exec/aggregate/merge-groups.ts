import type { ColumnRef } from "../../expr/expr.ts";
import type { Plan } from "../../plan/plan.ts";
import { memorySource, type Part, rowsIn } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import { PartSlots } from "../scheduler/job.ts";
import { clearSlots, usageOf } from "./directory.ts";
import { findGroups } from "./find-groups.ts";
import type { GroupRows } from "./group-rows.ts";
import { type GroupStore, ROW_HASH, StoreField } from "./group-store.ts";
import { merging } from "./group-table.ts";

/** Fewer rows than this are merged by one worker. */
const MIN_PARALLEL_MERGE = 8192;

/** Rows of groups, of which several may have the same keys. No group is in two partitions. */
export interface Unmerged {
  readonly format: GroupRows;
  readonly partitions: readonly (readonly Part[])[];
  readonly keys: readonly ColumnRef[];
  readonly cells: readonly ColumnRef[];
}

/** Leaves one row for each group in `store`. Each partition is a morsel, and so has a directory that stays in the cache. */
export async function mergeGroups(
  context: QueryContext,
  node: Plan,
  { format, partitions, keys, cells }: Unmerged,
  store: GroupStore,
): Promise<void> {
  const all = partitions.flat();
  const morsels = rowsIn(all) < MIN_PARALLEL_MERGE ? [all] : partitions;
  const pipeline = new Pipeline(context, node, "workers' groups", memorySource(morsels));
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
    usage: usageOf(pipeline, () => pipeline.census.ofNode(node), format.bytes, morsels.length),
  });
  store.update(pipeline, groups, merging(format.states, cells));
  await runPipeline(pipeline, "merged groups");
  store.release("directories");
}

import { estimateElements } from "../plan/estimate.ts";
import { inputsOf, type Plan, type Query } from "../plan/plan.ts";
import { decodedLayout, type Layout, unbasedLayout } from "../storage/layout.ts";
import { aggregate } from "./aggregate/aggregate.ts";
import { groupingSets } from "./aggregate/grouping-sets.ts";
import type { QueryContext } from "./context.ts";
import { join } from "./join/join.ts";
import { pairsByPosition } from "./join/side-by-side.ts";
import { type Batch, BatchedRun } from "./operators/batches.ts";
import { computedLimit } from "./operators/computed-limit.ts";
import { filter } from "./operators/filter.ts";
import { giveHeadStart } from "./operators/head-start.ts";
import { limit } from "./operators/limit.ts";
import { project } from "./operators/project.ts";
import { recurse } from "./operators/recursion.ts";
import { keepDrawnBlocks } from "./operators/sample.ts";
import { keepShared } from "./operators/shared.ts";
import { scan, scanValues } from "./operators/scan.ts";
import { findCutoff } from "./sort/cutoff.ts";
import { sort } from "./sort/sort.ts";
import { union } from "./operators/union.ts";
import { unnest } from "./operators/unnest.ts";
import type { Open, Pipeline } from "./pipeline/pipeline.ts";
import { spillingAggregate } from "./spill/aggregate.ts";
import { spillingJoin } from "./spill/join.ts";
import { spillingSort } from "./spill/sort.ts";
import { Spool } from "./spill/spool.ts";
import { spillingWindow } from "./spill/window.ts";
import { batchesWithoutCode } from "./stored-batches.ts";
import { window } from "./window/window.ts";

/**
 * The pipeline that yields a node's rows, still without a sink. Whatever must finish first, such as a join's table, is
 * run on the way, so the pipeline is specialised to what that turned out to hold. `fanOut` is how many rows the joins
 * above are expected to make of each.
 */
async function open(context: QueryContext, plan: Plan, fanOut: number): Promise<Pipeline> {
  const input = async (child: Plan, childFanOut = 1, within = context): Promise<Pipeline> => {
    await context.pacer.checkpoint();
    const pipeline = await open(within, child, childFanOut);
    pipeline.handOver(plan);
    return pipeline;
  };
  const { spills } = context;
  const openPiece: Open = (within, piece) => open(within, piece, 1);
  switch (plan.kind) {
    case "scan":
      return scan(context, plan, fanOut);
    case "values":
      return scanValues(context, plan, fanOut);
    case "filter": {
      const pipeline = await input(plan.input, fanOut);
      if (!keepDrawnBlocks(pipeline, plan.predicate)) filter(pipeline, plan.predicate);
      return pipeline;
    }
    case "project": {
      const pipeline = await input(plan.input, fanOut);
      project(pipeline, plan.bindings);
      return pipeline;
    }
    case "join":
      return spills && !pairsByPosition(plan)
        ? spillingJoin(plan, input, openPiece, fanOut)
        : join(plan, input, fanOut);
    case "unnest": {
      const pipeline = await input(plan.input, fanOut * estimateElements(plan));
      unnest(pipeline, plan);
      return pipeline;
    }
    case "aggregate":
      return (spills ? spillingAggregate : aggregate)(await input(plan.input), plan, fanOut, openPiece);
    case "window":
      return (spills ? spillingWindow : window)(await input(plan.input), plan, fanOut, openPiece);
    case "grouping-sets":
      return groupingSets(await input(plan.input), plan, fanOut);
    case "sort":
      await findCutoff(context, plan, openPiece);
      return (spills ? spillingSort : sort)(await input(plan.input), plan, fanOut, openPiece);
    case "limit":
      context.hasLimit = true;
      return limit(await input(plan.input, fanOut), plan, plan, fanOut);
    case "computed-limit":
      context.hasLimit = true;
      return computedLimit(plan, input, fanOut);
    case "with":
      context.sharedTables.set(
        plan.table,
        keepShared(plan, () => input(plan.definition)),
      );
      return input(plan.input, fanOut);
    case "shared":
      return context.sharedTables.get(plan.table)!(context, plan, fanOut);
    case "recursive":
      return recurse(context, plan, (within, child) => input(child, 1, within), fanOut);
    case "union": {
      const inputs = [];
      for (const child of plan.inputs) inputs.push(await input(child));
      return union(inputs, plan, fanOut);
    }
  }
}

function scannedRows(plan: Plan): number {
  return plan.kind === "scan"
    ? plan.relation.rowCount
    : inputsOf(plan).reduce((sum, input) => sum + scannedRows(input), 0);
}

async function openResult(
  context: QueryContext,
  { plan, columns }: Query,
  isKept: boolean,
): Promise<{ pipeline: Pipeline; layouts: Layout[] }> {
  const rows = scannedRows(plan);
  context.progress.expect(rows);
  context.readsLittle = rows < context.settings.optimize_from_rows;
  await giveHeadStart(context, plan);
  const pipeline = await open(context, plan, 1);
  pipeline.handOver();
  const layouts = columns.map((column) => {
    const layout = pipeline.layoutOf(column);
    // Without bases, a few kernels serve to export any result.
    return layout.kind === "exact"
      ? unbasedLayout(layout.range, layout.nullable)
      : isKept
        ? decodedLayout(layout)
        : layout;
  });
  return { pipeline, layouts };
}

/** Runs a query into rows that can be kept, and that go to a file if they are many. */
export async function executeIntoSpool(context: QueryContext, query: Query): Promise<Spool> {
  const { pipeline, layouts } = await openResult(context, query, true);
  return Spool.of(pipeline, query.columns, { layouts });
}

/**
 * Runs a query, and yields at least one batch. Workers pause once they have `batchRows` rows each, until the next
 * batch is asked for. With Infinity there is one batch, which refers to nothing outside its arena, and so can be kept.
 */
export async function* execute(context: QueryContext, query: Query, batchRows: number): AsyncGenerator<Batch, void> {
  const isKept = batchRows === Infinity;
  const asTheyAre = isKept || context.isReported ? undefined : batchesWithoutCode(context, query, batchRows);
  if (asTheyAre) return yield* asTheyAre;
  const { pipeline, layouts } = await openResult(context, query, isKept);
  const run = new BatchedRun(pipeline, "result", query.columns, layouts, isKept);
  do {
    const { onFirstRows } = context;
    const batch = await (isKept && onFirstRows ? run.all(onFirstRows) : run.next({ pauseAt: batchRows }));
    if (run.isFinished) run.close({ isResult: true });
    yield batch;
  } while (!run.isFinished);
}

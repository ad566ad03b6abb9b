import type { ColumnRef } from "../../expr/expr.ts";
import { max } from "../../functions/accumulators.ts";
import { isRowByRow, outputOf, type Plan, type RecursivePlan, type SharedPlan } from "../../plan/plan.ts";
import { readersOf } from "../../plan/shared.ts";
import { lastingLayout, type Layout, layoutOfType } from "../../storage/layout.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import { memorySource, type MorselSource, type Part, rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import type { State } from "../aggregate/cells.ts";
import { HashTable } from "../aggregate/hash-table.ts";
import type { QueryContext } from "../context.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import { MAX_ROWS, type Open, Pipeline, SUPPLIED } from "../pipeline/pipeline.ts";
import { PipelineRun } from "../pipeline/run.ts";
import { ColumnSlots, PartSlots } from "../scheduler/job.ts";
import { ColumnCollector } from "./collector.ts";
import { scanParts, sourceOfParts } from "./scan.ts";
import { defineReader } from "./shared.ts";

/** Makes rows of other rows, in `arena`. */
interface Round {
  run(rows: readonly Part[], arena: Arena): Promise<Part[]>;
  close(): void;
}

/** Small rounds are handed on together, until they have this many rows. */
const BATCH_ROWS = 16384;

/** Under a LIMIT each round is handed on before the next is computed, which may never be needed, and might fail. */
export async function recurse(
  context: QueryContext,
  plan: RecursivePlan,
  open: Open,
  fanOut: number,
): Promise<Pipeline> {
  const [anchorPlan, stepPlan] = plan.inputs;
  // No round's values bound those of the next.
  const layouts = plan.columns.map(({ type }) => layoutOfType(type, true));
  const anchor = collecting(await open(context, anchorPlan), outputOf(anchorPlan), layouts);
  const isStreamed = readersOf(plan.table, stepPlan).length === 1 && startsAtReader(plan, stepPlan);
  const step = await (isStreamed ? compiledOnce : compiledEachRound)(context, plan, layouts, open);
  const unseen = plan.distinct ? unseenRows(context, plan, layouts) : undefined;

  const batchRows = context.hasLimit ? 1 : BATCH_ROWS;
  let [latest, latestArena]: [readonly Part[] | undefined, Arena | undefined] = [undefined, undefined];
  const pipeline = new Pipeline(context, plan, plan.table.name, {
    maxRows: MAX_ROWS,
    async next() {
      const [arena, batch] = [context.createArena(), [] as Part[]];
      for (let rows = 0; rows < batchRows && latest?.length !== 0; rows += rowsIn(latest)) {
        const found = await (latest ? step.run(latest, arena) : anchor.run([], arena));
        latest = unseen ? await unseen.run(found, arena) : found;
        for (const part of latest) batch.push(part);
      }
      if (latestArena) context.releaseArena(latestArena);
      latestArena = arena;
      return batch.length > 0 ? sourceOfParts(context, batch, fanOut) : undefined;
    },
    close: () => [anchor, step, unseen].forEach((round) => round?.close()),
  });
  defineSourceColumns(pipeline, plan.columns, layouts);
  return pipeline;
}

function startsAtReader(recursion: RecursivePlan, plan: Plan): boolean {
  if (plan.kind === "shared") return plan.table === recursion.table;
  return isRowByRow(plan) && startsAtReader(recursion, plan.kind === "join" ? plan.left : plan.input);
}

/** Without `sourceOf`, the pipeline has rows of its own. */
function collecting(
  pipeline: Pipeline,
  columns: readonly ColumnRef[],
  layouts: readonly Layout[],
  sourceOf?: (rows: readonly Part[]) => MorselSource,
): Round {
  const collector = new ColumnCollector(pipeline.context, layouts.map(lastingLayout));
  collector.attach(pipeline, columns, true);
  const run = new PipelineRun(pipeline, "next round");
  return {
    async run(rows, arena) {
      collector.restart(arena);
      if (sourceOf) run.supply(sourceOf(rows));
      await run.advance();
      return collector.parts();
    },
    close: () => run.close(),
  };
}

function readRound(
  pipeline: Pipeline,
  reader: SharedPlan,
  columns: readonly ColumnRef[],
  layouts: readonly Layout[],
): Pipeline {
  defineSourceColumns(pipeline, columns, layouts);
  return defineReader(pipeline, reader);
}

async function compiledOnce(
  context: QueryContext,
  { table, inputs: [, step], columns, distinct }: RecursivePlan,
  layouts: readonly Layout[],
  open: Open,
): Promise<Round> {
  context.sharedTables.set(table, async (_, reader) =>
    readRound(new Pipeline(context, reader, table.name, SUPPLIED), reader, columns, layouts),
  );
  // A join that spills would read its left rows now, before any round has given them.
  const { spills } = context;
  context.spills = false;
  const pipeline = await open(context, step);
  context.spills = spills;
  return distinct
    ? collecting(pipeline, outputOf(step), layouts, (rows) => sourceOfParts(context, rows, 1))
    : feedingItself(pipeline, outputOf(step), layouts);
}

/**
 * Small rounds follow one another without leaving generated code: rows that land right after the last of the source's
 * become more of the source. So a run may give several rounds, of which it has itself read all but the last few rows.
 */
function feedingItself(pipeline: Pipeline, columns: readonly ColumnRef[], layouts: readonly Layout[]): Round {
  const { context, frame, columnSlots } = pipeline;
  const collector = new ColumnCollector(context, layouts.map(lastingLayout));
  collector.attach(pipeline, columns, true);
  const rowsRead = context.allocateZeroed(4);
  const [rowsReadSlot, isAlone] = [frame.argument(rowsRead), frame.reserve(4)];
  pipeline.add("feed_next_round", {}, ({ stage, b, count }) => {
    const { block, first } = collector.placeOfVector(pipeline, stage);
    const follows = block
      .eq(stage.pointer(columnSlots[0]! + ColumnSlots.data))
      .and(first.eq(stage.base.load("i32", PartSlots.end)));
    b.if(follows.and(stage.i32(isAlone).ne(0)), () => {
      stage.base.store(first.add(count), PartSlots.end);
      stage.pointer(rowsReadSlot).store(stage.pointer(rowsReadSlot).load("i32").add(count));
    });
  });
  const run = new PipelineRun(pipeline, "next round");
  let current: Arena | undefined;
  return {
    async run(rows, arena) {
      if (arena !== current) collector.restart((current = arena));
      const earlier = collector.parts().length;
      const source = sourceOfParts(context, sliceParts(rows, context.heap.word(rowsRead), Infinity), 1);
      context.heap.setWord(rowsRead, 0);
      run.supply(source);
      run.rewind(new Map([[isAlone, Number(source.morselCount === 1)]]));
      await run.advance();
      return collector.parts().slice(earlier);
    },
    close: () => run.close(),
  };
}

/** A step that sorts, groups or builds a table of the last round's rows is run as a query of its own in each round. */
async function compiledEachRound(
  context: QueryContext,
  { table, inputs: [, step], columns }: RecursivePlan,
  layouts: readonly Layout[],
  open: Open,
): Promise<Round> {
  let isFirst = true;
  const run: Round["run"] = async (rows, arena) => {
    // The report shows the first round alone.
    const own = isFirst ? context : context.fork();
    isFirst = false;
    own.sharedTables.set(table, async (readerContext, reader, fanOut) =>
      readRound(scanParts(readerContext, reader, table.name, rows, fanOut), reader, columns, layouts),
    );
    try {
      const round = collecting(await open(own, step), outputOf(step), layouts);
      return await round.run([], arena).finally(() => round.close());
    } finally {
      if (own !== context) own.close();
    }
  };
  if (context.mode === "compile") await run([], context.arena);
  return { run, close() {} };
}

/** The rows of a round make one morsel, so that the one worker that takes it has seen all the rows before. */
function unseenRows(context: QueryContext, plan: RecursivePlan, layouts: readonly Layout[]): Round {
  const pipeline = new Pipeline(context, plan, "round", SUPPLIED);
  defineSourceColumns(pipeline, plan.columns, layouts);
  const seen: State = { accumulator: max, argLayouts: [], layouts: [layoutOfType(BOOLEAN, false)], firstCell: 0 };
  new HashTable(context, plan, layouts.map(lastingLayout), [seen]).keepNew(pipeline, plan.columns);
  return collecting(pipeline, plan.columns, layouts, (rows) => memorySource([rows]));
}

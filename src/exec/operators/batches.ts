import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Plan } from "../../plan/plan.ts";
import { decodedLayout, type Layout, lastingLayout } from "../../storage/layout.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { PipelineRun, type Quota } from "../pipeline/run.ts";
import { ColumnCollector } from "./collector.ts";
import { sourceOfParts } from "./scan.ts";

/** Rows of each worker that one pipeline collects for the next at a time. */
export const RELAY_ROWS = 131072;
/** Enough to fill a screen. */
export const FIRST_ROWS = 64;

/** Some of a pipeline's rows, in order. */
export interface Batch {
  readonly layouts: readonly Layout[];
  readonly parts: readonly Part[];
  /** Holds the rows. It is the query's, and goes when the next batch is asked for. */
  readonly arena: Arena;
}

/** Runs a pipeline a batch at a time, so that it holds only the rows that its reader has not yet used. */
export class BatchedRun {
  readonly context: QueryContext;
  private readonly collector: ColumnCollector;
  private readonly run: PipelineRun;
  private arena: Arena | undefined;

  constructor(
    pipeline: Pipeline,
    sinkName: string,
    exprs: readonly Expr[],
    layouts: readonly Layout[],
    copyStrings = false,
  ) {
    this.context = pipeline.context;
    this.collector = new ColumnCollector(this.context, layouts.map(lastingLayout));
    this.collector.attach(pipeline, exprs, copyStrings);
    this.run = new PipelineRun(pipeline, sinkName);
  }

  get isFinished(): boolean {
    return this.run.isFinished;
  }

  async next({ pauseAt = Infinity, stopAt }: Quota): Promise<Batch> {
    const { context, collector } = this;
    this.dropBatch();
    const arena = (this.arena = context.createArena());
    collector.restart(arena);
    await this.run.advance({
      pauseAt: pauseAt < Infinity ? Math.min(pauseAt, context.mostRowsAtOnce) : pauseAt,
      stopAt,
    });
    return { layouts: collector.layouts, parts: collector.parts(), arena };
  }

  /** Every row in one batch, with a pause to show the first. */
  async all(onFirstRows: (batch: Batch) => void): Promise<Batch> {
    const first = await this.next({ pauseAt: FIRST_ROWS });
    if (this.isFinished) return first;
    onFirstRows(first);
    await this.run.advance();
    return { ...first, parts: this.collector.parts() };
  }

  /** `isResult` leaves the last batch to the query. */
  close({ isResult = false } = {}): void {
    this.run.close({ isResult });
    if (!isResult) this.dropBatch();
  }

  private dropBatch(): void {
    if (this.arena) this.context.releaseArena(this.arena);
    this.arena = undefined;
  }
}

/** The batches of several runs, of which each starts when the one before it has ended. */
export async function* inTurn(runs: readonly BatchedRun[]): AsyncGenerator<readonly Part[]> {
  for (const run of runs) {
    while (!run.isFinished) yield (await run.next({ pauseAt: RELAY_ROWS })).parts;
    run.close();
  }
}

interface Relayed {
  readonly columns: readonly ColumnRef[];
  /** As the batches' runs were given them. */
  readonly layouts: readonly Layout[];
  readonly maxRows: number;
  readonly fanOut: number;
}

/** A pipeline whose source is the batches of other pipelines, which run only as far as it reads. */
export function relay(
  node: Plan,
  name: string,
  runs: readonly BatchedRun[],
  batches: AsyncIterator<readonly Part[]>,
  { columns, layouts, maxRows, fanOut }: Relayed,
): Pipeline {
  const { context } = runs[0]!;
  const pipeline = new Pipeline(context, node, name, {
    maxRows,
    async next() {
      const batch = await batches.next();
      return batch.done ? undefined : sourceOfParts(context, batch.value, fanOut);
    },
    close: () => runs.forEach((run) => run.close()),
  });
  // A string that had to be copied into a batch goes with it.
  defineSourceColumns(
    pipeline,
    columns,
    layouts.map((layout) => (layout.kind === "dictionary" && layout.shared ? layout : decodedLayout(layout))),
  );
  return pipeline;
}

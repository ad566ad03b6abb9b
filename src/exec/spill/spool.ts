import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { ScratchFile } from "../../io/scratch.ts";
import type { Plan } from "../../plan/plan.ts";
import { lastingLayout, type Layout, transientLayout } from "../../storage/layout.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import { intoMorsels, rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import { loadersOf, type StoredPage, writePage } from "../../storage/spill/page-file.ts";
import type { PackTask, Page } from "../../storage/spill/pages.ts";
import { StoredRows } from "../../storage/spill/stored-rows.ts";
import type { QueryContext } from "../context.ts";
import { ColumnCollector } from "../operators/collector.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import { type Feed, type SinkBuffer, Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import { bytesAtOnce, feedOf } from "./feed.ts";

/** Large enough to be read at the disk's speed, and small enough for a grid to fetch one for a few rows. */
const PAGE_BYTES = 256 * 1024;

/** A column of one byte that gives each row one of `count` partitions. */
export interface Partitioning {
  readonly column: ColumnRef;
  readonly count: number;
}

/** Rows in a temporary file. */
export interface Spilled {
  readonly columns: readonly ColumnRef[];
  readonly layouts: readonly Layout[];
  readonly pages: readonly StoredPage[];
}

interface Options {
  readonly partitioning?: Partitioning | undefined;
  /** What the columns are to hold, and in which layouts, if that is not what they do in the pipeline. */
  readonly exprs?: readonly Expr[];
  readonly layouts?: readonly Layout[];
  /** Write the rows even if they are few. */
  readonly isForced?: boolean;
}

/** A sink that keeps a pipeline's rows in their order: in memory while they are few, and otherwise in a file. */
export class Spool implements SinkBuffer, Spilled {
  readonly columns: readonly ColumnRef[];
  readonly layouts: readonly Layout[];
  readonly pages: StoredPage[] = [];
  file: ScratchFile | undefined;
  readonly context: QueryContext;
  private readonly node: Plan;
  private readonly partitionCount: number;
  private readonly collector: ColumnCollector;
  private arena: Arena;

  /** Runs the pipeline. */
  static async of(pipeline: Pipeline, columns: readonly ColumnRef[], options: Options = {}): Promise<Spool> {
    const spool = new Spool(pipeline, columns, options);
    await runPipeline(pipeline, "spool");
    if (spool.file || options.isForced) await spool.flush();
    return spool;
  }

  constructor(pipeline: Pipeline, columns: readonly ColumnRef[], { partitioning, exprs = columns, layouts }: Options) {
    const { context } = pipeline;
    this.context = context;
    this.node = pipeline.nodes.at(-1)!;
    this.columns = columns;
    this.layouts = (layouts ?? columns.map((column) => pipeline.layoutOf(column))).map(lastingLayout);
    this.partitionCount = partitioning?.count ?? 1;
    const extra: Expr[] = partitioning ? [partitioning.column] : [];
    this.collector = new ColumnCollector(context, [...this.layouts, ...extra.map((each) => pipeline.layoutOf(each))]);
    this.collector.restart((this.arena = context.createArena()));
    // With every string copied, the arena's size is that of the rows.
    this.collector.attach(pipeline, [...exprs, ...extra], true);
    pipeline.sinkBuffers.push(this);
    context.onClose(() => this.file?.remove());
  }

  get heldBytes(): number {
    return this.context.heap.bytesIn(this.arena);
  }

  get rowCount(): number {
    return rowsIn(this.pages) + rowsIn(this.collector.parts());
  }

  /** In order, and with those that have no rows. */
  get partitions(): Spilled[] {
    const { columns, layouts } = this;
    const partitions = Array.from({ length: this.partitionCount }, () => ({
      columns,
      layouts,
      pages: [] as StoredPage[],
    }));
    for (const page of this.pages) partitions[page.partition]!.pages.push(page);
    return partitions;
  }

  async flush(): Promise<void> {
    const { context, layouts, arena, partitionCount: partitions } = this;
    const parts = this.collector.parts();
    const taskCount = Math.ceil(this.heldBytes / (PAGE_BYTES * partitions));
    const taskRows = Math.ceil(rowsIn(parts) / Math.max(taskCount, context.workersFor(rowsIn(parts) / 4096)));
    const tasks = intoMorsels(parts, taskRows).map((own): PackTask => ({ layouts, parts: own, partitions, arena }));
    const pages = (await context.runTasks<Page[]>({ kind: "pack", tasks })).flat();
    this.file ??= await context.machine.scratch.create(context.settings.max_temp_directory_size);
    for (const page of pages) {
      await context.pacer.checkpoint();
      this.pages.push(writePage(context.heap, this.file, page));
      context.trace.noteSpill(this.node, page.bytes);
    }
    context.releaseArena(arena);
    this.collector.restart((this.arena = context.createArena()));
  }

  /** Some of the rows. */
  scan(context: QueryContext, node: Plan, fanOut = 1, from = 0, to = Infinity): Pipeline {
    const { columns, layouts, pages } = this;
    if (this.file) return scanSpilled(context, node, { columns, layouts, pages: sliceParts(pages, from, to) }, fanOut);
    const parts = sliceParts(this.collector.parts(), from, to);
    return scanTransient(context, node, this, feedOf(context, [() => parts], rowsIn(parts), fanOut));
  }

  /** The rows, which have all stayed in memory. They go once the pipeline has run. */
  drain(node: Plan): Pipeline {
    const parts = this.collector.parts();
    const feed = feedOf(this.context, [() => parts], rowsIn(parts), 1);
    return scanTransient(this.context, node, this, { ...feed, close: () => this.discard() });
  }

  /** Makes the rows outlast the query. */
  giveAway(): StoredRows {
    const { context, layouts, pages, file, arena } = this;
    this.file = undefined;
    return new StoredRows(
      context.heap,
      layouts,
      context.giveAway(arena),
      this.collector.parts(),
      file && { file, pages },
    );
  }

  /** Gives back the memory and the file before the query ends. */
  discard(): void {
    this.file?.remove();
    this.context.releaseArena(this.arena);
    this.collector.restart((this.arena = this.context.createArena()));
  }
}

export function scanSpilled(context: QueryContext, node: Plan, rows: Spilled, fanOut = 1): Pipeline {
  const loaders = loadersOf(context.heap, rows.layouts, rows.pages, bytesAtOnce(context));
  return scanTransient(context, node, rows, feedOf(context, loaders, rowsIn(rows.pages), fanOut));
}

function scanTransient(context: QueryContext, node: Plan, { columns, layouts }: Spilled, feed: Feed): Pipeline {
  const pipeline = new Pipeline(context, node, "spool", feed);
  defineSourceColumns(pipeline, columns, layouts.map(transientLayout));
  return pipeline;
}

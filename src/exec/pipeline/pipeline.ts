import type { ColumnId, ColumnRef, Expr } from "../../expr/expr.ts";
import { Frame, type Slot } from "../../expr/frame.ts";
import { Stage } from "../../expr/stage.ts";
import { Builder, NotVectorisable } from "../../jit/builder.ts";
import { finishShared, type Tier } from "../../jit/memo.ts";
import type { Value } from "../../jit/value.ts";
import type { JoinKey, Plan } from "../../plan/plan.ts";
import type { Layout } from "../../storage/layout.ts";
import { type MorselSource, morselsOf, type Part } from "../../storage/scan/morsel.ts";
import { layoutOf, type Packed } from "../../storage/staged/datum.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { QueryContext, WorkerState } from "../context.ts";
import { RowCounts } from "../profile/row-counts.ts";
import { ColumnSlots, Control, PartSlots, type SieveJob } from "../scheduler/job.ts";
import type { Expansion, Segment } from "./primitive.ts";
import { type Column, Row, type Rows, type StoredColumn } from "./row.ts";

export interface PrimitiveOptions {
  readonly span?: Span | undefined;
  /** Lanes to try. If the body turns out to need a row at a time, it is staged again as scalar code. */
  readonly lanes?: number;
}

/** What a primitive's body stages its loop with. */
export interface Loop {
  readonly stage: Stage;
  readonly b: Builder;
  readonly lanes: number;
  /** Of the current rows. */
  readonly count: Value;
  readonly eachRow: (body: (row: Row) => void) => void;
  /** For a loop of its own, over some of the rows. */
  readonly rowAt: (index: Value) => Row;
}

/** What staging an expression shows. */
export interface Traits {
  readonly datum: Packed;
  readonly canFail: boolean;
  readonly callsHost: boolean;
}

/** A source that comes a batch at a time, and whose size is not known beforehand. */
export interface Feed {
  /** A true bound, not an estimate: sums are made just wide enough for it. */
  readonly maxRows: number;
  /** The batch before is no longer needed. Undefined at the end. */
  next(): Promise<MorselSource | undefined>;
  close(): void;
}

/** No query handles this many rows, and a bound below it keeps the sums of most columns within 128 bits. */
export const MAX_ROWS = 2 ** 48;

/** The source of a pipeline that is given its rows a batch at a time: see `PipelineRun.supply`. */
export const SUPPLIED: Feed = { maxRows: MAX_ROWS, next: () => Promise.resolve(undefined), close() {} };

/** Gives the pipeline of a plan. */
export type Open = (context: QueryContext, plan: Plan) => Promise<Pipeline>;

/** What a sink holds, and can shrink between morsels, by writing it to a file or by merging it. */
export interface SinkBuffer {
  readonly heldBytes: number;
  /** How much it may hold, if that is not its share of the free memory. */
  budget?(share: number): number;
  flush(): Promise<void>;
}

/** A source, stages and a sink while operators describe them. It holds no run state; `PipelineRun` runs it. */
export class Pipeline {
  readonly context: QueryContext;
  readonly frame = new Frame();
  source: MorselSource | Feed;
  readonly sourceName: string;
  readonly segments: Segment[] = [{ primitives: [], tallies: [] }];
  readonly columnSlots: Slot[] = [];
  readonly columns = new Map<ColumnId, Column>();
  /** Expressions that have been computed into vectors, by their keys. */
  readonly computed = new Map<string, ColumnRef>();
  readonly sinkBuffers: SinkBuffer[] = [];
  /** The keys of joins further on for which the scan has already dropped every row that has no match. */
  readonly matchedKeys = new Set<JoinKey>();
  readonly sourceRows: Rows;
  /** The position in the part of the current vector's first row. */
  readonly firstRow: Slot;
  /** A sink sets it when it will never want another row from this worker. */
  readonly stopped: Slot;
  readonly control: number;
  readonly rowCounts: RowCounts;
  /** The operators that its rows pass through. The last is the one that is adding primitives. */
  readonly nodes: Plan[];
  rows: Rows;
  /** For the source's reader. */
  sieves: readonly SieveJob[] = [];
  /** Its morsels are claimed from the last to the first. */
  runsBackwards = false;
  /** With few rows it is begun by one worker, as the sink of several would have to be merged. */
  mayBeBrief = true;
  /** No row can reach the sink, so nothing need run. */
  isEmpty = false;
  /** What a row takes in all the vectors together, the source's included. */
  vectorBytesPerRow = 0;
  private rowBound: number;

  constructor(
    context: QueryContext,
    node: Plan,
    name: string,
    source: MorselSource | Feed,
    vectorSize = context.settings.vector_size,
  ) {
    this.context = context;
    this.nodes = [node];
    this.sourceName = name;
    this.source = source;
    this.frame.zone = context.settings.TimeZone;
    this.frame.isShown = context.isReported;
    this.frame.reserve(PartSlots.bytes);
    this.firstRow = this.frame.reserve(4);
    this.stopped = this.frame.reserve(4);
    this.control = context.allocateZeroed(Control.bytes);
    this.rowBound = "next" in source ? source.maxRows : (source.maxRows ?? source.rowCount);
    const capacity = Math.max(1, Math.min(vectorSize, this.rowBound));
    this.rows = this.sourceRows = { count: this.frame.reserve(4), capacity, holdsVectors: true };
    this.rowCounts = new RowCounts(context.trace, this.segments, this.sourceRows, this.rowBound);
  }

  /** At least as many rows as can reach this point. It is a power of two, so that the code depends little on it. */
  get maxRows(): number {
    return Math.min(MAX_ROWS, 2 ** Math.ceil(Math.log2(Math.max(1, this.rowBound))));
  }

  /** Of the code for the current rows. */
  get tier(): Tier {
    const { isReported, readsLittle, settings } = this.context;
    if (isReported) return "listed";
    return readsLittle && this.rowBound < settings.optimize_from_rows ? "baseline" : "optimised";
  }

  get usesLanes(): boolean {
    return this.context.settings.simd && this.tier !== "baseline";
  }

  /** Notes that the current rows are the last operator's output, and hands them on to `consumer` if there is one. */
  handOver(consumer?: Plan): void {
    const { primitives, tallies } = this.segments.at(-1)!;
    tallies.push({ node: this.nodes.at(-1)!, rows: this.rows, position: primitives.length });
    if (consumer) this.nodes.push(consumer);
  }

  /** The source's morsels, if they lie in memory and each of their rows gets here once. `source` may then be replaced. */
  untouchedMorsels(): Part[][] | undefined {
    const { source, rows, sourceRows, segments } = this;
    return "next" in source || rows !== sourceRows || segments.length > 1 ? undefined : morselsOf(source);
  }

  /** The same rows, if no primitive has anything to do with them either. */
  unprocessedParts(): Part[] | undefined {
    return this.segments[0]!.primitives.length === 0 ? this.untouchedMorsels()?.flat() : undefined;
  }

  /** The slot in which the worker puts the addresses of the source's next column. */
  sourceColumn(): Slot {
    const slot = this.frame.reserve(ColumnSlots.bytes);
    this.columnSlots.push(slot);
    return slot;
  }

  /** The address of a row's item in an array that starts with the part's row 0. */
  sourceItem(row: Row, array: Slot, itemBytes: number): Value {
    const { stage, rows, lanes } = row;
    const { rowCounts, sourceRows } = this;
    const item = stage.pointer(array).at(stage.i32(this.firstRow), itemBytes).at(row.indexIn(sourceRows), itemBytes);
    return stage.note(item, `source ${array}`, () => ({
      bytes: rowCounts.of(sourceRows) * itemBytes,
      stride: (lanes * itemBytes) / rowCounts.share(rows),
      key: `source ${array}`,
    }));
  }

  /** A slot that holds the address of the running worker's state. */
  stateSlot({ addresses, stride }: WorkerState): Slot {
    return this.frame.argument(addresses[0]!, stride);
  }

  /** Room for an item for each of the current rows. */
  vector(itemBytes: number, rows = this.rows): Slot {
    rows.holdsVectors = true;
    this.vectorBytesPerRow += itemBytes;
    return this.frame.buffer((rows.capacity + 16) * itemBytes);
  }

  /** Room for the positions of so many rows. */
  selectionVector(capacity: number): Slot {
    this.vectorBytesPerRow += 4;
    return this.frame.buffer(4 * capacity);
  }

  define(column: ColumnRef, definition: Column): ColumnRef {
    this.columns.set(column.id, definition);
    return column;
  }

  /** The column in memory that `expr` is, or is another name for. */
  stored(expr: Expr): StoredColumn | undefined {
    const column = expr.kind === "column" ? this.columns.get(expr.id) : undefined;
    return column && "expr" in column ? this.stored(column.expr) : column;
  }

  layoutOf(expr: Expr): Layout {
    return this.stored(expr)?.layout ?? layoutOf(this.traitsOf(expr)!.datum);
  }

  /** Whether `expr` is a column of the source whose values seem to come in order. */
  ascends(expr: Expr): boolean {
    const column = this.stored(expr);
    return column?.source !== undefined && column.layout.kind === "exact" && column.layout.ascends === true;
  }

  /** Stages `expr` and throws the code away. Undefined if it cannot be computed on `lanes` lanes. */
  traitsOf(expr: Expr, lanes = 1): Traits | undefined {
    return this.rehearse((row) => row.packed(expr), lanes);
  }

  /** The same for any code that gives a value for a row. */
  rehearse(compute: (row: Row) => Packed, lanes = 1): Traits | undefined {
    const stage = this.newStage();
    const datum = ifVectorisable(() => compute(new Row(stage, this.columns, this.rows, stage.b.param("i32"), lanes)));
    return datum && { datum, canFail: stage.canFail, callsHost: stage.callsHost };
  }

  /** Appends a primitive over the current rows. */
  add(name: string, { span, lanes = 1 }: PrimitiveOptions, body: (loop: Loop) => void): void {
    this.context.pacer.throwIfStopped();
    const { rows, rowCounts, tier } = this;
    const node = this.nodes.at(-1)!;
    const build = (lanes: number): true => {
      const stage = this.newStage();
      const { b } = stage;
      b.span = span ??= node.span;
      const count = stage.note(stage.i32(rows.count), "rows", () => ({ count: rowCounts.perCall(rows) }));
      const rowAt = (index: Value): Row => new Row(stage, this.columns, rows, index, lanes);
      const eachRow: Loop["eachRow"] = (rowBody) => b.for(0, count, (index) => rowBody(rowAt(index)), lanes);
      body({ stage, b, lanes, count, eachRow, rowAt });
      const { strings, callsHost, facts } = stage;
      this.segments.at(-1)!.primitives.push({
        name,
        node,
        span,
        fn: finishShared(b, name, [], tier),
        lanes,
        rows,
        strings,
        callsHost,
        facts,
        rowCounts,
      });
      return true;
    };
    if (lanes === 1 || !this.usesLanes || !ifVectorisable(() => build(lanes))) build(1);
  }

  /** Appends a primitive that does the same for each row. */
  addLoop(name: string, options: PrimitiveOptions, body: (row: Row) => void): void {
    this.add(name, options, ({ eachRow }) => eachRow(body));
  }

  /** Starts a segment, whose first primitive makes up to `fanOut` rows of each current row, a vector at a time. */
  expand(fanOut: number): { expansion: Expansion; rows: Rows } {
    const expansion = { pending: this.frame.reserve(4), position: this.frame.reserve(4) };
    this.segments.push({ expansion, primitives: [], tallies: [] });
    this.rowBound *= fanOut;
    const capacity = Math.min(this.context.settings.vector_size, this.maxRows);
    const parent = { rows: this.rows, selection: this.selectionVector(capacity) };
    return { expansion, rows: { count: this.frame.reserve(4), capacity, parent, holdsVectors: false } };
  }

  private newStage(): Stage {
    const b = new Builder();
    return new Stage(b, this.frame, b.param("ptr"));
  }
}

function ifVectorisable<T>(stage: () => T): T | undefined {
  try {
    return stage();
  } catch (error) {
    if (error instanceof NotVectorisable) return undefined;
    throw error;
  }
}

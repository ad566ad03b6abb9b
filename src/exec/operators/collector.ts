import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { hasValidity, lastingLayout, type Layout, widthOf } from "../../storage/layout.ts";
import { BUMP_BYTES, bumpAllocate, bumpExtents, initialiseBump } from "../../storage/memory/bump.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { allocateBlock } from "../../storage/memory/runtime.ts";
import type { ColumnChunk, Part } from "../../storage/scan/morsel.ts";
import { storeDatum } from "../../storage/staged/datum.ts";
import type { QueryContext, WorkerState } from "../context.ts";
import { lanesFor, lasting, placeIn } from "../pipeline/columns.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { RowFormat } from "../pipeline/row-format.ts";
import { runPipeline } from "../pipeline/run.ts";
import { Control, PartSlots } from "../scheduler/job.ts";

/** A worker's state. `first` is where the current vector goes in the current block. */
const State = {
  block: 0,
  capacity: 4,
  first: 8,
  used: 12,
  piece: 16,
  arena: 20,
  total: 24,
  pieces: 32,
  strings: 32 + BUMP_BYTES,
} as const;
/** The rows that one morsel put in one block. */
const Piece = { morsel: 0, block: 4, capacity: 8, from: 12, to: 16, bytes: 20 } as const;

const LARGE_BLOCK_BYTES = 2 ** 20;
const MIN_LARGE_BLOCK_ROWS = 4096 + 32;
/** Lanes may be stored this far past the last row of each of a block's columns. */
const PADDING_ROWS = 16;

/** A sink that keeps rows in the order of its source: each worker appends to its own blocks, and notes the morsels. */
abstract class Collector {
  protected readonly context: QueryContext;
  private readonly state: WorkerState;
  private readonly rowBytes: number;

  constructor(context: QueryContext, rowBytes: number) {
    this.context = context;
    this.rowBytes = rowBytes;
    this.state = context.workerState(State.strings + BUMP_BYTES);
    this.restart(context.arena);
  }

  /** Forgets the rows so far, and puts the next ones in `arena`. */
  restart(arena: Arena): void {
    const { heap } = this.context;
    for (const state of this.state.addresses) {
      heap.words.fill(0, state >>> 2, (state + State.pieces) >>> 2);
      heap.setWord(state + State.arena, arena);
      initialiseBump(heap, state + State.pieces, arena);
      initialiseBump(heap, state + State.strings, arena);
    }
  }

  parts(): Part[] {
    const { heap } = this.context;
    const pieces: Address[] = [];
    for (const { start, end } of this.state.addresses.flatMap((state) => bumpExtents(heap, state + State.pieces))) {
      for (let piece = start; piece < end; piece += Piece.bytes) pieces.push(piece);
    }
    return pieces
      .toSorted((x, y) => heap.word(x + Piece.morsel) - heap.word(y + Piece.morsel))
      .map((piece) => ({
        columns: this.chunksOf(heap.word(piece + Piece.block), heap.word(piece + Piece.capacity)),
        from: heap.word(piece + Piece.from),
        to: heap.word(piece + Piece.to),
      }));
  }

  /** Where the current vector has gone, for a primitive that follows the collector's own. */
  placeOfVector(pipeline: Pipeline, stage: Stage): { block: Value; first: Value } {
    const state = stage.pointer(pipeline.stateSlot(this.state));
    return { block: state.load("ptr", State.block), first: state.load("i32", State.first) };
  }

  protected abstract chunksOf(block: Address, capacity: number): ColumnChunk[];

  /** Adds the primitive that finds room for each vector, and returns the slot of the worker's state. */
  protected reserve(pipeline: Pipeline): Slot {
    const { frame, rows } = pipeline;
    const stateSlot = pipeline.stateSlot(this.state);
    const [rowBytes, control] = [frame.argument(this.rowBytes), frame.argument(pipeline.control)];
    pipeline.add("reserve_rows", {}, ({ stage, b }) => {
      const state = stage.pointer(stateSlot);
      reserveRows(b, state, stage.i32(rows.count), stage.i32(rowBytes), stage.i32(PartSlots.morsel));
      applyQuota(b, state, stage.i32(rows.count), stage.pointer(control), stage.base.add(pipeline.stopped));
    });
    return stateSlot;
  }
}

/** Finds room for `count` rows in the worker's latest block or a larger one, and adds them to the morsel's piece. */
const reserveRows = defineRoutine(
  "find_room",
  ["ptr", "i32", "i32", "i32"],
  [],
  (b, state, count, rowBytes, morsel) => {
    const read = (field: number): Value => state.load("i32", field);
    b.if(read(State.used).add(count).add(PADDING_ROWS).gt(read(State.capacity)), () => {
      const large = b.i32(LARGE_BLOCK_BYTES).div(rowBytes.max(1)).max(MIN_LARGE_BLOCK_ROWS);
      const capacity = read(State.capacity)
        .shl(1)
        .min(large)
        .max(count.add(2 * PADDING_ROWS))
        .and(-PADDING_ROWS);
      const [block] = allocateBlock(b, state.load("ptr", State.arena), capacity.to("f64").mul(rowBytes.to("f64")));
      state.store(block, State.block);
      state.store(capacity, State.capacity);
      for (const field of [State.used, State.piece]) state.store(b.i32(0), field);
    });
    const [first, latest] = [read(State.used), state.load("ptr", State.piece)];
    b.if(latest.eq(0).or(latest.load("i32", Piece.morsel).ne(morsel)), () => {
      const piece = bumpAllocate(state.add(State.pieces), Piece.bytes);
      piece.store(morsel, Piece.morsel);
      piece.store(state.load("ptr", State.block), Piece.block);
      piece.store(read(State.capacity), Piece.capacity);
      piece.store(first, Piece.from);
      state.store(piece, State.piece);
    });
    state.store(first, State.first);
    state.store(first.add(count), State.used);
    state.load("ptr", State.piece).store(first.add(count), Piece.to);
  },
);

const applyQuota = defineRoutine(
  "apply_quota",
  ["ptr", "i32", "ptr", "ptr"],
  [],
  (b, state, count, control, stopped) => {
    const [pauseAt, stopAt] = [control.load("u32", Control.pauseAt), control.load("u32", Control.stopAt)];
    b.if(pauseAt.eq(-1), () => b.return());
    const own = state.load("u32", State.total).add(count.to("u32"));
    state.store(own, State.total);
    b.if(control.add(Control.collected).increase(count).add(count).to("u32").ge(pauseAt), () =>
      control.store(b.i32(1), Control.paused),
    );
    // Another worker's rows may come after this one's, so only its own show that it has no more to give.
    b.if(own.ge(stopAt), () => stopped.store(b.i32(1)));
  },
);

/** Keeps an array for each column, for results and for what is scanned again. */
export class ColumnCollector extends Collector {
  readonly layouts: readonly Layout[];
  /** Where each column's arrays start in a block, in bytes for each row of its capacity. */
  private readonly starts: readonly { data: number; validity: number }[];

  constructor(context: QueryContext, layouts: readonly Layout[]) {
    let end = 0;
    const starts = layouts.map((layout) => {
      const data = end;
      end += widthOf(layout) + Number(hasValidity(layout));
      return { data, validity: data + widthOf(layout) };
    });
    super(context, end);
    this.layouts = layouts;
    this.starts = starts;
  }

  /** `copyStrings` copies even those that last as long as the query, for rows that are to outlast it. */
  attach(pipeline: Pipeline, exprs: readonly Expr[], copyStrings: boolean): void {
    const stateSlot = this.reserve(pipeline);
    const isBehindSelection = !pipeline.rows.holdsVectors;
    exprs.forEach((expr, i) => {
      const layout = this.layouts[i]!;
      const start = pipeline.frame.argument(this.starts[i]!.data);
      const definition = expr.kind === "column" ? pipeline.columns.get(expr.id)! : { expr };
      const shown = "expr" in definition ? definition.expr : expr;
      pipeline.addLoop(
        primitiveName("args" in shown ? "map" : "copy", [shown]),
        { span: shown.span, lanes: isBehindSelection ? 1 : lanesFor(layout) },
        (row) => {
          const state = row.stage.pointer(stateSlot);
          const place = placeIn(row.stage, layout, (array, bytes) => {
            const offset = row.stage.i32(start).add(array === "data" ? 0 : widthOf(layout));
            const column = state
              .loadInvariant("ptr", State.block)
              .add(state.loadInvariant("i32", State.capacity).mul(offset));
            return column.at(state.loadInvariant("i32", State.first), bytes).at(row.index, bytes);
          });
          storeDatum(
            layout,
            place,
            lasting(layout, row.packed(expr), state.add(State.strings), { copyAll: copyStrings }),
            row.lanes,
          );
        },
      );
    });
  }

  protected chunksOf(block: Address, capacity: number): ColumnChunk[] {
    return this.starts.map(({ data, validity }) => ({
      data: block + data * capacity,
      validity: block + validity * capacity,
    }));
  }
}

/** Runs a pipeline, and keeps its rows until the query ends. */
export async function collectColumns(
  pipeline: Pipeline,
  columns: readonly Expr[],
  sinkName: string,
): Promise<{ layouts: readonly Layout[]; parts: readonly Part[] }> {
  const layouts = columns.map((column) => lastingLayout(pipeline.layoutOf(column)));
  const collector = new ColumnCollector(pipeline.context, layouts);
  collector.attach(pipeline, columns, false);
  await runPipeline(pipeline, sinkName);
  return { layouts, parts: collector.parts() };
}

/** Keeps whole rows, which never move, for a join or a sort to point at. */
export class RowCollector extends Collector {
  private readonly format: RowFormat;

  constructor(context: QueryContext, format: RowFormat) {
    super(context, format.bytes);
    this.format = format;
  }

  attach(pipeline: Pipeline, exprs: readonly Expr[]): void {
    const stateSlot = this.reserve(pipeline);
    const { format } = this;
    pipeline.addLoop(primitiveName("scatter", exprs), {}, (row) => {
      const state = row.stage.pointer(stateSlot);
      const first = state.loadInvariant("ptr", State.block).at(state.loadInvariant("i32", State.first), format.bytes);
      exprs.forEach((expr, field) =>
        format.write(first.at(row.index, format.bytes), field, row.packed(expr), state.add(State.strings)),
      );
    });
  }

  protected chunksOf(block: Address): ColumnChunk[] {
    return [{ data: block, validity: 0 }];
  }
}

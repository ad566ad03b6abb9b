import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { estimateRows } from "../../plan/estimate.ts";
import type { Plan } from "../../plan/plan.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import { ordinalOf } from "../../storage/staged/compare.ts";
import { Coded, type Packed } from "../../storage/staged/datum.ts";
import type { Layout } from "../../storage/layout.ts";
import { allocateBlock } from "../../storage/memory/runtime.ts";
import { CallKernel } from "../../expr/call-kernel.ts";
import type { QueryContext, WorkerState } from "../context.ts";
import { scanParts } from "../operators/scan.ts";
import { sharedEntries } from "../pipeline/columns.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Loop, Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { select } from "../pipeline/select.ts";
import { cellsInRow, RegisterCell, type State } from "./cells.ts";
import { GroupRows } from "./group-rows.ts";
import { applyUpdate, batches, type GroupTable, type Update } from "./group-table.ts";

const Worker = { groups: 0, strings: 8 } as const;

/** How many values a key can have, NULL included; Infinity if it cannot index an array. */
export function cardinality(layout: Layout): number {
  if (layout.kind === "dictionary") return Math.max(2, layout.shared?.size ?? Infinity);
  const values =
    layout.kind === "exact"
      ? Number(layout.range.max - layout.range.min) + 1
      : layout.kind === "boolean"
        ? 2
        : Infinity;
  return values + Number(layout.nullable);
}

/** A key as a number below its cardinality. NULL is zero. */
function toDigit(layout: Layout, { value, valid }: Packed): Exact {
  if (value instanceof Coded) return value.code;
  const digit = ordinalOf(value as Exact | Value).sub(layout.kind === "exact" ? layout.range.min : 0);
  return layout.nullable ? Exact.select(valid, digit.add(1), 0) : digit;
}

function fromDigit(stage: Stage, layout: Layout, digit: Exact): Packed {
  const valid = layout.nullable ? digit.ne(0) : stage.b.bool(true);
  if (layout.kind === "dictionary") return { value: new Coded(digit, sharedEntries(stage, layout)!, layout), valid };
  const offset = digit.sub(Number(layout.nullable));
  return { value: layout.kind === "exact" ? offset.add(layout.range.min).assume(layout.range) : offset.eq(1), valid };
}

/**
 * Groups in an array that their keys index as the digits of one number. Without keys it has one group, whose states
 * stay in registers for the length of a vector.
 */
export class ArrayTable implements GroupTable {
  private readonly context: QueryContext;
  private readonly node: Plan;
  private readonly keyLayouts: readonly Layout[];
  private readonly format: GroupRows;
  private readonly workers: WorkerState;
  private readonly size: number;
  /** The state that counts all of a group's rows, or otherwise a byte at the start of its row, shows that it has any. */
  private readonly counter: State | undefined;
  /** Whether several workers may have had rows. */
  private isShared = false;

  constructor(
    context: QueryContext,
    node: Plan,
    keyLayouts: readonly Layout[],
    states: readonly State[],
    counter: State | undefined,
  ) {
    this.context = context;
    this.node = node;
    this.keyLayouts = keyLayouts;
    this.counter = counter;
    this.format = new GroupRows(states, [], Number(this.hasMark));
    this.size = keyLayouts.reduce((size, layout) => size * cardinality(layout), 1);
    this.workers = context.workerState(Worker.strings + BUMP_BYTES);
    for (const worker of this.workers.addresses) initialiseBump(context.heap, worker + Worker.strings, context.arena);
  }

  private get hasMark(): boolean {
    return this.keyLayouts.length > 0 && !this.counter;
  }

  consume(pipeline: Pipeline, keys: readonly Expr[], updates: readonly Update[]): void {
    const { frame, rows, source } = pipeline;
    const { format } = this;
    this.isShared ||= this.context.workersFor("next" in source ? Infinity : source.morselCount) > 1;
    const workerSlot = pipeline.stateSlot(this.workers);
    const [arenaSlot, bytesSlot] = [frame.argument(this.context.arena), frame.argument(this.size * format.bytes)];
    const strings = (stage: Stage): Value => stage.pointer(workerSlot).add(Worker.strings);
    /** Each worker clears its own array, when it first needs it. */
    const groupsOf = (stage: Stage): Value => {
      const [worker, bytes] = [stage.pointer(workerSlot), stage.i32(bytesSlot)];
      stage.b.if(worker.load("ptr", Worker.groups).eq(0), () => {
        const [block] = allocateBlock(stage.b, stage.pointer(arenaSlot), bytes.to("f64"));
        block.fill(stage.b.i32(0), bytes);
        worker.store(block, Worker.groups);
      });
      return worker.load("ptr", Worker.groups);
    };
    const noteGroup = ({ stage }: Row, group: Value): Value =>
      stage.note(group, "group", () => {
        const used = Math.min(this.size, pipeline.rowCounts.ofNode(this.node));
        // A join gives a source row's partners one after another, and they all have its keys.
        const fromSource = keys.every((key) => pipeline.stored(key)?.source !== undefined);
        const inRuns = fromSource ? 1 - pipeline.rowCounts.share(pipeline.sourceRows, rows) : 0;
        return { bytes: used * format.bytes, repeats: Math.max(1 / used, inRuns), key: `groups ${workerSlot}` };
      });
    const find = (row: Row, groups: Value): Value => {
      const index = this.keyLayouts.reduce(
        (sum, layout, i) => sum.mul(cardinality(layout)).add(toDigit(layout, row.packed(keys[i]!))),
        Exact.constant(row.stage.b, 0),
      );
      const group = noteGroup(row, groups.at(index.to("i32"), format.bytes));
      if (this.hasMark) group.store(row.stage.b.bool(true));
      return group;
    };

    const isFused = this.context.settings.fusion && updates.length > 0;
    const found = keys.length > 0 && !isFused ? pipeline.vector(4) : undefined;
    if (found !== undefined) {
      pipeline.add(primitiveName("map_group_index", keys), {}, ({ stage, eachRow }) => {
        const groups = groupsOf(stage);
        eachRow((row) => row.item(found, 4).store(find(row, groups)));
      });
    }
    for (const batch of batches(pipeline, updates)) {
      const lanes = keys.length > 0 ? 1 : batch.updates.length > 2 ? 8 : 16;
      pipeline.add(batch.name, { span: batch.span, lanes }, (loop) => {
        const { stage } = loop;
        const groups = groupsOf(stage);
        if (keys.length === 0) return this.updateOnlyGroup(loop, batch.updates, groups, strings(stage));
        loop.eachRow((row) => {
          const group = found === undefined ? find(row, groups) : noteGroup(row, row.pointerIn(found));
          format.apply(row, batch.updates, group, strings(stage));
        });
      });
    }
  }

  private updateOnlyGroup(
    { stage, b, lanes, eachRow }: Loop,
    updates: readonly Update[],
    group: Value,
    strings: Value,
  ): void {
    const vectorRows = 2 ** Math.ceil(Math.log2(Math.max(1024, this.context.settings.vector_size)));
    const inMemory = ({ state }: Update): ReturnType<typeof cellsInRow> =>
      cellsInRow(stage, this.format, group, state, strings);
    // The state of one vector is often narrower than that of all rows.
    const partials = updates.map(({ state, isMerge }) => {
      const { accumulator, argLayouts } = state;
      const layouts = isMerge ? state.layouts : accumulator.layouts(argLayouts, vectorRows);
      if (!accumulator.holistic && !accumulator.orderSensitive && layouts.every((layout) => RegisterCell.fits(layout)))
        return layouts.map((layout) => RegisterCell.zero(b, layout, lanes));
      b.requireScalar(lanes, "a wide state");
      return undefined;
    });
    eachRow((row) => updates.forEach((update, i) => applyUpdate(row, update, partials[i] ?? inMemory(update))));

    updates.forEach((update, i) => {
      const k = new CallKernel(stage, b.bool(true), update.span);
      const { accumulator, argLayouts } = update.state;
      let cells = partials[i];
      if (!cells) return;
      for (let left = lanes; left > 1; left /= 2) {
        const pairs: RegisterCell[][] = cells.map((cell) => cell.split());
        cells = pairs.map(([low]) => low!);
        accumulator.merge(
          k,
          cells,
          pairs.map(([, high]) => high!.get()),
          argLayouts,
        );
      }
      accumulator.merge(
        k,
        inMemory(update),
        cells.map((cell) => cell.get()),
        argLayouts,
      );
    });
  }

  async scan(keys: readonly ColumnRef[], cells: readonly ColumnRef[], fanOut: number): Promise<Pipeline> {
    const { context, format } = this;
    const [first, ...others] = this.workers.addresses
      .map((worker) => context.heap.word(worker + Worker.groups))
      .filter((groups) => groups !== 0);
    const part = {
      columns: [{ data: first ?? context.allocateZeroed(format.bytes), validity: 0 }],
      from: 0,
      to: first ? this.size : 1,
    };
    // Most places of a sparse array have no group, and lead to no work.
    const density = Math.min(1, estimateRows(this.node) / this.size);
    const pipeline = scanParts(context, this.node, "groups", [part], fanOut * density);
    const addressOf = format.defineSource(pipeline, cells);
    if (this.isShared)
      this.mergeInto(
        pipeline,
        addressOf,
        others.map((groups) => groups - first!),
      );

    let weight = this.size;
    keys.forEach((column, i) => {
      const layout = this.keyLayouts[i]!;
      const below = (weight /= cardinality(layout));
      const read = (row: Row): Packed => {
        row.stage.b.requireScalar(row.lanes, "a group's index");
        const index = row.indexIn(pipeline.sourceRows).add(row.stage.i32(pipeline.firstRow));
        const digit = Exact.of(index, { min: 0n, max: BigInt(this.size - 1) })
          .floorDiv(below)
          .floorMod(cardinality(layout));
        return fromDigit(row.stage, layout, digit);
      };
      pipeline.define(column, { layout, read });
    });
    if (keys.length > 0) {
      select(pipeline, "select_used_groups", undefined, (row) => {
        row.stage.b.requireScalar(row.lanes, "a field of a row");
        return { passes: this.isUsed(row.stage, addressOf(row)) };
      });
    }
    return pipeline;
  }

  private isUsed(stage: Stage, group: Value): Value {
    return this.counter
      ? (this.format.read(stage, group, this.counter.firstCell).value as Exact).ne(0)
      : group.load("bool");
  }

  /** Adds the other workers' arrays, which lie at these distances, to the one that is being scanned. */
  private mergeInto(pipeline: Pipeline, addressOf: (row: Row) => Value, distances: readonly number[]): void {
    const { format } = this;
    const { frame } = pipeline;
    const list = frame.reserve(4 * this.context.settings.threads, (heap, at) => heap.words.set(distances, at >>> 2));
    const [listLength, workerSlot] = [frame.argument(distances.length), pipeline.stateSlot(this.workers)];
    pipeline.add("merge_workers", {}, ({ stage, b, eachRow }) =>
      b.for(0, stage.i32(listLength), (worker) => {
        const distance = stage.base.add(list).gather("i32", worker);
        const strings = stage.pointer(workerSlot).add(Worker.strings);
        eachRow((row) => {
          const [group, other] = [addressOf(row), addressOf(row).add(distance)];
          if (this.hasMark) group.store(group.load("bool").or(other.load("bool")));
          format.merge(row, group, other, strings);
        });
      }),
    );
  }
}

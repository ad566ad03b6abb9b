import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import { MAX_LANES, rangeOfElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import { compareStaged } from "../../storage/staged/compare.ts";
import { present } from "../../storage/staged/datum.ts";
import { type Layout, unbasedLayout } from "../../storage/layout.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import { allocateBlock } from "../../storage/memory/runtime.ts";
import { type FieldOrder, sortsBefore } from "../../storage/staged/order.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import { runPipeline } from "../pipeline/run.ts";
import { select } from "../pipeline/select.ts";
import { PartSlots } from "../scheduler/job.ts";
import { fieldsOf, rowComparator } from "./compare-rows.ts";

/** A worker's state: its best rows so far, and a binary heap of their addresses with the worst at the root. */
const State = { rows: 0, heap: 4, size: 8, arrivals: 12, strings: 16 } as const;

export interface Candidates {
  readonly format: RowFormat;
  readonly order: readonly FieldOrder[];
  readonly parts: Part[];
}

/**
 * Runs the pipeline into each worker's best `top` rows. Only a row's keys are computed until it beats the worst of
 * them. Ties go to the row that came first, so that the answer does not depend on which worker saw what.
 */
export async function bestRows(
  pipeline: Pipeline,
  exprs: readonly Expr[],
  layouts: readonly Layout[],
  keys: readonly FieldOrder[],
  top: number,
): Promise<Candidates> {
  const { context, frame } = pipeline;
  const { heap } = context;
  const format = new RowFormat([...layouts, unbasedLayout(rangeOfElement("u64"), false)], 0, layouts.length);
  const order = [...keys, { field: layouts.length, descending: false, nullsFirst: false }];
  const states = context.workerState(State.strings + BUMP_BYTES);
  for (const state of states.addresses) initialiseBump(heap, state + State.strings, context.arena);
  const [stateSlot, topSlot, arenaSlot] = [
    pipeline.stateSlot(states),
    frame.argument(top),
    frame.argument(context.arena),
  ];
  const rowBefore = rowComparator(frame, format, order);

  selectContenders(pipeline, exprs[keys[0]!.field]!, keys[0]!, { format, stateSlot, topSlot });

  // Rows mostly lie in rising order, as of time. Met in that order, each would beat the greatest so far.
  const isBackwards = keys.some((key) => key.descending);
  pipeline.runsBackwards = isBackwards && "kind" in pipeline.source && pipeline.source.kind === "memory";

  pipeline.add(
    primitiveName(
      "top_n",
      keys.map(({ field }) => exprs[field]!),
    ),
    {},
    ({ stage, b, count, rowAt }) => {
      const [state, capacity] = [stage.pointer(stateSlot), stage.i32(topSlot)];
      b.if(state.load("ptr", State.rows).eq(0), () => {
        const [block] = allocateBlock(b, stage.pointer(arenaSlot), capacity.to("f64").mul(4 + format.bytes));
        block.fill(b.i32(0), capacity.mul(4 + format.bytes));
        state.store(block, State.heap);
        state.store(block.at(capacity, 4), State.rows);
      });
      const [rows, tree] = [state.load("ptr", State.rows), state.load("ptr", State.heap)];
      const size = b.variable(state.load("i32", State.size));
      const arrivals = state.load("i32", State.arrivals);
      const morsel = stage.i32(PartSlots.morsel).to("u64").shl(32);
      state.store(arrivals.add(count), State.arrivals);
      b.for(0, count, (step) =>
        b.block((reject) => {
          const row = rowAt(isBackwards ? count.sub(step).sub(1) : step);
          const place = present(b, Exact.of(morsel.or(arrivals.add(row.index).to("u32").to("u64"))));
          const isFull = size.get().eq(capacity);
          const candidate = new Map(order.map(({ field }) => [field, exprs[field] ? row.datum(exprs[field]) : place]));
          const target = b.select(isFull, tree.load("ptr"), rows.at(size.get(), format.bytes));
          b.if(isFull, () =>
            reject(sortsBefore(b, order, (field) => candidate.get(field)!, fieldsOf(stage, format, target)).not()),
          );

          const strings = state.add(State.strings);
          exprs.forEach((expr, field) => format.write(target, field, row.packed(expr), strings));
          format.write(target, exprs.length, place, strings);
          b.if(
            isFull,
            () => siftDown(stage, tree, capacity, target, rowBefore),
            () => {
              siftUp(stage, tree, size.get(), target, rowBefore);
              size.set(size.get().add(1));
            },
          );
        }),
      );
      state.store(size.get(), State.size);
    },
  );
  await runPipeline(pipeline, "top rows");

  const parts = states.addresses.map((state) => ({
    columns: [{ data: heap.word(state + State.rows), validity: 0 }],
    from: 0,
    to: heap.word(state + State.size),
  }));
  return { format, order, parts };
}

/** Lanes, or after a filter a loop without a branch, turn most rows away by their first key, where it sorts after the worst row's. */
function selectContenders(
  pipeline: Pipeline,
  lead: Expr,
  { field, descending, nullsFirst }: FieldOrder,
  { format, stateSlot, topSlot }: { format: RowFormat; stateSlot: Slot; topSlot: Slot },
): void {
  const isStoredNumber = lead.kind === "column" && /exact|float/.test(pipeline.stored(lead)?.layout.kind ?? "");
  if (!pipeline.usesLanes || !(isStoredNumber || pipeline.traitsOf(lead, MAX_LANES))) return;
  select(pipeline, primitiveName("select_top", [lead]), lead.span, (row) => {
    const { stage } = row;
    const state = stage.pointer(stateSlot);
    const isFull = state.loadInvariant("i32", State.size).eq(stage.i32(topSlot));
    // Until the heap is full this reads the start of memory, and what it finds is ignored.
    const worstRow = stage.b.select(isFull, state.loadInvariant("ptr", State.heap).loadInvariant("ptr"), 0);
    const [own, worst] = [row.datum(lead), fieldsOf(stage, format, worstRow)(field)];
    const isPast = worst.valid.and(own.valid).and(compareStaged(descending ? "lt" : "gt", own.value, worst.value));
    const isPastByNull = nullsFirst ? own.valid.and(worst.valid.not()) : worst.valid.and(own.valid.not());
    return { passes: isFull.and(isPast.or(isPastByNull)).not() };
  });
}

type RowBefore = ReturnType<typeof rowComparator>;

function siftUp(stage: Stage, tree: Value, leaf: Value, row: Value, before: RowBefore): void {
  const { b } = stage;
  const hole = b.variable(leaf);
  b.while(
    () => hole.get().gt(0),
    ({ exit }) => {
      const parent = hole.get().sub(1).shr(1);
      const above = tree.gather("ptr", parent);
      exit(before(stage, row, above));
      tree.at(hole.get(), 4).store(above);
      hole.set(parent);
    },
  );
  tree.at(hole.get(), 4).store(row);
}

function siftDown(stage: Stage, tree: Value, size: Value, row: Value, before: RowBefore): void {
  const { b } = stage;
  const hole = b.variable(b.i32(0));
  b.loop(({ exit }) => {
    const left = hole.get().shl(1).add(1);
    exit(left.ge(size));
    const right = left.add(1).min(size.sub(1));
    const worse = b.select(before(stage, tree.gather("ptr", left), tree.gather("ptr", right)), right, left);
    const below = tree.gather("ptr", worse);
    exit(before(stage, below, row));
    tree.at(hole.get(), 4).store(below);
    hole.set(worse);
  });
  tree.at(hole.get(), 4).store(row);
}

import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { memorySource, type MorselSource, type Part } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { Pipeline } from "./pipeline.ts";
import type { Row } from "./row.ts";
import { PipelineRun } from "./run.ts";

/** The items that a worker takes at a time. */
export const SLICE_ITEMS = 16384;

/** The `i32` positions from `start` up to but not including `end`. */
export interface Stretch {
  readonly start: Value;
  readonly end: Value;
}

/** Whose work a pass is. */
export interface Owner {
  readonly context: QueryContext;
  readonly node: Plan;
}

/** Items that one call of a pass handles, and the address of anything that it needs to know about them. */
export interface Slice {
  readonly from: number;
  readonly to: number;
  readonly note: Address;
}

export interface StagedSlice extends Stretch {
  readonly note: Value;
}

type SliceBody<Param> = (stage: Stage, slice: StagedSlice, param: (name: Param) => Value) => void;

/**
 * One primitive that all workers run over slices of an operator's own arrays. It is compiled once, and can be run again
 * on another number of items and with other values for its parameters, which are 32-bit words.
 */
export class SlicePass<Param extends string = never> {
  private readonly pipelineRun: PipelineRun;
  private readonly slots = new Map<Param, Slot>();
  private readonly sliceItems: number;

  /** `items` is the most that it will be run on. */
  constructor({ context, node }: Owner, name: string, items: number, body: SliceBody<Param>, sliceItems = SLICE_ITEMS) {
    this.sliceItems = sliceItems;
    const pipeline = new Pipeline(context, node, "slices", sourceOf([{ from: 0, to: items, note: 0 }]), sliceItems);
    pipeline.mayBeBrief = false;
    const note = pipeline.sourceColumn();
    pipeline.add(name, {}, ({ stage }) => {
      const start = stage.i32(pipeline.firstRow);
      body(stage, { start, end: start.add(stage.i32(pipeline.rows.count)), note: stage.pointer(note) }, (param) => {
        if (!this.slots.has(param)) this.slots.set(param, pipeline.frame.reserve(4));
        return stage.i32(this.slots.get(param)!);
      });
    });
    this.pipelineRun = new PipelineRun(pipeline, name.replaceAll("_", " "));
  }

  /** On the first `items` items. */
  run(items: number, params: Readonly<Record<Param, number>>): Promise<void> {
    const slices: Slice[] = [];
    for (let from = 0; from < items; from += this.sliceItems)
      slices.push({ from, to: Math.min(from + this.sliceItems, items), note: 0 });
    return this.runOn(slices, params);
  }

  async runOn(slices: readonly Slice[], params: Readonly<Record<Param, number>>): Promise<void> {
    this.pipelineRun.supply(sourceOf(slices));
    this.pipelineRun.rewind(new Map([...this.slots].map(([name, slot]) => [slot, params[name]])));
    await this.pipelineRun.advance();
  }

  close(): void {
    this.pipelineRun.close();
  }
}

function sourceOf(slices: readonly Slice[]): MorselSource {
  // Slices that share their columns make a shorter letter to the helpers.
  const byNote = new Map(slices.map(({ note }) => [note, [{ data: note, validity: 0 }]]));
  return memorySource(slices.map(({ from, to, note }) => [{ columns: byNote.get(note)!, from, to }]));
}

export async function forEachSlice(owner: Owner, name: string, items: number, body: SliceBody<never>): Promise<void> {
  const pass = new SlicePass(owner, name, items, body);
  await pass.run(items, {});
  pass.close();
}

/** The address of an array, which reaches the code through the frame. */
export function arrayAt(stage: Stage, address: number): Value {
  return stage.pointer(stage.frame.address(address));
}

export function numberIn(stage: Stage, value: number): Value {
  return stage.i32(stage.frame.argument(value));
}

/** Puts a column before the parts' own that says where each row stands among all of them: see `positionReader`. */
export function withPositions(parts: readonly Part[], first = 0): Part[] {
  let position = first;
  return parts.map(({ columns, from, to }) => {
    position += to - from;
    return { columns: [{ data: position - to, validity: 0 }, ...columns], from, to };
  });
}

/** Takes the source's next column, which `withPositions` made. */
export function positionReader(pipeline: Pipeline): (row: Row) => Value {
  const slot = pipeline.sourceColumn();
  return (row) => {
    row.stage.b.requireScalar(row.lanes, "a row's position");
    return row.stage.i32(slot).add(row.stage.i32(pipeline.firstRow)).add(row.indexIn(pipeline.sourceRows));
  };
}

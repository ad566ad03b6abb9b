import { CallKernel } from "../../expr/call-kernel.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Cell } from "../../functions/accumulators.ts";
import { finishStates, takeRow } from "../../functions/aggregate/fold.ts";
import type { BoundAggregate } from "../../functions/definition.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { WindowCall } from "../../plan/window.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { cellsInRow, type State } from "../aggregate/cells.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import type { Sheet } from "./sheet.ts";

export type RowTest = (stage: Stage, position: Value) => Value;

/** The states of one aggregate call over some rows of a sheet. Each is `bytes` bytes at an address. */
export class States {
  readonly sheet: Sheet;
  readonly bytes: number;
  private readonly call: WindowCall<BoundAggregate>;
  private readonly passes: RowTest;
  private readonly parts: readonly State[];
  private readonly format: RowFormat;

  /** Only the rows that `passes` are taken in. */
  constructor(sheet: Sheet, call: WindowCall<BoundAggregate>, passes: RowTest = ({ b }) => b.bool(true)) {
    this.sheet = sheet;
    this.call = call;
    this.passes = passes;
    const argLayouts = sheet.argumentLayouts(call.args);
    let cellCount = 0;
    this.parts = call.fn.accumulators.map((accumulator) => {
      const layouts = accumulator.layouts(argLayouts, sheet.maxRows);
      cellCount += layouts.length;
      return { accumulator, argLayouts, layouts, firstCell: cellCount - layouts.length };
    });
    this.format = new RowFormat(this.parts.flatMap(({ layouts }) => layouts));
    this.bytes = Math.ceil(this.format.bytes / 8) * 8;
  }

  clear(state: Value): void {
    for (let at = 0; at < this.bytes; at += 8) state.store(state.b.constant("u64", 0), at);
  }

  /** `bump` is the allocator of a holistic state. Others need none, as a sheet's strings outlast them. */
  take(stage: Stage, state: Value, position: Value, bump = stage.base): void {
    const args = this.sheet.valuesAt(stage, position, this.call.args);
    const [passes, at] = [this.passes(stage, position), Exact.of(position.to("u32"))];
    for (const part of this.parts)
      takeRow(
        this.kernel(stage),
        part.accumulator,
        this.cells(stage, state, part, bump),
        passes,
        args,
        at,
        part.argLayouts,
      );
  }

  /** `later` is of rows that come after those of `state`. */
  merge(stage: Stage, state: Value, later: Value): void {
    for (const part of this.parts)
      part.accumulator.merge(
        this.kernel(stage),
        this.cells(stage, state, part),
        this.data(stage, later, part),
        part.argLayouts,
      );
  }

  finish(k: Kernel, stage: Stage, state: Value): Datum {
    const cells = this.parts.flatMap((part) => this.data(stage, state, part));
    return finishStates(k, this.call.fn, cells, this.parts[0]!.argLayouts);
  }

  private kernel(stage: Stage): Kernel {
    return new CallKernel(stage, stage.b.bool(true), this.call.span);
  }

  private data(stage: Stage, state: Value, part: State): Datum[] {
    return this.cells(stage, state, part).map((cell) => cell.get());
  }

  private cells(stage: Stage, state: Value, part: State, bump = stage.base): Cell[] {
    return cellsInRow(stage, this.format, state, part, bump);
  }
}

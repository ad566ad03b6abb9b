// Drives an aggregate's accumulators, wherever their states are kept: in a group table, for a window's frame or a list.

import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import { bumpAllocate } from "../../storage/memory/bump.ts";
import { type Datum, storeDatum } from "../../storage/staged/datum.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import { type Accumulator, type Cell, POSITION, type StateMemory } from "../accumulators.ts";
import type { Fold } from "../definition.ts";
import type { Kernel } from "../kernel.ts";

/** Whether the result can depend on the order of the rows, other than by the rounding of floats. */
export function isOrderSensitive({ accumulators }: Fold): boolean {
  return accumulators.some(({ orderSensitive }) => orderSensitive);
}

export function isHolistic({ accumulators }: Fold): boolean {
  return accumulators.some(({ holistic }) => holistic);
}

export function seesNulls({ accumulators }: Fold): boolean {
  return accumulators.some((accumulator) => accumulator.seesNulls);
}

/** Offers a row to a state, if `isRow` holds. */
export function takeRow(
  k: Kernel,
  accumulator: Accumulator,
  cells: readonly Cell[],
  isRow: Value,
  args: readonly Datum[],
  position: Exact,
  layouts: readonly Layout[],
): void {
  const valid = accumulator.seesNulls ? isRow : args.reduce((all, arg) => all.and(arg.valid), isRow);
  accumulator.update(k, cells, valid, args, position, layouts);
}

/** The aggregate's result. `cells` are those of all its accumulators, whose arguments were in the layouts `args`. */
export function finishStates(k: Kernel, fn: Fold, cells: readonly Datum[], args: readonly Layout[]): Datum {
  let end = 0;
  const states = fn.accumulators.flatMap((accumulator) => {
    const own = cells.slice(end, (end += accumulator.layouts(args, 1).length));
    return accumulator.read?.(k, own, args) ?? own;
  });
  return fn.finish(k, ...states);
}

const MAX_FOLDED_ROWS = 2 ** 32;

/**
 * Any aggregate of the rows that `eachRow` hands to `take`, as scalar code. Unless given positions, they come in order. The rows are in the layouts
 * `args`, without dictionaries. Their strings are not copied, and so must last as long as the result.
 */
export function foldRows(
  k: Kernel,
  fn: Fold,
  args: readonly Layout[],
  eachRow: (take: (row: readonly Datum[], position?: Exact) => void) => void,
): Datum {
  const { b } = k;
  const bump = k.scratchBump();
  const memory: StateMemory = { allocate: (bytes) => bumpAllocate(bump, bytes), keep: (text) => text };
  const states = fn.accumulators.map((each) => zeroedCells(each.layouts(args, MAX_FOLDED_ROWS), memory));
  const position = b.variable(b.constant("i64", 0));
  eachRow((row, at = Exact.of(position.get(), POSITION.range)) => {
    fn.accumulators.forEach((accumulator, i) => takeRow(k, accumulator, states[i]!, b.bool(true), row, at, args));
    position.set(position.get().add(1));
  });
  const cells = states.flat().map((cell) => cell.get());
  return finishStates(k, fn, cells, args);
}

function zeroedCells(layouts: readonly Layout[], memory: StateMemory): Cell[] {
  const format = new RecordFormat(layouts);
  const state = memory.allocate(format.bytes);
  const { b } = state;
  for (let at = 0; at < format.bytes; at += 8) state.store(b.constant("u64", 0), at);
  return layouts.map((layout, field) => {
    const set = (datum: Datum): void => storeDatum(layout, format.place(state, field), datum);
    return {
      get: () => format.load(state, field),
      set,
      setWhen: (condition, datum) => b.if(condition, () => set(datum)),
      memory,
    };
  });
}

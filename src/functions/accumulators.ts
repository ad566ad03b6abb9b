import { Exact, WIDE_RANGE } from "../jit/exact.ts";
import { type Operand, Value } from "../jit/value.ts";
import { type ExactLayout, type Layout, unbasedLayout } from "../storage/layout.ts";
import { compareStaged } from "../storage/staged/compare.ts";
import { type Datum, present, type Staged } from "../storage/staged/datum.ts";
import type { Text } from "../storage/staged/text.ts";
import { rangeContains } from "../types/sql-type.ts";
import type { Kernel } from "./kernel.ts";

/** Where a row stands in its input. Positions need not be consecutive. */
export const POSITION = unbasedLayout({ min: 0n, max: 2n ** 63n - 1n }, false);

/** Memory that lasts as long as a state does. */
export interface StateMemory {
  /** Up to 16 bytes past the latest allocation may be written too. */
  allocate(bytes: Operand): Value;
  /** The same string, copied if it would not last that long. */
  keep(text: Text): Text;
}

/** One piece of a group's state: in memory, or in registers with a lane for each of several rows. */
export interface Cell {
  get(): Datum;
  /** The datum must fit the cell's layout. */
  set(datum: Datum): void;
  setWhen(condition: Value, datum: Datum): void;
  /** The cells of a holistic accumulator must have it. */
  readonly memory?: StateMemory;
}

/** Folds rows into a state, which starts as zeros: a nullable cell starts as NULL. `aggregate/fold.ts` drives it. */
export interface Accumulator {
  /** Accumulators with one name are interchangeable. Primitives are named after its first word. */
  readonly name: string;
  /** It looks only at which rows are NULL, so it is shared between any arguments that never are. */
  readonly ignoresValues?: boolean;
  /** It also takes the rows where an argument is NULL. */
  readonly seesNulls?: boolean;
  /** It reads the rows' positions, and so gives the same result in whatever order it is updated and merged. */
  readonly orderSensitive?: boolean;
  /** Its state points at memory of its own. So its cells must not be copied, and a merge uses up the other state. */
  readonly holistic?: boolean;
  /** The state's cells, for arguments in these layouts and at most `maxRows` rows. They must have no base. */
  layouts(args: readonly Layout[], maxRows: number): Layout[];
  /** Takes in the rows where `valid` holds. `layouts` are those of the arguments. */
  update(
    k: Kernel,
    cells: readonly Cell[],
    valid: Value,
    args: readonly Datum[],
    position: Exact,
    layouts: readonly Layout[],
  ): void;
  /** Takes in the state that other rows gave. */
  merge(this: void, k: Kernel, cells: readonly Cell[], other: readonly Datum[], args: readonly Layout[]): void;
  /** What `finish` gets in place of the cells. The state stays as it is. */
  read?(k: Kernel, cells: readonly Datum[], args: readonly Layout[]): Datum<unknown>[];
}

function addTo(k: Kernel, cell: Cell, amount: Staged): void {
  const { value } = cell.get();
  const onOverflow = (overflowed: Value): void =>
    k.fail(overflowed, "overflow", "Overflow in sum: the total does not fit 128 bits.");
  cell.set(
    present(
      k.b,
      value instanceof Value ? value.add(amount as Value) : (value as Exact).add(amount as Exact, onOverflow),
    ),
  );
}

export const count: Accumulator = {
  name: "count",
  ignoresValues: true,
  layouts: (_args, maxRows) => [unbasedLayout({ min: 0n, max: BigInt(Math.max(1, maxRows)) }, false)],
  update: (k, [cell], valid) => addTo(k, cell!, Exact.of(valid)),
  merge: (k, [cell], [other]) => addTo(k, cell!, other!.value),
};

/** Of exact values, booleans or doubles. It is zero, not NULL, for no rows. */
export const sum: Accumulator = {
  name: "sum",
  layouts([arg], maxRows) {
    if (arg!.kind === "float") return [{ kind: "float", stored: "f64", nullable: false }];
    const { min, max } = arg!.kind === "boolean" ? { min: 0n, max: 1n } : (arg as ExactLayout).range;
    const rows = BigInt(Math.max(1, maxRows));
    const range = { min: min < 0n ? min * rows : 0n, max: max > 0n ? max * rows : 1n };
    return [unbasedLayout(rangeContains(WIDE_RANGE, range) ? range : WIDE_RANGE, false)];
  },
  update(k, [cell], valid, [datum]) {
    const arg = datum!.value;
    const isFloat = arg instanceof Value && arg.element !== "bool";
    const exact = arg instanceof Value && !isFloat ? Exact.of(arg) : (arg as Exact);
    addTo(k, cell!, isFloat ? k.b.select(valid, arg.to("f64"), 0) : Exact.select(valid, exact, 0));
  },
  merge: (k, [cell], [other]) => addTo(k, cell!, other!.value),
};

/** A cell for values of this layout, which starts as NULL. */
export function nullableCell(layout: Layout): Layout {
  return layout.kind === "exact" ? unbasedLayout(layout.range, true) : { ...layout, nullable: true };
}

/** Keeps one of its argument's values, and is NULL for no rows. */
function keeping(name: "min" | "max"): Accumulator {
  const offer = (k: Kernel, cell: Cell, { value, valid }: Datum): void => {
    const kept = cell.get();
    if (value instanceof Exact && value.lanes > 1) {
      // Lanes have an instruction for it, where a missing value counts as the worst.
      const worst = (kept.value as Exact).range[name === "min" ? "max" : "min"];
      const best = Exact.select(valid, value, worst)[name](Exact.select(kept.valid, kept.value as Exact, worst));
      return cell.set({ value: best, valid: kept.valid.or(valid.shapedAs(kept.valid)) });
    }
    const isBetter = compareStaged(name === "min" ? "lt" : "gt", value, kept.value);
    cell.setWhen(valid.and(kept.valid.not().or(isBetter)), present(k.b, value));
  };
  return {
    name,
    layouts: ([arg]) => [nullableCell(arg!)],
    update: (k, [cell], valid, [arg]) => offer(k, cell!, { value: arg!.value, valid }),
    merge: (k, [cell], [other]) => offer(k, cell!, other!),
  };
}

export const min = keeping("min");
export const max = keeping("max");

import { type ColumnRef, newColumn } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Accumulator, Cell, StateMemory } from "../../functions/accumulators.ts";
import type { Builder, Variable } from "../../jit/builder.ts";
import type { Element, IntegerElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import { halves } from "../../jit/lanes.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import type { Layout } from "../../storage/layout.ts";
import { bumpAllocate } from "../../storage/memory/bump.ts";
import { type Datum, decode, selectDatum } from "../../storage/staged/datum.ts";
import { BIGINT } from "../../types/sql-type.ts";
import type { RowFormat } from "../pipeline/row-format.ts";

/** One accumulator's part of a group's row. */
export interface State {
  readonly accumulator: Accumulator;
  readonly argLayouts: readonly Layout[];
  readonly layouts: readonly Layout[];
  /** The position of its first cell among the cells of all states. */
  readonly firstCell: number;
}

export function cellsOf<T>({ firstCell, layouts }: State, all: readonly T[]): T[] {
  return all.slice(firstCell, firstCell + layouts.length);
}

/** Names for the cells of states that hold no nested value. */
export function newCells(states: readonly State[]): ColumnRef[] {
  return states.flatMap(({ accumulator, layouts }) => layouts.map(() => newColumn(accumulator.name, BIGINT)));
}

/** The cells of a state in a group's row, whose first fields are the cells. */
export function cellsInRow(stage: Stage, format: RowFormat, group: Value, state: State, strings: Value): Cell[] {
  const memory: StateMemory = {
    allocate: (bytes) => bumpAllocate(strings, bytes),
    keep: (text) => (text.transient ? text.copied(strings) : text),
  };
  return state.layouts.map((_, i) => {
    const field = state.firstCell + i;
    const set = (datum: Datum): void => format.write(group, field, datum, strings);
    return {
      get: () => decode(format.read(stage, group, field)),
      set,
      setWhen: (condition, datum) => stage.b.if(condition, () => set(datum)),
      memory,
    };
  });
}

/** What a cell's value takes in registers, if it can be there. */
function elementsOf(layout: Layout): Element[] | undefined {
  if (layout.kind === "boolean") return ["bool"];
  if (layout.kind !== "exact" && layout.kind !== "float") return undefined;
  return layout.stored === "i128" ? ["u64", "i64"] : [layout.stored];
}

/** A cell in registers, with a lane for each row of a loop's iteration. One of 128 bits has only one lane. */
export class RegisterCell implements Cell {
  private readonly layout: Layout;
  private readonly words: readonly Variable[];
  private readonly valid: Variable | undefined;
  private readonly b: Builder;

  private constructor(layout: Layout, words: readonly Value[], valid: Value | undefined) {
    const { b } = words[0]!;
    this.layout = layout;
    this.b = b;
    this.words = words.map((word) => b.variable(word));
    this.valid = valid && b.variable(valid);
  }

  static fits(layout: Layout): boolean {
    return elementsOf(layout) !== undefined;
  }

  static zero(b: Builder, layout: Layout, lanes: number): RegisterCell {
    const words = elementsOf(layout)!.map((element) => b.constant(element, 0).broadcast(lanes));
    return new RegisterCell(layout, words, layout.nullable ? b.bool(false).shapedAs(words[0]!) : undefined);
  }

  get(): Datum {
    const [low, high] = this.words.map((word) => word.get()) as [Value, Value?];
    return {
      value: this.layout.kind === "exact" ? Exact.of(high ? new Wide(low, high) : low, this.layout.range) : low,
      valid: this.valid?.get() ?? this.b.bool(true),
    };
  }

  set({ value, valid }: Datum): void {
    const [low, high] = this.words as [Variable, Variable?];
    const wide = high && (value as Exact).wide();
    low.set(wide?.low ?? (value instanceof Exact ? value.to(low.get().element as IntegerElement) : (value as Value)));
    if (wide) high.set(wide.high);
    this.valid?.set(valid);
  }

  setWhen(condition: Value, datum: Datum): void {
    this.set(selectDatum(condition, datum, this.get()));
  }

  /** Two cells of half as many lanes. */
  split(): RegisterCell[] {
    const valid = this.valid && halves(this.valid.get());
    return halves(this.words[0]!.get()).map((half, i) => new RegisterCell(this.layout, [half], valid?.[i]));
  }
}

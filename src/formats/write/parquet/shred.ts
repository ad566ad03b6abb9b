import type { Value } from "../../../jit/value.ts";
import {
  generalisedLayout,
  loadRow,
  type Slice,
  SLICE_PARAMS,
  sliceArguments,
} from "../../../storage/column-kernels.ts";
import { type Layout, layoutKey, layoutOfType, widthOf } from "../../../storage/layout.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { allocateZeroed, kernel } from "../../../storage/memory/runtime.ts";
import { rowsIn } from "../../../storage/scan/morsel.ts";
import { type Datum, decode, storeDatum } from "../../../storage/staged/datum.ts";
import { fieldOf, List } from "../../../storage/staged/nested.ts";
import type { Text } from "../../../storage/staged/text.ts";
import { isNested } from "../../../types/nested-type.ts";
import { type SqlType, typeName } from "../../../types/sql-type.ts";
import { greatestLevels, type Leaf, type Step } from "./schema.ts";

/** Values without NULLs, one after another in the layout that `denseLayout` gives their type. */
export interface Dense {
  readonly type: SqlType;
  readonly data: Address;
  readonly count: number;
}

/** How many entries and values come before a point. An entry is a value, a NULL or an empty list. */
export interface Mark {
  readonly entries: number;
  readonly values: number;
}

/** A leaf's values, and a byte of each level for each entry. */
export interface Shredded {
  readonly repetitions: Address;
  readonly definitions: Address;
  readonly values: Dense;
  /** The start of each page, and then the end of the last. */
  readonly marks: readonly Mark[];
}

export function denseLayout(type: SqlType): Layout {
  return layoutOfType(type, false);
}

export function denseSlice({ type, data }: Dense, from: number, to: number): Dense {
  return { type, data: data + from * widthOf(denseLayout(type)), count: to - from };
}

/** Takes one leaf out of the rows of a column of `type`. Long strings stay where they are. */
export function shred(heap: Heap, arena: Arena, type: SqlType, leaf: Leaf, pages: readonly Slice[][]): Shredded {
  const [slices, { repetition }] = [pages.flat(), greatestLevels(leaf)];
  const counts = allocateZeroed(heap, arena, 8);
  const mark = (): Mark => ({ entries: heap.word(counts), values: heap.word(counts + 4) });
  const walker = (stores: boolean): ReturnType<typeof walkKernel> =>
    walkKernel(heap, generalisedLayout(slices[0]!.layout), type, leaf, stores);

  let most = { entries: rowsIn(slices), values: rowsIn(slices) };
  if (repetition > 0) {
    const count = walker(false);
    for (const slice of slices) count(...sliceArguments(slice), counts, 0, 0, 0);
    most = mark();
    for (const word of [counts, counts + 4]) heap.setWord(word, 0);
  }
  const repetitions = heap.allocate(arena, repetition > 0 ? most.entries : 0);
  const definitions = heap.allocate(arena, most.entries);
  const data = heap.allocate(arena, most.values * widthOf(denseLayout(leaf.type)));
  const [store, marks] = [walker(true), [mark()]];
  for (const page of pages) {
    for (const slice of page) store(...sliceArguments(slice), counts, repetitions, definitions, data);
    marks.push(mark());
  }
  return { repetitions, definitions, values: { type: leaf.type, data, count: mark().values }, marks };
}

/** It adds to the two `counts`, and stores each entry and value at its count. */
function walkKernel(
  heap: Heap,
  layout: Layout,
  type: SqlType,
  leaf: Leaf,
  stores: boolean,
): (...args: [...ReturnType<typeof sliceArguments>, Address, Address, Address, Address]) => number {
  const route = leaf.steps.map(({ to }) => to).join("_");
  const name = `${stores ? "shred" : "count"}_${route}_of_${typeName(type)}_${layoutKey(layout)}`;
  const params = [...SLICE_PARAMS, "ptr", "ptr", "ptr", "ptr"] as const;
  return kernel(heap, name, params, (b, data, validity, dictionary, rows, counts, repetitions, definitions, out) => {
    const [entries, values] = [b.variable(counts.load("i32")), b.variable(counts.load("i32", 4))];
    const dense = denseLayout(leaf.type);
    const addEntry = (definition: number, repetition: Value): void => {
      if (stores) definitions.add(entries.get()).store(b.constant("u8", definition));
      if (stores && greatestLevels(leaf).repetition > 0) repetitions.add(entries.get()).store(repetition.to("u8"));
      entries.set(entries.get().add(1));
    };
    const visit = (
      datum: Datum,
      [step, ...rest]: readonly Step[],
      outer: number,
      lists: number,
      level: Value,
    ): void => {
      const [next, defined] = [rest[0], outer + Number(step!.isOptional)];
      const descend = (): void => {
        if (!next) {
          addEntry(defined, level);
          if (stores) storeDatum(dense, { data: out.at(values.get(), widthOf(dense)) }, datum);
          values.set(values.get().add(1));
        } else if (typeof next.to === "number") {
          visit(fieldOf(datum.value as Text, next.to), rest, defined, lists, level);
        } else {
          const list = new List(datum.value as Text);
          b.if(list.length.eq(0), () => addEntry(defined, level));
          list.forEach((element, i) =>
            visit(element, rest, defined + 1, lists + 1, b.select(i.eq(0), level, lists + 1)),
          );
        }
      };
      b.if(step!.isOptional ? datum.valid : b.bool(true), descend, () => addEntry(outer, level));
    };
    b.for(0, rows, (row) => {
      const { value, valid } = decode(loadRow(layout, [data, validity, dictionary], row));
      visit({ value: isNested(type) ? (value as Text).as(type) : value, valid }, leaf.steps, 0, 0, b.i32(0));
    });
    counts.store(entries.get());
    counts.store(values.get(), 4);
  });
}

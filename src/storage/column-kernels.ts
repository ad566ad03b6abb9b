import { rangeOfElement } from "../jit/element.ts";
import { WIDE_RANGE } from "../jit/exact.ts";
import type { Value } from "../jit/value.ts";
import { hasValidity, type Layout, layoutKey, unbasedLayout, widthOf } from "./layout.ts";
import type { Arena, Heap } from "./memory/heap.ts";
import type { Address } from "./memory/memory.ts";
import { kernel } from "./memory/runtime.ts";
import type { ColumnChunk } from "./scan/morsel.ts";
import { decode, loadDatum, type Packed, type Place, storeDatum } from "./staged/datum.ts";
import type { Text } from "./staged/text.ts";

/** Some rows of one column. */
export interface Slice {
  readonly layout: Layout;
  readonly chunk: ColumnChunk;
  readonly from: number;
  readonly to: number;
}

/** A kernel's first parameters, when it reads a slice: its data, validity, dictionary and number of rows. */
export const SLICE_PARAMS = ["ptr", "ptr", "ptr", "i32"] as const;

export function sliceArguments({ layout, chunk, from, to }: Slice): [Address, Address, Address, number] {
  const entries = (layout.kind === "dictionary" ? layout.shared?.entries : undefined) ?? chunk.entries ?? 0;
  return [chunk.data + from * widthOf(layout), chunk.validity + from, entries, to - from];
}

/** Forgets what a layout knows of its values, so that one kernel serves many columns. */
export function generalisedLayout(layout: Layout): Layout {
  if (layout.kind === "dictionary") return { ...layout, shared: undefined };
  if (layout.kind !== "exact") return layout;
  const { min, max } = layout.stored === "i128" ? WIDE_RANGE : rangeOfElement(layout.stored);
  return { ...layout, range: { min: min + layout.base, max: max + layout.base } };
}

/** Codes change width as the integers that they are. */
export function asIntegers(layout: Layout): Layout {
  return layout.kind === "dictionary" ? unbasedLayout(rangeOfElement(layout.stored), false) : layout;
}

function placeAt(layout: Layout, data: Value, validity: Value, row: Value): Place {
  return { data: data.at(row, widthOf(layout)), validity: validity.add(row) };
}

export function loadRow(layout: Layout, [data, validity, entries]: readonly Value[], row: Value, lanes = 1): Packed {
  return loadDatum(layout, { ...placeAt(layout, data!, validity!, row), entries }, lanes);
}

export function allocateColumn(heap: Heap, arena: Arena, layout: Layout, rows: number): ColumnChunk {
  return {
    data: heap.allocate(arena, rows * widthOf(layout)),
    validity: hasValidity(layout) ? heap.allocate(arena, rows) : 0,
  };
}

export function freeColumn(heap: Heap, { data, validity }: ColumnChunk): void {
  for (const block of [data, validity]) if (block) heap.free(block);
}

/**
 * Writes a slice into `target` from row `at` on, in a layout that holds its values. Up to fifteen rows after them are
 * overwritten. Long strings are copied to the bump allocator `strings` if there is one, and otherwise shared.
 */
export function convertSlice(
  heap: Heap,
  slice: Slice,
  layout: Layout,
  target: ColumnChunk,
  at: number,
  strings: Address = 0,
): void {
  const from = generalisedLayout(slice.layout);
  const to = generalisedLayout(layout);
  const name = `convert_${layoutKey(from)}_to_${layoutKey(to)}${strings ? "_copying" : ""}`;
  const lanes = widthOf(from) < 16 && widthOf(to) < 16 ? 16 : 1;
  const convert = kernel(
    heap,
    name,
    [...SLICE_PARAMS, "ptr", "ptr", "ptr"],
    (b, data, validity, entries, count, outData, outValidity, bump) => {
      const convertRow = (row: Value): void => {
        const { value, valid } = decode(loadRow(from, [data, validity, entries], row, lanes));
        storeDatum(
          to,
          placeAt(to, outData, outValidity, row),
          { value: strings ? (value as Text).copied(bump) : value, valid },
          lanes,
        );
      };
      b.for(0, count, convertRow, lanes);
    },
  );
  convert(...sliceArguments(slice), target.data + at * widthOf(layout), target.validity + at, strings);
}

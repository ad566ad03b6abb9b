import { type Element, MAX_LANES, rangeOfElement } from "../../jit/element.ts";
import { laneIndexes } from "../../jit/lanes.ts";
import type { Value } from "../../jit/value.ts";
import type { SqlType } from "../../types/sql-type.ts";
import {
  allocateColumn,
  freeColumn,
  generalisedLayout,
  loadRow,
  type Slice,
  SLICE_PARAMS,
  sliceArguments,
} from "../column-kernels.ts";
import { hasValidity, type Layout, layoutKey, widthOf } from "../layout.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import { kernel } from "../memory/runtime.ts";
import type { Summary } from "../scan/relation.ts";
import { compareStaged } from "../staged/compare.ts";
import { decode, loadDatum, storeDatum } from "../staged/datum.ts";
import { readValue } from "../values.ts";

/** Writes the least and the greatest value as two rows at `bounds`, and gives the number of values. */
type Bounder = (layout: Layout, slice: readonly Value[], bounds: Value) => Value;

/** The least and greatest value and whether there are NULLs. Strings and intervals get no bounds. */
export function summarise(heap: Heap, arena: Arena, type: SqlType, slice: Slice): Summary {
  const hasBounds = slice.layout.kind === "exact" || slice.layout.kind === "float" || slice.layout.kind === "boolean";
  const layout = generalisedLayout(slice.layout.kind === "exact" ? { ...slice.layout, base: 0n } : slice.layout);
  const bounder = hasBounds && widthOf(layout) === 16 ? boundWideRows : boundLanes;
  const countValues = kernel(heap, `summarise_${layoutKey(layout)}`, [...SLICE_PARAMS, "ptr"], (_, ...params) => [
    bounder(layout, params, params[4]),
  ]);
  const boundsLayout = { ...slice.layout, nullable: false };
  const bounds = allocateColumn(heap, arena, boundsLayout, 2);
  const values = countValues(...sliceArguments(slice), bounds.data);
  const [min, max] =
    hasBounds && values > 0 ? [0, 1].map((row) => readValue(heap, type, boundsLayout, bounds, row)) : [];
  freeColumn(heap, bounds);
  return { min, max, hasValues: values > 0, hasNulls: values < slice.to - slice.from };
}

const boundLanes: Bounder = (layout, [data, validity, , count], bounds) => {
  const { b } = bounds;
  const element = (layout.kind === "boolean" ? "u8" : "stored" in layout ? layout.stored : undefined) as
    Element | undefined;
  // NaN sorts last.
  const { min, max } =
    layout.kind === "float" ? { min: -Infinity, max: NaN } : rangeOfElement((element ?? "u8") as "u8");
  const ends = (
    element && layout.kind !== "dictionary"
      ? ([
          ["lt", max],
          ["gt", min],
        ] as const)
      : []
  ).map(([name, start]) => ({
    best: b.variable(b.constant(element!, start).broadcast(MAX_LANES)),
    beats: (x: Value, y: Value): Value => (layout.kind === "float" ? compareStaged(name, x, y) : x.compare(name, y)),
  }));
  const values = b.variable(b.i32(0));
  b.for(
    0,
    count!,
    (row) => {
      const load = (): Value => data!.at(row, widthOf(layout)).load(element!, 0, MAX_LANES);
      let valid = laneIndexes(b, "i8", MAX_LANES).lt(count!.sub(row).min(MAX_LANES).to("i8"));
      if (layout.nullable)
        valid = valid.and(hasValidity(layout) ? validity!.add(row).load("bool", 0, MAX_LANES) : load().ne(0));
      values.set(values.get().add(valid.bitmask().unary("popcnt")));
      const keepBest = (counts: (wins: Value) => Value): void => {
        for (const { best, beats } of ends) best.set(b.select(counts(beats(load(), best.get())), load(), best.get()));
      };
      // To widen the mask to the values' lanes costs more than to compare them.
      b.if(
        valid.bitmask().eq(2 ** MAX_LANES - 1),
        () => keepBest((wins) => wins),
        () => keepBest((wins) => valid.and(wins)),
      );
    },
    MAX_LANES,
  );
  ends.forEach(({ best, beats }, i) => {
    const lanes = Array.from({ length: MAX_LANES }, (_, lane) => best.get().lane(lane));
    bounds.store(
      lanes.reduce((x, y) => b.select(beats(y, x), y, x)),
      i * widthOf(layout),
    );
  });
  return values.get();
};

const boundWideRows: Bounder = (layout, slice, bounds) => {
  const { b } = bounds;
  const values = b.variable(b.i32(0));
  const boundsLayout = { ...layout, nullable: false };
  b.for(0, slice[3]!, (row) => {
    const datum = decode(loadRow(layout, slice, row));
    b.if(datum.valid, () => {
      for (const [i, better] of (["lt", "gt"] as const).entries()) {
        const place = { data: bounds, dataOffset: i * widthOf(layout) };
        const isBetter = compareStaged(better, datum.value, decode(loadDatum(boundsLayout, place)).value);
        b.if(values.get().eq(0).or(isBetter), () => storeDatum(boundsLayout, place, datum));
      }
      values.set(values.get().add(1));
    });
  });
  return values.get();
};

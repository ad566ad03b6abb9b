import type { ColumnRef } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type ExactLayout, hasValidity, INLINE_BYTES, type Layout, VIEW_BYTES, widthOf } from "../../storage/layout.ts";
import { decode, loadDatum, type Packed, type Place, present } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { ColumnSlots } from "../scheduler/job.ts";
import type { Pipeline } from "./pipeline.ts";

/** A value's place, given where each of its column's two arrays has the row. */
export function placeIn(
  stage: Stage,
  layout: Layout,
  itemAt: (array: "data" | "validity", itemBytes: number) => Value,
): Place {
  return {
    data: itemAt("data", widthOf(layout)),
    validity: hasValidity(layout) ? itemAt("validity", 1) : undefined,
    entries: sharedEntries(stage, layout),
  };
}

export function sharedEntries(stage: Stage, layout: Layout): Value | undefined {
  return layout.kind === "dictionary" && layout.shared
    ? stage.pointer(stage.frame.address(layout.shared.entries))
    : undefined;
}

/** Makes the source's next columns readable, each an array in its layout. */
export function defineSourceColumns(
  pipeline: Pipeline,
  columns: readonly ColumnRef[],
  layouts: readonly Layout[],
): void {
  columns.forEach((column, i) => {
    const layout = layouts[i]!;
    const source: Slot = pipeline.sourceColumn();
    pipeline.vectorBytesPerRow += widthOf(layout) + Number(hasValidity(layout));
    pipeline.define(column, {
      layout,
      source,
      read(row) {
        if (layout.kind === "text" && layout.meanLongBytes) describeStrings(row.stage, layout.meanLongBytes);
        const place = placeIn(row.stage, layout, (array, bytes) =>
          pipeline.sourceItem(row, source + ColumnSlots[array], bytes),
        );
        const entries =
          layout.kind === "dictionary" ? (place.entries ?? row.stage.pointer(source + ColumnSlots.entries)) : undefined;
        return loadDatum(layout, { ...place, entries }, row.lanes);
      },
    });
  });
}

/** Makes one of the source's columns a count of its rows, which starts at what the part gives as its address. */
export function defineCounter(pipeline: Pipeline, column: ColumnRef, position: number): void {
  const layout = pipeline.layoutOf(column) as ExactLayout;
  pipeline.define(column, {
    layout,
    read(row) {
      const { stage, lanes } = row;
      stage.b.requireScalar(lanes, "a row's number");
      const start = stage.i32(pipeline.columnSlots[position]! + ColumnSlots.data).add(stage.i32(pipeline.firstRow));
      return present(stage.b, Exact.of(start.add(row.indexIn(pipeline.sourceRows)), layout.range));
    },
  });
}

/** Replaces the cost model's guesses. */
function describeStrings({ facts }: Stage, meanLongBytes: number): void {
  facts.set("textLength", () => ({ count: Math.max(INLINE_BYTES, meanLongBytes) }));
  facts.set("textBytes", () => ({ timesLarger: meanLongBytes / VIEW_BYTES }));
}

/** A datum made fit to be kept in `layout`: a string that would not last is copied to the bump allocator `strings`. */
export function lasting(
  layout: Layout,
  datum: Packed,
  strings: Value,
  { copyAll, buffer }: { copyAll?: boolean; buffer?: Value | undefined },
): Packed {
  if (layout.kind !== "text") return datum;
  const text = decode(datum).value as Text;
  return { value: text.transient || copyAll ? text.copied(strings, buffer) : text, valid: datum.valid };
}

/** As many lanes as keep a loop's values of this layout in a few registers. */
export function lanesFor(layout: Layout): number {
  return widthOf(layout) >= 8 ? 8 : 16;
}

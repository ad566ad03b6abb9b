import { MAX_LANES } from "../../jit/element.ts";
import { allocateColumn, asIntegers, convertSlice, freeColumn, type Slice } from "../../storage/column-kernels.ts";
import { widthOf } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { copyBytes } from "../../storage/memory/runtime.ts";
import { type ColumnChunk, intoMorsels, rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import { ZONE_ROWS } from "../../storage/table/table.ts";
import type { TaskThread } from "../scheduler/tasks.ts";

/** Rows that one worker writes, one slice after another. For a target with a dictionary they hold its codes. */
export interface Writing {
  readonly slices: readonly Slice[];
  readonly target: Slice;
}

/** Cuts rows into pieces that workers can write at once, from row `at` of a column on. */
export function writingsOf(all: readonly Slice[], column: Pick<Slice, "layout" | "chunk">, at = 0): Writing[] {
  return intoMorsels(all, ZONE_ROWS).map((slices, i) => {
    const from = at + i * ZONE_ROWS;
    return { slices, target: { ...column, from, to: from + rowsIn(slices) } };
  });
}

/** Long strings are copied to `bump` if there is one, and otherwise shared. */
export function writeSlices({ heap, arena }: TaskThread, { slices, target }: Writing, bump?: Address): void {
  const { layout, chunk, from, to } = target;
  const write = (some: readonly Slice[], arrays: ColumnChunk, at: number): void => {
    for (const slice of some) {
      const source = layout.kind === "dictionary" ? { ...slice, layout: asIntegers(slice.layout) } : slice;
      convertSlice(heap, source, asIntegers(layout), arrays, at, bump);
      at += slice.to - slice.from;
    }
  };
  if (to - from < ZONE_ROWS) return write(slices, chunk, from);
  // A conversion writes past its last row, where another worker may have begun the next piece.
  const [end, width] = [allocateColumn(heap, arena, layout, 2 * MAX_LANES), widthOf(layout)];
  write(sliceParts(slices, 0, ZONE_ROWS - MAX_LANES), chunk, from);
  write(sliceParts(slices, ZONE_ROWS - MAX_LANES, ZONE_ROWS), end, 0);
  copyBytes(heap, chunk.data + (to - MAX_LANES) * width, end.data, MAX_LANES * width);
  if (end.validity) copyBytes(heap, chunk.validity + to - MAX_LANES, end.validity, MAX_LANES);
  freeColumn(heap, end);
}

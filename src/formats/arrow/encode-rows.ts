import { type Layout, VIEW_BYTES } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { intoMorsels, type Part, rowsIn } from "../../storage/scan/morsel.ts";
import type { Field } from "../../types/sql-type.ts";
import type { ArrowBatch } from "./buffers.ts";
import { exportColumn } from "./export.ts";

/** Rows in the engine's memory. */
export interface Rows {
  readonly fields: readonly Field[];
  readonly layouts: readonly Layout[];
  readonly parts: readonly Part[];
}

/** A smaller batch is not worth a message to another worker, and a larger one leaves the cache before it is copied out. */
const BATCH_BYTES = { least: 2 ** 20, most: 2 ** 22 };
/** Fewer rows would spend longer on each column's buffers than on its values. */
const BATCH_ROWS = { least: 1024, most: 2 ** 17 };
const USUAL_VALUE_BYTES = 8;

const within = ({ least, most }: typeof BATCH_ROWS, wanted: number): number => Math.min(most, Math.max(least, wanted));

/** An estimate, from the first row of each part. */
function rowBytes(heap: Heap, { layouts, parts }: Rows): number {
  let textBytes = 0;
  for (const [i, { kind }] of layouts.entries())
    if (kind === "text")
      for (const { columns, from } of parts) textBytes += heap.word(columns[i]!.data + from * VIEW_BYTES);
  return layouts.length * USUAL_VALUE_BYTES + textBytes / parts.length;
}

/** Cuts rows into the batches that so many workers can share. There is at least one. */
export function intoBatches(heap: Heap, rows: Rows, workers = 1): Rows[] {
  const count = rowsIn(rows.parts);
  if (count <= BATCH_ROWS.least) return [rows];
  const bytes = rowBytes(heap, rows);
  const most = within(BATCH_ROWS, within(BATCH_BYTES, (count * bytes) / workers) / bytes);
  return intoMorsels(rows.parts, Math.ceil(count / Math.ceil(count / Math.ceil(most)))).map((parts) => ({
    ...rows,
    parts,
  }));
}

/** Copies rows out of the engine's memory, in Arrow's layout. */
export function toArrow(heap: Heap, { fields, layouts, parts }: Rows): ArrowBatch {
  const columns = fields.map(({ type }, i) => {
    const arena = heap.createArena();
    try {
      const slices = parts.map(({ columns, from, to }) => ({ layout: layouts[i]!, chunk: columns[i]!, from, to }));
      return exportColumn(heap, arena, type, slices);
    } finally {
      heap.release(arena);
    }
  });
  return { length: rowsIn(parts), columns };
}

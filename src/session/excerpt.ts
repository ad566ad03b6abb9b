import { FIRST_ROWS } from "../exec/operators/batches.ts";
import type { Rows } from "../formats/arrow/encode-rows.ts";
import type { Heap } from "../storage/memory/heap.ts";
import { sliceParts } from "../storage/scan/morsel.ts";
import { readValue } from "../storage/values.ts";
import { columnInfo, type Excerpt, type TextResult } from "../types/api/results.ts";
import { formatValue } from "../types/text/format.ts";

// Parts of a result as text, for the grid.

const CORNER = { columns: { from: 0, to: 32 }, maxLength: 100 };

export function textOf(
  heap: Heap,
  { fields, layouts, parts }: Rows,
  { columns, maxLength = Infinity }: Omit<Excerpt, "rows">,
): TextResult["rows"] {
  // A UTF-16 unit takes up to three bytes, and a character that is cut in two must lie past the end.
  const maxBytes = 3 * (maxLength + 1);
  return parts.flatMap(({ columns: chunks, from, to }) =>
    Array.from({ length: to - from }, (_, row) =>
      fields.slice(columns.from, columns.to).map(({ type }, offset) => {
        const column = columns.from + offset;
        const value = readValue(heap, type, layouts[column]!, chunks[column]!, from + row, maxBytes);
        return value === null ? null : formatValue(value, type).slice(0, maxLength);
      }),
    ),
  );
}

/** The top left corner of some rows. */
export function cornerOf(heap: Heap, rows: Rows): TextResult {
  return {
    columns: rows.fields.slice(0, CORNER.columns.to).map(columnInfo),
    rows: textOf(heap, { ...rows, parts: sliceParts(rows.parts, 0, FIRST_ROWS) }, CORNER),
  };
}

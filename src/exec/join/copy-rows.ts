import type { Expr } from "../../expr/expr.ts";
import { integerElement } from "../../jit/element.ts";
import { hasValidity, type Layout, widthOf } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type HeapKernel, kernel } from "../../storage/memory/runtime.ts";
import { type Part, rowsIn } from "../../storage/scan/morsel.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { RowFormat } from "../pipeline/row-format.ts";

/** More rows are copied sooner by a pipeline, which writes each row once and runs on all workers. */
const MAX_ROWS = 2 ** 16;

/**
 * Copies a small table into rows, with no code to generate. Undefined unless the pipeline has nothing
 * else to do, and each field is a column of its source or, where it is undefined, FALSE.
 */
export function copyRows(
  input: Pipeline,
  fields: readonly (Expr | undefined)[],
  format: RowFormat,
): Part[] | undefined {
  const { context, source, columnSlots } = input;
  const { heap } = context;
  // A report is of pipelines, and counts rows in them.
  if (context.mode !== "run" || input.isEmpty) return undefined;
  if ("next" in source || source.rowCount > MAX_ROWS) return undefined;
  const columns = fields.map((expr) => expr && input.stored(expr));
  const isCopyable = columns.every((column, i) => !fields[i] || (column?.source !== undefined && lasts(column.layout)));
  const parts = isCopyable ? input.unprocessedParts() : undefined;
  if (!parts) return undefined;

  const count = rowsIn(parts);
  const rows = context.allocateZeroed(count * format.bytes);
  const one = context.allocateZeroed(1);
  heap.bytes[one] = 1;
  let first = rows;
  for (const { columns: chunks, from, to } of parts) {
    const copy = (array: Address, step: number, offset: number, bytes: number): void =>
      context.runDirectly(() =>
        copier(heap, bytes)(array + from * step, step, first + offset, format.bytes, to - from),
      );
    columns.forEach((column, field) => {
      const chunk = column && chunks[columnSlots.indexOf(column.source!)]!;
      if (chunk) copy(chunk.data, widthOf(column.layout), format.offsets[field]!, widthOf(column.layout));
      const offset = format.validityOffsets[field];
      if (offset === undefined) return;
      if (chunk && hasValidity(column.layout)) copy(chunk.validity, 1, offset, 1);
      else copy(one, 0, offset, 1);
    });
    first += (to - from) * format.bytes;
  }
  return count > 0 ? [{ columns: [{ data: rows, validity: 0 }], from: 0, to: count }] : [];
}

const COPY_PARAMS = ["ptr", "i32", "ptr", "i32", "i32"] as const;

/** Copies values of so many bytes, from one step apart to another. */
function copier(heap: Heap, bytes: number): HeapKernel<typeof COPY_PARAMS> {
  return kernel(heap, `copy_to_rows_${bytes}`, COPY_PARAMS, (b, from, fromStep, to, toStep, count) =>
    b.for(0, count, (i) => {
      const value = from.add(i.mul(fromStep));
      to.add(i.mul(toStep)).store(bytes === 16 ? value.load("u8", 0, 16) : value.load(integerElement(bytes, false)));
    }),
  );
}

function lasts(layout: Layout): boolean {
  return layout.kind === "text" ? !layout.transient : layout.kind !== "dictionary" || layout.shared !== undefined;
}

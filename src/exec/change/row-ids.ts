import { rangeOfElement } from "../../jit/element.ts";
import { unbasedLayout } from "../../storage/layout.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import type { Batch } from "../operators/batches.ts";
import { newBlock, writing } from "./blocks.ts";
import { forColumns } from "./tasks.ts";
import type { Update } from "./versions.ts";

const ROW_IDS = unbasedLayout(rangeOfElement("u32"), false);

/** The distinct row ids in a batch's first column, each with the first row that has it. With `list`, the column has places in that. */
export async function readRowIds(
  context: QueryContext,
  { layouts, parts }: Batch,
  list?: Uint32Array,
): Promise<Omit<Update, "values">> {
  const rows = rowsIn(parts);
  const block = newBlock(context, ROW_IDS, rows);
  const slices = parts.map(({ columns, from, to }) => ({ layout: layouts[0]!, chunk: columns[0]!, from, to }));
  await forColumns(context, rows, [[writing(slices, ROW_IDS, block)]]);
  const rowIds = new Uint32Array(context.heap.read(block.arrays.data, 4 * rows).buffer);
  const picks = new Uint32Array(rows);
  let ascends = true;
  for (let i = 0; i < rows; i++) {
    if (list) rowIds[i] = list[rowIds[i]!]!;
    picks[i] = i;
    if (i > 0 && rowIds[i]! <= rowIds[i - 1]!) ascends = false;
  }
  return ascends ? { rowIds, picks } : sortDistinct(rowIds, picks);
}

function sortDistinct(rowIds: Uint32Array, picks: Uint32Array): Omit<Update, "values"> {
  // As the halves of 64-bit numbers, the pairs sort without a call for each comparison.
  const pairs = new Uint32Array(2 * rowIds.length);
  rowIds.forEach((rowId, i) => ([pairs[2 * i], pairs[2 * i + 1]] = [i, rowId]));
  new BigUint64Array(pairs.buffer).sort();
  let count = 0;
  for (let i = 0; i < pairs.length; i += 2) {
    if (count > 0 && pairs[i + 1] === rowIds[count - 1]) continue;
    picks[count] = pairs[i]!;
    rowIds[count++] = pairs[i + 1]!;
  }
  return { rowIds: rowIds.subarray(0, count), picks: picks.subarray(0, count) };
}

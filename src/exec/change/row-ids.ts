import { rangeOfElement } from "../../jit/element.ts";
import { unbasedLayout } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import type { Batch } from "../operators/batches.ts";
import { newBlock, writing } from "./blocks.ts";
import { countingList, writeList } from "./places.ts";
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
  await forColumns(context, rows, [writing(context, slices, ROW_IDS, block)]);
  const given = new Uint32Array(context.heap.read(block.arrays.data, 4 * rows).buffer);
  const rowIds = list ? given.map((place) => list[place]!) : given;
  const ids = list ? writeList(context, rowIds) : block.arrays.data;
  return ascends(context.heap, ids, rows)
    ? { rowIds, picks: countingList(context, rows) }
    : sortDistinct(context, rowIds);
}

function ascends(heap: Heap, list: Address, count: number): boolean {
  const check = kernel(heap, "ids_ascend", ["ptr", "i32"], (b, ids, rows) => {
    b.for(1, rows, (i) => b.if(ids.gather("i32", i).le(ids.gather("i32", i.sub(1))), () => b.return(b.i32(0))));
    return [b.i32(1)];
  });
  return check(list, count) === 1;
}

function sortDistinct(context: QueryContext, rowIds: Uint32Array): Omit<Update, "values"> {
  // As the halves of 64-bit numbers, the pairs sort without a call for each comparison.
  const [pairs, picks] = [new Uint32Array(2 * rowIds.length), new Uint32Array(rowIds.length)];
  rowIds.forEach((rowId, i) => ([pairs[2 * i], pairs[2 * i + 1]] = [i, rowId]));
  new BigUint64Array(pairs.buffer).sort();
  let count = 0;
  for (let i = 0; i < pairs.length; i += 2) {
    if (count > 0 && pairs[i + 1] === rowIds[count - 1]) continue;
    picks[count] = pairs[i]!;
    rowIds[count++] = pairs[i + 1]!;
  }
  return { rowIds: rowIds.subarray(0, count), picks: writeList(context, picks.subarray(0, count)) };
}

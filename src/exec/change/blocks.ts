import { allocateColumn, type Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { type RowRun, endRowId, runOf } from "../../storage/table/runs.ts";
import { type Block, type Column, ZONE_ROWS } from "../../storage/table/table.ts";
import type { QueryContext } from "../context.ts";
import type { ChangeTask, Copy } from "./tasks.ts";

export function newBlock(context: QueryContext, layout: Layout, capacity: number): Block {
  const { heap } = context;
  const memory = context.share(context.createArena());
  const strings = layout.kind === "text" ? heap.allocate(memory.value, BUMP_BYTES) : undefined;
  if (strings) initialiseBump(heap, strings, memory.value);
  return { arrays: allocateColumn(heap, memory.value, layout, capacity), zones: [], memory, strings };
}

export function writing(
  slices: readonly Slice[],
  layout: Layout,
  { arrays, strings }: Block,
  at = 0,
): ChangeTask<"write"> {
  return { step: "write", slices, layout, arrays, at, strings, isLong: layout.kind === "text" };
}

/** Tasks that copy rows into one block. Many rows are shared out, and each worker then keeps its strings apart. */
export function copying(
  context: QueryContext,
  layout: Layout,
  copies: readonly Copy[],
  target: Block,
): ChangeTask<"copy">[] {
  const lists: Copy[][] = [];
  let rows = Infinity;
  for (const copy of copies) {
    if (rows + copy.count > ZONE_ROWS) {
      lists.push([]);
      rows = 0;
    }
    lists.at(-1)!.push(copy);
    rows += copy.count;
  }
  const isLong = layout.kind === "text";
  const strings = !isLong ? [] : lists.length > 1 ? context.workerBumps(target.memory.value) : [target.strings!];
  return lists.map((list) => ({ step: "copy", layout, copies: list, strings, isLong }));
}

/** Rows `from` up to `to` of a list, which are in one chunk. */
interface Stretch {
  readonly chunk: number;
  readonly from: number;
  to: number;
}

/** Where some rows lie. */
export interface Places {
  /** A `u32` for each row: its position in its chunk. */
  readonly list: Address;
  readonly stretches: readonly Stretch[];
}

/** Copies the rows at `places` among a column's blocks to `target`, from row `at` on. */
export function gathering(
  context: QueryContext,
  { layout, blocks }: Pick<Column, "layout" | "blocks">,
  { list, stretches }: Places,
  target: Block,
  at = 0,
): ChangeTask<"copy">[] {
  const copies = stretches.map(({ chunk, from, to }) => ({
    source: { arrays: blocks[chunk]!.arrays, list: list + 4 * from },
    target: { arrays: target.arrays, at: at + from },
    count: to - from,
  }));
  return copying(context, layout, copies, target);
}

export function writeList(context: QueryContext, numbers: Uint32Array): Address {
  const list = context.heap.allocate(context.arena, numbers.byteLength);
  context.heap.words.set(numbers, list >>> 2);
  return list;
}

/** The rows must be alive. */
export function locate(context: QueryContext, runs: readonly RowRun[], rowIds: Uint32Array): Places {
  const list = context.heap.allocate(context.arena, rowIds.byteLength);
  const positions = context.heap.words.subarray(list >>> 2);
  const stretches: Stretch[] = [];
  for (let i = 0; i < rowIds.length;) {
    const run = runOf(runs, rowIds[i]!)!;
    const [first, end, offset, from] = [run.rowId, endRowId(run), run.from - run.rowId, i];
    const last = Math.min(rowIds.length, from + ZONE_ROWS);
    for (; i < last && rowIds[i]! >= first && rowIds[i]! < end; i++) positions[i] = rowIds[i]! + offset;
    addStretch(stretches, { chunk: run.chunk, from, to: i });
  }
  return { list, stretches };
}

/** Every row that is alive, but for those of some ascending ids. */
export function locateAllBut(context: QueryContext, runs: readonly RowRun[], excluded: Uint32Array): Places {
  const list = context.heap.allocate(context.arena, 4 * (rowsIn(runs) - excluded.length));
  const positions = context.heap.words.subarray(list >>> 2);
  const stretches: Stretch[] = [];
  let [count, next] = [0, 0];
  for (const { chunk, from: start, to: end, rowId } of runs)
    for (let at = start; at < end;) {
      const from = count;
      for (const last = Math.min(end, at + ZONE_ROWS); at < last; at++) {
        if (next < excluded.length && excluded[next] === rowId + at - start) next++;
        else positions[count++] = at;
      }
      addStretch(stretches, { chunk, from, to: count });
    }
  return { list, stretches };
}

function addStretch(stretches: Stretch[], stretch: Stretch): void {
  const last = stretches.at(-1);
  if (last?.chunk === stretch.chunk && stretch.to - last.from <= ZONE_ROWS) last.to = stretch.to;
  else stretches.push(stretch);
}

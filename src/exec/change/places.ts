import { laneIndexes } from "../../jit/lanes.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type HeapKernel, kernel } from "../../storage/memory/runtime.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { endRowId, type RowRun, runOf } from "../../storage/table/runs.ts";
import { ZONE_ROWS } from "../../storage/table/table.ts";
import { partitionPoint } from "../../types/collections.ts";
import type { QueryContext } from "../context.ts";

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

const LANES = 16;

function newList({ heap, arena }: QueryContext, count: number): Address {
  return heap.allocate(arena, 4 * (count + LANES));
}

export function writeList(context: QueryContext, numbers: Uint32Array): Address {
  const list = newList(context, numbers.length);
  context.heap.words.set(numbers, list >>> 2);
  return list;
}

/** The first `count` positions, in order. */
export function countingList(context: QueryContext, count: number): Address {
  const list = newList(context, count);
  listAllBut(context.heap)(list, 0, count, 0, 0, 0);
  return list;
}

/** The rows must be alive. */
export function locate(context: QueryContext, runs: readonly RowRun[], rowIds: Uint32Array): Places {
  const list = writeList(context, rowIds);
  const stretches: Stretch[] = [];
  for (let from = 0; from < rowIds.length; from = stretches.at(-1)!.to) {
    const run = runOf(runs, rowIds[from]!)!;
    const most = Math.min(rowIds.length - from, ZONE_ROWS);
    const count = toPositions(context.heap)(list + 4 * from, most, run.rowId, endRowId(run), run.from - run.rowId);
    addStretch(stretches, { chunk: run.chunk, from, to: from + count });
  }
  return { list, stretches };
}

/** Every row that is alive, but for those of some ascending ids. */
export function locateAllBut(context: QueryContext, runs: readonly RowRun[], excluded: Uint32Array): Places {
  const [list, ids] = [newList(context, rowsIn(runs) - excluded.length), writeList(context, excluded)];
  const stretches: Stretch[] = [];
  let [count, passed] = [0, 0];
  for (const { chunk, from: start, to: end, rowId } of runs)
    for (let from = start; from < end; from += ZONE_ROWS) {
      const [to, offset] = [Math.min(end, from + ZONE_ROWS), start - rowId];
      const skipped = partitionPoint(excluded.length, (i) => excluded[i]! + offset >= to) - passed;
      listAllBut(context.heap)(list + 4 * count, from, to, ids + 4 * passed, skipped, offset);
      addStretch(stretches, { chunk, from: count, to: (count += to - from - skipped) });
      passed += skipped;
    }
  return { list, stretches };
}

function addStretch(stretches: Stretch[], stretch: Stretch): void {
  const last = stretches.at(-1);
  if (last?.chunk === stretch.chunk && stretch.to - last.from <= ZONE_ROWS) last.to = stretch.to;
  else stretches.push(stretch);
}

/** Adds `offset` to a list's ids for as long as they lie from `first` up to `end`, and gives how many did. */
function toPositions(heap: Heap): HeapKernel<["ptr", "i32", "i32", "i32", "i32"]> {
  return kernel(heap, "to_positions", ["ptr", "i32", "i32", "i32", "i32"], (b, list, count, first, end, offset) => {
    b.for(0, count, (i) => {
      const rowId = list.gather("i32", i);
      b.if(rowId.lt(first).or(rowId.ge(end)), () => b.return(i));
      list.at(i, 4).store(rowId.add(offset));
    });
    return [count];
  });
}

/** Lists the positions `from` up to `to`, but for `count` ascending ids, each of which lies `offset` before its position. */
function listAllBut(heap: Heap): HeapKernel<["ptr", "i32", "i32", "ptr", "i32", "i32"]> {
  const params = ["ptr", "i32", "i32", "ptr", "i32", "i32"] as const;
  return kernel(heap, "list_all_but", params, (b, list, from, to, ids, count, offset) => {
    const start = b.variable(from);
    b.for(0, count.add(1), (i) => {
      const end = b.select(i.lt(count), ids.gather("i32", i).add(offset), to);
      const positions = laneIndexes(b, "i32", LANES);
      b.for(start.get(), end, (at) => list.at(at.sub(from).sub(i), 4).store(positions.add(at)), LANES);
      start.set(end.add(1));
    });
  });
}

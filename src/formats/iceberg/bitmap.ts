import type { Value } from "../../jit/value.ts";
import { VIEW_BYTES } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { allocateZeroed, kernel } from "../../storage/memory/runtime.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Place } from "../many/convert.ts";
import type { RowBitmap } from "./source.ts";

/** Marks nothing, as it has no rows. */
export const NO_BITMAP: RowBitmap = { bits: 0, rowCount: 0 };

export function createBitmap({ heap, arena }: Place, rowCount: number): RowBitmap {
  return { bits: allocateZeroed(heap, arena, Math.ceil(rowCount / 32) * 4), rowCount };
}

function wordOf(bits: Value, row: Value): Value {
  return bits.at(row.shr(5).to("i32"), 4);
}

/** A position past the file's end deletes nothing. */
function mark(bits: Value, rowCount: Value, row: Value): void {
  const { b } = bits;
  b.if(row.lt(rowCount), () => {
    const word = wordOf(bits, row);
    word.store(word.load("i32").or(b.i32(1).shl(row.to("i32").and(31))));
  });
}

/**
 * `deletes` has a position delete file's paths, as views, and its positions, as `i64`. This marks the rows from `first`
 * on that have the path of that one, and gives the first that has another.
 */
export function markPositions(heap: Heap, { bits, rowCount }: RowBitmap, deletes: Part, first: number): number {
  const params = ["ptr", "ptr", "i32", "i32", "ptr", "u64"] as const;
  const run = kernel(heap, "mark_positions", params, (b, paths, positions, from, to, words, rows) => {
    const pathAt = (row: Value): Text => Text.load(paths.at(row, VIEW_BYTES), 0, true);
    const path = pathAt(from);
    b.for(from, to, (row) => {
      b.if(pathAt(row).equals(path).not(), () => b.return(row));
      mark(words, rows, positions.at(row, 8).load("u64"));
    });
    return [to];
  });
  return run(deletes.columns[0]!.data, deletes.columns[1]!.data, first, deletes.to, bits, BigInt(rowCount));
}

export const CONTAINER_ROWS = 2 ** 16;

/**
 * Marks a Roaring container of 16-bit distances from `base`: single ones, or runs, each a start and a length less one.
 * Gives false if they do not ascend, or leave the container.
 */
export function markContainer(
  heap: Heap,
  { bits, rowCount }: RowBitmap,
  kind: "array" | "runs",
  items: Address,
  count: number,
  base: number,
): boolean {
  const params = ["ptr", "i32", "u64", "ptr", "u64"] as const;
  const run = kernel(heap, `mark_${kind}`, params, (b, data, total, firstRow, words, rows) => {
    const end = b.variable(b.i32(0));
    const markAt = (distance: Value): void => mark(words, rows, firstRow.add(distance.to("u64")));
    b.for(0, total, (i) => {
      const item = data.at(i, kind === "runs" ? 4 : 2);
      const from = item.load("u16").to("i32");
      const to = from.add(kind === "runs" ? item.load("u16", 2).to("i32") : 0).add(1);
      b.if(from.lt(end.get()).or(to.gt(CONTAINER_ROWS)), () => b.return(b.bool(false)));
      end.set(to);
      if (kind === "runs") b.for(from, to, markAt);
      else markAt(from);
    });
    return [b.bool(true)];
  });
  return run(items, count, BigInt(base), bits, BigInt(rowCount)) !== 0;
}

/** Writes the `i32` positions of those of `count` rows whose `u64` numbers are not marked, and gives how many they are. */
export function unmarkedRows(heap: Heap, { bits }: RowBitmap, numbers: Address, count: number, out: Address): number {
  return kernel(heap, "unmarked_rows", ["ptr", "ptr", "i32", "ptr"], (b, words, rows, total, positions) => {
    const end = b.variable(positions);
    b.for(0, total, (i) => {
      const row = rows.at(i, 8).load("u64");
      const isDeleted = wordOf(words, row).load("i32").shr(row.to("i32").and(31)).and(1);
      end.get().store(i);
      end.set(end.get().at(isDeleted.xor(1), 4));
    });
    return [end.get().sub(positions).to("i32").shr(2)];
  })(bits, numbers, count, out);
}

export function allRows(heap: Heap, count: number, out: Address): number {
  kernel(heap, "all_rows", ["i32", "ptr"], (b, total, positions) => {
    b.for(0, total, (row) => positions.at(row, 4).store(row));
  })(count, out);
  return count;
}

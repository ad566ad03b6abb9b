import type { Slice } from "../../storage/column-kernels.ts";
import { KeyIndex, NULL_KEY } from "../../storage/table/key-index.ts";
import { firstRunIn, runOf, runsFrom } from "../../storage/table/runs.ts";
import { type Table, ZONE_ROWS } from "../../storage/table/table.ts";
import type { QueryContext } from "../context.ts";

/** A key, as the positions of its columns. */
export type Key = readonly number[];

/** Rows, each with the earlier one whose key it has. */
export interface Clashes {
  readonly rowIds: number[];
  readonly earlier: number[];
}

function* keysOf(table: Table, key: Key, firstRowId = 0): Generator<{ slices: Slice[]; rowId: number }> {
  for (const { chunk, from: start, to: end, rowId } of runsFrom(table.contents.runs, firstRowId)) {
    for (let from = start; from < end; from += ZONE_ROWS) {
      const piece = { chunk, from, to: Math.min(end, from + ZONE_ROWS) };
      yield { slices: key.map((position) => table.slice(position, piece)), rowId: rowId + from - start };
    }
  }
}

function indexOf({ heap }: QueryContext, { fields, contents }: Table, key: Key): KeyIndex {
  const indexes = contents.indexes.value;
  const types = key.map((position) => fields[position]!.type);
  if (!indexes.has(key.join())) indexes.set(key.join(), new KeyIndex(heap, types));
  return indexes.get(key.join())!;
}

/** Takes back what later versions that were discarded have done to a table's indexes. */
export function rewindIndexes({ contents: { indexes, runs, nextRowId } }: Table): void {
  for (const [name, index] of indexes.value) {
    const revived = index.gaps.find(({ from, to }) => firstRunIn(runs, from, to));
    index.truncate(Math.min(nextRowId, revived?.from ?? Infinity));
    if (index.capacity <= 4 * (nextRowId + ZONE_ROWS)) continue;
    index.free();
    indexes.value.delete(name);
  }
}

/** Indexes the rows that are not yet, and gives the id of the first whose key another row has. */
export async function findDuplicate(context: QueryContext, table: Table, key: Key): Promise<number | undefined> {
  const { runs, nextRowId } = table.contents;
  const index = indexOf(context, table, key);
  index.reserve(nextRowId);
  for (const { slices, rowId } of keysOf(table, key, index.count)) {
    const at = index
      .add(slices, rowId, true)
      .findIndex((earlier) => earlier >= 0 && runOf(runs, earlier) !== undefined);
    if (at >= 0) return rowId + at;
    await context.pacer.checkpoint();
  }
  return undefined;
}

/**
 * The rows that `grown` has added to `table`, and whose key is taken: by a row of `table`, or by one that was added
 * before them.
 */
export async function findClashes(context: QueryContext, table: Table, grown: Table, key: Key): Promise<Clashes> {
  const { runs, nextRowId } = table.contents;
  await findDuplicate(context, table, key);
  const index = indexOf(context, table, key);
  const clashes: Clashes = { rowIds: [], earlier: [] };
  try {
    for (const { slices, rowId } of keysOf(grown, key, nextRowId)) {
      index.add(slices, rowId, false).forEach((earlier, i) => {
        if (earlier < 0 || (earlier < nextRowId && !runOf(runs, earlier))) return;
        clashes.rowIds.push(rowId + i);
        clashes.earlier.push(earlier);
      });
      await context.pacer.checkpoint();
    }
  } finally {
    index.truncate(nextRowId);
  }
  return clashes;
}

/** The id of the first of `rows` whose `reference` has no NULL, and is not the `key` of a row of `parent`. */
export async function findOrphan(
  context: QueryContext,
  rows: Table,
  reference: Key,
  parent: Table,
  key: Key,
): Promise<number | undefined> {
  const { runs, nextRowId } = parent.contents;
  await findDuplicate(context, parent, key);
  const index = indexOf(context, parent, key);
  // The references are added as rows of the parent, and taken back. One that meets another leaves the check to that.
  const isMissing = (earlier: number): boolean => earlier !== NULL_KEY && earlier < nextRowId && !runOf(runs, earlier);
  for (const { slices, rowId } of keysOf(rows, reference)) {
    const at = index.add(slices, nextRowId, false).findIndex(isMissing);
    index.truncate(nextRowId);
    if (at >= 0) return rowId + at;
    await context.pacer.checkpoint();
  }
  return undefined;
}

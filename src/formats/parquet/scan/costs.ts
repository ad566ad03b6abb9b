import { widthOf } from "../../../storage/layout.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { ColumnCost } from "../../../storage/scan/sieve.ts";
import { sumOf } from "../../../types/collections.ts";
import type { ScannedChunk, ScannedColumn } from "../source.ts";

/** The share of the memory limit that one morsel's columns should take. */
const MORSEL_SHARE = 1 / 32;
const MIN_MORSEL_BYTES = 4 * 1024 * 1024;
/** It bounds the morsels that a footer can ask for. */
const MIN_MORSEL_ROWS = 256;

/** `groups` has the column's chunks in each row group. One whose first piece is in the cache is taken to be there. */
export function costOf(heap: Heap, groups: readonly (readonly ScannedChunk[])[]): ColumnCost {
  const uncached = groups.flat().filter(({ slots }) => !heap.word(slots));
  return {
    // A value that takes no room in the file still has to be written out.
    bytes: sumOf(uncached, (chunk) => (chunk.uncompressedBytes / chunk.rowCount + 1) * chunk.wantedRows),
    hasDictionaries: uncached.some(({ dictionaryBytes }) => dictionaryBytes > 0),
    hasPages: uncached.some(({ pageCount, pieceCount }) => pageCount > 1 || pieceCount > 1),
  };
}

/** The rows of a group that a morsel has the memory for. `chunks` are by column. */
export function fittingRows(
  heap: Heap,
  columns: readonly ScannedColumn[],
  chunks: readonly (readonly ScannedChunk[])[],
): number {
  const rowBytes = columns.reduce((sum, { layout }, place) => {
    const { uncompressedBytes, rowCount, pieceCount } = chunks[place]![0]!;
    // Fewer rows would not make a single piece smaller.
    return pieceCount === 1 ? sum : sum + widthOf(layout) + (layout.kind === "text" ? uncompressedBytes / rowCount : 0);
  }, 0);
  return Math.max(MIN_MORSEL_ROWS, Math.max(MIN_MORSEL_BYTES, MORSEL_SHARE * heap.limit) / rowBytes);
}

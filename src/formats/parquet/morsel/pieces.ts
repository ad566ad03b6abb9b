// A piece is a run of a chunk's pages that is decoded and cached as one. Most chunks are a single piece. Large ones are
// cut, so that workers decode them side by side, and a scan needs only the memory for the rows that it has reached.

import { partitionPoint } from "../../../types/collections.ts";
import type { Chunk } from "../footer/columns.ts";
import type { PageSpan, PageTable } from "./page-table.ts";
import { type ScannedChunk, WHOLE_GROUP_ROWS } from "../source.ts";

export interface Piece extends PageSpan {
  readonly index: number;
}

const PIECE_BYTES = 1024 * 1024;
const MAX_PIECE_ROWS = 2 ** 20;
/** A chunk of few rows is cut too if they are wide. */
const WIDE_PIECE_BYTES = 4 * PIECE_BYTES;
/** It bounds the slots that a footer can ask for by the size of its file. */
const MIN_STORED_BYTES = 1024;
/** Each piece decodes the dictionary again, so it should be several times as large. */
const PIECE_TO_DICTIONARY = 4;

export function pieceCountOf({ from, to, rowCount, uncompressedBytes, dictionaryBytes }: Chunk): number {
  const bySize = Math.floor(uncompressedBytes / Math.max(PIECE_BYTES, PIECE_TO_DICTIONARY * dictionaryBytes));
  const byWidth = Math.floor(Math.min(uncompressedBytes / WIDE_PIECE_BYTES, (to - from) / MIN_STORED_BYTES));
  const most = Math.max(Math.ceil(rowCount / WHOLE_GROUP_ROWS), byWidth);
  return Math.min(Math.max(bySize, Math.ceil(rowCount / MAX_PIECE_ROWS)), most);
}

/** A piece has the pages that start in its equal share of the rows. A chunk of one piece needs no table. */
export function pieceWith(row: number, chunk: ScannedChunk, table: PageTable | undefined): Piece {
  const { from, to, rowCount, pieceCount } = chunk;
  if (!table || pieceCount === 1)
    return { index: 0, from, to, firstRow: 0, endRow: rowCount, firstPage: 0, endPage: Infinity };
  const pieceOf = (page: number): number => Math.floor((table.firstRowOf(page) * pieceCount) / rowCount);
  const index = pieceOf(table.pageOf(row));
  const firstOf = (piece: number): number => partitionPoint(table.count, (page) => pieceOf(page) >= piece);
  return { index, ...table.span(firstOf(index), firstOf(index + 1)) };
}

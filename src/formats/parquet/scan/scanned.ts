// What the workers are told of a footer's columns and chunks.

import { type Layout, layoutOfType, unbasedLayout } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { Chunk, Column, LeafColumn } from "../footer/columns.ts";
import type { ScannedChunk, ScannedColumn, ScannedLeaf } from "../source.ts";
import { typeLayout } from "./layouts.ts";

export const ROW_NUMBER = "file_row_number";

type StoredChunk = Omit<Chunk, "statistics" | "columnIndex" | "bloomFilter">;

export function scannedLeaf(name: string, column: LeafColumn, layout: Layout, mismatchFlag: Address = 0): ScannedLeaf {
  const { definition, repetition, leaf } = column;
  const { physical, width, conversion } = leaf;
  return { kind: "leaf", name, physical, width, conversion, definition, repetition, layout, mismatchFlag };
}

export function scannedNested({ name, type, shape, leaves }: Column): ScannedColumn {
  const layout = layoutOfType(type, shape.definition > 0);
  const parts = leaves.map((leaf) => scannedLeaf(name, leaf, typeLayout(leaf, true)));
  return { kind: "nested", name, layout, mismatchFlag: 0, shape, leaves: parts };
}

export function scannedRowNumbers(rowCount: number): ScannedColumn {
  const layout = unbasedLayout({ min: 0n, max: BigInt(rowCount) }, false, 8);
  return { kind: "row number", name: ROW_NUMBER, layout, mismatchFlag: 0 };
}

export function rowNumberChunk(firstRow: number, rowCount: number): StoredChunk {
  const empty = { codec: 0, uncompressedBytes: 0, pageCount: 1, dictionaryBytes: 0, onlyDictionaryPages: false };
  return { ...empty, from: firstRow, to: firstRow, rowCount, entryCount: rowCount, offsetIndex: undefined };
}

interface ChunkUse extends Pick<ScannedChunk, "wantedRows" | "pieceCount" | "slots"> {
  /** It is the column's only leaf. */
  readonly isAlone: boolean;
  readonly isTrusted: boolean;
}

export function scannedChunk(chunk: StoredChunk, use: ChunkUse): ScannedChunk {
  const { from, to, rowCount, entryCount, codec, uncompressedBytes, pageCount } = chunk;
  const index = use.isAlone && pageCount > 1 ? chunk.offsetIndex : undefined;
  const testsEntries = use.isTrusted && chunk.onlyDictionaryPages && 2 * chunk.dictionaryBytes <= to - from;
  return {
    from,
    to,
    rowCount,
    entryCount,
    codec,
    uncompressedBytes,
    pageCount,
    wantedRows: use.wantedRows,
    dictionaryBytes: testsEntries ? chunk.dictionaryBytes : 0,
    indexFrom: index?.from ?? 0,
    indexTo: index?.to ?? 0,
    pieceCount: use.pieceCount,
    slots: use.slots,
  };
}

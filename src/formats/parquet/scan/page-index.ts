import { readRanges } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import type { Summary } from "../../../storage/scan/relation.ts";
import type { Chunk, LeafColumn } from "../footer/columns.ts";
import { type PageTable, tableOfIndex } from "../morsel/page-table.ts";
import { pageSummaries } from "../footer/statistics.ts";
import { soundStruct } from "../thrift.ts";

/** What a chunk's column index and offset index say together. */
export interface PageIndex {
  readonly table: PageTable;
  readonly summaries: readonly Summary[];
}

export interface IndexedChunk {
  readonly leaf: LeafColumn;
  readonly chunk: Chunk;
}

/** For as long as the footer is kept. An index that makes no sense is undefined. */
const indexes = new WeakMap<Chunk, PageIndex | undefined>();

export function hasPageIndex({ columnIndex, offsetIndex, pageCount }: Chunk): boolean {
  return columnIndex !== undefined && offsetIndex !== undefined && pageCount > 1;
}

/** Undefined until `loadPageIndexes` has read it. */
export function pageIndexOf(chunk: Chunk): PageIndex | undefined {
  return indexes.get(chunk);
}

export async function loadPageIndexes(file: ByteSource, chunks: readonly IndexedChunk[]): Promise<void> {
  const missing = chunks.filter(({ chunk }) => !indexes.has(chunk));
  if (missing.length === 0) return;
  const slices = await readRanges(
    file,
    missing.flatMap(({ chunk }) => [chunk.offsetIndex!, chunk.columnIndex!]),
  );
  missing.forEach(({ leaf, chunk }, i) => {
    const table = tableOfIndex(slices[2 * i]!, chunk);
    // A copy, because a browser does not decode text from shared memory.
    const summaries = table && soundStruct(slices[2 * i + 1]!.slice(), (index) => pageSummaries(leaf, index, table));
    indexes.set(chunk, summaries && { table, summaries });
  });
}

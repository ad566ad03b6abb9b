import { countRowsRead, SLOT_BYTES } from "../../../storage/column-cache.ts";
import type { Morsel, ReadMorsel } from "../../../storage/scan/morsel.ts";
import type { Sieve } from "../../../storage/scan/sieve.ts";
import { andThen, Loader } from "./loader.ts";
import { MorselFile } from "./morsel-file.ts";
import { pieceWith } from "./pieces.ts";
import { type ColumnOfGroup, Segment } from "./segment.ts";
import { Sifter } from "./sift.ts";
import { chunksOfGroup, type ParquetSource, type Stretch, stretchesOf } from "../source.ts";

export type { ParquetSource };

/** It is synchronous if the cache has all that the morsel needs. */
export const readParquetMorsel: ReadMorsel<ParquetSource> = (
  heap,
  source,
  index,
  checkpoint = () => undefined,
  meter,
  sieves = [],
) => {
  const stretches = stretchesOf(source, index);
  const file = new MorselFile(heap, source, checkpoint, meter);
  const loader = new Loader(file);
  const abandon = (error: unknown): never => {
    loader.release();
    file.release();
    throw error;
  };
  try {
    const morsel = readStretches(file, loader, stretches, sieves);
    return morsel instanceof Promise ? morsel.catch(abandon) : morsel;
  } catch (error) {
    return abandon(error);
  }
};

function readStretches(
  file: MorselFile,
  loader: Loader,
  stretches: readonly Stretch[],
  sieves: readonly Sieve[],
): Morsel | Promise<Morsel> {
  const { source } = file;
  const columns = stretches.map(({ group }) =>
    chunksOfGroup(source, group).map((chunks, place): ColumnOfGroup => ({
      place,
      column: source.columns[place]!,
      chunks,
      chunk: chunks[0]!,
    })),
  );
  return andThen(loader.loadTables(columns.flat().filter(needsTable)), () => {
    const segments = stretches.flatMap((stretch, i) => segmentsOf(file, stretch, columns[i]!));
    const cells = segments.flatMap((segment) => segment.cells);
    const sifts = sieves.length > 0 && !cells.every((cell) => loader.isCached(cell));
    const loading = sifts ? new Sifter(file, loader, sieves, segments).sift() : loader.load(cells);
    return andThen(loading, () => morselOf(file, loader, segments));
  });
}

function needsTable({ chunk }: ColumnOfGroup): boolean {
  return chunk.pieceCount > 1 || (chunk.indexTo > 0 && chunk.wantedRows < chunk.rowCount);
}

function segmentsOf({ heap, source }: MorselFile, stretch: Stretch, columns: readonly ColumnOfGroup[]): Segment[] {
  const segments: Segment[] = [];
  for (let from = stretch.from; from < stretch.to; from = segments.at(-1)!.to) {
    const pieces = columns.map(({ chunk, table }) => pieceWith(from, chunk, table));
    const to = pieces.reduce((least, { endRow }) => Math.min(least, endRow), stretch.to);
    const account = {
      file: source.file.name,
      group: source.groupIds[stretch.group]!,
      rows: to - from,
      bytesRead: 0,
      pages: [],
    };
    const segment = new Segment(heap, stretch, from, to, account);
    pieces.forEach((piece, i) => {
      const of = columns[i]!;
      segment.cells.push({ segment, of, piece, slot: of.chunk.slots + piece.index * SLOT_BYTES });
    });
    segments.push(segment);
  }
  return segments;
}

function morselOf(file: MorselFile, loader: Loader, segments: readonly Segment[]): Morsel {
  return {
    parts: segments
      .filter(({ count }) => count > 0)
      .map(({ cells, count }) => ({ columns: cells.map(({ values }) => values!), from: 0, to: count })),
    accounts: segments.map(({ account }) => account),
    release() {
      loader.release();
      file.release();
      if (file.source.useCache) return;
      for (const { from, to, cells } of segments)
        for (const { slot, piece } of cells) countRowsRead(file.heap, slot, to - from, piece.endRow - piece.firstRow);
    },
  };
}

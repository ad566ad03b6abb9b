import type { ByteSource } from "../../io/source.ts";
import type { Layout } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type MorselSource, rowsIn } from "../../storage/scan/morsel.ts";
import type { ScanRequest } from "../../storage/scan/relation.ts";
import { sumOf } from "../../types/collections.ts";
import type { Storage } from "./footer/leaf.ts";
import type { Levels, Shape } from "./footer/schema.ts";

interface Scanned {
  readonly name: string;
  readonly layout: Layout;
  /** The word to set when a value does not fit the layout; zero if the layout holds all that a sound file can have. */
  readonly mismatchFlag: Address;
}

export interface ScannedLeaf extends Scanned, Storage, Levels {
  readonly kind: "leaf";
}

/** A nested column has a chunk for each leaf. The one chunk of row numbers has the first of them as its `from`. */
export type ScannedColumn =
  | ScannedLeaf
  | (Scanned & { readonly kind: "nested"; readonly shape: Shape; readonly leaves: readonly ScannedLeaf[] })
  | (Scanned & { readonly kind: "row number" });

const CHUNK_FIELDS = [
  "from",
  "to",
  "rowCount",
  "entryCount",
  "codec",
  "uncompressedBytes",
  "pageCount",
  // The rows of its group that the scan has to look at.
  "wantedRows",
  // Zero unless the dictionary has all the chunk's values, and is small enough to test by itself.
  "dictionaryBytes",
  // The offset index; empty if there is none to use.
  "indexFrom",
  "indexTo",
  "pieceCount",
  "slots",
] as const;

/** What a worker knows of one column of one row group. Each piece has a slot, and after them the table of pages. */
export type ScannedChunk = Readonly<Record<(typeof CHUNK_FIELDS)[number], number>>;

/** Rows of one of the scan's row groups. */
export interface Stretch {
  readonly group: number;
  readonly from: number;
  readonly to: number;
}

/** Its lists are flat, because it is copied to every worker for every job. */
export interface ParquetSource extends MorselSource {
  readonly kind: "parquet";
  readonly file: ByteSource;
  readonly useCache: boolean;
  /** Memory is short, so huge pages are worth a pass that cuts them. */
  readonly cutsPages: boolean;
  readonly columns: readonly ScannedColumn[];
  /** For each row group that was not skipped, the chunks of each column. */
  readonly chunks: Float64Array;
  /** Those groups' numbers in the file. */
  readonly groupIds: Uint32Array;
  /** The morsels' stretches, in order. */
  readonly stretches: Uint32Array;
  /** Each morsel's first stretch, and then the number of stretches. */
  readonly starts: Uint32Array;
}

export function packChunks(chunks: readonly ScannedChunk[]): Float64Array {
  const packed = new Float64Array(chunks.length * CHUNK_FIELDS.length);
  let at = 0;
  for (const chunk of chunks) for (const field of CHUNK_FIELDS) packed[at++] = chunk[field];
  return packed;
}

function chunkCountOf(column: ScannedColumn): number {
  return column.kind === "nested" ? column.leaves.length : 1;
}

/** By column. */
export function chunksOfGroup({ chunks, columns }: ParquetSource, group: number): ScannedChunk[][] {
  let at = group * sumOf(columns, chunkCountOf) * CHUNK_FIELDS.length;
  const nextChunk = (): ScannedChunk => {
    const chunk: Record<string, number> = {};
    for (const field of CHUNK_FIELDS) chunk[field] = chunks[at++]!;
    return chunk as ScannedChunk;
  };
  return columns.map((column) => Array.from({ length: chunkCountOf(column) }, nextChunk));
}

/** A group of up to this many rows is best left to one worker, which then never waits for another's decoding. */
export const WHOLE_GROUP_ROWS = 2 ** 17;
/** Where there are few, the last are cut too, so that the workers end together. */
const MIN_MORSELS = 16;

/** Joins small stretches and cuts large ones. `fittingRows` of a group are as many as a morsel has the memory for. */
export function planMorsels(
  wanted: readonly Stretch[],
  { morselRows, workers = Infinity }: Pick<ScanRequest, "morselRows" | "workers">,
  fittingRows: (group: number) => number,
): Pick<ParquetSource, "morselCount" | "rowCount" | "stretches" | "starts"> {
  const rowCount = rowsIn(wanted);

  const [stretches, starts]: [number[], number[]] = [[], []];
  let [filled, left] = [Infinity, rowCount];
  for (const { group, from: start, to: end } of wanted) {
    const isLate = left <= workers * WHOLE_GROUP_ROWS;
    const mostRows = Math.max(morselRows, Math.min(WHOLE_GROUP_ROWS, isLate ? rowCount / MIN_MORSELS : Infinity));
    left -= end - start;
    const fitting = fittingRows(group);
    const step = Math.ceil((end - start) / Math.ceil((end - start) / Math.min(mostRows, fitting)));
    for (let from = start; from < end; from += step) {
      const to = Math.min(from + step, end);
      if (filled + to - from > Math.min(morselRows, fitting)) {
        starts.push(stretches.length / 3);
        filled = 0;
      }
      stretches.push(group, from, to);
      filled += to - from;
    }
  }
  const morselCount = starts.push(stretches.length / 3) - 1;
  return { morselCount, rowCount, stretches: Uint32Array.from(stretches), starts: Uint32Array.from(starts) };
}

export function stretchesOf({ stretches, starts }: ParquetSource, morsel: number): Stretch[] {
  const found: Stretch[] = [];
  for (let i = 3 * starts[morsel]!; i < 3 * starts[morsel + 1]!; i += 3) {
    found.push({ group: stretches[i]!, from: stretches[i + 1]!, to: stretches[i + 2]! });
  }
  return found;
}

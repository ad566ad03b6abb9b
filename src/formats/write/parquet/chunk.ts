import { CompressionCodecs, Encodings, PageTypes, ParquetTypes } from "hyparquet/src/constants.js";
import { compressZstd, gzipped } from "../../../io/compression.ts";
import type { Slice } from "../../../storage/column-kernels.ts";
import { type Arena, type Heap, inArena } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { Checkpoint } from "../../../storage/scan/morsel.ts";
import { concatBytes, totalLength } from "../../../types/bytes.ts";
import { sumOf } from "../../../types/collections.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import { isFloat, type SqlType } from "../../../types/sql-type.ts";
import type { Extent } from "../../binary/workspace.ts";
import { bitWidthOf, runsBytes, writeRuns } from "./runs.ts";
import { greatestLevels, type Leaf, storageOf } from "./schema.ts";
import { type Dense, denseSlice, type Mark, shred, type Shredded } from "./shred.ts";
import { snappy } from "./snappy.ts";
import { type Fields, serialise } from "./thrift.ts";
import { boundsOf, type Dictionary, dictionaryOf, plainBytes, writePlain } from "./values.ts";

const MAX_PAGE_BYTES = 2 ** 30;
const MAX_BOUND_BYTES = 256;
const LENGTH_BYTES = 4;

export type Codec = "UNCOMPRESSED" | "SNAPPY" | "ZSTD" | "GZIP";

/** One leaf of one row group, as plain data that can be sent to a worker. */
export interface ChunkTask {
  /** Of the whole column. */
  readonly type: SqlType;
  readonly leaf: Leaf;
  readonly pages: readonly Slice[][];
  readonly codec: Codec;
  readonly level: number;
  /** It is of strings, which take longest. */
  readonly isLong: boolean;
}

export interface EncodedChunk {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly uncompressedBytes: number;
  readonly dictionaryBytes: number;
  /** The fields of its ColumnMetaData that do not depend on where it lies. */
  readonly metadata: Fields;
}

interface Page {
  readonly pieces: readonly Uint8Array[];
  readonly uncompressedBytes: number;
}

export async function encodeChunk(heap: Heap, task: ChunkTask, checkpoint: Checkpoint): Promise<EncodedChunk> {
  return inArena(heap, async (arena) => {
    const { type, leaf, codec } = task;
    const shredded = shred(heap, arena, type, leaf, task.pages);
    const { values, marks } = shredded;
    const dictionary = dictionaryOf(heap, arena, values);
    const pages = dictionary ? [await inArena(heap, (own) => dictionaryPage(heap, own, task, dictionary))] : [];
    for (let i = 1; i < marks.length; i++) {
      await checkpoint();
      pages.push(
        await inArena(heap, (own) => dataPage(heap, own, task, shredded, dictionary, marks[i - 1]!, marks[i]!)),
      );
    }
    const { entries } = marks.at(-1)!;
    const encodings = ["PLAIN", "RLE", ...(dictionary ? (["RLE_DICTIONARY"] as const) : [])] as const;
    return {
      bytes: concatBytes(pages.flatMap(({ pieces }) => pieces)),
      uncompressedBytes: sumOf(pages, (page) => page.uncompressedBytes),
      dictionaryBytes: dictionary ? totalLength(pages[0]!.pieces) : 0,
      metadata: {
        1: ParquetTypes.indexOf(storageOf(leaf.type).physical),
        2: encodings.map((name) => Encodings.indexOf(name)),
        3: leaf.path,
        4: CompressionCodecs.indexOf(codec),
        5: BigInt(entries),
        12: { 3: BigInt(entries - values.count), ...boundFields(heap, arena, dictionary?.entries ?? values) },
      },
    };
  });
}

function allocatePage(heap: Heap, arena: Arena, bytes: number): Address {
  if (bytes <= MAX_PAGE_BYTES) return heap.allocate(arena, bytes);
  const message = "A page of the Parquet file would take more than 1 GiB.";
  throw new QueryError({ code: "limit-exceeded", message, hint: "Give a smaller ROW_GROUP_SIZE." });
}

function plain(heap: Heap, arena: Arena, values: Dense): Extent {
  const from = allocatePage(heap, arena, plainBytes(heap, values));
  return { from, to: writePlain(heap, arena, values, from) };
}

function dictionaryPage(heap: Heap, arena: Arena, task: ChunkTask, { entries }: Dictionary): Promise<Page> {
  const header = { 1: PageTypes.indexOf("DICTIONARY_PAGE"), 7: { 1: entries.count, 2: Encodings.indexOf("PLAIN") } };
  return finishPage(heap, arena, task, header, plain(heap, arena, entries));
}

function dataPage(
  heap: Heap,
  arena: Arena,
  task: ChunkTask,
  { repetitions, definitions, values: all }: Shredded,
  dictionary: Dictionary | undefined,
  start: Mark,
  end: Mark,
): Promise<Page> {
  const [entries, values] = [end.entries - start.entries, denseSlice(all, start.values, end.values)];
  const { repetition, definition } = greatestLevels(task.leaf);
  const codeWidth = bitWidthOf((dictionary?.entries.count ?? 1) - 1);
  const valueBytes = dictionary ? 1 + runsBytes(values.count, codeWidth) : plainBytes(heap, values);
  const from = allocatePage(heap, arena, 2 * (LENGTH_BYTES + runsBytes(entries, bitWidthOf(definition))) + valueBytes);

  const writeLevels = (levels: Address, greatest: number, at: Address): Address => {
    if (greatest === 0) return at;
    const after = writeRuns(heap, "u8", levels + start.entries, entries, bitWidthOf(greatest), at + LENGTH_BYTES);
    heap.write(at, new Uint8Array(Uint32Array.of(after - at - LENGTH_BYTES).buffer));
    return after;
  };
  const at = writeLevels(definitions, definition, writeLevels(repetitions, repetition, from));
  if (dictionary) heap.write(at, Uint8Array.of(codeWidth));
  const to = dictionary
    ? writeRuns(heap, "u32", dictionary.codes + 4 * start.values, values.count, codeWidth, at + 1)
    : writePlain(heap, arena, values, at);

  const [ofValues, ofLevels] = [Encodings.indexOf(dictionary ? "RLE_DICTIONARY" : "PLAIN"), Encodings.indexOf("RLE")];
  const header = { 1: PageTypes.indexOf("DATA_PAGE"), 5: { 1: entries, 2: ofValues, 3: ofLevels, 4: ofLevels } };
  return finishPage(heap, arena, task, header, { from, to });
}

async function finishPage(heap: Heap, arena: Arena, task: ChunkTask, fields: Fields, body: Extent): Promise<Page> {
  const { from, to } = task.codec === "SNAPPY" ? snappy(heap, arena, body) : body;
  const pieces = await compressOutside(task, heap.read(from, to - from));
  const header = serialise({ ...fields, 2: body.to - body.from, 3: totalLength(pieces) });
  return { pieces: [header, ...pieces], uncompressedBytes: header.length + body.to - body.from };
}

/** For the codecs that do not run in the heap. */
async function compressOutside({ codec, level }: ChunkTask, bytes: Uint8Array): Promise<Uint8Array[]> {
  if (codec === "ZSTD") return [await compressZstd(bytes, level)];
  if (codec !== "GZIP") return [bytes];
  const pieces = [];
  for await (const piece of gzipped([bytes])) pieces.push(piece);
  return pieces;
}

/** The fields of Statistics for the least and greatest value, where every reader can go by them. */
function boundFields(heap: Heap, arena: Arena, values: Dense): Fields {
  const { type, count } = values;
  if (count === 0 || type.id === "INTERVAL") return {};
  const bounds = boundsOf(heap, arena, values);
  const [min, max] = [0, 1].map((i) => {
    const { from, to } = plain(heap, arena, denseSlice(bounds, i, i + 1));
    const start = from + (storageOf(type).physical === "BYTE_ARRAY" ? LENGTH_BYTES : 0);
    return heap.read(start, to - start);
  }) as [Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>];
  if (Math.max(min.length, max.length) > MAX_BOUND_BYTES) return {};
  if (isFloat(type)) {
    const Floats = type.id === "FLOAT" ? Float32Array : Float64Array;
    const [least, greatest] = [new Floats(min.buffer), new Floats(max.buffer)];
    if (Number.isNaN(greatest[0])) return {};
    // The bounds must hold both zeros.
    if (least[0] === 0) least[0] = -0;
    if (greatest[0] === 0) greatest[0] = 0;
  }
  return { 5: max, 6: min, 7: true, 8: true };
}

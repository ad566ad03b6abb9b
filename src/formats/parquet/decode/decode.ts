import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import { hasValidity, type Layout, widthOf } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { Checkpoint, ColumnChunk, ScanMeter } from "../../../storage/scan/morsel.ts";
import { fillBytes } from "../../../storage/memory/runtime.ts";
import { crc32 } from "../../binary/compression/checksum.ts";
import { uncompressed } from "../../binary/compression/codecs.ts";
import { check } from "../../binary/errors.ts";
import { type Entries, markDefined } from "../kernels/levels.ts";
import { pick, type Picks } from "../kernels/pick.ts";
import { countValid, spread } from "../kernels/validity.ts";
import { decompressorOf } from "../codecs.ts";
import { decodeLevels, decodeValidity, type Sections, sectionsOf } from "./levels.ts";
import { type Page, rowsOf } from "./pages.ts";
import type { ScannedChunk, ScannedLeaf } from "../source.ts";
import { type Dictionary, ValueDecoder, valueEncoding } from "./value-decoder.ts";
import { pointsIntoPage } from "./values.ts";
import { Workspace } from "../../binary/workspace.ts";

/** A page may be this large even in a chunk that claims to be smaller, as not every writer gets that total right. */
const PLAUSIBLE_PAGE_BYTES = 16 * 1024 * 1024;

/** Some pages of one chunk, and how their decoding is paced and measured. */
export interface PageRun {
  readonly column: ScannedLeaf;
  readonly chunk: ScannedChunk;
  readonly pages: readonly Page[];
  readonly checkpoint: Checkpoint;
  readonly meter: ScanMeter | undefined;
  /** The rows of a data page that are wanted, if not all are. */
  readonly picksOf?: (page: Page) => Picks;
  /** Entries in the column's layout, to use in the place of the chunk's own. */
  readonly dictionary?: Dictionary | undefined;
}

/** A leaf of a nested column: the values that are not NULL, with room for all its entries, and their levels. */
export interface DecodedLeaf {
  readonly data: Address;
  readonly layout: Layout;
  readonly valid: number;
  readonly entries: Entries;
}

/** Decodes a column that has a value a row into `arena`, in its layout. */
export async function decodePiece(heap: Heap, arena: Arena, run: PageRun): Promise<ColumnChunk> {
  const space = new Workspace(heap, arena);
  const { column, picksOf } = run;
  const width = widthOf(column.layout);
  const rowCount = run.pages.reduce((rows, page) => rows + wantedRowsOf(run, page), 0);
  const decoder = new ValueDecoder(space, column, rowCount, run.dictionary);
  const validity = hasValidity(column.layout) ? space.lasting(rowCount) : 0;
  let rows = 0;
  await decodePages(space, run, decoder, (page, { definitions, values }) => {
    const { count } = page;
    const picks = picksOf?.(page);
    const [out, outFlags] = [decoder.data + rows * width, validity && validity + rows];
    rows += picks?.count ?? count;
    const { flags, valid } = decodeValidity(space, column, definitions, count, picks ? 0 : outFlags);
    if (picks && outFlags) {
      if (valid < count) pick(heap, picks, flags, 1, outFlags);
      else fillBytes(heap, outFlags, 1, picks.count);
    }
    if (picks && valid === count && decoder.decodePicked(page, values, picks, out)) return;
    const all = picks ? space.buffer("unpicked", count * width) : out;
    decoder.decodeTo(page, values, valid, all);
    if (valid < count) spread(heap, width, all, flags, count, valid);
    if (picks) pick(heap, picks, all, width, out);
  });
  return { data: decoder.data, validity, ...decoder.dictionaryOfCodes() };
}

/** Decodes a whole chunk: its values into `arena`, and its levels into `levels`. */
export async function decodeLeaf(heap: Heap, arena: Arena, levels: Arena, run: PageRun): Promise<DecodedLeaf> {
  const space = new Workspace(heap, arena);
  const { column } = run;
  const count = run.chunk.entryCount;
  const decoder = new ValueDecoder(space, column, count);
  const entries = { definitions: heap.allocate(levels, count), repetitions: heap.allocate(levels, count), count };
  let [done, valid] = [0, 0];
  await decodePages(space, run, decoder, (page, { repetitions, definitions, values }) => {
    decodeLevels(heap, repetitions, column.repetition, page.count, entries.repetitions + done);
    decodeLevels(heap, definitions, column.definition, page.count, entries.definitions + done);
    const flags = space.buffer("validity", page.count);
    markDefined(heap, entries.definitions + done, page.count, column.definition, flags);
    const validHere = countValid(heap, flags, page.count);
    decoder.decodeTo(page, values, validHere, decoder.data + valid * widthOf(column.layout));
    [done, valid] = [done + page.count, valid + validHere];
  });
  return { data: decoder.data, layout: column.layout, valid, entries };
}

function wantedRowsOf({ picksOf }: PageRun, page: Page): number {
  return picksOf && rowsOf(page) > 0 ? picksOf(page).count : rowsOf(page);
}

async function decodePages(
  space: Workspace,
  run: PageRun,
  decoder: ValueDecoder,
  addData: (page: Page, sections: Sections) => void,
): Promise<void> {
  const { column, chunk, pages, checkpoint, meter } = run;
  for (const page of pages) {
    if (page.kind === "dictionary" && run.dictionary) continue;
    await checkpoint();
    const { body, size, repetitionBytes, definitionBytes, compressed } = page;
    check(page.checksum === undefined || page.checksum === crc32(body), "a page does not match its checksum");
    const start = repetitionBytes + definitionBytes;
    check(start <= body.length && start <= size, "a page's levels are longer than the page");
    check(size <= Math.max(chunk.uncompressedBytes, PLAUSIBLE_PAGE_BYTES), "a page is larger than its column");
    const decompress = compressed && size > start ? decompressorOf(chunk.codec)! : uncompressed;
    const lasts = pointsIntoPage(column, valueEncoding(page));
    const input = size > start ? body.subarray(start) : new Uint8Array();
    const allocate = (bytes: number): Address => (lasts ? space.lasting(bytes) : space.buffer("page", bytes));
    let since = performance.now();
    const content = await decompress(space, input, size - start, allocate);
    meter?.("decompress", since, rowsOf(page), size - start);
    await checkpoint();
    since = performance.now();
    if (page.kind === "dictionary") decoder.addDictionary(page, content);
    else addData(page, sectionsOf(space, column, page, { from: content.from + (page.skip ?? 0), to: content.to }));
    meter?.("decode", since, wantedRowsOf(run, page), wantedRowsOf(run, page) * widthOf(column.layout));
  }
  space.freeBuffers();
}

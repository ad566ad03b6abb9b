import { bytesOf } from "../../../jit/element.ts";
import { VIEW_BYTES } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { allocateZeroed } from "../../../storage/memory/runtime.ts";
import type { Sieve } from "../../../storage/scan/sieve.ts";
import { decodePiece } from "../decode/decode.ts";
import type { MorselFile } from "./morsel-file.ts";
import { dictionaryPageIn, type Page } from "../decode/pages.ts";
import type { Cell } from "./segment.ts";
import type { ScannedLeaf } from "../source.ts";
import type { Dictionary } from "../decode/value-decoder.ts";

/** What a sieve says of the entries of a chunk's dictionary. */
export interface EntryVerdicts {
  readonly passesAny: boolean;
  /** A byte for each entry, 1 if it passes. Missing if NULL passes, as that has no entry. */
  readonly flags?: Dictionary;
}

/** Runs a sieve of one column on its dictionary, as if the entries were rows. `bytes` start the chunk. */
export async function testEntries(
  file: MorselFile,
  sieve: Sieve,
  cell: Cell,
  bytes: Uint8Array,
): Promise<EntryVerdicts> {
  const { heap, arena } = file;
  const { column } = cell.of;
  const page = await file.blaming(column, async () => dictionaryPageIn(bytes));
  const entries = page && (await file.blaming(column, () => entriesAsRows(file, cell, page)));
  if (!entries) return { passesAny: true };
  const { count } = page;
  const positions = heap.allocate(arena(), 4 * (count + 1));
  if (column.layout.nullable && (await sieve.run([nullRow(file)], 1, positions)) > 0) return { passesAny: true };
  const passed = await sieve.run([entries], count, positions);
  const at = allocateZeroed(heap, arena(), count);
  for (let i = 0; i < passed; i++) heap.bytes[at + heap.word(positions + 4 * i)] = 1;
  return { passesAny: passed > 0, flags: { at, count } };
}

function nullRow({ heap, arena }: MorselFile): ColumnChunk {
  const zeros: Address = allocateZeroed(heap, arena(), VIEW_BYTES);
  return { data: zeros, validity: zeros, entries: zeros, entryCount: 1 };
}

/** Undefined if there are more than the layout has codes for. */
async function entriesAsRows(file: MorselFile, { of }: Cell, page: Page): Promise<ColumnChunk | undefined> {
  const { heap, arena, checkpoint } = file;
  const column = of.column as ScannedLeaf;
  const { layout } = column;
  const run = { column, chunk: of.chunk, pages: [page], checkpoint, meter: undefined };
  if (layout.kind !== "dictionary") {
    const pages = [{ ...page, kind: "v1", encoding: "PLAIN" } as const];
    return decodePiece(heap, arena(), { ...run, column: { ...column, definition: 0 }, pages });
  }
  const width = bytesOf(layout.stored);
  if (page.count >= 2 ** (8 * width)) return undefined;
  const decoded = await decodePiece(heap, arena(), run);
  const data = heap.allocate(arena(), page.count * width);
  // Each code's high bytes are overwritten by the next.
  for (let i = 0; i < page.count; i++) heap.view.setUint32(data + i * width, i + 1, true);
  return { ...decoded, data };
}

import type { ScratchFile } from "../../io/scratch.ts";
import { batchByWeight, sumOf } from "../../types/collections.ts";
import type { Layout } from "../layout.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import type { Part } from "../scan/morsel.ts";
import { openPage, type Page } from "./pages.ts";

/** Rows `from` up to but not including `to` of a page in a file. */
export interface StoredPage extends Page {
  readonly file: ScratchFile;
  readonly at: number;
  readonly from: number;
  readonly to: number;
}

export function writePage(heap: Heap, file: ScratchFile, page: Page): StoredPage {
  const at = file.append(heap.bytes.subarray(page.address, page.address + page.bytes));
  return { ...page, file, at, from: 0, to: page.rows };
}

function readPage(heap: Heap, arena: Arena, layouts: readonly Layout[], page: StoredPage): Part {
  const address = heap.allocate(arena, page.bytes);
  page.file.read(heap.bytes.subarray(address, address + page.bytes), page.at);
  return { columns: openPage(heap, layouts, page, address), from: page.from, to: page.to };
}

/** Reads a batch of rows into an arena. */
export type Loader = (arena: Arena) => readonly Part[];

export function loadersOf(
  heap: Heap,
  layouts: readonly Layout[],
  pages: readonly StoredPage[],
  batchBytes: number,
): Loader[] {
  return batchByWeight(pages, ({ bytes }) => bytes, batchBytes).map(
    (batch) => (arena) => batch.map((page) => readPage(heap, arena, layouts, page)),
  );
}

export function bytesIn(pages: readonly StoredPage[]): number {
  return sumOf(pages, ({ bytes }) => bytes);
}

import { bytesOf } from "../../../jit/element.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import { VIEW_BYTES, widthOf } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { fillBytes } from "../../../storage/memory/runtime.ts";
import { check, LayoutMismatch } from "../../binary/errors.ts";
import { gather, renumberCodes } from "../kernels/dictionary.ts";
import { pick, type Picks } from "../kernels/pick.ts";
import { decodeRuns, runElement } from "../kernels/runs.ts";
import { isDictionaryEncoding, type Page } from "./pages.ts";
import type { ScannedLeaf } from "../source.ts";
import { decodeValues } from "./values.ts";
import type { Extent, Workspace } from "../../binary/workspace.ts";

export interface Dictionary {
  readonly at: Address;
  readonly count: number;
}

/** A dictionary page is PLAIN under either name. */
export function valueEncoding({ kind, encoding }: Page): Page["encoding"] {
  return kind === "dictionary" && isDictionaryEncoding(encoding) ? "PLAIN" : encoding;
}

/** Decodes the values of pages, none of them NULL, side by side. */
export class ValueDecoder {
  readonly data: Address;
  private readonly space: Workspace;
  private readonly heap: Heap;
  private readonly column: ScannedLeaf;
  private readonly width: number;
  /** The entries in the column's layout; or if that keeps codes, as views that follow the one for NULL. */
  private dictionary: Dictionary | undefined;
  private readonly needsCodes: boolean;

  constructor(space: Workspace, column: ScannedLeaf, capacity: number, dictionary?: Dictionary) {
    this.dictionary = dictionary;
    this.needsCodes = dictionary !== undefined || column.layout.kind === "dictionary";
    this.space = space;
    this.heap = space.heap;
    this.column = column;
    this.width = widthOf(column.layout);
    this.data = space.lasting(capacity * this.width);
  }

  decodeTo(page: Page, values: Extent, count: number, out: Address): void {
    if (count === 0) return;
    if (isDictionaryEncoding(page.encoding)) return this.decodeCodes(values, count, out);
    if (this.needsCodes) throw new LayoutMismatch("a page does not use the dictionary");
    decodeValues(this.space, this.column, page.encoding, values, count, out);
  }

  /** Converts only the chosen values of a page without NULLs. False if its encoding hides where they lie. */
  decodePicked(page: Page, values: Extent, picks: Picks, out: Address): boolean {
    if (isDictionaryEncoding(page.encoding)) {
      this.decodeCodes(values, page.count, out, picks);
      return true;
    }
    const { width } = this.column;
    const isPlain = page.encoding === "PLAIN" && page.count * width <= values.to - values.from;
    if (!isPlain || ![4, 8, 16].includes(width)) return false;
    const from = this.picked(picks, values.from, width);
    this.decodeTo(page, { from, to: from + picks.count * width }, picks.count, out);
    return true;
  }

  dictionaryOfCodes(): Pick<ColumnChunk, "entries" | "entryCount"> {
    if (this.column.layout.kind !== "dictionary") return {};
    const { at, count } = this.dictionary ?? { at: this.allocateEntries(0), count: 0 };
    return { entries: at - VIEW_BYTES, entryCount: count + 1 };
  }

  addDictionary(page: Page, body: Extent): void {
    const { space, column } = this;
    const { count } = page;
    check(!this.dictionary, "it has two dictionaries");
    check(count <= 8 * page.size, "a dictionary has more entries than its page can hold");
    const at =
      column.layout.kind === "dictionary"
        ? this.allocateEntries(count)
        : space.buffer("dictionary", count * this.width);
    decodeValues(space, column, valueEncoding(page), body, count, at);
    this.dictionary = { at, count };
  }

  private allocateEntries(count: number): Address {
    const entries = this.space.lasting((count + 1) * VIEW_BYTES);
    fillBytes(this.heap, entries, 0, VIEW_BYTES);
    return entries + VIEW_BYTES;
  }

  private picked(picks: Picks, data: Address, width: number): Address {
    const out = this.space.buffer("picked", picks.count * width);
    pick(this.heap, picks, data, width, out);
    return out;
  }

  private decodeCodes(values: Extent, stored: number, out: Address, picks?: Picks): void {
    const { heap, dictionary } = this;
    const { layout } = this.column;
    check(dictionary, "a page refers to a dictionary that is not there");
    const bits = heap.bytes[values.from]!;
    check(values.from < values.to && bits <= 32, "a page's codes have no valid width");
    const element = runElement(bits);
    const all = this.space.buffer("codes", stored * bytesOf(element));
    decodeRuns(heap, bits, { from: values.from + 1, to: values.to }, stored, all);
    const [codes, count] = picks ? [this.picked(picks, all, bytesOf(element)), picks.count] : [all, stored];
    if (layout.kind === "dictionary" && dictionary.count >= 2 ** (8 * this.width))
      throw new LayoutMismatch("its dictionary is too large");
    const inRange =
      layout.kind === "dictionary"
        ? renumberCodes(heap, element, codes, count, dictionary.count, layout.stored, out)
        : gather(heap, element, codes, count, dictionary.at, dictionary.count, this.width, out);
    check(inRange, "a code lies outside its dictionary");
  }
}

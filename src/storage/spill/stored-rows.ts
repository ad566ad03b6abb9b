import type { ScratchFile } from "../../io/scratch.ts";
import { type Layout, transientLayout } from "../layout.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import { intoMorsels, memorySource, type Part, rowsIn, sliceParts } from "../scan/morsel.ts";
import type { Scan, ScanRequest } from "../scan/relation.ts";
import { loadersOf, type StoredPage } from "./page-file.ts";

/** The rows of a query that has ended: `parts` in an arena, or else pages in a temporary file. */
export class StoredRows {
  readonly layouts: readonly Layout[];
  readonly rowCount: number;
  private readonly heap: Heap;
  private readonly arena: Arena;
  private readonly parts: readonly Part[];
  private readonly spilled: { readonly file: ScratchFile; readonly pages: readonly StoredPage[] } | undefined;

  constructor(
    heap: Heap,
    layouts: readonly Layout[],
    arena: Arena,
    parts: readonly Part[],
    spilled?: StoredRows["spilled"],
  ) {
    this.heap = heap;
    this.layouts = layouts;
    this.arena = arena;
    this.parts = parts;
    this.spilled = spilled;
    this.rowCount = rowsIn(spilled?.pages ?? parts);
  }

  /** Rows `from` up to but not including `to`, in at least one batch. Each lasts until the next is asked for. */
  *read(from: number, to: number): Generator<readonly Part[], void> {
    const { heap } = this;
    const pages = sliceParts(this.spilled?.pages ?? [], from, to);
    if (pages.length === 0) yield sliceParts(this.parts, from, to);
    for (const load of loadersOf(heap, this.layouts, pages, 0)) {
      const arena = heap.createArena();
      try {
        yield load(arena);
      } finally {
        heap.release(arena);
      }
    }
  }

  scan({ columns: positions, morselRows }: ScanRequest): Scan {
    const { heap, spilled, rowCount } = this;
    const chosen = (parts: readonly Part[]): Part[] =>
      parts.map((part) => ({ ...part, columns: positions.map((position) => part.columns[position]!) }));
    const layouts = positions.map((position) => this.layouts[position]!);
    if (!spilled) return { layouts, source: memorySource(intoMorsels(chosen(this.parts), morselRows)), close() {} };
    return {
      layouts: layouts.map(transientLayout),
      source: { kind: "pages", morselCount: spilled.pages.length, rowCount },
      load: (bytes) =>
        loadersOf(heap, this.layouts, spilled.pages, bytes).map((load) => (arena) => chosen(load(arena))),
      close() {},
    };
  }

  free(): void {
    this.heap.release(this.arena);
    this.spilled?.file.remove();
  }
}

import type { ByteRange } from "../../../io/byte-range.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { decodePiece, type PageRun } from "../decode/decode.ts";
import type { MorselFile } from "./morsel-file.ts";
import type { PageSpan } from "./page-table.ts";
import { type Page, pagesIn, rowsOf } from "../decode/pages.ts";
import { type Cell, dictionaryRange } from "./segment.ts";
import type { ScannedLeaf } from "../source.ts";

/** The rows of the pages that hold a wanted row. Without a table, the pages are taken to be equal. */
export function rowsOfWantedPages({ segment, of: { chunk, table } }: Cell): number {
  const pageRows = Math.ceil(chunk.rowCount / chunk.pageCount);
  let rows = 0;
  for (let row = segment.nextWanted(0); row < Infinity;) {
    const page = table ? table.pageOf(row) : Math.floor(row / pageRows);
    const firstRowOf = (each: number): number => table?.firstRowOf(each) ?? Math.min(each * pageRows, chunk.rowCount);
    rows += firstRowOf(page + 1) - firstRowOf(page);
    row = segment.nextWanted(firstRowOf(page + 1));
  }
  return rows;
}

/** Decodes a leaf's wanted rows for one morsel alone. What it gives never enters the cache. */
export class WantedPages {
  readonly cell: Cell;
  /** What has to be read of the file: the dictionary, and then each span. */
  readonly ranges: readonly ByteRange[];
  private readonly spans: readonly PageSpan[];

  constructor(cell: Cell) {
    const { of, piece } = cell;
    this.cell = cell;
    this.spans = of.table ? this.wantedSpans() : [piece];
    this.ranges = [of.table ? dictionaryRange(of) : { from: 0, to: 0 }, ...this.spans];
  }

  /** `changes` may put something else in the place of the column's values. */
  decode(file: MorselFile, slices: readonly Uint8Array[], changes: Partial<PageRun> = {}): Promise<ColumnChunk> {
    const { heap, arena, checkpoint, meter } = file;
    const { segment, of } = this.cell;
    return file.blaming(of.column, async () => {
      const firstRows = this.wantedPagesIn(slices.slice(1));
      const pages = [...pagesIn(slices[0]!, 0), ...firstRows.keys()];
      const run = { column: of.column as ScannedLeaf, chunk: of.chunk, pages, checkpoint, meter, ...changes };
      if (segment.isSparse) {
        const picksOf: PageRun["picksOf"] = (page) =>
          segment.picksIn(firstRows.get(page)!, firstRows.get(page)! + rowsOf(page));
        return decodePiece(heap, arena(), { ...run, picksOf });
      }
      const first = firstRows.get(pages.find((page) => rowsOf(page) > 0)!)!;
      return segment.wantedOf(arena, run.column.layout, await decodePiece(heap, arena(), run), first);
    });
  }

  private wantedSpans(): PageSpan[] {
    const { segment, of } = this.cell;
    const table = of.table!;
    const spans: PageSpan[] = [];
    for (let row = segment.nextWanted(0); row < Infinity; row = segment.nextWanted(spans.at(-1)!.endRow)) {
      const page = table.pageOf(row);
      spans.push(table.span(spans.at(-1)?.endPage === page ? spans.pop()!.firstPage : page, page + 1));
    }
    return spans;
  }

  /** With each one's first row. A dictionary page is always wanted. */
  private wantedPagesIn(slices: readonly Uint8Array[]): Map<Page, number> {
    const { segment, of } = this.cell;
    const firstRows = new Map<Page, number>();
    this.spans.forEach(({ firstRow, endRow, firstPage }, i) => {
      const pages = pagesIn(slices[i]!, endRow - firstRow);
      const count = of.table?.count ?? pages.filter((page) => rowsOf(page) > 0).length;
      let [row, number] = [firstRow, firstPage];
      for (const page of pages) {
        const rows = rowsOf(page);
        const isWanted = rows > 0 && segment.nextWanted(row) < row + rows;
        if (isWanted || rows === 0) firstRows.set(page, row);
        if (isWanted) segment.account.pages.push({ column: of.place, count, from: number, to: number + 1 });
        [row, number] = [row + rows, number + Math.sign(rows)];
      }
    });
    return firstRows;
  }
}

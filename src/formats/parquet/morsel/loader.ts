import { type MakeEntry, PinnedEntries, SLOT_BYTES, type WantedEntry } from "../../../storage/column-cache.ts";
import { sumOf } from "../../../types/collections.ts";
import { cutPage } from "./cut-page.ts";
import { decodedPiece, makePiece, rangesOf } from "./make-piece.ts";
import type { ByteRequest, MorselFile } from "./morsel-file.ts";
import { PageTable, tableOfIndex, walkPages } from "./page-table.ts";
import type { Cell, ColumnOfGroup } from "./segment.ts";
import { rowsOfWantedPages, WantedPages } from "./wanted-pages.ts";

/** A piece is decoded whole, for the cache to keep, unless the scan needs no more than this share of its pages. */
const MAX_SHARE_UNCACHED = 1 / 4;

/** Stays synchronous when there is nothing to wait for. */
export function andThen<T>(pending: Promise<void> | void, next: () => T | Promise<T>): T | Promise<T> {
  return pending ? pending.then(next) : next();
}

export function byteRequestFor(cell: Cell): ByteRequest {
  return { ranges: rangesOf(cell), values: cell.piece.endRow - cell.piece.firstRow, account: cell.segment.account };
}

/** Gives cells their values: from the cache, from a piece that is decoded for it, or from the wanted pages alone. */
export class Loader {
  /** It has left some pages of a piece unread. */
  hasSparedBytes = false;
  private readonly file: MorselFile;
  private readonly pinned: PinnedEntries;

  constructor(file: MorselFile) {
    this.file = file;
    this.pinned = new PinnedEntries(file.heap);
  }

  release(): void {
    this.pinned.release();
  }

  isCached({ slot }: Cell): boolean {
    return this.pinned.pin(slot);
  }

  /** The rows that the scan would decode if all its segments took only their own pages, as a share of the column's. */
  shareDecodedAlone(cell: Cell): number {
    const { segment, of } = cell;
    return (rowsOfWantedPages(cell) * of.chunk.wantedRows) / ((segment.to - segment.from) * of.chunk.rowCount);
  }

  loadTables(columns: readonly ColumnOfGroup[]): Promise<void> | void {
    const { heap } = this.file;
    const wanted = columns.map((of) => ({
      of,
      slot: of.chunk.slots + of.chunk.pieceCount * SLOT_BYTES,
      sharedBytes: 0,
    }));
    return andThen(
      this.pinned.obtain(wanted, (batch) => this.readTables(batch.map(({ of }) => of))),
      () => {
        for (const { of, slot } of wanted) of.table = PageTable.load(heap, this.pinned.rootOf(slot));
      },
    );
  }

  load(cells: readonly Cell[]): Promise<void> | void {
    const missing = cells.filter(({ values }) => !values);
    const alone = missing.filter((cell) => !this.isCached(cell) && this.isBetterAlone(cell));
    return alone.length > 0 ? this.loadAlone(missing, alone) : this.loadPieces(missing);
  }

  private isBetterAlone(cell: Cell): boolean {
    const { segment, of, piece } = cell;
    if (
      of.column.kind !== "leaf" ||
      of.table?.hasCuts ||
      (!segment.isSparse && of.chunk.wantedRows === of.chunk.rowCount)
    )
      return false;
    const share = this.shareDecodedAlone(cell);
    if (!this.file.source.useCache) return share <= 1;
    return share <= MAX_SHARE_UNCACHED && 2 * rowsOfWantedPages(cell) <= piece.endRow - piece.firstRow;
  }

  private async loadAlone(missing: readonly Cell[], alone: readonly Cell[]): Promise<void> {
    const sparing = alone.filter((cell) => 2 * rowsOfWantedPages(cell) <= cell.piece.endRow - cell.piece.firstRow);
    const indexed = sparing.map(({ of }) => of).filter(({ chunk }) => chunk.indexTo > 0);
    await this.loadTables(indexed.filter(({ table }) => !table));
    this.hasSparedBytes ||= sparing.some(({ of }) => of.table);
    const wanted = alone.map((cell) => new WantedPages(cell));
    const slices = await this.file.read(
      wanted.map(({ ranges, cell: { segment } }) => ({ ranges, values: segment.count, account: segment.account })),
    );
    for (const [i, pages] of wanted.entries()) pages.cell.values = await pages.decode(this.file, slices[i]!);
    await this.loadPieces(missing.filter(({ values }) => !values));
  }

  private loadPieces(cells: readonly Cell[]): Promise<void> | void {
    const { heap, arena } = this.file;
    // An earlier morsel is likely to be decoding the first of them already.
    const wanted = cells.toReversed().map((cell) => ({ cell, slot: cell.slot, sharedBytes: sharedBytesOf(cell) }));
    return andThen(
      this.pinned.obtain(wanted, (batch) => this.readPieces(batch)),
      () => {
        for (const cell of cells) {
          const { segment, of, piece, slot } = cell;
          const whole = decodedPiece(heap, this.pinned.rootOf(slot));
          cell.values = segment.wantedOf(arena, of.column.layout, whole, piece.firstRow);
          segment.account.pages.push({
            column: of.place,
            count: of.table?.count ?? 0,
            from: piece.firstPage,
            to: piece.endPage,
          });
        }
      },
    );
  }

  private async readPieces(batch: readonly (WantedEntry & { readonly cell: Cell })[]): Promise<MakeEntry[]> {
    const { file } = this;
    const slices = await file.read(batch.map(({ cell }) => byteRequestFor(cell)));
    return batch.map(
      ({ cell }, i) =>
        (arena) =>
          file.blaming(cell.of.column, () => makePiece(file, arena, cell, slices[i]!)),
    );
  }

  private async readTables(columns: readonly ColumnOfGroup[]): Promise<MakeEntry[]> {
    const { file } = this;
    const { heap, source, checkpoint } = file;
    const indexes = await file.read(
      columns.map(({ chunk }) => ({
        ranges: [{ from: chunk.indexFrom, to: chunk.indexTo }],
        values: 0,
        account: undefined,
      })),
    );
    const tables = columns.map(async (of, i): Promise<MakeEntry> => {
      const cut = source.cutsPages && of.chunk.pieceCount > 1 ? cutPage.bind(null, file, of) : undefined;
      const table = await file.blaming(
        of.column,
        async () => tableOfIndex(indexes[i]![0]!, of.chunk) ?? walkPages(source.file, of.chunk, checkpoint, cut),
      );
      return (arena) => table.store(heap, arena);
    });
    // None may still be using memory when another's failure ends the query.
    await Promise.allSettled(tables);
    return Promise.all(tables);
  }
}

/** What has to be read for a piece that other morsels may need too, and otherwise zero. */
export function sharedBytesOf(cell: Cell): number {
  const { segment, piece } = cell;
  const isShared = piece.firstRow < segment.stretch.from || segment.stretch.to < piece.endRow;
  return isShared ? sumOf(rangesOf(cell), ({ from, to }) => to - from) : 0;
}

import type { ByteRange } from "../../../io/byte-range.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import { type Layout, widthOf } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import type { GroupAccount } from "../../../storage/scan/scan-account.ts";
import { partitionPoint } from "../../../types/collections.ts";
import { pick, type Picks } from "../kernels/pick.ts";
import type { PageTable } from "./page-table.ts";
import type { Piece } from "./pieces.ts";
import type { ScannedChunk, ScannedColumn, Stretch } from "../source.ts";

/** One column of one row group. */
export interface ColumnOfGroup {
  /** Among the scan's columns. */
  readonly place: number;
  readonly column: ScannedColumn;
  readonly chunks: readonly ScannedChunk[];
  /** The first, which has the slots. A column of several chunks is never cut into pieces. */
  readonly chunk: ScannedChunk;
  table?: PageTable;
}

/** One column of one segment. */
export interface Cell {
  readonly segment: Segment;
  readonly of: ColumnOfGroup;
  readonly piece: Piece;
  readonly slot: Address;
  /** Once it is decoded: a value for each of the segment's wanted rows. */
  values?: ColumnChunk;
}

/** Rows of a row group within which every column has one piece, and those of them that are still wanted. */
export class Segment {
  /** The morsel's rows of the group, which it is part of. */
  readonly stretch: Stretch;
  readonly from: number;
  readonly to: number;
  /** By column. */
  readonly cells: Cell[] = [];
  readonly account: GroupAccount;
  count: number;
  /** The `i32` positions of the wanted rows, counted from `from`. Zero while all are wanted. */
  private positions: Address = 0;
  private readonly heap: Heap;

  constructor(heap: Heap, stretch: Stretch, from: number, to: number, account: GroupAccount) {
    this.heap = heap;
    this.stretch = stretch;
    this.account = account;
    this.from = from;
    this.to = to;
    this.count = to - from;
  }

  get isSparse(): boolean {
    return this.positions !== 0;
  }

  drop(reason: "dictionary" | "filter"): void {
    this.count = 0;
    this.account.skipped = reason;
  }

  /** Keeps some of the rows that are wanted now, by their positions among those. */
  keep(arena: Arena, positions: Address, count: number): void {
    const picks = { positions, count, base: 0 };
    for (const cell of this.cells) cell.values &&= picked(this.heap, arena, cell.of.column.layout, cell.values, picks);
    this.positions = this.isSparse ? pickedArray(this.heap, arena, this.positions, 4, picks) : positions;
    this.count = count;
  }

  /** The first wanted row of the group from `row` on, or Infinity. */
  nextWanted(row: number): number {
    if (!this.isSparse) return row < this.to ? Math.max(row, this.from) : Infinity;
    const rank = this.rankOf(row);
    return rank < this.count ? this.from + this.heap.word(this.positions + 4 * rank) : Infinity;
  }

  /** The wanted ones among some rows of the group. The segment must be sparse. */
  picksIn(firstRow: number, endRow: number): Picks {
    const first = this.rankOf(firstRow);
    return { positions: this.positions + 4 * first, count: this.rankOf(endRow) - first, base: firstRow - this.from };
  }

  /** The wanted rows, out of values that start at `firstRow` and reach to the segment's end. */
  wantedOf(arena: () => Arena, layout: Layout, values: ColumnChunk, firstRow: number): ColumnChunk {
    if (this.isSparse) return picked(this.heap, arena(), layout, values, this.picksIn(firstRow, this.to));
    const skipped = this.from - firstRow;
    return {
      ...values,
      data: values.data + skipped * widthOf(layout),
      validity: values.validity && values.validity + skipped,
    };
  }

  private rankOf(row: number): number {
    return partitionPoint(this.count, (rank) => this.from + this.heap.word(this.positions + 4 * rank) >= row);
  }
}

/** The part of a chunk that precedes the data pages of its table. */
export function dictionaryRange({ chunk, table }: ColumnOfGroup): ByteRange {
  return { from: chunk.from, to: table!.span(0, 0).from };
}

export function picked(heap: Heap, arena: Arena, layout: Layout, values: ColumnChunk, picks: Picks): ColumnChunk {
  return {
    ...values,
    data: pickedArray(heap, arena, values.data, widthOf(layout), picks),
    validity: values.validity && pickedArray(heap, arena, values.validity, 1, picks),
  };
}

function pickedArray(heap: Heap, arena: Arena, data: Address, width: number, picks: Picks): Address {
  const out = heap.allocate(arena, picks.count * width);
  pick(heap, picks, data, width, out);
  return out;
}

// Which rows of a table are in the workspace's files already, so that a save writes only the others.

import { rowsIn } from "../../storage/scan/morsel.ts";
import { endRowId } from "../../storage/table/runs.ts";
import type { Table } from "../../storage/table/table.ts";

export interface StoredFile {
  readonly file: string;
  readonly bytes: number;
  readonly rows: number;
}

/** Rows from one up to another. */
export interface RowRange {
  readonly from: number;
  readonly to: number;
}

/** Rows that follow each other in a table and in a file. Without a file, they have yet to be written. */
export interface Piece extends RowRange {
  readonly file?: StoredFile | undefined;
}

/** A table in more pieces is written anew, which bounds the manifest. */
const MAX_PIECES = 2048;

/** By a version's columns and runs, which those that differ only in names or indexes share. */
const known = new WeakMap<object, WeakMap<object, readonly Piece[]>>();

export function recordPieces({ contents: { columns, runs } }: Table, pieces: readonly Piece[]): void {
  known.set(columns, (known.get(columns) ?? new WeakMap()).set(runs, pieces));
}

/** In the order of the rows. Undefined if none are known to be stored. */
export function piecesOf({ contents: { columns, runs } }: Table): readonly Piece[] | undefined {
  return known.get(columns)?.get(runs);
}

/** `after` is `before` with the rows of some ascending ids updated or deleted, and others added at its end. */
export function recordChange(before: Table, after: Table, updated: Uint32Array, deleted: Uint32Array): void {
  const old = piecesOf(before);
  if (!old || after.rowCount === 0) return;
  const changed = positionsOf(before, updated);
  const gone = positionsOf(before, deleted);
  if (changed.length + gone.length > MAX_PIECES) return;
  const withUpdates = splitAtRanges(old, changed).map(([piece, isInside]) =>
    isInside ? { ...piece, file: undefined } : piece,
  );
  const kept = splitAtRanges(withUpdates, gone).flatMap(([piece, isInside]) => (isInside ? [] : piece));
  const pieces = coalesce([...kept, { from: 0, to: after.rowCount - rowsIn(kept) }]);
  if (pieces.length <= MAX_PIECES) recordPieces(after, pieces);
}

/** Makes one of those that continue each other. */
export function coalesce(pieces: readonly Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces) {
    const last = result.at(-1);
    if (last && last.file === piece.file && (!piece.file || last.to === piece.from))
      result[result.length - 1] = { ...last, to: last.to + piece.to - piece.from };
    else if (piece.from < piece.to) result.push(piece);
  }
  return result;
}

/** Cuts a list at the edges of ascending ranges of its rows, and says of each cut whether it is inside one. */
export function splitAtRanges<T extends RowRange>(list: readonly T[], ranges: readonly RowRange[]): [T, boolean][] {
  const edges = ranges.flatMap(({ from, to }) => [from, to]);
  const cuts: [T, boolean][] = [];
  let [position, passed] = [0, 0];
  for (const item of list) {
    for (let { from } = item; from < item.to;) {
      while (passed < edges.length && edges[passed]! <= position) passed++;
      const rows = Math.min(item.to - from, (edges[passed] ?? Infinity) - position);
      cuts.push([{ ...item, from, to: from + rows }, passed % 2 === 1]);
      [from, position] = [from + rows, position + rows];
    }
  }
  return cuts;
}

/** Where the rows of ascending ids are among all the table's. It stops at more ranges than are of use. */
function positionsOf({ contents: { runs } }: Table, rowIds: Uint32Array): RowRange[] {
  const ranges: { from: number; to: number }[] = [];
  let [first, next] = [0, 0];
  for (const run of runs) {
    for (const end = endRowId(run); next < rowIds.length && rowIds[next]! < end; next++) {
      const position = first + rowIds[next]! - run.rowId;
      const last = ranges.at(-1);
      if (last && position <= last.to) last.to = position + 1;
      else if (ranges.push({ from: position, to: position + 1 }) > MAX_PIECES) return ranges;
    }
    first += run.to - run.from;
  }
  return ranges;
}

// Which rows of a table are in the workspace's files already, so that a save writes only the others.

import { endRowId } from "../../storage/table/runs.ts";
import type { Table } from "../../storage/table/table.ts";
import { sumOf } from "../../types/collections.ts";

export interface StoredFile {
  readonly file: string;
  readonly bytes: number;
  readonly rows: number;
}

/** Rows from one up to another. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** Rows that follow each other in a table and in a file. Without a file, they have yet to be written. */
export interface Piece extends Stretch {
  readonly file?: StoredFile | undefined;
}

/** A table in more pieces is written anew, which bounds the manifest. */
export const MAX_PIECES = 2048;

/** By a version's columns and runs, which those that differ only in names or indexes share. */
const known = new WeakMap<object, WeakMap<object, readonly Piece[]>>();

export function notePieces({ contents: { columns, runs } }: Table, pieces: readonly Piece[]): void {
  known.set(columns, (known.get(columns) ?? new WeakMap()).set(runs, pieces));
}

/** In the order of the rows. Undefined if none are known to be stored. */
export function piecesOf({ contents: { columns, runs } }: Table): readonly Piece[] | undefined {
  return known.get(columns)?.get(runs);
}

/** `after` is `before` with the rows of some ascending ids updated or deleted, and others added at its end. */
export function noteChange(before: Table, after: Table, updated: Uint32Array, deleted: Uint32Array): void {
  const old = piecesOf(before);
  if (!old || after.rowCount === 0) return;
  const changed = positionsOf(before, updated);
  const gone = positionsOf(before, deleted);
  if (changed.length + gone.length > MAX_PIECES) return;
  const withUpdates = split(old, changed).map(([piece, isInside]) =>
    isInside ? { ...piece, file: undefined } : piece,
  );
  const kept = split(withUpdates, gone).flatMap(([piece, isInside]) => (isInside ? [] : piece));
  const pieces = joined([...kept, { from: 0, to: after.rowCount - lengthOf(kept) }]);
  if (pieces.length <= MAX_PIECES) notePieces(after, pieces);
}

export function lengthOf(stretches: readonly Stretch[]): number {
  return sumOf(stretches, ({ from, to }) => to - from);
}

/** Makes one of those that continue each other. */
export function joined(pieces: readonly Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces) {
    const last = result.at(-1);
    if (last && last.file === piece.file && (!piece.file || last.to === piece.from))
      result[result.length - 1] = { ...last, to: last.to + piece.to - piece.from };
    else if (piece.from < piece.to) result.push(piece);
  }
  return result;
}

/** Cuts a list at the edges of ascending stretches of its rows, and says of each cut whether it is inside one. */
export function split<T extends Stretch>(list: readonly T[], stretches: readonly Stretch[]): [T, boolean][] {
  const edges = stretches.flatMap(({ from, to }) => [from, to]);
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

/** Where the rows of ascending ids are among all the table's. It stops at more stretches than are of use. */
function positionsOf({ contents: { runs } }: Table, rowIds: Uint32Array): Stretch[] {
  const stretches: { from: number; to: number }[] = [];
  let [first, next] = [0, 0];
  for (const run of runs) {
    for (const end = endRowId(run); next < rowIds.length && rowIds[next]! < end; next++) {
      const position = first + rowIds[next]! - run.rowId;
      const last = stretches.at(-1);
      if (last && position <= last.to) last.to = position + 1;
      else if (stretches.push({ from: position, to: position + 1 }) > MAX_PIECES) return stretches;
    }
    first += run.to - run.from;
  }
  return stretches;
}

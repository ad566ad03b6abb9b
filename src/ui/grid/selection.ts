import type { IndexRange } from "../../types/api/results.ts";
import { clamp } from "../clamp.ts";
import type { Cell } from "./geometry.ts";

/** The rectangle between two corners. Keys move from `active`, and with Shift they move `extent`. */
export interface Selection {
  readonly active: Cell;
  readonly extent: Cell;
  /** It spans every row, or every column, whatever its corners. */
  readonly isEveryRow?: boolean;
  readonly isEveryColumn?: boolean;
}

export interface Area {
  readonly rows: IndexRange;
  readonly columns: IndexRange;
}

export function singleCell(cell: Cell): Selection {
  return { active: cell, extent: cell };
}

export function areaOf({ active, extent, isEveryRow, isEveryColumn }: Selection, last: Cell): Area {
  const between = (a: number, b: number): IndexRange => ({ from: Math.min(a, b), to: Math.max(a, b) + 1 });
  return {
    rows: isEveryRow ? { from: 0, to: last.row + 1 } : between(active.row, extent.row),
    columns: isEveryColumn ? { from: 0, to: last.column + 1 } : between(active.column, extent.column),
  };
}

export function within({ from, to }: IndexRange, index: number): boolean {
  return from <= index && index < to;
}

export function sizeOf({ from, to }: IndexRange): number {
  return to - from;
}

/** Where a key moves the active cell, as in a spreadsheet; undefined if it is not such a key. */
export function cellAfterKey(
  key: string,
  toEdge: boolean,
  { row, column }: Cell,
  last: Cell,
  pageRows: number,
): Cell | undefined {
  const step = toEdge ? Infinity : 1;
  const moves: Readonly<Record<string, readonly [rows: number, columns: number]>> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-pageRows, 0],
    PageDown: [pageRows, 0],
    Home: [toEdge ? -Infinity : 0, -Infinity],
    End: [toEdge ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  return move && { row: clamp(row + move[0], 0, last.row), column: clamp(column + move[1], 0, last.column) };
}

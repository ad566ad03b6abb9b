import { type ColumnInfo, type IndexRange, isNumberColumn } from "../../types/api/results.ts";
import { clamp } from "../clamp.ts";
import type { LoadedRows } from "../store/results/row-window.ts";

export const ROW_HEIGHT = 26;
export const HEADER_HEIGHT = 44;
export const MIN_WIDTH = 48;
export const MAX_WIDTH = 2400;

/** Of the grid's monospaced font, and of its smaller line for types. */
const CHAR_WIDTH = 7.3;
const TYPE_CHAR_WIDTH = 6.1;
const CELL_PADDING = 26;
/** Of the arrow of a sort, or the sign of a filter. */
const ICON_WIDTH = 14;
const MAX_VALUE_CHARS = 48;
const MAX_TYPE_CHARS = 26;

/** Browsers refuse to make an element much taller than this, so the scrollbar of a longer result is scaled. */
const MAX_SCROLL_HEIGHT = 8_000_000;

export interface Cell {
  readonly row: number;
  readonly column: number;
}

/** A column in view, and its place in a row. */
export interface PlacedColumn extends ColumnInfo {
  readonly index: number;
  readonly left: number;
  readonly width: number;
  readonly isNumber: boolean;
}

/** Of a cell that shows all of `text`. East Asian characters and emoji take about two places. */
export function textWidth(text: string): number {
  const places = text.length + (text.match(/[\u2e80-\ud7ff\uf900-\uffff]/g)?.length ?? 0);
  return Math.ceil(places * CHAR_WIDTH + CELL_PADDING);
}

export function scrollHeight(rowCount: number): number {
  return Math.min(rowCount * ROW_HEIGHT, MAX_SCROLL_HEIGHT);
}

export function headerWidth({ name, type }: ColumnInfo): number {
  const typeWidth = Math.ceil(Math.min(type.length, MAX_TYPE_CHARS) * TYPE_CHAR_WIDTH + CELL_PADDING);
  return Math.max(textWidth(name.slice(0, MAX_VALUE_CHARS)), typeWidth) + ICON_WIDTH;
}

/** Each column's width, or more if it is not `fixed` and a loaded value needs it. */
export function fitColumns(widths: readonly number[], loaded: LoadedRows, fixed: ReadonlySet<number>): number[] {
  const fitted = [...widths];
  for (const row of loaded.rows)
    row.forEach((value, offset) => {
      const column = loaded.firstColumn + offset;
      if (fixed.has(column)) return;
      fitted[column] = Math.max(fitted[column]!, textWidth((value ?? "NULL").slice(0, MAX_VALUE_CHARS)));
    });
  return fitted;
}

/** Where each column starts, and then where the last one ends. */
export function columnEdges(widths: readonly number[]): number[] {
  let edge = 0;
  return [0, ...widths.map((width) => (edge += width))];
}

/** Past either end, the nearest. */
export function columnAt(edges: readonly number[], x: number): number {
  return clamp(
    edges.findLastIndex((edge) => edge <= x),
    0,
    edges.length - 2,
  );
}

export function visibleColumns(edges: readonly number[], left: number, width: number): IndexRange {
  return { from: columnAt(edges, left), to: columnAt(edges, left + Math.max(width, 0)) + 1 };
}

export function placeColumns(
  columns: readonly ColumnInfo[],
  edges: readonly number[],
  gutter: number,
  { from, to }: IndexRange,
): PlacedColumn[] {
  return columns.slice(from, to).map((column, offset) => {
    const index = from + offset;
    const [start, end] = [edges[index]!, edges[index + 1]!];
    return { ...column, index, left: gutter + start, width: end - start, isNumber: isNumberColumn(column) };
  });
}

export function visibleRows(rowCount: number, top: number, height: number): IndexRange {
  return { from: Math.floor(top / ROW_HEIGHT), to: Math.min(rowCount, Math.ceil((top + height) / ROW_HEIGHT)) };
}

/** The scroll offset nearest to `offset` at which a view of `size` shows `start` to `end`. */
export function offsetShowing(offset: number, size: number, start: number, end: number): number {
  return Math.min(start, Math.max(offset, end - size));
}

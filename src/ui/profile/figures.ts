import { formatCount } from "../../types/counts.ts";

/** Three digits or so, for a column of figures. */
export function formatFigure(value: number): string {
  return value >= 100 ? formatCount(value) : value.toFixed(value < 10 ? 2 : 1);
}

export function formatTime(milliseconds: number): string {
  return `${formatFigure(milliseconds)} ms`;
}

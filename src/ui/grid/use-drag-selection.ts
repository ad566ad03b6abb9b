import { type DOMAttributes, type PointerEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { clamp } from "../clamp.ts";
import { type Cell, columnAt, HEADER_HEIGHT, ROW_HEIGHT } from "./geometry.ts";
import type { GridState } from "./grid-state.ts";
import { singleCell } from "./selection.ts";
import type { Surface } from "./use-viewport.ts";

const SCROLL_MS = 40;

/** From the corner of the first cell in view, so negative over the header and the row numbers. */
interface Point {
  readonly x: number;
  readonly y: number;
}

/** Handlers for the grid's view, which select cells, or rows and columns by their headings. Past an edge, a drag scrolls. */
export function useDragSelection(grid: GridState, surface: Surface): DOMAttributes<HTMLElement> {
  const { viewport, moveTo, gutter, edges } = surface;
  const [isDragging, setDragging] = useState(false);
  const pointer = useRef<Point>({ x: 0, y: 0 });

  const follow = ({ currentTarget, clientX, clientY }: PointerEvent): Point => {
    const { left, top } = currentTarget.closest("[role=grid]")!.getBoundingClientRect();
    return (pointer.current = { x: clientX - left - gutter, y: clientY - top - HEADER_HEIGHT });
  };
  const cellAt = ({ x, y }: Point): Cell => ({
    row: Math.min(Math.floor((viewport.top + clamp(y, 0, viewport.height)) / ROW_HEIGHT), grid.last.row),
    column: columnAt(edges, viewport.left + clamp(x, 0, viewport.width - gutter)),
  });
  const extend = (): void => {
    const { selection } = grid.state;
    const extent = cellAt(pointer.current);
    if (selection && (extent.row !== selection.extent.row || extent.column !== selection.extent.column))
      grid.select({ ...selection, extent });
  };

  const scroll = useEffectEvent(() => {
    const [{ x, y }, { selection }] = [pointer.current, grid.state];
    const down = selection?.isEveryRow ? 0 : y - clamp(y, 0, viewport.height);
    const across = selection?.isEveryColumn ? 0 : x - clamp(x, 0, viewport.width - gutter);
    if (down || across) moveTo(viewport.top + down, viewport.left + across);
    extend();
  });
  useEffect(() => {
    const timer = isDragging ? setInterval(() => scroll(), SCROLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isDragging]);

  return {
    onPointerDown(event) {
      const target = event.target as Element;
      if (event.button !== 0 || target.closest("[data-control]") || !target.closest("[role=row] > *")) return;
      const point = follow(event);
      const [cell, { selection }] = [cellAt(point), grid.state];
      const start = event.shiftKey && selection ? selection : singleCell(cell);
      grid.select({ active: start.active, extent: cell, isEveryRow: point.y < 0, isEveryColumn: point.x < 0 });
      event.currentTarget.setPointerCapture(event.pointerId);
      setDragging(true);
    },
    onPointerMove(event) {
      if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
      follow(event);
      extend();
    },
    onPointerUp(event) {
      const { selection } = grid.state;
      if (!event.currentTarget.hasPointerCapture(event.pointerId) || !selection) return;
      const { active, extent, isEveryRow, isEveryColumn } = selection;
      const isAlone = active.row === extent.row && active.column === extent.column && !isEveryRow && !isEveryColumn;
      if (isAlone && grid.hidesSomething(active)) grid.openViewer();
    },
    onLostPointerCapture: () => setDragging(false),
  };
}

import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef } from "react";
import { useStore } from "zustand";
import { formatCount } from "../../types/counts.ts";
import { DiagnosticView } from "../output/DiagnosticView.tsx";
import type { ResultView } from "../store/results/result-view.ts";
import { CellViewer } from "./CellViewer.tsx";
import {
  columnEdges,
  HEADER_HEIGHT,
  placeColumns,
  ROW_HEIGHT,
  scrollHeight,
  textWidth,
  visibleColumns,
  visibleRows,
} from "./geometry.ts";
import { gridOf } from "./grid-state.ts";
import { GridHeader } from "./GridHeader.tsx";
import { GridRow } from "./GridRow.tsx";
import { actionOfKey } from "./keys.ts";
import { areaOf, within } from "./selection.ts";
import { useDragSelection } from "./use-drag-selection.ts";
import { useFollowedCell } from "./use-followed-cell.ts";
import { useViewport } from "./use-viewport.ts";
import "./grid.css";

/** So few rows leave the viewer more room below them than beside them. */
const FEW_ROWS = 3;

export function ResultGrid({ view }: { view: ResultView }): ReactNode {
  const grid = gridOf(view);
  const viewed = useStore(grid.store, (state) => state.viewed);
  const { shown, rows } = useStore(view.store);
  const error = useStore(rows.store, (loaded) => loaded.error);
  const frame = useRef<HTMLDivElement>(null);
  const closeViewer = (): void => {
    grid.closeViewer();
    frame.current!.querySelector<HTMLElement>("[role=grid]")!.focus();
  };
  const sizes = { "--row": `${ROW_HEIGHT}px`, "--header": `${HEADER_HEIGHT}px`, "--rows": shown.rowCount };
  return (
    <div ref={frame} className="result" data-few={shown.rowCount <= FEW_ROWS} style={sizes}>
      <Grid view={view} />
      {shown.rowCount === 0 && <p className="no-rows">{view.original.rowCount > 0 ? "No rows match" : "No rows"}</p>}
      {error && <DiagnosticView diagnostic={error} />}
      {viewed && <CellViewer view={view} cell={viewed} onClose={closeViewer} />}
    </div>
  );
}

/** Draws only the rows and columns in view. */
function Grid({ view }: { view: ResultView }): ReactNode {
  const grid = gridOf(view);
  const { shown, rows } = useStore(view.store);
  const { widths, selection } = useStore(grid.store);
  const loaded = useStore(rows.store);
  const scroller = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const { rowCount } = shown;
  const { columns } = view.original;

  const gutter = textWidth(formatCount(view.original.rowCount));
  const edges = useMemo(() => columnEdges(widths), [widths]);
  const width = gutter + edges.at(-1)!;
  const [viewport, moveTo] = useViewport(scroller, grid, shown, width);
  const { from, to } = visibleRows(rowCount, viewport.top, viewport.height);
  const { from: first, to: end } = visibleColumns(edges, viewport.left, viewport.width - gutter);
  const placed = useMemo(
    () => placeColumns(columns, edges, gutter, { from: first, to: end }),
    [columns, edges, gutter, first, end],
  );
  const isMeasured = viewport.width > 0;
  useEffect(() => {
    if (isMeasured) void rows.show({ from, to }, { from: first, to: end });
  }, [rows, isMeasured, from, to, first, end]);

  const surface = { viewport, moveTo, gutter, edges };
  const { reveal, stopFollowing } = useFollowedCell(view, surface);

  const onKeyDown = (event: KeyboardEvent): void => {
    const pageRows = Math.floor(viewport.height / ROW_HEIGHT);
    const action = actionOfKey(view, event, { first: { row: from, column: first }, pageRows, reveal });
    if (!action) return;
    event.preventDefault();
    action();
  };
  const dragging = useDragSelection(grid, surface);

  const area = useMemo(() => selection && areaOf(selection, grid.last), [grid, selection]);
  const active = selection?.active;
  const isActiveDrawn = active && within({ from, to }, active.row) && within({ from: first, to: end }, active.column);
  return (
    <div
      ref={scroller}
      role="grid"
      className="grid"
      tabIndex={0}
      aria-label="Result"
      aria-readonly
      aria-multiselectable
      aria-rowcount={rowCount + 1}
      aria-colcount={columns.length}
      aria-activedescendant={isActiveDrawn ? activeId : undefined}
      style={{ "--gutter": `${gutter}px` }}
      onKeyDown={onKeyDown}
      onWheel={stopFollowing}
      onPointerDown={stopFollowing}
    >
      <div className="grid-extent" style={{ width, height: HEADER_HEIGHT + scrollHeight(rowCount) }}>
        <div className="grid-view" style={{ height: HEADER_HEIGHT + viewport.height }} {...dragging}>
          <GridHeader view={view} columns={placed} selected={area?.columns} />
          <div role="rowgroup" className="grid-rows" style={{ top: from * ROW_HEIGHT - viewport.top }}>
            {Array.from({ length: to - from }, (_, offset) => from + offset).map((index) => (
              <GridRow
                key={index}
                index={index}
                columns={placed}
                loaded={loaded}
                selected={area && within(area.rows, index) ? area.columns : undefined}
                activeColumn={active?.row === index ? active.column : undefined}
                activeId={activeId}
              />
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

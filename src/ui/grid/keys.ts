import type { KeyboardEvent } from "react";
import { keyName } from "../commands/keys.ts";
import type { ResultView } from "../store/results/result-view.ts";
import type { Cell } from "./geometry.ts";
import { gridOf } from "./grid-state.ts";
import { cellAfterKey, singleCell } from "./selection.ts";

const RESIZE_STEP = 24;

interface InView {
  /** Where keys start while nothing is selected. */
  readonly first: Cell;
  readonly pageRows: number;
  readonly reveal: (cell: Cell) => void;
}

/** What a key does in the grid, as in a spreadsheet. Undefined if it is not the grid's. */
export function actionOfKey(view: ResultView, event: KeyboardEvent, inView: InView): (() => unknown) | undefined {
  const { key, shiftKey, altKey } = event;
  if (altKey) return undefined;
  const isCommand = event.ctrlKey || event.metaKey;
  const grid = gridOf(view);
  const selection = grid.state.selection ?? singleCell(inView.first);
  const { column } = selection.active;

  const target = cellAfterKey(
    key,
    isCommand,
    shiftKey ? selection.extent : selection.active,
    grid.last,
    inView.pageRows,
  );
  if (target)
    return () => {
      const isFirstArrow = !grid.state.selection && key.startsWith("Arrow") && !isCommand && !shiftKey;
      const cell = isFirstArrow ? inView.first : target;
      grid.select(shiftKey ? { ...selection, extent: cell } : singleCell(cell));
      inView.reveal(cell);
    };

  const widen = (by: number): void => grid.resize(column, grid.state.widths[column]! + by);
  const withCommand: Record<string, () => unknown> = {
    a: () => grid.select({ ...selection, isEveryRow: true, isEveryColumn: true }),
    c: () => grid.copy(false),
    " ": () => grid.select({ ...selection, isEveryRow: true }),
  };
  const alone: Record<string, () => unknown> = {
    enter() {
      grid.select(selection);
      grid.openViewer();
    },
    escape: () => (grid.state.viewed ? grid.closeViewer() : grid.select(undefined)),
    s: () => view.sortBy(column, shiftKey),
    f: () => grid.startFilter(),
    ">": () => widen(RESIZE_STEP),
    "<": () => widen(-RESIZE_STEP),
    ...(shiftKey && {
      c: () => grid.copy(true),
      " ": () => grid.select({ ...selection, isEveryColumn: true }),
    }),
  };
  return (isCommand ? withCommand : alone)[keyName(event)];
}

import { useEffectEvent, useLayoutEffect, useRef } from "react";
import { useStore } from "zustand";
import type { ResultView } from "../store/results/result-view.ts";
import { type Cell, offsetShowing, ROW_HEIGHT } from "./geometry.ts";
import { gridOf } from "./grid-state.ts";
import type { Surface } from "./use-viewport.ts";

/** Until the user scrolls away, a revealed cell stays in view as columns widen and the panel changes size. */
export function useFollowedCell(
  view: ResultView,
  { viewport, moveTo, gutter, edges }: Surface,
): { reveal: (cell: Cell) => void; stopFollowing: () => void } {
  const grid = gridOf(view);
  const { shown } = useStore(view.store);
  const { widths, viewed } = useStore(grid.store);
  const isMeasured = viewport.width > 0;
  const followed = useRef<Cell>(undefined);
  const stopFollowing = (): void => void (followed.current = undefined);
  const reveal = (cell: Cell | undefined): void => {
    followed.current = cell;
    if (!cell) return;
    moveTo(
      offsetShowing(viewport.top, viewport.height, cell.row * ROW_HEIGHT, (cell.row + 1) * ROW_HEIGHT),
      offsetShowing(viewport.left, viewport.width - gutter, edges[cell.column]!, edges[cell.column + 1]!),
    );
  };
  const follow = useEffectEvent(() => reveal(followed.current));
  useLayoutEffect(stopFollowing, [shown]);
  const hasViewer = viewed !== undefined;
  useLayoutEffect(() => {
    if (hasViewer) followed.current = grid.state.viewed;
  }, [grid, hasViewer]);
  useLayoutEffect(() => {
    if (isMeasured) follow();
  }, [isMeasured, widths, viewport.height, viewport.width]);

  return { reveal, stopFollowing };
}

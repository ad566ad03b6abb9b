import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import { clamp } from "../clamp.ts";
import { HEADER_HEIGHT, ROW_HEIGHT, scrollHeight } from "./geometry.ts";
import type { GridState } from "./grid-state.ts";

/** In pixels of the whole result, below the header, however much the scrollbar is scaled. */
export interface Viewport {
  readonly top: number;
  readonly left: number;
  readonly width: number;
  readonly height: number;
}

/**
 * Follows the size and scrolling of `scroller`, which starts at the grid's position whenever there are other `rows`.
 * Also returns a function that moves it.
 */
export function useViewport(
  scroller: RefObject<HTMLElement | null>,
  grid: GridState,
  rows: { readonly rowCount: number },
  contentWidth: number,
): [Viewport, (top: number, left: number) => void] {
  const [latest, setLatest] = useState({ rows, viewport: { ...grid.position, width: 0, height: 0 } });
  const scroll = useRef<ScaledScroll>(null);
  useLayoutEffect(() => {
    const scaled = (scroll.current = new ScaledScroll(scroller.current!, rows.rowCount, (viewport) => {
      grid.scrolledTo(viewport);
      setLatest({ rows, viewport });
    }));
    scaled.moveTo(grid.position.top, grid.position.left);
    return () => scaled.dispose();
  }, [scroller, grid, rows]);
  useLayoutEffect(() => scroll.current!.stayAtRight(), [contentWidth]);
  const viewport = latest.rows === rows ? latest.viewport : { ...latest.viewport, top: 0 };
  return [viewport, (top, left) => scroll.current?.moveTo(top, left)];
}

/** Dragging the scrollbar crosses the whole result, while the wheel and keys still move by exact pixels. */
class ScaledScroll {
  private readonly element: HTMLElement;
  private readonly rowCount: number;
  private readonly onChange: (viewport: Viewport) => void;
  private readonly listening = new AbortController();
  private readonly resizes = new ResizeObserver(() => this.moveTo(this.top, this.element.scrollLeft));
  private top = 0;
  /** Where `moveTo` left the scrollbar. Anywhere else, the user has moved it. */
  private placedAt = 0;
  private isAtRight = false;

  constructor(element: HTMLElement, rowCount: number, onChange: (viewport: Viewport) => void) {
    this.element = element;
    this.rowCount = rowCount;
    this.onChange = onChange;
    const { signal } = this.listening;
    element.addEventListener("scroll", () => this.followScrollbar(), { signal });
    if (scrollHeight(rowCount) < rowCount * ROW_HEIGHT) {
      element.addEventListener("wheel", (event) => this.followWheel(event), { signal, passive: false });
    }
    element.addEventListener("pointerdown", () => (this.isAtRight = false), { signal });
    this.resizes.observe(element);
  }

  moveTo(top: number, left: number): void {
    this.top = clamp(top, 0, this.maxTop);
    this.element.scrollTo(left, this.top && (this.top / this.maxTop) * this.maxScrollTop);
    this.placedAt = this.element.scrollTop;
    this.publish();
  }

  /** Columns widen as their values arrive, which would take the last out of view again. */
  stayAtRight(): void {
    if (this.isAtRight) this.moveTo(this.top, this.element.scrollWidth);
  }

  dispose(): void {
    this.listening.abort();
    this.resizes.disconnect();
  }

  private get height(): number {
    return Math.max(0, this.element.clientHeight - HEADER_HEIGHT);
  }

  private get maxTop(): number {
    return Math.max(0, this.rowCount * ROW_HEIGHT - this.height);
  }

  private get maxScrollTop(): number {
    return Math.max(1, scrollHeight(this.rowCount) - this.height);
  }

  private followScrollbar(): void {
    const { scrollTop, scrollLeft, clientWidth, scrollWidth } = this.element;
    this.isAtRight = scrollLeft > 0 && scrollLeft + clientWidth >= scrollWidth - 1;
    if (scrollTop !== this.placedAt) {
      // A zoomed page can stop a fraction of a pixel short of the end.
      const fraction = scrollTop >= this.maxScrollTop - 1 ? 1 : Math.max(0, scrollTop) / this.maxScrollTop;
      this.top = Math.round(fraction * this.maxTop);
      this.placedAt = scrollTop;
    }
    this.publish();
  }

  private followWheel(event: WheelEvent): void {
    // With these keys the wheel zooms, or scrolls sideways.
    if (event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    this.moveTo(this.top + event.deltaY, this.element.scrollLeft + event.deltaX);
  }

  private publish(): void {
    this.onChange({
      top: this.top,
      left: this.element.scrollLeft,
      width: this.element.clientWidth,
      height: this.height,
    });
  }
}

/** The grid as it lies on the screen. `edges` are those of its columns, which start after the `gutter` of row numbers. */
export interface Surface {
  readonly viewport: Viewport;
  readonly moveTo: (top: number, left: number) => void;
  readonly gutter: number;
  readonly edges: readonly number[];
}

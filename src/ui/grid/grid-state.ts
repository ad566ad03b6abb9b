import { createStore, type StoreApi } from "zustand/vanilla";
import { memoised } from "../../types/collections.ts";
import { countOf } from "../../types/counts.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";
import { clamp } from "../clamp.ts";
import { isNestedColumn } from "../column-types.ts";
import type { ResultView } from "../store/results/result-view.ts";
import { LOADED_LENGTH, valueAt } from "../store/results/row-window.ts";
import { type Cell, fitColumns, headerWidth, MAX_WIDTH, MIN_WIDTH, textWidth } from "./geometry.ts";
import { type Area, areaOf, type Selection, singleCell, sizeOf } from "./selection.ts";
import { MAX_CHARACTERS, tsvOf } from "./tsv.ts";

export interface ViewedCell extends Cell {
  /** Cut to one more than `MAX_CHARACTERS`. */
  readonly text: string | null;
}

interface State {
  readonly widths: readonly number[];
  readonly selection: Selection | undefined;
  /** What the viewer shows, while it is open. It follows the active cell. */
  readonly viewed: ViewedCell | undefined;
}

/** The widths, selection and viewer of a result's grid, which outlast a look at another tab. */
export class GridState {
  readonly store: StoreApi<State>;
  /** Where it was last scrolled to. */
  position = { top: 0, left: 0 };
  private readonly view: ResultView;
  private readonly resized = new Set<number>();
  private isViewerOpen = false;
  private isFetching = false;

  constructor(view: ResultView) {
    this.view = view;
    const widths = view.original.columns.map(headerWidth);
    this.store = createStore<State>(() => ({ widths, selection: undefined, viewed: undefined }));
    this.followRows();
    view.store.subscribe(({ rows }, previous) => {
      if (rows === previous.rows) return;
      const { selection } = this.state;
      this.position = { ...this.position, top: 0 };
      this.closeViewer();
      this.select(selection && singleCell({ row: 0, column: selection.active.column }));
      this.followRows();
    });
    // The text of EXPLAIN is such a cell, and is shown whole without a click.
    const column = view.state.rows.store.getState().rows[0]?.findIndex((value) => value?.includes("\n")) ?? -1;
    if (view.original.rowCount === 1 && column >= 0) {
      this.select(singleCell({ row: 0, column }));
      this.openViewer();
    }
  }

  get state(): State {
    return this.store.getState();
  }

  get last(): Cell {
    return { row: this.view.state.shown.rowCount - 1, column: this.view.columns.length - 1 };
  }

  select(selection: Selection | undefined): void {
    this.store.setState({ selection: this.last.row < 0 ? undefined : selection });
    void this.fetchViewed();
  }

  scrolledTo({ top, left }: GridState["position"]): void {
    this.position = { top, left };
  }

  /** A width that the user has chosen stays. */
  resize(column: number, width: number): void {
    this.resized.add(column);
    this.store.setState({ widths: this.state.widths.with(column, clamp(Math.round(width), MIN_WIDTH, MAX_WIDTH)) });
  }

  /** To all of the values that are near view. */
  fit(column: number): void {
    const { rows, firstColumn } = this.view.state.rows.store.getState();
    const widths = rows.map((row) => textWidth(row[column - firstColumn] ?? "NULL"));
    this.resize(column, Math.max(headerWidth(this.view.original.columns[column]!), ...widths));
  }

  /** Whether a cell has more to it than the grid shows. */
  hidesSomething({ row, column }: Cell): boolean {
    const value = this.valueAt({ row, column });
    if (!value) return false;
    const hasParts = isNestedColumn(this.view.columns[column]!) || this.view.columns[column]!.type === "JSON";
    return hasParts || value.includes("\n") || textWidth(value) > this.state.widths[column]!;
  }

  openViewer(): void {
    this.isViewerOpen = true;
    void this.fetchViewed();
  }

  closeViewer(): void {
    this.isViewerOpen = false;
    this.store.setState({ viewed: undefined });
  }

  /** For the value of the active cell, if there is one. */
  startFilter(): void {
    const active = this.state.selection?.active;
    const value = active && this.valueAt(active);
    const isTypable = !value || (value.length < LOADED_LENGTH && !/[\r\n]/.test(value));
    this.view.startFilter(active?.column ?? 0, isTypable ? value : undefined);
  }

  /** The selection, or else every row. */
  async copy(withHeaders: boolean): Promise<void> {
    const { activities, state, original, released } = this.view;
    const all = { ...singleCell(this.last), isEveryRow: true, isEveryColumn: true };
    const area: Area = areaOf(this.state.selection ?? all, this.last);
    const names = original.columns.slice(area.columns.from, area.columns.to).map(({ name }) => name);
    const cells = countOf(sizeOf(area.rows) * sizeOf(area.columns), "cell");
    await activities.perform(
      "Copying",
      async (watch) => {
        const text = tsvOf(state.shown, area, withHeaders ? names : undefined, watch);
        // A browser lets a page write only right after a key or a click, so the text is promised.
        const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
        await Promise.all([text, written]);
        activities.notify({ title: `Copied ${cells}${withHeaders ? ", with headers" : ""}.` });
      },
      released,
    );
  }

  private valueAt({ row, column }: Cell): string | null | undefined {
    return valueAt(this.view.state.rows.store.getState(), row, column);
  }

  /** Columns widen as longer values scroll in, and never narrow, which would make them jitter. */
  private followRows(): void {
    const { store } = this.view.state.rows;
    const widen = (): void => {
      const { widths } = this.state;
      const fitted = fitColumns(widths, store.getState(), this.resized);
      if (fitted.some((width, i) => width !== widths[i])) this.store.setState({ widths: fitted });
    };
    store.subscribe(widen);
    widen();
  }

  /** One request is out at a time, so a key that is held down skips the cells that it passes. */
  private async fetchViewed(): Promise<void> {
    const cell = this.state.selection?.active;
    const { viewed } = this.state;
    if (!cell || !this.isViewerOpen || this.isFetching) return;
    if (viewed?.row === cell.row && viewed.column === cell.column) return;
    const { shown } = this.view.state;
    const [rows, columns] = [cell.row, cell.column].map((from) => ({ from, to: from + 1 }));
    this.isFetching = true;
    try {
      const [row] = await shown.excerpt({ rows: rows!, columns: columns!, maxLength: MAX_CHARACTERS + 1 });
      if (this.isViewerOpen && shown === this.view.state.shown)
        this.store.setState({ viewed: { ...cell, text: row![0]! } });
    } catch (error) {
      this.closeViewer();
      this.view.activities.notify({
        title: "The cell cannot be shown.",
        detail: toDiagnostic(error).message,
        isError: true,
      });
    }
    this.isFetching = false;
    await this.fetchViewed();
  }
}

export const gridOf = memoised((view: ResultView) => new GridState(view));

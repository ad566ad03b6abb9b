import { createStore } from "zustand/vanilla";
import type { Result } from "../../../client/index.ts";
import type { IndexRange } from "../../../types/api/results.ts";
import { type Diagnostic, toDiagnostic } from "../../../types/diagnostic.ts";

export type Row = readonly (string | null)[];

export interface LoadedRows {
  /** The place of `rows[0][0]` in the result. */
  readonly firstRow: number;
  readonly firstColumn: number;
  readonly rows: readonly Row[];
  readonly error?: Diagnostic;
}

/** Of each value, only so much is fetched. */
export const LOADED_LENGTH = 300;

/** Fetched on either side of what is in view, and again once a scroll has used up half of it. */
const MARGIN = { rows: 64, columns: 8 };
/** About what a large window shows. */
const FIRST_COLUMNS = { from: 0, to: 24 };

type Rows = Pick<Result, "columns" | "rowCount" | "excerpt">;

function widened({ from, to }: IndexRange, margin: number, count: number): IndexRange {
  return { from: Math.max(0, from - margin), to: Math.min(to + margin, count) };
}

/** Undefined if it has not been fetched. */
export function valueAt(loaded: LoadedRows, row: number, column: number): string | null | undefined {
  return loaded.rows[row - loaded.firstRow]?.[column - loaded.firstColumn];
}

/** The cells of a result that are in or near view, as text. The rest stay in the engine. */
export class RowWindow {
  readonly store = createStore<LoadedRows>(() => ({ firstRow: 0, firstColumn: 0, rows: [] }));
  /** Those in view. */
  columns: IndexRange = FIRST_COLUMNS;
  private rows: IndexRange = { from: 0, to: 0 };
  private readonly result: Rows;
  private loading = false;

  constructor(result: Rows) {
    this.result = result;
  }

  showTop(columns = this.columns): Promise<void> {
    return this.show({ from: 0, to: 1 }, columns);
  }

  /** One request is out at a time, so dragging the scrollbar skips the places that it passes. */
  async show(rows: IndexRange, columns: IndexRange): Promise<void> {
    [this.rows, this.columns] = [rows, columns];
    if (this.loading) return;
    this.loading = true;
    try {
      while (!this.hasEnough()) await this.load();
    } catch (error) {
      this.store.setState({ error: toDiagnostic(error) });
    } finally {
      this.loading = false;
    }
  }

  private around(share: number): { rows: IndexRange; columns: IndexRange } {
    return {
      rows: widened(this.rows, MARGIN.rows * share, this.result.rowCount),
      columns: widened(this.columns, MARGIN.columns * share, this.result.columns.length),
    };
  }

  private hasEnough(): boolean {
    const { rows, columns } = this.around(0.5);
    const has = (row: number, column: number): boolean => valueAt(this.store.getState(), row, column) !== undefined;
    if (rows.from >= rows.to || columns.from >= columns.to) return true;
    return has(rows.from, columns.from) && has(rows.to - 1, columns.to - 1);
  }

  private async load(): Promise<void> {
    const part = this.around(1);
    const rows = await this.result.excerpt({ ...part, maxLength: LOADED_LENGTH });
    this.store.setState({ firstRow: part.rows.from, firstColumn: part.columns.from, rows }, true);
  }
}

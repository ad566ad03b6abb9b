import { createStore, type StoreApi } from "zustand/vanilla";
import type { Database, QueryOptions, Result } from "../../../client/index.ts";
import type { ColumnInfo } from "../../../types/api/results.ts";
import type { Activities, ActivityOptions } from "../activities.ts";
import {
  type Arrangement,
  arrangementSql,
  type Filter,
  isUnarranged,
  tableColumns,
  toggledSort,
  UNARRANGED,
} from "./arrangement.ts";
import { RowWindow } from "./row-window.ts";

export interface ViewState {
  readonly form: "table" | "chart";
  /** The statement's own result, or the one that `arrangement` has made of it. */
  readonly shown: Result;
  readonly rows: RowWindow;
  readonly arrangement: Arrangement;
  /** Differs from `arrangement` while the engine is at work on it. */
  readonly requested: Arrangement;
  /** The filter that is being written, and the one that it is to replace. */
  readonly editing: { readonly draft: Filter; readonly replaces?: Filter } | undefined;
}

/** The options with which a query reads `result` under that name. Its failure leaves the user's transaction be. */
export function optionsToRead(result: Result, watch: ActivityOptions): QueryOptions {
  return { ...watch, tables: { result }, queriesOnly: true };
}

/** A result as it is sorted and filtered. That is a query over the kept rows, so their statement never runs again. */
export class ResultView {
  readonly store: StoreApi<ViewState>;
  readonly db: Database;
  readonly activities: Activities;
  readonly original: Result;
  /** As SQL over the result names them. */
  readonly columns: readonly ColumnInfo[];
  private readonly lifetime = new AbortController();
  private arranging = new AbortController();

  constructor(db: Database, activities: Activities, original: Result) {
    this.db = db;
    this.activities = activities;
    this.original = original;
    this.columns = tableColumns(original.columns);
    this.store = createStore<ViewState>(() => ({
      form: "table",
      shown: original,
      rows: new RowWindow(original),
      arrangement: UNARRANGED,
      requested: UNARRANGED,
      editing: undefined,
    }));
  }

  get state(): ViewState {
    return this.store.getState();
  }

  get released(): AbortSignal {
    return this.lifetime.signal;
  }

  showAs(form: ViewState["form"]): void {
    this.store.setState({ form });
  }

  sortBy(column: number, keepsOthers = false): Promise<void> {
    const { requested } = this.state;
    return this.arrange({ ...requested, sort: toggledSort(requested.sort, column, keepsOthers) });
  }

  /** A value is most likely sought as it is, and otherwise a part of a text. */
  startFilter(column: number, value?: string | null): void {
    const isText = this.columns[column]!.type === "VARCHAR";
    const operator = value === null ? "is NULL" : isText && value === undefined ? "contains" : "=";
    this.edit({ draft: { column, operator, value: value ?? "" } });
  }

  edit(editing: ViewState["editing"]): void {
    this.store.setState({ editing });
  }

  /** A filter that fails stays to be corrected. */
  async applyFilter(): Promise<void> {
    const { requested, editing } = this.state;
    const { draft, replaces } = editing!;
    const others = requested.filters.filter((filter) => filter !== replaces && filter !== draft);
    const arrangement = { ...requested, filters: [...others, draft] };
    await this.arrange(arrangement);
    if (this.state.arrangement === arrangement && this.state.editing === editing) this.edit(undefined);
  }

  /** The rows stay as they are until the new ones are ready, and if those fail. */
  async arrange(requested: Arrangement): Promise<void> {
    this.arranging.abort();
    const outdated = AbortSignal.any([(this.arranging = new AbortController()).signal, this.released]);
    const title = requested.filters === this.state.arrangement.filters ? "Sorting" : "Filtering";
    this.store.setState({ requested });
    const shown = await this.activities.perform(title, (watch) => this.rowsOf(requested, watch), outdated);
    const rows = shown && new RowWindow(shown);
    await rows?.showTop(this.state.rows.columns);
    const previous = this.state.shown;
    if (outdated.aborted) await this.drop(shown);
    else if (!shown || !rows) this.store.setState({ requested: this.state.arrangement });
    else {
      this.store.setState({ shown, rows, arrangement: requested });
      await this.drop(previous);
    }
  }

  async release(): Promise<void> {
    this.lifetime.abort();
    await Promise.all([this.drop(this.state.shown), this.original.release()]);
  }

  private async rowsOf(arrangement: Arrangement, watch: ActivityOptions): Promise<Result> {
    if (isUnarranged(arrangement)) return this.original;
    return this.db.execute(arrangementSql(arrangement, this.columns), optionsToRead(this.original, watch));
  }

  private async drop(result: Result | undefined): Promise<void> {
    if (result !== this.original) await result?.release();
  }
}

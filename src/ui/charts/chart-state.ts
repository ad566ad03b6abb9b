import { createStore, type StoreApi } from "zustand/vanilla";
import type { Result } from "../../client/index.ts";
import { memoised } from "../../types/collections.ts";
import type { ActivityOptions } from "../store/activities.ts";
import { optionsToRead, type ResultView } from "../store/results/result-view.ts";
import type { Row } from "../store/results/row-window.ts";
import { type Drawing, queryChart } from "./chart-query.ts";
import { type ChartSpec, choicesOfX, firstSpec, type Kind, type SampledColumn, specOf } from "./chart-spec.ts";

const LABEL_LENGTH = 120;
const EVERYTHING = { from: 0, to: Infinity };

interface State {
  readonly spec: ChartSpec;
  /** The last one stays while the next is drawn. */
  readonly drawing: Drawing | undefined;
  readonly isBusy: boolean;
}

/** The chart of a result's rows, as they are filtered. */
class ChartState {
  readonly store: StoreApi<State>;
  private readonly view: ResultView;
  private readonly columns: readonly SampledColumn[];
  private drawnFrom: Result | undefined;
  private latest = new AbortController();

  constructor(view: ResultView) {
    this.view = view;
    const { rows, firstColumn } = view.state.rows.store.getState();
    const distinctIn = (column: number): number => new Set(rows.map((row) => row[column - firstColumn])).size;
    this.columns = view.columns.map((column, i) => ({ ...column, distinct: distinctIn(i) }));
    const spec = firstSpec(this.columns, view.original.rowCount);
    this.store = createStore<State>(() => ({ spec, drawing: undefined, isBusy: true }));
  }

  specOf(kind: Kind): ChartSpec | undefined {
    return specOf(kind, this.columns, this.view.original.rowCount);
  }

  /** A bar chart and a line chart keep each other's columns where they can. */
  chooseKind(kind: Kind): Promise<void> {
    const { spec } = this.store.getState();
    const areAlike = [kind, spec.kind].every((each) => each === "bar" || each === "line");
    const keeps = areAlike && choicesOfX(kind, this.view.columns).includes(spec.x);
    return this.draw(keeps ? { ...spec, kind } : this.specOf(kind)!);
  }

  /** Draws it if the rows have changed. */
  async update(): Promise<void> {
    if (this.drawnFrom !== this.view.state.shown) await this.draw(this.store.getState().spec);
  }

  async draw(spec: ChartSpec): Promise<void> {
    const { activities, columns, released, state } = this.view;
    const shown = (this.drawnFrom = state.shown);
    this.latest.abort();
    const outdated = AbortSignal.any([(this.latest = new AbortController()).signal, released]);
    this.store.setState({ spec, isBusy: true });
    const drawing = await activities.perform(
      "Drawing the chart",
      (watch) => queryChart(spec, { columns, rowCount: shown.rowCount, query: (sql) => this.query(sql, shown, watch) }),
      outdated,
    );
    if (!outdated.aborted) this.store.setState({ drawing, isBusy: false });
  }

  private async query(sql: string, shown: Result, watch: ActivityOptions): Promise<readonly Row[]> {
    const result = await this.view.db.execute(sql, optionsToRead(shown, watch));
    try {
      return await result.excerpt({ rows: EVERYTHING, columns: EVERYTHING, maxLength: LABEL_LENGTH });
    } finally {
      await result.release();
    }
  }
}

export const chartOf = memoised((view: ResultView) => new ChartState(view));

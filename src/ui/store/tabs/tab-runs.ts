import { type Diagnostic, toDiagnostic } from "../../../types/diagnostic.ts";
import { ResultView } from "../results/result-view.ts";
import { type FinishedRun, hasSource, optionsOf, reportOf, type Run } from "../state.ts";
import type { Workbench } from "../workbench.ts";
import { queryOf, type Source, sourceOf } from "./source.ts";
import type { EditorTabs } from "./tabs.ts";

/** What each tab has run: its progress, and then its rows and report or its error. */
export class TabRuns {
  private readonly workbench: Workbench;
  private readonly tabs: EditorTabs;
  /** By tab, what stands for its latest run: replies to any other are dropped. */
  private readonly running = new Map<number, AbortController>();
  private runCount = 0;

  constructor(workbench: Workbench) {
    this.workbench = workbench;
    this.tabs = workbench.tabs;
  }

  cancel(id: number): void {
    this.running.get(id)?.abort();
  }

  /** Takes the place of the tab's run before it. Returns the error that it shows, if it fails. */
  async execute(id: number, source: Source): Promise<Diagnostic | undefined> {
    const controller = new AbortController();
    this.cancel(id);
    this.running.set(id, controller);
    const isLatest = (): boolean => this.running.get(id) === controller;
    const show = (run: Run): void => {
      if (isLatest()) this.set(id, run);
    };
    this.tabs.update(id, { marker: undefined });
    show({ status: "running" });
    const record = this.workbench.history.begin(queryOf(source));
    try {
      const db = await this.workbench.ready;
      let trino: FinishedRun["trino"];
      const result = await db.execute(queryOf(source).text, {
        ...optionsOf(source),
        analyze: true,
        signal: controller.signal,
        firstRows: true,
        onProgress: (progress) => {
          ({ trino } = progress);
          const run = this.tabs.find(id)?.run;
          if (run?.status === "running") show({ status: "running", progress: { ...run.progress, ...progress } });
        },
      });
      record(result);
      const view = new ResultView(db, this.workbench.activities, result);
      await view.state.rows.showTop();
      if (isLatest() && this.tabs.find(id)) show({ status: "done", id: ++this.runCount, source, result, view, trino });
      else await result.release();
      await this.loadReport();
      return undefined;
    } catch (error) {
      const diagnostic = toDiagnostic(error);
      record(diagnostic);
      show(controller.signal.aborted ? { status: "cancelled" } : { status: "failed", diagnostic });
      return controller.signal.aborted ? undefined : diagnostic;
    } finally {
      if (isLatest()) this.running.delete(id);
      void this.workbench.refresh();
    }
  }

  async loadReport(isWanted = this.workbench.state.output !== "results"): Promise<void> {
    const { id, run } = this.tabs.active;
    if (!isWanted || run.status !== "done" || run.report) return;
    const isShown = (): boolean => this.tabs.find(id)?.run === run;
    try {
      const report = (await run.result.report()) ?? "none";
      if (isShown()) this.tabs.update(id, { run: { ...run, report } });
    } catch (error) {
      if (isShown()) this.fail(error, id);
    }
  }

  /** Gives the memory of the result that it replaces back to the engine. */
  set(id: number, run: Run): void {
    const previous = this.tabs.find(id)?.run;
    this.tabs.update(id, { run, linked: undefined });
    if (previous?.status === "done") void this.workbench.withDatabase(() => previous.view.release());
  }

  fail(error: unknown, id = this.workbench.state.activeId): void {
    this.set(id, { status: "failed", diagnostic: toDiagnostic(error) });
  }

  /** The active tab's report as a file, if it has one. */
  async saveReport(): Promise<Blob | undefined> {
    const { id } = this.tabs.active;
    const [{ writeReport }] = await Promise.all([import("../reports/report-file.ts"), this.loadReport(true)]);
    const run = this.tabs.find(id)?.run;
    if (!run || !hasSource(run)) return undefined;
    const report = reportOf(run);
    return report && writeReport({ query: queryOf(run.source), report });
  }

  /** In a new tab, with the query that it describes. */
  async openReport(name: string, file: Blob): Promise<void> {
    try {
      const { query, report } = await (await import("../reports/report-file.ts")).readReport(name, file);
      this.tabs.create(query);
      this.set(this.workbench.state.activeId, {
        status: "opened",
        id: ++this.runCount,
        source: sourceOf(query),
        report,
      });
      this.workbench.store.setState({ output: "plan" });
    } catch (error) {
      this.fail(error);
    }
  }

  /** For when the engine that held the results is gone. */
  dropResults(): void {
    for (const { id, run } of [...this.workbench.state.tabs, ...this.workbench.state.closed])
      if (run.status === "done") this.set(id, { status: "idle" });
  }
}

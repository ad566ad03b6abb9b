import type { QueryContext } from "../../exec/context.ts";
import type { Rows } from "../../formats/arrow/encode-rows.ts";
import type { Query } from "../../plan/plan.ts";
import type { Report } from "../../types/api/report.ts";
import type { Progress, TextResult, Timings } from "../../types/api/results.ts";
import type { Field } from "../../types/sql-type.ts";
import { cornerOf } from "../excerpt.ts";
import type { ReportInput } from "./report.ts";

/** What a request can tell its client about its queries, while they run and afterwards. */
export class RunRecord {
  /** Describes the last query that the request planned and ran. */
  report: (() => Promise<Report>) | undefined;
  /** These are for the next query that is followed. */
  prelude: ReportInput["prelude"];
  optimised: ReportInput["optimised"];
  isPlanReused = false;
  private context: QueryContext | undefined;
  private firstRows: Rows | undefined;
  private lastProgress: Progress = { fraction: 0, rowsScanned: 0 };
  private readonly started = performance.now();
  private readonly spent = { executing: 0, running: 0 };

  get progress(): Progress {
    return this.context?.progress.read() ?? this.lastProgress;
  }

  get timings(): Timings {
    const total = performance.now() - this.started;
    const { executing, running } = this.spent;
    return { plan: total - executing, compile: executing - running, run: running, total };
  }

  /** Once, while the query is still running. */
  takeFirstRows(): TextResult | undefined {
    const rows = this.firstRows;
    this.firstRows = undefined;
    return rows && cornerOf(this.context!.heap, rows);
  }

  forgetQuery(): void {
    this.report = this.optimised = undefined;
    this.isPlanReused = false;
  }

  /** Makes the progress and the report those of a query. With `fields`, its first rows are kept too. */
  follow(context: QueryContext, query: Query, fields: readonly Field[] | undefined): void {
    const { trace, settings, mode } = (this.context = context);
    const reportInput = {
      query,
      trace,
      settings,
      mode,
      prelude: this.prelude,
      optimised: this.optimised,
      isPlanReused: this.isPlanReused,
    };
    if (fields) context.onFirstRows = (batch) => void this.keepFirstRows(context, { ...batch, fields });
    this.report = async () => (await import("./report.ts")).reportOf(reportInput);
  }

  /** For any query, followed or not. What it gives is to be called before the context closes. */
  noteStart(context: QueryContext): () => void {
    const { scratch } = context.machine;
    const [start, spillingMs] = [performance.now(), scratch.busyMs];
    return () => {
      this.lastProgress = this.progress;
      this.context = this.firstRows = undefined;
      const elapsed = performance.now() - start;
      this.spent.executing += elapsed;
      // Temporary files are written and read between jobs, which would otherwise count as compiling.
      this.spent.running += Math.min(elapsed, context.runMs + scratch.busyMs - spillingMs);
    };
  }

  /** Those of a file's presumed version wait until it has been confirmed. */
  private async keepFirstRows(context: QueryContext, rows: Rows): Promise<void> {
    if ((await context.visits?.versions.areCurrent()) !== false && this.context === context) this.firstRows = rows;
  }
}

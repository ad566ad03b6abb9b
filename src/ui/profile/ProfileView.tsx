import type { ReactNode } from "react";
import type { Report } from "../../types/api/report.ts";
import { useWorkbench } from "../store/context.ts";
import { remeasure } from "../store/reports/remeasure.ts";
import type { FinishedRun, OpenedRun } from "../store/state.ts";
import { useTask } from "../store/use-task.ts";
import { Notice } from "../widgets/Notice.tsx";
import { ROUGH } from "./columns.tsx";
import { formatTime } from "./figures.ts";
import { traceOf } from "./trace.ts";
import { TraceTable } from "./TraceTable.tsx";
import "./profile.css";

export function ProfileView({ run, report }: { run: FinishedRun | OpenedRun; report: Report }): ReactNode {
  const { time, clockGHz } = report;
  if (!time) return <Notice title="No profile">Nothing was measured, as the query was only planned.</Notice>;
  const trace = traceOf(report, time);
  return (
    <div className="profile-view">
      <header>
        <p>
          Measured: <strong>{formatTime(time.workerMs)}</strong> of worker time,{" "}
          <strong>{formatTime(time.elapsedMs)}</strong> elapsed, <strong>{clockGHz.toFixed(2)} GHz</strong>
        </p>
        {run.status === "done" && <MeasureAgain run={run} report={report} />}
      </header>
      <div>
        <TraceTable report={report} trace={trace} />
        <ul>
          {trace.pipelines.flat().some(({ isRough }) => isRough) && (
            <li>
              ~ {ROUGH}. It ticks every {Math.round(time.clockStepMs * 1000)} µs, and a dash is a time in which it did
              not.
            </li>
          )}
          {trace.excessMs > 0 && (
            <li>
              The rows add up to {formatTime(trace.excessMs)} more than the workers' time, and the shares are of that
              sum.
            </li>
          )}
          {report.pipelines.some(({ scanSteps }) => scanSteps?.length) && (
            <li>
              The bytes of a scan's steps are counted, and their rows are values: one for each row of each column.
            </li>
          )}
          <li>Double-click a primitive to see its code.</li>
        </ul>
      </div>
    </div>
  );
}

/** The new report takes the place of the run's own in every view. */
function MeasureAgain({ run, report }: { run: FinishedRun; report: Report }): ReactNode {
  const { tabs } = useWorkbench();
  const [task, start] = useTask<void>();
  const measure = (): void => {
    const { id } = tabs.active;
    start(async (db, signal) => {
      const { report: again, runs } = await remeasure(db, run.source, report.settings, signal);
      if (tabs.find(id)?.run === run)
        tabs.update(id, { run: { ...run, report: again, bestOf: runs }, linked: undefined });
    });
  };
  const { bestOf = 0 } = run;
  const note =
    ["A first run includes unoptimised code", "From one more run"][bestOf] ?? `The quickest of ${bestOf} more runs`;
  return (
    <>
      {task.status === "failed" ? (
        <span role="alert" title={task.message}>
          {task.message}
        </span>
      ) : (
        <span title={note}>{note}</span>
      )}
      <button className="link" onClick={task.status === "running" ? () => start(undefined) : measure}>
        {task.status === "running" ? "Stop measuring" : "Measure again"}
      </button>
    </>
  );
}

import type { ReactNode } from "react";
import { isAcknowledgement } from "../../types/api/results.ts";
import { countOf } from "../../types/counts.ts";
import { formatDuration } from "../format.ts";
import type { FinishedRun, Run } from "../store/state.ts";

/** Always on the page, as a screen reader announces only changes to a status that it already knows. */
export function RunSummary({ run }: { run: Run }): ReactNode {
  return (
    <div role="status" aria-label="Last run" className="run-summary" title="Elapsed time in the engine, measured">
      {run.status === "done" && <Figures run={run} />}
      {run.status === "opened" && <strong>Saved report</strong>}
    </div>
  );
}

function Figures({ run: { result } }: { run: FinishedRun }): ReactNode {
  const { plan, compile, run, total } = result.timings;
  return (
    <>
      <strong>
        {isAcknowledgement(result.columns, result.rowCount) ? "Done" : countOf(result.rowCount, "row")} in{" "}
        {formatDuration(total)}
      </strong>
      <span className="phases">
        plan {formatDuration(plan)} · compile {formatDuration(compile)} · run {formatDuration(run)}
      </span>
    </>
  );
}

import type { ReactNode } from "react";
import type { Progress } from "../../types/api/results.ts";
import { countOf } from "../../types/counts.ts";
import { FirstRows } from "../grid/FirstRows.tsx";
import { useWorkbench } from "../store/context.ts";
import { Notice } from "../widgets/Notice.tsx";
import { ProgressBar } from "./ProgressBar.tsx";
import { SentToTrino } from "./SentToTrino.tsx";

export function RunProgress({ progress }: { progress: Progress | undefined }): ReactNode {
  const workbench = useWorkbench();
  const controls = (
    <>
      <ProgressBar label="Query progress" progress={progress} />
      <span className="muted">{countOf(progress?.rowsScanned ?? 0, "row")} scanned</span>
      <button className="button" onClick={() => workbench.cancel()}>
        Cancel
      </button>
    </>
  );
  return (
    <div className="run-progress result-panel">
      {progress?.firstRows ? (
        <>
          <div className="result-bar">
            <strong>Running… These are the first rows.</strong>
            {controls}
          </div>
          <FirstRows first={progress.firstRows} />
        </>
      ) : (
        <Notice title="Running…">{controls}</Notice>
      )}
      <SentToTrino queries={progress?.trino} />
    </div>
  );
}

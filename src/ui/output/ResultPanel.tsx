import { lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { isAcknowledgement } from "../../types/api/results.ts";
import { ResultGrid } from "../grid/ResultGrid.tsx";
import { arrangementSql, isUnarranged } from "../store/results/arrangement.ts";
import { useWorkbench } from "../store/context.ts";
import type { FinishedRun } from "../store/state.ts";
import { Notice } from "../widgets/Notice.tsx";
import { FilterForm } from "./FilterForm.tsx";
import { openSql } from "./open-sql.ts";
import { PreviewNote } from "./PreviewNote.tsx";
import { resultCommands } from "./result-commands.ts";
import { ResultBar, WrittenFiles } from "./ResultBar.tsx";
import { SqlLine } from "./SqlLine.tsx";
import "./result.css";
import { SentToTrino } from "./SentToTrino.tsx";

const ResultChart = lazy(async () => ({ default: (await import("../charts/ResultChart.tsx")).ResultChart }));

export function ResultPanel({ run }: { run: FinishedRun }): ReactNode {
  const { columns, rowCount } = run.result;
  return (
    <div className="result-panel">
      <WrittenFiles view={run.view} />
      {isAcknowledgement(columns, rowCount) ? (
        <Notice title="Done">The statement succeeded.</Notice>
      ) : (
        <Rows run={run} />
      )}
      <SentToTrino queries={run.trino} />
    </div>
  );
}

function Rows({ run }: { run: FinishedRun }): ReactNode {
  const { view } = run;
  const workbench = useWorkbench();
  const { form, arrangement, editing } = useStore(view.store);
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => workbench.commands.add(resultCommands(workbench, view)), [workbench, view]);

  // The focus goes to the filter's form when that opens, and to the grid when it has gone.
  const isEditing = editing !== undefined;
  useEffect(() => {
    if (!isEditing) return undefined;
    const element = panel.current!;
    element.querySelector<HTMLElement>("form input, form .primary")!.focus();
    return () => {
      if (document.activeElement === document.body) element.querySelector<HTMLElement>("[role=grid]")?.focus();
    };
  }, [isEditing]);

  return (
    <div ref={panel} className="result-panel">
      <ResultBar view={view} />
      {editing && <FilterForm view={view} editing={editing} />}
      <Suspense>{form === "table" ? <ResultGrid view={view} /> : <ResultChart run={run} />}</Suspense>
      {form === "table" && !isUnarranged(arrangement) && (
        <SqlLine
          label="SQL of the sort and filters"
          sql={arrangementSql(arrangement, view.columns)}
          onOpen={() => openSql(workbench.tabs, run, arrangement.filters.length > 0 ? "filtered" : "sorted")}
        />
      )}
      <PreviewNote run={run} />
    </div>
  );
}

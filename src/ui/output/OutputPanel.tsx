import { lazy, type ReactNode, Suspense } from "react";
import { keysLabel, RUN_KEYS } from "../commands/keys.ts";
import { useActiveTab, useWorkbench, useWorkbenchState } from "../store/context.ts";
import type { FinishedRun, OpenedRun, OutputTab, Run } from "../store/state.ts";
import { Notice } from "../widgets/Notice.tsx";
import { Tabs } from "../widgets/Tabs.tsx";
import { ActivityList } from "./ActivityList.tsx";
import { DiagnosticView } from "./DiagnosticView.tsx";
import { OutputActions } from "./OutputActions.tsx";
import { ReportBoundary } from "./ReportBoundary.tsx";
import { ResultPanel } from "./ResultPanel.tsx";
import { RunProgress } from "./RunProgress.tsx";
import { RunSummary } from "./RunSummary.tsx";
import "./output.css";

const PlanView = lazy(async () => ({ default: (await import("../plan-view/PlanView.tsx")).PlanView }));
const CodeView = lazy(async () => ({ default: (await import("../code/CodeView.tsx")).CodeView }));
const ProfileView = lazy(async () => ({ default: (await import("../profile/ProfileView.tsx")).ProfileView }));
const TuningView = lazy(async () => ({ default: (await import("../tuning/TuningView.tsx")).TuningView }));

const TITLES = { results: "Results", plan: "Plan", code: "Code", profile: "Profile", tuning: "Tuning" };

export function OutputPanel(): ReactNode {
  const workbench = useWorkbench();
  const run = useActiveTab((editorTab) => editorTab.run);
  const tab = useWorkbenchState((state) => state.output);
  return (
    <Tabs
      label="Output"
      titles={TITLES}
      selected={tab}
      onSelect={(id) => void workbench.selectOutput(id)}
      aside={
        <>
          <RunSummary run={run} />
          <OutputActions />
        </>
      }
    >
      <Suspense>{tab === "tuning" ? <TuningView /> : <RunView run={run} tab={tab} />}</Suspense>
      <ActivityList />
    </Tabs>
  );
}

function RunView({ run, tab }: { run: Run; tab: OutputTab }): ReactNode {
  switch (run.status) {
    case "idle":
      return (
        <Notice title="Ready to run">Press {keysLabel(RUN_KEYS)} to run the query, or add a file of your own.</Notice>
      );
    case "running":
      return <RunProgress progress={run.progress} />;
    case "cancelled":
      return <Notice title="The query was cancelled" />;
    case "failed":
      return <DiagnosticView diagnostic={run.diagnostic} />;
    case "done":
    case "opened":
      if (tab === "results") return <Rows key={run.id} run={run} />;
      return (
        <ReportBoundary key={`${run.id} ${tab}`}>
          <Suspense>
            <ReportView run={run} tab={tab} />
          </Suspense>
        </ReportBoundary>
      );
  }
}

function Rows({ run }: { run: FinishedRun | OpenedRun }): ReactNode {
  if (run.status === "opened")
    return <Notice title="A saved report has no rows">Run its query to get them, if its tables are here.</Notice>;
  return <ResultPanel run={run} />;
}

function ReportView({ run, tab }: { run: FinishedRun | OpenedRun; tab: OutputTab }): ReactNode {
  const { report } = run;
  if (!report)
    return (
      <div className="report-wait">
        <Notice title={`Preparing the ${tab}…`} />
      </div>
    );
  if (report === "none") return <Notice title={`No ${tab}`}>This statement ran no query.</Notice>;
  if (tab === "profile") return <ProfileView run={run} report={report} />;
  return tab === "plan" ? <PlanView report={report} /> : <CodeView run={run} report={report} />;
}

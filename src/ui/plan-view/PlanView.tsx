import type { ReactNode } from "react";
import type { Report } from "../../types/api/report.ts";
import { useActiveTab, useWorkbench, useWorkbenchState } from "../store/context.ts";
import type { PlanForm } from "../store/state.ts";
import { Listing } from "../widgets/Listing.tsx";
import { Notice } from "../widgets/Notice.tsx";
import { Segmented } from "../widgets/Segmented.tsx";
import { PlanGraph } from "./PlanGraph.tsx";
import { Stepper } from "./Stepper.tsx";
import { Timeline } from "./Timeline.tsx";
import "./plan.css";
import "./graph.css";
import "./timeline.css";

const TITLES: Readonly<Record<PlanForm, string>> = {
  graph: "Graph",
  steps: "Optimiser",
  timeline: "Timeline",
  algebra: "Algebra",
};
const CAPTIONS: Readonly<Record<PlanForm, string>> = {
  graph: "Rows and shares of worker time are measured, unless they say otherwise",
  steps: "The plan after each rule that changed it, with estimated rows",
  timeline: "Each worker's morsels, as measured",
  algebra: "The optimised plan, as text that gives the same rows",
};

export function PlanView({ report }: { report: Report }): ReactNode {
  const workbench = useWorkbench();
  const form = useWorkbenchState((state) => state.planForm);
  const title = useActiveTab((tab) => tab.title);
  const open = (text: string): void => workbench.tabs.open({ title: `${title} as algebra`, language: "algebra", text });
  return (
    <div className="plan-view">
      <header>
        <Segmented
          label="Show the plan as"
          titles={TITLES}
          pressed={[form]}
          onPress={(id) => workbench.selectPlanForm(id)}
        />
        <span>{CAPTIONS[form]}</span>
        {form === "algebra" && report.algebra && (
          <button className="link" onClick={() => open(`${report.algebra}\n`)}>
            Open in a tab
          </button>
        )}
      </header>
      <Form report={report} form={form} />
    </div>
  );
}

function Form({ report, form }: { report: Report; form: PlanForm }): ReactNode {
  const { steps, time, pipelines, algebra, algebraUnavailable } = report;
  switch (form) {
    case "graph":
      return <PlanGraph report={report} />;
    case "steps":
      if (steps?.length) return <Stepper steps={steps} />;
      return <Notice title="No steps">This plan is too large to follow rule by rule.</Notice>;
    case "timeline":
      if (time?.elapsedMs) return <Timeline pipelines={pipelines} elapsedMs={time.elapsedMs} />;
      return <Notice title="No timeline">This statement was not measured. Run its query alone to measure it.</Notice>;
    case "algebra":
      if (algebra) return <Listing code={algebra} syntax="algebra" />;
      return <Notice title="This plan cannot be written as algebra">{algebraUnavailable}</Notice>;
  }
}

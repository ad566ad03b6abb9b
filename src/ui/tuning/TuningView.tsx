import { useMemo, type ReactNode } from "react";
import { useStore } from "zustand";
import { countOf } from "../../types/counts.ts";
import type { ChartData } from "../charts/chart-data.ts";
import { Chart } from "../charts/Chart.tsx";
import { RunControl } from "../experiment/RunControl.tsx";
import { formatDuration } from "../format.ts";
import { DiagnosticView } from "../output/DiagnosticView.tsx";
import { useActiveTab, useWorkbench, useWorkbenchState } from "../store/context.ts";
import { Notice } from "../widgets/Notice.tsx";
import { type Advice, advise } from "./advice.ts";
import { type Findings, isUnchanged } from "./sweep.ts";
import { type Sweep, tunerOf } from "./tuner.ts";
import "./tuning.css";

const RUN_TIME = "Elapsed ms to run, measured";

export function TuningView(): ReactNode {
  const tuner = tunerOf(useWorkbench());
  const tab = useActiveTab((active) => active);
  const sweep = useStore(tuner.store, (sweeps) => sweeps[tab.id]);
  const control = (
    <RunControl
      label={tab.selection.to > tab.selection.from ? "Sweep selection" : "Sweep"}
      fraction={sweep?.status === "running" ? (sweep.findings?.fraction ?? 0) : undefined}
      onStart={() => void tuner.start()}
      onCancel={() => tuner.cancel()}
    />
  );
  if (!sweep)
    return (
      <Notice title="Find this query's fastest settings">
        <p className="tuning-invitation">
          A sweep times the query at vector sizes from 1 to 4M, and with each choice of threads, fusion, SIMD and
          selection. Of several statements it runs only the last, and it changes nothing until you apply a setting.
        </p>
        {control}
      </Notice>
    );
  const { source, findings, diagnostic } = sweep;
  const isStale = source.text !== tab.text || source.language !== tab.language || source.table !== tab.table;
  const advice = findings && sweep.status !== "running" ? advise(findings) : [];
  const gains = advice.filter(({ isClearGain }) => isClearGain);
  return (
    <div className="tuning">
      <header>
        {control}
        <p role="status" aria-label="Sweep">
          {summaryOf(sweep, gains)} {isStale && "The query has changed since."}
        </p>
        {gains.length > 0 && <ApplyButton className="button primary" advice={gains} label="Apply the best" />}
      </header>
      {diagnostic && <DiagnosticView diagnostic={diagnostic} />}
      {findings && <Charts findings={findings} />}
      {advice.length > 0 && (
        <ul className="advice" aria-label="Best settings">
          {advice.map((each) => (
            <li key={each.knob} data-gain={each.isClearGain}>
              <code>{`${each.knob} = ${each.best}`}</code>
              <span>{each.remark}</span>
              <ApplyButton className="link" advice={[each]} label="Apply" />
            </li>
          ))}
        </ul>
      )}
      {findings && <Method findings={findings} />}
    </div>
  );
}

function summaryOf({ status, diagnostic }: Sweep, gains: readonly Advice[]): string {
  if (diagnostic) return "";
  if (status === "running") return "Measuring…";
  if (status === "cancelled") return "The sweep was cancelled.";
  return gains.length > 0
    ? `Changing ${gains.map(({ knob }) => knob).join(" or ")} makes this query faster.`
    : "No change is clearly faster: any gain is within the spread, or under 10%.";
}

function ApplyButton(props: { className: string; advice: readonly Advice[]; label: string }): ReactNode {
  const workbench = useWorkbench();
  const { className, advice, label } = props;
  const isApplied = useWorkbenchState(({ engine }) =>
    advice.every(({ knob, best }) => engine?.settings[knob] === best),
  );
  const statements = advice.map(({ knob, best }) => `SET ${knob} = '${best}'`);
  if (isApplied) return <small>In use</small>;
  return (
    <button className={className} onClick={() => void workbench.configure(statements)}>
      {label}
    </button>
  );
}

function chartsOf({ settings, points, caches }: Findings): ChartData[] {
  const sizes = points.filter(({ knob }) => knob === "vector_size");
  const switches = points.filter((point) => !sizes.includes(point));
  const start = switches.find((point) => isUnchanged(point, settings))!;
  return [
    {
      title: "Vector size",
      x: { label: "Rows in a vector", scale: "counts" },
      y: { label: RUN_TIME, isLog: true },
      points: sizes,
      landmarks: caches,
    },
    {
      title: "Threads and switches",
      x: { label: "Setting", scale: "bars" },
      y: { label: RUN_TIME },
      points: [{ ...start, x: "At the start" }, ...switches.filter((point) => !isUnchanged(point, settings))],
    },
  ];
}

function Charts({ findings }: { findings: Findings }): ReactNode {
  const charts = useMemo(() => chartsOf(findings), [findings]);
  return (
    <div className="tuning-charts">
      {charts.map((chart) => (
        <Chart key={chart.title} chart={chart} />
      ))}
    </div>
  );
}

function Method({ findings }: { findings: Findings }): ReactNode {
  return (
    <small>
      Each point changes one setting, and shows the median and quartiles of its runs. Compiling is left out, and was
      measured at {formatDuration(findings.compileMs)}. Dashed lines estimate where this query's vectors, at{" "}
      {countOf(findings.bytesPerRow, "byte")} a row, fill each measured cache. A vector larger than its table is cut to
      fit.
    </small>
  );
}

import { Flame, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { countOf } from "../../types/counts.ts";
import type { PlanReport, Report, ScanReport } from "../../types/api/report.ts";
import { formatBytes, formatCompact, formatDuration, formatShare } from "../format.ts";
import { useWorkbench } from "../store/context.ts";
import { useSelection } from "../store/reports/use-selection.ts";
import { CardDetail } from "./CardDetail.tsx";
import { NodeDetails, PlanSummary } from "./Details.tsx";
import { type Findings, findingsOf } from "./findings.ts";
import { Graph } from "./Graph.tsx";
import { pipelineColour, PipelineMark } from "./PipelineMark.tsx";

const CARD = { width: 224, height: 92 };
const MAX_MARKS = 3;

export function PlanGraph({ report }: { report: Report }): ReactNode {
  const findings = useMemo(() => findingsOf(report), [report]);
  const { node: selected, primitives } = useSelection(report);
  const edgeOf = (node: PlanReport): { rows: number; colour: string | undefined } => {
    const { outgoing } = findings.get(node)!;
    return {
      rows: node.rows ?? node.estimatedRows,
      colour: outgoing === undefined ? undefined : pipelineColour(outgoing),
    };
  };
  const hottest = [...findings].find(([, { isHottest }]) => isHottest)?.[0];
  return (
    <div className="plan-split">
      <Graph label="Plan" root={report.plan} card={CARD} focus={selected} start={hottest} edgeOf={edgeOf}>
        {(node) => <Card node={node} findings={findings.get(node)!} isSelected={node === selected} />}
      </Graph>
      <section className="plan-details" aria-label="Details">
        {selected ? (
          <NodeDetails report={report} node={selected} findings={findings.get(selected)!} highlighted={primitives} />
        ) : (
          <PlanSummary report={report} />
        )}
      </section>
    </div>
  );
}

function Card({
  node,
  findings,
  isSelected,
}: {
  node: PlanReport;
  findings: Findings;
  isSelected: boolean;
}): ReactNode {
  const { tabs } = useWorkbench();
  const { share, isHottest, misestimate, pipelines } = findings;
  const held = Object.entries({ held: node.memoryBytes, spilled: node.spilledBytes })
    .flatMap(([how, bytes]) => (bytes ? `${formatBytes(bytes)} ${how}` : []))
    .join(" · ");
  const trino = node.scan?.trino;
  return (
    <button
      className="plan-card"
      data-hottest={isHottest}
      data-misestimated={misestimate !== undefined}
      aria-pressed={isSelected}
      onClick={() => tabs.link(isSelected ? undefined : { kind: "node", node: node.id, by: "plan" })}
    >
      <span className="title">
        <strong>{node.operator}</strong>
        {pipelines.slice(0, MAX_MARKS).map((index) => (
          <PipelineMark key={index} index={index} />
        ))}
        {share !== undefined && (
          <span className="share" title={trino ? "Time on Trino" : "Measured share of worker time"}>
            {isHottest && <Flame size={13} aria-label="Hottest" />}
            {trino ? formatDuration(trino.elapsedMs) : formatShare(share)}
          </span>
        )}
      </span>
      <CardDetail node={node} />
      <span className="figures">
        {node.rows !== undefined && <b>{countOf(node.rows, "row")}</b>}
        <span className="estimate">
          {misestimate && <TriangleAlert size={12} aria-label="Bad estimate" />}
          {formatCompact(node.estimatedRows)} estimated
        </span>
      </span>
      <small>{node.scan ? scanLine(node.scan) : held}</small>
      <span className="heat" style={{ width: `${100 * (share ?? 0)}%` }} />
    </button>
  );
}

function scanLine({ rows, rowsSkipped, columns, columnsRead, bytesRead, remote, trino }: ScanReport): string {
  if (trino) return `${formatCompact(trino.rowsScanned)} rows scanned on Trino`;
  if (remote)
    return `${countOf(remote.requests, "request")}, ${formatBytes(remote.bytesFetched)} · ${countOf(remote.cacheHits, "cache hit")}`;
  const read = `${columnsRead}/${columns} columns${bytesRead ? `, ${formatBytes(bytesRead)}` : " read"}`;
  return `${read} · ${formatShare(rowsSkipped / Math.max(rows, 1))} skipped`;
}

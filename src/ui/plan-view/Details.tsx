import { formatCount } from "../../types/counts.ts";
import { X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { printRuntimeFilter, printSkippedBy } from "../../types/api/print-scan.ts";
import type { PlanReport, PrimitiveReport, Report } from "../../types/api/report.ts";
import type { Traffic } from "../../types/api/traffic.ts";
import { formatBytes, formatDuration, formatShare } from "../format.ts";
import { useWorkbench } from "../store/context.ts";
import { primitivesOf } from "../store/reports/selection.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { highlight } from "../widgets/highlight.tsx";
import { type Findings, operatorsMs } from "./findings.ts";
import { PipelineList } from "./PipelineMark.tsx";

/** Leaves out the figures that are missing, and itself if all are. */
function Figures({
  title,
  figures,
}: {
  title: string;
  figures: Record<string, string | false | undefined>;
}): ReactNode {
  const known = Object.entries(figures).filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <dl>
        {known.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </>
  );
}

export function PlanSummary({ report: { plan, time, pipelines } }: { report: Report }): ReactNode {
  const inOperators = operatorsMs(plan);
  const figures = {
    "Elapsed time": time && formatDuration(time.elapsedMs),
    "Worker time, summed": time && formatDuration(time.workerMs),
    "Of that, in operators": time && formatDuration(Math.min(inOperators, time.workerMs)),
  };
  return (
    <>
      <h2>The whole query</h2>
      <p>Select an operator, or put the caret in the query, to see what it became.</p>
      <Figures title="Measured" figures={figures} />
      <h3>Pipelines, in running order</h3>
      <PipelineList pipelines={pipelines} />
    </>
  );
}

interface NodeDetailsProps {
  readonly report: Report;
  readonly node: PlanReport;
  readonly findings: Findings;
  readonly highlighted: readonly PrimitiveReport[];
}

export function NodeDetails({ report, node, findings, highlighted }: NodeDetailsProps): ReactNode {
  const { tabs } = useWorkbench();
  const { rows, workerMs, memoryBytes, spilledBytes } = node;
  const { trino, iceberg } = node.scan ?? {};
  const scan = trino ? undefined : node.scan;
  const { share, misestimate, pipelines } = findings;
  const outOf = (part: number, whole: number): string => `${formatCount(part)} of ${formatCount(whole)}`;
  const measured = {
    Rows: rows !== undefined && formatCount(rows),
    "Time on Trino": trino && formatDuration(trino.elapsedMs),
    "Worker time": share !== undefined && !trino && `${formatDuration(workerMs!)} · ${formatShare(share)}`,
    "Memory held": memoryBytes ? formatBytes(memoryBytes) : undefined,
    "Spilled to disk": spilledBytes ? formatBytes(spilledBytes) : undefined,
    "Columns read": scan && outOf(scan.columnsRead, scan.columns),
    "Rows skipped": scan && outOf(scan.rowsSkipped, scan.rows),
    "Runtime filters": scan?.runtimeFilters?.map(printRuntimeFilter).join("; "),
    "Manifests read": iceberg && outOf(iceberg.manifests.read, iceberg.manifests.of),
    "Data files read": iceberg && outOf(iceberg.dataFiles.read, iceberg.dataFiles.of),
    "Delete files read": iceberg && formatCount(iceberg.deleteFiles),
    "Row groups skipped": scan && outOf(scan.runsSkipped, scan.runs),
    "Rows scanned on Trino": trino && formatCount(trino.rowsScanned),
    Received: trino && formatBytes(trino.bytesReceived),
    Reasons: scan && printSkippedBy(scan),
    "Pages skipped": scan?.pagesSkipped ? formatCount(scan.pagesSkipped) : undefined,
    ...(scan?.remote && trafficFacts(scan.remote)),
    "Read from the file": scan?.bytesRead ? formatBytes(scan.bytesRead) : undefined,
  };
  const estimated = {
    Rows: formatCount(node.estimatedRows),
    Error: misestimate && `${formatCount(misestimate.factor)}× too ${misestimate.direction}`,
  };
  const primitives = primitivesOf(report).filter((primitive) => primitive.node === node.id);
  return (
    <>
      <h2>
        {node.operator}
        <IconButton label="Deselect" icon={X} onClick={() => tabs.link(undefined)} />
      </h2>
      <code className="detail">{trino ? highlight(trino.sql, "sql") : node.detail}</code>
      <Figures title="Measured" figures={measured} />
      <Figures title="Estimated" figures={estimated} />
      <h3>Primitives{primitives.length > 0 && report.time && <span>Measured worker time</span>}</h3>
      {primitives.length === 0 && <p>It has no code of its own.</p>}
      {primitives.map((primitive, index) => (
        <PrimitiveLink
          key={index}
          primitive={primitive}
          isHighlighted={highlighted.length < primitives.length && highlighted.includes(primitive)}
        />
      ))}
      {pipelines.length > 0 && <h3>Pipelines</h3>}
      <PipelineList pipelines={report.pipelines} only={pipelines} />
    </>
  );
}

function PrimitiveLink({
  primitive,
  isHighlighted,
}: {
  primitive: PrimitiveReport;
  isHighlighted: boolean;
}): ReactNode {
  const workbench = useWorkbench();
  const showCode = (): void => {
    workbench.tabs.link({ kind: "primitive", primitive, by: "plan" });
    void workbench.selectOutput("code");
  };
  return (
    <button
      className="plan-item"
      aria-current={isHighlighted}
      title={`Show the code of ${primitive.name}`}
      onClick={showCode}
    >
      <code>{primitive.name}</code>{" "}
      {primitive.workerMs !== undefined && <span>{formatDuration(primitive.workerMs)}</span>}
    </button>
  );
}

function trafficFacts(traffic: Traffic): Record<string, string | undefined> {
  const { requests, retries, bytesFetched, cacheHits, bytesFromCache, wholeBecause } = traffic;
  return {
    Requests: formatCount(requests) + (retries > 0 ? ` · ${formatCount(retries)} repeated` : ""),
    Fetched: formatBytes(bytesFetched),
    "Disk cache hits": formatCount(cacheHits) + (cacheHits > 0 ? ` · ${formatBytes(bytesFromCache)}` : ""),
    "Downloaded whole": wholeBecause && `as ${wholeBecause}`,
  };
}

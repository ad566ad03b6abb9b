import { clockGHz } from "../../jit/cost/calibrate.ts";
import type { Plan } from "../../plan/plan.ts";
import type { GroupAccount } from "../../storage/scan/scan-account.ts";
import type { PipelineReport, PlanReport, Report, ScanStepReport, Work } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import { clockStep } from "./clock-step.ts";
import { scanReport } from "./scan-report.ts";
import type { Measurement, PipelineTrace, QueryTrace } from "./trace.ts";

const SCAN_STEPS = ["read", "decompress", "decode", "sieve"] as const;

export function workOf({ calls, rows, milliseconds, timedMs = milliseconds }: Measurement): Work {
  return {
    calls,
    rows,
    workerMs: milliseconds,
    timedMs,
    cyclesPerRow: (milliseconds * clockGHz() * 1e6) / Math.max(1, rows),
  };
}

function scanStepsOf({ logs }: PipelineTrace): Omit<ScanStepReport, "node">[] {
  return SCAN_STEPS.flatMap((name) => {
    const shares = logs.flatMap(({ steps }) => steps[name] ?? []);
    const total = (field: keyof (typeof shares)[number]): number => sumOf(shares, (share) => share[field]);
    const work = workOf({ calls: total("calls"), rows: total("rows"), milliseconds: total("milliseconds") });
    return shares.length > 0 ? [{ name, ...work, bytes: total("bytes") }] : [];
  });
}

export function measuredPipeline(
  trace: QueryTrace,
  pipeline: PipelineTrace,
  source: number,
): Pick<PipelineReport, "scanSteps" | "morsels"> {
  const morsels = pipeline.logs.flatMap(({ worker, morselSpans }) =>
    morselSpans.map(({ start, end, morsels, rows }) => ({
      worker,
      startMs: start - trace.startedAt,
      endMs: end - trace.startedAt,
      morsels,
      rows,
    })),
  );
  return { scanSteps: scanStepsOf(pipeline).map((step) => ({ ...step, node: source })), morsels };
}

function accountsOf({ pipelines }: QueryTrace, scan: Plan): GroupAccount[] {
  return pipelines.flatMap(({ nodes, logs }) => (nodes[0] === scan ? logs.flatMap(({ accounts }) => accounts) : []));
}

/** Returns what was measured of each node. */
export function measuredNodes(trace: QueryTrace): (node: Plan) => Partial<PlanReport> {
  const [times, bytesRead] = [new Map<Plan, number>(), new Map<Plan, number>()];
  const add = (totals: Map<Plan, number>, node: Plan, amount: number): unknown =>
    totals.set(node, (totals.get(node) ?? 0) + amount);
  for (const pipeline of trace.pipelines) {
    pipeline.measurements.forEach(({ milliseconds }, i) => add(times, pipeline.primitives[i]!.node, milliseconds));
    for (const { name, workerMs, bytes } of scanStepsOf(pipeline)) {
      add(times, pipeline.nodes[0]!, workerMs);
      if (name === "read") add(bytesRead, pipeline.nodes[0]!, bytes);
    }
  }
  return (node) => {
    const started = trace.scans.get(node);
    const scan = started && scanReport(started, accountsOf(trace, node));
    return {
      rows: trace.rows.get(node) ?? 0,
      workerMs: times.get(node) ?? 0,
      memoryBytes: trace.peakBytes.get(node) ?? 0,
      ...(scan && { scan: { ...scan, bytesRead: bytesRead.get(node) ?? 0 } }),
    };
  };
}

export function measuredTime({ pipelines, startedAt, endedAt }: QueryTrace): NonNullable<Report["time"]> {
  return {
    clockStepMs: clockStep(),
    elapsedMs: endedAt - startedAt,
    workerMs: sumOf(pipelines, ({ logs }) => sumOf(logs, ({ busyMs }) => busyMs)),
  };
}

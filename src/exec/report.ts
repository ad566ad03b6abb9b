import { clockGHz } from "../jit/cost/calibrate.ts";
import type { Estimate } from "../jit/cost/estimate.ts";
import { listModule } from "../jit/listing.ts";
import { estimateRows } from "../plan/estimate.ts";
import { inputsOf, type Plan } from "../plan/plan.ts";
import { describePlan } from "../plan/print.ts";
import { spansOf } from "../plan/spans.ts";
import type { FunctionReport, PlanReport, PrimitiveReport, Report } from "../types/api/report.ts";
import type { Settings } from "../types/settings.ts";
import type { Primitive } from "./pipeline/primitive.ts";
import { estimatePrimitives } from "./profile/estimated.ts";
import { measuredNodes, measuredPipeline, measuredTime, workOf } from "./profile/measured.ts";
import { scanReport } from "./profile/scan-report.ts";
import type { Measurement, QueryTrace } from "./profile/trace.ts";

export function buildReport(root: Plan, trace: QueryTrace, settings: Settings): Report {
  const measured = trace.isMeasured ? measuredNodes(trace) : undefined;
  const ids = new Map<Plan, number>();
  const describe = (plan: Plan): PlanReport => {
    const id = ids.size;
    ids.set(plan, id);
    return {
      id,
      ...describePlan(plan),
      estimatedRows: Math.round(estimateRows(plan)),
      spans: spansOf(plan),
      ...(trace.scans.has(plan) && { scan: scanReport(trace.scans.get(plan)!) }),
      ...(trace.spilledBytes.has(plan) && { spilledBytes: trace.spilledBytes.get(plan)! }),
      ...measured?.(plan),
      children: inputsOf(plan).map(describe),
    };
  };
  const plan = describe(root);
  const pipelines = trace.pipelines.map((pipeline) => {
    const nodes = pipeline.nodes.map((node) => ids.get(node)!);
    const estimates = estimatePrimitives(pipeline.primitives);
    const functions = pipeline.primitives.map(({ fn }) => fn);
    const code = listModule(pipeline.module, functions, pipeline.driver);
    return {
      ...code,
      name: pipeline.name,
      vectorBytesPerRow: pipeline.vectorBytesPerRow,
      nodes,
      primitives: pipeline.primitives.map((primitive, i) => ({
        ...describePrimitive(primitive, code.primitives[i]!, ids.get(primitive.node)!, pipeline.measurements[i]),
        ...estimates[i]!,
      })),
      ...(trace.isMeasured && measuredPipeline(trace, pipeline, nodes[0]!)),
    };
  });
  return { settings, plan, clockGHz: clockGHz(), pipelines, ...(trace.isMeasured && { time: measuredTime(trace) }) };
}

/** JSON has no `undefined`. */
function spanOf({ span }: Pick<Plan, "span">): Pick<Plan, "span"> {
  return span ? { span } : {};
}

function describePrimitive(
  primitive: Primitive,
  code: FunctionReport,
  node: number,
  measured: Measurement | undefined,
): Omit<PrimitiveReport, keyof Estimate> {
  return {
    ...code,
    node,
    ...spanOf(primitive),
    simd: primitive.lanes > 1,
    ...(measured && workOf(measured)),
  };
}

import type { PlanReport, Report } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import { nodesOf } from "../store/reports/selection.ts";

/** An estimate is bad if it is out by this factor and by this many rows. */
const BAD_FACTOR = 10;
const BAD_ROWS = 100;

/** What a report says of one node, beyond the node's own fields. */
export interface Findings {
  /** Of the time of all workers. */
  readonly share: number | undefined;
  readonly isHottest: boolean;
  readonly misestimate: { readonly factor: number; readonly direction: "high" | "low" } | undefined;
  /** The places, in running order, of the pipelines that it is part of. */
  readonly pipelines: readonly number[];
  /** The one that takes its rows to its parent. */
  readonly outgoing: number | undefined;
}

export function operatorsMs(plan: PlanReport): number {
  return sumOf(nodesOf(plan), ({ workerMs = 0 }) => workerMs);
}

export function findingsOf({ plan, pipelines, time }: Report): Map<PlanReport, Findings> {
  const nodes = nodesOf(plan);
  // The primitives' times are sampled, so they can add up to a little more than the workers' own.
  const total = Math.max(time?.workerMs ?? 0, operatorsMs(plan));
  const timeOf = ({ scan, workerMs }: PlanReport): number => scan?.trino?.elapsedMs ?? workerMs ?? 0;
  const hottest = nodes.reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));
  const limits = new Set(nodes.filter(({ operator }) => operator === "Limit").map(({ id }) => id));
  // A limit stops its pipeline early, which is no fault of the estimates beneath it.
  const stopped = new Set(
    pipelines.flatMap(({ nodes: ids }) => {
      const lastLimit = ids.findLastIndex((id) => limits.has(id));
      return ids.slice(0, Math.max(lastLimit, 0));
    }),
  );
  const visits = new Map<number, number[]>(nodes.map(({ id }) => [id, []]));
  pipelines.forEach(({ nodes: ids }, pipeline) => ids.forEach((id) => visits.get(id)?.push(pipeline)));
  const findings = (node: PlanReport): Findings => ({
    share: node.workerMs !== undefined && total > 0 ? node.workerMs / total : undefined,
    isHottest: node === hottest && nodes.length > 1 && timeOf(node) > 0,
    misestimate: stopped.has(node.id) ? undefined : misestimateOf(node),
    pipelines: [...new Set(visits.get(node.id))],
    outgoing: visits.get(node.id)!.findLast((pipeline) => pipelines[pipeline]!.nodes.at(-1) !== node.id),
  });
  return new Map(nodes.map((node) => [node, findings(node)]));
}

function misestimateOf({ rows, estimatedRows }: PlanReport): Findings["misestimate"] {
  if (rows === undefined) return undefined;
  const fewer = Math.min(rows, estimatedRows);
  const more = Math.max(rows, estimatedRows);
  const factor = more / Math.max(fewer, 1);
  if (factor < BAD_FACTOR || more - fewer < BAD_ROWS) return undefined;
  return { factor, direction: estimatedRows > rows ? "high" : "low" };
}

import { comparisonWithLiteral } from "../../expr/comparison.ts";
import { type ColumnRef, columnsOf, type Expr, isVolatile } from "../../expr/expr.ts";
import { summaryTest } from "../../expr/skipping.ts";
import { MAX_LANES } from "../../jit/element.ts";
import { moduleOf } from "../../jit/memo.ts";
import type { ScanPlan } from "../../plan/plan.ts";
import { termsOf } from "../../plan/rewrite.ts";
import { selectivity } from "../../plan/selectivity.ts";
import { statisticsOfTable } from "../../plan/statistics.ts";
import type { Scan } from "../../storage/scan/relation.ts";
import { type ColumnCost, FREE_MISSES, maxShareWorthPicking, Trial, TRIALS_BYTES } from "../../storage/scan/sieve.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import { driverOf } from "../pipeline/driver.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { filterScan, hasBits, usefulTerms } from "../runtime-filter/apply.ts";
import type { RuntimeFilter } from "../runtime-filter/publish.ts";
import type { SieveJob } from "../scheduler/job.ts";

/** Fewer bytes are decoded sooner than a sieve's code is generated. */
const MIN_SPARED_BYTES = 64 * 1024;
/** Terms that are expected to keep more rows than this are left to the pipeline. */
const MAX_SHARE = 0.6;
/** A join directly above tests its keys as fast as a sieve, which pays only if whole pages are likely to have none. */
const MAX_DIRECT_SHARE = 2 ** -13;
const MAX_SIEVES = 4;
const VECTOR_SIZE = 1024;

/** All that is asked of one set of columns. */
interface Candidate {
  readonly columns: readonly number[];
  readonly terms: Expr[];
  readonly fromJoins: RuntimeFilter[];
  /** It is there for the dictionaries, and is expected to keep too many rows. */
  readonly isWeak?: boolean;
}

/** The sieves for a scan's reader, in the order to run them. `pipeline` has the scan's columns and no filter yet. */
export function compileSieves(
  pipeline: Pipeline,
  plan: ScanPlan,
  scan: Scan,
  fromJoins: readonly RuntimeFilter[],
): SieveJob[] {
  const { costs } = scan;
  if (!costs || bytesOf(costs) < MIN_SPARED_BYTES) return [];
  const shareLeft = scan.source.rowCount / plan.relation.rowCount;
  return inOrder(plan, candidatesOf(pipeline, plan, fromJoins), costs, shareLeft).map((each) =>
    compile(pipeline, plan, scan, each),
  );
}

function bytesOf(costs: readonly ColumnCost[]): number {
  return costs.reduce((sum, { bytes }) => sum + bytes, 0);
}

function candidatesOf(pipeline: Pipeline, plan: ScanPlan, fromJoins: readonly RuntimeFilter[]): Candidate[] {
  const candidates = new Map<string, Candidate>();
  const candidateFor = (expr: Expr): Candidate | undefined => {
    const ids = columnsOf(expr);
    // A sieve sees rows that the written order of the terms would have kept from it.
    if (ids.size === 0 || isVolatile(expr) || pipeline.traitsOf(expr)!.canFail) return undefined;
    const columns = plan.columns.flatMap(({ column }, place) => (ids.has(column.id) ? [place] : []));
    const key = columns.join();
    if (!candidates.has(key)) candidates.set(key, { columns, terms: [], fromJoins: [] });
    return candidates.get(key);
  };
  for (const term of termsOf(plan.filter)) candidateFor(term)?.terms.push(term);
  for (const each of fromJoins) {
    const isUseful = hasBits(each.keys)
      ? !each.isDirect || each.share <= MAX_DIRECT_SHARE
      : usefulTerms(pipeline, each).length > 0;
    if (isUseful) candidateFor(each.expr)?.fromJoins.push({ ...each, isDirect: false });
  }
  return [...candidates.values()];
}

/** Next comes the one that decodes the fewest new bytes for each row that it turns away. */
function inOrder(
  plan: ScanPlan,
  candidates: readonly Candidate[],
  costs: readonly ColumnCost[],
  shareLeft: number,
): Candidate[] {
  const statistics = statisticsOfTable(plan);
  // With one candidate, it is known which terms the skipped rows failed.
  const among = candidates.length === 1 && plan.filter && summaryTest(plan.filter) ? shareLeft : 1;
  const waiting = candidates
    .map((each) => ({
      ...each,
      share: each.fromJoins.reduce((all, { share }) => all * share, selectivity(each.terms, statistics)) / among,
    }))
    .filter(({ share }) => share <= MAX_SHARE);
  const undecoded = new Set(costs.keys());
  const costOf = (columns: Iterable<number>): number =>
    bytesOf([...columns].filter((place) => undecoded.has(place)).map((place) => costs[place]!));
  const chosen: Candidate[] = [];
  while (waiting.length > 0 && chosen.length < MAX_SIEVES) {
    const next = waiting.sort((x, y) => costOf(x.columns) / (1 - x.share) - costOf(y.columns) / (1 - y.share)).shift()!;
    const { columns, terms, share } = next;
    const later = [...undecoded].filter((place) => !columns.includes(place) && costs[place]!.bytes > 0);
    // A dictionary tells little more about a range than the statistics have.
    const testsEntries = columns.length === 1 && costs[columns[0]!]!.hasDictionaries && !terms.every(isBound);
    const testsRows = share <= maxShareWorthPicking(later.length) || later.some((place) => costs[place]!.hasPages);
    if ((testsEntries ? costOf(undecoded) : testsRows ? costOf(later) : 0) < MIN_SPARED_BYTES) continue;
    chosen.push({ ...next, isWeak: !testsRows });
    for (const place of columns) undecoded.delete(place);
  }
  return chosen;
}

function isBound(term: Expr): boolean {
  const comparison = comparisonWithLiteral(term);
  return comparison?.subject.kind === "column" && /[<>]/.test(comparison.comparator);
}

function compile(
  { context }: Pipeline,
  plan: ScanPlan,
  scan: Scan,
  { columns, terms, fromJoins, isWeak }: Candidate,
): SieveJob {
  const { heap, arena } = context;
  const pipeline = new Pipeline(context, plan, "sieve", scan.source, VECTOR_SIZE);
  const refs = columns.map((place): ColumnRef => plan.columns[place]!.column);
  defineSourceColumns(
    pipeline,
    refs,
    columns.map((place) => scan.layouts[place]!),
  );
  const isCostly = terms.some((term) => !pipeline.traitsOf(term, MAX_LANES));
  filterScan(pipeline, plan, terms, fromJoins);
  collectPositions(pipeline);
  const { frame, columnSlots } = pipeline;
  const trials = context.allocateZeroed(TRIALS_BYTES);
  if (isWeak) heap.setWord(trials + Trial.rows, FREE_MISSES);
  return {
    columns,
    isCostly,
    trials,
    code: moduleOf(driverOf(pipeline), heap.shared),
    callbacks: { failures: frame.failures, hostCalls: frame.hostCalls },
    columnSlots,
    frames: Array.from({ length: context.workersFor(scan.source.morselCount) }, (_, worker) =>
      frame.instantiate(heap, arena, arena, worker),
    ),
  };
}

/** The address of one more column is where the positions go, and is moved past them. */
function collectPositions(pipeline: Pipeline): void {
  const slot = pipeline.sourceColumn();
  pipeline.add("collect_positions", {}, ({ stage, b, eachRow }) => {
    const end = b.variable(stage.base.load("ptr", slot));
    eachRow((row) => {
      end.get().store(stage.i32(pipeline.firstRow).add(row.indexIn(pipeline.sourceRows)));
      end.set(end.get().add(4));
    });
    stage.base.store(end.get(), slot);
  });
}

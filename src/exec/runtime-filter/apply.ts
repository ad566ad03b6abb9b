import { allOf, type Expr, literal, someExpr } from "../../expr/expr.ts";
import { printExpr } from "../../expr/print.ts";
import { summaryTest, type SummaryTest } from "../../expr/skipping.ts";
import type { ScanPlan } from "../../plan/plan.ts";
import { selectivity } from "../../plan/selectivity.ts";
import { statisticsOfTable } from "../../plan/statistics.ts";
import { callOf } from "../../plan/subqueries/build.ts";
import type { RuntimeFilterReport } from "../../types/api/report.ts";
import { BOOLEAN, type Range } from "../../types/sql-type.ts";
import { isTestedOnLanes, membership, selectByBitmap } from "../join/membership.ts";
import { filter } from "../operators/filter.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { selectWhileUseful } from "../pipeline/select-while-useful.ts";
import { bloomPlace, type KeySet } from "./key-set.ts";
import type { RuntimeFilter } from "./publish.ts";

/** Scattered keys are tested on lanes, for all rows, where the terms before are expected to leave more than this share. */
const MIN_SHARE_FOR_LANES = 0.2;
/** Rows are tested against a range only if it leaves out this share of their column's. */
const MIN_EXCLUDED = 0.3;

export function describeFilter({ expr, keys }: RuntimeFilter): RuntimeFilterReport {
  return { subject: printExpr(expr), method: keys.method, keys: keys.count };
}

/** The part of a filter that an expression can say. */
function termsOf({ expr, keys }: RuntimeFilter): Expr[] {
  if (keys.method === "in") {
    const items = keys.values.map((value) => literal(value, expr.type));
    return [items.length > 0 ? callOf("in", expr, ...items) : literal(false, BOOLEAN)];
  }
  const { range } = keys;
  return range
    ? [callOf(">=", expr, literal(range.min, expr.type)), callOf("<=", expr, literal(range.max, expr.type))]
    : [];
}

/** For skipping runs of rows. */
export function summaryTests(from: RuntimeFilter): SummaryTest[] {
  const { expr, keys } = from;
  if (keys.count === 0) return [() => false];
  const tests = termsOf(from).flatMap((term) => summaryTest(term) ?? []);
  if (keys.method !== "bitmap" || expr.kind !== "column") return tests;
  const hasKeyWithin: SummaryTest = (summaryOf) => {
    const { min = keys.range.min, max = keys.range.max } = summaryOf(expr.id) as Partial<Range>;
    return keys.bitmap.mayHaveKeyWithin({ min, max });
  };
  return [...tests, hasKeyWithin];
}

/** The terms that are worth adding to the scan's own filter, where most run on lanes. */
export function usefulTerms(pipeline: Pipeline, from: RuntimeFilter): Expr[] {
  const { range } = from.keys;
  const layout = range && pipeline.layoutOf(from.expr);
  if (!range || layout?.kind !== "exact") return termsOf(from);
  const { min, max } = layout.range;
  const kept = Number(range.max < max ? range.max : max) - Number(range.min > min ? range.min : min);
  return kept <= (1 - MIN_EXCLUDED) * Number(max - min) ? termsOf(from) : [];
}

/** Filters a scan's rows by its own terms and by the joins' keys, of which the most selective go first. */
export function filterScan(
  pipeline: Pipeline,
  plan: ScanPlan,
  own: readonly Expr[],
  fromJoins: readonly RuntimeFilter[],
): void {
  const readsText = (term: Expr): boolean => someExpr(term, (part) => pipeline.stored(part)?.layout.kind === "text");
  let share =
    fromJoins.length > 0
      ? selectivity(
          own.filter((term) => !readsText(term)),
          statisticsOfTable(plan),
        )
      : 1;
  const terms: Expr[] = [];
  const later: RuntimeFilter[] = [];
  for (const each of fromJoins.toSorted((a, b) => a.share - b.share)) {
    const { expr, keys, key } = each;
    const isDense = share > MIN_SHARE_FOR_LANES || pipeline.ascends(expr);
    const isOnLanes = keys.method === "bitmap" && isDense && isTestedOnLanes(pipeline, expr, keys.bitmap);
    const added = isOnLanes ? [membership(pipeline, expr, keys.bitmap)] : usefulTerms(pipeline, each);
    terms.push(...added);
    if (!isOnLanes && hasBits(keys)) later.push(each);
    if (keys.method === "range" ? keys.isExact && added.length > 0 : keys.method !== "bloom")
      pipeline.matchedKeys.add(key);
    share *= each.share;
  }
  if (terms.length + own.length > 0) filter(pipeline, allOf([...terms, ...own]));
  for (const { expr, keys, isDirect } of later) {
    if (keys.method === "bitmap") selectByBitmap(pipeline, expr, keys.bitmap);
    // A join that comes next would only repeat a Bloom filter's test.
    else if (keys.method === "bloom" && !isDirect) selectByBloom(pipeline, expr, keys);
  }
}

export function hasBits({ method }: KeySet): boolean {
  return method === "bitmap" || method === "bloom";
}

function selectByBloom(pipeline: Pipeline, expr: Expr, keys: KeySet & { method: "bloom" }): void {
  const [bits, shift] = [pipeline.frame.argument(keys.bits), pipeline.frame.argument(64 - keys.wordBits)];
  selectWhileUseful(pipeline, primitiveName("select_bloom", [expr]), expr.span, (row) => {
    const { value, valid } = row.datum(expr);
    const [word, mask] = bloomPlace(row.stage.pointer(bits), row.stage.i32(shift), value);
    return valid.and(word.load("i32").and(mask).eq(mask));
  });
}

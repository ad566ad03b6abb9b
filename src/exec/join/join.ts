import { canFail } from "../../expr/can-fail.ts";
import { type Expr, isVolatile, literal } from "../../expr/expr.ts";
import { estimateRows } from "../../plan/estimate.ts";
import { type Inequality, inequalityFinder, keepsUnmatched, takesEveryMatch } from "../../plan/join-types.ts";
import { type JoinKey, type JoinPlan, notesMatches, type Plan } from "../../plan/plan.ts";
import { conditionOf, outputIds, termsOf, usesOnly } from "../../plan/rewrite.ts";
import { callOf } from "../../plan/subqueries/build.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import { publishRuntimeFilters } from "../runtime-filter/publish.ts";
import { BuildSide, MATCHED } from "./build-side.ts";
import { hasPartner, LINKS_OF_TEST, markUnknown, operandsOfTest, withTestAsCondition } from "./mark.ts";
import { probe } from "./probe.ts";
import { noteMatches, scanRightRows, withUnmatchedRight } from "./right-rows.ts";
import { search } from "./search.ts";
import { takeShortcut } from "./shortcuts.ts";
import { pairsByPosition, sideBySide } from "./side-by-side.ts";
import { SortedIndex } from "./sorted-index.ts";
import { isUnique, type JoinTable, meanChainLength, tableOf } from "./table.ts";
import type { Partners, Walk } from "./walk.ts";

/** To search a sorted index, or to sort a row into it, takes about as long as this many steps along a chain. */
const STEPS_PER_SEARCH = 16;

/** A guess that keeps morsels small enough to stream, but not so small that a narrow band pays for them. */
const MATCHES_IN_RANGE = 256;

/** Gives the pipeline of an input. `fanOut` is how many rows the joins above are expected to make of each. */
export type OpenInput = (input: Plan, fanOut?: number) => Promise<Pipeline>;

/** Stores the right input, and streams the left one past it. */
export async function join(plan: JoinPlan, open: OpenInput, fanOut: number): Promise<Pipeline> {
  if (pairsByPosition(plan)) return sideBySide(plan, await open(plan.left), await open(plan.right), fanOut);
  const { nearest } = plan;
  const { keys, condition } = withTestAsCondition(plan);
  const bounds = boundsOf(plan, condition);
  const operands = [...keys, ...bounds, ...(operandsOfTest(plan) ?? [])].map(({ right }) => right);
  const extras = [...operands, ...(nearest ? [nearest.expr] : []), ...(notesMatches(plan) ? [MATCHED] : [])];
  const side = await BuildSide.collect(plan, await open(plan.right), extras, plan.test ? LINKS_OF_TEST : 1);
  if (nearest) {
    const sorted = await SortedIndex.over(side, keys, bounds);
    const rows = await open(plan.left, fanOut);
    search(rows, sorted, { name: "match_nearest", takes: "first", pads: true, condition });
    return rows;
  }
  await publishRuntimeFilters(side);
  const table = await tableOf(side, keys);
  const isSorted = bounds.length > 0 && isWorthSorting(plan, table);
  const index = isSorted ? await SortedIndex.over(side, keys, bounds) : undefined;
  const pipeline = await open(plan.left, (notesMatches(plan) ? 1 : fanOut) * matchesPerRow(plan, table, isSorted));
  pipeline.isEmpty ||= side.rowCount === 0 && !keepsUnmatched(plan, "left");
  const unindexed = keys.filter((key) => !table.keys.includes(key)).map((key) => equalityOf(side, key));
  const terms = [...unindexed, ...termsOf(condition)];
  if (!index && (await takeShortcut(pipeline, table, terms))) return pipeline;
  return joinByWalk(pipeline, table, index, terms, fanOut);
}

function equalityOf(side: BuildSide, { left, right, nullsEqual }: JoinKey): Expr {
  return callOf(nullsEqual ? "is_not_distinct_from" : "=", left, side.columnOf(right));
}

/** Each row walks along its chain in the table, or its run in the index if there is one. */
async function joinByWalk(
  pipeline: Pipeline,
  table: JoinTable,
  index: SortedIndex | undefined,
  terms: readonly Expr[],
  fanOut: number,
): Promise<Pipeline> {
  const { side } = table;
  const { plan } = side;
  const { type, mark } = plan;
  const pads = keepsUnmatched(plan, "left");
  // A row that fails a term by itself would fail it again with every candidate.
  const isGate = (term: Expr): boolean =>
    pads && usesOnly(term, outputIds(plan.left)) && !isVolatile(term) && !pipeline.traitsOf(term)!.canFail;
  const gate = terms.filter(isGate);
  const condition = conditionOf(terms.filter((term) => !gate.includes(term)));
  const match = async (takes: Walk["takes"], except?: Partners): Promise<Partners> => {
    const name = type === "inner" ? "match" : `match_${type.replace(" ", "_")}`;
    const wanted = { name, takes, pads, condition, when: conditionOf(gate), except };
    return index ? search(pipeline, index, wanted) : probe(pipeline, table, wanted);
  };

  switch (type) {
    case "inner":
    case "left":
      await match("every");
      return pipeline;
    case "semi":
    case "anti":
      await match(type === "semi" ? "first" : "none");
      return pipeline;
    case "single": {
      const first = await match("first");
      if (!mark) return pipeline;
      const second = isUnique(table) ? undefined : await match("first", first);
      side.define(pipeline, (row) => row.pointerIn(first.vector, first.rows));
      pipeline.define(mark, { expr: second ? hasPartner(pipeline, side, second) : literal(false, BOOLEAN) });
      return pipeline;
    }
    case "mark": {
      const found = hasPartner(pipeline, side, await match("first"));
      pipeline.define(mark!, { expr: plan.test ? await markUnknown(pipeline, side, found, gate) : found });
      return pipeline;
    }
    case "right":
    case "full":
      noteMatches(pipeline, side, await match("every"));
      return withUnmatchedRight(pipeline, side, fanOut);
    case "right semi":
    case "right anti":
    case "right mark": {
      // Without a condition, whoever matched a row goes on to all later ones with its keys.
      noteMatches(pipeline, side, await match(condition ? "every" : "new"));
      await runPipeline(pipeline, "matched rows");
      const rows = scanRightRows(side, mark ? undefined : type === "right semi", fanOut);
      if (mark) rows.define(mark, { expr: side.columnOf(MATCHED) });
      return rows;
    }
  }
}

/** Like keys, their operands are computed for every row, so one that can fail must not follow a term that may guard it. */
function boundsOf(plan: JoinPlan, condition: Expr | undefined): Inequality[] {
  const terms = termsOf(condition);
  const found = terms.map(inequalityFinder(plan));
  const isGuarded = (position: number): boolean => found.slice(0, position).includes(undefined) && !plan.nearest;
  return found.flatMap((bound, i) => (bound && !(isGuarded(i) && canFail(bound.term)) ? bound : []));
}

function isWorthSorting(plan: JoinPlan, table: JoinTable): boolean {
  const { side } = table;
  const stepsSaved = estimateRows(plan.left) * (meanChainLength(table) - STEPS_PER_SEARCH);
  return plan.keys.length === 0 ? side.rowCount > STEPS_PER_SEARCH : stepsSaved > side.rowCount * STEPS_PER_SEARCH;
}

function matchesPerRow(plan: JoinPlan, table: JoinTable, isSorted: boolean): number {
  return takesEveryMatch(plan) ? Math.min(meanChainLength(table), isSorted ? MATCHES_IN_RANGE : Infinity) : 1;
}

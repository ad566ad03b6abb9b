import { columnsOf, type Expr, literal, newColumn } from "../../expr/expr.ts";
import { BIGINT, isFloat, rangeOfType, representationOf } from "../../types/sql-type.ts";
import { estimateGroups, estimateRows, product } from "../estimate.ts";
import { costOfJoin, withCheaperBuild } from "../join-order/cost.ts";
import { isPadded, type JoinSide, takesEveryMatch } from "../join-types.ts";
import { canCombine, combined } from "../partial-results.ts";
import { type AggregateCall, type AggregatePlan, type Binding, type JoinPlan, outputOf, type Plan } from "../plan.ts";
import { becomesNull, isEqualOnlyToItself, isHarmless } from "../predicates.ts";
import { exprsOf, outputIds, passOn, usesOnly } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { statisticsIn } from "../statistics.ts";
import { PIPELINE_WORK } from "../work.ts";

/** Values below this cannot overflow a sum, so a group that the join then drops raises no error. */
const SAFE_SUMMAND = 10n ** 28n;

/** Writing a pair of rows down, and reading a column through it. */
const PAIR_COST = 2;
const CACHED_GROUPS = 50_000;

/** Estimates are rough, so the new plan must promise no more than this share of the old one's cost. */
const WORTHWHILE = 0.7;

/** It groups by the columns that the join and the aggregate need of that side. The aggregate then combines the results. */
export const pushAggregateBelowJoin: Rule = rule(
  "Groups one side of a join first, so that far fewer rows are joined.",
  (plan) => {
    if (plan.kind !== "aggregate" || plan.method || plan.input.kind !== "join") return undefined;
    const join = plan.input;
    if (!takesEveryMatch(join) || join.keys.length === 0) return undefined;
    for (const side of ["left", "right"] as const) {
      const partial = partialAggregate(plan, join, side);
      if (partial && pays(plan, join, side, partial)) return combining(plan, join, side, partial);
    }
    return undefined;
  },
);

function partialAggregate(plan: AggregatePlan, join: JoinPlan, side: JoinSide): AggregatePlan | undefined {
  const input = join[side];
  const available = outputIds(input);
  // An argument now meets the rows that the join drops, and no longer those that it pads.
  const mayMove = (arg: Expr): boolean =>
    usesOnly(arg, available) &&
    isHarmless(arg, statisticsIn(input)) &&
    (!isPadded(join, side) || becomesNull(arg, available));
  if (!plan.calls.every((call) => isDecomposable(call) && call.args.every(mayMove))) return undefined;
  const read = new Set(
    [...exprsOf(join), ...plan.groups.map(({ expr }) => expr)].flatMap((expr) => [...columnsOf(expr)]),
  );
  const keys = outputOf(input).filter(({ id }) => read.has(id));
  if (keys.length === 0 || !keys.every(({ type }) => isEqualOnlyToItself(type))) return undefined;
  const calls = plan.calls.map((call) => ({ ...call, column: newColumn(call.column.name, call.column.type) }));
  return { kind: "aggregate", input, groups: keys.map(passOn), calls, span: plan.span };
}

function isDecomposable(call: AggregateCall): boolean {
  const { fn, args } = call;
  if (!canCombine(call)) return false;
  if (fn.name !== "sum" || isFloat(fn.returns)) return true;
  return representationOf(args[0]!.type) === "exact" && rangeOfType(args[0]!.type).max < SAFE_SUMMAND;
}

/** An aggregate adds two pipelines, as its workers' groups are merged. */
function pays(plan: AggregatePlan, join: JoinPlan, side: JoinSide, partial: AggregatePlan): boolean {
  const [rows, other] = [estimateRows(join[side]), estimateRows(join[side === "left" ? "right" : "left"])];
  const above = (share: number): number =>
    costOfJoin(undefined, { rows: share * rows, joins: 0 }, { rows: other, joins: 0 }, true) +
    share * estimateRows(join) * (PAIR_COST + costOfGrouping(plan));
  return (
    2 * PIPELINE_WORK + rows * costOfGrouping(partial) + above(estimateRows(partial) / rows) < WORTHWHILE * above(1)
  );
}

/** For each row. Keys of few values index an array, and others are hashed, which is slow once the table leaves the cache. */
function costOfGrouping({ input, groups }: AggregatePlan): number {
  const sizes = groups.map(({ expr }) => {
    const column = statisticsIn(input)(expr);
    if (column?.range) return Number(column.range.max - column.range.min) + 1;
    return column?.isCounted && expr.type.id === "VARCHAR" ? column.domain : Infinity;
  });
  if (product(sizes) <= estimateRows(input)) return 1;
  return 2 + groups.length + (estimateGroups(input, groups) > CACHED_GROUPS ? 6 : 0);
}

function combining(plan: AggregatePlan, join: JoinPlan, side: JoinSide, partial: AggregatePlan): Plan {
  const wholes = partial.calls.map((call) => {
    const counted: Expr = { kind: "coalesce", args: [call.column, literal(1n, BIGINT)], type: BIGINT };
    return combined(call, call.fn.name === "count_star" && isPadded(join, side) ? counted : call.column)!;
  });
  const calls = wholes.map(({ call }) => call);
  const results = plan.calls.map(({ column }, i): Binding => ({ column, expr: wholes[i]!.result }));
  return {
    kind: "project",
    input: { ...plan, input: withCheaperBuild({ ...join, [side]: partial }), calls },
    bindings: [...plan.groups.map(({ column }) => passOn(column)), ...results],
    span: plan.span,
  };
}

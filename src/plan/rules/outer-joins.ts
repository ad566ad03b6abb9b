import { isComparison } from "../../expr/comparison.ts";
import { argsOf, type ColumnId, conjuncts, type Expr, exprKey, literal, substitute } from "../../expr/expr.ts";
import { memoised } from "../../types/collections.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import { isPadded, type JoinSide, keepsUnmatched } from "../join-types.ts";
import { type Binding, type JoinPlan, outputOf, type Plan } from "../plan.ts";
import { isCallOf, rejectsNulls } from "../predicates.ts";
import { conditionOf, definitionsOf, filtered, mapInputs, outputIds, passOn, termsOf } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { statisticsIn } from "../statistics.ts";

/**
 * Where a filter or a join drops the rows that an outer join beneath has padded with NULLs, that join need not make
 * them: a left or right join becomes an inner one, and a full join a left, right or inner one.
 */
export const makeOuterJoinInner: Rule = rule(
  "Stops an outer join padding rows with NULLs where a condition above would drop those rows.",
  (plan) => {
    let after = plan;
    if (plan.kind === "filter") after = mapInputs(plan, (input) => withoutPadding(input, plan.predicate));
    else if (plan.kind === "join" && plan.condition) after = beneathSides(plan, plan.condition, keepsUnmatched);
    return after === plan ? undefined : after;
  },
);

function isOuter({ type }: JoinPlan): boolean {
  return type === "left" || type === "right" || type === "full";
}

const hasOuterJoin = memoised((plan: Plan): boolean => {
  if (plan.kind === "join") return isOuter(plan) || hasOuterJoin(plan.left) || hasOuterJoin(plan.right);
  return (plan.kind === "filter" || plan.kind === "project") && hasOuterJoin(plan.input);
});

/** Only the rows of `plan` for which `predicate` is TRUE matter. */
function withoutPadding(plan: Plan, predicate: Expr): Plan {
  if (!hasOuterJoin(plan)) return plan;
  if (plan.kind !== "join") {
    const renamed = plan.kind === "project" ? plan.bindings.filter(({ expr }) => expr.kind === "column") : [];
    return mapInputs(plan, (input) => withoutPadding(input, substitute(predicate, definitionsOf(renamed))));
  }
  const staysPadded = (side: JoinSide): boolean =>
    isPadded(plan, side) && !rejectsNulls(predicate, outputIds(plan[side]));
  const [left, right] = [staysPadded("left"), staysPadded("right")];
  const type = !isOuter(plan) ? plan.type : left ? (right ? "full" : "right") : right ? "left" : "inner";
  return beneathSides(type === plan.type ? plan : { ...plan, type }, predicate, isPadded);
}

function beneathSides(join: JoinPlan, predicate: Expr, isSpared: (join: JoinPlan, side: JoinSide) => boolean): Plan {
  return mapInputs(join, (input) =>
    isSpared(join, input === join.left ? "left" : "right") ? input : withoutPadding(input, predicate),
  );
}

/** `a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL` keeps just the rows without a match, as no match has a NULL there. */
export const makeLeftJoinAnti: Rule = rule(
  "Makes a left join an anti join, as the filter above keeps only the rows that have no match.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "join" || plan.input.type !== "left") return undefined;
    const join = plan.input;
    const isNeverNullInMatch = (id: ColumnId): boolean =>
      outputIds(join.right).has(id) && termsOf(join.condition).some((term) => rejectsNulls(term, new Set([id])));
    const terms = conjuncts(plan.predicate);
    const test = terms.find((term) => {
      const [subject] = argsOf(term);
      return isCallOf(term, "is_null") && subject!.kind === "column" && isNeverNullInMatch(subject!.id);
    });
    if (!test) return undefined;
    const nulls = outputOf(join.right).map((column) => ({ column, expr: literal(null, column.type) }));
    return unmatched(
      join,
      nulls,
      terms.filter((term) => term !== test),
    );
  },
);

/** `x NOT IN (…)` is NULL wherever a NULL meets it. Where there are none it is an anti join, which may build either side. */
export const makeMarkJoinAnti: Rule = rule("Makes NOT IN an anti join, as neither side has a NULL.", (plan) => {
  if (plan.kind !== "filter" || plan.input.kind !== "join" || plan.input.type !== "mark") return undefined;
  const { mark, test, ...join } = plan.input;
  const terms = conjuncts(plan.predicate);
  const negation = terms.find((term) => isCallOf(term, "not") && exprKey(argsOf(term)[0]!) === exprKey(mark!));
  const statistics = statisticsIn(join.left, join.right);
  const isTwoValued = (expr: Expr): boolean =>
    isComparison(expr) && expr.args.every((arg) => statistics(arg)?.hasNulls === false);
  if (!negation || (test && !isTwoValued(test))) return undefined;
  const condition = conditionOf([...termsOf(join.condition), ...termsOf(test)]);
  return unmatched(
    { ...join, condition },
    [{ column: mark!, expr: literal(false, BOOLEAN) }],
    terms.filter((term) => term !== negation),
  );
});

/** The join's left rows that have no match, with the constants that it gave them, under the rest of the filter. */
function unmatched(join: JoinPlan, constants: readonly Binding[], terms: readonly Expr[]): Plan {
  const bindings = [...outputOf(join.left).map(passOn), ...constants];
  return filtered({ kind: "project", input: { ...join, type: "anti" }, bindings, span: join.span }, terms);
}

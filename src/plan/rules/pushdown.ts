import { canFail } from "../../expr/can-fail.ts";
import { allOf, type ColumnId, conjuncts, type Expr, isVolatile, substitute } from "../../expr/expr.ts";
import { outputOf, type Plan } from "../plan.ts";
import { canFailOn, isEqualOnlyToItself, sizeOf } from "../predicates.ts";
import { definitionsOf, filtered, termsOf, usesOnly, withoutRepeats } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { simplify } from "../simplify.ts";
import { statisticsIn } from "../statistics.ts";

/** Nested projections such as `a + a AS a` double a predicate at each level, so a term may grow only to this size. */
const MAX_TERMS_INLINED = 100;
const MAX_TERMS_COPIED = 100_000;

/**
 * Sorts a predicate's terms by where `placeOf` would put them, keeping their order. A term that can fail moves only if
 * every earlier term went the same way: `10 // x > 1` must not get ahead of `x <> 0`.
 */
export function route<Place extends string>(
  terms: readonly Expr[],
  placeOf: (term: Expr) => Place | "here",
  mayFail: (term: Expr) => boolean = canFail,
): (place: Place | "here") => Expr[] {
  const routed = new Map<Place | "here", Expr[]>();
  for (const term of terms) {
    const wanted = isVolatile(term) ? "here" : placeOf(term);
    const overtakes = routed.size > (routed.has(wanted) ? 1 : 0);
    const place = overtakes && mayFail(term) ? "here" : wanted;
    if (!routed.get(place)?.push(term)) routed.set(place, [term]);
  }
  return (place) => routed.get(place) ?? [];
}

export const mergeFilters: Rule = rule(
  "Merges filters that follow one another, so that their terms move together.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "filter") return undefined;
    const merged = filtered(
      plan.input.input,
      withoutRepeats([...conjuncts(plan.input.predicate), ...conjuncts(plan.predicate)]),
    );
    return mergeFilters(merged) ?? merged;
  },
);

export const pushFilterIntoScan: Rule = rule(
  "Hands a filter to the scan, which skips runs of rows whose minimum and maximum rule them out.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "scan") return undefined;
    const at = route(conjuncts(plan.predicate), () => "below");
    if (at("below").length === 0) return undefined;
    return filtered(
      { ...plan.input, filter: allOf(withoutRepeats([...termsOf(plan.input.filter), ...at("below")])) },
      at("here"),
    );
  },
);

export const pushFilterThroughProject: Rule = rule(
  "Filters before a projection, so that nothing is computed for rows that are dropped.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "project") return undefined;
    return pushBeneath(plan.predicate, plan.input, definitionsOf(plan.input.bindings));
  },
);

/** Only terms on the groups move. With no groups none does, as the one row comes out even when none goes in. */
export const pushFilterThroughAggregate: Rule = rule(
  "Filters on the group keys before grouping, so that unwanted groups are never made.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "aggregate" || plan.input.groups.length === 0) return undefined;
    const groups = plan.input.groups.filter(({ expr }) => isEqualOnlyToItself(expr.type));
    return pushBeneath(plan.predicate, plan.input, definitionsOf(groups));
  },
);

export const pushFilterThroughSort: Rule = rule("Filters before sorting, so that fewer rows are sorted.", (plan) => {
  if (plan.kind !== "filter" || plan.input.kind !== "sort" || plan.input.top !== undefined) return undefined;
  return { ...plan.input, input: { ...plan, input: plan.input.input } };
});

export const pushFilterThroughUnion: Rule = rule("Copies a filter into each input of a union.", (plan) => {
  if (plan.kind !== "filter" || plan.input.kind !== "union") return undefined;
  const { columns, inputs } = plan.input;
  if (sizeOf(plan.predicate) * inputs.length > MAX_TERMS_COPIED) return undefined;
  const filterInput = (input: Plan): Plan => {
    const renaming = new Map(outputOf(input).map((column, i) => [columns[i]!.id, column]));
    return { ...plan, input, predicate: substitute(plan.predicate, renaming) };
  };
  return { ...plan.input, inputs: inputs.map(filterInput) };
});

function pushBeneath(
  predicate: Expr,
  node: Extract<Plan, { input: Plan }>,
  definitions: ReadonlyMap<ColumnId, Expr>,
): Plan | undefined {
  const inlined = (term: Expr): Expr => substitute(term, definitions);
  const fits = (term: Expr): boolean => {
    const most = Math.max(sizeOf(term), MAX_TERMS_INLINED);
    return sizeOf(inlined(term), most) <= most;
  };
  const at = route(
    conjuncts(predicate),
    (term) => (usesOnly(term, definitions) && fits(term) && !isVolatile(inlined(term)) ? "below" : "here"),
    (term) => canFailOn(inlined(term), statisticsIn(node.input)),
  );
  if (at("below").length === 0) return undefined;
  const below = conjuncts(simplify(inlined(allOf(at("below")))));
  return filtered({ ...node, input: filtered(node.input, below) }, at("here"));
}

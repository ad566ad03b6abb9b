import { type Comparator, comparisonWithLiteral, isComparison, MIRRORED } from "../../expr/comparison.ts";
import {
  allOf,
  argsOf,
  type ColumnId,
  type ColumnRef,
  conjuncts,
  type Expr,
  exprKey,
  substitute,
} from "../../expr/expr.ts";
import { memoised } from "../../types/collections.ts";
import { type JoinSide, keepsUnmatched } from "../join-types.ts";
import { type Binding, type JoinPlan, type Plan, shownInputs } from "../plan.ts";
import { isCallOf, isHarmless, termsByColumn } from "../predicates.ts";
import { conditionOf, filtered, outputIds, termsOf, usesOnly, withoutRepeats } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { statisticsIn } from "../statistics.ts";
import { anyOf, callOf } from "../subqueries/build.ts";

/** `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` implies `a.x = 1 OR a.x = 3`, which can filter `a` before the join. */
export const inferFiltersFromOr: Rule = rule(
  "Finds what every branch of an OR asks of one side of a join, and filters that side by it first.",
  (plan) => {
    if (plan.kind !== "join") return undefined;
    const disjunctions = termsOf(plan.condition).filter((term) => term.kind === "or");
    return withImplied(plan, (side) => disjunctions.flatMap((term) => impliedByOr(term, plan[side]) ?? []));
  },
);

/** `a.k = b.k AND a.k IN (1, 2)` implies `b.k IN (1, 2)`, and `a.x < b.y AND b.y <= 5` implies `a.x < 5`. */
export const inferFiltersAcrossJoin: Rule = rule(
  "Carries a comparison with a constant over to the column that a join compares it with.",
  (plan) => {
    if (plan.kind !== "join") return undefined;
    return withImplied(plan, (side) =>
      [...factsAcross(plan, side)].flatMap(([id, facts]) => without(facts, factsIn(plan[side]).get(id) ?? [])),
    );
  },
);

/** A side whose rows come out even without a match is left alone. */
function withImplied(join: JoinPlan, impliedOn: (side: JoinSide) => readonly Expr[]): Plan | undefined {
  const narrowed = (side: JoinSide): Plan => filtered(join[side], keepsUnmatched(join, side) ? [] : impliedOn(side));
  const [left, right] = [narrowed("left"), narrowed("right")];
  return left === join.left && right === join.right ? undefined : { ...join, left, right };
}

function impliedByOr(disjunction: Expr, side: Plan): Expr | undefined {
  const columns = outputIds(side);
  if (usesOnly(disjunction, columns)) return undefined;
  const branches = argsOf(disjunction).map((branch) =>
    conjuncts(branch).filter((term) => usesOnly(term, columns) && isHarmless(term, statisticsIn(side))),
  );
  if (branches.some((terms) => terms.length === 0)) return undefined;
  return { ...anyOf(branches.map(allOf)), span: disjunction.span };
}

/** Comparisons with constants, by their column. Each holds wherever its column is not NULL. */
type Facts = ReadonlyMap<ColumnId, readonly Expr[]>;

const NO_FACTS: Facts = new Map();

/** What the join's condition makes of the facts about the other side. */
function factsAcross(join: JoinPlan, side: JoinSide): Facts {
  const known = factsIn(join[side === "left" ? "right" : "left"]);
  if (known.size === 0) return NO_FACTS;
  const carried = termsOf(join.condition).flatMap((term) => {
    const [a, b] = argsOf(term);
    if (!isComparison(term) || term.fn.name === "!=" || a!.kind !== "column" || b!.kind !== "column") return [];
    const written = term.fn.name as Comparator;
    const [column, comparator, other] = outputIds(join[side]).has(a!.id)
      ? [a!, written, b!]
      : [b!, MIRRORED[written], a!];
    const facts = outputIds(join[side]).has(column.id) ? (known.get(other.id) ?? []) : [];
    return facts.flatMap((fact) => carriedOver(fact, column, comparator, other) ?? []);
  });
  return stated(conditionOf(carried));
}

/** Given that `column comparator other` holds. */
function carriedOver(fact: Expr, column: ColumnRef, comparator: Comparator, other: ColumnRef): Expr | undefined {
  if (comparator === "=") return substitute(fact, new Map([[other.id, column]]));
  const bound = comparisonWithLiteral(fact);
  if (!bound || (bound.comparator !== "=" && bound.comparator[0] !== comparator[0])) return undefined;
  const isStrict = bound.comparator === "<" || bound.comparator === ">";
  return { ...callOf(isStrict ? bound.comparator : comparator, column, bound.value), span: fact.span };
}

const factsIn: (plan: Plan) => Facts = memoised((plan: Plan): Facts => {
  switch (plan.kind) {
    case "scan":
      return stated(plan.filter);
    case "filter":
      return merged([factsIn(plan.input), stated(plan.predicate)]);
    case "project":
      return renamed(factsIn(plan.input), plan.bindings);
    case "aggregate":
      return renamed(factsIn(plan.input), plan.groups);
    case "join": {
      const sides = (["left", "right"] as const).filter((side) => shownInputs(plan).includes(plan[side]));
      return merged(
        sides.flatMap((side) => [factsIn(plan[side]), keepsUnmatched(plan, side) ? NO_FACTS : factsAcross(plan, side)]),
      );
    }
    case "sort":
    case "limit":
    case "window":
      return factsIn(plan.input);
    default:
      return NO_FACTS;
  }
});

function stated(predicate: Expr | undefined): Facts {
  const facts = conditionOf(termsOf(predicate).filter(isFact));
  return facts ? termsByColumn(facts) : NO_FACTS;
}

function merged(all: readonly Facts[]): Facts {
  const [first = NO_FACTS, ...others] = all.filter(({ size }) => size > 0);
  if (others.length === 0) return first;
  const facts = new Map(first);
  for (const other of others)
    for (const [id, more] of other) facts.set(id, withoutRepeats([...(facts.get(id) ?? []), ...more]));
  return facts;
}

function renamed(facts: Facts, bindings: readonly Binding[]): Facts {
  const result = new Map<ColumnId, readonly Expr[]>();
  for (const { column, expr } of bindings) {
    if (expr.kind !== "column" || !facts.has(expr.id)) continue;
    result.set(
      column.id,
      facts.get(expr.id)!.map((fact) => substitute(fact, new Map([[expr.id, column]]))),
    );
  }
  return result;
}

function isFact(term: Expr): boolean {
  if (term.kind === "and" || term.kind === "or") return term.args.every(isFact);
  if (!isCallOf(term, "in")) return comparisonWithLiteral(term)?.subject.kind === "column";
  return argsOf(term).every(({ kind }, i) => kind === (i === 0 ? "column" : "literal"));
}

/** Each of `facts` once, unless it is among the `known`. */
function without(facts: readonly Expr[], known: readonly Expr[]): readonly Expr[] {
  const byKey = new Map(facts.map((fact) => [exprKey(fact), fact]));
  for (const fact of known) byKey.delete(exprKey(fact));
  return [...byKey.values()];
}

import { allOf, type Expr, literal, mapArgs, newColumn, substitute } from "../../../expr/expr.ts";
import { inequalityFinder, type JoinSide, keepsUnmatched } from "../../../plan/join-types.ts";
import { type JoinPlan, type JoinType, outputOf, type Plan, type Query } from "../../../plan/plan.ts";
import { filtered, outputIds, termsOf } from "../../../plan/rewrite.ts";
import { readShared } from "../../../plan/shared.ts";
import { callOf, extended, joinOf } from "../../../plan/subqueries/build.ts";
import { isCorrelated } from "../../../plan/subqueries/correlation.ts";
import { lateralJoin } from "../../../plan/subqueries/joins.ts";
import { numberRows } from "../../../plan/window.ts";
import { invalidQuery, type Span, unsupported } from "../../../types/diagnostic.ts";
import { BOOLEAN } from "../../../types/sql-type.ts";
import type { JoinedTable } from "../ast.ts";
import type { Environment } from "./environment.ts";
import { bindCondition, bindExpression, type Clause } from "./expressions/expression.ts";
import type { Source } from "./from.ts";
import { Scope } from "./scope.ts";
import { Subqueries } from "./subqueries.ts";
import { bindUsing } from "./using.ts";

/** A join's inputs, and the terms of its condition. */
interface JoinParts {
  readonly left: Plan;
  readonly right: Plan;
  readonly terms: readonly Expr[];
}

/** The condition is left whole: the optimiser finds the keys in it. */
export async function joinSources(
  node: JoinedTable,
  left: Source,
  right: Source,
  environment: Environment,
): Promise<Source> {
  const { type, constraint, span } = node;
  if (type !== "inner" && type !== "left" && isCorrelated(right.plan, left.plan))
    throw invalidQuery(
      `The right side of a ${type.toUpperCase()} JOIN cannot read the columns of its left side.`,
      span,
    );
  const both: Clause = {
    name: "a join's condition",
    environment,
    scope: new Scope([...left.scope.entries, ...right.scope.entries]),
  };
  const subqueries = await Subqueries.bind(constraint, both);
  const clause = { ...both, subqueries };
  if (constraint.kind === "positional") return { plan: joinPositional(left.plan, right.plan, span), scope: both.scope };
  if (constraint.kind === "nearest") {
    const nearest = subqueries.joinTo(right.plan);
    const score = nearest.resolve(bindExpression(constraint.score, clause).expr);
    const best = bestRows(nearest.plan(), score, constraint.by === "similarity", constraint.count, span);
    return { plan: lateralJoin(type, left.plan, best, [], span), scope: both.scope };
  }

  const using =
    constraint.kind === "using" || constraint.kind === "natural" ? bindUsing(node, left.scope, right.scope) : undefined;
  const terms =
    using?.terms ?? termsOf(constraint.kind === "on" ? bindCondition(constraint.condition, clause) : undefined);
  const parts = withSubqueriesOnSides(node, { left: left.plan, right: right.plan, terms }, subqueries);
  const plan = node.isAsof ? joinAsof(node, parts, subqueries) : join(node, parts, subqueries);
  if (type === "semi" || type === "anti") return { plan, scope: left.scope };
  return { plan: using?.merged.length ? extended(plan, using.merged, span) : plan, scope: using?.scope ?? both.scope };
}

/** Joins to each input the subqueries that read none of the other's columns. Those that read both stay in the terms. */
function withSubqueriesOnSides(node: JoinedTable, parts: JoinParts, subqueries: Subqueries): JoinParts {
  const inputs = { left: parts.left, right: parts.right };
  const reads = (expr: Expr, side: JoinSide): boolean =>
    subqueries.columnsReadBy(expr).some(({ id }) => outputIds(parts[side]).has(id));
  const onlySide = (expr: Expr): JoinSide | undefined =>
    !reads(expr, "left") ? "right" : reads(expr, "right") ? undefined : "left";
  const place = (expr: Expr): Expr => {
    const side = subqueries.isPlaceholder(expr) ? onlySide(expr) : undefined;
    if (!side) return mapArgs(expr, place);
    const joins = subqueries.joinTo(inputs[side]);
    const value = joins.resolve(expr);
    inputs[side] = joins.plan();
    return value;
  };
  const terms = parts.terms.flatMap((term) => {
    if (!subqueries.occurIn(term)) return term;
    const side = onlySide(term);
    if (!side || keepsUnmatched(node, side)) return place(term);
    inputs[side] = subqueries.filter(inputs[side], term);
    return [];
  });
  return { ...inputs, terms };
}

function join({ type, span }: JoinedTable, parts: JoinParts, subqueries: Subqueries): Plan {
  const { terms } = parts;
  const [left, right] = type === "right" ? [parts.right, parts.left] : [parts.left, parts.right];
  const planned = type === "right" ? "left" : type;
  if (!terms.some((term) => subqueries.occurIn(term))) return lateralJoin(planned, left, right, terms, span);
  if (type === "inner") return subqueries.filter(lateralJoin(type, left, right, [], span), allOf(terms));
  // A subquery that reads both sides is tested on the right rows, for each left row.
  const lateral = (kind: JoinType, rows: Plan, rename = (expr: Expr): Expr => expr): Plan =>
    lateralJoin(kind, left, subqueries.filter(rows, allOf(terms.map(rename)), rename), [], span);
  return type === "full"
    ? rightOrFullFromLeftJoin(type, right, (rows, rename) => lateral("left", rows, rename), span)
    : lateral(planned, right);
}

/** Of the right rows that meet the condition, each left row takes the one that comes nearest in its one inequality. */
function joinAsof(node: JoinedTable, parts: JoinParts, subqueries: Subqueries): Plan {
  const { type, span } = node;
  const { left, right, terms } = parts;
  if (terms.some((term) => subqueries.occurIn(term)))
    throw unsupported("A subquery that reads both sides of an ASOF JOIN", span);
  const [bound, another] = terms.flatMap((term) => inequalityFinder(parts)(term) ?? []);
  if (!bound || another)
    throw invalidQuery("An ASOF JOIN needs exactly one inequality between its sides.", another?.term.span ?? span);
  if (type === "semi" || type === "anti") return join(node, parts, subqueries);
  const takeNearest = (rows: Plan, rename = (expr: Expr): Expr => expr): JoinPlan => ({
    ...lateralJoin("single", left, rows, terms.map(rename), span),
    nearest: { expr: rename(bound.right), descending: bound.comparison.startsWith("l"), nullsFirst: false },
  });
  if (type === "right" || type === "full") return rightOrFullFromLeftJoin(type, right, takeNearest, span);
  if (type === "left") return takeNearest(right);
  const found = newColumn("found", BOOLEAN);
  return filtered(takeNearest(extended(right, [{ column: found, expr: literal(true, BOOLEAN) }], span)), [found]);
}

/** Makes a right or full join of what can only be a left one: that finds the right rows' numbers, which are then joined. */
function rightOrFullFromLeftJoin(
  type: "right" | "full",
  right: Plan,
  leftJoin: (rows: Plan, rename: (expr: Expr) => Expr) => Plan,
  span: Span,
): Plan {
  const { plan: definition, number } = numberRows(right, [], [], span);
  const table = { name: "numbered rows" };
  const columns = outputOf(definition);
  const [kept, tried] = [columns, undefined].map((as) =>
    readShared(table, { plan: definition, columns }, span, as),
  ) as [Query, Query];
  const renaming = new Map(columns.map(({ id }, i) => [id, tried.columns[i]!]));
  const pairs = leftJoin(tried.plan, (expr) => substitute(expr, renaming));
  const input = joinOf(
    type === "right" ? "left" : type,
    kept.plan,
    pairs,
    [callOf("=", number, renaming.get(number.id)!)],
    span,
  );
  return { kind: "with", table, definition, input, isDemanded: true, span };
}

/** Pairs the rows by their numbers. Whichever input is built, they come out in order. */
function joinPositional(left: Plan, right: Plan, span: Span): Plan {
  if (isCorrelated(right, left)) throw unsupported("A POSITIONAL JOIN whose right side reads its left", span);
  const ours = numberRows(left, [], [], span);
  const theirs = numberRows(right, [], [], span);
  return joinOf("full", ours.plan, theirs.plan, [callOf("=", ours.number, theirs.number)], span);
}

function bestRows(rows: Plan, score: Expr, descending: boolean, limit: number, span: Span): Plan {
  const column = newColumn("score", score.type);
  const input = filtered(extended(rows, [{ column, expr: score }], span), [callOf("is_not_null", column)]);
  const sorted: Plan = { kind: "sort", input, keys: [{ expr: column, descending, nullsFirst: false }], span };
  return { kind: "limit", input: sorted, limit, offset: 0, span };
}

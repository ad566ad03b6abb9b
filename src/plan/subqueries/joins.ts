import { allOf, type Expr, literal, mapArgs, newColumn } from "../../expr/expr.ts";
import { AT_MOST_ONE_ROW } from "../../functions/aggregate/at-most-one-row.ts";
import type { Span } from "../../types/diagnostic.ts";
import { BIGINT, BOOLEAN } from "../../types/sql-type.ts";
import { inequalityFinder } from "../join-types.ts";
import type { JoinPlan, JoinType, Plan, Query } from "../plan.ts";
import { definitionsOf, filtered } from "../rewrite.ts";
import { aggregateOf, anyOf, callOf, isUnit, joinOf } from "./build.ts";
import { callsVolatile, isCorrelated, outerColumnsOf } from "./correlation.ts";

/** The outer rows, one for one, with the columns that a subquery's `value` is computed from. */
export interface Joined {
  readonly plan: Plan;
  readonly value: Expr;
}

/** A join whose right input may read the columns of its left. */
export function lateralJoin(type: JoinType, left: Plan, right: Plan, terms: readonly Expr[], span: Span): JoinPlan {
  const join = joinOf(type, left, right, terms, span);
  return isCorrelated(right, left) ? { ...join, isDependent: true } : join;
}

/** A semi, anti or mark join on whether the subquery has a row. */
export function joinExists(type: JoinType, input: Plan, subquery: Plan, span: Span): JoinPlan {
  let rows = subquery;
  while (
    rows.kind === "project" ||
    rows.kind === "sort" ||
    (rows.kind === "limit" && rows.limit > 0 && rows.offset === 0)
  )
    rows = rows.input;
  return lateralJoin(type, input, outerColumnsOf(rows).size > 0 ? rows : firstRows(rows, 1, span), [], span);
}

/** Keeps the rows for which `test` holds with a row of the subquery. */
export function filterByAny(input: Plan, subquery: Plan, test: Expr, span: Span): Plan {
  const decided = byExtreme(input, subquery, test, span);
  return decided
    ? filtered(decided.plan, [decided.holds])
    : lateralJoin("semi", input, unsorted(subquery), [test], span);
}

/** TRUE if `test` holds with a row of the subquery. Otherwise NULL if it is NULL with one. */
export function joinAny(input: Plan, subquery: Plan, test: Expr, span: Span): Joined {
  return (
    byExtreme(input, subquery, test, span) ??
    withMark({ ...lateralJoin("mark", input, unsorted(subquery), [], span), test }, "any")
  );
}

function unsorted(plan: Plan): Plan {
  return plan.kind === "sort" ? plan.input : plan;
}

export function withMark(join: JoinPlan, name: string): Joined {
  const mark = newColumn(name, BOOLEAN);
  return { plan: { ...join, mark }, value: mark };
}

/** `x < ANY (…)` is decided by the greatest value, and by whether there is a NULL. */
function byExtreme(input: Plan, rows: Plan, test: Expr, span: Span): (Joined & { holds: Expr }) | undefined {
  const bound = outerColumnsOf(rows).size === 0 ? inequalityFinder({ left: input, right: rows })(test) : undefined;
  if (!bound) return undefined;
  const extreme = aggregateOf(bound.comparison.startsWith("g") ? "max" : "min", bound.right);
  const [all, present] = [aggregateOf("count_star"), aggregateOf("count", bound.right)];
  const summary: Plan = { kind: "aggregate", input: unsorted(rows), groups: [], calls: [extreme, all, present], span };
  const holds = mapArgs(test, (arg) => (arg === bound.right ? extreme.column : arg));
  const unknownIfNulls = allOf([callOf(">", all.column, present.column), literal(null, BOOLEAN)]);
  const value = allOf([callOf(">", all.column, literal(0n, BIGINT)), anyOf([holds, unknownIfNulls])]);
  return { plan: joinOf("inner", input, summary, [], span), value, holds };
}

/** The subquery's one value, or NULL if it has no row. */
export function joinScalar(input: Plan, { plan, columns }: Query, span: Span): Joined {
  const column = columns[0]!;
  const isConstant = outerColumnsOf(plan).size === 0;
  const rows = rowCountOf(plan);
  if (rows === "one") {
    // Without a projection between them, the optimiser can order this join among the others.
    const isInlined = plan.kind === "project" && !callsVolatile(plan) && (!isConstant || isUnit(plan.input));
    const [right, value] = isInlined ? [plan.input, definitionsOf(plan.bindings).get(column.id)!] : [plan, column];
    return { plan: isUnit(right) ? input : lateralJoin("inner", input, right, [], span), value };
  }
  if (isConstant) {
    const [count, only] = [aggregateOf("count_star"), aggregateOf("any_value", column)];
    const summary: Plan = {
      kind: "aggregate",
      input: firstRows(plan, 2, span),
      groups: [],
      calls: [count, only],
      span,
    };
    const expr = unlessSeveral(callOf(">", count.column, literal(1n, BIGINT)), only.column, span);
    const value = newColumn(column.name, column.type);
    return {
      plan: joinOf(
        "inner",
        input,
        { kind: "project", input: summary, bindings: [{ column: value, expr }], span },
        [],
        span,
      ),
      value,
    };
  }
  const join = lateralJoin("single", input, plan, [], span);
  if (rows === "at most one") return { plan: join, value: column };
  const several = withMark(join, "several");
  return { plan: several.plan, value: unlessSeveral(several.value, column, span) };
}

function rowCountOf(plan: Plan): "one" | "at most one" | undefined {
  if (plan.kind === "project" || plan.kind === "sort" || plan.kind === "with") return rowCountOf(plan.input);
  if (plan.kind === "aggregate" ? plan.groups.length === 0 : plan.kind === "values" && plan.rows.length === 1)
    return "one";
  if (plan.kind !== "filter" && plan.kind !== "limit") return undefined;
  return (plan.kind === "limit" && plan.limit <= 1) || rowCountOf(plan.input) ? "at most one" : undefined;
}

function unlessSeveral(several: Expr, value: Expr, span: Span): Expr {
  const check: Expr = { kind: "call", fn: AT_MOST_ONE_ROW, args: [several], type: BOOLEAN, span };
  return { kind: "case", args: [check, value, literal(null, value.type)], type: value.type };
}

function firstRows(input: Plan, limit: number, span: Span): Plan {
  return { kind: "limit", input, limit, offset: 0, span };
}

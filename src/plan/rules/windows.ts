import { comparisonWithLiteral } from "../../expr/comparison.ts";
import {
  argsOf,
  type ColumnRef,
  conjuncts,
  type Expr,
  exprKey,
  isVolatile,
  literal,
  newColumn,
  substitute,
} from "../../expr/expr.ts";
import { printExpr } from "../../expr/print.ts";
import { BIGINT, BOOLEAN } from "../../types/sql-type.ts";
import { estimateGroups, estimateRows } from "../estimate.ts";
import { type AggregateCall, type Binding, outputOf, type Plan } from "../plan.ts";
import { isEqualOnlyToItself } from "../predicates.ts";
import { exprsOf, filtered, mapExprs } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { readShared } from "../shared.ts";
import { aggregateOf, callOf, extended, joinOf } from "../subqueries/build.ts";
import { comparedArgs, coversPartition, isAggregateCall, servesOrder, type WindowPlan } from "../window.ts";
import { route } from "./pushdown.ts";

/** Grouping beats sorting from this many rows, if a partition has this many for each that is wanted of it. */
const MIN_ROWS = 10_000;
const MIN_PARTITION_ROWS = 4;
const MAX_FIRST_ROWS = 1000;

/** A term that the partition keys decide keeps or drops whole partitions, and so changes no other row's results. */
export const pushFilterThroughWindow: Rule = rule(
  "Filters on the partition keys before a window, so that unwanted partitions are not sorted.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "window") return undefined;
    const keys = new Set(plan.input.partition.filter(({ type }) => isEqualOnlyToItself(type)).map(exprKey));
    const isDecided = (expr: Expr): boolean =>
      keys.has(exprKey(expr)) || (expr.kind !== "column" && argsOf(expr).every(isDecided));
    const at = route(conjuncts(plan.predicate), (term) => (isDecided(term) ? "below" : "here"));
    if (at("below").length === 0) return undefined;
    return filtered({ ...plan.input, input: filtered(plan.input.input, at("below")) }, at("here"));
  },
);

/** `sum(x) OVER (PARTITION BY g)` is a sum for each `g`, joined to the rows. */
export const groupWholePartitions: Rule = rule(
  "Computes a window's aggregates of whole partitions by grouping and joining, with no sort.",
  (plan) => {
    if (plan.kind !== "window" || plan.order.length > 0) return undefined;
    const calls = plan.calls
      .filter(isAggregateCall)
      .filter(
        (call) =>
          coversPartition(plan, call.frame) && (!call.distinct || comparedArgs(call).length === call.args.length),
      );
    if (calls.length < plan.calls.length || !isWorthGrouping(plan, 1)) return undefined;
    const aggregates = calls.map(({ column, fn, args, distinct = false, span }) => ({
      column,
      fn,
      args,
      distinct,
      span,
    }));
    return joinedToGroups(plan, aggregates, []);
  },
);

/**
 * Where only each partition's first n rows are wanted, grouping finds the nth value of the first sort key, and the rows
 * past it are dropped before the sort. All that sorted before a row that stays stays too, so its rank is unchanged.
 */
export const sortOnlyTheFirstRanks: Rule = rule(
  "Finds by grouping how far each partition's first rows reach, and drops the rest before a window sorts them.",
  (plan) => {
    if (plan.kind !== "filter" || plan.input.kind !== "window") return undefined;
    const window = plan.input;
    const isRanking = window.calls.every(
      ({ fn, order }) => /^(row_number|(dense_)?rank)$/.test(fn.name) && !order.length,
    );
    const wanted = Math.min(...conjuncts(plan.predicate).map((term) => rowsWanted(term, window)));
    if (!isRanking || wanted < 1 || wanted > MAX_FIRST_ROWS || !isWorthGrouping(window, wanted)) return undefined;

    const partitionKeys = new Set(window.partition.map(exprKey));
    const key = window.order.find(({ expr }) => !partitionKeys.has(exprKey(expr)));
    if (!key) {
      const wantsOneRow =
        wanted === 1 && partitionKeys.size > 0 && window.calls.every(({ fn }) => fn.name === "row_number");
      return wantsOneRow ? { ...plan, input: firstRows(window) } : undefined;
    }
    const n = literal(BigInt(wanted), BIGINT);
    const best = aggregateOf(key.descending ? "max" : "min", key.expr, ...(wanted > 1 ? [n] : []));
    const last = wanted > 1 ? newColumn("last", key.expr.type) : best.column;
    const derived = wanted > 1 ? [{ column: last, expr: callOf("list_extract", best.column, n) }] : [];
    // A NULL key may sort first, and a partition with too few values has no last one.
    const isEarly = callOf(key.descending ? ">=" : "<=", key.expr, last);
    const mayBeEarly: Expr = { kind: "coalesce", args: [isEarly, literal(true, BOOLEAN)], type: BOOLEAN };
    return {
      ...plan,
      input: { ...window, input: joinedToGroups(window, [best], [mayBeEarly], derived) },
    };
  },
);

/** The n for which a term rejects all but each partition's first n rows and their peers. */
function rowsWanted(term: Expr, { calls }: WindowPlan): number {
  const { subject, comparator, value } = comparisonWithLiteral(term) ?? {};
  const call = subject?.kind === "column" ? calls.find(({ column }) => column.id === subject.id) : undefined;
  if (!call || typeof value!.value !== "bigint" || !["=", "<", "<="].includes(comparator!)) return Infinity;
  const last = Number(value!.value) - Number(comparator === "<");
  return call.fn.name === "dense_rank" && last > 1 ? Infinity : last;
}

function isWorthGrouping(window: WindowPlan, wanted: number): boolean {
  const { input } = window;
  if (exprsOf(window).some(isVolatile) || (input.kind === "window" && servesOrder(input, window))) return false;
  const least = MIN_PARTITION_ROWS * wanted * estimateGroups(input, groupsOf(window));
  return estimateRows(input) >= Math.max(MIN_ROWS, least);
}

function groupsOf({ partition }: WindowPlan): Binding[] {
  return partition.map((expr) => ({ column: newColumn(printExpr(expr), expr.type), expr }));
}

/** The window's input, each row with some aggregates of its partition and what is `derived` from them, where `terms` hold. */
function joinedToGroups(
  window: WindowPlan,
  calls: readonly AggregateCall[],
  terms: readonly Expr[],
  derived: readonly Binding[] = [],
): Plan {
  const { input: definition, span } = window;
  const table = { name: "window rows" };
  const query = { plan: definition, columns: outputOf(definition) };
  const [rows, again] = [readShared(table, query, span, query.columns), readShared(table, query, span)];
  const renaming = new Map(query.columns.map(({ id }, i): [number, ColumnRef] => [id, again.columns[i]!]));
  const groups = groupsOf(window);
  const grouped = mapExprs({ kind: "aggregate", input: again.plan, groups, calls, span }, (expr) =>
    substitute(expr, renaming),
  );
  const matches = groups.map(({ column, expr }) => callOf("is_not_distinct_from", expr, column));
  return {
    kind: "with",
    table,
    definition,
    input: joinOf(
      "inner",
      rows.plan,
      derived.length > 0 ? extended(grouped, derived, span) : grouped,
      [...matches, ...terms],
      span!,
    ),
    span,
  };
}

/** The first row of each partition, where its number is 1. */
function firstRows(window: WindowPlan): Plan {
  const { input, span } = window;
  const firsts = outputOf(input).map((column) => aggregateOf("first", column));
  const grouped: Plan = { kind: "aggregate", input, groups: groupsOf(window), calls: firsts, span };
  const bindings = [
    ...outputOf(input).map((column, i) => ({ column, expr: firsts[i]!.column })),
    ...window.calls.map(({ column }) => ({ column, expr: literal(1n, BIGINT) })),
  ];
  return { kind: "project", input: grouped, bindings, span };
}

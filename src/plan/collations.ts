import { collationKey, hasCollation, sharedCollation } from "../expr/collation.ts";
import { type Expr, mapArgs, newColumn, someExpr } from "../expr/expr.ts";
import { resolveAggregate } from "../functions/resolve.ts";
import { unsupported } from "../types/diagnostic.ts";
import {
  type AggregateCall,
  type AggregatePlan,
  type Binding,
  type JoinPlan,
  outputOf,
  type Plan,
  type SortKey,
} from "./plan.ts";
import { exprsOf, passOn } from "./rewrite.ts";
import { type Rule, rule } from "./rule.ts";
import { isAggregateCall } from "./window.ts";

/** Aggregates that never compare their arguments. */
const CARRIES = /^(count|first|last|any_value|list|string_agg)$/;

function isCollated({ type }: Pick<Expr, "type">): boolean {
  return hasCollation(type);
}

function sortKeys(keys: readonly SortKey[]): SortKey[] {
  return keys.map((key) => ({ ...key, expr: collationKey(key.expr) }));
}

function aggregateCall(name: string, { column }: Pick<Binding, "column">, args: readonly Expr[]): AggregateCall {
  return { column, fn: resolveAggregate(name, args), args, distinct: false };
}

function collatedCall(call: AggregateCall): AggregateCall {
  const { fn, args, distinct, span } = call;
  if (!args.some(isCollated)) return call;
  if (/^(count|approx_count_distinct)$/.test(fn.name)) return { ...call, args: args.map((arg) => collationKey(arg)) };
  if (/^m(in|ax)$/.test(fn.name) && args.length === 1)
    return aggregateCall(`arg_${fn.name}`, call, [args[0]!, collationKey(args[0]!)]);
  if (CARRIES.test(fn.name) && !distinct && !args.slice(1).some(isCollated)) return call;
  throw unsupported(`This use of ${fn.name} with a collation`, span);
}

/** Groups by the keys, and shows for each group the first string that it has. */
function collatedAggregate(plan: AggregatePlan): Plan {
  const groups = plan.groups.map((group) => {
    const expr = collationKey(group.expr);
    return expr === group.expr ? group : { column: newColumn(group.column.name, expr.type), expr };
  });
  const shown = plan.groups
    .filter(({ expr }) => isCollated(expr))
    .map((group) => aggregateCall("first", group, [group.expr]));
  const input = { ...plan, groups, calls: [...plan.calls.map(collatedCall), ...shown] };
  return { kind: "project", input, bindings: outputOf(plan).map(passOn) };
}

function keysOf(exprs: readonly Expr[]): Expr[] {
  const collation = sharedCollation(exprs.map(({ type }) => type));
  return exprs.map((expr) => collationKey(expr, collation));
}

/** A set operation's join has comparisons that nobody wrote, which the binder has not seen to. */
function collatedJoin(plan: JoinPlan): Plan {
  const collated = (expr: Expr): Expr =>
    expr.kind === "call" && expr.fn.name === "is_not_distinct_from"
      ? { ...expr, args: keysOf(expr.args) }
      : mapArgs(expr, collated);
  const keys = plan.keys.map((key) => {
    const [left, right] = keysOf([key.left, key.right]);
    return { ...key, left: left!, right: right! };
  });
  return { ...plan, keys, condition: plan.condition && collated(plan.condition) };
}

export const applyCollations: Rule = rule(
  "Sorts, groups and matches strings that have a collation by the keys that it gives them.",
  (plan) => {
    switch (plan.kind) {
      case "sort":
        return plan.keys.some(({ expr }) => isCollated(expr)) ? { ...plan, keys: sortKeys(plan.keys) } : undefined;
      case "join":
        return exprsOf(plan).some((expr) => someExpr(expr, isCollated)) ? collatedJoin(plan) : undefined;
      case "aggregate":
        return [...plan.groups.map(({ expr }) => expr), ...plan.calls.flatMap(({ args }) => args)].some(isCollated)
          ? collatedAggregate(plan)
          : undefined;
      case "window": {
        const calls = plan.calls.map((call) => {
          const compares = call.distinct || (isAggregateCall(call) && !CARRIES.test(call.fn.name));
          if (compares && call.args.some(isCollated))
            throw unsupported(`A window's ${call.fn.name} with a collation`, call.span);
          return { ...call, order: sortKeys(call.order) };
        });
        if (!exprsOf(plan).some(isCollated)) return undefined;
        return {
          ...plan,
          partition: plan.partition.map((expr) => collationKey(expr)),
          order: sortKeys(plan.order),
          calls,
        };
      }
      case "grouping-sets":
        if (plan.groups.some(({ expr }) => isCollated(expr)))
          throw unsupported("A grouping set with a collation", plan.span);
        return plan.calls.some(({ args }) => args.some(isCollated))
          ? { ...plan, calls: plan.calls.map(collatedCall) }
          : undefined;
      case "recursive":
        if (plan.distinct && plan.columns.some(isCollated))
          throw unsupported("A recursive UNION with a collation", plan.span);
        return undefined;
      default:
        return undefined;
    }
  },
);

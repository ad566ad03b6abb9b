import { type Expr, literal } from "../expr/expr.ts";
import { castFunction } from "../functions/casts/cast.ts";
import { BIGINT } from "../types/sql-type.ts";
import type { AggregateCall } from "./plan.ts";
import { aggregateOf } from "./subqueries/build.ts";

/** The aggregate that combines another's partial results. */
const COMBINING = new Map([
  ["count_star", "sum"],
  ["count", "sum"],
  ["sum", "sum"],
  ["min", "min"],
  ["max", "max"],
  ["bool_and", "bool_and"],
  ["bool_or", "bool_or"],
]);

export function canCombine({ fn, args, distinct }: AggregateCall): boolean {
  return COMBINING.has(fn.name) && !distinct && !fn.modifiers && args.length <= 1;
}

/** The call over `partials`, which are `call`'s results for parts of the rows, and from it `call`'s result for them all. */
export function combined(
  call: AggregateCall,
  partials: Expr = call.column,
): { call: AggregateCall; result: Expr } | undefined {
  if (!canCombine(call)) return undefined;
  const whole = { ...aggregateOf(COMBINING.get(call.fn.name)!, partials), span: call.span };
  const total = whole.column;
  if (!call.fn.name.startsWith("count")) return { call: whole, result: total };
  const count: Expr = { kind: "call", fn: castFunction(total.type, BIGINT), args: [total], type: BIGINT };
  return { call: whole, result: { kind: "coalesce", args: [count, literal(0n, BIGINT)], type: BIGINT } };
}

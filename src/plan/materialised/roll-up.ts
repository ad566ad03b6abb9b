import { type Expr, exprKey } from "../../expr/expr.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import { DOUBLE, sameType } from "../../types/sql-type.ts";
import { callKey } from "../fingerprint.ts";
import { combined } from "../partial-results.ts";
import type { AggregateCall, AggregatePlan, Binding, Plan } from "../plan.ts";
import { passOn } from "../rewrite.ts";
import { callOf } from "../subqueries/build.ts";

/** One of a view's calls, whose `column` is the view's own that holds its results. */
export type StoredCall = AggregateCall;

/**
 * `plan` groups the rows of a view by its keys, but its calls are still over the view's sources. Gives a plan that computes
 * them from the calls that are stored, or from the keys by `ofKeys`.
 */
export function rolledUp(
  plan: AggregatePlan,
  stored: readonly StoredCall[],
  ofKeys: (expr: Expr) => Expr | undefined,
  isSameGrouping: boolean,
): Plan | undefined {
  const calls: AggregateCall[] = [];
  const total = (partial: StoredCall | undefined): Expr | undefined => {
    if (!partial || isSameGrouping) return partial?.column;
    const whole = combined(partial);
    if (whole) calls.push(whole.call);
    return whole?.result;
  };
  const plain = (name: string, { args }: AggregateCall): StoredCall | undefined =>
    stored.find(
      (call) =>
        call.fn.name === name && !call.distinct && !call.fn.modifiers && exprKey(call.args[0]!) === exprKey(args[0]!),
    );
  const mean = (call: AggregateCall): Expr | undefined => {
    if (call.fn.name !== "avg" || call.distinct || call.fn.modifiers || call.column.type.id !== "DOUBLE")
      return undefined;
    const sum = total(plain("sum", call));
    const count = total(plain("count", call));
    return sum && count && callOf("/", asDouble(sum), asDouble(count));
  };
  /** It does not matter to these how many rows have a value. */
  const overKeys = (call: AggregateCall): Expr | undefined => {
    const args = call.args.flatMap((arg) => ofKeys(arg) ?? []);
    const ignoresDuplicates = call.distinct ? /^(count|sum|avg)$/.test(call.fn.name) : /^(min|max)$/.test(call.fn.name);
    if (isSameGrouping || !ignoresDuplicates || call.args.length !== 1 || args.length !== 1) return undefined;
    calls.push({ ...call, args });
    return call.column;
  };

  const results: Binding[] = [];
  for (const call of plan.calls) {
    const expr = total(stored.find((each) => callKey(each) === callKey(call))) ?? mean(call) ?? overKeys(call);
    if (!expr || !sameType(expr.type, call.column.type)) return undefined;
    results.push({ column: call.column, expr });
  }
  const keys = isSameGrouping ? plan.groups : plan.groups.map(({ column }) => passOn(column));
  const input = isSameGrouping ? plan.input : { ...plan, calls };
  return { kind: "project", input, bindings: [...keys, ...results], span: plan.span };
}

function asDouble(expr: Expr): Expr {
  return expr.type.id === "DOUBLE"
    ? expr
    : { kind: "call", fn: castFunction(expr.type, DOUBLE), args: [expr], type: DOUBLE };
}

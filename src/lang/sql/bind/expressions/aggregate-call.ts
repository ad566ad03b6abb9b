import { type Expr, exprKey, literal } from "../../../../expr/expr.ts";
import { seesNulls } from "../../../../functions/aggregate/fold.ts";
import { heedsOrder, withFilter, withOrder } from "../../../../functions/aggregate/modifiers.ts";
import { resolveAggregate } from "../../../../functions/resolve.ts";
import type { AggregateCall, SortKey } from "../../../../plan/plan.ts";
import { invalidQuery } from "../../../../types/diagnostic.ts";
import { BOOLEAN } from "../../../../types/sql-type.ts";
import type { CallNode } from "../../ast.ts";
import { castToParams, located, type Operand, operandOf } from "./operand.ts";

export type CallHead = Pick<CallNode, "name" | "distinct" | "span">;

/** ORDER BY and FILTER become part of the call's function and arguments, so a plan need not know of them. */
export function aggregateCall(
  { name, distinct = false, span }: CallHead,
  operands: readonly Operand[],
  filter: Expr | undefined,
  order: readonly SortKey[],
): Omit<AggregateCall, "column"> {
  if (filter && name === "count_star")
    return aggregateCall({ name: "count", span }, [operandOf(literal(true, BOOLEAN))], filter, []);
  let fn = located(span, () => resolveAggregate(name, operands));
  const args = castToParams(operands, fn.params);
  const stray = distinct && order.find(({ expr }) => !isFunctionOf(operands, expr));
  if (stray) throw invalidQuery("With DISTINCT, an aggregate can only be ordered by its arguments.", stray.span);

  if (order.length > 0 && heedsOrder(fn)) {
    const keys = order.map(({ expr, descending, nullsFirst }) => {
      const known = args.findIndex((arg) => exprKey(arg) === exprKey(expr));
      return { field: known < 0 ? args.push(expr) - 1 : known, descending, nullsFirst };
    });
    fn = located(span, () =>
      withOrder(
        fn,
        keys,
        args.slice(fn.params.length).map(({ type }) => type),
      ),
    );
  }
  if (!filter) return { fn, args, distinct, span };
  // This also keeps the rows that the filter rejects from raising errors.
  const guarded = args.map((arg, i) => (i > 0 && arg.kind === "literal" ? arg : nullUnless(filter, arg)));
  return seesNulls(fn) && !fn.ofTallies
    ? { fn: withFilter(fn), args: [...guarded, filter], distinct, span }
    : { fn, args: guarded, distinct, span };
}

function isFunctionOf(operands: readonly Operand[], expr: Expr): boolean {
  if (operands.some((operand) => exprKey(operand.expr) === exprKey(expr))) return true;
  return "args" in expr ? expr.args.every((arg) => isFunctionOf(operands, arg)) : expr.kind === "literal";
}

function nullUnless(condition: Expr, value: Expr): Expr {
  return { kind: "case", args: [condition, value, literal(null, value.type)], type: value.type, span: value.span };
}

import type { BoundScalar } from "../functions/definition.ts";
import type { Kernel } from "../functions/kernel.ts";
import { layoutOfType, VIEW_BYTES } from "../storage/layout.ts";
import { type Datum, decode, loadDatum, nullOf, storeDatum } from "../storage/staged/datum.ts";
import type { CallKernel } from "./call-kernel.ts";
import { canFail } from "./can-fail.ts";
import { type Expr, exprKey } from "./expr.ts";
import { closeOver } from "./lambda.ts";
import { printExpr } from "./print.ts";

/**
 * `TRY(expr)`: a call whose arguments are the parts of `expr` that cannot fail. The rest is staged in a block, which a
 * failure leaves instead of raising its error.
 */
export function attempt(expr: Expr): Expr {
  if (!canFail(expr)) return expr;
  const { body, captured, emit } = closeOver([], expr);
  const layout = layoutOfType(expr.type, true);
  const emitNullable = (k: Kernel, ...values: Datum[]): Datum => {
    const { b, stage } = k as CallKernel;
    const [outer, place] = [stage.recover, stage.place(stage.frame.reserve(VIEW_BYTES + 1))];
    b.block((done) => {
      b.block((exit) => {
        exit(k.matters.not());
        stage.recover = exit;
        storeDatum(layout, place, emit(k, [], values));
        stage.recover = outer;
        done();
      });
      storeDatum(layout, place, nullOf(b, expr.type));
    });
    return decode(loadDatum(layout, place));
  };
  const params = captured.map(({ type }) => type);
  const fn: BoundScalar = {
    name: "try",
    params,
    returns: expr.type,
    identity: exprKey(body),
    attempted: printExpr(expr),
    emitNullable,
  };
  return { kind: "call", fn, args: captured, type: expr.type, span: expr.span };
}

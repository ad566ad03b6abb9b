import type { BoundScalar, Lambda } from "../functions/definition.ts";
import { bumpReset } from "../storage/memory/bump.ts";
import { checkStop } from "../storage/memory/runtime.ts";
import type { Datum } from "../storage/staged/datum.ts";
import { isNested } from "../types/nested-type.ts";
import { representationOf } from "../types/sql-type.ts";
import type { CallKernel } from "./call-kernel.ts";
import { canFail } from "./can-fail.ts";
import { Emitter } from "./emitter.ts";
import { type ColumnRef, columnsOf, type Expr, exprKey, isVolatile, mapArgs, someExpr } from "./expr.ts";
import type { Slot } from "./frame.ts";
import { printExpr } from "./print.ts";
import type { Stage } from "./stage.ts";

/**
 * A lambda whose body names no column of the query. What it needs of a row is `captured`, and becomes further arguments
 * of the call, so no rule or operator has to know that a body is evaluated for each element.
 */
export interface Closure extends Lambda {
  readonly captured: readonly Expr[];
  readonly body: Expr;
}

export function closeOver(params: readonly ColumnRef[], written: Expr): Closure {
  const captured = new Map<string, Expr>();
  // Numbered by position, so that lambdas which differ only in the names of their parameters have one key.
  const slot = (position: number, expr: Expr): ColumnRef => ({
    kind: "column",
    id: -1 - position,
    name: expr.kind === "column" ? expr.name : `(${printExpr(expr)})`,
    type: expr.type,
  });
  const close = (expr: Expr): Expr => {
    const read = columnsOf(expr);
    const position = params.findIndex(({ id }) => read.has(id));
    if (position >= 0 && expr.kind === "column") return slot(position, expr);
    // A part that can fail stays inside, as an empty list or an untaken branch never reaches it.
    const isParameter = expr.kind === "call" && expr.fn.parameter !== undefined;
    if (!isParameter && (position >= 0 || expr.kind === "literal" || isVolatile(expr) || canFail(expr)))
      return mapArgs(expr, close);
    captured.set(exprKey(expr), expr);
    return slot(params.length + [...captured.keys()].indexOf(exprKey(expr)), expr);
  };
  const body = close(written);
  return {
    body,
    captured: [...captured.values()],
    returns: body.type,
    text: `lambda ${params.map(({ name }) => name).join(", ")}: ${printExpr(written)}`,
    emit(k, args, values, keep) {
      const { stage } = k as CallKernel;
      const slots = [...args.slice(0, params.length), ...values];
      if (someExpr(body, ({ type }) => isNested(type))) checkStopNowAndThen(stage);
      const compute = (): Datum => new Emitter(stage, k.b.bool(true), ({ id }) => slots[-1 - id]!).datum(body);
      if (representationOf(body.type) !== "bytes") return withOwnStrings(stage, compute);
      return keep ? withOwnStrings(stage, () => keep(compute())) : compute();
    },
  };
}

const CALLS_BETWEEN_CHECKS = 256;

/** A body with loops of its own can keep one row busy for a long time. */
function checkStopNowAndThen({ b, base, frame }: Stage): void {
  const slot = frame.reserve(4);
  const calls = base.load("i32", slot).add(1);
  base.store(calls, slot);
  b.if(
    calls
      .and(CALLS_BETWEEN_CHECKS - 1)
      .eq(0)
      .note("rare"),
    () => checkStop(b),
  );
}

/** What `compute` allocates is used again for the next element, so its result must not point into that. */
function withOwnStrings(stage: Stage, compute: () => Datum): Datum {
  const outer = stage.strings;
  stage.strings = undefined;
  const result = compute();
  const own = stage.strings as Slot | undefined;
  if (own !== undefined) bumpReset(stage.base.add(own));
  stage.strings = outer;
  return result;
}

/** The function and arguments of a call with the lambda's captures added. `args` have been cast to the parameters. */
export function withCaptures(fn: BoundScalar, args: readonly Expr[]): [BoundScalar, Expr[]] {
  if (!fn.lambda) return [fn, [...args]];
  const { body, captured } = fn.lambda as Closure;
  const params = [...fn.params, ...captured.map(({ type }) => type)];
  return [
    { ...fn, params, identity: ` ${fn.params.length} ${exprKey(body)}`, volatile: isVolatile(body) },
    [...args, ...captured],
  ];
}

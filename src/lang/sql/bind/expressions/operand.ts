import { type Conditional, type Expr, literal } from "../../../../expr/expr.ts";
import { foldConstants } from "../../../../expr/fold.ts";
import { withCaptures } from "../../../../expr/lambda.ts";
import { castFunction } from "../../../../functions/casts/cast.ts";
import { commonType } from "../../../../functions/coercion.ts";
import type { Argument, BoundScalar } from "../../../../functions/definition.ts";
import { resolveScalar } from "../../../../functions/resolve.ts";
import { QueryError, type Span, toDiagnostic, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import {
  BIGINT,
  BOOLEAN,
  decimal,
  DOUBLE,
  HUGEINT,
  INTEGER,
  isJson,
  MAX_DECIMAL_PRECISION,
  rangeContains,
  rangeOfType,
  sameType,
  type SqlType,
  TIMESTAMPTZ,
  typeName,
  UHUGEINT,
  UNSIGNED_BIAS,
} from "../../../../types/sql-type.ts";
import { tryParseValue } from "../../../../types/text/parse.ts";
import { needsZone } from "../../../../types/time/time-zone.ts";
import { comparedKeys, keepingCollation } from "./collate.ts";

/** A bound expression, with what overload resolution needs to know of it. */
export interface Operand extends Argument {
  readonly expr: Expr;
}

export function operandOf(expr: Expr, untyped = false): Operand {
  return { expr, type: expr.type, constant: expr.kind === "literal" ? expr.value : undefined, untyped };
}

/** Gives `span` to the errors of `work` that have none. */
export function located<T>(span: Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof QueryError ? new QueryError(toDiagnostic(error, span)) : error;
  }
}

export function numberOperand(written: string, span: Span): Operand {
  const text = written.replaceAll("_", "");
  const [whole = "", fraction] = text.split(".");
  const digits = whole.replace("-", "").length + (fraction?.length ?? 0);
  if (/e/i.test(text) || (fraction !== undefined && digits > MAX_DECIMAL_PRECISION)) {
    return operandOf(literal(Number(text), DOUBLE, span));
  }
  if (fraction !== undefined)
    return operandOf(literal(BigInt(whole + fraction), decimal(digits, fraction.length), span));
  const value = BigInt(text);
  const type = [INTEGER, BIGINT, HUGEINT].find((each) => rangeContains(rangeOfType(each), { min: value, max: value }));
  if (type) return operandOf(literal(value, type, span), true);
  if (value < 0n || value >= 2n * UNSIGNED_BIAS) throw unsupported("An integer of more than 128 bits", span);
  return operandOf(literal(value - UNSIGNED_BIAS, UHUGEINT, span));
}

/** Folds one level, which is enough as the arguments were folded when they were bound. */
function folded(expr: Exclude<Expr, { kind: "column" | "literal" }>): Expr {
  return expr.args.every((arg) => arg.kind === "literal") ? foldConstants(expr) : expr;
}

/** Folds the constants that had to wait for the time zone. */
export function inZone(operand: Operand, zone: string): Operand {
  const expr = foldConstants(operand.expr, zone);
  return expr === operand.expr ? operand : operandOf(expr);
}

export function apply(fn: BoundScalar, args: readonly Expr[], span: Span | undefined): Expr {
  return folded({ kind: "call", fn, args, type: fn.returns, span });
}

export function castTo(expr: Expr, type: SqlType, span = expr.span, tolerant = false): Expr {
  if (sameType(expr.type, type)) return expr;
  if (expr.kind === "literal" && expr.value === null) return literal(null, type, span);
  // The cast's own parser, called directly, spares a module's compilation for each date in a query.
  const parsed =
    expr.kind === "literal" &&
    typeof expr.value === "string" &&
    expr.type.id === "VARCHAR" &&
    !needsZone(type) &&
    !isJson(expr.type)
      ? tryParseValue(expr.value, type)
      : undefined;
  if (parsed !== undefined) return literal(parsed, type, span);
  const fn = located(span, () => castFunction(expr.type, type, tolerant));
  return apply(fn, [expr], span);
}

/** `now` is needed where `name` comes from the query. */
export function callScalar(name: string, args: readonly Operand[], span: Span, now?: bigint): Expr {
  const fn = located(span, () => resolveScalar(name, args));
  if (fn.readsClock) {
    const timed = [...castToParams(args, fn.params), literal(now!, TIMESTAMPTZ, span)];
    return apply({ ...fn, params: [...fn.params, TIMESTAMPTZ] }, timed, span);
  }
  const exprs = castToParams(args, fn.params);
  const keys = comparedKeys(fn, exprs, span);
  if (keys)
    return callScalar(
      name,
      keys.map((key) => operandOf(key)),
      span,
    );
  return apply(...withCaptures(keepingCollation(fn, exprs, span), exprs), span);
}

export function castToParams(args: readonly Operand[], params: readonly SqlType[]): Expr[] {
  return args.map(({ expr }, i) => castTo(expr, params[i]!));
}

export function conditional(kind: Conditional["kind"], args: readonly Expr[], type: SqlType, span: Span): Expr {
  return folded({ kind, args, type, span });
}

export function asCondition({ expr }: Operand): Expr {
  return castTo(expr, BOOLEAN);
}

/** The one type that the branches of `construct` take on. */
export function unify(operands: readonly Argument[], construct: string, span: Span): SqlType {
  const type = commonType(operands);
  if (type) return type;
  const names = new Set(operands.map((operand) => typeName(operand.type)));
  throw typeMismatch(
    `${construct} cannot mix values of the types ${[...names].join(" and ")}.`,
    span,
    "Cast them to one type.",
  );
}

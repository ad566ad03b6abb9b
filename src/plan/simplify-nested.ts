import {
  allOf,
  type Call,
  columnsOf,
  type Conditional,
  type Expr,
  isVolatile,
  literal,
  mapArgs,
} from "../expr/expr.ts";
import { foldConstants } from "../expr/fold.ts";
import { castFunction } from "../functions/casts/cast.ts";
import { fieldSources } from "../functions/nested/coercion.ts";
import { packing } from "../functions/nested/structs.ts";
import { resolveScalar } from "../functions/resolve.ts";
import { isListOrArray, isNested } from "../types/nested-type.ts";
import { BOOLEAN, sameType, type SqlType } from "../types/sql-type.ts";
import type { NestedValue } from "../types/value.ts";

const MAX_COMPARED_FIELDS = 32;

/** The fields of a struct that is made on the spot. */
export function packedFields(expr: Expr): readonly Expr[] | undefined {
  if (expr.type.id !== "STRUCT") return undefined;
  if (expr.kind === "call") return expr.fn.packs ? expr.args : undefined;
  if (expr.kind !== "literal" || expr.value === null) return undefined;
  return expr.type.fields.map(({ type }, i) => literal((expr.value as NestedValue)[i]!, type, expr.span));
}

/** A simpler form of a call on nested values, whose arguments are simple already. */
export function simplifyNested(expr: Expr): Expr | undefined {
  if (expr.kind !== "call") return undefined;
  if (expr.fn.extracts !== undefined) return packedFields(expr.args[0]!)?.[expr.fn.extracts];
  const whole = foldLargeArguments(expr);
  if (whole !== expr) return simplifyNested(whole) ?? whole;
  return castFields(expr) ?? compareFields(expr) ?? searchConstantList(expr);
}

/** A constant that was too large to be worth folding is worth it once each row would compute it. */
function foldLargeArguments(call: Call): Expr {
  const isLeft = (arg: Expr): boolean =>
    arg.kind === "call" && isNested(arg.type) && !isVolatile(arg) && columnsOf(arg).size === 0;
  if (!call.args.some(isLeft) || columnsOf(call).size === 0) return call;
  return mapArgs(call, (arg) => (isLeft(arg) ? foldConstants(arg, undefined, Infinity) : arg));
}

function callOf(name: string, args: readonly Expr[], { span }: Call): Expr {
  return { kind: "call", fn: resolveScalar(name, args), args, type: BOOLEAN, span };
}

function castOf(expr: Expr, type: SqlType): Expr {
  if (sameType(expr.type, type)) return expr;
  return foldConstants({ kind: "call", fn: castFunction(expr.type, type), args: [expr], type, span: expr.span });
}

/** Makes the struct in its final type at once. */
function castFields({ fn, args: [struct], type, span }: Call): Expr | undefined {
  const fields = fn.name === "cast" && struct!.kind === "call" && packedFields(struct!);
  if (!fields || type.id !== "STRUCT" || struct!.type.id !== "STRUCT") return undefined;
  const args = fieldSources(struct!.type, type)!.map((source, i) =>
    source < 0 ? literal(null, type.fields[i]!.type) : castOf(fields[source]!, type.fields[i]!.type),
  );
  return { kind: "call", fn: { ...packing(type), name: type.isTuple ? "row" : "struct_pack" }, args, type, span };
}

/**
 * `(a, b) < (c, d)` compares pair by pair, on lanes, and the pairs of an equality may be a join's keys. Inside a struct,
 * NULL is a value above all others.
 */
function compareFields(call: Call): Expr | undefined {
  const { name } = call.fn;
  const sides = /^([<>]=?|!?=)$/.test(name) ? call.args.map(packedFields) : [];
  const [left, right] = name.startsWith(">") ? sides.toReversed() : sides;
  if (!left || !right || left.length > MAX_COMPARED_FIELDS || isVolatile(call)) return undefined;
  const same = left.map((field, i) => callOf("is_not_distinct_from", [field, right[i]!], call));
  if (name === "=" || name === "!=") return name === "=" ? allOf(same) : callOf("not", [allOf(same)], call);
  const join = (kind: Conditional["kind"], ...args: Expr[]): Expr => ({ kind, args, type: BOOLEAN, span: call.span });
  return left.reduceRight(
    (later, field, i) => {
      const isLess = join("coalesce", callOf("<", [field, right[i]!], call), callOf("is_not_null", [field], call));
      return join("or", isLess, join("and", same[i]!, later));
    },
    literal(name.endsWith("="), BOOLEAN),
  );
}

/** A constant list is searched as the list of an IN is. */
function searchConstantList(call: Call): Expr | undefined {
  const isAny = call.fn.name === "= ANY";
  if (!isAny && call.fn.name !== "list_contains") return undefined;
  const [list, needle] = (isAny ? call.args.toReversed() : call.args) as [Expr, Expr];
  if (list.kind !== "literal" || !isListOrArray(list.type)) return undefined;
  const { element } = list.type;
  const values = ((list.value ?? []) as NestedValue).filter((value) => isAny || value !== null);
  if (values.length === 0) return undefined;
  return callOf("in", [needle, ...values.map((value) => castOf(literal(value, element), needle.type))], call);
}

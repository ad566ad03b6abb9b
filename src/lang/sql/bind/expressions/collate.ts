import { collationKey, COLLATIONS, hasCollation, sharedCollation } from "../../../../expr/collation.ts";
import type { Expr } from "../../../../expr/expr.ts";
import type { BoundScalar } from "../../../../functions/definition.ts";
import { strict } from "../../../../functions/overload.ts";
import { type Span, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import { isNested } from "../../../../types/nested-type.ts";
import { isJson, type SqlType, typeName, VARCHAR } from "../../../../types/sql-type.ts";

/** These name the order of bytes, which strings have anyway. */
const BINARY_COLLATIONS = /^(binary|c|posix|default)$/;

/** Functions that see their strings through the collation. */
const COMPARING_FUNCTIONS =
  /^([<>]=?|!?=|in|is_(not_)?distinct_from|(not_)?i?like(_escape)?|glob|contains|strpos|starts_with)$/;
/** Functions that would have to compare by it, and yet give strings as they are. */
const CHOOSING_FUNCTIONS = /^(greatest|least|nullif)$/;
/** Functions of nested values that never compare what is in them. */
const NON_COMPARING_FUNCTIONS = /extract|slice|length|value$|pack$|transform|^(row|typeof|to_json|is_(not_)?null)$/;

export function collatedType(type: SqlType, written: string, span: Span): SqlType {
  if (type.id !== "VARCHAR" || isJson(type)) {
    throw typeMismatch(`The type ${typeName(type)} cannot have a collation.`, span);
  }
  const names = written.toLowerCase().split(".");
  const unknown = names.find((name) => !COLLATIONS.has(name) && !BINARY_COLLATIONS.test(name));
  if (unknown !== undefined) throw unsupported(`The collation ${unknown}`, span);
  return { id: "VARCHAR", collation: [...COLLATIONS.keys()].filter((name) => names.includes(name)).join(".") };
}

/** The same string under another type, as a cast that computes nothing. */
export function collating(type: SqlType): BoundScalar {
  return { ...strict([VARCHAR], type, (_, text) => text), name: "cast" };
}

/** What a comparison is to see in place of arguments that have a collation. Undefined for any other call. */
export function comparedKeys({ name }: BoundScalar, args: readonly Expr[], span: Span): Expr[] | undefined {
  const types = args.map(({ type }) => type);
  if (!COMPARING_FUNCTIONS.test(name) || !types.some(hasCollation)) return undefined;
  const collation = sharedCollation(types, span);
  return args.map((arg) => collationKey(arg, collation));
}

/** A string that is computed keeps the collation of the arguments. */
export function keepingCollation(fn: BoundScalar, args: readonly Expr[], span: Span): BoundScalar {
  const types = args.map(({ type }) => type);
  if (!types.some(hasCollation)) return fn;
  const isInside = types.some((type) => isNested(type) && hasCollation(type));
  if (CHOOSING_FUNCTIONS.test(fn.name) || (isInside && !NON_COMPARING_FUNCTIONS.test(fn.name)))
    throw unsupported(`${fn.name} with a collation`, span);
  const collation = fn.returns.id === "VARCHAR" && !isJson(fn.returns) && sharedCollation(types, span);
  return collation ? { ...fn, returns: { id: "VARCHAR", collation } } : fn;
}

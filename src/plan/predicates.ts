import { canFail, canFailWithin } from "../expr/can-fail.ts";
import { argsOf, type ColumnId, columnsOf, conjuncts, type Expr, isVolatile, someExpr } from "../expr/expr.ts";
import { memoised } from "../types/collections.ts";
import { childTypes, isNested } from "../types/nested-type.ts";
import { isFloat, type Range, type SqlType } from "../types/sql-type.ts";
import type { ColumnSet } from "./rewrite.ts";
import type { Statistics } from "./statistics.ts";

export function isCallOf(expr: Expr, name: string): boolean {
  return expr.kind === "call" && expr.fn.name === name;
}

/** Whether `expr` can fail on the values that its columns are known to hold. */
export function canFailOn(expr: Expr, statistics: Statistics): boolean {
  if (!canFail(expr)) return false;
  const ranges = new Map<ColumnId, Range | undefined>();
  someExpr(expr, (part) => part.kind === "column" && !ranges.set(part.id, statistics(part)?.range));
  const key = [...ranges.values()].map((range) => `${range?.min} ${range?.max}`).join();
  const known = verdictsOn(expr);
  if (!known.has(key))
    known.set(
      key,
      canFailWithin(expr, ({ id }) => ranges.get(id)),
    );
  return known.get(key)!;
}

/** By the ranges of its columns. A term is asked about at each join that it passes, and an answer means staging it. */
const verdictsOn = memoised<Expr, Map<string, boolean>>(() => new Map());

/** Whether `expr` may be evaluated on more rows than it was written for, or twice. */
export function isHarmless(expr: Expr, statistics?: Statistics): boolean {
  return !isVolatile(expr) && !(statistics ? canFailOn(expr, statistics) : canFail(expr));
}

export function onlyColumnOf(expr: Expr): ColumnId | undefined {
  const [only, other] = columnsOf(expr);
  return other === undefined ? only : undefined;
}

/** The terms that read one column each. */
export const termsByColumn = memoised((predicate: Expr): ReadonlyMap<ColumnId, readonly Expr[]> => {
  const terms = new Map<ColumnId, Expr[]>();
  for (const term of conjuncts(predicate)) {
    const column = onlyColumnOf(term);
    if (column !== undefined && !terms.get(column)?.push(term)) terms.set(column, [term]);
  }
  return terms;
});

/** Whether `predicate` cannot be TRUE when all of `columns` are NULL. */
export function rejectsNulls(predicate: Expr, columns: ColumnSet): boolean {
  if (predicate.kind === "and") return predicate.args.some((arg) => rejectsNulls(arg, columns));
  if (predicate.kind === "or") return predicate.args.every((arg) => rejectsNulls(arg, columns));
  return becomesNull(isCallOf(predicate, "is_not_null") ? argsOf(predicate)[0]! : predicate, columns);
}

/** Whether `expr` is NULL when all of `columns` are. */
export function becomesNull(expr: Expr, columns: ColumnSet): boolean {
  if (expr.kind === "column") return columns.has(expr.id);
  if (expr.kind === "literal" || expr.kind === "case") return false;
  if (expr.kind !== "call") return expr.args.every((arg) => becomesNull(arg, columns));
  if (expr.fn.name === "in") return becomesNull(expr.args[0]!, columns);
  return "emit" in expr.fn && expr.args.some((arg) => becomesNull(arg, columns));
}

/** Whether equal values are interchangeable, as 0.0 and -0.0, or a month and 30 days, are not. */
export function isEqualOnlyToItself(type: SqlType): boolean {
  if (isNested(type)) return childTypes(type).every(isEqualOnlyToItself);
  return !isFloat(type) && type.id !== "INTERVAL";
}

/** Stops counting once it is past `most`. */
export function sizeOf(expr: Expr, most = Infinity): number {
  let size = 1;
  for (const arg of argsOf(expr)) if (size <= most) size += sizeOf(arg, most - size);
  return size;
}

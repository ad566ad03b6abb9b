import { comparisonWithLiteral, isComparison, MIRRORED } from "../../expr/comparison.ts";
import { type ColumnId, type ColumnRef, type Expr, exprKey, mapArgs } from "../../expr/expr.ts";
import { compareValues } from "../../expr/skipping.ts";
import { representationOf, sameType } from "../../types/sql-type.ts";
import type { Block } from "../block.ts";
import { outputOf, type Plan } from "../plan.ts";
import { isCallOf, isEqualOnlyToItself } from "../predicates.ts";

/** Gives each column of `block`'s leaves its counterpart in `other`'s. Undefined unless they have the same leaves. */
export function pairLeaves(
  block: Block,
  other: Block,
  fingerprint: (plan: Plan) => number,
): Map<ColumnId, ColumnRef> | undefined {
  if (block.leaves.length !== other.leaves.length) return undefined;
  const unpaired = [...other.leaves];
  const counterparts = new Map<ColumnId, ColumnRef>();
  for (const leaf of block.leaves) {
    const at = unpaired.findIndex((each) => fingerprint(each) === fingerprint(leaf));
    if (at < 0) return undefined;
    const columns = outputOf(unpaired.splice(at, 1)[0]!);
    outputOf(leaf).forEach(({ id }, i) => counterparts.set(id, columns[i]!));
  }
  return counterparts;
}

/** Replaces the columns that `terms` make equal by one of them. */
export function unifier(terms: readonly Expr[]): (expr: Expr) => Expr {
  const replacements = new Map<ColumnId, ColumnRef>();
  const unify = (expr: Expr): Expr => {
    if (expr.kind !== "column") return mapArgs(expr, unify);
    const other = replacements.get(expr.id);
    return other ? unify(other) : expr;
  };
  for (const term of terms) {
    const [x, y] = isCallOf(term, "=") && "args" in term ? term.args.map(unify) : [];
    if (x?.kind !== "column" || y?.kind !== "column" || x.id === y.id) continue;
    if (sameType(x.type, y.type) && isEqualOnlyToItself(x.type)) replacements.set(x.id, y);
  }
  return unify;
}

/** Whether `other` is TRUE wherever `term` is: they are the same, or `term` is a narrower bound on the same subject. */
export function implies(term: Expr, other: Expr): boolean {
  if (exprKey(term) === exprKey(other)) return true;
  if (!isComparison(term) || !isComparison(other)) return false;
  const keys = term.args.map(exprKey);
  const otherKeys = other.args.map(exprKey);
  if (MIRRORED[term.fn.name as keyof typeof MIRRORED] === other.fn.name && keys.join() === otherKeys.reverse().join())
    return true;

  const own = comparisonWithLiteral(term);
  const wanted = comparisonWithLiteral(other);
  if (!own || !wanted || exprKey(own.subject) !== exprKey(wanted.subject)) return false;
  const [value, bound] = [own.value, wanted.value];
  const isOrdered = representationOf(value.type) === "exact" && sameType(value.type, bound.type);
  if (!isOrdered || value.value === null || bound.value === null) return false;
  const direction = { "<": -1, "<=": -1, ">": 1, ">=": 1, "=": 0, "!=": NaN };
  const side = direction[wanted.comparator];
  if (!side || (own.comparator !== "=" && direction[own.comparator] !== side)) return false;
  const margin = side * compareValues(value.value, bound.value);
  return margin > 0 || (margin === 0 && (wanted.comparator.endsWith("=") || !own.comparator.endsWith("=")));
}

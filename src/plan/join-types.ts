import { argsOf, type Expr, isVolatile, someExpr } from "../expr/expr.ts";
import { type JoinKey, type JoinPlan, type JoinType, notesMatches } from "./plan.ts";
import { isCallOf } from "./predicates.ts";
import { type ColumnSet, outputIds, termsOf, usesOnly } from "./rewrite.ts";

export type JoinSide = "left" | "right";

const KEEPING_UNMATCHED: Record<JoinSide, readonly JoinType[]> = {
  left: ["left", "full", "single", "anti", "mark"],
  right: ["right", "full", "right anti", "right mark"],
};

const MIRRORS: Record<JoinType, JoinType | undefined> = {
  inner: "inner",
  left: "right",
  right: "left",
  full: "full",
  single: undefined,
  semi: "right semi",
  anti: "right anti",
  mark: "right mark",
  "right semi": "semi",
  "right anti": "anti",
  "right mark": "mark",
};

/** Whether a row of that side comes out when it has no match. If not, the side may be filtered by the condition. */
export function keepsUnmatched({ type }: Pick<JoinPlan, "type">, side: JoinSide): boolean {
  return KEEPING_UNMATCHED[side].includes(type);
}

/** Whether that side's columns are NULL in the rows where the other side has no match. */
export function isPadded(join: Pick<JoinPlan, "type">, side: JoinSide): boolean {
  return keepsUnmatched(join, side === "left" ? "right" : "left");
}

/** Whether the join yields each pair that matches. */
export function takesEveryMatch({ type }: Pick<JoinPlan, "type">): boolean {
  return type === "inner" || type === "left" || type === "right" || type === "full";
}

/** Whether all that a left row needs to know is that some right row has its keys. */
export function asksOnlyForKeys({ type, condition, test }: JoinPlan): boolean {
  return (type === "semi" || type === "anti" || type === "mark") && !condition && !test;
}

/** The same join with its inputs changed over, so that the other one is built. Its columns come in another order. */
export function mirrored(join: JoinPlan): JoinPlan | undefined {
  const type = MIRRORS[join.type];
  if (!type || join.test) return undefined;
  // A left row's search ends at its first match. A right row's would not, and without keys that is most of the pairs.
  const hasKeys = join.keys.length > 0 || termsOf(join.condition).some(keyFinder(join));
  if (!takesEveryMatch(join) && !notesMatches(join) && !hasKeys) return undefined;
  const keys = join.keys.map((key) => ({ ...key, left: key.right, right: key.left }));
  return { ...join, type, left: join.right, right: join.left, keys };
}

/** The join itself, or the mirror of a right one. */
export function facingLeft(join: JoinPlan): JoinPlan {
  return join.type.startsWith("right") ? mirrored(join)! : join;
}

/** The operands of a comparison between the two inputs. */
export interface Operands {
  readonly left: Expr;
  readonly right: Expr;
  /** The right input's is written first. */
  readonly isReversed: boolean;
}

/** Reads a call of two arguments, of which one is computed from each input. */
export function operandFinder(join: Pick<JoinPlan, JoinSide>): (term: Expr) => Operands | undefined {
  const [left, right] = [join.left, join.right].map(outputIds);
  const isOver = (expr: Expr, side: ColumnSet): boolean =>
    usesOnly(expr, side) && someExpr(expr, ({ kind }) => kind === "column");
  return (term) => {
    if (term.kind !== "call" || term.args.length !== 2 || isVolatile(term)) return undefined;
    const [a, b] = argsOf(term) as [Expr, Expr];
    if (isOver(a, left!) && isOver(b, right!)) return { left: a, right: b, isReversed: false };
    return isOver(b, left!) && isOver(a, right!) ? { left: b, right: a, isReversed: true } : undefined;
  };
}

export function keyFinder(join: Pick<JoinPlan, JoinSide>): (term: Expr) => JoinKey | undefined {
  const operandsOf = operandFinder(join);
  return (term) => {
    const nullsEqual = isCallOf(term, "is_not_distinct_from");
    const operands = nullsEqual || isCallOf(term, "=") ? operandsOf(term) : undefined;
    return operands && { left: operands.left, right: operands.right, nullsEqual };
  };
}

/** `term`, read as a comparison of its right input's operand with its left input's, in that order. */
export interface Inequality {
  readonly term: Expr;
  readonly left: Expr;
  readonly right: Expr;
  readonly comparison: "lt" | "le" | "gt" | "ge";
}

const INEQUALITIES = new Map<string, readonly [asWritten: Inequality["comparison"], turned: Inequality["comparison"]]>([
  ["<", ["lt", "gt"]],
  ["<=", ["le", "ge"]],
  [">", ["gt", "lt"]],
  [">=", ["ge", "le"]],
]);

export function inequalityFinder(join: Pick<JoinPlan, JoinSide>): (term: Expr) => Inequality | undefined {
  const operandsOf = operandFinder(join);
  return (term) => {
    const comparisons = term.kind === "call" ? INEQUALITIES.get(term.fn.name) : undefined;
    const operands = comparisons && operandsOf(term);
    return operands && { term, ...operands, comparison: comparisons[operands.isReversed ? 0 : 1] };
  };
}

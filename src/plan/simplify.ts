import { comparisonWithLiteral, wideningFactor } from "../expr/comparison.ts";
import {
  allOf,
  argsOf,
  type Conditional,
  conjuncts,
  type Expr,
  exprKey,
  isVolatile,
  literal,
  mapArgs,
} from "../expr/expr.ts";
import { foldConstants } from "../expr/fold.ts";
import { resolveScalar } from "../functions/resolve.ts";
import { COMPARED_ITEMS } from "../functions/scalar/in-list.ts";
import { BOOLEAN, MICROS_PER_DAY, rangeOfType, TIMESTAMP_INFINITY } from "../types/sql-type.ts";
import { isCallOf, isHarmless } from "./predicates.ts";
import { withoutRepeats } from "./rewrite.ts";
import { simplifyNested } from "./simplify-nested.ts";

/** An expression with the same value, or `expr` itself if there is nothing to do. */
export function simplify(expr: Expr): Expr {
  return expr.kind === "column" ? expr : simplifyFolded(foldConstants(expr));
}

function simplifyFolded(written: Expr): Expr {
  const expr = mapArgs(written, simplifyFolded);
  if (expr.kind === "and") return simplifyConnective(expr);
  if (expr.kind === "or") {
    const simpler = simplifyConnective(expr);
    return (simpler.kind === "or" && (factorDisjunction(simpler) ?? gatherEqualities(simpler))) || simpler;
  }
  return simplifyNested(expr) ?? dropDoubleNegation(expr) ?? compareWithoutCast(expr) ?? expr;
}

/** Flattens an AND or an OR, and drops the terms that are repeated or constant. */
function simplifyConnective(expr: Conditional): Expr {
  const decisive = expr.kind === "or";
  const terms = expr.args.flatMap((arg) => (arg.kind === expr.kind ? arg.args : arg));
  const decider = terms.find((term) => term.kind === "literal" && term.value === decisive);
  if (decider) return decider;
  const args = withoutRepeats(terms.filter((term) => term.kind !== "literal" || term.value === null));
  if (args.length <= 1) return args[0] ?? literal(!decisive, BOOLEAN, expr.span);
  return args.length === expr.args.length && args.every((arg, i) => arg === expr.args[i]) ? expr : { ...expr, args };
}

/** `(a AND b) OR (a AND c)` is `a AND (b OR c)`, and `a` may then be a join's key or reach a scan. */
function factorDisjunction(expr: Conditional): Expr | undefined {
  const branches = expr.args.map(conjuncts);
  // The very first term sees every row as it is, so it may lead even if it can fail.
  let common = branches[0]!.filter((term, i) => (i === 0 ? !isVolatile(term) : isHarmless(term)));
  for (const branch of branches) {
    const keys = new Set(branch.map(exprKey));
    common = common.filter((term) => keys.has(exprKey(term)));
    if (common.length === 0) return undefined;
  }
  const factored = new Set(common.map(exprKey));
  const args = branches.map((branch) => allOf(branch.filter((term) => !factored.has(exprKey(term)))));
  return simplifyConnective({ ...expr, kind: "and", args: [...common, simplifyConnective({ ...expr, args })] });
}

/** A long `x = 1 OR x = 2 OR …` is `x IN (1, 2, …)`, which is one lookup. */
function gatherEqualities(expr: Conditional): Expr | undefined {
  const subject = comparisonWithLiteral(expr.args[0]!)?.subject;
  if (expr.args.length <= COMPARED_ITEMS || subject?.kind !== "column") return undefined;
  const comparisons = expr.args.map(comparisonWithLiteral);
  if (!comparisons.every((each) => each?.comparator === "=" && exprKey(each.subject) === exprKey(subject)))
    return undefined;
  const args = [subject, ...comparisons.map((each) => each!.value)];
  return { kind: "call", fn: resolveScalar("in", args), args, type: BOOLEAN, span: expr.span };
}

function dropDoubleNegation(expr: Expr): Expr | undefined {
  const [inner] = argsOf(expr);
  return isCallOf(expr, "not") && isCallOf(inner!, "not") ? argsOf(inner!)[0] : undefined;
}

/**
 * Casts the literal instead of the column: `CAST(day AS TIMESTAMP) < '2020-01-01 12:00'` is `day < '2020-01-02'`, which
 * compares narrow values and can skip rows by their summaries.
 */
function compareWithoutCast(expr: Expr): Expr | undefined {
  const comparison = comparisonWithLiteral(expr);
  if (!comparison || !isCallOf(comparison.subject, "cast")) return undefined;
  const { subject, comparator } = comparison;
  const [narrow, { value }] = [argsOf(subject)[0]!, comparison.value];
  const isDate = narrow.type.id === "DATE" && subject.type.id === "TIMESTAMP";
  const factor = isDate ? MICROS_PER_DAY : wideningFactor(narrow.type, subject.type);
  if (factor === undefined || typeof value !== "bigint") return undefined;
  if (isDate && (value === TIMESTAMP_INFINITY || value === -TIMESTAMP_INFINITY)) return undefined;

  const excess = ((value % factor) + factor) % factor;
  if (excess !== 0n && (comparator === "=" || comparator === "!=")) return undefined;
  const roundsUp = excess !== 0n && (comparator === "<" || comparator === ">=");
  const bound = (value - excess) / factor + (roundsUp ? 1n : 0n);
  const { min, max } = rangeOfType(narrow.type);
  if (bound < min || bound > max) return undefined;
  const args = [narrow, literal(bound, narrow.type, comparison.value.span)];
  return { kind: "call", fn: resolveScalar(comparator, args), args, type: BOOLEAN, span: expr.span };
}

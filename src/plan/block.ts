import { type ColumnId, type Expr, isVolatile, substitute } from "../expr/expr.ts";
import type { Plan } from "./plan.ts";
import { exprsOf, termsOf } from "./rewrite.ts";
import { simplify } from "./simplify.ts";

/** Projections, filters and inner joins, taken apart: the rows are those of all the leaves together where the terms hold. */
export interface Block {
  readonly leaves: readonly Plan[];
  /** Over the leaves' columns. */
  readonly terms: readonly Expr[];
  /** Writes an expression of the plan's output over the leaves' columns. */
  expand(this: void, expr: Expr): Expr;
}

export function blockOf(root: Plan): Block {
  const [leaves, terms]: [Plan[], Expr[]] = [[], []];
  const definitions = new Map<ColumnId, Expr>();
  const expand = (expr: Expr): Expr => simplify(substitute(expr, definitions));
  const visit = (plan: Plan): void => {
    if (exprsOf(plan).some(isVolatile)) leaves.push(plan);
    else if (plan.kind === "project") {
      visit(plan.input);
      for (const { column, expr } of plan.bindings) definitions.set(column.id, expand(expr));
    } else if (plan.kind === "filter") {
      visit(plan.input);
      terms.push(...termsOf(expand(plan.predicate)));
    } else if (plan.kind === "join" && plan.type === "inner" && plan.keys.length === 0) {
      [plan.left, plan.right].forEach(visit);
      terms.push(...termsOf(plan.condition && expand(plan.condition)));
    } else leaves.push(plan);
  };
  visit(root);
  return { leaves, terms, expand };
}

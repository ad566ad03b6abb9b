import { argsOf, type ColumnId, type ColumnRef, type Expr, isVolatile, substitute } from "../../expr/expr.ts";
import { memoised } from "../../types/collections.ts";
import { inputsOf, outputOf, type Plan } from "../plan.ts";
import { exprsOf, mapExprs, mapInputs, outputIds } from "../rewrite.ts";

/** The columns that a plan reads but does not make: those of the queries around it. */
export const outerColumnsOf = memoised((plan: Plan): ReadonlyMap<ColumnId, ColumnRef> => {
  const inputs = inputsOf(plan);
  const read = new Map(inputs.flatMap((input) => [...outerColumnsOf(input)]));
  const note = (expr: Expr): void => {
    if (expr.kind === "column") read.set(expr.id, expr);
    else argsOf(expr).forEach(note);
  };
  exprsOf(plan).forEach(note);
  const makers = (inputs.length > 0 ? inputs : [plan]).map(outputIds);
  return new Map([...read].filter(([id]) => !makers.some((made) => made.has(id))));
});

/** The columns of `outer` that `plan` reads. */
export function correlationOf(plan: Plan, outer: Plan): ColumnRef[] {
  const read = outerColumnsOf(plan);
  return read.size > 0 ? outputOf(outer).filter(({ id }) => read.has(id)) : [];
}

export function isCorrelated(plan: Plan, outer: Plan): boolean {
  return correlationOf(plan, outer).length > 0;
}

export function replaceOuterColumns(plan: Plan, replacements: ReadonlyMap<ColumnId, Expr>): Plan {
  if (![...outerColumnsOf(plan).keys()].some((id) => replacements.has(id))) return plan;
  const rewritten = mapInputs(plan, (input) => replaceOuterColumns(input, replacements));
  return mapExprs(rewritten, (expr) => substitute(expr, replacements));
}

export const callsVolatile: (plan: Plan) => boolean = memoised(
  (plan: Plan): boolean => exprsOf(plan).some(isVolatile) || inputsOf(plan).some(callsVolatile),
);

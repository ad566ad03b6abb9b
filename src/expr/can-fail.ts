import { Builder } from "../jit/builder.ts";
import { layoutOfType, unbasedLayout, VIEW_BYTES } from "../storage/layout.ts";
import { loadDatum, type Packed } from "../storage/staged/datum.ts";
import { memoised } from "../types/collections.ts";
import type { Range } from "../types/sql-type.ts";
import { isComparison } from "./comparison.ts";
import { Emitter } from "./emitter.ts";
import { argsOf, type ColumnRef, type Expr } from "./expr.ts";
import { Frame } from "./frame.ts";
import { Stage } from "./stage.ts";

/** Whether some row could make `expr` raise an error: whether its code, for columns that may hold anything, has a check. */
export const canFail = memoised((expr: Expr): boolean => {
  // Most terms only compare, and need not be staged.
  const isCall = expr.kind === "call";
  if (isCall && (expr.fn.name === "in" || isComparison(expr))) return argsOf(expr).some(canFail);
  return (isCall || argsOf(expr).some(canFail)) && canFailWithin(expr, () => undefined);
});

/** The same for columns whose values lie in ranges. */
export function canFailWithin(expr: Expr, rangeOf: (column: ColumnRef) => Range | undefined): boolean {
  const b = new Builder();
  const stage = new Stage(b, new Frame("UTC"), b.param("ptr"));
  const readColumn = (column: ColumnRef): Packed => {
    const range = rangeOf(column);
    const layout = range ? unbasedLayout(range, true) : layoutOfType(column.type, true);
    return loadDatum(layout, stage.place(stage.frame.reserve(VIEW_BYTES + 1)));
  };
  new Emitter(stage, b.bool(true), readColumn).datum(expr);
  return stage.canFail;
}

// ORDER BY and FILTER make another aggregate, with their expressions as further arguments.

import type { Value } from "../../jit/value.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { BOOLEAN, isFloat, type SqlType } from "../../types/sql-type.ts";
import type { Accumulator } from "../accumulators.ts";
import type { BoundAggregate, Fold, Modifiers } from "../definition.ts";
import { foldRows, isOrderSensitive, takeRow } from "./fold.ts";
import { collecting } from "./gather.ts";
import { Intake } from "./intake.ts";

/** Whether ORDER BY can change the result, if only by the rounding of floats. */
export function heedsOrder(fn: BoundAggregate): boolean {
  return isOrderSensitive(fn) || fn.orderedBy !== undefined || (isFloat(fn.returns) && fn.params.some(isFloat));
}

/** Keeps the rows, and only then folds them, in the order of `keys`. */
export function deferred(fold: Fold, arity: number, keys: readonly FieldOrder[] = []): Fold {
  const intake = new Intake({ kept: [...Array(arity).keys()], required: [], order: keys, ties: "earliest" });
  return collecting(intake, (k, records) =>
    foldRows(k, fold, records.format.layouts.slice(0, arity), (take) =>
      records.forEach((row) => take(row.slice(0, arity))),
    ),
  );
}

/** Leaves out the quicker forms of the plain function, which do not know of the modifiers. */
function modified(
  { name, params, returns, ofNoRows }: BoundAggregate,
  { accumulators, finish }: Fold,
  added: readonly SqlType[],
  modifiers: Modifiers,
): BoundAggregate {
  return {
    name,
    identity: JSON.stringify(modifiers),
    params: [...params, ...added],
    returns,
    ofNoRows,
    accumulators,
    finish,
    modifiers,
  };
}

/** The keys' fields are positions among the arguments, to which some of the types `added` are appended. */
export function withOrder(fn: BoundAggregate, keys: readonly FieldOrder[], added: readonly SqlType[]): BoundAggregate {
  const arity = fn.params.length;
  return modified(fn, fn.orderedBy?.(keys) ?? deferred(fn, arity, keys), added, { arity, keys, isFiltered: false });
}

/** Takes only the rows where one more argument is true. */
export function withFilter(fn: BoundAggregate): BoundAggregate {
  const accumulators = fn.accumulators.map((accumulator): Accumulator => ({
    ...accumulator,
    name: `${accumulator.name} filtered`,
    ignoresValues: false,
    seesNulls: true,
    update(k, cells, isRow, args, position, layouts) {
      const { value, valid } = args.at(-1)!;
      takeRow(k, accumulator, cells, isRow.and(valid).and(value as Value), args, position, layouts);
    },
  }));
  const modifiers = { arity: fn.params.length, keys: [], ...fn.modifiers, isFiltered: true };
  return modified(fn, { accumulators, finish: fn.finish }, [BOOLEAN], modifiers);
}

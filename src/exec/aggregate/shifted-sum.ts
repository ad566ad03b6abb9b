import type { Expr } from "../../expr/expr.ts";
import { count, sum } from "../../functions/accumulators.ts";
import type { Fold } from "../../functions/definition.ts";
import { scaleOf } from "../../functions/numeric/numbers.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { isInteger, rangeContains, rangeOfType } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";

/** With no more than 2^48 rows, no total of such values comes near 128 bits. */
const SAFE = { min: -(2n ** 64n), max: 2n ** 64n };

/** An argument that is `term + shift`. Its sum can be had from that of `term`, which several calls may then share. */
export interface Shifted {
  readonly term: Expr;
  readonly shift: bigint;
}

/** Undefined unless the aggregate is of one sum and a count, and the column's range proves that the addition cannot fail. */
export function asShifted(input: Pipeline, { accumulators }: Fold, [arg, other]: readonly Expr[]): Shifted | undefined {
  if (accumulators.length !== 2 || accumulators[0] !== sum || accumulators[1] !== count || other) return undefined;
  if (arg?.kind !== "call" || (arg.fn.name !== "+" && arg.fn.name !== "-") || arg.args.length !== 2) return undefined;
  const [term, constant] = arg.args as [Expr, Expr];
  const isAlike = ({ type }: Expr): boolean =>
    (isInteger(type) || type.id === "DECIMAL") && scaleOf(type) === scaleOf(arg.type);
  if (constant.kind !== "literal" || typeof constant.value !== "bigint" || ![arg, term, constant].every(isAlike))
    return undefined;
  const [layout, shift] = [input.stored(term)?.layout, arg.fn.name === "+" ? constant.value : -constant.value];
  if (layout?.kind !== "exact" || !rangeContains(SAFE, layout.range)) return undefined;
  const range = { min: layout.range.min + shift, max: layout.range.max + shift };
  return rangeContains(SAFE, range) && rangeContains(rangeOfType(arg.type), range) ? { term, shift } : undefined;
}

/** The sum and count that the argument itself would have given. */
export function shiftedStates([total, rows]: readonly Datum[], { shift }: Shifted): Datum[] {
  return [{ ...total!, value: (total!.value as Exact).add((rows!.value as Exact).mul(shift)) }, rows!];
}

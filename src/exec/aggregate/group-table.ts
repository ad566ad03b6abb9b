import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Cell } from "../../functions/accumulators.ts";
import { takeRow } from "../../functions/aggregate/fold.ts";
import { Exact } from "../../jit/exact.ts";
import type { Span } from "../../types/diagnostic.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { cellsOf, type State } from "./cells.ts";

/** Feeds one state from a pipeline's rows. */
export interface Update {
  readonly state: State;
  /** The accumulator's arguments or, when merging, the cells of another state. */
  readonly args: readonly Expr[];
  /** For an accumulator that is sensitive to order. */
  readonly position?: Expr | undefined;
  readonly isMerge?: boolean;
  readonly span?: Span | undefined;
}

/** Groups and their states, which each worker keeps for itself until they are scanned. */
export interface GroupTable {
  /** Makes the table a sink of the pipeline. Several pipelines may feed it, one after another. */
  consume(pipeline: Pipeline, keys: readonly Expr[], updates: readonly Update[]): void;
  /** Merges what the workers have, and gives a pipeline with a row for each group. */
  scan(keys: readonly ColumnRef[], cells: readonly ColumnRef[], fanOut: number): Promise<Pipeline>;
}

export function applyUpdate(row: Row, { state, args, position, isMerge, span }: Update, cells: readonly Cell[]): void {
  const data = args.map((arg) => row.datum(arg));
  if (isMerge) return state.accumulator.merge(row.kernel(span), cells, data, state.argLayouts);
  const at = position ? (row.datum(position).value as Exact) : Exact.constant(row.stage.b, 0);
  takeRow(row.kernel(span), state.accumulator, cells, row.isReal, data, at, state.argLayouts);
}

/** The updates that merge other groups, whose cells are these columns. */
export function merging(states: readonly State[], cells: readonly ColumnRef[]): Update[] {
  return states.map((state) => ({ state, args: cellsOf(state, cells), isMerge: true }));
}

/** More would not fit the registers, and thousands would not fit the stack. */
const MAX_FUSED_UPDATES = 32;

/** The updates that share a loop: with fusion off, one each. */
export function batches(
  pipeline: Pipeline,
  updates: readonly Update[],
): { name: string; span: Span | undefined; updates: readonly Update[] }[] {
  const size = pipeline.context.settings.fusion ? MAX_FUSED_UPDATES : 1;
  const groups = Array.from({ length: Math.ceil(updates.length / size) }, (_, i) =>
    updates.slice(i * size, (i + 1) * size),
  );
  return groups.map((group) => {
    const names = [...new Set(group.map(({ state }) => /^\w+/.exec(state.accumulator.name)![0]))];
    const verb = [group[0]!.isMerge ? "merge" : "aggr", ...names].join("_");
    const name = primitiveName(
      verb,
      group.flatMap(({ args }) => args),
    );
    return { name, span: group.length === 1 ? group[0]!.span : undefined, updates: group };
  });
}

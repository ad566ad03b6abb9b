import type { Expr } from "../../expr/expr.ts";
import type { Value } from "../../jit/value.ts";
import type { JoinKey } from "../../plan/plan.ts";
import { statisticsIn } from "../../plan/statistics.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { ArrayJoinTable } from "./array-table.ts";
import type { BuildSide } from "./build-side.ts";
import { HashJoinTable } from "./hash-table.ts";
import { ListTable } from "./list-table.ts";
import type { Chaining } from "./row-passes.ts";

/** A key whose column is thought to have this many values for each stored row is worth a pass to see if it is unique. */
const LIKELY_UNIQUE = 0.8;

/** Stages the address of the first row that has a row's keys, or zero. */
export type HeadOf = (row: Row) => Value;

/** The rows of a build side, in a chain for each value of some keys. */
export interface JoinTable {
  readonly kind: "array" | "hash" | "list";
  readonly side: BuildSide;
  /** Those that it is indexed by. */
  readonly keys: readonly JoinKey[];
  /** Where in a row the address of the next row of its chain is. */
  readonly link: number;
  /** How many rows are not the first of their chain. */
  readonly followers: number;
  /** Readies a pipeline to find its rows' chains. With `dropsMisses` it may drop rows that have none: an array drops all. */
  heads(pipeline: Pipeline, keys: readonly Expr[], dropsMisses: boolean): Promise<HeadOf>;
}

/** No chain has two rows. A query that is only compiled has no rows to tell by. */
export function isUnique({ side, followers }: JoinTable): boolean {
  return side.context.mode !== "compile" && followers === 0;
}

export function meanChainLength({ side, followers }: JoinTable): number {
  return side.rowCount / Math.max(1, side.rowCount - followers);
}

/** An array if the only key is an integer with a bitmap, or one of several is that and unique. */
export async function tableOf(side: BuildSide, keys: readonly JoinKey[]): Promise<JoinTable> {
  const mayBeUnique = ({ right }: JoinKey): boolean =>
    (statisticsIn(side.plan.right)(right)?.domain ?? Infinity) >= LIKELY_UNIQUE * side.rowCount;
  for (const key of keys.length === 1 ? keys : keys.filter(mayBeUnique)) {
    const bitmap = (await side.integerKeys(key.right))?.bitmap;
    if (!bitmap || (key.nullsEqual && bitmap.rowCount < side.rowCount)) continue;
    const table = new ArrayJoinTable(side, key, bitmap);
    if (keys.length === 1 || isUnique(table)) return table;
  }
  return chainedBy(side, keys, { link: 0, withNullIn: [] });
}

export async function chainedBy(side: BuildSide, keys: readonly JoinKey[], chaining: Chaining): Promise<JoinTable> {
  return keys.length > 0 ? HashJoinTable.over(side, keys, chaining) : new ListTable(side, chaining);
}

import type { Expr } from "../../expr/expr.ts";
import type { Value } from "../../jit/value.ts";
import type { JoinKey } from "../../plan/plan.ts";
import { statisticsIn } from "../../plan/statistics.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { ArrayTable } from "./array-table.ts";
import type { BuildSide } from "./build-side.ts";
import { HashTable } from "./hash-table.ts";

/** A key whose column is thought to have this many values for each stored row is worth a pass to see if it is unique. */
const LIKELY_UNIQUE = 0.8;

/** The rows of a build side, chained from a directory. */
export interface JoinTable {
  readonly kind: "array" | "hash";
  readonly side: BuildSide;
  /** Those that it is indexed by. */
  readonly keys: readonly JoinKey[];
  /** Where in a row the address of the next row of its chain is. */
  readonly link: number;
  /** No chain has two rows. */
  readonly isUnique: boolean;
  readonly meanChainLength: number;
  /** How many rows of other keys a chain has on average. In an array it has none, so its keys need no comparing. */
  readonly strangersInChain: number;
  /** Drops rows that have no match without looking at the directory: all of them, for an array. */
  dropMisses(pipeline: Pipeline, keys: readonly Expr[]): void;
  /** Returns how the primitives of a pipeline find the first row of a row's chain, or zero. */
  heads(pipeline: Pipeline, keys: readonly Expr[]): Promise<(row: Row) => Value>;
}

/** An array if the only key is an integer with a bitmap, or one of several is that and unique. Otherwise a hash table. */
export async function tableOf(side: BuildSide, keys: readonly JoinKey[]): Promise<JoinTable> {
  const mayBeUnique = ({ right }: JoinKey): boolean =>
    (statisticsIn(side.plan.right)(right)?.domain ?? Infinity) >= LIKELY_UNIQUE * side.rowCount;
  for (const key of keys.length === 1 ? keys : keys.filter(mayBeUnique)) {
    const bitmap = (await side.integerKeys(key.right))?.bitmap;
    if (!bitmap || (key.nullsEqual && bitmap.rowCount < side.rowCount)) continue;
    const table = new ArrayTable(side, key, bitmap);
    if (keys.length === 1 || table.isUnique) return table;
  }
  return HashTable.over(side, keys);
}

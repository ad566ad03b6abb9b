import { memoised } from "../types/collections.ts";
import { estimateRows, product, shareOf } from "./estimate.ts";
import { keyFinder } from "./join-types.ts";
import type { JoinPlan, JoinType } from "./plan.ts";
import { termsOf } from "./rewrite.ts";
import { selectivity, sharedValues } from "./selectivity.ts";
import { type ColumnStatistics, distinctOf, statisticsIn, unknownColumn } from "./statistics.ts";

/** A key's column on the left and on the right. */
export type KeyPair = readonly [ColumnStatistics, ColumnStatistics];

/** What decides whether two rows match. */
export interface Pairing {
  readonly keys: readonly KeyPair[];
  /** Of the pairs with equal keys, the share that meets the rest of the condition. */
  readonly share: number;
}

/** Matches are seldom spread evenly, so however many there are, this share of rows is taken to have none. */
const MIN_UNMATCHED_SHARE = 0.1;

/** Counts that differ by less than this may be of the same values. */
const COUNT_TOLERANCE = 0.9;

export const pairingOf = memoised((join: JoinPlan): Pairing => {
  const { left, right, condition } = join;
  const statistics = statisticsIn(left, right);
  const terms = termsOf(condition);
  const found = terms.map(keyFinder(join));
  const keys = [...join.keys, ...found.filter((key) => key !== undefined)].map((key): KeyPair => [
    statistics(key.left) ?? unknownColumn(left, estimateRows(left)),
    statistics(key.right) ?? unknownColumn(right, estimateRows(right)),
  ]);
  return {
    keys,
    share: selectivity(
      terms.filter((_, i) => !found[i]),
      statistics,
    ),
  };
});

export function rowsOfJoin(type: JoinType, left: number, right: number, { keys, share }: Pairing): number {
  const values = keyValues(keys);
  const matches = shareOf(left * right, share / values);
  const matched = (rows: number, otherSide: 0 | 1): number =>
    Math.min(matches, shareOf(rows, Math.min(1, product(keys.map((pair) => distinctOf(pair[otherSide]))) / values)));
  const unmatched = (rows: number, otherSide: 0 | 1): number =>
    Math.max(rows - matched(rows, otherSide), shareOf(rows, MIN_UNMATCHED_SHARE));
  switch (type) {
    case "inner":
      return matches;
    case "left":
      return matches + left - matched(left, 1);
    case "right":
      return matches + right - matched(right, 0);
    case "full":
      return matches + left - matched(left, 1) + right - matched(right, 0);
    case "single":
    case "mark":
      return left;
    case "right mark":
      return right;
    case "semi":
      return matched(left, 1);
    case "right semi":
      return matched(right, 0);
    case "anti":
      return unmatched(left, 1);
    case "right anti":
      return unmatched(right, 0);
  }
}

/** How many values the keys range over together. Several keys between two tables are one composite key. */
function keyValues(keys: readonly KeyPair[]): number {
  if (keys.length === 1) return sharedValues(...keys[0]!);
  let values = 1;
  for (let rest = keys; rest.length > 0;) {
    const [a, b] = rest[0]!;
    const isAlike = ([x, y]: KeyPair): boolean => x.table === a.table && y.table === b.table;
    values = product([values, compositeValues(rest.filter(isAlike))]);
    rest = rest.filter((pair) => !isAlike(pair));
  }
  return values;
}

/** No more than the rows of the table that is referred to: the smaller one, unless it lacks values that the other has. */
function compositeValues(keys: readonly KeyPair[]): number {
  const counts = keys.map(([a, b]) => sharedValues(a, b));
  const [small, large] = keys[0]![0].tableRows < keys[0]![1].tableRows ? ([0, 1] as const) : ([1, 0] as const);
  const lacksValues = keys.some(
    (pair) => pair[large].isCounted && pair[small].domain < COUNT_TOLERANCE * pair[large].domain,
  );
  return Math.min(product(counts), Math.max(...counts, keys[0]![lacksValues ? large : small].tableRows));
}

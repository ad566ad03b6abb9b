import { type FilterTarget, filterTargets } from "../../plan/filter-targets.ts";
import { keepsUnmatched } from "../../plan/join-types.ts";
import type { JoinKey } from "../../plan/plan.ts";
import { statisticsIn, statisticsOfTable } from "../../plan/statistics.ts";
import { isNested } from "../../types/nested-type.ts";
import type { BuildSide } from "../join/build-side.ts";
import { collectKeys, type KeySet } from "./key-set.ts";

/** What a join that has stored its right rows asks of a scan beneath its left input. */
export interface RuntimeFilter extends FilterTarget {
  readonly key: JoinKey;
  readonly keys: KeySet;
  /** A guess at the share of the scan's rows that pass. */
  readonly share: number;
}

/** A smaller table is scanned sooner than a filter's code is generated. */
const MIN_SCANNED_ROWS = 2 ** 15;
/** Keys are collected only up to this many, and for a scan of at least this many rows for each. */
const MAX_STORED_ROWS = 2 ** 21;
const SCANNED_PER_STORED = 4;
/** A scan directly beneath its join uses a Bloom filter only to skip pages, and more keys than these leave few to skip. */
const MAX_KEYS_TO_SKIP_BY = 2 ** 14;
/** A join that may have stored more of its key's values than this would turn too few rows away. */
const MAX_SHARE = 0.7;

/** Leaves filters for the scans beneath a join's left input, none of which has started. */
export async function publishRuntimeFilters(side: BuildSide): Promise<void> {
  const { context, plan, rowCount } = side;
  if (!context.settings.optimizer || context.mode === "compile") return;
  if (keepsUnmatched(plan, "left") || rowCount > MAX_STORED_ROWS) return;
  for (const key of plan.keys) {
    if ((key.nullsEqual && side.layoutOf(key.right).nullable) || isNested(key.right.type)) continue;
    const targets = filterTargets(plan, key.left).filter(
      (target) =>
        target.scan.relation.rowCount >= Math.max(MIN_SCANNED_ROWS, SCANNED_PER_STORED * rowCount) &&
        rowCount <= MAX_SHARE * possibleValues(side, key, target),
    );
    if (targets.length === 0) continue;
    const wantsBloom = rowCount <= MAX_KEYS_TO_SKIP_BY || targets.some(({ isDirect }) => !isDirect);
    const keys = await collectKeys(side, key.right, wantsBloom);
    if (!keys) continue;
    for (const target of targets) {
      const earlier = context.runtimeFilters.get(target.scan) ?? [];
      context.runtimeFilters.set(target.scan, [
        ...earlier,
        { ...target, key, keys, share: keys.count / possibleValues(side, key, target) },
      ]);
    }
  }
}

/** Those of the scanned column, or of the key that it refers to. */
function possibleValues({ plan }: BuildSide, key: JoinKey, { scan, expr }: FilterTarget): number {
  const stored = statisticsIn(plan.right)(key.right);
  const scanned = statisticsOfTable(scan)(expr)?.domain ?? scan.relation.rowCount;
  return Math.max(scanned, stored?.isKey ? stored.tableRows : 0);
}

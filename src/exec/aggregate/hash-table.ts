import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Value } from "../../jit/value.ts";
import type { Plan } from "../../plan/plan.ts";
import { INLINE_BYTES, type Layout } from "../../storage/layout.ts";
import { type Part, rowsIn } from "../../storage/scan/morsel.ts";
import { present } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import type { Text } from "../../storage/staged/text.ts";
import type { QueryContext } from "../context.ts";
import { internalColumns, scanParts } from "../operators/scan.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { SinkBuffer, Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import { select } from "../pipeline/select.ts";
import { Share } from "../spill/shares.ts";
import { cellsInRow, newCells, type State } from "./cells.ts";
import { usageOf } from "./directory.ts";
import { findGroups } from "./find-groups.ts";
import { GroupRows } from "./group-rows.ts";
import { GroupStore } from "./group-store.ts";
import type { GroupTable, Update } from "./group-table.ts";
import { mergeGroups } from "./merge-groups.ts";

/** What a table has to be ready for. */
export interface Expected {
  /** A true bound. */
  readonly maxRows: number;
  readonly groups: number;
}

/** A directory and the rows of so many groups stay in a core's own cache. */
const CACHED_GROUPS = 2 ** 13;
/** Up to here, looking groups up in the next cache costs less than a second pass. */
const FEW_GROUPS = 2 ** 17;
/** For a table that one worker fills, and that never forgets. */
const ONE_PARTITION: Expected = { maxRows: 0, groups: 0 };
const MIN_PARTITIONS = 16;
const PARTITIONS_PER_WORKER = 4;
const MAX_PARTITIONS = 256;
const MIN_PREFETCHED_ROWS = 2 ** 17;
const WIDEST_REPEATED_ROW = 128;
const MAX_UNMERGED_BYTES = 256 * 2 ** 20;

/**
 * Groups in a hash table for each worker, which are merged at the end, a partition at a time. A table that outgrows the
 * cache remembers only its latest groups, and leaves it to the merge, which runs in the cache, to find the others.
 */
export class HashTable implements GroupTable {
  private readonly context: QueryContext;
  private readonly node: Plan;
  private readonly store: GroupStore;
  /** What earlier merges have left. */
  private settled: GroupStore | undefined;
  /** For the cost model, once the table is full. Those of a DISTINCT argument are far more than the node gives. */
  private groupCount = 0;

  constructor(
    context: QueryContext,
    node: Plan,
    keyLayouts: readonly Layout[],
    states: readonly State[],
    expected = ONE_PARTITION,
  ) {
    const format = new GroupRows(states, keyLayouts, 4);
    this.context = context;
    this.node = node;
    const least = expected.groups <= FEW_GROUPS / 2 ? FEW_GROUPS : CACHED_GROUPS;
    const mayForget =
      !context.spills && context.spillLevel === 0 && format.bytes <= WIDEST_REPEATED_ROW && format.isSelfContained;
    const patience = mayForget && expected.maxRows > 4 * least ? least : Infinity;
    const expectedRows =
      patience < Infinity
        ? Math.min(expected.groups, expected.maxRows, context.allowance(Share.reading) / format.bytes)
        : 0;
    this.store = new GroupStore(
      context,
      format,
      partitionBits(expected, context.settings.threads),
      patience,
      expectedRows,
    );
  }

  get format(): GroupRows {
    return this.store.format;
  }

  get heldBytes(): number {
    return this.store.heldBytes;
  }

  /** A group may be there once for each worker. */
  unmergedGroups(): Part[] {
    return this.store.rows();
  }

  /** Forgets all groups. The pipelines that feed the table may go on. */
  clear(): void {
    this.store.clear();
  }

  consume(pipeline: Pipeline, keys: readonly Expr[], updates: readonly Update[]): void {
    this.store.update(pipeline, this.groupsOf(pipeline, keys), updates);
    if (this.store.patience < Infinity) pipeline.sinkBuffers.push(this.repeatedGroups(keys));
  }

  /** Keeps the rows that are the first of their groups. The table's one state is a cell that says so. */
  keepNew(pipeline: Pipeline, keys: readonly Expr[]): void {
    const { format } = this;
    const groups = this.groupsOf(pipeline, keys);
    select(pipeline, "select_unseen", undefined, (row) => {
      const [seen] = cellsInRow(row.stage, format, row.pointerIn(groups), format.states[0]!, row.stage.base);
      const passes = (seen!.get().value as Value).not();
      seen!.set(present(passes.b, passes.b.bool(true)));
      return { passes };
    });
  }

  async scan(keys: readonly ColumnRef[], cells: readonly ColumnRef[], fanOut: number): Promise<Pipeline> {
    const { context, node, format, settled } = this;
    let { store } = this;
    store.release("directories");
    if (store.mayRepeat || settled) {
      store = new GroupStore(context, format);
      await mergeGroups(context, node, { stores: this.stores, keys, cells }, store);
      for (const merged of this.stores) merged.release("rows");
    }
    const parts = store.rows();
    this.groupCount = rowsIn(parts);
    const pipeline = scanParts(context, node, "groups", parts, fanOut);
    format.defineSource(pipeline, [...cells, ...keys]);
    return pipeline;
  }

  private get stores(): GroupStore[] {
    return this.settled ? [this.settled, this.store] : [this.store];
  }

  /** They are merged before they far outweigh their groups. */
  private repeatedGroups(keyExprs: readonly Expr[]): SinkBuffer {
    const { context, store, format } = this;
    return {
      get heldBytes(): number {
        return store.hasForgotten ? store.heldBytes : 0;
      },
      budget: (share) => Math.max(Math.min(MAX_UNMERGED_BYTES, share), 2 * (this.settled?.heldBytes ?? 0)),
      flush: async () => {
        const [keys, cells] = [internalColumns("key", keyExprs), newCells(format.states)];
        const merged = new GroupStore(context, format, store.bits);
        await mergeGroups(context, this.node, { stores: this.stores, keys, cells }, merged);
        this.settled?.release("rows", "strings");
        this.settled = merged;
        store.clear();
      },
    };
  }

  private groupsOf(pipeline: Pipeline, keyExprs: readonly Expr[]): Slot {
    const { format } = this;
    const keys = keyExprs.map((key) => materialise(pipeline, key));
    const hashes = pipeline.vector(4);
    prefetchStrings(pipeline, keys, hashes);
    pipeline.addLoop(primitiveName("map_hash", keys), {}, (row) =>
      row.item(hashes, 4).store(hashOf(format.keysOf(row, keys)).shr(32).to("i32")),
    );
    const groups = (): number => this.groupCount || pipeline.rowCounts.ofNode(this.node);
    const usage = usageOf(pipeline, groups, format.bytes, 1, keys);
    return findGroups(pipeline, this.store, { keys, hashes: (stage) => stage.pointer(hashes), stride: 4, usage });
  }
}

/** Strings that a join has brought lie anywhere, and a loop that only reads both ends of each overlaps their cache misses. */
function prefetchStrings(pipeline: Pipeline, keys: readonly Expr[], scratch: Slot): void {
  const scattered = keys.filter((key) => {
    const { layout, source } = pipeline.stored(key) ?? {};
    return layout?.kind === "text" && !layout.transient && source === undefined;
  });
  if (scattered.length === 0 || pipeline.maxRows < MIN_PREFETCHED_ROWS) return;
  pipeline.addLoop("prefetch_strings", {}, (row) => {
    const { b, base } = row.stage;
    const bytes = scattered.flatMap((key) => {
      const { length, tail } = row.packed(key).value as Text;
      const ends = [tail.to("ptr"), tail.to("ptr").add(length.sub(1))];
      return ends.map((end) => b.select(length.gt(INLINE_BYTES), end, base).load("u8"));
    });
    row.item(scratch, 1).store(bytes.reduce((x, y) => x.xor(y)));
  });
}

/** Enough partitions for each to fit the cache, and for workers to share evenly; but each costs blocks, which a small input feels. */
function partitionBits({ maxRows, groups }: Expected, workers: number): number {
  const wanted = Math.max(MIN_PARTITIONS, PARTITIONS_PER_WORKER * workers, groups / CACHED_GROUPS);
  return Math.ceil(Math.log2(Math.max(1, Math.min(wanted, maxRows / CACHED_GROUPS, MAX_PARTITIONS))));
}

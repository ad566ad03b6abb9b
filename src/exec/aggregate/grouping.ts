import { type ColumnRef, type Expr, newColumn } from "../../expr/expr.ts";
import { type Accumulator, count, min, POSITION } from "../../functions/accumulators.ts";
import { estimateRows } from "../../plan/estimate.ts";
import type { AggregateMethod, AggregatePlan, GroupingSetsPlan } from "../../plan/plan.ts";
import { type Layout, lastingLayout, widthOf } from "../../storage/layout.ts";
import { BIGINT } from "../../types/sql-type.ts";
import { internalColumns } from "../operators/scan.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import { SpillingTable } from "../spill/groups.ts";
import { Share } from "../spill/shares.ts";
import { ArrayTable, cardinality } from "./array-table.ts";
import type { Calls, DistinctFeed } from "./calls.ts";
import type { State } from "./cells.ts";
import { requireSmallDomain } from "./keys.ts";
import { type GroupTable, merging, type Update } from "./group-table.ts";
import { HashTable } from "./hash-table.ts";
import { RunTable } from "./run-table.ts";

/** Keys index an array while it is this small, or no larger than both the input and a worker's share of the caches. */
const SMALL_ARRAY = 4096;
const MAX_ARRAY_BYTES = 32 * 2 ** 20;
/** A hash table of so few stays in the nearest cache, and so beats clearing and scanning a large array. */
const FEW_GROUPS = 256;
/** Finishing a holistic state is a few times the work of passing on as many rows. */
const HOLISTIC_WORK = 8;

type Node = AggregatePlan | GroupingSetsPlan;

/** The calls' states for each value of some keys. It is a sink of one pipeline, and is scanned once that has run. */
export class Grouping {
  private readonly calls: Calls;
  private readonly table: GroupTable;
  /** What is left to do between running the input and scanning the table. */
  private readonly steps: (() => Promise<void>)[] = [];
  private readonly rowsPerGroup: number;

  private constructor(input: Pipeline, node: Node, keys: readonly Expr[], calls: Calls) {
    const method = node.kind === "aggregate" ? node.method : undefined;
    this.calls = calls;
    this.table = groupTable(input, node, keys, calls.states, calls.counter, method);
    const domain = keys.reduce((size, key) => size * cardinality(input.layoutOf(key)), 1);
    this.rowsPerGroup = estimateRows(node.input) / Math.max(1, Math.min(domain, estimateRows(node)));
  }

  static ofRows(input: Pipeline, node: Node, keys: readonly Expr[], calls: Calls): Grouping {
    const grouping = new Grouping(input, node, keys, calls);
    const { updates, distinctFeeds } = calls;
    if (updates.length > 0 || distinctFeeds.length === 0) grouping.table.consume(input, keys, updates);
    for (const feed of distinctFeeds) grouping.feedDistinct(input, node, keys, feed);
    return grouping;
  }

  /** Merges the states of finer groups, which are these `cells`. */
  static ofGroups(
    finer: Pipeline,
    node: Node,
    keys: readonly Expr[],
    calls: Calls,
    cells: readonly ColumnRef[],
  ): Grouping {
    const grouping = new Grouping(finer, node, keys, calls);
    grouping.table.consume(finer, keys, merging(calls.states, cells));
    return grouping;
  }

  /** A pipeline with a row for each group, which has the keys, the states' cells and the calls' columns. */
  async scan(keys: readonly ColumnRef[], fanOut: number): Promise<{ output: Pipeline; cells: ColumnRef[] }> {
    for (const step of this.steps) await step();
    const cells = this.calls.newCells();
    const work = this.calls.areHolistic ? HOLISTIC_WORK * this.rowsPerGroup : 1;
    const output = await this.table.scan(keys, cells, Math.max(fanOut, work));
    this.calls.finish(output, cells);
    return { output, cells };
  }

  /** Groups the arguments first, together with the keys. Those groups then feed the states, each where its first row was. */
  private feedDistinct(input: Pipeline, node: Node, keys: readonly Expr[], { args, updates }: DistinctFeed): void {
    const own: Update[] = [];
    const cells: ColumnRef[] = [];
    const keep = (accumulator: Accumulator, exprs: readonly Expr[], argLayouts: readonly Layout[]): ColumnRef => {
      const layouts = accumulator.layouts(argLayouts, input.maxRows);
      own.push({ state: { accumulator, argLayouts, layouts, firstCell: cells.length }, args: exprs });
      cells.push(newColumn(accumulator.name, BIGINT));
      return cells.at(-1)!;
    };
    const tally = updates.some(({ isTallied }) => isTallied) ? keep(count, [], []) : undefined;
    const positions = updates.find(({ position }) => position)?.position;
    const firstPosition = positions && keep(min, [positions], [POSITION]);
    const states = own.map(({ state }) => state);
    const values = groupTable(input, node, [...keys, ...args], states, tally && states[0]);
    values.consume(input, [...keys, ...args], own);

    this.steps.push(async () => {
      const [keyColumns, argColumns] = [internalColumns("key", keys), internalColumns("distinct", args)];
      const pipeline = await values.scan([...keyColumns, ...argColumns], cells, 1);
      const fed = updates.map((update) => ({
        ...update,
        args: update.args.length === 0 ? [] : update.isTallied ? [...argColumns, tally!] : argColumns,
        position: update.position && firstPosition,
      }));
      this.table.consume(pipeline, keyColumns, fed);
      await runPipeline(pipeline, "aggregate");
    });
  }
}

function groupTable(
  input: Pipeline,
  node: Node,
  keys: readonly Expr[],
  states: readonly State[],
  counter?: State,
  method?: AggregateMethod,
): GroupTable {
  const { context } = input;
  const keyLayouts: Layout[] = keys.map((key) => lastingLayout(input.layoutOf(key)));
  if (method === "direct") requireSmallDomain(node, keyLayouts);
  if (method === "ordered" && keys.length > 0) return new RunTable(context, node, keyLayouts, states);
  // Any other keys are those of a grouping set, or have the argument of a DISTINCT among them.
  const hasOwnKeys = node.kind === "aggregate" && node.groups.length === keys.length;
  const expected = { maxRows: input.maxRows, groups: hasOwnKeys ? estimateRows(node) : estimateRows(node.input) / 4 };
  if (method === "hash" && keys.length > 0) return new HashTable(context, node, keyLayouts, states, expected);
  const size = keyLayouts.reduce((product, layout) => product * cardinality(layout), 1);
  const groupBytes = states.flatMap(({ layouts }) => layouts).reduce((sum, layout) => sum + widthOf(layout), 1);
  const hasFewGroups = hasOwnKeys && expected.groups <= FEW_GROUPS;
  // Every worker clears and merges a whole array, while its share of the rows shrinks with their number.
  const mostSlots = estimateRows(node.input) * (hasFewGroups ? 1 / 8 : Math.min(2, 8 / context.settings.threads));
  const mostBytes = Math.min(MAX_ARRAY_BYTES, context.spillLevel ? context.allowance(Share.reading) : Infinity);
  const isArray =
    method === "direct" ||
    size <= SMALL_ARRAY ||
    (size <= Math.min(input.maxRows, mostSlots) && size * groupBytes <= mostBytes);
  if (isArray) return new ArrayTable(context, node, keyLayouts, states, counter);
  if (context.spills && !states.some(({ accumulator }) => accumulator.holistic))
    return new SpillingTable(context, node, keys, keyLayouts, states);
  // Where the key rises with its table's rows, a group's rows come together.
  if (keys.length === 1 && input.ascends(keys[0]!)) return new RunTable(context, node, keyLayouts, states);
  return new HashTable(context, node, keyLayouts, states, expected);
}

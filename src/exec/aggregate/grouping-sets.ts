import { type Expr, literal } from "../../expr/expr.ts";
import { groupingValue } from "../../plan/grouping-sets.ts";
import { type GroupingSet, type GroupingSetsPlan, outputOf } from "../../plan/plan.ts";
import { decodedLayout, type Layout, lastingLayout, unbasedLayout } from "../../storage/layout.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import type { StoredPage } from "../../storage/spill/page-file.ts";
import { ColumnCollector } from "../operators/collector.ts";
import { internalColumns, scanParts } from "../operators/scan.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import { runPipeline } from "../pipeline/run.ts";
import { scanSpilled, Spool } from "../spill/spool.ts";
import { Calls } from "./calls.ts";
import { Grouping } from "./grouping.ts";

/**
 * The input runs once. A set that lies within another merges the states of that one's groups, as they are scanned,
 * unless a state can only be made from rows. Each set's results are collected, and then scanned together.
 */
export async function groupingSets(input: Pipeline, plan: GroupingSetsPlan, fanOut: number): Promise<Pipeline> {
  const { context } = input;
  const { groups, sets, groupings } = plan;
  const keys = groups.map(({ expr }) => materialise(input, expr));
  const calls = new Calls(input, plan.calls);
  const finestFirst = [...sets.keys()].toSorted((x, y) => sets[y]!.length - sets[x]!.length);
  const parents = calls.areHolistic || calls.distinctFeeds.length > 0 ? new Map() : parentsOf(sets, finestFirst);
  const tables = new Map<number, Grouping>();
  const addChildren = (parent: number | undefined, make: (set: GroupingSet) => Grouping): void =>
    sets.forEach((set, i) => parents.get(i) === parent && tables.set(i, make(set)));
  addChildren(undefined, (set) =>
    Grouping.ofRows(
      input,
      plan,
      set.map((group) => keys[group]!),
      calls,
    ),
  );
  await runPipeline(input, "aggregate");

  const keyLayouts = keys.map((key, group) => {
    const layout = lastingLayout(decodedLayout(input.layoutOf(key)));
    return { ...layout, nullable: layout.nullable || sets.some((set) => !set.includes(group)) };
  });
  const results = plan.calls.map(({ column }) => column);
  let layouts: Layout[] | undefined;
  const [parts, pages]: [Part[][], StoredPage[][]] = [[], []];
  for (const index of finestFirst) {
    await context.pacer.checkpoint();
    const set = sets[index]!;
    const own = internalColumns(
      "key",
      set.map((group) => keys[group]!),
    );
    const keyOf = (group: number): Expr => own[set.indexOf(group)] ?? literal(null, keys[group]!.type);
    const { output, cells } = await tables.get(index)!.scan(own, 1);
    addChildren(index, (child) => Grouping.ofGroups(output, plan, child.map(keyOf), calls, cells));
    layouts ??= [
      ...keyLayouts,
      ...results.map((column) => lastingLayout(output.layoutOf(column))),
      ...groupings.map(({ of }) => unbasedLayout({ min: 0n, max: 2n ** BigInt(of.length) - 1n }, false)),
    ];
    const masks = groupings.map((grouping) => groupingValue(grouping, set));
    const exprs = [...keys.map((_, group) => keyOf(group)), ...results, ...masks];
    if (context.spills) {
      pages[index] = (await Spool.of(output, outputOf(plan), { exprs, layouts, isForced: true })).pages;
      continue;
    }
    const collector = new ColumnCollector(context, layouts);
    collector.attach(output, exprs, false);
    await runPipeline(output, "grouping set");
    parts[index] = collector.parts();
  }
  if (context.spills)
    return scanSpilled(context, plan, { columns: outputOf(plan), layouts: layouts!, pages: pages.flat() }, fanOut);
  const output = scanParts(context, plan, "grouping sets", parts.flat(), fanOut);
  defineSourceColumns(output, outputOf(plan), layouts!);
  return output;
}

/** For each set that lies within others, the one of those with the fewest keys. */
function parentsOf(sets: readonly GroupingSet[], finestFirst: readonly number[]): Map<number, number | undefined> {
  const holds = (parent: number, child: number): boolean => sets[child]!.every((key) => sets[parent]!.includes(key));
  return new Map(
    finestFirst.map((child, rank) => [child, finestFirst.findLast((other, i) => i < rank && holds(other, child))]),
  );
}

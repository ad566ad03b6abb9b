// A sample of rows that lie in memory is chosen by their places, and the other rows are never read.

import { writeSeed } from "../../expr/call-kernel.ts";
import { argsOf, type Expr } from "../../expr/expr.ts";
import { BLOCK_ROWS, blockDraw, DRAWS, randomDraw } from "../../functions/scalar/draws.ts";
import type { SortPlan } from "../../plan/plan.ts";
import { isCallOf } from "../../plan/predicates.ts";
import { intoMorsels, memorySource, type Part, rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";

/** To visit one row by itself takes about as long as to draw for this many. */
const DRAWS_PER_VISIT = 1000;

/** Gives numbers from 0 up to 1, by Knuth's linear congruence. `setseed` makes them repeat. */
function randomNumbers({ context }: Pipeline): () => number {
  const seed = context.allocateZeroed(8);
  writeSeed(context.heap, seed);
  let state = context.heap.view.getBigUint64(seed, true);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}

/** Does the work of a filter on a block's draw. False if it cannot. */
export function keepDrawnBlocks(pipeline: Pipeline, predicate: Expr): boolean {
  const [draw, bound] = argsOf(predicate);
  if (!isCallOf(predicate, "<") || !isCallOf(draw!, blockDraw.name) || bound?.kind !== "literal") return false;
  const morsels = pipeline.untouchedMorsels();
  if (!morsels) return false;
  const random = randomNumbers(pipeline);
  // The blocks between two that are drawn have a geometric distribution.
  const gap = (): number => BLOCK_ROWS * Math.floor(Math.log1p(-random()) / Math.log1p(-Number(bound.value) / DRAWS));
  const blocks: Part[] = [];
  for (const parts of morsels)
    for (let at = gap(); at < rowsIn(parts); at += BLOCK_ROWS + gap())
      blocks.push(...sliceParts(parts, at, at + BLOCK_ROWS));
  pipeline.source = memorySource(intoMorsels(blocks, rowsIn(morsels[0] ?? []) || BLOCK_ROWS));
  return true;
}

/** Where a sort wants a few rows with the lowest draws, any few will do that are as likely as any others. */
export function keepDrawnRows(pipeline: Pipeline, { keys: [key], top = Infinity }: SortPlan): void {
  const morsels = key && isCallOf(key.expr, randomDraw.name) ? pipeline.untouchedMorsels() : undefined;
  const count = rowsIn(morsels?.flat() ?? []);
  if (!morsels || top * DRAWS_PER_VISIT > count) return;
  const [random, drawn] = [randomNumbers(pipeline), new Set<number>()];
  while (drawn.size < top) drawn.add(Math.floor(random() * count));
  const places = Float64Array.from(drawn).toSorted();
  let [end, next] = [0, 0];
  const kept = morsels.map((parts) => {
    const start = end;
    end += rowsIn(parts);
    const rows: Part[] = [];
    for (; next < top && places[next]! < end; next++)
      rows.push(...sliceParts(parts, places[next]! - start, places[next]! - start + 1));
    return rows;
  });
  pipeline.source = memorySource(kept);
}

import { allocateColumn, type Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type Block, type Column, type Strings, ZONE_ROWS } from "../../storage/table/table.ts";
import { batchByWeight } from "../../types/collections.ts";
import type { QueryContext } from "../context.ts";
import { writingsOf } from "../load/write-slices.ts";
import type { Copy } from "./copy-rows.ts";
import type { Places } from "./places.ts";
import type { ChangeTask } from "./tasks.ts";

/** With `shared` strings, it is given only views of those. */
export function newBlock(context: QueryContext, layout: Layout, capacity: number, shared?: readonly Strings[]): Block {
  const { heap } = context;
  const memory = context.share(context.createArena());
  const block = { arrays: allocateColumn(heap, memory.value, layout, capacity), zones: [], memory };
  if (layout.kind !== "text" || shared) return { ...block, strings: shared ?? [] };
  const own = context.share(context.createArena());
  const bump = heap.allocate(own.value, BUMP_BYTES);
  initialiseBump(heap, bump, own.value);
  return { ...block, strings: [{ memory: own, rows: capacity }], bump };
}

/** Where several tasks fill a block, each worker keeps its strings apart. */
function bumpsFor(context: QueryContext, { bump, strings }: Block, tasks: number): readonly Address[] {
  if (!bump) return [];
  return tasks > 1 ? context.workerBumps(strings[0]!.memory.value) : [bump];
}

/** Tasks that write slices into a block, from row `at` on. */
export function writing(
  context: QueryContext,
  slices: readonly Slice[],
  layout: Layout,
  target: Block,
  at = 0,
): ChangeTask<"write">[] {
  const pieces = writingsOf(slices, { layout, chunk: target.arrays }, at);
  const bumps = bumpsFor(context, target, pieces.length);
  return pieces.map((piece) => ({ ...piece, step: "write", bumps, isLong: layout.kind === "text" }));
}

/** Tasks that copy rows into a block. */
export function copying(
  context: QueryContext,
  layout: Layout,
  copies: readonly Copy[],
  target: Block,
): ChangeTask<"copy">[] {
  const lists = batchByWeight(copies, ({ count }) => count, ZONE_ROWS);
  const bumps = bumpsFor(context, target, lists.length);
  return lists.map((list) => ({ step: "copy", layout, copies: list, bumps, isLong: layout.kind === "text" }));
}

/** Copies the rows at `places` among a column's blocks to `target`, from row `at` on. */
export function gathering(
  context: QueryContext,
  { layout, blocks }: Pick<Column, "layout" | "blocks">,
  { list, stretches }: Places,
  target: Block,
  at = 0,
): ChangeTask<"copy">[] {
  const copies = stretches.map(({ chunk, from, to }) => ({
    source: { arrays: blocks[chunk]!.arrays, list: list + 4 * from },
    target: { arrays: target.arrays, at: at + from },
    count: to - from,
  }));
  return copying(context, layout, copies, target);
}

import { allocateColumn, type Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";

import { type Block, type Column, type Strings, ZONE_ROWS } from "../../storage/table/table.ts";
import type { QueryContext } from "../context.ts";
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

export function writing(
  slices: readonly Slice[],
  layout: Layout,
  { arrays, bump }: Block,
  at = 0,
): ChangeTask<"write"> {
  return { step: "write", slices, layout, arrays, at, bump, isLong: layout.kind === "text" };
}

/** Tasks that copy rows into one block. Many rows are shared out, and each worker then keeps its strings apart. */
export function copying(
  context: QueryContext,
  layout: Layout,
  copies: readonly Copy[],
  target: Block,
): ChangeTask<"copy">[] {
  const lists: Copy[][] = [];
  let rows = Infinity;
  for (const copy of copies) {
    if (rows + copy.count > ZONE_ROWS) {
      lists.push([]);
      rows = 0;
    }
    lists.at(-1)!.push(copy);
    rows += copy.count;
  }
  const { bump, strings } = target;
  const bumps = !bump ? [] : lists.length > 1 ? context.workerBumps(strings[0]!.memory.value) : [bump];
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

import type { Slot } from "../../expr/frame.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { BuildSide } from "./build-side.ts";
import type { JoinTable } from "./table.ts";

/**
 * Passes each vector on once for each row of a table without keys. That row's fields are the same for all lanes and no
 * selection is made, so what follows stays SIMD.
 */
export async function crossProduct(pipeline: Pipeline, table: JoinTable): Promise<void> {
  const { side, link } = table;
  const { expansion } = pipeline.expand(Math.max(1, side.rowCount));
  const headOf = await table.heads(pipeline, [], false);
  const current = pipeline.frame.reserve(4);
  pipeline.add("cross_next_row", {}, ({ stage, b, rowAt }) => {
    const { base } = stage;
    const first = headOf(rowAt(b.i32(0)));
    const saved = base.load("ptr", expansion.position);
    const row = b.select(saved.eq(0), first, saved);
    const next = row.load("ptr", link);
    base.store(row, current);
    base.store(next, expansion.position);
    base.store(next.ne(0).to("i32"), expansion.pending);
  });
  defineFromSlot(pipeline, side, current);
}

/** The same for a side of one row, or of the null row, whose fields are as good as constants. */
export function withOnlyRow(pipeline: Pipeline, side: BuildSide): void {
  defineFromSlot(pipeline, side, pipeline.frame.argument(side.rowAddresses()[0] ?? side.nullRow));
}

function defineFromSlot(pipeline: Pipeline, side: BuildSide, current: Slot): void {
  side.fields.forEach((column, field) =>
    pipeline.define(column, {
      layout: side.format.layouts[field]!,
      read: ({ stage }) => side.format.read(stage, stage.pointer(current), field),
    }),
  );
}

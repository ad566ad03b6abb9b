import { type ColumnRef, newColumn } from "../../expr/expr.ts";
import { POSITION } from "../../functions/accumulators.ts";
import { Exact } from "../../jit/exact.ts";
import { present } from "../../storage/staged/datum.ts";
import { BIGINT } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { PartSlots } from "../scheduler/job.ts";

/** A column that rises with the order of the rows, whichever worker has them: the morsel, and then the row within it. */
export function positionsOf(pipeline: Pipeline): ColumnRef {
  const { frame, rows } = pipeline;
  const [first, next] = [frame.reserve(8), frame.reserve(8)];
  pipeline.add("number_rows", {}, ({ stage }) => {
    const start = stage.base.load("i64", next).max(stage.i32(PartSlots.morsel).to("i64").shl(32));
    stage.base.store(start, first);
    stage.base.store(start.add(stage.i32(rows.count).to("i64")), next);
  });
  rows.holdsVectors = true;
  return pipeline.define(newColumn("position", BIGINT), {
    layout: POSITION,
    read(row) {
      const { b, base } = row.stage;
      b.requireScalar(row.lanes, "a row's position");
      return present(b, Exact.of(base.loadInvariant("i64", first).add(row.indexIn(rows).to("i64")), POSITION.range));
    },
  });
}

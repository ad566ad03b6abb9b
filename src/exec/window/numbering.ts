import type { ColumnRef } from "../../expr/expr.ts";
import { Exact } from "../../jit/exact.ts";
import { laneIndexes } from "../../jit/lanes.ts";
import { outputOf } from "../../plan/plan.ts";
import type { WindowPlan } from "../../plan/window.ts";
import { unbasedLayout } from "../../storage/layout.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import { memorySource, type Part } from "../../storage/scan/morsel.ts";
import { present } from "../../storage/staged/datum.ts";
import { BatchedRun, relay, RELAY_ROWS } from "../operators/batches.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";

/** Whether the window is just `row_number() OVER ()`, which need not wait for all its rows. */
export function onlyNumbers({ partition, order, calls }: WindowPlan): boolean {
  const [call, ...others] = calls;
  return partition.length + order.length + others.length + call!.order.length === 0 && call!.fn.name === "row_number";
}

/** Rows that lie in memory are numbered by their places there. Others are first collected, a batch at a time. */
export function numbered(input: Pipeline, plan: WindowPlan, fanOut: number): Pipeline {
  const { context, maxRows } = input;
  const number = plan.calls[0]!.column;
  let seen = 0;
  const withNumbers = (parts: readonly Part[], arena: Arena): Part[] =>
    parts.map((part) => {
      const data = context.heap.allocate(arena, 8);
      context.heap.view.setBigInt64(data, BigInt(seen + 1 - part.from), true);
      seen += part.to - part.from;
      return { ...part, columns: [...part.columns, { data, validity: 0 }] };
    });

  const morsels = input.untouchedMorsels();
  if (morsels) {
    input.source = memorySource(morsels.map((parts) => withNumbers(parts, context.arena)));
    return defineNumber(input, number);
  }
  const columns = outputOf(plan.input);
  const layouts = columns.map((column) => input.layoutOf(column));
  const run = new BatchedRun(input, "row numbers", columns, layouts);
  async function* batches(): AsyncGenerator<readonly Part[]> {
    while (!run.isFinished) {
      const { parts, arena } = await run.next({ pauseAt: RELAY_ROWS });
      yield withNumbers(parts, arena);
    }
  }
  return defineNumber(relay(plan, "row numbers", [run], batches(), { columns, layouts, maxRows, fanOut }), number);
}

/** The source's next column holds just the number of each part's row 0. */
function defineNumber(pipeline: Pipeline, column: ColumnRef): Pipeline {
  const slot = pipeline.sourceColumn();
  const layout = unbasedLayout({ min: 1n, max: BigInt(pipeline.maxRows) }, false, 4);
  const element = layout.stored === "i32" ? "i32" : "i64";
  pipeline.define(column, {
    layout,
    read(row) {
      const { stage, lanes } = row;
      const place = stage.i32(pipeline.firstRow).add(row.indexIn(pipeline.sourceRows));
      const first = stage.pointer(slot).loadInvariant(element).add(place.to(element));
      return present(stage.b, Exact.of(first.add(laneIndexes(stage.b, element, lanes)), layout.range));
    },
  });
  return pipeline;
}

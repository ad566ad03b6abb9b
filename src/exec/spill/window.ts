import { outputOf } from "../../plan/plan.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { mapWindowExprs, type WindowPlan } from "../../plan/window.ts";
import type { Open, Pipeline } from "../pipeline/pipeline.ts";
import { onlyNumbers } from "../window/numbering.ts";
import { ascending } from "../window/reordering.ts";
import { window } from "../window/window.ts";
import { concatenated, KeyedInput, outputLayouts, type Piece, standIn, weightOf } from "./pieces.ts";
import { inRanges, SORT_BYTES_PER_ROW } from "./sort.ts";
import { type Spilled, Spool } from "./spool.ts";
import { Stretches } from "./stretches.ts";

/** A call's arguments, and its tree of states or other index. */
const CALL_BYTES_PER_ROW = 32;

/** Ranges of the partition keys are computed one by one, so the rows come out in the order that they always do. */
export async function spillingWindow(input: Pipeline, node: WindowPlan, fanOut: number, open: Open): Promise<Pipeline> {
  if (onlyNumbers(node)) return window(input, node, fanOut);
  const owner = { context: input.context, node };
  const { columns, stable } = new KeyedInput(input, node.input);
  const plan = mapWindowExprs(node, stable);
  const spool = await Spool.of(input, columns);
  if (!spool.file) return window(spool.drain(node), node, fanOut);

  // The rows are kept twice: as they came, and in order.
  const weigh = (rows: Spilled): number =>
    2 * weightOf(rows, (SORT_BYTES_PER_ROW + CALL_BYTES_PER_ROW * plan.calls.length) / 2);
  async function* pieces(): AsyncGenerator<Piece, void> {
    for await (const { inputs, isWhole } of inRanges(owner, spool, plan.partition.map(ascending), weigh)) {
      const rows = inputs[0]!;
      const stretches = isWhole && Stretches.of(plan);
      if (stretches) yield* stretches.pieces(owner, rows, weigh, open);
      else yield { open: (within) => open(within, { ...plan, input: standIn(within, plan.input, rows) }) };
    }
  }
  const layouts = outputLayouts(node, [spool]);
  const maxRows = rowsIn(spool.pages);
  return concatenated(owner, pieces(), { columns: outputOf(node), layouts, maxRows, fanOut, spools: [spool] });
}

import { CallKernel } from "../../expr/call-kernel.ts";
import { isVolatile } from "../../expr/expr.ts";
import type { BoundWindow } from "../../functions/window/windows.ts";
import { outputOf } from "../../plan/plan.ts";
import { exprsOf } from "../../plan/rewrite.ts";
import { isAggregateCall, mapWindowExprs, servesOrder, type WindowCall, type WindowPlan } from "../../plan/window.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { computeVector, materialise } from "../pipeline/prepare.ts";
import { windowAggregate } from "./aggregates.ts";
import { type Evaluator, seesFrame, windowFunction } from "./functions.ts";
import { numbered, onlyNumbers } from "./numbering.ts";
import { Partitions, usesPeers } from "./partitions.ts";
import { ascending } from "./reordering.ts";
import { Sheet } from "./sheet.ts";

/** By one call of a primitive, which cannot be cancelled halfway. */
const MAX_ROWS_READ = 2 ** 22;
/** Costly rows make smaller morsels, but the cost is only a bound, and tiny ones would outweigh cheap rows. */
const MAX_MORSEL_SHRINK = 1024;

/**
 * Sorts all rows by partition and order, and indexes them so that any row's results can be worked out by itself. The
 * output's morsels are then any stretches of rows, however large or small the partitions are.
 */
export async function window(input: Pipeline, node: WindowPlan, fanOut: number): Promise<Pipeline> {
  if (onlyNumbers(node)) return numbered(input, node, fanOut);
  const written = withVolatilesComputed(input, node);
  const keys = [...written.partition.map(ascending), ...written.order];
  const isSorted = written.input.kind === "window" && servesOrder(written.input, written);
  const sheet = await Sheet.of(input, [...outputOf(written.input), ...exprsOf(written)], keys, isSorted);
  const plan = mapWindowExprs(written, (expr) => sheet.refer(expr));
  const partitions = await Partitions.of(sheet, plan, plan.calls.some(needsPeers));
  const evaluators: Evaluator[] = [];
  for (const call of plan.calls) {
    evaluators.push(
      await (isAggregateCall(call)
        ? windowAggregate(partitions, call)
        : windowFunction(partitions, call as WindowCall<BoundWindow>)),
    );
  }

  const rowsRead = Math.max(1, ...evaluators.map((each) => each.rowsRead ?? 1));
  const vectorSize = Math.min(input.context.settings.vector_size, Math.ceil(MAX_ROWS_READ / rowsRead));
  const { pipeline, positionOf } = sheet.scan({ fanOut: fanOut * Math.min(rowsRead, MAX_MORSEL_SHRINK), vectorSize });
  plan.calls.forEach(({ column, fn, args, span }, i) =>
    computeVector(pipeline, column, primitiveName(`window_${fn.name}`, args), span, (row) => {
      const k = new CallKernel(row.stage, row.isReal, span);
      const { value, valid } = evaluators[i]!.emit(k, row, positionOf(row));
      return { value, valid: valid.and(k.valid) };
    }),
  );
  return pipeline;
}

/** A sheet keeps one column for expressions that look alike, which two calls of `random()` must not share. */
function withVolatilesComputed(input: Pipeline, plan: WindowPlan): WindowPlan {
  const computed = new Map(
    exprsOf(plan)
      .filter(isVolatile)
      .map((expr) => [expr, materialise(input, expr)]),
  );
  return mapWindowExprs(plan, (expr) => computed.get(expr) ?? expr);
}

export function needsPeers(call: WindowCall): boolean {
  if (isAggregateCall(call) || seesFrame(call as WindowCall<BoundWindow>)) return usesPeers(call.frame);
  return (call.fn as BoundWindow).compares !== undefined;
}

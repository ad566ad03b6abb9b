import { type Expr, exprKey, isVolatile } from "../../expr/expr.ts";
import type { Value } from "../../jit/value.ts";
import { outputOf, type SortPlan } from "../../plan/plan.ts";
import { type Layout, lastingLayout } from "../../storage/layout.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise, prepareInput } from "../pipeline/prepare.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import type { Row } from "../pipeline/row.ts";
import { runPipeline } from "../pipeline/run.ts";
import { type Owner, positionReader, withPositions } from "../pipeline/slices.ts";
import { RowCollector } from "../operators/collector.ts";
import { keepDrawnRows } from "../operators/sample.ts";
import { scanParts } from "../operators/scan.ts";
import { Share } from "../spill/shares.ts";
import { Entry } from "./entries.ts";
import { type RowScan, scanRows, sortRows } from "./sort-rows.ts";
import { bestRows, type Candidates } from "./top-n.ts";

/** Past this many bytes of rows, a heap misses the cache at every step and sorting everything is faster. */
const MAX_TOP_BYTES = 8 * 2 ** 20;
/** So it is where more than one row in this many is wanted. */
const MIN_ROWS_PER_TOP = 32;

export async function sort(input: Pipeline, plan: SortPlan, fanOut: number): Promise<Pipeline> {
  const { context } = input;
  keepDrawnRows(input, plan);
  const columns = outputOf(plan.input);
  const exprs: Expr[] = [...columns];
  const keys = plan.keys.map(({ expr, descending, nullsFirst }): FieldOrder => {
    const known = exprs.findIndex((other) => exprKey(other) === exprKey(expr));
    return { field: known < 0 ? exprs.push(expr) - 1 : known, descending, nullsFirst };
  });
  const inputs = exprs.map((expr) => (isVolatile(expr) ? materialise : prepareInput)(input, expr));
  const layouts = inputs.map((expr) => lastingLayout(input.layoutOf(expr)));

  const top = plan.top ?? Infinity;
  const rows = await (keepsFewRows(input, plan, layouts)
    ? bestRows(input, inputs, layouts, keys, top)
    : collectRows(input, inputs, layouts, keys));
  const { pipeline, addressOf } = await scanInOrder({ context, node: plan }, rows, top, fanOut);
  rows.format.define(pipeline, columns, addressOf);
  return pipeline;
}

/** Whether it is a top-N that a heap serves. */
export function keepsFewRows(input: Pipeline, { top = Infinity }: SortPlan, layouts: readonly Layout[]): boolean {
  const { context } = input;
  const mostBytes = context.spills ? context.allowance(Share.reading) / context.settings.threads : Infinity;
  return (
    top > 0 &&
    top < input.maxRows / MIN_ROWS_PER_TOP &&
    top * new RowFormat(layouts).bytes <= Math.min(MAX_TOP_BYTES, mostBytes)
  );
}

export async function collectRows(
  input: Pipeline,
  exprs: readonly Expr[],
  layouts: readonly Layout[],
  order: readonly FieldOrder[],
): Promise<Candidates> {
  const format = new RowFormat(layouts);
  const collector = new RowCollector(input.context, format);
  collector.attach(input, exprs);
  await runPipeline(input, "sort rows");
  return { format, order, parts: collector.parts() };
}

export interface OrderedScan extends RowScan {
  /** Gives back the rows, but not their strings, once the pipeline has run. */
  readonly free: () => void;
}

/** A pipeline over the first `top` of the rows in their order. */
export async function scanInOrder(
  { context, node }: Owner,
  { format, order, parts }: Candidates,
  top = Infinity,
  fanOut = 1,
): Promise<OrderedScan> {
  const blocks = new Set(parts.map(({ columns }) => columns[0]!.data));
  const free = (): void => blocks.forEach((block) => context.heap.free(block));
  if (order.length === 0) return { ...scanRows({ context, node }, format, sliceParts(parts, 0, top)), free };
  const sorted = await sortRows(context, node, format, order, parts, top);
  blocks.add(sorted);
  const part = { columns: [{ data: sorted, validity: 0 }], from: 0, to: Math.min(top, rowsIn(parts)) };
  const pipeline = scanParts(context, node, "sorted rows", withPositions([part]), fanOut);
  const positionOf = positionReader(pipeline);
  const entries = pipeline.sourceColumn();
  const addressOf = (row: Row): Value => pipeline.sourceItem(row, entries, Entry.bytes).loadInvariant("ptr", Entry.row);
  return { pipeline, positionOf, addressOf, free };
}

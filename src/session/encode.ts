import { exportRows } from "../exec/export.ts";
import { type Expr, newColumn } from "../expr/expr.ts";
import type { ArrowBatch } from "../formats/arrow/buffers.ts";
import { toArrow } from "../formats/arrow/encode-rows.ts";
import { converted } from "../formats/write/encoder.ts";
import { estimateRows } from "../plan/estimate.ts";
import type { Query } from "../plan/plan.ts";
import { type Field, VARCHAR } from "../types/sql-type.ts";
import type { Run } from "./run/run.ts";
import type { Output } from "./statements/perform.ts";

/** From so many rows on, casts earn the time that it takes to compile them. */
const MIN_ROWS_TO_CAST = 20_000;

/** Rows on their way to the client. */
export interface Encoded {
  readonly fields: readonly Field[];
  readonly batches: ArrowBatch[];
  /** The batches hold the values' text already. */
  readonly isText?: boolean;
}

function castToText({ plan, columns }: Query): Query {
  const textOf = (column: Expr): Expr => (column.type.id === "VARCHAR" ? column : converted(column, VARCHAR));
  const bindings = columns.map((column) => ({ column: newColumn(column.name, VARCHAR), expr: textOf(column) }));
  return { plan: { kind: "project", input: plan, bindings }, columns: bindings.map(({ column }) => column) };
}

/** Runs a statement's query, and gives at least one batch, one at a time. Workers pause at `batchRows` rows each. */
export async function* encode(run: Run, output: Output, batchRows: number): AsyncGenerator<Encoded, void> {
  const isText = run.request.wantsText === true && estimateRows(output.query.plan) >= MIN_ROWS_TO_CAST;
  const query = isText ? castToText(output.query) : output.query;
  const encoded = { fields: run.fieldsOf(output.query), isText };
  const fields = isText ? run.fieldsOf(query) : encoded.fields;
  let isEmpty = true;
  for await (const { layouts, parts, context } of run.executor.batches(query, batchRows, "run", output.role)) {
    if (parts.length === 0) continue;
    isEmpty = false;
    for (const batch of await exportRows(context, { fields, layouts, parts })) yield { ...encoded, batches: [batch] };
  }
  if (isEmpty) yield { ...encoded, batches: [toArrow(run.session.machine.heap, { fields, layouts: [], parts: [] })] };
}

import type { Chunks } from "../../io/sink.ts";
import { unwrap } from "../../types/diagnostic.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { Framing } from "./arrow-ipc.ts";
import type { Encoder, RowBatch, WriteRequest } from "./encoder.ts";
import { retyped, type Substitutes } from "./retype.ts";

const BATCH_ROWS = 32768;

/** Arrow's own types would drop a time's offset, and take the greatest unsigned numbers for negative. */
const SUBSTITUTES: Substitutes = { TIMETZ: VARCHAR, UHUGEINT: VARCHAR };

function arrowEncoder({ columns }: WriteRequest, framing: Framing): Encoder {
  const exprs = columns.map((column) => retyped(column, SUBSTITUTES));
  return { exprs, batchRows: BATCH_ROWS, encode: (batches) => encode(framing, batches) };
}

export function arrowFileEncoder(request: WriteRequest): Encoder {
  return arrowEncoder(request, "file");
}

export function arrowStreamEncoder(request: WriteRequest): Encoder {
  return arrowEncoder(request, "stream");
}

async function* encode(framing: Framing, batches: AsyncIterable<RowBatch>): Chunks {
  const writer = (await import("./arrow-ipc.ts")).ipcWriter(framing);
  let isFirst = true;
  for await (const batch of batches) {
    if (!isFirst && batch.parts.length === 0) continue;
    isFirst = false;
    for (const rows of await batch.toArrow(batch)) yield unwrap(await writer.write(batch.fields, rows));
  }
  yield writer.finish();
}

import { Message, RecordBatchFileWriter, RecordBatchStreamWriter, type Schema, util } from "apache-arrow";
import { concatBytes } from "../../types/bytes.ts";
import { type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import type { Field } from "../../types/sql-type.ts";
import type { ArrowBatch } from "../arrow/buffers.ts";
import { toRecordBatches } from "../arrow/record-batch.ts";

/** The library leaves the schema to the footer, but the format has it at the start too, for readers that stream. */
class FileWriter extends RecordBatchFileWriter {
  protected override _writeSchema(schema: Schema): this {
    return super._writeSchema(schema)._writeMessage(Message.from(schema));
  }
}

export type Framing = "file" | "stream";

/** Each call gives the bytes that it has added. */
export interface IpcWriter {
  write(fields: readonly Field[], rows: ArrowBatch): Promise<Outcome<Uint8Array>>;
  finish(): Uint8Array;
}

/** This module is bundled apart from the engine, with apache-arrow, so only plain data crosses, errors too. */
export function ipcWriter(framing: Framing): IpcWriter {
  const writer = framing === "file" ? new FileWriter() : new RecordBatchStreamWriter();
  const written: Uint8Array[] = [];
  // Arrow's own streams queue without limit. This way the reader of the bytes sets the pace.
  Object.assign(writer, {
    _sink: { write: (chunk: Uint8Array) => written.push(util.toUint8Array(chunk)), close() {} },
  });
  const take = (): Uint8Array => concatBytes(written.splice(0));
  return {
    write: (fields, rows) => outcomeOf(() => (writer.write(toRecordBatches(fields, [rows])[0]), take())),
    finish: () => (writer.finish(), take()),
  };
}

import { widthOf } from "../../storage/layout.ts";
import { readFixed, utf8 } from "../../storage/values.ts";
import type { TextResult } from "../../types/api/results.ts";
import { childTypes, isNested, type NestedType } from "../../types/nested-type.ts";
import type { SqlType } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import type { SqlValue } from "../../types/value.ts";
import { type ArrowBatch, type ArrowColumn, arrowLayout, bitAt } from "./buffers.ts";

type Reader = (row: number) => SqlValue;

function nestedReader(type: NestedType, { offsets, children }: ArrowColumn): Reader {
  const readers = childTypes(type).map((child, i) => readerOf(child, children!.columns[i]!));
  if (type.id === "STRUCT") return (row) => readers.map((read) => read(row));
  const starts = new Int32Array(offsets!.buffer);
  return (row) => Array.from({ length: starts[row + 1]! - starts[row]! }, (_, i) => readers[0]!(starts[row]! + i));
}

function readerOf(type: SqlType, column: ArrowColumn): Reader {
  const [{ validity }, read] = [column, isNested(type) ? nestedReader(type, column) : flatReader(type, column)];
  return validity ? (row): SqlValue => (bitAt(validity, row) ? read(row) : null) : read;
}

function flatReader(type: SqlType, { offsets, data }: ArrowColumn): Reader {
  const layout = arrowLayout(type, false);
  if (layout.kind === "boolean") return (row) => bitAt(data, row);
  if (layout.kind !== "text" && layout.kind !== "dictionary") {
    const [view, width] = [new DataView(data.buffer), widthOf(layout)];
    return (row) => readFixed(view, layout, row * width);
  }
  const starts = new Int32Array(offsets!.buffer);
  const bytesOf = (row: number): Uint8Array => data.subarray(starts[row], starts[row + 1]);
  if (type.id === "BLOB") return bytesOf;
  // Where every character is one byte, cutting one string is several times faster than decoding each value.
  const all = utf8.decode(data);
  return all.length === data.length
    ? (row) => all.slice(starts[row], starts[row + 1])
    : (row) => utf8.decode(bytesOf(row));
}

/** Each value as `CAST(value AS VARCHAR)` writes it. Strings are made on the thread that wants them, and so made once. */
export function toTextRows(types: readonly SqlType[], batches: readonly ArrowBatch[]): TextResult["rows"] {
  const rows: TextResult["rows"] = [];
  for (const { length, columns } of batches) {
    const readers = types.map((type, i) => textReader(type, columns[i]!));
    for (let row = 0; row < length; row++) rows.push(readers.map((read) => read(row)));
  }
  return rows;
}

function textReader(type: SqlType, column: ArrowColumn): (row: number) => string | null {
  const read = readerOf(type, column);
  if (type.id === "VARCHAR") return read as (row: number) => string | null;
  return (row) => {
    const value = read(row);
    return value === null ? null : formatValue(value, type);
  };
}

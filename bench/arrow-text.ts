import {
  type Data,
  DataType,
  DateUnit,
  type List,
  Precision,
  type RecordBatch,
  type Struct,
  type Table,
  TimeUnit,
  type Vector,
} from "apache-arrow";
import { formatValue } from "../src/types/text/format.ts";
import { listType, structType } from "../src/types/nested-type.ts";
import {
  DATE,
  decimal,
  DOUBLE,
  type IntegerTypeId,
  type SqlType,
  TIMESTAMP,
  typeName,
  VARCHAR,
} from "../src/types/sql-type.ts";
import type { TextResult } from "../src/types/api/results.ts";
import type { SqlValue } from "../src/types/value.ts";

const INTEGERS = { 8: "TINYINT", 16: "SMALLINT", 32: "INTEGER", 64: "BIGINT" };

/** Arrow's own getters round decimals and timestamps, so numbers are read from the buffers. */
interface Reader {
  readonly type: SqlType;
  read(data: Data, row: number): SqlValue;
}

function integers(type: SqlType, bits: number, isSigned = true): Reader {
  const read = ({ values }: Data, row: number): bigint => {
    const bytes = new Uint8Array(values.buffer, values.byteOffset + (row * bits) / 8, bits / 8);
    const unsigned = bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
    return isSigned ? BigInt.asIntN(bits, unsigned) : unsigned;
  };
  return { type, read };
}

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function readText({ values, valueOffsets }: Data, row: number): string {
  return decoder.decode(values.slice(valueOffsets[row], valueOffsets[row + 1]));
}

function readerOf(type: DataType): Reader | undefined {
  if (DataType.isInt(type)) {
    const id = `${type.isSigned ? "" : "U"}${INTEGERS[type.bitWidth]}` as IntegerTypeId;
    return integers({ id }, type.bitWidth, type.isSigned);
  }
  if (DataType.isDecimal(type)) return integers(decimal(type.precision, type.scale), 128);
  if (DataType.isDate(type) && type.unit === DateUnit.DAY) return integers(DATE, 32);
  if (DataType.isTimestamp(type) && type.unit === TimeUnit.MICROSECOND && !type.timezone)
    return integers(TIMESTAMP, 64);
  if (DataType.isFloat(type) && type.precision === Precision.DOUBLE)
    return { type: DOUBLE, read: ({ values }, row) => values[row] };
  if (DataType.isList(type) || DataType.isStruct(type)) return nested(type);
  return DataType.isUtf8(type) ? { type: VARCHAR, read: readText } : undefined;
}

function valueAt({ read }: Reader, data: Data, row: number): SqlValue {
  return data.getValid(row) ? read(data, row) : null;
}

function nested(type: List | Struct): Reader | undefined {
  const readers = type.children.map((child) => readerOf(child.type));
  if (!readers.every((reader) => reader !== undefined)) return undefined;
  if (DataType.isStruct(type))
    return {
      type: structType(type.children.map(({ name }, i) => ({ name, type: readers[i]!.type }))),
      read: ({ children }, row) => readers.map((reader, i) => valueAt(reader, children[i]!, row)),
    };
  const read = ({ valueOffsets: starts, children }: Data, row: number): SqlValue =>
    Array.from({ length: starts[row + 1] - starts[row] }, (_, i) =>
      valueAt(readers[0]!, children[0]!, starts[row] + i),
    );
  return { type: listType(readers[0]!.type), read };
}

export function isReadable({ schema }: Table): boolean {
  return schema.fields.every(({ type }) => readerOf(type));
}

function textsOf({ data: chunks }: Vector, { type, read }: Reader): (string | null)[] {
  return chunks.flatMap((data) =>
    Array.from({ length: data.length }, (_, row) => (data.getValid(row) ? formatValue(read(data, row), type) : null)),
  );
}

/** A table's exact values as text, and the SQL type that each Arrow type stands for. A HUGEINT comes as DECIMAL(38,0). */
export function arrowText(table: Table | RecordBatch): TextResult {
  const readers = table.schema.fields.map(({ type }) => readerOf(type)!);
  const columns = readers.map((reader, i) => textsOf(table.getChildAt(i)!, reader));
  return {
    columns: table.schema.fields.map(({ name }, i) => ({ name, type: typeName(readers[i]!.type) })),
    rows: Array.from({ length: table.numRows }, (_, row) => columns.map((column) => column[row]!)),
  };
}

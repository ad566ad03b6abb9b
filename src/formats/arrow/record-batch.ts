import * as arrow from "apache-arrow";
import { QueryError } from "../../types/diagnostic.ts";
import { childTypes, isNested, type NestedType } from "../../types/nested-type.ts";
import { bitsRange, countsNanos, isZoned, type Field, type SimpleTypeId, type SqlType } from "../../types/sql-type.ts";
import { type ArrowBatch, type ArrowColumn, bitAt } from "./buffers.ts";
import { zoneOfType } from "../../types/time/time-zone.ts";
import { enumArrowType, enumDictionary, inArrowForm } from "./recoded.ts";

const { MICROSECOND, NANOSECOND } = arrow.TimeUnit;

type PlainTypeId = Exclude<SimpleTypeId, "TIMESTAMPTZ" | "TIMESTAMPTZ_NS">;

/** The types that DuckDB gives, except that a BIT is text. */
const ARROW_TYPES: Record<PlainTypeId, () => arrow.DataType> = {
  NULL: () => new arrow.Null(),
  BOOLEAN: () => new arrow.Bool(),
  TINYINT: () => new arrow.Int8(),
  SMALLINT: () => new arrow.Int16(),
  INTEGER: () => new arrow.Int32(),
  BIGINT: () => new arrow.Int64(),
  HUGEINT: () => new arrow.Decimal(0, 38, 128),
  UTINYINT: () => new arrow.Uint8(),
  USMALLINT: () => new arrow.Uint16(),
  UINTEGER: () => new arrow.Uint32(),
  UBIGINT: () => new arrow.Uint64(),
  UHUGEINT: () => new arrow.Decimal(0, 38, 128),
  FLOAT: () => new arrow.Float32(),
  DOUBLE: () => new arrow.Float64(),
  DATE: () => new arrow.DateDay(),
  TIME: () => new arrow.TimeMicrosecond(),
  TIME_NS: () => new arrow.TimeNanosecond(),
  TIMETZ: () => new arrow.TimeMicrosecond(),
  TIMESTAMP: () => new arrow.TimestampMicrosecond(),
  TIMESTAMP_S: () => new arrow.TimestampSecond(),
  TIMESTAMP_MS: () => new arrow.TimestampMillisecond(),
  TIMESTAMP_NS: () => new arrow.TimestampNanosecond(),
  INTERVAL: () => new arrow.IntervalMonthDayNano(),
  UUID: () => new arrow.Utf8(),
  BIT: () => new arrow.Utf8(),
  VARCHAR: () => new arrow.Utf8(),
  BLOB: () => new arrow.Binary(),
};

function nestedArrowType(type: NestedType): arrow.DataType {
  const field = (name: string, child: SqlType, nullable = true): arrow.Field =>
    new arrow.Field(name, arrowType(child), nullable);
  switch (type.id) {
    case "LIST":
      return new arrow.List(field("l", type.element));
    case "ARRAY":
      return new arrow.FixedSizeList(type.size, field("l", type.element));
    case "STRUCT":
      return new arrow.Struct(type.fields.map((each, i) => field(each.name || `element${i + 1}`, each.type)));
    case "MAP": {
      const entry = new arrow.Struct([field("key", type.key, false), field("value", type.value)]);
      return new arrow.Map_(new arrow.Field("entries", entry, false));
    }
  }
}

function arrowType(type: SqlType): arrow.DataType {
  if (isNested(type)) return nestedArrowType(type);
  if (type.id === "ENUM") return enumArrowType(type);
  if (isZoned(type)) return new arrow.Timestamp(countsNanos(type) ? NANOSECOND : MICROSECOND, zoneOfType(type).name);
  return type.id === "DECIMAL"
    ? new arrow.Decimal(type.scale, type.precision, 128)
    : ARROW_TYPES[type.id as PlainTypeId]();
}

function toData(own: SqlType, type: arrow.DataType, length: number, held: ArrowColumn): arrow.Data {
  const { validity, offsets, data, children } = inArrowForm(own, held, length);
  if (arrow.DataType.isInterval(type)) toNanoseconds(new BigInt64Array(data.buffer), validity);
  const valueOffsets = offsets && new Int32Array(offsets.buffer);
  if (children) {
    const parts = children.columns.map((column, i) =>
      toData(childTypes(own)[i]!, type.children[i]!.type as arrow.DataType, children.length, column),
    );
    return arrow.makeData({
      type,
      length,
      nullBitmap: validity,
      valueOffsets,
      children: parts,
      child: parts[0],
    } as never);
  }
  return arrow.makeData({
    type,
    length,
    nullBitmap: validity,
    valueOffsets,
    data: new type.ArrayType(data.buffer),
    dictionary: own.id === "ENUM" ? enumDictionary(own) : undefined,
  } as never);
}

/** Each dictionary type gets an id of its own, so the batches of one stream must share their schema. */
const schemas = new WeakMap<readonly Field[], arrow.Schema>();

export function toRecordBatches(fields: readonly Field[], batches: readonly ArrowBatch[]): arrow.RecordBatch[] {
  const schema =
    schemas.get(fields) ??
    new arrow.Schema(fields.map(({ name, type }) => new arrow.Field(name, arrowType(type), true)));
  schemas.set(fields, schema);
  return batches.map(({ length, columns }) => {
    const children = columns.map((column, i) =>
      toData(fields[i]!.type, schema.fields[i]!.type as arrow.DataType, length, column),
    );
    const batch = new arrow.RecordBatch(
      schema,
      arrow.makeData({ type: new arrow.Struct(schema.fields), length, children }),
    );
    // The constructor merges fields by name, which gives two columns of one name the same type.
    return Object.assign(batch, { schema });
  });
}

/** There is at least one batch. */
export function toTable(fields: readonly Field[], batches: readonly ArrowBatch[]): arrow.Table {
  return new arrow.Table(toRecordBatches(fields, batches));
}

/** Every second word is an interval's microseconds. */
function toNanoseconds(words: BigInt64Array, validity: Uint8Array | undefined): void {
  const { min, max } = bitsRange(64, true);
  for (let row = 0; 2 * row < words.length; row++) {
    if (validity && !bitAt(validity, row)) continue;
    const nanoseconds = words[2 * row + 1]! * 1000n;
    if (nanoseconds < min || nanoseconds > max) {
      throw new QueryError({
        code: "overflow",
        message: "An interval has more hours than Arrow can hold.",
        hint: "Cast it to VARCHAR.",
      });
    }
    words[2 * row + 1] = nanoseconds;
  }
}

import { Type } from "apache-arrow/fb/type";
import { type IntegerElement, integerElement } from "../../../jit/element.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import { arrayType, listType, mapType, MAX_ARRAY_SIZE, structType } from "../../../types/nested-type.ts";
import * as types from "../../../types/sql-type.ts";
import type { Field, SqlType } from "../../../types/sql-type.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import { check } from "../../binary/errors.ts";
import { MAX_NESTING } from "../../parquet/footer/schema.ts";
import type { FlatTable } from "./flatbuffer.ts";
import { View } from "./views.ts";

/** How an array's values are stored. */
export interface Encoding {
  readonly type: SqlType;
  /** The bytes of a value, a view or an offset. Zero where the array has none. */
  readonly width: number;
  /** For strings that have no offsets. */
  readonly strings?: "views" | "fixed";
  readonly isUnsigned?: boolean;
  /** A stored number is multiplied by the first and divided by the second. */
  readonly scale?: readonly [number, number];
  /** The stored values are indexes into the dictionary of this id. */
  readonly dictionary?: { readonly id: number; readonly values: Encoding };
  readonly children: readonly Encoding[];
}

type Storage = Omit<Encoding, "children">;

const MAX_FIELDS = 100_000;
const MILLIS_PER_DAY = 86_400_000;
const NANOSECONDS = 3;
/** By unit of time. */
const TO_MICROS = [
  [1_000_000, 1],
  [1000, 1],
  [1, 1],
  [1, 1000],
] as const;
const TIMESTAMPS = [types.TIMESTAMP_S, types.TIMESTAMP_MS, types.TIMESTAMP, types.TIMESTAMP_NS];
const INTEGERS = new Map([
  [8, [types.UTINYINT, types.TINYINT]],
  [16, [types.USMALLINT, types.SMALLINT]],
  [32, [types.UINTEGER, types.INTEGER]],
  [64, [types.UBIGINT, types.BIGINT]],
]);

export function elementOf({ width, isUnsigned }: Encoding): IntegerElement {
  return integerElement(Math.min(width, 8), !isUnsigned);
}

export function readSchema(schema: FlatTable): { fields: Field[]; encodings: Encoding[] } {
  if (schema.number(0, "i16") !== 0) throw unsupported("Big-endian Arrow data");
  let count = 0;
  const readFields = (tables: readonly FlatTable[], depth: number): ReturnType<typeof readSchema> => {
    // Fields can point at each other, so a few bytes can stand for any number of them.
    check(depth <= MAX_NESTING && (count += tables.length) <= MAX_FIELDS, "the schema is too large");
    const encodings = tables.map((field): Encoding => {
      const inner = readFields(field.tables(5), depth + 1);
      const values = { ...storageOf(field, inner.fields), children: inner.encodings };
      const dictionary = field.table(4);
      if (!dictionary) return values;
      const indexes = dictionary.table(1);
      const storage = { ...(indexes ? integerStorage(indexes) : { width: 4 }), type: values.type };
      return { ...storage, dictionary: { id: dictionary.number(0, "i64"), values }, children: [] };
    });
    const names = uniqueNames(tables.map((field, i) => field.text(0) || `C${i}`));
    return { fields: encodings.map(({ type }, i) => ({ name: names[i]!, type })), encodings };
  };
  const columns = readFields(schema.tables(1), 0);
  check(columns.fields.length > 0, "it has no columns");
  return columns;
}

function integerStorage(details: FlatTable): Storage {
  const [bits, isUnsigned] = [details.number(0, "i32"), details.number(1, "u8") === 0];
  const type = INTEGERS.get(bits)?.[Number(!isUnsigned)];
  check(type, `a column has integers of ${bits} bits`);
  return { type, width: bits / 8, isUnsigned };
}

function storageOf(field: FlatTable, children: readonly Field[]): Storage {
  const [kind, details] = [Type[field.number(2, "u8")], field.table(3)];
  check(kind && details, "a column has an unknown type");
  const storage = children.length > 0 ? nestedStorage(kind, details, children) : flatStorage(kind, details);
  if (!storage) throw unsupported(`This form of the Arrow type ${kind}`);
  return storage;
}

function nestedStorage(kind: string, details: FlatTable, children: readonly Field[]): Storage | undefined {
  if (kind === "Struct_") return { type: structType(children), width: 0 };
  if (children.length > 1) return undefined;
  const { type: child } = children[0]!;
  if (kind === "List" || kind === "LargeList") return { type: listType(child), width: kind === "List" ? 4 : 8 };
  if (kind === "Map" && child.id === "STRUCT" && child.fields.length === 2)
    return { type: mapType(child.fields[0]!.type, child.fields[1]!.type), width: 4 };
  const size = kind === "FixedSizeList" ? details.number(0, "i32") : 0;
  return size > 0 && size <= MAX_ARRAY_SIZE ? { type: arrayType(child, size), width: 0 } : undefined;
}

function flatStorage(kind: string, details: FlatTable): Storage | undefined {
  const unit = (otherwise: number): number => {
    const value = details.number(0, "i16", otherwise);
    check(value in TO_MICROS, "a column has an unknown unit");
    return value;
  };
  switch (kind) {
    case "Null":
      return { type: types.NULL, width: 0 };
    case "Bool":
      return { type: types.BOOLEAN, width: 0 };
    case "Int":
      return integerStorage(details);
    case "FloatingPoint":
      return [undefined, { type: types.FLOAT, width: 4 }, { type: types.DOUBLE, width: 8 }][unit(0)];
    case "Utf8":
    case "LargeUtf8":
    case "Binary":
    case "LargeBinary":
      return { type: kind.endsWith("Utf8") ? types.VARCHAR : types.BLOB, width: kind.startsWith("Large") ? 8 : 4 };
    case "Utf8View":
    case "BinaryView":
      return { type: kind === "Utf8View" ? types.VARCHAR : types.BLOB, width: View.bytes, strings: "views" };
    case "FixedSizeBinary": {
      const width = details.number(0, "i32");
      return width > 0 ? { type: types.BLOB, width, strings: "fixed" } : undefined;
    }
    case "Decimal": {
      const [precision, scale, bits] = [0, 0, 128].map((otherwise, id) => details.number(id, "i32", otherwise));
      const fits = precision! > 0 && precision! <= types.MAX_DECIMAL_PRECISION && scale! >= 0 && scale! <= precision!;
      return fits && [32, 64, 128].includes(bits!)
        ? { type: types.decimal(precision!, scale!), width: bits! / 8 }
        : undefined;
    }
    case "Date":
      return unit(1) === 0
        ? { type: types.DATE, width: 4 }
        : { type: types.DATE, width: 8, scale: [1, MILLIS_PER_DAY] };
    case "Time":
      if (unit(1) === NANOSECONDS) return { type: types.TIME_NS, width: 8 };
      return { type: types.TIME, width: unit(1) < 2 ? 4 : 8, scale: TO_MICROS[unit(1)]! };
    case "Timestamp":
      if (!details.text(1)) return { type: TIMESTAMPS[unit(0)]!, width: 8 };
      if (unit(0) === NANOSECONDS) return { type: types.TIMESTAMPTZ_NS, width: 8 };
      return { type: types.TIMESTAMPTZ, width: 8, scale: TO_MICROS[unit(0)]! };
    case "Duration":
      return { type: types.INTERVAL, width: 8, scale: TO_MICROS[unit(1)]! };
    case "Interval":
      return unit(0) === 2 ? { type: types.INTERVAL, width: 16 } : undefined;
    default:
      return undefined;
  }
}

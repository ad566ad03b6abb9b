import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from "hyparquet/src/constants.js";
import { unsupported } from "../../../types/diagnostic.ts";
import { isNested } from "../../../types/nested-type.ts";
import {
  countsNanos,
  type Field,
  isInteger,
  isJson,
  isZoned,
  MAX_DECIMAL_PRECISION,
  rangeOfType,
  type SqlType,
  typeName,
} from "../../../types/sql-type.ts";
import { LOGICAL, type Physical } from "../../parquet/footer/leaf.ts";
import { MAX_NESTING } from "../../parquet/footer/schema.ts";
import type { Fields } from "./thrift.ts";

/** One move from a value to a part of it. The first of a leaf's steps leads to the column itself. */
export interface Step {
  /** A number is a struct's field. */
  readonly to: "column" | "elements" | number;
  readonly isOptional: boolean;
}

/** The values of one type that lie at one place in a column. */
export interface Leaf {
  readonly column: number;
  readonly path: readonly string[];
  readonly steps: readonly Step[];
  readonly type: SqlType;
}

interface Storage {
  readonly physical: Physical;
  /** The bytes of a PLAIN value, or zero for booleans and byte arrays. */
  readonly width: number;
  /** The fields of its schema element that say what the values mean. */
  readonly meaning?: Fields;
}

type Occurrence = (typeof FieldRepetitionTypes)[number];

export function greatestLevels({ steps }: Leaf): { repetition: number; definition: number } {
  const repetition = steps.filter(({ to }) => to === "elements").length;
  return { repetition, definition: repetition + steps.filter(({ isOptional }) => isOptional).length };
}

/** The schema's elements, depth first, and its leaves in the same order. */
export function schemaOf(fields: readonly Field[]): { elements: Fields[]; leaves: Leaf[] } {
  const elements: Fields[] = [{ 4: "schema", 5: fields.length }];
  const leaves: Leaf[] = [];
  const addElement = (name: string, occurs: Occurrence, rest: Fields): void =>
    void elements.push({ 3: FieldRepetitionTypes.indexOf(occurs), 4: name, ...rest });

  const add = (outer: Omit<Leaf, "type">, name: string, type: SqlType, step: Step, isEntry = false): void => {
    const at = { column: outer.column, path: [...outer.path, name], steps: [...outer.steps, step] };
    if (at.path.length > MAX_NESTING) throw unsupported(`A Parquet schema nested more than ${MAX_NESTING} deep`);
    const occurs = isEntry ? "REPEATED" : step.isOptional ? "OPTIONAL" : "REQUIRED";
    if (!isNested(type)) {
      const { physical, width, meaning } = storageOf(type);
      const length = physical === "FIXED_LEN_BYTE_ARRAY" ? width : undefined;
      addElement(name, occurs, { 1: ParquetTypes.indexOf(physical), 2: length, ...meaning });
      leaves.push({ ...at, type });
    } else if (type.id === "STRUCT") {
      if (type.fields.length === 0) throw unsupported("Writing a struct without fields as Parquet");
      addElement(name, occurs, { 5: type.fields.length });
      type.fields.forEach((field, i) =>
        add(at, field.name || `element${i + 1}`, field.type, { to: i, isOptional: !isEntry || i > 0 }),
      );
    } else if (type.id === "MAP") {
      addElement(name, occurs, { 5: 1, ...annotation("MAP", LOGICAL.MAP) });
      add(at, "key_value", type.element, { to: "elements", isOptional: false }, true);
    } else {
      addElement(name, occurs, { 5: 1, ...annotation("LIST", LOGICAL.LIST) });
      addElement("list", "REPEATED", { 5: 1 });
      add({ ...at, path: [...at.path, "list"] }, "element", type.element, { to: "elements", isOptional: true });
    }
  };
  fields.forEach(({ name, type }, column) =>
    add({ column, path: [], steps: [] }, name, type, { to: "column", isOptional: true }),
  );
  return { elements, leaves };
}

/** Older readers know only the converted type, which not every logical type has. */
function annotation(converted: string | undefined, logical?: number, details: Fields = {}): Fields {
  const position = converted === undefined ? undefined : (ConvertedTypes as readonly string[]).indexOf(converted);
  return { 6: position, 10: logical === undefined ? undefined : { [logical]: details } };
}

function integer(width: number, meaning: Fields): Storage {
  return { physical: width > 8 ? "FIXED_LEN_BYTE_ARRAY" : width > 4 ? "INT64" : "INT32", width, meaning };
}

function decimal(precision: number, scale: number): Storage {
  const meaning = { 7: scale, 8: precision, ...annotation("DECIMAL", LOGICAL.DECIMAL, { 1: scale, 2: precision }) };
  return integer(precision <= 9 ? 4 : precision <= 18 ? 8 : 16, meaning);
}

function time(type: SqlType): Storage {
  const kind = type.id.startsWith("TIMESTAMP") ? "TIMESTAMP" : "TIME";
  const [unit, member] = countsNanos(type)
    ? [undefined, 3]
    : type.id === "TIMESTAMP_MS"
      ? ["MILLIS", 1]
      : ["MICROS", 2];
  const details = { 1: isZoned(type) || type.id === "TIMETZ", 2: { [member]: {} } };
  return integer(8, annotation(unit && `${kind}_${unit}`, LOGICAL[kind], details));
}

export function storageOf(type: SqlType): Storage {
  if (type.id.endsWith("HUGEINT")) return decimal(MAX_DECIMAL_PRECISION, 0);
  if (type.id.startsWith("TIME")) return time(type);
  if (isInteger(type)) {
    const { min, max } = rangeOfType(type);
    const bits = (max - min).toString(2).length;
    const details = { 1: Int8Array.of(bits), 2: min < 0n };
    return integer(bits > 32 ? 8 : 4, annotation(`${min < 0n ? "" : "U"}INT_${bits}`, LOGICAL.INTEGER, details));
  }
  switch (type.id) {
    case "BOOLEAN":
      return { physical: "BOOLEAN", width: 0 };
    case "FLOAT":
      return { physical: "FLOAT", width: 4 };
    case "DOUBLE":
      return { physical: "DOUBLE", width: 8 };
    case "DECIMAL":
      return decimal(type.precision, type.scale);
    case "DATE":
      return integer(4, annotation("DATE", LOGICAL.DATE));
    case "UUID":
      return integer(16, annotation(undefined, LOGICAL.UUID));
    case "INTERVAL":
      return integer(12, annotation("INTERVAL"));
    case "BLOB":
      return { physical: "BYTE_ARRAY", width: 0 };
    case "BIT":
    case "VARCHAR": {
      const meaning = isJson(type) ? annotation("JSON", LOGICAL.JSON) : annotation("UTF8", LOGICAL.STRING);
      return { physical: "BYTE_ARRAY", width: 0, meaning };
    }
    default:
      throw unsupported(`Writing ${typeName(type)} as Parquet`);
  }
}

import * as v from "valibot";
import { listType, mapType, someType, structType } from "../../types/nested-type.ts";
import { tryParseValue } from "../../types/text/parse.ts";
import * as types from "../../types/sql-type.ts";
import type { Field, SqlType } from "../../types/sql-type.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import type { SqlValue } from "../../types/value.ts";
import { check } from "../binary/errors.ts";
import { opaque } from "../parquet/footer/leaf.ts";
import { MAX_NESTING } from "../parquet/footer/schema.ts";
import { INT, shaped } from "./json.ts";

export interface TableField extends Field {
  readonly id: number;
  /** A struct's fields, a list's element, or a map's key and value. */
  readonly children: readonly TableField[];
  /** Its value in the files that were written before it was added. */
  readonly initial: SqlValue;
}

/** A column, or a field of one that only structs lie around, after those structs. */
export type FieldPath = readonly TableField[];

/** The ids that the specification reserves. */
export const Reserved = { file: 2147483646, row: 2147483645, deletedFile: 2147483546, deletedRow: 2147483545 } as const;

const PRIMITIVES = new Map<string, SqlType>([
  ["unknown", types.NULL],
  ["boolean", types.BOOLEAN],
  ["int", types.INTEGER],
  ["long", types.BIGINT],
  ["float", types.FLOAT],
  ["double", types.DOUBLE],
  ["date", types.DATE],
  ["time", types.TIME],
  ["timestamp", types.TIMESTAMP],
  ["timestamptz", types.TIMESTAMPTZ],
  ["timestamp_ns", types.TIMESTAMP_NS],
  ["timestamptz_ns", types.TIMESTAMPTZ_NS],
  ["string", types.VARCHAR],
  ["uuid", types.UUID],
  ["binary", types.BLOB],
]);

const STRUCT = v.object({
  fields: v.array(
    v.object({ id: INT, name: v.string(), type: v.unknown(), "initial-default": v.optional(v.unknown()) }),
  ),
});
const NESTED = v.variant("type", [
  v.object({ type: v.literal("struct"), fields: v.unknown() }),
  v.object({ type: v.literal("list"), "element-id": INT, element: v.unknown() }),
  v.object({ type: v.literal("map"), "key-id": INT, key: v.unknown(), "value-id": INT, value: v.unknown() }),
]);

export function plainField(id: number, name: string, type: SqlType): TableField {
  return { id, name, type, children: [], initial: null };
}

export function fieldsOfStruct(json: unknown, depth = 0): TableField[] {
  const { fields } = shaped(STRUCT, json, "a schema");
  const names = uniqueNames(fields.map(({ name }) => name));
  return fields.map(({ id, type, "initial-default": initial }, i) => {
    const field = fieldOf(id, names[i]!, type, depth);
    return { ...field, initial: valueOfJson(initial, field) };
  });
}

function fieldOf(id: number, name: string, json: unknown, depth: number): TableField {
  if (typeof json === "string") return plainField(id, name, primitiveType(json));
  check(depth < MAX_NESTING, `a schema is nested more than ${MAX_NESTING} deep`);
  const nested = shaped(NESTED, json, `the type of "${name}"`);
  const holding = (children: TableField[], type: SqlType): TableField => ({
    ...plainField(id, name, someType(type, (part) => part.id === "OPAQUE") ? opaque(types.typeName(type)) : type),
    children,
  });
  if (nested.type === "struct") {
    const fields = fieldsOfStruct(nested, depth + 1);
    return holding(fields, structType(fields.map((field) => ({ name: field.name, type: field.type }))));
  }
  if (nested.type === "list") {
    const element = fieldOf(nested["element-id"], "element", nested.element, depth + 1);
    return holding([element], listType(element.type));
  }
  const key = fieldOf(nested["key-id"], "key", nested.key, depth + 1);
  const value = fieldOf(nested["value-id"], "value", nested.value, depth + 1);
  return holding([key, value], mapType(key.type, value.type));
}

/** A type such as variant is refused only when a query reads it. */
function primitiveType(name: string): SqlType {
  const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name)?.map(Number) ?? [];
  if (precision && precision <= types.MAX_DECIMAL_PRECISION && scale! <= precision)
    return types.decimal(precision, scale!);
  return PRIMITIVES.get(name.replace(/^fixed\[\s*\d+\s*\]$/, "binary")) ?? opaque(name.toUpperCase());
}

function valueOfJson(json: unknown, { name, type, children }: TableField): SqlValue {
  if (json === null || json === undefined || type.id === "OPAQUE") return null;
  const what = `the default of "${name}"`;
  if (type.id === "STRUCT") {
    const byId = shaped(v.record(v.string(), v.unknown()), json, what);
    return children.map((child) => (child.id in byId ? valueOfJson(byId[child.id], child) : child.initial));
  }
  const items = v.array(v.unknown());
  if (type.id === "LIST") return shaped(items, json, what).map((item) => valueOfJson(item, children[0]!));
  if (type.id === "MAP") {
    const { keys, values } = shaped(v.object({ keys: items, values: items }), json, what);
    return keys.map((key, i) => [valueOfJson(key, children[0]!), valueOfJson(values[i], children[1]!)]);
  }
  const text = typeof json === "string" ? json : JSON.stringify(json);
  const value = tryParseValue(type.id === "BLOB" ? text.replace(/..?/gs, "\\x$&") : text, type);
  check(value !== undefined, `${what} is not of its type`);
  return value;
}

/** The columns come first, and the fields of each struct lie side by side. */
export function pathsOf(columns: readonly TableField[]): FieldPath[] {
  const paths: FieldPath[] = columns.map((column) => [column]);
  for (const path of paths) {
    const { type, children } = path.at(-1)!;
    if (type.id === "STRUCT") for (const child of children) paths.push([...path, child]);
  }
  return paths;
}

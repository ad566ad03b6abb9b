import { unsupported } from "../../types/diagnostic.ts";
import { isNested, type StructType } from "../../types/nested-type.ts";
import { BIGINT, isFloat, isInteger, sameType, type SqlType, TICKS_PER_DAY, typeName } from "../../types/sql-type.ts";
import type { NestedValue, SqlValue } from "../../types/value.ts";
import { invalidFile } from "../binary/errors.ts";
import type { ParquetRelation } from "../parquet/scan/relation.ts";
import type { Shape } from "../parquet/footer/schema.ts";
import type { NameMapping } from "./metadata.ts";
import { type FieldPath, Reserved, type TableField } from "./schema.ts";

/** How a stored value becomes one of the table's type. Undefined stands for a value whose bytes need no change. */
export type Reshape =
  | { readonly kind: "convert" }
  | { readonly kind: "list"; readonly element: Reshape }
  | { readonly kind: "struct"; readonly fields: readonly Origin[] };

/** Where a field's values are: at a position of the file or of the stored struct, or nowhere, as they are all one. */
export type Origin =
  | { readonly position: number; readonly type: SqlType; readonly reshape: Reshape | undefined }
  | { readonly value: SqlValue };

interface Stored {
  readonly name: string;
  readonly shape: Shape;
}

/** Types of one family are cast to each other. Files that were added to a table use more of them than Iceberg's own. */
function familyOf(type: SqlType): string {
  if (isInteger(type)) return "integer";
  if (isFloat(type)) return "float";
  if (TICKS_PER_DAY[type.id]) return "moment";
  if (type.id === "DECIMAL") return `decimal ${type.scale}`;
  return ["VARCHAR", "BLOB", "UUID"].includes(type.id) ? "bytes" : type.id.replace(/^TIME.*/, "TIME");
}

function fieldsOf(struct: Shape): Stored[] {
  const { fields } = struct.type as StructType;
  return struct.kind === "leaf" ? [] : struct.children.map((shape, i) => ({ name: fields[i]!.name, shape }));
}

/** Finds a table's fields in one Parquet file, by their ids. */
export class Projection {
  private readonly file: ParquetRelation;
  private readonly columns: readonly Stored[];
  private readonly mapping: NameMapping | undefined;
  private readonly constantOf: (field: TableField) => SqlValue | undefined;

  /** `constantOf` gives the values that the file's partition settles. */
  constructor(file: ParquetRelation, mapping: NameMapping | undefined, constantOf: Projection["constantOf"]) {
    this.file = file;
    this.mapping = mapping;
    this.constantOf = constantOf;
    this.columns = file.footer.columns.slice(0, file.footer.topCount);
    if (!mapping && this.columns.every(({ shape }) => shape.id === undefined))
      throw invalidFile(
        file.name,
        "has no field ids, and its Iceberg table has no name mapping to find its columns by",
      );
  }

  /** The position is one that the file's scan takes. */
  originOf(path: FieldPath): Origin {
    const { file } = this;
    const last = path.at(-1)!;
    if (last.type.id === "OPAQUE") throw unsupported(`Reading the ${typeName(last.type)} column "${last.name}"`);
    if (last.id === Reserved.row) return { position: file.footer.topCount, type: BIGINT, reshape: undefined };
    const constant = this.constantOf(last);
    if (constant !== undefined) return { value: constant };
    let [siblings, mapping, position] = [this.columns, this.mapping, -1];
    for (const [depth, field] of path.entries()) {
      const place = placeOf(field, siblings, mapping);
      if (place < 0) return { value: initialOf(path, depth) };
      const { shape } = siblings[place]!;
      position = depth === 0 ? place : file.fieldOf(position, place)!;
      mapping = mappingInside(mapping, field);
      if (field === last) return this.stored(position, shape, field, mapping);
      if (shape.type.id !== "STRUCT" || file.fieldOf(position, 0) === undefined) throw this.mismatch(shape, field);
      siblings = fieldsOf(shape);
    }
    throw new Error("A path has no field");
  }

  stores(path: FieldPath): boolean {
    let [siblings, mapping] = [this.columns, this.mapping];
    return path.every((field) => {
      const shape = siblings[placeOf(field, siblings, mapping)]?.shape;
      [siblings, mapping] = [shape?.type.id === "STRUCT" ? fieldsOf(shape) : [], mappingInside(mapping, field)];
      return shape;
    });
  }

  private stored(position: number, shape: Shape, field: TableField, mapping: NameMapping | undefined): Origin {
    if (shape.type.id === "NULL" || field.type.id === "NULL") return { value: null };
    return { position, type: shape.type, reshape: this.reshapeOf(shape, field, mapping) };
  }

  private reshapeOf(shape: Shape, field: TableField, mapping: NameMapping | undefined): Reshape | undefined {
    const { type, children } = field;
    if (shape.type.id !== "NULL" && familyOf(shape.type) !== familyOf(type)) throw this.mismatch(shape, field);
    if (shape.kind === "leaf") return sameType(shape.type, type) ? undefined : { kind: "convert" };
    if (type.id === "LIST") {
      const element = this.reshapeOf(shape.children[0]!, children[0]!, mappingInside(mapping, children[0]!));
      return element && { kind: "list", element };
    }
    const stored = fieldsOf(type.id === "MAP" ? shape.children[0]! : shape);
    const fields = children.map((child, i): Origin => {
      const place = type.id === "MAP" ? i : placeOf(child, stored, mapping);
      if (place >= 0) return this.stored(place, stored[place]!.shape, child, mappingInside(mapping, child));
      const constant = this.constantOf(child);
      return { value: constant === undefined ? child.initial : constant };
    });
    const isAsStored = (origin: Origin, i: number): boolean =>
      "position" in origin && origin.position === i && !origin.reshape;
    if (stored.length === fields.length && fields.every(isAsStored)) return undefined;
    return type.id === "MAP" ? { kind: "list", element: { kind: "struct", fields } } : { kind: "struct", fields };
  }

  private mismatch({ type: stored }: Shape, { name, type }: TableField): Error {
    const problem = `stores "${name}" as ${typeName(stored)}, which is not the ${typeName(type)} of its Iceberg table`;
    return invalidFile(this.file.name, problem);
  }
}

/** A reshaping that the cast of a file set cannot do, as that goes by names and reads a BLOB's bytes as escapes. */
export function needsOwnCode({ type, reshape }: Extract<Origin, { position: number }>): boolean {
  return reshape !== undefined && (isNested(type) || familyOf(type) === "bytes");
}

function mappedField(mapping: NameMapping | undefined, { id }: TableField): NameMapping[number] | undefined {
  return mapping?.find((each) => each["field-id"] === id);
}

function mappingInside(mapping: NameMapping | undefined, field: TableField): NameMapping | undefined {
  return mappedField(mapping, field)?.fields ?? undefined;
}

function placeOf(field: TableField, siblings: readonly Stored[], mapping: NameMapping | undefined): number {
  const byId = siblings.findIndex(({ shape }) => shape.id === field.id);
  if (byId >= 0) return byId;
  const names = mappedField(mapping, field)?.names ?? [];
  return siblings.findIndex(({ name, shape }) => shape.id === undefined && names.includes(name));
}

/** The value of a path's last field in a file that lacks the one at `depth`. */
function initialOf(path: FieldPath, depth: number): SqlValue {
  let value = path[depth]!.initial;
  // It would have to be NULL in the rows where the stored struct is.
  if (depth > 0 && value !== null)
    throw unsupported(`An equality delete by "${path.at(-1)!.name}", a field with a default,`);
  for (let inner = depth + 1; inner < path.length && value !== null; inner++)
    value = (value as NestedValue)[path[inner - 1]!.children.indexOf(path[inner]!)]!;
  return value;
}

import { commonType } from "../../functions/coercion.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { fieldPosition, listType, mapType, structType } from "../../types/nested-type.ts";
import { BLOB, type Field, sameType, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { FileFormat } from "../format.ts";
import type { Input, SetColumn } from "./file-set.ts";

/** The first file settles the columns and their types, unless the format or `union_by_name` asks more. */
export class StoredColumns {
  private readonly format: FileFormat;
  private readonly first: Relation;
  private readonly unites: boolean;
  private readonly widens: boolean;
  /** These three go by names in lower case. */
  private readonly fields = new Map<string, Field>();
  private readonly typed = new Set<string>();
  private readonly positions = new Map<Relation, Map<string, number>>();

  constructor(format: FileFormat, byName: boolean, first: Relation) {
    this.format = format;
    this.first = first;
    this.unites = byName || format.omitsColumns === true;
    this.widens = byName || format.guessesTypes === true;
  }

  /** True if that changes the columns. */
  add(file: Relation): boolean {
    const { fields, typed } = this;
    let hasChanged = false;
    for (const [position, { name, type }] of file.fields.entries()) {
      const [key, isVacant] = [name.toLowerCase(), this.isVacant(file, position)];
      const known = fields.get(key);
      const isNew = !known && (this.unites || file === this.first) && !(isVacant && this.format.omitsColumns);
      if (!isNew && (!known || !this.widens || isVacant)) continue;
      const held = typed.has(key) ? widerType(known!.type, type) : type;
      hasChanged ||= !known || !sameType(known.type, held);
      fields.set(key, { name: known?.name ?? name, type: held });
      if (!isVacant) typed.add(key);
    }
    return hasChanged;
  }

  /** The columns for which a file's guess is a number, say, where another's is text. */
  textIn({ fields }: Relation): string[] {
    return fields
      .filter(({ name, type }) => type.id !== "VARCHAR" && this.fields.get(name.toLowerCase())?.type.id === "VARCHAR")
      .map(({ name }) => name.toLowerCase());
  }

  byName(): Map<string, SetColumn> {
    const fields = this.fields.size > 0 ? [...this.fields.values()] : this.first.fields;
    return new Map(
      fields.map((field) => [
        field.name.toLowerCase(),
        { ...field, inputIn: (file) => this.inputIn(file, field.name) },
      ]),
    );
  }

  private inputIn(file: Relation, name: string): Input {
    if (!this.positions.has(file))
      this.positions.set(file, new Map(file.fields.map((field, position) => [field.name.toLowerCase(), position])));
    const position = this.positions.get(file)!.get(name.toLowerCase());
    if (position !== undefined)
      return this.isVacant(file, position) ? { value: null } : { position, type: file.fields[position]!.type };
    const error = (): QueryError =>
      new QueryError({
        code: "unknown-column",
        message: `"${file.name}" has no column "${name}", which "${this.first.name}" has.`,
        hint: "With union_by_name = true, the columns that a file lacks are NULL.",
      });
    return this.unites ? { value: null } : { error };
  }

  /** A type that was guessed from no values says nothing. */
  private isVacant(file: Relation, position: number): boolean {
    return this.format.guessesTypes === true && file.summary(position).hasValues === false;
  }
}

/** Structs unite their fields by name too. Text holds what no other type can. */
function widerType(x: SqlType, y: SqlType): SqlType {
  if (sameType(x, y)) return x;
  if ([x, y].some(({ id }) => id === "BLOB") && [x, y].some(({ id }) => id === "VARCHAR")) return BLOB;
  if (x.id === "LIST" && y.id === "LIST") return listType(widerType(x.element, y.element));
  if (x.id === "MAP" && y.id === "MAP") return mapType(widerType(x.key, y.key), widerType(x.value, y.value));
  if (x.id !== "STRUCT" || y.id !== "STRUCT") return commonType([{ type: x }, { type: y }]) ?? VARCHAR;
  return structType([
    ...x.fields.map(({ name, type }) => ({
      name,
      type: widerType(type, y.fields[fieldPosition(y, name)]?.type ?? type),
    })),
    ...y.fields.filter(({ name }) => fieldPosition(x, name) < 0),
  ]);
}

import type { Sequence } from "../functions/scalar/sequence.ts";
import type { Expression, QueryNode } from "../lang/sql/ast.ts";
import { sameName } from "../lang/sql/bind/scope.ts";
import type { Parameter } from "../lang/sql/context.ts";
import type { MacroOverload, ObjectKind, ObjectName } from "../lang/sql/statements/ast.ts";
import type { TableDefinition } from "../lang/sql/statements/definition.ts";
import type { Table } from "../storage/table/table.ts";
import { type ErrorCode, invalidQuery, QueryError } from "../types/diagnostic.ts";
import { didYouMean } from "../types/names/nearest-name.ts";
import type { Field, SqlType } from "../types/sql-type.ts";
import type { AttachedPlace, Attachment } from "./attachment.ts";

export const DATABASE = "memory";
export const MAIN = "main";
/** Temporary objects are kept as a schema of this name, which SQL sees as the schema `main` of the database `temp`. */
export const TEMP = "temp";

/** Where an entry is. A schema is in itself. */
export interface QualifiedName {
  readonly schema: string;
  readonly name: string;
}

interface EntryHeader extends QualifiedName {
  readonly oid: number;
  readonly comment?: string | undefined;
}

export interface Materialisation {
  readonly query: QueryNode;
  /** The statement as it was written. */
  readonly text: string;
  /** The names of the relations that it read. */
  readonly sources: readonly string[];
  /** Of the query and its sources when the rows were computed. Without one, it never stands in for a query. */
  readonly signature?: string | undefined;
}

/** But for a table's rows and a sequence's counter, entries are plain data. */
export type Entry = EntryHeader &
  (
    | {
        readonly kind: "table";
        readonly definition: TableDefinition;
        readonly relation: Table;
        /** `generated` by dbgen, `loaded` from another query, or `changed` since. */
        readonly state: "generated" | "loaded" | "changed";
        /** Makes it a materialised view. */
        readonly materialised?: Materialisation | undefined;
      }
    | { readonly kind: "view"; readonly query: QueryNode; readonly fields: readonly Field[]; readonly text: string }
    | { readonly kind: "index"; readonly table: string; readonly unique: boolean; readonly keys: readonly Expression[] }
    | { readonly kind: "schema" }
    | { readonly kind: "sequence"; readonly sequence: Sequence }
    | { readonly kind: "type"; readonly type: SqlType }
    | { readonly kind: "macro"; readonly overloads: readonly MacroOverload[] }
    | { readonly kind: "table macro"; readonly overloads: readonly MacroOverload[] }
  );

export type EntryOf<Kind extends ObjectKind> = Extract<Entry, { kind: Kind }>;
export type TableEntry = EntryOf<"table">;

/** What a session has set, and a ROLLBACK leaves. */
export interface Preferences {
  /** New objects go to the first. */
  readonly searchPath: readonly string[];
  /** By their names in lower case. */
  readonly variables: ReadonlyMap<string, Parameter & { readonly name: string }>;
  readonly attached: readonly Attachment[];
  /** What USE has chosen of an attached catalog. Its tables then hide those of the search path. */
  readonly used?: AttachedPlace | undefined;
}

const NOT_FOUND: Partial<Record<ObjectKind, ErrorCode>> = {
  table: "unknown-table",
  view: "unknown-table",
  macro: "unknown-function",
  "table macro": "unknown-function",
};

function readOnly({ span }: Pick<ObjectName, "span">): QueryError {
  const message = "Anything but reading is not supported in an attached catalog.";
  return new QueryError({ code: "unsupported", message, span, hint: "trino_query sends Trino any statement." });
}

let lastOid = 0;

export function newOid(): number {
  return ++lastOid;
}

/** Tables and views share their names. */
function keyOf(kind: ObjectKind, { schema, name }: QualifiedName): string {
  return `${schema}\0${name}\0${kind === "view" ? "table" : kind}`.toLowerCase();
}

/** A name that finds the entry whichever schema is current, as one string. */
export function displayName({ schema, name }: QualifiedName): string {
  return schema === MAIN || schema === TEMP ? name : `${schema}.${name}`;
}

/** The objects of a database, by name without regard to case. It holds each of its tables until that is dropped or replaced. */
export class Catalog {
  /** A token that is compared by identity. Two catalogs with the same one have the same contents. */
  version = {};
  private readonly entries = new Map<string, Entry>();
  private currentPreferences: Preferences = { searchPath: [MAIN], variables: new Map(), attached: [] };

  static initial(): Catalog {
    const catalog = new Catalog();
    for (const name of [MAIN, TEMP]) catalog.put({ kind: "schema", schema: name, name, oid: newOid() });
    return catalog;
  }

  get preferences(): Preferences {
    return this.currentPreferences;
  }

  set preferences(preferences: Preferences) {
    this.currentPreferences = preferences;
    this.version = {};
  }

  /** A copy that changes apart from this one. Clear it when it is no longer needed. */
  snapshot(): Catalog {
    const copy = new Catalog();
    for (const [key, entry] of this.entries) {
      if (entry.kind === "table") entry.relation.retain();
      copy.entries.set(key, entry);
    }
    copy.currentPreferences = this.currentPreferences;
    copy.version = this.version;
    return copy;
  }

  /** For a table or a view, it may give the other kind. */
  at(kind: ObjectKind, place: QualifiedName): Entry | undefined {
    return this.entries.get(keyOf(kind, place));
  }

  /** As `at`. A bare name is looked for in the schema `first` before the search path. */
  find(kind: ObjectKind, { text: name, path }: Omit<ObjectName, "span">, first?: string): Entry | undefined {
    if (kind === "schema") return path.every((part) => sameName(part, DATABASE)) ? this.schema(name) : undefined;
    const isHidden =
      first === undefined && path.length === 0 && /^(table|view)$/.test(kind) && this.attachedAt({ text: name, path });
    for (const schema of isHidden ? [TEMP] : this.schemasFor(path, first)) {
      const entry = this.at(kind, { schema, name });
      if (entry) return entry;
    }
    return undefined;
  }

  attachment(name: string): Attachment | undefined {
    return this.currentPreferences.attached.find((each) => sameName(each.name, name));
  }

  /** The attached catalog or schema that a path such as `lake.sales` names. */
  attachedPlace([first = "", schema, ...rest]: readonly string[]): AttachedPlace | undefined {
    const attachment = this.attachment(first);
    const used = this.currentPreferences.used?.attachment;
    if (attachment) return rest.length > 0 ? undefined : { attachment, schema: schema ?? attachment.schema };
    return used?.mayHave(first) && schema === undefined && !this.schema(first)
      ? { attachment: used, schema: first }
      : undefined;
  }

  /** Where a table of this name is, if that is in an attached catalog. */
  attachedAt({ text, path }: Omit<ObjectName, "span">): AttachedPlace | undefined {
    const { used } = this.currentPreferences;
    if (path.length > 0) return this.attachedPlace(path);
    return used?.schema !== undefined && used.attachment.mayHave(used.schema, text) ? used : undefined;
  }

  require<Kind extends ObjectKind>(kind: Kind, name: ObjectName): EntryOf<Kind> {
    const { text, path, span } = name;
    const entry = this.find(kind, name);
    if (entry?.kind === kind) return entry as EntryOf<Kind>;
    if (entry) throw invalidQuery(`"${text}" is a ${entry.kind}, not a ${kind}.`, span);
    if (this.attachedAt(name)) throw readOnly(name);
    throw new QueryError({
      code: NOT_FOUND[kind] ?? "invalid-query",
      message: `There is no ${kind} named "${[...path, text].join(".")}".`,
      span,
      hint: didYouMean(text, this.all(kind).map(displayName)),
    });
  }

  /** A table whose rows or columns are to be changed. */
  requireWritable(name: ObjectName): TableEntry {
    const entry = this.require("table", name);
    if (!entry.materialised) return entry;
    const message = `"${name.text}" is a materialized view, which only REFRESH MATERIALIZED VIEW can change.`;
    throw invalidQuery(message, name.span);
  }

  /** The schema that a new object of this name goes to. */
  schemaFor({ path, span }: ObjectName, temporary: boolean): string {
    const schemas = this.schemasFor(path);
    if (temporary && schemas.includes(TEMP)) return TEMP;
    if (temporary) throw invalidQuery("A temporary object cannot be put in a schema.", span);
    const wanted = schemas.find((schema) => schema !== TEMP) ?? schemas[0];
    const schema = wanted === undefined ? undefined : this.schema(wanted);
    if (schema) return schema.name;
    if (this.attachedPlace(path)) throw readOnly({ span });
    throw invalidQuery(`There is no schema named "${path.join(".")}".`, span);
  }

  /** In no particular order. */
  all<Kind extends ObjectKind>(...kinds: Kind[]): EntryOf<Kind>[] {
    return [...this.entries.values()].filter((entry): entry is EntryOf<Kind> => kinds.includes(entry.kind as Kind));
  }

  /** By schema and name. */
  list<Kind extends ObjectKind>(...kinds: Kind[]): EntryOf<Kind>[] {
    const order = ({ kind, schema, name }: Entry): string =>
      `${Number(schema === TEMP)}${keyOf(kind, { schema, name })}`;
    return this.all(...kinds).sort((x, y) => (order(x) < order(y) ? -1 : 1));
  }

  indexesOf({ schema, name }: QualifiedName): EntryOf<"index">[] {
    return this.all("index").filter((index) => index.schema === schema && index.table === name);
  }

  put(entry: Entry): void {
    if (entry.kind === "table") entry.relation.retain();
    this.remove(entry);
    this.entries.set(keyOf(entry.kind, entry), entry);
  }

  remove({ kind, schema, name }: Entry): void {
    const entry = this.at(kind, { schema, name });
    this.entries.delete(keyOf(kind, { schema, name }));
    this.version = {};
    if (entry?.kind === "table") entry.relation.release();
  }

  clear(): void {
    for (const entry of this.entries.values()) if (entry.kind === "table") entry.relation.release();
    this.entries.clear();
  }

  private schema(name: string): Entry | undefined {
    return this.at("schema", { schema: name, name });
  }

  private schemasFor(path: readonly string[], first?: string): string[] {
    if (path.length > 2) return [];
    const [outer, inner] = path.map((part) => part.toLowerCase());
    const searched = [...this.currentPreferences.searchPath, MAIN];
    if (outer === undefined) return [...(first === undefined ? [] : [first]), TEMP, ...searched];
    if (inner !== undefined) return outer === DATABASE ? [inner] : outer === TEMP && inner === MAIN ? [TEMP] : [];
    if (outer === MAIN) return [TEMP, MAIN];
    return outer === DATABASE && !this.schema(outer) ? searched : [outer];
  }
}

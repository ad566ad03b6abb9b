import { sameName } from "../../lang/sql/bind/scope.ts";
import type {
  CommentStatement,
  Creation,
  DropStatement,
  ForeignKey,
  ObjectKind,
  ObjectName,
} from "../../lang/sql/statements/ast.ts";
import { positionOf } from "../../lang/sql/statements/definition.ts";
import { expressionsIn } from "../../lang/sql/syntax.ts";
import { noIndexes } from "../../storage/table/table.ts";
import { invalidQuery, QueryError, type Span } from "../../types/diagnostic.ts";
import {
  type Catalog,
  type Entry,
  MAIN,
  type Materialisation,
  newOid,
  type QualifiedName,
  type TableEntry,
  TEMP,
} from "../catalog.ts";
import { splitName } from "../names.ts";

function isMaterialised(entry: Entry): entry is TableEntry & { readonly materialised: Materialisation } {
  return entry.kind === "table" && entry.materialised !== undefined;
}

/** As SQL spells it. */
function kindOf(entry: Entry): string {
  return isMaterialised(entry) ? "materialized view" : entry.kind;
}

export function requireMaterialised(
  catalog: Catalog,
  name: ObjectName,
): TableEntry & { readonly materialised: Materialisation } {
  const entry = catalog.find("table", name) ?? catalog.require("table", name);
  if (isMaterialised(entry)) return entry;
  throw invalidQuery(`"${name.text}" is a ${entry.kind}, not a materialized view.`, name.span);
}

export function alreadyExists(entry: Entry, span: Span, hint?: string): QueryError {
  const message = `There is already ${entry.kind === "index" ? "an" : "a"} ${kindOf(entry)} named "${entry.name}".`;
  return new QueryError({ code: "already-exists", message, span, hint });
}

/** Where a new object is to go. Undefined if the statement says to do nothing, as the name is taken. */
export function placeFor(
  catalog: Catalog,
  kind: ObjectKind,
  creation: Creation & { readonly kind?: string },
  schema?: string,
): QualifiedName | undefined {
  const { name, temporary, onConflict } = creation;
  const place = { schema: schema ?? catalog.schemaFor(name, temporary), name: name.text };
  const existing = catalog.at(kind, place);
  const wanted = creation.kind === "create-materialized-view" ? "materialized view" : kind;
  if (!existing || (onConflict === "replace" && kindOf(existing) === wanted)) return place;
  if (onConflict === "ignore") return undefined;
  throw alreadyExists(
    existing,
    name.span,
    `Use CREATE OR REPLACE ${kindOf(existing).toUpperCase()}, or drop it first.`,
  );
}

/** As `placeFor`, and drops what the new object replaces. */
export function claimName(
  catalog: Catalog,
  kind: ObjectKind,
  creation: Creation,
  schema?: string,
): (QualifiedName & { oid: number }) | undefined {
  const place = placeFor(catalog, kind, creation, schema);
  const existing = place && catalog.at(kind, place);
  if (existing) dropEntry(catalog, existing, false, creation.name.span);
  return place && { ...place, oid: newOid() };
}

/** The foreign keys that refer to a table, each with the table that has it. */
export function referencesTo(
  catalog: Catalog,
  { schema, name }: QualifiedName,
): { child: TableEntry; key: ForeignKey }[] {
  return catalog
    .all("table")
    .flatMap((child) =>
      child.definition.constraints.flatMap((key) =>
        key.kind === "foreign" && child.schema === schema && key.table.text === name ? { child, key } : [],
      ),
    );
}

function usesSequence(catalog: Catalog, { definition }: TableEntry, sequence: Entry): boolean {
  return [...expressionsIn(definition.columns)].some((node) => {
    const named = node.kind === "call" && node.name === "nextval" ? node.args[0] : undefined;
    return named?.kind === "string" && catalog.find("sequence", splitName(named.text)) === sequence;
  });
}

function dependentsOf(catalog: Catalog, entry: Entry): Entry[] {
  if (entry.kind === "sequence") return catalog.all("table").filter((table) => usesSequence(catalog, table, entry));
  if (entry.kind !== "schema") return [];
  return catalog
    .all("table", "view", "sequence", "type", "macro", "table macro")
    .filter(({ schema }) => sameName(schema, entry.name));
}

function dropEntry(catalog: Catalog, entry: Entry, cascade: boolean, span: Span): void {
  if (entry.kind === "schema" && (entry.name === MAIN || entry.name === TEMP))
    throw invalidQuery(`The schema "${entry.name}" cannot be dropped.`, span);
  const dependents = dependentsOf(catalog, entry);
  if (dependents.length > 0 && !cascade) {
    const message = `The ${dependents[0]!.kind} "${dependents[0]!.name}" depends on the ${entry.kind} "${entry.name}".`;
    throw invalidQuery(message, span, "Use DROP … CASCADE to drop both.");
  }
  const dropped = [entry, ...dependents];
  for (const table of dropped.filter(({ kind }) => kind === "table")) {
    const other = referencesTo(catalog, table).find(({ child }) => !dropped.includes(child))?.child;
    if (other)
      throw invalidQuery(`A foreign key of "${other.name}" refers to "${table.name}".`, span, "Drop that table first.");
    for (const index of catalog.indexesOf(table)) catalog.remove(index);
  }
  for (const each of dropped) catalog.remove(each);
  if (entry.kind !== "index" || !entry.unique) return;
  const table = catalog.at("table", { schema: entry.schema, name: entry.table }) as TableEntry;
  catalog.put({ ...table, relation: table.relation.with({ indexes: noIndexes() }) });
}

/** MACRO also means a table macro, if there is no other. */
function kindMeant(catalog: Catalog, { object, name }: DropStatement | CommentStatement): ObjectKind {
  return object === "macro" && !catalog.find(object, name) && catalog.find("table macro", name)
    ? "table macro"
    : object;
}

export function drop(catalog: Catalog, statement: DropStatement): void {
  const { name, ifExists, isMaterialized, cascade } = statement;
  const kind = kindMeant(catalog, statement);
  const found = catalog.find(kind, name);
  if (ifExists && !found) return;
  if (found && isMaterialised(found) && !isMaterialized)
    throw invalidQuery(`"${name.text}" is a materialized view.`, name.span, "Use DROP MATERIALIZED VIEW.");
  dropEntry(
    catalog,
    isMaterialized ? requireMaterialised(catalog, name) : catalog.require(kind, name),
    cascade,
    name.span,
  );
}

export function comment(catalog: Catalog, statement: CommentStatement): void {
  const { name, column, text } = statement;
  if (!column) return catalog.put({ ...catalog.require(kindMeant(catalog, statement), name), comment: text });
  const table = catalog.require("table", name);
  const position = positionOf(table, column);
  const columns = table.definition.columns.map((each, i) => (i === position ? { ...each, comment: text } : each));
  catalog.put({ ...table, definition: { ...table.definition, columns } });
}

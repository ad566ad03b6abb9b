import { newColumn } from "../../expr/expr.ts";
import { castTo } from "../../lang/sql/bind/expressions/operand.ts";
import { sameName, Scope } from "../../lang/sql/bind/scope.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { ColumnDefinition, Constraint, ForeignKey, KeyConstraint } from "../../lang/sql/statements/ast.ts";
import {
  bindDefault,
  bindGenerated,
  bindKept,
  type DefinedTable,
  hasConstraint,
  positionOf,
  type TableColumn,
  type TableDefinition,
} from "../../lang/sql/statements/definition.ts";
import { invalidQuery, QueryError, type Span, typeMismatch, unsupported } from "../../types/diagnostic.ts";
import { BOOLEAN, type Field, sameType, typeName } from "../../types/sql-type.ts";
import type { Catalog, QualifiedName } from "../catalog.ts";

export function fieldsOf({ columns }: TableDefinition): Field[] {
  return columns.map(({ name, type }) => ({ name, type }));
}

/** Whether two lists have the same names, in any order. */
function sameColumns(x: readonly string[], y: readonly string[]): boolean {
  return x.length === y.length && x.every((name) => y.some((other) => sameName(name, other)));
}

/** Checks a table's columns and constraints, and fills in what they leave unsaid. */
export function defineTable(
  place: QualifiedName,
  written: { readonly columns: readonly ColumnDefinition[]; readonly constraints: readonly Constraint[] },
  catalog: Catalog,
  context: BindContext,
  span: Span,
): TableDefinition {
  const columns = typeColumns(place.name, written.columns, context, span);
  const table = { name: place.name, definition: { columns, constraints: written.constraints } };
  const scope = Scope.of(
    place.name,
    columns.map(({ name, type }) => newColumn(name, type)),
  );
  const constraints = written.constraints.map((constraint): Constraint => {
    if (constraint.kind === "check") {
      castTo(bindKept(constraint.condition, "CHECK", scope, context, span), BOOLEAN);
      return constraint;
    }
    const own = { ...constraint, columns: columnsNamed(table, constraint.columns, span).map(({ name }) => name) };
    return own.kind === "foreign" ? resolveReference(own, { ...table, ...place }, catalog, span) : own;
  });
  const primary = constraints.filter((each): each is KeyConstraint => each.kind === "primary");
  if (primary.length > 1) throw invalidQuery(`"${place.name}" can have only one primary key.`, span);
  for (const name of primary[0]?.columns ?? [])
    if (!hasConstraint({ columns, constraints }, "not-null", name))
      constraints.push({ kind: "not-null", columns: [name] });
  return { columns, constraints };
}

function typeColumns(
  table: string,
  written: readonly ColumnDefinition[],
  context: BindContext,
  span: Span,
): TableColumn[] {
  const names = new Set<string>();
  for (const { name } of written) {
    if (names.has(name.toLowerCase()))
      throw new QueryError({
        code: "already-exists",
        message: `"${table}" already has a column named "${name}".`,
        span,
      });
    names.add(name.toLowerCase());
  }
  if (written.every(({ generated }) => generated))
    throw invalidQuery("A table needs a column that is not generated.", span);
  const values = bindGenerated(table, written, (i) => newColumn(written[i]!.name, written[i]!.type!), context, span);
  const columns = written.map((column, i) => ({
    ...column,
    type: values[i]!.type,
  }));
  for (const column of columns) bindDefault(column, context, span);
  return columns;
}

/** The columns of a key or of NOT NULL. */
export function columnsNamed(table: DefinedTable, names: readonly string[], span: Span): TableColumn[] {
  const columns = names.map((text) => table.definition.columns[positionOf(table, { text, span })]!);
  if (new Set(columns).size < columns.length) throw invalidQuery("A key cannot have the same column twice.", span);
  if (columns.some(({ generated }) => generated)) throw unsupported("A constraint on a generated column", span);
  return columns;
}

function resolveReference(
  key: ForeignKey,
  child: DefinedTable & QualifiedName,
  catalog: Catalog,
  span: Span,
): ForeignKey {
  const { path, text } = key.table;
  const isNear = path.length === 0 || catalog.schemaFor(key.table, false) === child.schema;
  const isNeighbour = isNear && catalog.at("table", { schema: child.schema, name: text })?.kind === "table";
  const name = { text, span, path: isNeighbour ? [child.schema] : path };
  const parent = isNear && sameName(text, child.name) ? child : catalog.requireWritable(name);
  if (parent.schema !== child.schema)
    throw invalidQuery("A foreign key must refer to a table of its own schema.", span);

  const keys = parent.definition.constraints.filter(
    (each): each is KeyConstraint => each.kind === "primary" || each.kind === "unique",
  );
  const named = key.referenced.length > 0 ? key.referenced : keys.find(({ kind }) => kind === "primary")?.columns;
  if (!named) throw invalidQuery(`"${parent.name}" has no primary key to refer to.`, span);
  const from = columnsNamed(child, key.columns, span);
  const to = columnsNamed(parent, named, span);
  if (!keys.some(({ columns }) => sameColumns(columns, named)))
    throw invalidQuery(`"${parent.name}" has no PRIMARY KEY or UNIQUE constraint on (${named.join(", ")}).`, span);
  if (from.length !== to.length || from.some(({ type }, i) => !sameType(type, to[i]!.type))) {
    const types = (columns: readonly TableColumn[]): string => columns.map(({ type }) => typeName(type)).join(", ");
    const message = `A foreign key of (${types(from)}) cannot refer to a key of (${types(to)}).`;
    throw typeMismatch(message, span);
  }
  return {
    ...key,
    table: { text: parent.name, path: [parent.schema], span },
    referenced: to.map((column) => column.name),
  };
}

import { merge } from "../../exec/change/versions.ts";
import type { Expr } from "../../expr/expr.ts";
import type { Identifier } from "../../lang/sql/ast.ts";
import { castTo } from "../../lang/sql/bind/expressions/operand.ts";
import { sameName, Scope } from "../../lang/sql/bind/scope.ts";
import { bareName } from "../../lang/sql/nodes.ts";
import type { Alteration, AlterStatement, Constraint } from "../../lang/sql/statements/ast.ts";
import {
  bindDefault,
  bindGenerated,
  bindKept,
  columnPart,
  columnsIn,
  findColumn,
  hasConstraint,
  namesIn,
  positionOf,
  projection,
  type TableDefinition,
} from "../../lang/sql/statements/definition.ts";
import { replaceIn } from "../../lang/sql/syntax.ts";
import type { Query } from "../../plan/plan.ts";
import { noIndexes, Table } from "../../storage/table/table.ts";
import { invalidQuery, type Span } from "../../types/diagnostic.ts";
import type { Catalog, Entry, TableEntry } from "../catalog.ts";
import { checkKeys, checkReferences, checkRows } from "../change/constraints.ts";
import { scanOf } from "../change/rows.ts";
import type { Run } from "../run/run.ts";
import { requireRelatedRows } from "../saved/unloaded.ts";
import { alreadyExists, referencesTo } from "./entries.ts";
import { defineTable, fieldsOf } from "./table-definition.ts";

type AlterationOf<Kind> = Extract<Alteration, { kind: Kind }>;

export async function alter(run: Run, { object, name, ifExists, alteration, span }: AlterStatement): Promise<void> {
  const { catalog } = run;
  const found = catalog.find(object, name);
  if (!found && ifExists) return;
  // ALTER TABLE can rename a view too.
  if (alteration.kind === "rename")
    return rename(catalog, found?.kind === "view" ? found : catalog.require(object, name), alteration.to);
  if (object === "view") throw invalidQuery("A view can only be renamed.", span);
  await new TableAlteration(run, catalog.requireWritable(name), span).apply(alteration);
}

function rename(catalog: Catalog, entry: Entry, { text: name, span }: Identifier): void {
  const existing = catalog.at(entry.kind, { ...entry, name });
  if (existing && existing !== entry) throw alreadyExists(existing, span);
  const renamed =
    entry.kind === "table" ? { ...entry, name, relation: entry.relation.with({ name }) } : { ...entry, name };
  for (const index of catalog.indexesOf(entry)) catalog.put({ ...index, table: name });
  catalog.put(renamed);
  if (!sameName(name, entry.name)) catalog.remove(entry);
  changeReferences(catalog, entry, (key) => ({ ...key, table: { ...key.table, text: name } }));
}

function changeReferences(
  catalog: Catalog,
  parent: Entry,
  change: (key: Extract<Constraint, { kind: "foreign" }>) => Constraint,
): void {
  for (const { child, key } of referencesTo(catalog, parent)) {
    const { definition, ...entry } = catalog.at("table", child) as TableEntry;
    const constraints = definition.constraints.map((each) => (each === key ? change(key) : each));
    catalog.put({ ...entry, definition: { ...definition, constraints } });
  }
}

class TableAlteration {
  private readonly run: Run;
  private readonly entry: TableEntry;
  private readonly span: Span;

  constructor(run: Run, entry: TableEntry, span: Span) {
    this.run = run;
    this.entry = entry;
    this.span = span;
    requireRelatedRows(run.catalog, entry);
  }

  async apply(alteration: Exclude<Alteration, AlterationOf<"rename">>): Promise<void> {
    const { columns, constraints } = this.entry.definition;
    switch (alteration.kind) {
      case "rename-column":
        return this.renameColumn(alteration);
      case "add-column":
        return this.addColumn(alteration);
      case "drop-column":
        return this.dropColumn(alteration);
      case "set-type":
        return this.setType(alteration);
      case "set-default": {
        const position = this.storedColumn(alteration.column);
        const changed = columns.with(position, { ...columns[position]!, default: alteration.value });
        this.save(this.define({ columns: changed, constraints }));
        return;
      }
      case "drop-not-null": {
        const { name } = columns[positionOf(this.entry, alteration.column)]!;
        if (hasConstraint(this.entry.definition, "primary", name))
          throw invalidQuery(`"${name}" is in the primary key, so it cannot be NULL.`, alteration.column.span);
        const kept = constraints.filter((each) => each.kind !== "not-null" || each.columns[0] !== name);
        this.save({ columns, constraints: kept });
        return;
      }
      case "add-constraint": {
        const { constraint } = alteration;
        if (constraint.kind === "not-null" && hasConstraint(this.entry.definition, "not-null", constraint.columns[0]!))
          return;
        return this.verify(this.save(this.define({ columns, constraints: [...constraints, constraint] })));
      }
    }
  }

  private renameColumn({ column, to }: AlterationOf<"rename-column">): void {
    const { entry, run } = this;
    const { name: old } = entry.definition.columns[positionOf(entry, column)]!;
    const renamed = (name: string): string => (sameName(name, old) ? to.text : name);
    const within = <T>(syntax: T): T =>
      replaceIn(syntax, (node) => {
        if (node.kind !== "name") return undefined;
        const at = columnPart(node.parts, entry.name);
        return { ...node, parts: node.parts.with(at, renamed(node.parts[at]!)) };
      });
    changeReferences(run.catalog, entry, (key) => ({ ...key, referenced: key.referenced.map(renamed) }));
    const { definition } = run.catalog.at("table", entry) as TableEntry;
    const columns = definition.columns.map((each) => ({
      ...each,
      name: renamed(each.name),
      generated: within(each.generated),
    }));
    const constraints = definition.constraints.map((each) =>
      each.kind === "check" ? within(each) : { ...each, columns: each.columns.map(renamed) },
    );
    for (const index of run.catalog.indexesOf(entry)) run.catalog.put({ ...index, keys: within(index.keys) });
    this.save(this.define({ columns, constraints }));
  }

  private async addColumn({
    definition: column,
    constraints: added,
    ifAbsent,
  }: AlterationOf<"add-column">): Promise<void> {
    const { entry, run, span } = this;
    const { columns, constraints } = entry.definition;
    if (ifAbsent && findColumn(entry, column.name) >= 0) return;
    const definition = this.define({ columns: [...columns, column], constraints: [...constraints, ...added] });
    const relation = await this.withColumn(columns.length, (rows) => {
      if (!column.generated) return bindDefault(definition.columns.at(-1)!, run.bindContext, span);
      return bindGenerated(entry.name, definition.columns, (i) => rows.columns[i]!, run.bindContext, span).at(-1)!;
    });
    await this.verify(this.save(definition, relation));
  }

  private dropColumn({ column, ifExists, cascade }: AlterationOf<"drop-column">): void {
    const { entry } = this;
    const { columns, constraints } = entry.definition;
    if (ifExists && findColumn(entry, column.text) < 0) return;
    const dropped = new Set([columns[positionOf(entry, column)]!.name]);
    for (const name of dropped) {
      this.refuseIfKey(name, "dropped");
      for (const each of cascade ? this.generatedFrom(name) : []) dropped.add(each);
      if (!cascade) this.refuseIfRead(name, "dropped");
    }
    const isDropped = (name: string): boolean => [...dropped].some((each) => sameName(each, name));
    const kept = constraints.filter((each) => !columnsIn(each).some(isDropped));
    if (constraints.some((each) => !kept.includes(each) && !columnsIn(each).every(isDropped)))
      throw invalidQuery(`"${column.text}" cannot be dropped, as a CHECK reads it with other columns.`, column.span);
    const stays = (_: unknown, position: number): boolean => !dropped.has(columns[position]!.name);
    const { relation } = entry;
    this.save(
      this.define({ columns: columns.filter(stays), constraints: kept }),
      relation.with({ columns: relation.contents.columns.filter(stays) }),
    );
  }

  private async setType({ column, type, using }: AlterationOf<"set-type">): Promise<void> {
    const { entry, run } = this;
    const { columns, constraints } = entry.definition;
    const position = this.storedColumn(column);
    const { name } = columns[position]!;
    this.refuseIfKey(name, "given another type");
    this.refuseIfRead(name, "given another type");
    const written = using ?? bareName(name, column.span);
    const valueOver = (rows: Query): Expr => {
      const value = bindKept(written, "USING", Scope.of(entry.name, rows.columns), run.bindContext, undefined);
      return castTo(value, type ?? value.type);
    };
    const changed = { ...columns[position]!, type: valueOver(scanOf(entry.relation)).type };
    const definition = this.define({ columns: columns.with(position, changed), constraints });
    await this.verify(this.save(definition, await this.withColumn(position, valueOver)));
  }

  /** The table with a column computed anew, in place of another or after the last. The others are shared. */
  private async withColumn(position: number, valueOver: (rows: Query) => Expr): Promise<Table> {
    const { run, entry } = this;
    const merged = await merge(run.writer.work, entry.relation);
    const rows = scanOf(merged);
    const computed = await run.executor.load(
      entry.name,
      run.planner.optimise(projection(rows, [valueOver(rows)], ["value"])),
    );
    const columns = merged.contents.columns.toSpliced(position, 1, computed.contents.columns[0]!);
    return Table.of(entry.name, [], columns, merged.rowCount);
  }

  private storedColumn(column: Identifier): number {
    const position = positionOf(this.entry, column);
    if (this.entry.definition.columns[position]!.generated)
      throw invalidQuery(`"${column.text}" is a generated column.`, column.span);
    return position;
  }

  private generatedFrom(name: string): string[] {
    return this.entry.definition.columns
      .filter(({ generated }) => namesIn(generated, this.entry.name).some((each) => sameName(each, name)))
      .map((column) => column.name);
  }

  private refuseIfRead(name: string, what: string): void {
    const [reader] = this.generatedFrom(name);
    if (reader !== undefined)
      throw invalidQuery(`"${name}" cannot be ${what}, as the column "${reader}" is generated from it.`, this.span);
  }

  private refuseIfKey(name: string, what: string): void {
    const { entry, run } = this;
    const indexed = run.catalog.indexesOf(entry).flatMap(({ keys }) => keys.flatMap((key) => namesIn(key, entry.name)));
    const isKey = (["primary", "unique", "foreign"] as const).some((kind) =>
      hasConstraint(entry.definition, kind, name),
    );
    if (isKey || indexed.some((each) => sameName(each, name)))
      throw invalidQuery(`"${name}" cannot be ${what}, as it is in a key or an index.`, this.span);
  }

  private define(written: Parameters<typeof defineTable>[1]): TableDefinition {
    return defineTable(this.entry, written, this.run.catalog, this.run.bindContext, this.span);
  }

  private save(definition: TableDefinition, rows = this.entry.relation): TableEntry {
    const relation = rows.with({ fields: fieldsOf(definition), indexes: noIndexes() });
    const entry = { ...this.entry, definition, relation, state: "changed" } as const;
    this.run.catalog.put(entry);
    return entry;
  }

  private async verify(entry: TableEntry): Promise<void> {
    const { run, span } = this;
    requireRelatedRows(run.catalog, entry);
    await checkRows(run, entry, entry.relation, span);
    await checkKeys(run, entry, span);
    await checkReferences(run, entry, entry.relation, span);
  }
}

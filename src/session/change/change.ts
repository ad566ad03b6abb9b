import { rewindIndexes } from "../../exec/change/keys.ts";
import { readRowIds } from "../../exec/change/row-ids.ts";
import { append, appendUpdated, extract, settle, update } from "../../exec/change/versions.ts";
import type { Batch } from "../../exec/operators/batches.ts";
import { literal } from "../../expr/expr.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { Source } from "../../lang/sql/bind/from.ts";
import { Scope } from "../../lang/sql/bind/scope.ts";
import type { ObjectName, RowStatement } from "../../lang/sql/statements/ast.ts";
import { projection, rejectAggregates } from "../../lang/sql/statements/definition.ts";
import type { Query } from "../../plan/plan.ts";
import { withVaryingNumbers } from "../../plan/varying.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { Table } from "../../storage/table/table.ts";
import { sumOf } from "../../types/collections.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { TableEntry } from "../catalog.ts";
import { referencesTo } from "../define/entries.ts";
import type { Run } from "../run/run.ts";
import { recordChange } from "../saved/pieces.ts";
import { requireRelatedRows } from "../saved/unloaded.ts";
import { checkKeys, checkReferences, checkRows, checkUnreferenced, constrainsRows, uniqueKeys } from "./constraints.ts";
import { givenRows, scanOf, selectNode, valuesOf, withRows } from "./rows.ts";

const BATCH_ROWS = 65536;

export function targetOf({ table: { name, path = [], span } }: Pick<RowStatement, "table">): ObjectName {
  return { text: name, path, span };
}

/**
 * What one statement does to a table's rows. Its queries all read the version that it began with, whose row ids hold
 * until `finish` puts a new version in the statement's catalog.
 */
export class Change {
  readonly run: Run;
  readonly statement: RowStatement;
  readonly entry: TableEntry;
  /** The name by which the statement knows the table. */
  readonly alias: string;
  /** Still has the rows in `deleted`. */
  table: Table;
  count = 0;
  returned: Table | undefined;
  private readonly deleted: Uint32Array[] = [];
  private readonly updated: Uint32Array[] = [];
  private readonly written: Table[] = [];
  /** For MERGE: a byte for each row id, set once a clause has changed the row. */
  private touched: Uint8Array | undefined;

  constructor(run: Run, statement: RowStatement) {
    const { name, alias } = statement.table;
    this.run = run;
    this.statement = statement;
    this.alias = alias?.text ?? name;
    this.entry = run.catalog.requireWritable(targetOf(statement));
    requireRelatedRows(run.catalog, this.entry);
    this.table = this.entry.relation;
    rejectAggregates(statement.returning, "RETURNING");
  }

  /** The table with a query's rows at its end. They count once they are passed to `inserted`. */
  async appended(query: Query): Promise<Table> {
    const { run, table } = this;
    // A constant VALUES needs no code of its own.
    if (query.plan.kind === "values") return this.appendTo(table, query);
    const optimised = run.planner.optimise(query);
    if (table.contents.nextRowId > 0) return this.appendTo(table, optimised, "own");
    return (await run.executor.load(table.name, optimised)).with({ fields: table.fields });
  }

  async inserted(grown: Table): Promise<void> {
    const rows = grown.from(this.table.contents.nextRowId);
    this.table = grown;
    this.count += rows.rowCount;
    await this.wrote(rows, "INSERT");
  }

  /**
   * The query gives a row id, and then new values for the columns at `positions`. Of several for one row, the first counts.
   * With `rowIds`, it gives places in that list instead of ids.
   */
  async update(query: Query, positions: readonly number[], rowIds?: Uint32Array): Promise<void> {
    const { run, entry } = this;
    for await (const batch of run.executor.batches(withVaryingNumbers(run.planner.optimise(query)), Infinity)) {
      const change = { ...(await readRowIds(run.writer.work, batch, rowIds)), values: valuesOf(batch, positions, 1) };
      if (change.rowIds.length === 0) continue;
      this.touch(change.rowIds, batch);
      // An index knows a row by its id, so a row with a new key gets a new one.
      if (uniqueKeys(run.catalog, entry).some((key) => key.some((position) => positions.includes(position)))) {
        const { nextRowId } = this.table.contents;
        this.table = await appendUpdated(run.writer.work, this.table, change);
        this.deleted.push(change.rowIds);
        await this.wrote(this.table.from(nextRowId), "UPDATE");
      } else {
        this.table = await update(run.writer.work, this.table, change);
        this.updated.push(change.rowIds);
        if (this.statement.returning || constrainsRows(entry, this.table))
          await this.wrote(await extract(run.writer.work, this.table, change.rowIds), "UPDATE");
      }
    }
  }

  /** The query gives row ids. */
  async delete(query: Query): Promise<void> {
    const { run } = this;
    for await (const batch of run.executor.batches(withVaryingNumbers(run.planner.optimise(query)), Infinity)) {
      const { rowIds } = await readRowIds(run.writer.work, batch);
      this.touch(rowIds, batch);
      this.deleted.push(rowIds);
      if (this.statement.returning)
        await this.report(await extract(run.writer.work, this.entry.relation, rowIds), "DELETE");
    }
  }

  /** Deletes every row without a look at any, if nothing needs one. */
  truncate(): boolean {
    const { run, entry, table } = this;
    if (this.statement.returning || referencesTo(run.catalog, entry).length > 0) return false;
    [this.count, this.table] = [table.rowCount, Table.empty(table.name, table.fields)];
    return true;
  }

  async finish(): Promise<void> {
    const { run, written } = this;
    const { span } = this.statement;
    if (!this.returned) await this.report(Table.empty(this.table.name, this.table.fields), "");
    if (this.count === 0) return;
    const deleted = joined(this.deleted);
    const entry = {
      ...this.entry,
      relation: await settle(run.writer.work, this.table, deleted),
      state: "changed",
    } as const;
    recordChange(this.entry.relation, entry.relation, joined(this.updated), deleted);
    run.catalog.put(entry);
    if (this.table.contents.nextRowId > this.entry.relation.contents.nextRowId) await checkKeys(run, entry, span);
    for (const rows of written) await checkReferences(run, entry, rows, span);
    if (deleted.length > 0 && referencesTo(run.catalog, entry).length > 0)
      await checkUnreferenced(run, entry, await extract(run.writer.work, this.entry.relation, deleted), span);
  }

  /** For a statement that has failed. */
  abandon(): void {
    rewindIndexes(this.entry.relation);
  }

  private touch(rowIds: Uint32Array, { parts }: Batch): void {
    const { kind, span } = this.statement;
    this.count += rowIds.length;
    if (kind !== "merge") return;
    const touched = (this.touched ??= new Uint8Array(this.entry.relation.contents.nextRowId));
    if (rowIds.length < rowsIn(parts) || rowIds.some((rowId) => touched[rowId]!++ > 0))
      throw new QueryError({
        code: "invalid-input",
        message: "MERGE would change a row twice, as it matches several rows of the source.",
        span,
      });
  }

  private async appendTo(table: Table, query: Query, role: "own" | "inner" = "inner"): Promise<Table> {
    const { run } = this;
    const positions = [...table.fields.keys()];
    for await (const batch of run.executor.batches(query, BATCH_ROWS, "run", role))
      table = await append(run.writer.work, table, valuesOf(batch, positions));
    return table;
  }

  private async wrote(rows: Table, action: string): Promise<void> {
    await checkRows(this.run, this.entry, rows, this.statement.span);
    this.written.push(rows);
    await this.report(rows, action);
  }

  /** Computes RETURNING now, so that an error in it undoes the statement. */
  private async report(rows: Table, action: string): Promise<void> {
    const { run, alias } = this;
    const { kind, returning: items, commonTables, span } = this.statement;
    if (!items) return;
    const source = (): Source => {
      const all = scanOf(rows);
      const names = [...rows.fields.map(({ name }) => name), "merge_action"];
      const { plan, columns } = projection(all, [...all.columns, literal(action, VARCHAR)], names);
      const entries = columns.slice(0, -1).map((column) => ({ table: alias, column }));
      const extra = { table: alias, column: columns.at(-1)!, visibility: "named" } as const;
      return { plan, scope: new Scope(kind === "merge" ? [...entries, extra] : entries) };
    };
    const node = selectNode({ items, from: givenRows(span), span }, commonTables);
    const query = await bindQuery(node, withRows(run.bindContext, source));
    this.returned ??= Table.empty(
      alias,
      query.columns.map(({ name, type }) => ({ name, type })),
    );
    if (rows.rowCount > 0) this.returned = await this.appendTo(this.returned, run.planner.optimiseInner(query));
  }
}

/** Ascending lists as one. */
function joined(lists: readonly Uint32Array[]): Uint32Array {
  if (lists.length === 1) return lists[0]!;
  const all = new Uint32Array(sumOf(lists, ({ length }) => length));
  lists.reduce((at, list) => (all.set(list, at), at + list.length), 0);
  return all.sort();
}

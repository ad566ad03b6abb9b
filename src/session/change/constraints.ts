import { findDuplicate, findOrphan, type Key } from "../../exec/change/keys.ts";
import { columnsOf, type Expr, literal, substitute } from "../../expr/expr.ts";
import { evaluate } from "../../expr/fold.ts";
import { callScalar, castTo, conditional, operandOf } from "../../lang/sql/bind/expressions/operand.ts";
import { Scope } from "../../lang/sql/bind/scope.ts";
import { expressionName } from "../../lang/sql/names/expression.ts";
import type { ForeignKey } from "../../lang/sql/statements/ast.ts";
import { bindKept, findColumn, namesIn, projection } from "../../lang/sql/statements/definition.ts";
import type { Plan } from "../../plan/plan.ts";
import { runOf } from "../../storage/table/runs.ts";
import type { Table } from "../../storage/table/table.ts";
import { readValue } from "../../storage/values.ts";
import { QueryError, type Span } from "../../types/diagnostic.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Catalog, TableEntry } from "../catalog.ts";
import { referencesTo } from "../define/entries.ts";
import type { Run } from "../run/run.ts";
import { scanOf } from "./rows.ts";

function violation(message: string, span: Span): QueryError {
  return new QueryError({ code: "constraint", message, span });
}

export function keyOf(table: TableEntry, columns: readonly string[]): Key {
  return columns.map((name) => findColumn(table, name));
}

/** Those of its constraints and of its unique indexes. */
export function uniqueKeys(catalog: Catalog, table: TableEntry): Key[] {
  const names = [
    ...table.definition.constraints.flatMap((each) =>
      each.kind === "primary" || each.kind === "unique" ? [each.columns] : [],
    ),
    ...catalog
      .indexesOf(table)
      .flatMap(({ unique, keys }) => (unique ? [keys.flatMap((key) => namesIn(key, table.name))] : [])),
  ];
  const keys = names.map((columns) => keyOf(table, columns));
  return [...new Map(keys.map((key) => [key.toSorted((x, y) => x - y).join(), key])).values()];
}

/** Such as `a = 1, b = x`. */
function describeKey(run: Run, table: Table, key: Key, rowId: number): string {
  const describe = (position: number): string => {
    const { name, type } = table.fields[position]!;
    return `${name} = ${formatValue(valueAt(run, table, position, rowId), type)}`;
  };
  return key.map(describe).join(", ");
}

function valueAt({ writer: { work } }: Run, table: Table, position: number, rowId: number): SqlValue {
  const run = runOf(table.contents.runs, rowId)!;
  const { layout, chunk, from } = table.slice(position, run);
  return readValue(work.heap, table.fields[position]!.type, layout, chunk, from + rowId - run.rowId);
}

/** Whether there is anything that `checkRows` or `checkReferences` could find wrong with rows of this version. */
export function constrainsRows({ definition }: TableEntry, table: Table): boolean {
  return definition.constraints.some((each) =>
    each.kind === "not-null" ? mayBeNull(table, each.columns[0]!) : each.kind === "check" || each.kind === "foreign",
  );
}

function mayBeNull(table: Table, column: string): boolean {
  return table.summary(table.fields.findIndex(({ name }) => name === column)).hasNulls!;
}

/** NOT NULL and CHECK, by a query for the first row that breaks one. */
export async function checkRows(run: Run, entry: TableEntry, rows: Table, span: Span): Promise<void> {
  const { name, definition } = entry;
  const { plan, columns } = scanOf(rows);
  const faults = definition.constraints.flatMap((constraint): { holds: Expr; message: string }[] => {
    if (constraint.kind === "check") {
      const condition = bindKept(constraint.condition, "CHECK", Scope.of(name, columns), run.bindContext, span);
      const holds = callScalar("not", [operandOf(castTo(condition, BOOLEAN))], span);
      return [{ holds, message: `A row of "${name}" would break CHECK (${expressionName(constraint.condition)}).` }];
    }
    const [column] = constraint.columns;
    if (constraint.kind !== "not-null" || !mayBeNull(rows, column!)) return [];
    const holds = callScalar("is_null", [operandOf(columns[findColumn(entry, column!)]!)], span);
    return [{ holds, message: `The column "${column}" of "${name}" cannot be NULL.` }];
  });
  if (faults.length === 0 || rows.rowCount === 0) return;
  const tests = faults.map(({ holds }) => holds);
  const predicate = conditional("or", [...tests, literal(false, BOOLEAN)], BOOLEAN, span);
  if (rows.rowCount === 1) {
    // One row is checked as constants are folded, which is quicker than to stage a pipeline.
    const { rowId } = rows.contents.runs[0]!;
    const read = columnsOf(predicate);
    const values = columns.flatMap(({ id, type }, i) =>
      read.has(id) ? [[id, literal(valueAt(run, rows, i, rowId), type)] as const] : [],
    );
    if (evaluate(substitute(predicate, new Map(values)), run.settings.TimeZone) !== true) return;
  }
  const query = projection(
    { plan: { kind: "filter", input: plan, predicate } },
    tests,
    tests.map(() => "broken"),
  );
  for await (const row of run.executor.values(query, 1))
    throw violation(faults[Math.max(0, row.indexOf(true))]!.message, span);
}

/** PRIMARY KEY and UNIQUE. Only the rows that have come since the last check take time. */
export async function checkKeys(run: Run, entry: TableEntry, span: Span): Promise<void> {
  for (const key of uniqueKeys(run.catalog, entry)) {
    const rowId = await findDuplicate(run.writer.work, entry.relation, key);
    if (rowId !== undefined)
      throw violation(
        `Two rows of "${entry.name}" would have the key ${describeKey(run, entry.relation, key, rowId)}.`,
        span,
      );
  }
}

/** `rows` have the foreign key's columns at `reference`. Gives one of its values that the parent lacks. */
async function findMissing(
  run: Run,
  child: TableEntry,
  key: ForeignKey,
  rows: Table,
  reference: Key,
): Promise<string | undefined> {
  const parent = run.catalog.at("table", { schema: child.schema, name: key.table.text }) as TableEntry;
  const referenced = keyOf(parent, key.referenced);
  // In the order of the parent's own key, so that the index of that serves.
  const own = uniqueKeys(run.catalog, parent).find(
    (each) => each.length === referenced.length && each.every((position) => referenced.includes(position)),
  )!;
  const ordered = own.map((position) => reference[referenced.indexOf(position)]!);
  const rowId = await findOrphan(run.writer.work, rows, ordered, parent.relation, own);
  return rowId === undefined ? undefined : describeKey(run, rows, reference, rowId);
}

/** The foreign keys of some of a table's rows. */
export async function checkReferences(run: Run, entry: TableEntry, rows: Table, span: Span): Promise<void> {
  for (const key of entry.definition.constraints) {
    if (key.kind !== "foreign" || rows.rowCount === 0) continue;
    const missing = await findMissing(run, entry, key, rows, keyOf(entry, key.columns));
    if (missing) throw violation(`The foreign key ${missing} of "${entry.name}" is not in "${key.table.text}".`, span);
  }
}

/** That no foreign key needs the rows that a table has lost. */
export async function checkUnreferenced(run: Run, entry: TableEntry, lost: Table, span: Span): Promise<void> {
  for (const { child, key } of referencesTo(run.catalog, entry)) {
    const [left, right] = [scanOf(child.relation), scanOf(lost)];
    const columns = keyOf(child, key.columns).map((position) => left.columns[position]!);
    const keys = keyOf(entry, key.referenced).map((position, i) => ({
      left: columns[i]!,
      right: right.columns[position]!,
    }));
    const plan: Plan = { kind: "join", type: "semi", left: left.plan, right: right.plan, keys };
    // Another row may have the key now.
    const suspects = await run.executor.load(
      child.name,
      run.planner.optimiseInner(projection({ plan }, columns, key.columns)),
      "inner",
    );
    const missing = await findMissing(run, child, key, suspects, [...columns.keys()]);
    if (missing)
      throw violation(`The foreign key ${missing} of "${child.name}" still refers to "${entry.name}".`, span);
  }
}

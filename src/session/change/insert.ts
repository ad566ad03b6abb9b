import { findClashes, type Key } from "../../exec/change/keys.ts";
import { extract } from "../../exec/change/versions.ts";
import type { Expression, Identifier, QueryNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { castTo } from "../../lang/sql/bind/expressions/operand.ts";
import { ROW_ID, type Source } from "../../lang/sql/bind/from.ts";
import { Scope, type ScopeEntry } from "../../lang/sql/bind/scope.ts";
import type { Assignment, Cell, InsertStatement, OnConflict } from "../../lang/sql/statements/ast.ts";
import { bindDefault, bindGenerated, positionOf, projection } from "../../lang/sql/statements/definition.ts";
import { relocate } from "../../lang/sql/syntax.ts";
import type { Query } from "../../plan/plan.ts";
import { spliceRows } from "../../storage/table/runs.ts";
import type { Table } from "../../storage/table/table.ts";
import { invalidQuery, type Span } from "../../types/diagnostic.ts";
import type { Change } from "./change.ts";
import { uniqueKeys } from "./constraints.ts";
import { givenRows, scanOf, withRows } from "./rows.ts";
import { updateRows } from "./update.ts";

const EXCLUDED = "excluded";

/** The positions of the listed columns, or of all that can be given a value. */
export function targetsOf({ entry }: Change, listed: readonly Identifier[] | undefined): number[] {
  const { columns } = entry.definition;
  if (!listed) return [...columns.keys()].filter((position) => !columns[position]!.generated);
  const positions = new Set<number>();
  for (const column of listed) {
    const position = positionOf(entry, column);
    if (positions.has(position)) throw invalidQuery(`"${column.text}" is listed twice.`, column.span);
    if (columns[position]!.generated)
      throw invalidQuery(`The generated column "${column.text}" cannot be given a value.`, column.span);
    positions.add(position);
  }
  return [...positions];
}

export function checkWidth(values: number, targets: readonly number[], span: Span): void {
  if (values !== targets.length) throw invalidQuery(`There are ${values} values for ${targets.length} columns.`, span);
}

/** What a cell for the column at `position` stands for. */
export function valueOf({ entry, statement: { span } }: Change, cell: Cell | undefined, position: number): Expression {
  if (cell) return cell;
  const value = entry.definition.columns[position]!.default;
  return value ? relocate(value, span) : { kind: "keyword", value: null, span };
}

/** The rows of a query for the columns at `targets`, as whole rows of the table. */
export function completed(
  { entry, run, statement: { span } }: Change,
  query: Query,
  targets: readonly number[],
): Query {
  const { columns } = entry.definition;
  const names = columns.map(({ name }) => name);
  const given = new Map(targets.map((position, i) => [position, query.columns[i]!]));
  const values = columns.map((column, position) =>
    given.has(position) ? castTo(given.get(position)!, column.type, span) : bindDefault(column, run.bindContext, span),
  );
  const isWhole = values.every((value, position) => value === query.columns[position]);
  const rows = isWhole && query.plan.kind === "values" ? query : projection(query, values, names);
  if (!columns.some(({ generated }) => generated)) return rows;
  return projection(
    rows,
    bindGenerated(entry.name, columns, (position) => rows.columns[position]!, run.bindContext, span),
    names,
  );
}

async function bindRows(change: Change, statement: InsertStatement): Promise<{ query: Query; targets: number[] }> {
  const { columns: listed, source, commonTables, span } = statement;
  const bind = (body: QueryNode["body"]): Promise<Query> =>
    bindQuery({ kind: "query", commonTables, body, span }, change.run.bindContext);
  if (source.kind === "query") {
    const query = await bind(source);
    const targets = targetsOf(
      change,
      listed === "by name" ? query.columns.map(({ name }) => ({ text: name, span })) : listed,
    );
    checkWidth(query.columns.length, targets, source.span);
    return { query: completed(change, query, targets), targets };
  }
  const targets = targetsOf(change, listed as Identifier[] | undefined);
  const all = targetsOf(change, undefined);
  const places = all.map((position) => targets.indexOf(position));
  const defaults = all.map((position) => valueOf(change, null, position));
  const rows = source.rows.map((row) => {
    checkWidth(row.length, targets, row[0]?.span ?? span);
    return places.map((place, i) => row[place] ?? defaults[i]!);
  });
  const types = all.map((position) => change.entry.definition.columns[position]!.type);
  return { query: completed(change, await bind({ kind: "values", rows, types, span }), all), targets };
}

export async function insert(change: Change, statement: InsertStatement): Promise<void> {
  const { onConflict } = statement;
  const { query, targets } = await bindRows(change, statement);
  if (onConflict) await upsert(change, query, targets, onConflict);
  else await change.inserted(await change.appended(query));
}

function conflictKeys({ run, entry }: Change, { key: named, set, span }: OnConflict): Key[] {
  const keys = uniqueKeys(run.catalog, entry);
  if (keys.length === 0)
    throw invalidQuery(`"${entry.name}" has no PRIMARY KEY or UNIQUE constraint to conflict with.`, span);
  if (named.length === 0 && keys.length > 1 && set !== "nothing")
    throw invalidQuery(`"${entry.name}" has several keys.`, span, "Name one, as in ON CONFLICT (id) DO UPDATE.");
  if (named.length === 0) return keys;
  const positions = new Set(named.map((column) => positionOf(entry, column)));
  const key = keys.find((each) => each.length === positions.size && each.every((position) => positions.has(position)));
  if (!key) throw invalidQuery(`These columns are not a PRIMARY KEY or UNIQUE constraint of "${entry.name}".`, span);
  return [key];
}

/** All rows are appended, and those whose key is taken are deleted again. Of new rows with one key, the first counts. */
async function upsert(change: Change, query: Query, targets: readonly number[], onConflict: OnConflict): Promise<void> {
  const { run, entry, table: before } = change;
  const { set, where, span } = onConflict;
  const keys = conflictKeys(change, onConflict);
  const proposed = await change.appended(query);
  let kept = proposed;
  const pairs: [existing: number[], excluded: number[]] = [[], []];
  for (const key of keys) {
    const { rowIds, earlier } = await findClashes(run.writer.work, before, kept, key);
    kept = kept.with({ runs: spliceRows(kept.contents.runs, Uint32Array.from(rowIds)) });
    earlier.forEach((rowId, i) => {
      if (rowId >= before.contents.nextRowId) return;
      pairs[0].push(rowId);
      pairs[1].push(rowIds[i]!);
    });
  }
  await change.inserted(kept);
  if (set === "nothing") return;

  const replacement = (position: number): Assignment => {
    const { name } = entry.definition.columns[position]!;
    return { column: { text: name, span }, value: { kind: "name", parts: [EXCLUDED, name], span } };
  };
  const assignments =
    set === "replace" ? targets.filter((position) => !keys[0]!.includes(position)).map(replacement) : set;
  if (assignments.length === 0) return;
  const [existing, excluded] = pairs.map((rowIds) => Uint32Array.from(rowIds)) as [Uint32Array, Uint32Array];
  const [left, right] = [
    await extract(run.writer.work, before, existing),
    await extract(run.writer.work, proposed, excluded),
  ];
  const context = withRows(run.bindContext, () => sideBySide(change.alias, left, right));
  await updateRows(change, assignments, { from: givenRows(span), where, context }, existing);
}

/** Each row of the table with the row that was to be inserted in its place. */
function sideBySide(alias: string, existing: Table, excluded: Table): Source {
  const both = existing.with({
    fields: [...existing.fields, ...excluded.fields],
    columns: [...existing.contents.columns, ...excluded.contents.columns],
  });
  const { plan, columns } = scanOf(both.withRowIds(ROW_ID));
  const { length } = existing.fields;
  const entries = columns.map((column, i): ScopeEntry =>
    i >= length && i < 2 * length ? { table: EXCLUDED, column, visibility: "qualified" } : { table: alias, column },
  );
  return { plan, scope: new Scope(entries) };
}

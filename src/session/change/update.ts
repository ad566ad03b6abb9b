import type { Expression, SelectItem, TableNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { castTo } from "../../lang/sql/bind/expressions/operand.ts";
import { ROW_ID } from "../../lang/sql/bind/from.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { Assignment, DeleteStatement, UpdateStatement } from "../../lang/sql/statements/ast.ts";
import {
  bindDefault,
  bindGenerated,
  positionOf,
  projection,
  rejectAggregates,
} from "../../lang/sql/statements/definition.ts";
import type { Query } from "../../plan/plan.ts";
import { invalidQuery } from "../../types/diagnostic.ts";
import type { Change } from "./change.ts";
import { selectNode } from "./rows.ts";

/** The rows that a statement or one of its clauses is about, and what they are joined with. */
export interface Rows {
  readonly from: TableNode;
  readonly where: Expression | undefined;
  readonly context?: BindContext;
}

/** The table, with its row ids, beside another if there is one. */
export function targetWith({ statement }: Change, other: TableNode | undefined): TableNode {
  const left: TableNode = { ...statement.table, form: "qualified", hasRowId: true };
  if (!other) return left;
  return { kind: "join", type: "inner", left, right: other, constraint: { kind: "cross" }, span: other.span };
}

export function selectFrom(
  change: Change,
  values: readonly Expression[],
  { from, where, context }: Rows,
): Promise<Query> {
  const { commonTables, span } = change.statement;
  // No name in the statement can be taken for one of these aliases.
  const items = values.map((expression, i): SelectItem => ({ kind: "expression", expression, alias: `#${i + 1}` }));
  return bindQuery(selectNode({ items, from, where, span }, commonTables), context ?? change.run.bindContext);
}

function columnOf({ alias, statement }: Change, name: string): Expression {
  return { kind: "name", parts: [alias, name], span: statement.table.span };
}

/** `rowIds` is as for `Change.update`. */
export async function updateRows(
  change: Change,
  set: readonly Assignment[],
  rows: Rows,
  rowIds?: Uint32Array,
): Promise<void> {
  const { entry, statement, run } = change;
  const { columns } = entry.definition;
  rejectAggregates(set, "SET");
  const assigned = new Map<number, Expression | null>();
  for (const { column, value } of set) {
    const position = positionOf(entry, column);
    if (assigned.has(position)) throw invalidQuery(`"${column.text}" is set twice.`, column.span);
    if (columns[position]!.generated)
      throw invalidQuery(`The generated column "${column.text}" cannot be set.`, column.span);
    assigned.set(position, value);
  }
  const generated = [...columns.keys()].filter((position) => columns[position]!.generated);
  const positions = [...assigned.keys(), ...generated];
  const read = generated.length > 0 ? [...columns.keys()] : positions;
  const written = read.map((position) => assigned.get(position) ?? columnOf(change, columns[position]!.name));
  const selected = await selectFrom(change, [columnOf(change, ROW_ID), ...written], rows);

  const names = ["rowid", ...read.map((position) => columns[position]!.name)];
  const values = read.map((position, i) =>
    assigned.get(position) === null
      ? bindDefault(columns[position]!, run.bindContext, statement.span)
      : castTo(selected.columns[i + 1]!, columns[position]!.type, written[i]!.span),
  );
  const query = projection(selected, [selected.columns[0]!, ...values], names);
  if (generated.length === 0) return change.update(query, positions, rowIds);
  const all = bindGenerated(
    entry.name,
    columns,
    (position) => query.columns[position + 1]!,
    run.bindContext,
    statement.span,
  );
  const exprs = [query.columns[0]!, ...positions.map((position) => all[position]!)];
  return change.update(
    projection(query, exprs, ["rowid", ...positions.map((position) => names[position + 1]!)]),
    positions,
    rowIds,
  );
}

export async function deleteRows(change: Change, rows: Rows): Promise<void> {
  await change.delete(await selectFrom(change, [columnOf(change, ROW_ID)], rows));
}

export function update(change: Change, { set, from, where }: UpdateStatement): Promise<void> {
  return updateRows(change, set, { from: targetWith(change, from), where });
}

export async function deleteFrom(change: Change, { from, where }: DeleteStatement): Promise<void> {
  if (from || where || !change.truncate()) await deleteRows(change, { from: targetWith(change, from), where });
}

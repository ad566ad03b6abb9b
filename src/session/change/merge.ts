import type { Expression, Identifier, TableNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { Source } from "../../lang/sql/bind/from.ts";
import { sameName, Scope } from "../../lang/sql/bind/scope.ts";
import { call, cast, operator, selectAllFrom } from "../../lang/sql/nodes.ts";
import { simpleType } from "../../lang/sql/parse/type.ts";
import type { MergeAction, MergeClause, MergeStatement } from "../../lang/sql/statements/ast.ts";
import { invalidQuery, QueryError, type Span } from "../../types/diagnostic.ts";
import type { Change } from "./change.ts";
import { checkWidth, completed, targetsOf, valueOf } from "./insert.ts";
import { givenRows, scanOf, withRows } from "./rows.ts";
import { deleteRows, type Rows, selectFrom, targetWith, updateRows } from "./update.ts";

/** A source's column, and how to name it. */
interface SourceColumn {
  readonly name: Identifier;
  readonly value: Expression;
}

/** The source is loaded once. Each clause is then an UPDATE, DELETE or INSERT of the rows that the earlier ones leave. */
export async function merge(change: Change, statement: MergeStatement): Promise<void> {
  const { run, alias } = change;
  const { source: node, on, clauses, commonTables, span } = statement;
  const name = node.alias?.text ?? ("name" in node ? node.name : "unnamed_subquery");
  const query = await bindQuery({ ...selectAllFrom(node), commonTables }, run.bindContext);
  const loaded = await run.executor.load(name, run.planner.optimise(query));
  const shared = "kind" in on ? [] : on;
  const columnOf = (table: string, column: string): Expression => ({ kind: "name", parts: [table, column], span });
  const columns = loaded.fields.map((field) => ({
    name: { text: field.name, span },
    value: columnOf(name, field.name),
  }));
  const equalities = shared.map(({ text }) => operator("=", [columnOf(alias, text), columnOf(name, text)], span));
  const constraint = { kind: "on", condition: "kind" in on ? on : allOf(equalities, span)! } as const;
  const [target, source] = [targetWith(change, undefined), givenRows(span)];

  const rowsFor = (which: MergeClause["rows"], where: Expression | undefined): Rows => {
    const sourceRows = (): Source => {
      const rows = scanOf(loaded);
      // Beside the target, a bare column of USING is the target's.
      const isHidden = (column: string): boolean =>
        which === "matched" && shared.some(({ text }) => sameName(text, column));
      const entries = rows.columns.map((column) => ({
        table: name,
        column,
        ...(isHidden(column.name) && { visibility: "qualified" as const }),
      }));
      return { plan: rows.plan, scope: new Scope(entries) };
    };
    const [left, right] = which === "source" ? [source, target] : [target, source];
    const from: TableNode = {
      kind: "join",
      type: which === "matched" ? "inner" : "anti",
      left,
      right,
      constraint,
      span,
    };
    return { from, where, context: withRows(run.bindContext, sourceRows) };
  };

  for (const [i, clause] of clauses.entries()) {
    const earlier = clauses.slice(0, i).filter(({ rows }) => rows === clause.rows);
    if (earlier.some(({ condition }) => !condition))
      throw invalidQuery("This clause comes after one without a condition, so it can have no rows.", clause.span);
    const passed = earlier.map(({ condition }) => isNotTrue(condition!));
    const where = allOf(clause.condition ? [...passed, clause.condition] : passed, span);
    await act(change, clause, rowsFor(clause.rows, where), columns);
  }
}

function allOf(terms: readonly Expression[], span: Span): Expression | undefined {
  return terms.length > 1 ? operator("AND", terms, span) : terms[0];
}

function isNotTrue(condition: Expression): Expression {
  const { span } = condition;
  const terms = [operator("NOT", [condition], span), { kind: "keyword", value: true, span } as const];
  return call("coalesce", terms, span);
}

async function act(change: Change, clause: MergeClause, rows: Rows, source: readonly SourceColumn[]): Promise<void> {
  const { action, span } = clause;
  const needs =
    action.kind === "insert" ? "source" : action.kind === "update" || action.kind === "delete" ? "target" : "";
  if ((needs === "source" && clause.rows !== "source") || (needs === "target" && clause.rows === "source"))
    throw invalidQuery(`${action.kind.toUpperCase()} cannot be done with the rows of this clause.`, span);
  const wholeSource = (byName = false): number[] => {
    const targets = targetsOf(change, byName ? source.map(({ name }) => name) : undefined);
    checkWidth(source.length, targets, span);
    return targets;
  };
  switch (action.kind) {
    case "update": {
      const { columns } = change.entry.definition;
      const set =
        action.set ??
        wholeSource(action.byName).map((position, i) => ({
          column: { text: columns[position]!.name, span },
          value: source[i]!.value,
        }));
      return updateRows(change, set, rows);
    }
    case "insert": {
      const targets = action.values ? targetsOf(change, action.columns) : wholeSource(action.byName);
      const cells = action.values ?? source.map(({ value }) => value);
      checkWidth(cells.length, targets, span);
      const values = cells.map((cell, i) => valueOf(change, cell, targets[i]!));
      const query = await selectFrom(change, [...values, { kind: "keyword", value: true, span }], rows);
      return change.inserted(await change.appended(completed(change, query, targets)));
    }
    case "delete":
      return deleteRows(change, rows);
    case "error":
      return raise(change, action, rows, span);
    case "nothing":
  }
}

async function raise(
  change: Change,
  { message }: Extract<MergeAction, { kind: "error" }>,
  rows: Rows,
  span: Span,
): Promise<void> {
  const written: Expression = message ?? { kind: "keyword", value: null, span };
  const query = await selectFrom(change, [cast(written, simpleType("VARCHAR"), span)], rows);
  for await (const [text] of change.run.executor.values(query, 1))
    throw new QueryError({
      code: "constraint",
      message: `MERGE met a row for ERROR${text === null ? "." : `: ${text as string}`}`,
      span,
    });
}

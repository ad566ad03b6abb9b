import { type ColumnRef, type Expr, literal, newColumn, substitute } from "../../../expr/expr.ts";
import { isAggregateName } from "../../../functions/resolve.ts";
import type { Query } from "../../../plan/plan.ts";
import { invalidQuery, QueryError, type Span } from "../../../types/diagnostic.ts";
import { didYouMean } from "../../../types/names/nearest-name.ts";
import type { Field, SqlType } from "../../../types/sql-type.ts";
import type { Expression, Identifier } from "../ast.ts";
import { newEnvironment } from "../bind/environment.ts";
import { bindExpression } from "../bind/expressions/expression.ts";
import { castTo } from "../bind/expressions/operand.ts";
import { sameName, Scope } from "../bind/scope.ts";
import type { BindContext } from "../context.ts";
import { expressionsIn, relocate } from "../syntax.ts";
import type { ColumnDefinition, Constraint } from "./ast.ts";

export type TableColumn = ColumnDefinition & Field;

/** Its foreign keys name their tables in full, and its primary key's columns are also listed as NOT NULL. */
export interface TableDefinition {
  readonly columns: readonly TableColumn[];
  readonly constraints: readonly Constraint[];
}

/** A table as the binder of its expressions needs it. */
export interface DefinedTable {
  readonly name: string;
  readonly definition: TableDefinition;
}

export function findColumn({ definition }: DefinedTable, name: string): number {
  return definition.columns.findIndex((column) => sameName(column.name, name));
}

export function positionOf(table: DefinedTable, { text, span }: Identifier): number {
  const position = findColumn(table, text);
  if (position >= 0) return position;
  const hint = didYouMean(
    text,
    table.definition.columns.map(({ name }) => name),
  );
  throw new QueryError({
    code: "unknown-column",
    message: `"${table.name}" has no column named "${text}".`,
    span,
    hint,
  });
}

export function hasConstraint({ constraints }: TableDefinition, kind: Constraint["kind"], column: string): boolean {
  return constraints.some((each) => each.kind === kind && columnsIn(each).some((name) => sameName(name, column)));
}

/** Which part of a name in a table's own expression is the column, as in `x`, `t.x` or `x.field`. */
export function columnPart(parts: readonly string[], table: string): number {
  return parts.length > 1 && sameName(parts[0], table) ? 1 : 0;
}

export function namesIn(expression: Expression | undefined, table = ""): string[] {
  return [...expressionsIn(expression)].flatMap((node) =>
    node.kind === "name" ? node.parts[columnPart(node.parts, table)]! : [],
  );
}

export function columnsIn(constraint: Constraint): readonly string[] {
  return constraint.kind === "check" ? [...new Set(namesIn(constraint.condition))] : constraint.columns;
}

/** For the expressions that a statement computes of each row by itself. */
export function rejectAggregates(syntax: unknown, place: string): void {
  for (const node of expressionsIn(syntax, ({ kind }) => kind !== "subquery"))
    if (node.kind === "call" && (node.over || isAggregateName(node.name) || node.name === "unnest"))
      throw invalidQuery(`An aggregate, a window function or UNNEST is not allowed in ${place}.`, node.span);
}

/** Binds an expression that a table keeps. Its spans are of the text that created the table, so it takes `span`. */
export function bindKept(
  expression: Expression,
  place: string,
  scope: Scope,
  context: BindContext,
  span: Span | undefined,
): Expr {
  const node = span ? relocate(expression, span) : expression;
  for (const { kind, span: at } of expressionsIn(node))
    if (kind === "subquery" || kind === "parameter") throw invalidQuery(`A ${kind} is not allowed in ${place}.`, at);
  return bindExpression(node, { name: place, environment: newEnvironment(context), scope }).expr;
}

export function bindDefault({ default: value, type }: TableColumn, context: BindContext, span?: Span): Expr {
  return value ? castTo(bindKept(value, "DEFAULT", new Scope(), context, span), type) : literal(null, type);
}

/** The value of every column, given those of the columns that are not generated. It infers the types that are missing. */
export function bindGenerated(
  table: string,
  columns: readonly ColumnDefinition[],
  given: (position: number) => Expr,
  context: BindContext,
  span?: Span,
): Expr[] {
  const values = new Map<number, Expr | undefined>();
  const valueOf = (position: number): Expr => {
    const { name, type, generated } = columns[position]!;
    if (!generated) return given(position);
    if (values.has(position) && !values.get(position))
      throw invalidQuery(`The generated column "${name}" is defined in terms of itself.`, span ?? generated.span);
    if (!values.has(position)) values.set(position, undefined).set(position, generate(generated, type));
    return values.get(position)!;
  };
  const generate = (expression: Expression, type: SqlType | undefined): Expr => {
    const named = namesIn(expression, table);
    const inputs = columns.flatMap(({ name }, position) => {
      if (!named.some((each) => sameName(each, name))) return [];
      const value = valueOf(position);
      return { column: newColumn(name, value.type), value };
    });
    const scope = Scope.of(
      table,
      inputs.map(({ column }) => column),
    );
    const bound = bindKept(expression, "a generated column", scope, context, span);
    const expr = substitute(bound, new Map(inputs.map(({ column, value }) => [column.id, value])));
    return type ? castTo(expr, type) : expr;
  };
  return columns.map((_, position) => valueOf(position));
}

/** A query of the given expressions over the rows of another. */
export function projection({ plan }: Pick<Query, "plan">, exprs: readonly Expr[], names: readonly string[]): Query {
  const columns: ColumnRef[] = exprs.map(({ type }, i) => newColumn(names[i]!, type));
  const bindings = exprs.map((expr, i) => ({ column: columns[i]!, expr }));
  return { plan: { kind: "project", input: plan, bindings }, columns };
}

import { type ColumnId, literal, newColumn } from "../../../expr/expr.ts";
import type { Plan, Query } from "../../../plan/plan.ts";
import { inputsOf } from "../../../plan/plan.ts";
import { typeName, VARCHAR } from "../../../types/sql-type.ts";
import type { DescribeNode } from "../ast.ts";
import type { BindContext } from "../context.ts";
import { expressionName } from "../names/expression.ts";
import { hasConstraint } from "../statements/definition.ts";
import { bindQueryIn } from "./binder.ts";
import type { Environment } from "./environment.ts";

const COLUMNS = ["column_name", "column_type", "null", "key", "default", "extra"];

/** Whether it can be NULL, its key and its default. */
type Traits = readonly [string, string | null, string | null];

export async function bindDescribe({ query, span }: DescribeNode, environment: Environment): Promise<Query> {
  const described = await bindQueryIn(query, environment);
  const columns = COLUMNS.map((name) => newColumn(name, VARCHAR));
  const rows = described.columns.map(({ id, name, type }) => {
    const traits = traitsOf(described.plan, id, environment.context) ?? ["YES", null, null];
    return [name, typeName(type), ...traits, null].map((value) => literal(value, VARCHAR));
  });
  return { plan: { kind: "values", columns, rows, span }, columns };
}

/** Of the table's column that a query's column merely passes on. */
function traitsOf(plan: Plan, id: ColumnId, context: BindContext): Traits | undefined {
  if (plan.kind === "project") {
    const expr = plan.bindings.find(({ column }) => column.id === id)?.expr;
    return expr?.kind === "column" ? traitsOf(plan.input, expr.id, context) : undefined;
  }
  if (plan.kind !== "scan")
    return inputsOf(plan).reduce<Traits | undefined>(
      (found, input) => found ?? traitsOf(input, id, context),
      undefined,
    );
  const table = plan.origin.kind === "table" ? context.lookup(plan.origin.name) : undefined;
  const definition = table?.kind === "table" ? table.definition : undefined;
  const column = definition?.columns[plan.columns.find((each) => each.column.id === id)?.position ?? -1];
  if (!definition || !column) return undefined;
  const has = (kind: "primary" | "unique" | "not-null"): boolean => hasConstraint(definition, kind, column.name);
  return [
    has("not-null") ? "NO" : "YES",
    has("primary") ? "PRI" : has("unique") ? "UNI" : null,
    column.default ? expressionName(column.default) : null,
  ];
}

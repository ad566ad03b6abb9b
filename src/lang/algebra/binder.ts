import { type ColumnRef, type Expr, newColumn } from "../../expr/expr.ts";
import type { Binding, Plan, Query } from "../../plan/plan.ts";
import { passOn } from "../../plan/rewrite.ts";
import { invalidQuery, QueryError, type Span } from "../../types/diagnostic.ts";
import { Aggregation } from "../sql/bind/aggregation.ts";
import { bindCondition, type Clause } from "../sql/bind/expressions/expression.ts";
import { bindFrom, type Source } from "../sql/bind/from.ts";
import { bindLimit } from "../sql/bind/limit.ts";
import { nullsComeFirst } from "../sql/bind/order.ts";
import { projectAndSort } from "../sql/bind/select.ts";
import type { BindContext } from "../sql/context.ts";
import { type Environment, newEnvironment } from "../sql/bind/environment.ts";
import { indexByName, Scope, type ScopeEntry } from "../sql/bind/scope.ts";
import { bindItem } from "../sql/bind/select-list.ts";
import type { Flow, Item } from "./ast.ts";
import { parseAlgebra } from "./parser.ts";
import { CONSTRUCTORS, FORMS } from "./definitions.ts";

const OWN_FUNCTIONS = [...CONSTRUCTORS, ...FORMS].map(({ name }) => name);

type FlowOf<Kind> = Extract<Flow, { kind: Kind }>;

/** A column of an operator's result, and how it is computed. */
type Output = ScopeEntry & Binding;

export async function bindAlgebra(text: string, context: BindContext): Promise<Query> {
  const flow = parseAlgebra(text);
  const { plan, scope } = await bindFlow(flow, newEnvironment(context));
  const outputs = scope.expand().map(({ column }) => ({ name: column.name, expr: column, aliased: false }));
  if (outputs.length === 0) throw invalidQuery("The result has no columns.", flow.span);
  return projectAndSort({ input: plan, outputs, keys: [] }, flow.span);
}

async function bindFlow(flow: Flow, environment: Environment): Promise<Source> {
  const { plan, scope } = await bindOperation(flow, environment);
  environment.budget.spend("terms", flow.span, scope.entries.length);
  if (flow.alias === undefined) return { plan, scope };
  return { plan, scope: new Scope(scope.entries.map((entry) => ({ ...entry, table: flow.alias }))) };
}

async function bindOperation(flow: Flow, environment: Environment): Promise<Source> {
  if (flow.kind === "table") return bindFrom(flow.source, environment);
  const { plan: input, scope } = await bindFlow(flow.input, environment);
  const aliases = indexByName(flow.definitions, ({ name }) => name);
  const clause: Clause = { name: flow.operator, environment, scope, aliases, otherFunctions: OWN_FUNCTIONS };
  switch (flow.kind) {
    case "select": {
      const predicate = bindCondition(flow.condition, clause);
      return { plan: { kind: "filter", input, predicate, span: flow.condition.span }, scope };
    }
    case "project":
      return bindProject(flow, input, clause);
    case "aggregate":
      return bindAggregate(flow, input, clause);
    case "join":
      environment.budget.spend("joins", flow.span);
      return bindJoin(flow, input, await bindFlow(flow.other, environment), clause);
    case "order":
      return { plan: await bindLimit(bindSort(flow, input, clause), flow, environment), scope };
  }
}

/** A column that is merely named keeps the table that qualifies it. */
function bindOutput(item: Item, clause: Clause, lift = (expr: Expr): Expr => expr): Output {
  const { expression, alias, position } = item;
  const { name, expr } = bindItem(item, { ...clause, position });
  const named = alias === undefined && expression.kind === "name" ? clause.scope.find(expression) : undefined;
  const lifted = lift(expr);
  const column = lifted.kind === "column" ? { ...lifted, name } : newColumn(name, expr.type);
  return { table: named?.table, column, expr: lifted };
}

function passThrough(entry: ScopeEntry): Output {
  return { ...entry, ...passOn(entry.column) };
}

/** A column that is output under several names is computed once. */
function projection(input: Plan, outputs: readonly Output[], span: Span): Source {
  const bindings = new Map(outputs.map(({ column, expr }) => [column.id, { column, expr }]));
  return { plan: { kind: "project", input, bindings: [...bindings.values()], span }, scope: new Scope(outputs) };
}

function bindProject({ items, only, span }: FlowOf<"project">, input: Plan, clause: Clause): Source {
  const outputs = only ? [] : clause.scope.expand().map(passThrough);
  const places = indexByName([...outputs.keys()], (i) => outputs[i]!.column.name);
  for (const item of items) {
    const output = bindOutput(item, clause);
    const name = output.column.name.toLowerCase();
    const [place = outputs.length, ...others] = places.get(name) ?? [];
    const isKept = item.alias === undefined && item.expression.kind === "name" && place < outputs.length;
    if (isKept) continue;
    if (others.length > 0) throw ambiguousTarget(output.column.name, item.expression.span);
    outputs[place] = output;
    if (!only) places.set(name, [place]);
  }
  return projection(input, outputs, span);
}

function ambiguousTarget(name: string, span: Span): QueryError {
  const message = `Several columns are named "${name}", so it is not clear which to replace.`;
  return new QueryError({ code: "ambiguous", message, span, hint: "Choose another name." });
}

function bindAggregate({ keys, aggregates, method, span }: FlowOf<"aggregate">, input: Plan, clause: Clause): Source {
  const aggregation = new Aggregation();
  const ungrouped = ({ name, span }: ColumnRef): never => {
    throw invalidQuery(`The column "${name}" must be a key of ${clause.name} or inside an aggregate.`, span);
  };
  const inKeys: Clause = { ...clause, name: `the keys of ${clause.name}` };
  const outputs = [
    ...keys.map((item) => bindOutput(item, inKeys, (expr) => aggregation.addGroup(expr))),
    ...aggregates.map((item) =>
      bindOutput(item, { ...clause, aggregation }, (expr) => aggregation.lift(expr, ungrouped)),
    ),
  ];
  return projection({ ...aggregation.plan(input, span), method }, outputs, span);
}

function bindJoin(
  { condition, columns, type, span }: FlowOf<"join">,
  left: Plan,
  right: Source,
  clause: Clause,
): Source {
  const leftEntries = clause.scope.entries;
  const scope = new Scope([...leftEntries, ...right.scope.entries]);
  const bound = condition && bindCondition(condition, { ...clause, scope });
  const plan: Plan = { kind: "join", type, left, right: right.plan, keys: [], condition: bound, span };
  if (!columns) return { plan, scope };

  // In the list, a name that both sides have means the second one's column.
  const shadowed = leftEntries.map((entry): ScopeEntry =>
    right.scope.matches({ parts: [entry.column.name] }).length > 0 ? { ...entry, visibility: "qualified" } : entry,
  );
  const inList: Clause = { ...clause, scope: new Scope([...shadowed, ...right.scope.entries]) };
  const leftKeys = new Set(leftEntries.map(({ column }) => `${column.id} ${column.name}`));
  const fetched = columns
    .map((item) => bindOutput(item, inList))
    .filter(({ column }) => !leftKeys.has(`${column.id} ${column.name}`));
  return projection(plan, [...clause.scope.expand().map(passThrough), ...fetched], span);
}

function bindSort({ keys, span }: FlowOf<"order">, input: Plan, clause: Clause): Plan {
  if (keys.length === 0) return input;
  const { settings } = clause.environment.context;
  const columns = clause.scope.expand().map(passThrough);
  // A sort's keys are columns of its input.
  const sortKeys = keys.map(({ expression, descending, nullsFirst = nullsComeFirst(settings, descending) }) => {
    const output = bindOutput({ expression, alias: undefined, position: Infinity }, clause);
    columns.push(output);
    return { expr: output.column, descending, nullsFirst, span: expression.span };
  });
  return { kind: "sort", input: projection(input, columns, span).plan, keys: sortKeys, span };
}

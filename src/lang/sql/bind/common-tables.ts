import { newColumn } from "../../../expr/expr.ts";
import { type Plan, type Query, type SharedTable } from "../../../plan/plan.ts";
import { passOn } from "../../../plan/rewrite.ts";
import { inlineOnlyRead, readersOf, readShared } from "../../../plan/shared.ts";
import { invalidQuery, type Span } from "../../../types/diagnostic.ts";
import type { CommonTable, QueryNode } from "../ast.ts";
import { bindQueryIn } from "./binder.ts";
import type { Environment } from "./environment.ts";
import { renamed, sameName } from "./scope.ts";
import { castToColumns } from "./set-operation.ts";

/** A name that WITH has defined, linked to those defined before it. */
export interface CommonTableLink {
  readonly name: string;
  readonly earlier: CommonTableLink | undefined;
  read(span: Span, reader: Environment): Promise<Query>;
}

/** A WITH query. It is bound when it is first read, so one that nothing reads may be wrong, as in DuckDB. */
class CommonTableDefinition implements CommonTableLink {
  readonly name: string;
  readonly earlier: CommonTableLink | undefined;
  private readonly node: CommonTable;
  private readonly environment: Environment;
  private readonly table: SharedTable;
  private bound: Query | undefined;

  constructor(node: CommonTable, environment: Environment) {
    this.name = node.name.text;
    this.earlier = environment.commonTables;
    [this.node, this.environment, this.table] = [node, environment, { name: this.name }];
  }

  async read(span: Span, { queryDepth }: Environment): Promise<Query> {
    const environment = { ...this.environment, queryDepth };
    if (this.node.materialized === false) return bindDefinition(this.node, environment);
    if (this.bound) return readShared(this.table, this.bound, span);
    this.bound = await bindDefinition(this.node, environment);
    // The first reader keeps the definition's columns, so that the definition can take its place.
    return readShared(this.table, this.bound, span, this.bound.columns);
  }

  around(input: Plan): Plan {
    if (!this.bound) return input;
    const { materialized = false, name } = this.node;
    const [table, definition] = [this.table, this.bound.plan];
    const plan: Plan = { kind: "with", table, definition, input, isDemanded: materialized, span: name.span };
    return inlineOnlyRead(plan) ?? plan;
  }
}

/** Binds something in the scope of a WITH clause, and puts the definitions that it reads above its plan. */
export async function bindWith<Bound extends { readonly plan: Plan }>(
  nodes: readonly CommonTable[] = [],
  outer: Environment,
  bind: (environment: Environment) => Promise<Bound>,
): Promise<Bound> {
  const definitions = new Map<string, CommonTableDefinition>();
  let environment = outer;
  for (const node of nodes) {
    const { text, span } = node.name;
    if (definitions.has(text.toLowerCase())) throw invalidQuery(`WITH defines "${text}" twice.`, span);
    const definition = new CommonTableDefinition(node, environment);
    definitions.set(text.toLowerCase(), definition);
    environment = { ...environment, commonTables: definition };
  }
  const bound = await bind(environment);
  return { ...bound, plan: [...definitions.values()].reduceRight((plan, each) => each.around(plan), bound.plan) };
}

/** A part of a statement, made fit to run by itself. */
export function withDefinitions(query: Query, { commonTables }: Environment): Query {
  let { plan } = query;
  for (let link = commonTables; link; link = link.earlier)
    if (link instanceof CommonTableDefinition) plan = link.around(plan);
  return { ...query, plan };
}

export function findCommonTable(name: string, { commonTables }: Environment): CommonTableLink | undefined {
  let link = commonTables;
  while (link && !sameName(link.name, name)) link = link.earlier;
  return link;
}

async function bindDefinition(node: CommonTable, environment: Environment): Promise<Query> {
  const recursion = node.recursive ? await bindRecursion(node, environment) : undefined;
  const { plan, columns } = recursion ?? (await bindQueryIn(node.query, environment));
  return { plan, columns: renamed(columns, node.name.columns) };
}

/** Undefined unless the query is a UNION. Its first operands decide the types, even if the last does not read the table. */
async function bindRecursion({ name, query }: CommonTable, outer: Environment): Promise<Query | undefined> {
  const { body, span } = query;
  if (body.kind !== "union") return undefined;
  if (body.byName) throw invalidQuery("A recursive WITH query cannot use UNION BY NAME.", span);
  if (query.orderBy ?? query.limit ?? query.offset) {
    throw invalidQuery("A recursive WITH query cannot have ORDER BY, LIMIT or OFFSET.", span);
  }
  const asQuery = (part: QueryNode["body"]): QueryNode => ({ kind: "query", body: part, span: part.span });
  const [first, last] = [body.inputs.slice(0, -1), body.inputs.at(-1)!];
  const table: SharedTable = { name: name.text };

  return bindWith(query.commonTables, outer, async (environment): Promise<Query> => {
    const anchor = await bindQueryIn(asQuery(first.length > 1 ? { ...body, inputs: first } : first[0]!), environment);
    const columns = renamed(anchor.columns, name.columns).map((column) => newColumn(column.name, column.type));
    const start = castToColumns(anchor, columns, span);
    const read = async (at: Span): Promise<Query> => readShared(table, { plan: start, columns }, at);
    const self = { name: name.text, earlier: environment.commonTables, read };
    const step = await bindQueryIn(asQuery(last), { ...environment, commonTables: self });
    if (step.columns.length !== columns.length) {
      throw invalidQuery("Each side of a UNION must have the same number of columns.", last.span);
    }
    const inputs = [start, castToColumns(step, columns, last.span)] as const;
    if (readersOf(table, step.plan).length > 0)
      return { plan: { kind: "recursive", table, inputs, columns, distinct: !body.all, span }, columns };
    const input: Plan = { kind: "union", inputs, columns, span };
    return {
      plan: body.all ? input : { kind: "aggregate", input, groups: columns.map(passOn), calls: [], span },
      columns,
    };
  });
}

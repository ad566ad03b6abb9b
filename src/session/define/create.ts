import { newColumn } from "../../expr/expr.ts";
import { newCounter, type Sequence } from "../../functions/scalar/sequence.ts";
import type { QueryNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { castTo } from "../../lang/sql/bind/expressions/operand.ts";
import { sameName, Scope } from "../../lang/sql/bind/scope.ts";
import { isTypeName } from "../../lang/sql/parse/type.ts";
import { checkMacro } from "../../lang/sql/rewrite/macros.ts";
import type {
  CreateFromQuery,
  CreateIndex,
  CreateMacro,
  CreateSchema,
  CreateSequence,
  CreateStatement,
  CreateTable,
  CreateType,
  ObjectKind,
} from "../../lang/sql/statements/ast.ts";
import { bindKept, namesIn, projection } from "../../lang/sql/statements/definition.ts";
import { expressionsIn } from "../../lang/sql/syntax.ts";
import { noIndexes, Table } from "../../storage/table/table.ts";
import { invalidQuery, QueryError, unsupported } from "../../types/diagnostic.ts";
import { BIGINT, rangeContains, rangeOfType, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import { DATABASE, type QualifiedName, type TableEntry } from "../catalog.ts";
import { checkKeys } from "../change/constraints.ts";
import { bindContextOf } from "../run/bind-context.ts";
import type { Run } from "../run/run.ts";
import { SYSTEM_SCHEMAS } from "../system/views.ts";
import { claimName, placeFor } from "./entries.ts";
import { columnsNamed, defineTable, fieldsOf } from "./table-definition.ts";

export function kindCreatedBy(statement: CreateStatement): ObjectKind {
  if (statement.kind === "create-macro" && statement.overloads[0]!.body.kind === "query") return "table macro";
  return statement.kind === "create-materialized-view" ? "table" : (statement.kind.split("-")[1] as ObjectKind);
}

/** Gives the number of rows of a table that was made from a query. */
export async function create(run: Run, statement: CreateStatement): Promise<number | void> {
  if (statement.kind === "create-table-as") return createTableAs(run, statement);
  return run.writer.change(() => {
    switch (statement.kind) {
      case "create-table":
        return createTable(run, statement);
      case "create-index":
        return createIndex(run, statement);
      case "create-schema":
        return createSchema(run, statement);
      case "create-sequence":
        return createSequence(run, statement);
      case "create-type":
        return createType(run, statement);
      case "create-macro":
        return createMacro(run, statement);
      default:
        return createView(run, statement);
    }
  });
}

/** The entry of a table without defaults or constraints. */
export function plainTable(place: QualifiedName & { oid: number }, relation: Table): TableEntry {
  return {
    kind: "table",
    ...place,
    state: "loaded",
    relation,
    definition: { columns: relation.fields, constraints: [] },
  };
}

/** Other statements need not wait while the rows are loaded. */
async function createTableAs(run: Run, statement: CreateFromQuery): Promise<number | void> {
  if (!placeFor(run.catalog, "table", statement)) return undefined;
  const relation = await run.executor.load(statement.name.text, await run.planner.plan(statement.query));
  return run.writer.change(() => {
    const place = claimName(run.catalog, "table", statement);
    if (place) run.catalog.put(plainTable(place, relation));
    return place && relation.rowCount;
  });
}

function createTable({ catalog, bindContext }: Run, statement: CreateTable): void {
  const place = claimName(catalog, "table", statement);
  if (!place) return;
  const definition = defineTable(place, statement, catalog, bindContext, statement.span);
  catalog.put({
    kind: "table",
    ...place,
    state: "loaded",
    definition,
    relation: Table.empty(place.name, fieldsOf(definition)),
  });
}

export function refuseParameters(query: QueryNode): void {
  for (const { kind, span } of expressionsIn(query))
    if (kind === "parameter") throw unsupported("Passing parameters to CREATE VIEW", span);
}

async function createView(run: Run, statement: CreateFromQuery): Promise<void> {
  const { catalog, session, settings, params } = run;
  const { query, text } = statement;
  const { schema } = placeFor(catalog, "view", statement) ?? {};
  if (schema === undefined) return;
  refuseParameters(query);
  const { columns } = await bindQuery(query, {
    ...run.bindContext,
    ...bindContextOf(session, catalog, settings, params, schema, run),
  });
  const fields = columns.map(({ name, type }) => ({ name, type }));
  catalog.put({ kind: "view", ...claimName(catalog, "view", statement)!, query, fields, text });
}

async function createIndex(run: Run, statement: CreateIndex): Promise<void> {
  const { catalog } = run;
  const { unique, keys, span } = statement;
  const table = catalog.requireWritable(statement.table);
  const place = claimName(catalog, "index", statement, table.schema);
  if (!place) return;
  const scope = Scope.of(
    table.name,
    table.relation.fields.map(({ name, type }) => newColumn(name, type)),
  );
  for (const key of keys) {
    const { kind } = bindKept(key, "an index", scope, run.bindContext, undefined);
    if (unique && kind !== "column") throw unsupported("A unique index on an expression", key.span);
    if (namesIn(key).length === 0) throw invalidQuery("A key of an index must read a column.", key.span);
  }
  catalog.put({ kind: "index", ...place, table: table.name, unique, keys });
  if (!unique) return;
  columnsNamed(table, [...new Set(keys.flatMap((key) => namesIn(key, table.name)))], span);
  const indexed = { ...table, relation: table.relation.with({ indexes: noIndexes() }) };
  catalog.put(indexed);
  await checkKeys(run, indexed, span);
}

function createSchema({ catalog }: Run, statement: CreateSchema): void {
  const { text, path, span } = statement.name;
  if (statement.temporary || !path.every((part) => sameName(part, DATABASE)))
    throw invalidQuery(`A schema can only be made in the database "${DATABASE}".`, span);
  if (SYSTEM_SCHEMAS.includes(text.toLowerCase())) throw invalidQuery(`The name "${text}" is the system's.`, span);
  const place = claimName(catalog, "schema", statement, text);
  if (place) catalog.put({ kind: "schema", ...place });
}

function createSequence({ catalog }: Run, statement: CreateSequence): void {
  const { name, options, span } = statement;
  const limits = rangeOfType(BIGINT);
  const { increment = 1n, cycle = false } = options;
  const { min = increment > 0n ? 1n : limits.min, max = increment > 0n ? limits.max : -1n } = options;
  const { start = increment > 0n ? min : max } = options;
  if (increment === 0n) throw invalidQuery("The increment of a sequence cannot be 0.", span);
  if (![increment, min, max].every((value) => rangeContains(limits, { min: value, max: value })))
    throw invalidQuery("The numbers of a sequence must fit a BIGINT.", span);
  if (min >= max || start < min || start > max)
    throw invalidQuery("A sequence needs a MINVALUE below its MAXVALUE, and must start between them.", span);
  const sequence: Sequence = { name: name.text, start, increment, min, max, cycle, taken: newCounter() };
  const place = claimName(catalog, "sequence", statement);
  if (place) catalog.put({ kind: "sequence", ...place, sequence });
}

async function createType(run: Run, statement: CreateType): Promise<void> {
  const { name, type: written } = statement;
  if (isTypeName(name.text.toLowerCase()))
    throw new QueryError({ code: "already-exists", message: `"${name.text}" is a built-in type.`, span: name.span });
  const type = "kind" in written ? await enumOf(run, written) : written;
  const place = claimName(run.catalog, "type", statement);
  if (place) run.catalog.put({ kind: "type", ...place, type });
}

async function enumOf(run: Run, node: QueryNode): Promise<SqlType> {
  const query = await bindQuery(node, run.bindContext);
  if (query.columns.length !== 1) throw invalidQuery("The query of an ENUM must have one column.", node.span);
  const labels = new Set<string>();
  for await (const [label] of run.executor.values(projection(query, [castTo(query.columns[0]!, VARCHAR)], ["label"])))
    if (label !== null) labels.add(label as string);
  return { id: "ENUM", labels: [...labels] };
}

async function createMacro({ catalog, bindContext }: Run, statement: CreateMacro): Promise<void> {
  const { name, overloads, span } = statement;
  const isTable = overloads.map(({ body }) => body.kind === "query");
  if (isTable.includes(!isTable[0])) throw invalidQuery("A macro cannot be both scalar and a table.", span);
  const kind = kindCreatedBy(statement) as "macro" | "table macro";
  if (!placeFor(catalog, kind, statement)) return;
  await checkMacro(name, overloads, bindContext);
  catalog.put({ kind, ...claimName(catalog, kind, statement)!, overloads });
}

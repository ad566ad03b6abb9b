import { newColumn } from "../../../expr/expr.ts";
import type { Origin, Plan, Query } from "../../../plan/plan.ts";
import type { Relation } from "../../../storage/scan/relation.ts";
import { invalidQuery, QueryError, type Span, unsupported } from "../../../types/diagnostic.ts";
import { withoutQuery } from "../../../types/file-names.ts";
import { didYouMean } from "../../../types/names/nearest-name.ts";
import type { Alias, NamedTable, TableNode } from "../ast.ts";
import type { CatalogObject, QueryParameters } from "../context.ts";
import { hasFileExtension } from "../parse/from.ts";
import { bindPivot } from "../rewrite/pivot.ts";
import { bindUnpivot } from "../rewrite/unpivot.ts";
import { relocate } from "../syntax.ts";
import { bindQueryIn } from "./binder.ts";
import { findCommonTable } from "./common-tables.ts";
import { type Environment, within } from "./environment.ts";
import { withFilename } from "./filename.ts";
import { joinSources } from "./join.ts";
import { sampled } from "./sample.ts";
import { renamed, sameName, Scope } from "./scope.ts";
import { bindTableFunction } from "./table-function.ts";

export interface Source {
  readonly plan: Plan;
  readonly scope: Scope;
}

/** A name for a row's id that no column hides, as one may hide `rowid`. */
export const ROW_ID = "#rowid";

const NO_PARAMETERS: QueryParameters = { positional: [], named: new Map() };

export function bindFrom(from: TableNode | undefined, environment: Environment): Promise<Source> {
  if (!from) return Promise.resolve({ plan: { kind: "values", columns: [], rows: [[]] }, scope: new Scope() });
  let unnamed = 0;
  return bindTable(from, environment, () => `unnamed_subquery${++unnamed > 1 ? unnamed : ""}`);
}

async function bindTable(node: TableNode, environment: Environment, nextUnnamed: () => string): Promise<Source> {
  const source = await bindWholeTable(node, environment, nextUnnamed);
  return { ...source, plan: sampled(source.plan, node.sample) };
}

async function bindWholeTable(node: TableNode, environment: Environment, nextUnnamed: () => string): Promise<Source> {
  switch (node.kind) {
    case "named":
      return bindNamedTable(node, environment);
    case "function":
      return bindTableFunction(node, environment);
    case "derived": {
      const query = await bindQueryIn(node.query, environment);
      if (node.isOneColumn && query.columns.length > 1)
        throw invalidQuery("The query of an ARRAY must give one column.", node.span);
      return sourceOf(query, node.alias ?? nextUnnamed());
    }
    case "pivot":
    case "unpivot": {
      const { plan, scope } = await bindTable(node.source, environment, nextUnnamed);
      const source = {
        plan,
        columns: renamed(
          scope.expand().map(({ column }) => column),
          [],
        ),
      };
      const query =
        node.kind === "pivot" ? bindPivot(node, source, environment) : bindUnpivot(node, source, scope, environment);
      return sourceOf(await query, node.alias ?? nextUnnamed());
    }
    case "join": {
      environment.budget.spend("joins", node.span);
      const left = await bindTable(node.left, environment, nextUnnamed);
      const right = await bindTable(
        node.right,
        within({ name: "a LATERAL join", environment, scope: left.scope }),
        nextUnnamed,
      );
      const { plan, scope } = await joinSources(node, left, right, environment);
      return node.alias
        ? sourceOf({ plan, columns: scope.expand().map(({ column }) => column) }, node.alias)
        : { plan, scope };
    }
  }
}

export function sourceOf({ plan, columns }: Query, name: Alias | string): Source {
  if (typeof name === "string") return { plan, scope: Scope.of(name, renamed(columns, [])) };
  if (name.columns.length > columns.length) {
    throw invalidQuery(
      `"${name.text}" is given ${name.columns.length} column names but has only ${columns.length}.`,
      name.span,
    );
  }
  return { plan, scope: Scope.of(name.text, renamed(columns, name.columns)) };
}

export function scan(relation: Relation, origin: Origin, span: Span | undefined): Query {
  const columns = relation.fields.map(({ name, type }) => newColumn(name, type));
  return {
    plan: { kind: "scan", relation, origin, columns: columns.map((column, position) => ({ column, position })), span },
    columns,
  };
}

async function bindNamedTable(node: NamedTable, environment: Environment): Promise<Source> {
  const { name, path, form, alias, span } = node;
  const { context } = environment;
  const link = form === "qualified" ? undefined : findCommonTable(name, environment);
  if (link) return sourceOf(await link.read(span, environment), alias ?? name);
  const found = context.lookup(name, path);
  if (found?.kind === "rows") return found.source(alias ?? name, span);
  if (found?.kind === "view") return sourceOf(await expandView(node, found, environment), alias ?? name);
  if (found) return scanTable(node, found);
  if (path?.length === 1 && sameName(path[0]!, "recurring") && findCommonTable(name, environment))
    throw unsupported("Reading a recursion's earlier rows through recurring", span);
  const written = [...(path ?? []), name].join(".");
  if (form === "string" || hasFileExtension(written)) {
    const stem = withoutQuery(written).split("/").at(-1)!.split(".")[0]!;
    const query = scan(await context.openFile(written, span), { kind: "file", name: written }, span);
    return (await withFilename(node, query, alias ?? stem, context)) ?? sourceOf(query, alias ?? stem);
  }
  const known = [...context.tableNames()];
  for (let each = environment.commonTables; each; each = each.earlier) known.push(each.name);
  const message = `There is no table named "${written}".`;
  const isElsewhere = path?.length === 2 && !sameName(path[0]!, "memory");
  const hint = isElsewhere ? `No catalog is attached as "${path[0]}".` : didYouMean(name, known);
  throw new QueryError({ code: "unknown-table", message, span, hint });
}

function scanTable(node: NamedTable, { name, schema, relation }: CatalogObject & { kind: "table" }): Source {
  const { hasRowId, alias, span } = node;
  const { length } = relation.fields;
  const origin: Origin = { kind: "table", name, rowIdAt: hasRowId ? length : undefined };
  const { plan, columns } = scan(hasRowId ? relation.withRowIds("rowid") : relation, origin, span);
  const { scope } = sourceOf({ plan, columns: columns.slice(0, length) }, alias ?? node.name);
  const rowIds = (hasRowId ? [ROW_ID, "rowid"] : [])
    .filter((each) => scope.matches({ parts: [each] }).length === 0)
    .map((each) => ({
      table: alias?.text ?? node.name,
      column: { ...columns[length]!, name: each },
      visibility: "named" as const,
    }));
  const entries = [...scope.entries, ...rowIds];
  return { plan, scope: new Scope(alias ? entries : entries.map((entry) => ({ ...entry, schema }))) };
}

/** The view's own spans point into the text that created it, so all of it takes the span of the reference. */
function expandView(
  { name, span }: NamedTable,
  view: CatalogObject & { kind: "view" },
  environment: Environment,
): Promise<Query> {
  const { query, key, lookup = environment.context.lookup } = view;
  if (environment.views.includes(key)) throw invalidQuery(`The view "${name}" is defined in terms of itself.`, span);
  const views = [...environment.views, key];
  return bindQueryIn(relocate(query, span), {
    ...environment,
    context: { ...environment.context, lookup },
    params: NO_PARAMETERS,
    views,
    commonTables: undefined,
    outer: [],
  });
}

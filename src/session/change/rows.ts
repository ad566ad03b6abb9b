import type { Values } from "../../exec/change/versions.ts";
import type { Batch } from "../../exec/operators/batches.ts";
import type { NamedTable, QueryNode, SelectNode } from "../../lang/sql/ast.ts";
import { scan, type Source } from "../../lang/sql/bind/from.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { Query } from "../../plan/plan.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import type { Span } from "../../types/diagnostic.ts";

export function scanOf(relation: Relation): Query {
  return scan(relation, { kind: "table", name: relation.name }, undefined);
}

/** A batch's columns from the `first` on, as those of a table at `positions`. */
export function valuesOf({ layouts, parts }: Batch, positions: readonly number[], first = 0): Values {
  return new Map(
    positions.map((position, i) => [
      position,
      parts.map(({ columns, from, to }) => ({ layout: layouts[first + i]!, chunk: columns[first + i]!, from, to })),
    ]),
  );
}

/** Stands in FROM for the rows that `withRows` gives. */
export function givenRows(span: Span): NamedTable {
  return { kind: "named", name: "", form: "qualified", span };
}

export function withRows(context: BindContext, source: () => Source): BindContext {
  return { ...context, lookup: (name, path) => (name === "" ? { kind: "rows", source } : context.lookup(name, path)) };
}

export function selectNode(select: Omit<SelectNode, "kind">, commonTables?: QueryNode["commonTables"]): QueryNode {
  return { kind: "query", commonTables, body: { kind: "select", ...select }, span: select.span };
}

import type { Query } from "../../../plan/plan.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import type { Expression, UnpivotTable } from "../ast.ts";
import type { Environment } from "../bind/environment.ts";
import { Scope } from "../bind/scope.ts";
import { call, item, operator, text } from "../nodes.ts";
import { partsOfRow } from "../parse/pivot.ts";
import { findExpressions, mapExpressions } from "../syntax.ts";
import { expandColumns } from "./columns.ts";
import { Rewriter } from "./rewriter.ts";

/** Makes lists of the names and of the values, and unnests them side by side. `from` knows the source's table names. */
export function bindUnpivot(node: UnpivotTable, source: Query, from: Scope, environment: Environment): Promise<Query> {
  const { values, span } = node;
  const sql = new Rewriter(source, span, environment);
  const scope = Scope.of(undefined, source.columns);
  const used = new Set<string>();
  const columnIn = (expression: Expression): string => {
    const names = findExpressions(expression, ({ kind }) => kind === "name").filter((name) => name.kind === "name");
    if (names.length !== 1) throw invalidQuery("Each value of UNPIVOT must name exactly one column.", expression.span);
    const entry = scope.find(names[0]!);
    if (!entry) throw scope.unknownColumn(names[0]!);
    used.add(entry.column.name);
    return entry.column.name;
  };
  const unqualified = mapExpressions(node.entries, (part) => {
    const id = part.kind === "name" && part.parts.length > 1 && from.find(part)?.column.id;
    const column = source.columns.find((each) => each.id === id);
    return column && sql.name(column.name);
  });
  const entries = unqualified.flatMap(({ expression: written, alias }) =>
    expandColumns(written, { name: "UNPIVOT", environment, scope }).map(({ expression }) => {
      // A string stands for the column of that name.
      const parts = partsOfRow(expression).map((part) => (part.kind === "string" ? sql.name(part.text) : part));
      if (parts.length !== values.length)
        throw invalidQuery(
          `UNPIVOT has ${values.length} columns of values, and this fills ${parts.length}.`,
          expression.span,
        );
      const name = parts.map(columnIn).join("_");
      return { name: alias ?? name, parts };
    }),
  );

  const unnested = (items: readonly Expression[]): Expression =>
    call("unnest", [call("list_value", items, span)], span);
  const kept = source.columns.filter(({ name }) => !used.has(name)).map(({ name }) => item(sql.name(name)));
  const rows = sql.select([
    ...kept,
    item(unnested(entries.map(({ name }) => text(name, span))), "unpivot name"),
    ...values.map((_, i) => item(unnested(entries.map(({ parts }) => parts[i]!)), `unpivot value ${i}`)),
  ]);
  const results = values.map((name, i) => item(sql.name(`unpivot value ${i}`), name));
  const tests = results.map(({ expression }) => operator("IS NOT NULL", [expression], span));
  const where = node.keepsNulls ? undefined : tests.length > 1 ? operator("AND", tests, span) : tests[0];
  return sql.bind(sql.select([...kept, item(sql.name("unpivot name"), node.name), ...results], { where }, rows));
}

import { newColumn } from "../../../expr/expr.ts";
import { invalidQuery, type Span, typeMismatch } from "../../../types/diagnostic.ts";
import type { Expression, StarItem } from "../ast.ts";
import { call, number } from "../nodes.ts";
import { bindExpression, type Clause } from "./expressions/expression.ts";
import { Scope, type ScopeEntry } from "./scope.ts";

/** One of the columns that a star stands for. */
export interface StarColumn {
  readonly name: string;
  readonly expression: Expression;
  /** Set where it is a column of FROM, which its name alone may not tell from another. */
  readonly entry?: ScopeEntry;
  /** The name that RENAME gives it. */
  readonly renamed?: string | undefined;
}

export function starColumns(star: StarItem, clause: Clause): StarColumn[] {
  const { table, exclude, replace, rename, span } = star;
  const owner = [clause, ...clause.environment.outer].find((each) => table === undefined || each.scope.hasTable(table));
  const isStruct = !owner;
  const scope = owner?.scope ?? fieldsOf(star, clause);
  if (scope.entries.length === 0) throw invalidQuery("* needs a FROM clause.", span);
  const entries = scope.expand(table);
  clause.environment.budget.spend("terms", span, entries.length);
  // Two tables may share a name, but then their columns cannot be told apart.
  for (const entry of entries) if (entry.table) scope.find({ parts: [entry.table, entry.column.name], span });

  const modified = new Set<ScopeEntry>();
  const named = (parts: readonly string[], at: Span, mustExist = true): ScopeEntry[] => {
    const name = { parts: parts.length === 1 && table !== undefined ? [table, ...parts] : parts, span: at };
    const written = scope.matches(name);
    // The left table's copy of a USING column stands for the merged one, where only that is among the star's.
    const isMerged = written[0]?.visibility === "qualified" && table === undefined && !mustExist;
    const found = isMerged ? scope.matches({ parts: parts.slice(-1) }).filter((entry) => !entry.table) : written;
    if (found.length === 0 && mustExist) throw scope.unknownColumn(name);
    if (found.some((entry) => modified.has(entry)))
      throw invalidQuery(`"${parts.join(".")}" is excluded, replaced or renamed twice.`, at);
    for (const entry of found) modified.add(entry);
    return found;
  };
  const excludedBy = (isQualified: boolean): Set<ScopeEntry> =>
    new Set(exclude.flatMap(({ parts, span: at }) => (parts.length > 1 === isQualified ? named(parts, at) : [])));
  const [excluded, copies] = [excludedBy(false), excludedBy(true)];
  const kept = table === undefined ? withoutCopies(scope, copies) : entries.filter((entry) => !copies.has(entry));
  const replaced = new Map(
    replace.map((each) => {
      // One replacement stands for all the columns of its name.
      const [first, ...others] = named([each.name.text], each.name.span);
      for (const entry of others) excluded.add(entry);
      return [first, each];
    }),
  );
  const names = new Map(
    rename.flatMap(({ column, name }) => named(column.parts, column.span, false).map((entry) => [entry, name])),
  );

  return kept.flatMap((entry): StarColumn | [] => {
    if (excluded.has(entry)) return [];
    const replacement = replaced.get(entry);
    if (replacement) return { name: replacement.name.text, expression: replacement.expression };
    const [{ name }, renamed] = [entry.column, names.get(entry)];
    if (isStruct)
      return {
        name,
        renamed,
        expression: call("struct_extract_at", [structOf(star), number(entries.indexOf(entry) + 1, span)], span),
      };
    return {
      name,
      renamed,
      entry,
      expression: { kind: "name", parts: entry.table ? [entry.table, name] : [name], span },
    };
  });
}

/** What is left of `*`. A USING column stands where the first of its tables' copies that is not excluded would. */
function withoutCopies({ entries }: Scope, excluded: ReadonlySet<ScopeEntry>): ScopeEntry[] {
  const displaced = new Map<string, ScopeEntry>();
  return entries.flatMap((entry, i) => {
    const key = entry.column.name.toLowerCase();
    if (entry.visibility === "qualified" && !excluded.has(entry)) {
      const joined = displaced.get(key);
      displaced.delete(key);
      return joined ?? [];
    }
    if (entry.visibility) return [];
    const copy = entry.isJoined && entry.table === undefined ? entries[i + 1]! : entry;
    if (!excluded.has(copy)) return entry;
    if (entry.isJoined) displaced.set(key, entry);
    return [];
  });
}

function structOf({ schema, table, span }: StarItem): Expression & { kind: "name" } {
  return { kind: "name", parts: [...schema, table!], span };
}

/** In `s.*`, a struct's fields are taken for the columns of a table `s`. */
function fieldsOf(star: StarItem, clause: Clause): Scope {
  const [struct, table] = [structOf(star), star.table!];
  const isColumn = struct.parts.some(
    (_, i) => clause.scope.matches({ parts: struct.parts.slice(0, i + 1) }).length > 0,
  );
  if (!isColumn) throw clause.scope.unknownTable(table, star.span);
  const { type } = bindExpression(struct, clause);
  if (type.id === "STRUCT")
    return Scope.of(
      table,
      type.fields.map((field) => newColumn(field.name, field.type)),
    );
  throw typeMismatch(`"${table}" is neither a table nor a struct.`, star.span);
}

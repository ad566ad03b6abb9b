import type { ColumnRef } from "../../../expr/expr.ts";
import { groupBy } from "../../../types/collections.ts";
import { QueryError, type Span } from "../../../types/diagnostic.ts";
import { didYouMean } from "../../../types/names/nearest-name.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import type { NameNode } from "../ast.ts";

export interface ScopeEntry {
  readonly table: string | undefined;
  /** Tells apart tables of one name. */
  readonly schema?: string;
  /** Its `name` is the one that the query sees. */
  readonly column: ColumnRef;
  /** `qualified`: only with its table's name, as for the second copy of a USING column. `named`: never through a star. */
  readonly visibility?: "qualified" | "named";
  /** It stands for a pair of USING, and so hides any other table's column of its name. */
  readonly isJoined?: boolean;
}

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase();
}

/** The columns that a FROM clause offers. */
export class Scope {
  readonly entries: readonly ScopeEntry[];
  private byName: Map<string, ScopeEntry[]> | undefined;

  constructor(entries: readonly ScopeEntry[] = []) {
    this.entries = entries;
  }

  static of(table: string | undefined, columns: readonly ColumnRef[]): Scope {
    return new Scope(columns.map((column) => ({ table, column })));
  }

  /** What `*` or `table.*` stands for. */
  expand(table?: string): ScopeEntry[] {
    return this.entries.filter((entry) => entry.visibility !== "named" && isVisible(entry, table));
  }

  hasTable(table: string): boolean {
    return this.entries.some((entry) => sameName(entry.table, table));
  }

  matches({ parts }: Pick<NameNode, "parts">): ScopeEntry[] {
    this.byName ??= indexByName(this.entries, ({ column }) => column.name);
    const named = this.byName.get(parts.at(-1)!.toLowerCase()) ?? [];
    const reached = named.filter((entry) => isVisible(entry, parts.at(-2)));
    const inSchema = parts.length > 2 ? reached.filter(({ schema }) => sameName(schema, parts.at(-3))) : [];
    return inSchema.length > 0 ? inSchema : reached;
  }

  /** Throws if the name is ambiguous. */
  find(name: Pick<NameNode, "parts" | "span">): ScopeEntry | undefined {
    const found = this.matches(name);
    if (found.length <= 1) return found[0];
    const joined = name.parts.length === 1 ? found.filter(({ isJoined }) => isJoined) : [];
    if (joined.length === 1) return joined[0];
    const choices = new Set(found.flatMap(({ table, column }) => (table ? `${table}.${column.name}` : [])));
    throw new QueryError({
      code: "ambiguous",
      message: `The column name "${name.parts.join(".")}" is ambiguous.`,
      span: name.span,
      hint: choices.size > 1 ? `Write ${[...choices].join(" or ")}.` : "Give each table an alias of its own.",
    });
  }

  unknownColumn({ parts, span }: Pick<NameNode, "parts" | "span">, aliases: Iterable<string> = []): QueryError {
    const [name, table] = [parts.at(-1)!, parts.at(-2)];
    if (table !== undefined && !this.hasTable(table)) return this.unknownTable(table, span);
    const place = table === undefined ? "" : ` in "${table}"`;
    const names = this.expand(table).map(({ column }) => column.name);
    const hint = didYouMean(name, table === undefined ? [...names, ...aliases] : names);
    return new QueryError({
      code: "unknown-column",
      message: `There is no column named "${name}"${place}.`,
      span,
      hint,
    });
  }

  unknownTable(table: string, span: Span): QueryError {
    const hint = didYouMean(table, new Set(this.entries.flatMap((entry) => entry.table ?? [])));
    return new QueryError({ code: "unknown-table", message: `FROM has no table named "${table}".`, span, hint });
  }
}

function isVisible(entry: ScopeEntry, table: string | undefined): boolean {
  return table === undefined ? entry.visibility !== "qualified" : sameName(entry.table, table);
}

/** The keys are in lower case. */
export function indexByName<T>(items: readonly T[], nameOf: (item: T) => string): Map<string, T[]> {
  return groupBy(items, (item) => nameOf(item).toLowerCase());
}

/** The columns under the names given for the first of them, and with names that clash told apart. */
export function renamed(columns: readonly ColumnRef[], given: readonly string[]): ColumnRef[] {
  const names = uniqueNames(columns.map(({ name }, i) => given[i] ?? name));
  return columns.map((column, i) => (column.name === names[i] ? column : { ...column, name: names[i]! }));
}

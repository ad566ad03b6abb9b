import type { ColumnId } from "../../expr/expr.ts";
import type { SqlColumn, SqlColumns } from "./expressions.ts";
import { bounded, printPath } from "./text.ts";

/** A SELECT that later operators may add to. Its list is chosen only when it is written. */
export interface Select {
  readonly sqlColumns: SqlColumns;
  readonly from: string;
  /** `from` is a join. */
  readonly isJoin?: boolean | undefined;
  readonly where: readonly string[];
  /** Its list computes more than the columns of `from`. */
  readonly computes?: boolean | undefined;
  readonly groupBy?: string | undefined;
  readonly orderBy?: string | undefined;
  readonly limit?: string | undefined;
  /** It reads a table, and not just constants. */
  readonly isRemote: boolean;
  /** Computed twice, it may give other rows. */
  readonly mayVary: boolean;
}

/** Leaves alone a line break in a string or a name. */
export function parenthesised(sql: string): string {
  return bounded(`(\n  ${sql.replace(/"[^"]*"|'[^']*'|\n/g, (part) => (part === "\n" ? "\n  " : part))}\n)`);
}

export function writeSelect({ from, where, groupBy, orderBy, limit }: Select, list: readonly string[]): string {
  const items = list.join(", ") || "true";
  const clauses = [
    `SELECT ${items.length > 100 ? list.join(",\n  ") : items}`,
    `FROM ${from}`,
    where.length > 0 && `WHERE ${where.join("\n  AND ")}`,
    // Without an aggregate in the list, only this makes it one row.
    groupBy === "" ? list.length === 0 && "GROUP BY ()" : groupBy && `GROUP BY ${groupBy}`,
    orderBy && `ORDER BY ${orderBy}`,
    limit,
  ];
  return clauses.filter(Boolean).join("\n");
}

/** Trino tells no names apart by their case. */
export function namesOf(sqlColumns: readonly Pick<SqlColumn, "name">[]): string[] {
  const taken = new Set<string>();
  return sqlColumns.map(({ name }) => {
    const stem = /[a-z_]\w{0,40}/.exec(name.toLowerCase())?.[0] ?? "c";
    let unique = stem;
    for (let number = taken.size; taken.has(unique); number++) unique = `${stem}_${number}`;
    taken.add(unique);
    return printPath(unique);
  });
}

export function listOf(sqlColumns: readonly SqlColumn[]): string[] {
  return namesOf(sqlColumns).map((name, i) =>
    sqlColumns[i]!.sql.endsWith(`.${name}`) ? sqlColumns[i]!.sql : `${sqlColumns[i]!.sql} AS ${name}`,
  );
}

/** The same rows from a subquery, which does not keep their order. */
export function nested(
  select: Select,
  alias: string,
  sqlColumns: Iterable<readonly [ColumnId, SqlColumn]> = select.sqlColumns,
): Select {
  const entries = [...sqlColumns];
  const inner = entries.map(([, sqlColumn]) => sqlColumn);
  const names = namesOf(inner);
  return {
    sqlColumns: new Map(entries.map(([id, sqlColumn], i) => [id, { ...sqlColumn, sql: `${alias}.${names[i]}` }])),
    from: `${parenthesised(writeSelect(select, listOf(inner)))} ${alias}`,
    where: [],
    isRemote: select.isRemote,
    mayVary: select.mayVary,
  };
}

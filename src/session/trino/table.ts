import { counterpartOf, typeOf } from "../../formats/trino/types.ts";
import type { TrinoColumn } from "../../io/trino/page.ts";
import { type Connection, TrinoQuery } from "../../io/trino/query.ts";
import type { Cluster } from "../../plan/cluster.ts";
import type { SqlColumn } from "../../plan/trino/expressions.ts";
import { TrinoRows } from "../../plan/trino/rows.ts";
import { printPath } from "../../plan/trino/text.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import type { Field } from "../../types/sql-type.ts";

/** What lives on a cluster is taken to be large, so that a join stores its local side. */
export const UNKNOWN_ROWS = 10_000_000;

export type TableColumns = readonly TrinoColumn[];

export interface Estimates {
  readonly rows: number;
  /** By the names of columns. */
  readonly distinct: ReadonlyMap<string, number>;
}

export async function describeTable(connection: Connection, path: string): Promise<TableColumns> {
  const query = new TrinoQuery(connection, `SELECT * FROM ${path} LIMIT 0`);
  await query.all();
  return query.columns ?? [];
}

/** A connector need not have any, nor a user the right to see them. */
export async function estimatesOf(connection: Connection, path: string): Promise<Estimates> {
  const stats = await new TrinoQuery(connection, `SHOW STATS FOR ${path}`).all().catch(() => []);
  const rows = stats.find(([column]) => column === null)?.[4];
  return {
    rows: typeof rows === "number" ? Math.max(1, rows) : UNKNOWN_ROWS,
    distinct: new Map(
      stats.flatMap(([column, , count]) => (typeof count === "number" ? [[column as string, count]] : [])),
    ),
  };
}

export function fieldsOf(columns: TableColumns): Field[] {
  const names = uniqueNames(columns.map(({ name }) => name));
  return columns.map(({ typeSignature }, i) => ({ name: names[i]!, type: typeOf(typeSignature) }));
}

export function rowsOfTable(cluster: Cluster, path: string, columns: TableColumns): TrinoRows {
  const sqlColumnOf = ({ name, typeSignature }: TrinoColumn, alias: string): SqlColumn => {
    const sql = `${alias}.${printPath(name)}`;
    // A CHAR is its text without the padding, and compares as that.
    if (typeSignature.rawType === "char") return { name, sql: `rtrim(CAST(${sql} AS varchar), ' ')` };
    return { name, sql, isOpaque: !counterpartOf(typeSignature) || typeSignature.rawType === "unknown" };
  };
  return new TrinoRows(cluster, fieldsOf(columns), (alias) => ({
    sqlColumns: new Map(columns.map((column, position) => [position, sqlColumnOf(column, alias)])),
    from: `${path} ${alias}`,
    where: [],
    isRemote: true,
    mayVary: false,
  }));
}

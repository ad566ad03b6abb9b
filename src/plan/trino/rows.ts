import type { Field } from "../../types/sql-type.ts";
import type { Cluster, RemoteRows } from "../cluster.ts";
import type { SqlColumn } from "./expressions.ts";
import { listOf, type Select, writeSelect } from "./select.ts";

/** A table of Trino's, or a part of a plan that it runs. */
export class TrinoRows implements RemoteRows {
  readonly cluster: Cluster;
  readonly fields: readonly Field[];
  /** Its columns are by their positions among the fields. A table is given the alias that it is to have. */
  readonly select: Select | ((alias: string) => Select);

  constructor(cluster: Cluster, fields: readonly Field[], select: TrinoRows["select"]) {
    this.cluster = cluster;
    this.fields = fields;
    this.select = select;
  }

  sqlOf(positions: readonly number[]): string {
    const select = typeof this.select === "function" ? this.select("t") : this.select;
    const sqlColumns = positions.map((position): SqlColumn => {
      const sqlColumn = select.sqlColumns.get(position)!;
      // The hour that a zone repeats in autumn would be written the same both times.
      const isZoned = this.fields[position]!.type.id.startsWith("TIMESTAMPTZ");
      return isZoned ? { ...sqlColumn, sql: `at_timezone(${sqlColumn.sql}, 'UTC')` } : sqlColumn;
    });
    return writeSelect(select, listOf(sqlColumns));
  }
}

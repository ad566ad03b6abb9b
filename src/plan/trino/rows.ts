import type { Field } from "../../types/sql-type.ts";
import type { Cluster, RemoteRows } from "../cluster.ts";
import type { Cell } from "./expressions.ts";
import { listOf, type Select, write } from "./select.ts";

/** A table of Trino's, or a part of a plan that it runs. */
export class TrinoRows implements RemoteRows {
  readonly cluster: Cluster;
  readonly fields: readonly Field[];
  /** Its cells are by their positions among the fields. A table is given the alias that it is to have. */
  readonly select: Select | ((alias: string) => Select);

  constructor(cluster: Cluster, fields: readonly Field[], select: TrinoRows["select"]) {
    this.cluster = cluster;
    this.fields = fields;
    this.select = select;
  }

  sqlOf(positions: readonly number[]): string {
    const select = typeof this.select === "function" ? this.select("t") : this.select;
    const cells = positions.map((position): Cell => {
      const cell = select.cells.get(position)!;
      // The hour that a zone repeats in autumn would be written the same both times.
      const isZoned = this.fields[position]!.type.id.startsWith("TIMESTAMPTZ");
      return isZoned ? { ...cell, sql: `at_timezone(${cell.sql}, 'UTC')` } : cell;
    });
    return write(select, listOf(cells));
  }
}

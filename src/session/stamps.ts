import type { Table } from "../storage/table/table.ts";

const stamps = new WeakMap<Table, string>();

/** Tables with the same stamp have the same rows, in any session. A change makes a new `Table`, and so a new stamp. */
export function stampOf(table: Table): string {
  if (!stamps.has(table)) stamps.set(table, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return stamps.get(table)!;
}

/** For a table that has been loaded again with the rows that had this stamp. */
export function withStamp<Rows extends Table>(table: Rows, stamp: string | undefined): Rows {
  if (stamp !== undefined) stamps.set(table, stamp);
  return table;
}

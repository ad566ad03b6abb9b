import { join } from "node:path";
import { expect } from "vitest";
import { remoteSetup } from "../remote/support.ts";
import { sorted } from "../support.ts";
import { TableWriter } from "./writer.ts";

export async function icebergSetup() {
  const setup = await remoteSetup();
  const { db, oracle, folder } = setup;
  let count = 0;
  return {
    ...setup,
    create: (fields, location?) => new TableWriter(oracle, join(folder, `table${++count}`), fields, location),
    /** `sql` reads `t`, which for DuckDB is the query `rows`. It is run with skipping and without. */
    async expectRows(scan, rows, sql = "FROM t") {
      const expected = await oracle.queryText(`WITH t AS (${rows}) ${sql}`);
      for (const skipping of [true, false]) {
        const actual = await db.queryText(`WITH t AS (FROM ${scan}) ${sql}`, { settings: { skipping } });
        expect({ ...actual, rows: sorted(actual.rows) }, sql).toEqual({ ...expected, rows: sorted(expected.rows) });
      }
    },
    async readsOf(sql) {
      const find = (node) => node.scan?.iceberg ?? node.children.map(find).find(Boolean);
      const { manifests, dataFiles, deleteFiles } = find((await db.explain(sql, { analyze: true })).plan);
      return [manifests.read, dataFiles.read, deleteFiles];
    },
  };
}

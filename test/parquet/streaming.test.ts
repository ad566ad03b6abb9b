import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { expectSame, openX128 } from "../support.ts";
import { oracle } from "./scan.ts";
import { randomTable, scratchFiles } from "./scratch.ts";

const db = await openX128({ threads: 2, memoryLimit: "24MB" });
const { copy } = scratchFiles();

test.each([
  ["small pages", "DATA_PAGE_SIZE_LIMIT 500000", 0],
  ["one huge page", "COMPRESSION snappy", 0],
  ["huge pages with NULLs", "DATA_PAGE_SIZE_LIMIT 30000000", 30],
])("a row group of wide strings that is larger than memory streams in %s", async (_, pages, nullPercent) => {
  const text = `CASE WHEN hash(i) % 100 >= ${nullPercent} THEN repeat('é' || hash(i), 1 + i % 40) || i END`;
  const path = await copy(`SELECT i, ${text} AS s FROM range(120000) t(i)`, `DICTIONARY_SIZE_LIMIT 0, ${pages}`);
  const sql = `SELECT count(s), sum(strlen(s) * i), count(*) FILTER (ends_with(s, i::VARCHAR)) FROM '${path}'`;
  await expectSame(db, oracle, sql);
  await expectSame(db, oracle, `SELECT s FROM '${path}' WHERE i % 9973 = 5`);
  await expectSame(db, oracle, sql, { settings: { memory_limit: "2GB" } });
  await expectSame(db, oracle, sql);
});

test("a large Blob gives the same rows when it is read ahead of its scans", async () => {
  const path = await copy(
    "SELECT i, hash(i) AS h, md5(i::VARCHAR) AS m FROM range(200000) t(i)",
    "ROW_GROUP_SIZE 20000",
  );
  await db.registerFile(path, new Blob([readFileSync(path)]));
  const sql = `SELECT max(a.m), sum(b.h), count(*) FROM '${path}' a JOIN '${path}' b USING (i) WHERE a.h % 3 = 0`;
  await expectSame(db, oracle, sql, { settings: { column_cache: false } });
  await expectSame(db, oracle, `FROM '${path}' LIMIT 5 OFFSET 150000`, { ordered: true });
});

test("a join of Blobs is right whether all, some or none of a scan's bytes were asked for at its start", async () => {
  const paths = [];
  for (const rows of [10, 600_000, 400_000, 100_000]) {
    const path = await copy(
      `SELECT i, md5((i * ${rows})::VARCHAR) AS m FROM range(${rows}) t(i)`,
      "COMPRESSION uncompressed",
    );
    await db.registerFile(path, new Blob([readFileSync(path)]));
    paths.push(path);
  }
  const all = `SELECT max(m), count(*) FROM (${paths.map((path) => `FROM '${path}'`).join(" UNION ALL ")})`;
  const few = `SELECT max(a.m), max(b.m) FROM '${paths[0]}' a JOIN '${paths[1]}' b USING (i)`;
  for (const column_cache of [false, true, true])
    for (const sql of [few, all]) await expectSame(db, oracle, sql, { settings: { column_cache } });
});

test.each([0, 1, 300, 5000])("a small file of %i rows of every type is loaded without a pipeline", async (rows) => {
  const table = randomTable({ seed: 7, rows, values: rows > 300 ? 3 : 100, nullPercent: 20 });
  const path = await copy(`SELECT *, [word, NULL] AS list FROM (${table})`, "ROW_GROUP_SIZE 2048");
  expect(statSync(path).size).toBeLessThan(2 ** 18);
  const query = `SELECT word AS again, * FROM '${path}'`;
  await db.query(`CREATE OR REPLACE TABLE loaded AS ${query}`);
  expect(await db.queryText("FROM loaded")).toEqual(await oracle.queryText(query));
  await db.query("DROP TABLE loaded");
});

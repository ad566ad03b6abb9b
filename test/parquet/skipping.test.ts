import { readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { xxhash64 } from "../../src/formats/binary/xxhash.ts";
import { openX128 } from "../support.ts";
import { oracle } from "./scan.ts";
import { COLUMNS, randomTable, scratchFiles } from "./scratch.ts";
import { expectSameHoweverSkipped, scanOf } from "./skipping.ts";

const db = await openX128({ threads: 2 });
const { copy } = scratchFiles();
const same = (sql, settings) => expectSameHoweverSkipped(db, sql, settings);

describe("ten row groups whose bounds overlap", async () => {
  const table = `SELECT i, (i % 50 * 20 + i // 8192)::INTEGER AS code, 'tag ' || i % 50 || '.' || i // 8192 AS tag,
    hash(i) % 1000000 AS noise, md5(i::VARCHAR) AS text, nullif(i % 90, 3) / 4 AS ratio, [i, NULL] AS list FROM range(81920) t(i)`;
  const [path, plain] = [
    await copy(table, "ROW_GROUP_SIZE 8192"),
    await copy(table, "ROW_GROUP_SIZE 8192, WRITE_BLOOM_FILTER false"),
  ];
  const once = `SELECT noise FROM '${path}' GROUP BY noise HAVING min(i) >= 30000 AND count(*) = 1 ORDER BY min(i) LIMIT 1`;
  const [[noise]] = (await oracle.queryText(once)).rows;
  const around = (group, reason) => [
    { from: 0, to: group, reason },
    { from: group + 1, to: 10, reason },
  ];

  test.each([
    ["statistics", "i = 30000", path],
    ["Bloom filter", "code = 103", path],
    ["Bloom filter", "code IN (103, 203, 5000) AND i >= 0", path],
    ["Bloom filter", "tag = 'tag 7.3' OR code = 103", path],
    ["dictionary", "code = 103", plain],
    ["dictionary", "tag LIKE '%.3'", path],
    ["dictionary", "code % 20 = 3", path],
    ["filter", `noise = ${noise}`, plain],
  ])("are skipped by %s for %s", async (reason, filter, file) => {
    const sql = `FROM '${file}' WHERE ${filter}`;
    const scan = await scanOf(db, sql, { threads: 1 });
    expect(scan.files).toMatchObject([{ name: file, leaves: [0, 1, 2, 3, 4, 5, 6], skipped: around(3, reason) }]);
    expect(scan).toMatchObject({ runsSkipped: 9, rowsSkipped: 9 * 8192, skippedBy: { [reason]: 9 } });
    expect(scan.bytesRead).toBeLessThan(statSync(file).size / 4);
    expect(await scanOf(db, sql, { skipping: false })).toMatchObject({ runsSkipped: 0, sieved: 0 });
    await same(sql);
  });

  test.each([
    ["runtime filter", "i", "30000, 30001"],
    ["Bloom filter", "code", "103, 203"],
  ])("are skipped by %s for a join on %s", async (reason, key, values) => {
    const sql = `SELECT sum(noise) FROM '${path}' JOIN (SELECT unnest([${values}]) AS k) ON ${key} = k`;
    expect((await scanOf(db, sql)).skippedBy).toEqual({ [reason]: 9 });
    await same(sql);
  });

  test("have their other columns decoded only for the rows that pass", async () => {
    const sql = `SELECT i, text, ratio FROM '${path}' WHERE noise < 10000`;
    const { rows } = await db.queryText(sql, { settings: { column_cache: false } });
    expect((await scanOf(db, sql)).decoded).toBe(81920 + 3 * rows.length);
    await same(sql);
  });

  test("have the cheap and selective column decoded first", async () => {
    const sql = `SELECT count(*), max(i) FROM '${path}' WHERE text LIKE '%00%' AND noise < 10000`;
    expect((await scanOf(db, sql)).decoded).toBeLessThan(1.05 * 81920);
    await same(sql);
  });

  test("have a costly test of numbers run on the entries of their dictionaries", async () => {
    const sql = `SELECT i, code FROM '${path}' WHERE ratio::VARCHAR LIKE '%1.2%'`;
    expect((await scanOf(db, sql)).sieved).toBe(10 * 90);
    await same(sql);
    await same(`SELECT i FROM '${path}' WHERE coalesce(ratio, 1.2)::VARCHAR LIKE '1.2'`);
  });

  test("are seldom sieved by a test that keeps most rows", async () => {
    const sql = `SELECT sum(i) FROM '${await copy("SELECT i, hash(i) AS h FROM range(1000000) t(i)", "ROW_GROUP_SIZE 16384")}' WHERE h % 7 > 0`;
    expect((await scanOf(db, sql, { threads: 1 })).sieved).toBeLessThan(1000000 / 3);
  });

  test("raise no error for a row that the filter turns away first", () =>
    same(`SELECT i FROM '${path}' WHERE text SIMILAR TO '[0-9]{6}.*' AND text[:6]::INTEGER < 5000`));

  test("are skipped in a set of files", async () => {
    const other = await copy(
      `SELECT * REPLACE (code + 100000 AS code, i - 500 AS i) FROM (${table})`,
      "ROW_GROUP_SIZE 8192",
    );
    const sql = `FROM read_parquet(['${path}', '${other}'], filename = true) WHERE code % 20 = 3 AND noise < 100000`;
    expect((await scanOf(db, sql, { threads: 1 })).runsSkipped).toBe(18);
    await same(sql);
  });

  test("are read ahead from a Blob", async () => {
    await db.registerFile("picked.parquet", new Blob([readFileSync(path)]));
    for (const filter of ["i >= 0", "noise < 10000", "code % 20 IN (3, 8)"]) {
      const sql = `SELECT sum(i), max(text), sum(list[1]) FROM '$' WHERE ${filter}`;
      await expectSameHoweverSkipped(db, sql.replace("$", "picked.parquet"), {
        truth: sql.replace("$", path),
        threads: 1,
      });
    }
  });

  test("are explained", async () => {
    const { rows } = await db.queryText(`EXPLAIN ANALYZE FROM '${path}' WHERE code = 103 AND i > 9000`);
    expect(rows.flat().join("\n")).toContain("row groups skipped: 1 by statistics, 8 by Bloom filter");
  });
});

test("the Bloom filter of every type holds its values and few others", async () => {
  const tables = [20, 200].map(
    (values) =>
      `SELECT *, md5(text)::UUID AS id FROM (${randomTable({ seed: 1, rows: 2048, values, nullPercent: 5 })})`,
  );
  const path = await copy(tables.join(" UNION ALL "), "ROW_GROUP_SIZE 2048");
  await oracle.run(`CREATE TABLE typed AS FROM '${path}'`);
  const skipping = [];
  for (const name of [...Object.keys(COLUMNS), "id"]) {
    const { columns, rows } = await oracle.queryText(
      `SELECT DISTINCT "${name}" AS v FROM typed WHERE v NOT NULL ORDER BY hash(v) LIMIT 4`,
    );
    for (const [value] of rows) {
      const filter = `WHERE "${name}" = '${value.replaceAll("'", "''")}'::${columns[0].type}`;
      const sql = `SELECT count(*) FROM '${path}' ${filter}`;
      expect((await db.queryText(sql)).rows, sql).toEqual(
        (await oracle.queryText(`SELECT count(*) FROM typed ${filter}`)).rows,
      );
      if ((await db.explain(sql)).plan.children.some((node) => JSON.stringify(node).includes("Bloom filter")))
        skipping.push(name);
    }
  }
  expect(skipping).toEqual(
    expect.arrayContaining(
      "small int big uint ubig float double money day time micros millis nanos text blob id".split(" "),
    ),
  );
});

test("a Bloom filter is asked for both zeros, and never for NaN", async () => {
  const path = await copy("SELECT ['-0.0', '-nan', '1', '-1'][i % 4 + 1]::DOUBLE AS x FROM range(4000) t(i)");
  for (const value of ["0", "'nan'"])
    expect((await db.queryText(`SELECT count(*) FROM '${path}' WHERE x = ${value}`)).rows).toEqual([["1000"]]);
});

test("XXH64 gives its published values", () => {
  expect(["", "a", "abc"].map((text) => xxhash64(Buffer.from(text)))).toEqual([
    0xef46db3751d8e999n,
    0xd24ec4f1a98c6e5bn,
    0x44bc2cf5ad770999n,
  ]);
});

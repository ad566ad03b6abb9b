import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, scratchFolder } from "../support.ts";

const folder = scratchFolder();
const [db, oracle] = [await openX128(), await openOracle()];
const answer = async (sql, options) => (await db.queryText(sql, options)).rows.join(";");

// Each query is asked twice before the change, so that its plan has been both kept and used.
test.each([
  ["an insert", "CREATE TABLE a AS SELECT 1 AS x", "SELECT sum(x) FROM a", "1", "INSERT INTO a VALUES (300)", "301"],
  ["an update", "CREATE TABLE b AS SELECT 1 AS x", "FROM b WHERE x > 5", "", "UPDATE b SET x = 9", "9"],
  ["a delete", "CREATE TABLE j AS FROM range(9)", "SELECT count(*) FROM j", "9", "DELETE FROM j WHERE range < 2", "7"],
  ["a new column", "CREATE TABLE c AS SELECT 1 AS x", "FROM c", "1", "ALTER TABLE c ADD y INT DEFAULT 2", "1,2"],
  ["a rollback", "CREATE TABLE d (x INT); BEGIN; INSERT INTO d VALUES (1)", "FROM d", "1", "ROLLBACK", ""],
  ["a view", "CREATE VIEW e AS SELECT 1", "FROM e", "1", "CREATE OR REPLACE VIEW e AS SELECT 2", "2"],
  ["a macro", "CREATE MACRO f() AS 1", "SELECT f()", "1", "CREATE OR REPLACE MACRO f() AS 2", "2"],
  ["a variable", "SET VARIABLE g = 1", "SELECT getvariable('g')", "1", "SET VARIABLE g = 2", "2"],
  ["a temporary table", "CREATE TABLE h AS SELECT 1", "FROM h", "1", "CREATE TEMP TABLE h AS SELECT 2", "2"],
  ["a type", "CREATE TYPE i AS INT", "SELECT 1.5::i", "2", "DROP TYPE i; CREATE TYPE i AS DOUBLE", "1.5"],
  ["a setting", "RESET integer_division", "SELECT 7 / 2", "3.5", "SET integer_division = true", "3"],
])("a query that is asked again sees %s", async (_, setUp, sql, before, change, after) => {
  await db.query(setUp);
  expect([await answer(sql), await answer(sql)]).toEqual([before, before]);
  await db.query(change);
  expect(await answer(sql)).toBe(after);
});

test("it sees its own settings, and a file that has changed", async () => {
  const sql = "SELECT hour(TIMESTAMPTZ '2024-01-01 00:00:00+00')";
  for (const [TimeZone, hour] of Object.entries({ UTC: "0", "Asia/Tokyo": "9" }))
    expect(await answer(sql, { settings: { TimeZone } })).toBe(hour);
  const path = join(folder, "changing.csv");
  for (const text of ["one", "three"]) {
    writeFileSync(path, `word\n${text}\n`);
    expect(await answer(`FROM read_csv('${path}', header = true)`)).toBe(text);
  }
});

test.each([
  "SELECT now()",
  "SELECT current_timestamp",
  "SELECT random()",
  "SELECT nextval('s')",
  "SELECT sum(i) FROM range(100000) t(i) USING SAMPLE 50 ROWS",
  "PIVOT (SELECT nextval('s') AS k) ON k USING count(*)",
])("%s gives another answer each time", async (sql) => {
  await db.query("CREATE SEQUENCE IF NOT EXISTS s");
  const first = await db.queryText(sql);
  for (const start = Date.now(); Date.now() < start + 2;);
  expect(await db.queryText(sql)).not.toEqual(first);
});

test("its report still has the optimiser's steps", async () => {
  const sql = "SELECT i FROM (SELECT i, i + 1 AS j FROM range(10) t(i)) WHERE i > 3";
  const [first, second] = [await db.explain(sql), await db.explain(sql)];
  expect([first.isPlanReused, second.isPlanReused]).toEqual([undefined, true]);
  expect(first.steps.length).toBeGreaterThan(0);
  expect(second.steps).toEqual(first.steps);
});

test("code that is shared between bounds gives each its own answer", async () => {
  const create = `CREATE TABLE bounded AS SELECT (i % 200 + 1000)::INT AS based, (i % 200 - 100)::TINYINT AS signed,
    (nullif(i % 200, 7)::UBIGINT << 56) AS unsigned,
    DATE '2020-01-01' + (i % 200)::INT AS day, (i % 200 * 0.25)::DECIMAL(30, 2) AS price FROM range(5000) t(i)`;
  await db.query(create);
  await oracle.run(create);
  for (const n of [0, 1, 7, 127, 128, 198, 199, 200]) {
    const bounds = {
      based: n + 1000,
      signed: n - 100,
      unsigned: `${BigInt(n) << 56n}::UBIGINT`,
      day: `DATE '2020-01-01' + ${n}`,
      price: n / 4,
      "based * signed": n * 100,
    };
    const counts = Object.entries(bounds).flatMap(([column, bound]) =>
      [`${column} = ${bound}`, `${column} < ${bound}`, `${bound} <= ${column}`].map((test) => `count_if(${test})`),
    );
    for (const simd of [true, false])
      await expectSame(db, oracle, `SELECT ${counts.map((count, i) => `${count} AS c${i}`)} FROM bounded`, {
        settings: { simd },
      });
  }
});

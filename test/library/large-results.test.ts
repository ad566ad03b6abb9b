import { expect, test } from "vitest";
import { expectScript } from "../scripts.ts";
import { expectSame, openOracle, openX128, scratchFolder } from "../support.ts";

const folder = scratchFolder();
const [db, oracle] = await Promise.all([openX128({ threads: 3 }), openOracle()]);
const memoryUsed = async () => (await db.status()).memoryUsed;

async function countRows(batches) {
  let count = 0;
  for await (const { numRows } of batches) count += numRows;
  return count;
}

test("the batches that several workers export keep their order, NULLs and nested values", async () => {
  const sql = `SELECT n, if(n % 7 = 0, NULL, repeat('é', n % 90) || n) AS text, n % 3 = 0 AS flag,
    if(n % 5 = 0, NULL, [{a: n}, NULL]) AS list FROM range(40001) t(n)`;
  await expectSame(db, oracle, sql, { ordered: true });
  const table = await db.query(sql);
  expect([...table.getChild("text")]).toEqual((await oracle.queryText(sql)).rows.map((row) => row[1]));
  expect(table.getChild("list").get(39999).get(0).a).toBe(39999n);
  expect(table.batches.length).toBeGreaterThan(1);
});

test("strings of any length leave the engine whole, a stretch at a time", async () => {
  const text = "CASE WHEN i % 7 > 0 THEN repeat(i || 'é', if(i % 450 = 1, 90001, i % 5 * 101)) END";
  await expectSame(db, oracle, `SELECT ${text} AS text, [text, NULL] AS list FROM range(1000) r(i)`, { ordered: true });
});

test("many rows of text, which the workers write, read as a few do", async () => {
  const sql = `SELECT n / 7 AS d, (n / 7)::FLOAT AS f, n::DECIMAL(30, 4) AS m, DATE '0001-01-01' - n::INT AS day, NULL AS nothing,
    make_timestamp(n * 987654321987)::TIMESTAMPTZ AS moment, to_seconds(n * 999) AS span, unhex(md5(n::VARCHAR)) AS bytes,
    md5(n::VARCHAR)::UUID AS id, to_json({n: n}) AS json, MAP {n: ['a b', '']} AS map, 'y'::ENUM('x', 'y') AS label,
    'A' COLLATE NOCASE AS collated, n AS d FROM range(25000) t(n)`;
  const settings = { TimeZone: "Europe/Paris" };
  const kept = await db.execute(sql, { settings });
  expect(JSON.stringify(await db.queryText(sql, { settings })) === JSON.stringify(await kept.sliceText(0, 25000))).toBe(
    true,
  );
  await kept.release();
});

test("changes that several workers share leave DuckDB's rows", async () => {
  const rows = (count) =>
    `SELECT n, if(n % 9 = 0, NULL, 'kind ' || n % 40), md5(n::VARCHAR), [n] FROM range(${count}) t(n)`;
  const check = `SELECT count(*), sum(rowid_order % 1000 * k), sum(md5_number_lower(concat(k, kind, code, list[1]))), max(k),
    (SELECT count(*) FROM t WHERE k > 199000) FROM (SELECT *, row_number() OVER () AS rowid_order FROM t)`;
  const before = await memoryUsed();
  await expectScript(
    db,
    oracle,
    `CREATE TABLE source(k, kind, code, list) AS ${rows(300_001)}
    CREATE TABLE t AS FROM source LIMIT 10`,
  );
  for (const change of [
    "INSERT INTO t FROM source",
    "UPDATE t SET code = code || '!', kind = 'kind ' || k % 50 WHERE k % 3 > 0",
    "DELETE FROM t WHERE k % 10 = 1 OR k BETWEEN 65000 AND 140000",
  ]) {
    await expectScript(db, oracle, change);
    await expectSame(db, oracle, check);
  }
  await db.query("DROP TABLE t; DROP TABLE source");
  expect(await memoryUsed()).toBe(before);
});

test("a table's own rows are read, copied and written as a pipeline's are", async () => {
  await expectScript(
    db,
    oracle,
    `CREATE TABLE own AS SELECT  1000000000000 + n % 200 AS based, nullif(n % 7, 0) AS holey, 'kind ' || n % 5 AS kind, md5(n::VARCHAR) AS code, [n] AS list FROM range(9000) t(n)
    DELETE FROM own WHERE code LIKE 'abc%' OR code LIKE '12%'
    INSERT INTO own FROM own
    CREATE TABLE copied AS SELECT code, based, based AS again, kind FROM own
    CREATE TABLE none AS FROM own LIMIT 0`,
  );
  for (const table of ["own", "copied", "none"]) {
    await expectSame(db, oracle, `FROM ${table}`, { ordered: true });
    await db.query(`COPY ${table} TO '${folder}/own.parquet'`);
    expect(await oracle.queryText(`FROM '${folder}/own.parquet'`)).toEqual(await oracle.queryText(`FROM ${table}`));
  }
  expect((await (await db.execute("CREATE TABLE shown AS FROM own")).report()).pipelines).not.toEqual([]);
  await db.query("DROP TABLE own; DROP TABLE copied; DROP TABLE none; DROP TABLE shown");
});

test("a stream gives the rows before a failure, and gives back what it had computed ahead", async () => {
  const before = await memoryUsed();
  let seen = 0;
  const failing = async () => {
    for await (const { numRows } of db.stream("SELECT if(n < 2000000, n, error('late')) FROM range(3000000) t(n)"))
      seen += numRows;
  };
  await expect(failing()).rejects.toThrow("late");
  expect(seen).toBeGreaterThan(1_000_000);
  for await (const _ of db.stream("SELECT if(n < 2000000, n, error('late')) FROM range(3000000) t(n)")) break;
  expect(await memoryUsed()).toBe(before);
});

test("a stream whose later rows are wider than its first stays within a low limit", async () => {
  const settings = { memory_limit: "48MB" };
  const wider = "SELECT repeat('x', if(n < 900000, 1, 600)) || n AS text FROM range(1300000) t(n)";
  expect(await countRows(db.stream(wider, { settings }))).toBe(1_300_000);

  await oracle.run(`COPY (${wider} WHERE n >= 700000) TO '${folder}/wider.parquet' (ROW_GROUP_SIZE 60000)`);
  expect(await countRows(db.stream(`FROM '${folder}/wider.parquet'`, { settings }))).toBe(600_000);
});

import { describe, expect, test } from "vitest";
import { scanOf } from "../parquet/skipping.ts";
import { expectSame, openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const ROWS = `SELECT i, (i * 7919) % 100003 AS n, i % 3 AS g, nullif((i * 31) % 1009 - 500, 7) AS x,
  CASE i % 50 WHEN 0 THEN 'nan' WHEN 1 THEN '-inf' WHEN 2 THEN NULL ELSE ((i * 13) % 997 - 400) / 7 END::DOUBLE AS d,
  ['pear', NULL, 'apple', 'a fruit with a long name', ''][1 + i % 5] AS fruit,
  CASE WHEN i % 11 > 0 THEN 'https://example.org/a/long/shared/path/' || repeat('z', i % 9) || (i * 17) % 30011 END AS url`;
for (const [name, rows] of [
  ["big", 150_000],
  ["small", 700],
]) {
  const sql = `CREATE TABLE ${name} AS ${ROWS} FROM range(${rows}) t(i)`;
  await Promise.all([db.queryText(sql), oracle.run(sql)]);
}

const countOf = async (sql) => Number((await db.queryText(`SELECT count(*) FROM (${sql})`)).rows[0][0]);

describe.each(["small", "big"])("a sort of the %s table", (table) => {
  test.each([
    "n",
    "i DESC",
    "i // 100000",
    "x NULLS FIRST",
    "d DESC, g",
    "fruit DESC NULLS FIRST, x",
    "url",
    "g, url DESC, d",
    "replace(url, 'z', chr(0))",
    "x::HUGEINT * 10000000000000000000000, d",
    "to_days(g::INTEGER) + to_hours(x), x > 0",
    "[x, g][:1 + i % 3] DESC",
    "{a: fruit, b: [url, NULL][:g]}, d",
  ])("by %s is stable", async (keys) => {
    // Weighing each row by its place shows any row that is out of place.
    const check = (order) => `SELECT sum(place * i), sum(place * n) FROM
      (SELECT *, row_number() OVER () AS place FROM (SELECT i, n FROM ${table} ORDER BY ${order}))`;
    expect((await db.queryText(check(keys))).rows).toEqual((await oracle.queryText(check(`${keys}, i`))).rows);
  });
});

describe("the top rows", () => {
  const KEYS = [
    "i DESC",
    "g DESC",
    "g, i // 7 DESC",
    "x NULLS FIRST",
    "x DESC NULLS LAST",
    "d DESC NULLS FIRST",
    "url DESC",
    "fruit, url",
  ];
  const expectTop = async (keys, limit, settings) => {
    const top = (order) => `SELECT i, url FROM big ORDER BY ${order} LIMIT ${limit}`;
    expect((await db.queryText(top(keys), { settings })).rows).toEqual(
      (await oracle.queryText(top(`${keys}, i`))).rows,
    );
  };

  test.each(KEYS)("by %s keep the first of those that tie", async (keys) => {
    for (const limit of ["7", "20 OFFSET 3000", "20 OFFSET 70000"]) await expectTop(keys, limit);
  });

  test.each(SWITCHES)("are the same with %o", (settings) => expectTop("g DESC, x", 40, settings));
});

describe("the top rows of a Parquet file", async () => {
  const file = `'${scratchFolder()}/rows.parquet'`;
  await oracle.run(`COPY (${ROWS} FROM range(300000) t(i)) TO ${file} (ROW_GROUP_SIZE 30720)`);

  test.each([
    ["true", "i DESC"],
    ["true", "x NULLS FIRST"],
    ["true", "d DESC"],
    ["true", "fruit DESC NULLS LAST, n"],
    ["g = 1", "url"],
    ["n < 3", "x"],
    ["n < 9 OR x IS NULL AND i < 9000", "x DESC NULLS FIRST"],
    ["n < 3 OR x IS NULL", "x NULLS LAST"],
  ])("where %s, by %s", async (filter, keys) => {
    const top = (order) => `SELECT *, n + 1 AS m FROM ${file} WHERE ${filter} ORDER BY ${order} LIMIT 15 OFFSET 5`;
    expect((await db.queryText(top(keys))).rows).toEqual((await oracle.queryText(top(`${keys}, i`))).rows);
  });

  test("are sought only in the row groups that their key reaches", async () => {
    const scan = await scanOf(db, `FROM ${file} ORDER BY i DESC LIMIT 5`);
    expect(scan).toMatchObject({ runs: 10, runsSkipped: 9 });
  });
});

describe("LIMIT", () => {
  test.each([
    "FROM small ORDER BY n LIMIT 10%",
    "FROM big LIMIT 0.01 PERCENT OFFSET 140000",
    "FROM small LIMIT NULL% OFFSET 690",
    "FROM small LIMIT 7 % 4",
    "FROM small ORDER BY n LIMIT (SELECT max(g) FROM big) OFFSET (SELECT count(*) // 2 FROM small)",
    "FROM small LIMIT (SELECT NULL) OFFSET 695 + random() / 10",
    "FROM range(1000000000000) LIMIT (SELECT 3)",
  ])("%s", (sql) => expectSame(db, oracle, sql, { ordered: true }));

  test.each([
    ["FROM small LIMIT 101%", /from 0 to 100/],
    ["FROM small LIMIT (SELECT -1)", /negative/],
  ])("%s fails", (sql, message) => expect(db.queryText(sql)).rejects.toThrow(message));
});

describe("DISTINCT ON", () => {
  test.each([
    "SELECT DISTINCT ON (x) x, i, url FROM big ORDER BY n DESC, i",
    "SELECT DISTINCT ON (1, g) fruit, n FROM big ORDER BY fruit, g, d NULLS FIRST, i",
    "SELECT DISTINCT ON (total % 3) sum(i) AS total FROM small GROUP BY x ORDER BY total",
    "SELECT DISTINCT ON (COLUMNS('^[gx]$')) i FROM small ORDER BY i",
    "SELECT DISTINCT ON ((SELECT g)) i FROM small ORDER BY i DESC",
  ])("%s", (sql) => expectSame(db, oracle, sql, { ordered: true }));

  test("without an order keeps each key's first row", async () => {
    const { rows } = await db.queryText("SELECT sum(i), count(*) FROM (SELECT DISTINCT ON (x) i FROM big)");
    expect(rows).toEqual(
      (await oracle.queryText("SELECT sum(i), count(*) FROM (SELECT min(i) i FROM big GROUP BY x)")).rows,
    );
  });
});

describe("a sample", () => {
  test.each([
    ["big USING SAMPLE 1000", 1000],
    ["small USING SAMPLE 1000 ROWS", 700],
    ["big USING SAMPLE reservoir(1%) REPEATABLE (7)", 1500],
    ["big b TABLESAMPLE 5 ROWS, small TABLESAMPLE (3)", 15],
    ["small USING SAMPLE 100% (bernoulli)", 700],
    ["small USING SAMPLE system(0 PERCENT)", 0],
  ])("of %s has its size", async (from, rows) => expect(await countOf(`FROM ${from}`)).toBe(rows));

  test.each(["10%", "10% (bernoulli, 3)", "15000 ROWS", "reservoir(15000) REPEATABLE (1)"])(
    "of %s is even, and is drawn before WHERE",
    async (sample) => {
      for (const half of ["i < 75000", "i % 2 = 0"]) {
        // That is over eight standard deviations.
        expect(Math.abs((await countOf(`FROM big WHERE ${half} USING SAMPLE ${sample}`)) - 7500)).toBeLessThan(700);
      }
    },
  );

  test.each(["range(4096000)", "stored"])("of %s by system takes runs of rows", async (from) => {
    await db.query("CREATE TABLE IF NOT EXISTS stored AS FROM range(4096000)");
    const sql = `SELECT count(*), count(DISTINCT range // 4096) FROM ${from} USING SAMPLE 10%`;
    const [rows, stretches] = (await db.queryText(sql)).rows[0].map(Number);
    expect(Math.abs(rows - 409_600)).toBeLessThan(150_000);
    expect(stretches).toBeLessThan(700);
  });

  test("of a few rows of a table has different ones, from all over it", async () => {
    const sql = "SELECT count(DISTINCT i), count(*) FILTER (n = i * 7919 % 100003), avg(i) FROM big USING SAMPLE 140";
    const [different, whole, mean] = (await db.queryText(sql)).rows[0].map(Number);
    expect([different, whole]).toEqual([140, 140]);
    expect(Math.abs(mean - 75_000)).toBeLessThan(30_000);
  });

  test("follows from its seed alone", async () => {
    const draw = async (seed, settings) =>
      (await db.queryText(`SELECT sum(i) FROM big USING SAMPLE 1% (system, ${seed})`, { settings })).rows;
    const first = await draw(1);
    for (const settings of [{ threads: 1 }, ...SWITCHES]) expect(await draw(1, settings)).toEqual(first);
    expect(await draw(2)).not.toEqual(first);
  });
});

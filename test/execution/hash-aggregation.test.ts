import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const [db, oracle] = [await openX128(), await openOracle()];

// With 400,000 different keys, about twenty pairs have the same 32-bit hash.
const CREATE = `CREATE TABLE t AS SELECT i, i * 7919 % 400009 * 1000003 AS wide, i // 3 * 7919 % 200003 * 1000003 AS runs,
  CASE WHEN i % 17 > 0 THEN i * 7919 % 20011 * 1000003 END AS gappy, (i % 101)::SMALLINT AS n, 9223372036854775807 - i % 9 AS large,
  CASE WHEN i % 7 > 0 THEN (i % 1000 / 100)::DECIMAL(4, 2) END AS m FROM range(700000) r(i)`;
await db.query(CREATE);
await oracle.run(CREATE);

const digest = (keys, calls = "count(*) AS c, sum(n) AS s, min(m) AS least") =>
  `SELECT count(*) AS groups, sum(ascii(md5(g::VARCHAR))) AS digest FROM (SELECT ${keys}, ${calls} FROM t GROUP BY ALL) g`;
const pipelinesOf = async (sql, settings) =>
  (await db.explain(sql, { analyze: true, settings })).pipelines.filter(({ name }) => name.endsWith("merged groups"));

describe("a table that forgets its groups", () => {
  test.each(["wide", "runs", "gappy, n // 8", "wide / 3"])("finds them again, by %s", async (keys) => {
    await expectSame(db, oracle, digest(keys));
  });

  test.each([{ threads: 1 }, { vector_size: 77 }, { fusion: false }])("does so with %o", async (settings) => {
    await expectSame(db, oracle, digest("wide"), { settings });
  });

  test("serves DISTINCT, and keeps the first row of a group", async () => {
    await expectSame(db, oracle, "SELECT n % 3, count(DISTINCT wide), sum(DISTINCT runs) FROM t GROUP BY ALL");
    const { rows } = await db.queryText(
      "SELECT bool_and(f = least) FROM (SELECT first(i) AS f, min(i) AS least FROM t GROUP BY wide)",
    );
    expect(rows).toEqual([["true"]]);
  });

  test("merges on the way, so that its memory follows the groups and not the rows", async () => {
    const sql = `SELECT count(*) AS n, min(c) AS least, max(c) AS most, sum(c * s) AS total
      FROM (SELECT count(*) AS c, sum(i) AS s FROM range(5000000) r(i) GROUP BY i * 7919 % 150001 * 1000003)`;
    const settings = { memory_limit: "96MB", max_temp_directory_size: "0MB" };
    await expectSame(db, oracle, sql, { settings });
    expect((await pipelinesOf(sql, settings)).length).toBeGreaterThan(1);
  });
});

test("many long strings are told apart, NULL among them", async () => {
  await expectSame(db, oracle, digest("'a key that is too long to be inline ' || (wide + gappy % 2)"));
});

test("strings that a join brings are prefetched, be they long, short, NULL or missing", async () => {
  const create = `CREATE TABLE names AS SELECT i AS id, CASE WHEN i % 5 > 0 THEN repeat('name', i % 7) || i END AS name FROM range(90000) r(i)`;
  await Promise.all([db.query(create), oracle.run(create)]);
  const sql = `SELECT count(*) AS groups, sum(length(name) * s) AS digest
    FROM (SELECT name, sum(n) AS s FROM t LEFT JOIN names ON id = i % 100003 GROUP BY name)`;
  await expectSame(db, oracle, sql);
  const { pipelines } = await db.explain(sql);
  expect(pipelines.flatMap(({ primitives }) => primitives.map(({ name }) => name))).toContain("prefetch_strings");
});

describe("groups by date_trunc", async () => {
  const create = `CREATE TABLE moments AS SELECT i, moment, moment::DATE AS day, moment::TIMESTAMPTZ AS instant,
      CASE i % 3 WHEN 0 THEN 'infinity' WHEN 1 THEN '-infinity' ELSE moment END::TIMESTAMP AS endless,
      'infinity'::DATE AS never
    FROM (SELECT i, CASE WHEN i % 11 > 0 THEN TIMESTAMP '1969-02-01' + to_seconds(i * 1409) END AS moment FROM range(50000) r(i))`;
  await Promise.all([db.query(create), oracle.run(create)]);
  const by = (keys) => `SELECT ${keys}, count(*) AS c, sum(i) AS s FROM moments GROUP BY ALL`;

  test.each(["decade", "isoyear", "quarter", "month", "week", "day", "hour"])("index an array, by %s", async (unit) => {
    const sql = by(`date_trunc('${unit}', moment) AS start`);
    await expectSame(db, oracle, sql);
    const [{ primitives }] = (await db.explain(sql)).pipelines;
    expect(primitives.filter(({ name }) => name.startsWith("find_group"))).toEqual([]);
  });

  test.each([
    "date_trunc('month', moment) AS a, date_trunc('week', moment) AS b, date_trunc('year', day) AS d",
    "date_trunc('minute', moment) AS a, count(DISTINCT i % 2) AS d",
    "date_trunc('day', endless) AS a, date_trunc('day', never) AS b",
    "date_trunc('month', instant) AS a",
    "date_trunc(NULL, moment) AS a",
  ])("are right for %s", async (keys) => {
    await expectSame(db, oracle, by(keys));
    await expectSame(db, oracle, by(keys), { settings: { fusion: false, simd: false, vector_size: 77 } });
  });
});

describe("sums", () => {
  test("of a column and constants share one state", async () => {
    const sql = "SELECT sum(n + 1), sum(n - 200), avg(n + 7), sum(n) FROM t";
    await expectSame(db, oracle, sql);
    const [{ primitives }] = (await db.explain(sql)).pipelines;
    expect(primitives.map(({ name }) => name)).toEqual(["aggr_sum_count_i16_col"]);
  });

  test("count a constant only for the rows that have a value", async () => {
    await expectSame(
      db,
      oracle,
      "SELECT n, sum(m + 1.25), sum(m - 1), avg(gappy + 5), sum(DISTINCT n + 1) FROM t GROUP BY n",
      { approximate: true },
    );
    await expectSame(db, oracle, "SELECT sum(n + 1), sum(m + 1.25) FROM t WHERE i % 7 = 0 AND i > 699999");
  });

  test("still fail where the addition overflows", async () => {
    await expect(db.query("SELECT sum(large + 1) FROM t")).rejects.toMatchObject({ code: "overflow" });
  });

  test("pass 64 bits within a vector", async () => {
    await expectSame(
      db,
      oracle,
      "SELECT sum(large), sum(-large), max(large::HUGEINT * i), min(gappy::HUGEINT * large) FROM t",
    );
  });
});

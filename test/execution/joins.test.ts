import { beforeAll, expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const table = (name, rows, step, keys = 5) => `CREATE TABLE ${name} AS SELECT i,
  nullif(i * ${step} % ${keys}, 3)::INT AS a, nullif(i * ${step} % ${keys + 2} // 2, 2) * 1000000007 AS b,
  nullif((i * ${step} % ${keys - 1})::VARCHAR, '1') AS s, nullif(i * ${step} % ${keys + 6}, 4) * 40000 AS w
  FROM range(${rows}) r(i);`;
const TABLES = [
  table("t", 23, 1),
  table("u", 9, 2, 8),
  table("e", 0, 1),
  table("big", 40_000, 3, 30_011),
  table("mid", 3000, 7, 1009),
].join("");

beforeAll(() => Promise.all([db.query(TABLES), oracle.run(TABLES)]));

const TYPES = ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"];
const KEYED = [
  "x.a = y.a",
  "x.i = y.i AND x.s <> y.s",
  "x.w = y.w",
  "x.b = y.b AND x.i + y.i > 20",
  "x.a IS NOT DISTINCT FROM y.a",
  "x.w IS NOT DISTINCT FROM y.w",
  "x.s IS NOT DISTINCT FROM y.s AND x.a = y.a",
];

test.each(TYPES)("%s JOIN", async (type) => {
  for (const on of [...KEYED, "x.a + y.a = 4", "x.a = y.a AND x.i > 3 AND y.i < 7", "false"])
    for (const [left, right] of ["tu", "ut", "te", "et"])
      await expectSame(db, oracle, `FROM ${left} x ${type} JOIN ${right} y ON ${on}`);
});

test.each([{}, ...SWITCHES])("joins of many rows with %j", async (settings) => {
  for (const [i, on] of KEYED.entries()) {
    const from = i % 2 ? "big x $ JOIN mid y" : "mid x $ JOIN big y";
    const sums = "count(*), sum(x.i), count(x.s)";
    await expectSame(db, oracle, `SELECT ${sums}, sum(y.i), max(y.s) FROM ${from.replace("$", "FULL")} ON ${on}`, {
      settings,
    });
    for (const type of ["SEMI", "ANTI"])
      await expectSame(db, oracle, `SELECT ${sums} FROM ${from.replace("$", type)} ON ${on}`, { settings });
  }
});

test.each([{}, ...SWITCHES])("a cross product with %j", async (settings) => {
  const sums = "count(*), sum(x.i * y.a), max(x.s || y.s), count(y.i / 2), sum(y.w), min(y.s), bool_or(y.a > 1)";
  for (const rest of ["", "WHERE x.a + y.a < 9 AND y.s <> '2' GROUP BY y.s, y.b", "WHERE x.s <> y.s GROUP BY y.a"])
    await expectSame(db, oracle, `SELECT ${sums} FROM mid x, u y ${rest}`, { settings });
});

const RANGES = [
  "x.i + 900 < y.a",
  "y.a BETWEEN x.a - 1 AND x.a + 1",
  "x.a BETWEEN y.a - 1 AND y.a + y.i % 7 AND x.s <> y.s",
  "x.w > y.w + 39000000 AND x.i <= y.i",
  "x.s > y.s AND x.s < y.s || '1'",
  "x.a % 3 = y.a % 3 AND x.i >= y.i AND x.i < y.i + y.a % 9",
  "x.a % 2 IS NOT DISTINCT FROM y.a % 2 AND x.i / 2 > y.i / 2 AND x.i / 2 <= y.i / 2 + 3",
];

test.each(RANGES)("ON %s", async (on) => {
  for (const [i, settings] of [{}, ...SWITCHES].entries()) {
    const type = TYPES[i % TYPES.length];
    const sums = `count(*), sum(x.i), count(x.s)${/SEMI|ANTI/.test(type) ? "" : ", sum(y.i * x.a), count(y.s)"}`;
    await expectSame(db, oracle, `SELECT ${sums} FROM mid x ${type} JOIN mid y ON ${on}`, { settings });
  }
});

test.each(TYPES)("ASOF %s JOIN", async (type) => {
  // DuckDB takes no other terms in these two.
  const further = type === "RIGHT" || type === "FULL" ? "" : "AND x.s <> y.s";
  const events = "(SELECT i * 3 AS i, a, s FROM t)";
  for (const on of ["ON x.i >= y.i", "ON x.a = y.a AND y.i > x.i", `ON x.w / 20000 > y.i ${further}`, "USING (a, i)"])
    await expectSame(db, oracle, `FROM t x ASOF ${type} JOIN ${events} y ${on}`);
  await expectSame(
    db,
    oracle,
    `SELECT count(*), sum(x.i) FROM big x ASOF ${type} JOIN mid y ON x.a = y.a AND x.i % 3000 <= y.i`,
  );
});

test.each([
  ["FROM t ASOF JOIN u ON t.i = u.i", "invalid-query"],
  ["FROM t ASOF JOIN u ON t.i > u.i AND t.a < u.a", "invalid-query"],
  ["SELECT u.i FROM t SEMI JOIN u USING (a)", "unknown-table"],
  ["FROM t RIGHT JOIN u NEAREST BY DISTANCE u.i", "syntax"],
])("%s fails with %s", (sql, code) => expect(db.queryText(sql)).rejects.toMatchObject({ code }));

test("an interval join does not try every pair", async () => {
  const sql = `SELECT count(*) FROM range(400000) x(t) JOIN (SELECT i AS lo, i + if(i = 0, 400000, 1) AS hi FROM range(400000) r(i))
    ON t >= lo AND t < hi`;
  expect((await db.queryText(sql)).rows).toEqual([["799999"]]);
});

test.each([
  "SELECT *, t.a, u.a FROM t FULL JOIN u USING (a, s)",
  "SELECT a, i FROM t FULL OUTER JOIN u USING (a, i) FULL JOIN (SELECT 9::BIGINT AS a) USING (a) WHERE a > 1",
  "FROM t FULL JOIN u USING (i) LEFT JOIN e USING (i) RIGHT JOIN (SELECT 30 AS i UNION ALL SELECT 2) USING (i)",
  "SELECT a FROM t JOIN u USING (a, a) JOIN u v ON v.i = 1 JOIN u w USING (a)",
  "FROM t POSITIONAL JOIN u",
  "SELECT count(*), count(y.s), sum(x.i * y.w), max(x.s || y.s) FROM big x POSITIONAL JOIN (FROM big WHERE a > 9000) y",
  "SELECT count(*), sum(x.i * y.i), sum(y.i) FROM (FROM range(700000) r(i) WHERE i % 7 > 0) x POSITIONAL JOIN range(900000) y(i)",
  "FROM e POSITIONAL JOIN u POSITIONAL JOIN t",
  "SELECT t.i, u.i FROM t JOIN u NEAREST 2 BY DISTANCE abs(t.a - u.i + 0.1)",
  "SELECT t.i, x.i FROM t LEFT JOIN u x APPROX NEAREST BY SIMILARITY t.a * x.i + x.i",
  "FROM t NATURAL FULL JOIN u",
  "FROM t NATURAL ANTI JOIN u SEMI JOIN u USING (a)",
  "FROM t FULL JOIN u ON t.a = u.a WHERE t.i IS NULL OR t.i > 20",
])("%s", (sql) => expectSame(db, oracle, sql));

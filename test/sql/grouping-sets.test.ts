import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const [db, oracle] = [await openX128(), await openOracle()];
await oracle.run("SET threads = 1");

for (const sql of [
  `CREATE TABLE big AS SELECT i, i % 7 AS a, CASE WHEN i % 11 > 0 THEN 'some long string ' || i % 13 END AS b,
     nullif(i % 17, 0) * 1000003 AS c, i % 1000 / 8 AS d FROM range(60000) t(i)`,
  "CREATE TABLE t AS FROM (VALUES (1, 'a', 10), (1, 'b', 20), (2, 'a', 30), (NULL, NULL, 5)) t(a, b, c)",
]) {
  await db.query(sql);
  await oracle.run(sql);
}

const same = (sql, options) => expectSame(db, oracle, sql, { approximate: true, ...options });

test.each([
  "SELECT a, b, grouping(a, b), grouping_id(a), grouping(b) + 1, sum(c) FROM t GROUP BY ROLLUP (a, b)",
  "SELECT a, b, count(*) FROM t GROUP BY GROUPING SETS (a, a, (), (a, a), GROUPING SETS (b, ROLLUP ((a, b))))",
  "SELECT a, b, c, grouping() FROM t GROUP BY a, CUBE (b), ROLLUP (c)",
  "SELECT a + 1 AS x, grouping(x), grouping(t.a + 1) FROM t GROUP BY ROLLUP (x)",
  "SELECT 5, 5 + a, count(*) FROM t GROUP BY ROLLUP (1), a",
  "SELECT grouping(a) FROM t GROUP BY a",
  "SELECT a, count(*), sum(c) FROM t WHERE c > 100 GROUP BY GROUPING SETS ((), (), a)",
  "FROM (SELECT a, b, sum(c) FROM t GROUP BY ROLLUP (a, b)) WHERE a IS NULL",
  "SELECT count(*) FROM (SELECT 1 FROM t GROUP BY CUBE (a, b))",
  "SELECT a, sum(c) FROM t GROUP BY ROLLUP (a) HAVING grouping(a) = 1 OR a > 1",
  "SELECT a, (SELECT sum(n) FROM (SELECT count(*) + 1 AS n FROM t u WHERE u.a = t.a GROUP BY ROLLUP (b))) AS n FROM t",
  "SELECT (a, b) = (1, 'a') AS is_first, count(*) FROM t GROUP BY (a, b) = (1, 'a')",
  "SELECT count(*) FROM t GROUP BY (a - 1)::BIGINT, b",
  "SELECT a + 1, b, count(*) FROM t GROUP BY GROUPING SETS ((a + 1, b), (b))",
  "SELECT a, b, c, count(*), sum(i), avg(d), min(b), max(b || '!'), stddev(i), first(i) FROM big GROUP BY CUBE (a, b, c)",
  "SELECT a, b, count(DISTINCT c), median(d), md5(string_agg(i)), sum(i) FROM big GROUP BY ROLLUP (a, b)",
])("%s", (sql) => same(sql));

test.each([...SWITCHES, { threads: 1 }])("%o changes nothing", (settings) =>
  same("SELECT a, b, c, sum(i), count(b), arg_max(b, i) FROM big GROUP BY ROLLUP (a, b, c)", { settings }),
);

// DuckDB's own answer depends on the order in which it merges groups.
test("a coarser set keeps the order of the rows", async () => {
  const sql = "SELECT bool_and(l = m) FROM (SELECT last(i) AS l, max(i) AS m FROM big GROUP BY CUBE (a, b))";
  expect((await db.queryText(sql)).rows).toEqual([["true"]]);
});

test("the input runs once, and coarser sets merge states", async () => {
  const { pipelines } = await db.explain("SELECT sum(i) FROM big GROUP BY CUBE (a, b)");
  const names = pipelines.flatMap(({ primitives }) => primitives.map(({ name }) => name));
  expect(names.filter((name) => name.startsWith("aggr_sum"))).toHaveLength(1);
  expect(names.filter((name) => name.startsWith("merge_sum"))).toHaveLength(3);
});

test.each([
  ["SELECT grouping(a) FROM t", "needs a GROUP BY"],
  ["SELECT grouping(c) FROM t GROUP BY ROLLUP (a)", "must be a key"],
  ["SELECT a FROM t WHERE grouping(a) = 0 GROUP BY a", "not allowed in WHERE"],
  [`SELECT 1 FROM t GROUP BY CUBE (${Array(40).fill("a")})`, "4,096 grouping sets"],
])("%s fails", (sql, message) => expect(db.query(sql)).rejects.toThrow(message));

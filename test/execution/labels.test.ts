import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

// A string that is one of a few constants is kept as a dictionary code.
const [db, oracle] = [await openX128(), await openOracle()];
const ROWS = `CREATE TABLE t AS SELECT i, nullif(i % 11, 3) AS n,
  CASE i % 13 WHEN 0 THEN NULL WHEN 1 THEN DATE 'infinity' ELSE DATE '2024-01-01' + (i % 400)::INTEGER END AS day
  FROM range(70000) r(i)`;
await Promise.all([db.queryText(ROWS), oracle.run(ROWS)]);

const SIZE = `CASE WHEN n < 2 THEN 'small' WHEN n < 4 THEN '' WHEN n < 6 THEN NULL WHEN n < 8 THEN 'larger than a view holds'
  WHEN n = 9 THEN 'small' END`;
const LABELLED = `(SELECT i, ${SIZE} AS size, dayname(day) AS weekday, monthname(day) AS month FROM t)`;
const GROUPED = `SELECT ${SIZE} AS size, dayname(day) AS weekday, count(*) AS n, min(monthname(day)) AS m FROM t GROUP BY 1, 2`;

test.each([
  GROUPED,
  `SELECT size, month, i FROM ${LABELLED} ORDER BY size DESC, month, i LIMIT 5 OFFSET 30000`,
  `SELECT upper(size) AS s, count(DISTINCT month) AS n FROM ${LABELLED} WHERE weekday != 'Monday' GROUP BY 1`,
  `SELECT a.size, count(*) AS n FROM ${LABELLED} a JOIN (SELECT CASE WHEN i = 0 THEN '' ELSE 'small' END AS s FROM t WHERE i < 3) b ON size = s GROUP BY 1`,
  `SELECT size FROM ${LABELLED} UNION SELECT weekday FROM ${LABELLED}`,
  `SELECT max(r) AS r FROM (SELECT rank() OVER (PARTITION BY size ORDER BY month) AS r FROM ${LABELLED})`,
  `WITH RECURSIVE r(n, s) AS (SELECT i, CASE WHEN i = 0 THEN 'a' ELSE 'b' END FROM t WHERE i < 2
    UNION SELECT n + 1, CASE WHEN s = 'a' THEN 'c' ELSE 'a' END FROM r WHERE n < 5) FROM r`,
  "SELECT k, sum(v) AS total, count(*) AS n FROM (UNPIVOT (SELECT i, n, i % 5 AS m FROM t) ON i, n, m INTO NAME k VALUE v) GROUP BY k",
  "SELECT i, e, o FROM t, unnest([n::VARCHAR, NULL, day::VARCHAR]) WITH ORDINALITY u(e, o) WHERE i < 9",
  "SELECT CASE WHEN n > 0 THEN NULL::VARCHAR END AS s, count(*) AS n FROM t GROUP BY 1",
])("%s", (sql) => expectSame(db, oracle, sql));

test.each(SWITCHES)("with %o", (settings) => expectSame(db, oracle, GROUPED, { settings }));

test("groups of labels need no hashing", async () => {
  const { pipelines } = await db.explain(GROUPED);
  const names = pipelines.flatMap(({ primitives }) => primitives.map(({ name }) => name));
  expect(names.filter((name) => /^map_(case|dayname|hash)/.test(name)).map((name) => name.split("_")[1])).toEqual([
    "case",
    "dayname",
  ]);
});

test("a table keeps them after the query has ended", async () => {
  const sql = `CREATE TABLE kept AS FROM ${LABELLED}`;
  await Promise.all([db.queryText(sql), oracle.run(sql)]);
  await expectSame(db, oracle, GROUPED);
  await expectSame(db, oracle, "SELECT size, weekday, sum(i) AS total FROM kept GROUP BY ALL");
});

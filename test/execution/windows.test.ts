import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

// `g` makes three partitions, `h` one for every few rows, and `x` many peers.
const ROWS = `SELECT i, nullif(i % 3, 2) AS g, i // 3 AS h, CASE WHEN i % 5 > 0 THEN (i * 7919) % 101 END AS x,
  CASE WHEN i % 7 > 0 THEN 'a string that is not inline ' || (i * 13) % 17 END AS s,
  DATE '2024-01-01' + ((i * 31) % 400)::INTEGER AS day, ((i * 17) % 1000 / 8)::DOUBLE AS d`;
for (const [name, rows] of [
  ["big", 20_000],
  ["small", 900],
  ["nothing_at_all", 0],
]) {
  const sql = `CREATE TABLE ${name} AS ${ROWS} FROM range(${rows}) t(i)`;
  await Promise.all([db.queryText(sql), oracle.run(sql)]);
}

const same = (sql, settings) => expectSame(db, oracle, sql, { approximate: true, settings });
const planOf = async (sql) => (await db.queryText(`EXPLAIN ${sql}`)).rows[0][1];

const MOVING = "PARTITION BY g ORDER BY i ROWS BETWEEN 70 PRECEDING AND 30 FOLLOWING";
const CALLS = {
  ranks: `row_number() OVER (PARTITION BY h ORDER BY x, i), rank() OVER (PARTITION BY g ORDER BY x DESC),
    dense_rank() OVER (PARTITION BY g ORDER BY x DESC, s), percent_rank() OVER (ORDER BY s NULLS FIRST),
    cume_dist() OVER (PARTITION BY s ORDER BY d), ntile(7) OVER (PARTITION BY g ORDER BY i)`,
  neighbours: `lag(x) OVER w, lead(s, 2, 'none') OVER w, lag(x, g - 1, -i IGNORE NULLS) OVER w,
    lead(day, "default" := day) OVER w, fill(x::DOUBLE) OVER w`,
  "values of frames": `first_value(x IGNORE NULLS) OVER (w ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING), last(s) OVER w,
    nth_value(x, 3) OVER (w ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW), nth_value(i, x) OVER w`,
  "orders of their own": `rank(ORDER BY x) OVER (${MOVING}), cume_dist(ORDER BY x DESC) OVER (${MOVING}),
    nth_value(x, 9 ORDER BY d, i IGNORE NULLS) OVER (${MOVING}), lead(i ORDER BY d, i) OVER (${MOVING})`,
  "whole partitions": `sum(x) OVER (), max(s) OVER (PARTITION BY g), median(d) OVER (PARTITION BY x),
    count(DISTINCT s) FILTER (x > 9) OVER (PARTITION BY x), avg(x) OVER (PARTITION BY h)`,
  "ROWS frames": `avg(x) OVER (w ROWS 2 PRECEDING), min(x + i) OVER (${MOVING}), stddev(d) OVER w,
    arg_max(i, x * 100000 + i) FILTER (x < 90) OVER (w ROWS BETWEEN 700 PRECEDING AND 3 PRECEDING),
    sum(i) OVER (w ROWS BETWEEN coalesce(x, 0) PRECEDING AND i % 7 * 400 FOLLOWING)`,
  "RANGE frames": `sum(i) OVER (ORDER BY x RANGE BETWEEN 2 PRECEDING AND 30 FOLLOWING EXCLUDE TIES),
    count(*) OVER (PARTITION BY g ORDER BY day DESC RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND 1 PRECEDING),
    max(i) OVER (ORDER BY d RANGE BETWEEN x / 10 PRECEDING AND 0.5 FOLLOWING)`,
  "GROUPS frames": `sum(i) OVER (PARTITION BY g ORDER BY x DESC GROUPS BETWEEN 1 FOLLOWING AND 3 FOLLOWING),
    count(s) OVER (ORDER BY h GROUPS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE GROUP)`,
  DISTINCT: `count(DISTINCT x) OVER (${MOVING}), sum(DISTINCT x) OVER (${MOVING}), avg(DISTINCT d) OVER w,
    count(DISTINCT s) OVER (ORDER BY h GROUPS 4 PRECEDING EXCLUDE TIES),
    list(DISTINCT x % 4 ORDER BY i) OVER (${MOVING})`,
  quantiles: `median(x) OVER w, quantile_disc(s, [0.1, 0.9]) OVER (${MOVING}), mad(d) OVER (${MOVING}),
    quantile_cont(d, 0.25) FILTER (x > 50) OVER (${MOVING} EXCLUDE CURRENT ROW)`,
  collections: `list(x ORDER BY d DESC, i) OVER (w ROWS 3 PRECEDING), string_agg(s) OVER (PARTITION BY h ORDER BY i),
    histogram(x % 3) OVER (${MOVING}), entropy(s) OVER (${MOVING}), max(x, 2) OVER w, mode(i // 500) OVER (PARTITION BY g ORDER BY i // 500 DESC RANGE CURRENT ROW)`,
};
const over = (table, calls) => `SELECT i, ${calls} FROM ${table} WINDOW w AS (PARTITION BY g ORDER BY i)`;

describe.each(Object.entries(CALLS))("%s", (_, calls) => {
  test.each(["big", "nothing_at_all"])("over %s", (table) => same(over(table, calls)));
});

test.each([{ threads: 1 }, { optimizer: false }, ...SWITCHES])("the answers are the same with %o", (settings) =>
  same(over("small", [CALLS.neighbours, CALLS["ROWS frames"], CALLS.DISTINCT, CALLS.collections].join()), settings),
);

test.each([
  "SELECT g, sum(x), rank() OVER (ORDER BY sum(x)) AS r, sum(sum(x)) OVER () FROM small GROUP BY g QUALIFY r < 3",
  "SELECT i, lag(x) OVER v FROM small WINDOW u AS (PARTITION BY g), v AS (u ORDER BY i) ORDER BY lag(d) OVER (ORDER BY i), i LIMIT 5",
  "SELECT i, (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY x) AS r FROM small WHERE g = t.g)) AS m FROM small t",
  "SELECT i, rank() OVER (ORDER BY (SELECT -x)) IN (SELECT h FROM small) AS found FROM small",
  "SELECT range, row_number() OVER () FROM range(1000000000000) LIMIT 3",
  "SELECT sum(i * n), sum(n) FILTER (x > 0), max(n) FROM (SELECT i, x, row_number() OVER () AS n FROM big)",
  "SELECT i, n FROM (SELECT i, row_number() OVER () AS n FROM big) WHERE i % 9973 = 1",
  "SELECT sum(i * n) FROM (SELECT i, row_number() OVER () AS n FROM range(700000) t(i) WHERE i % 7 > 0)",
  "SELECT x, fill(y) OVER (ORDER BY x DESC) FROM (VALUES (1, NULL), (2, 20), (3, NULL), (5, 10), (7, NULL)) t(x, y)",
  "SELECT fill(y::UHUGEINT) OVER (ORDER BY x::UHUGEINT) FROM (VALUES (0, 0), (1, NULL), (2, 2 ** 71)) t(x, y)",
  "SELECT fill(y) OVER (ORDER BY x) FROM (VALUES (0, 9223372036854775807), (1, NULL), (2, -9223372036854775807)) t(x, y)",
])("%s", (sql) => same(sql));

test("peers get one sum of floats, whichever worker has them", async () => {
  const sql = "SELECT count(*) FROM (SELECT DISTINCT g, sum(1 / (i + 1)) OVER (ORDER BY g) FROM big)";
  expect((await db.queryText(sql)).rows).toEqual([["3"]]);
});

test("volatile calls are apart, but an alias of one is one value", async () => {
  const { rows } = await db.queryText(`SELECT sum(random()) OVER () = sum(random()) OVER (),
    row_number() OVER (ORDER BY random()) AS n FROM small QUALIFY n = 7`);
  expect(rows).toEqual([["false", "7"]]);
});

describe("grouping in place of a sort", () => {
  test.each([
    ["row_number() OVER (PARTITION BY x ORDER BY d DESC, i) <= 3", true],
    ["rank() OVER (PARTITION BY g, s ORDER BY g, x NULLS FIRST) < 50", true],
    ["dense_rank() OVER (PARTITION BY day ORDER BY s) = 1", true],
    ["row_number() OVER (ORDER BY d, i) = 2", true],
    ["dense_rank() OVER (PARTITION BY day ORDER BY s) <= 2", false],
    ["rank() OVER (PARTITION BY g ORDER BY x) > 3", false],
    ["rank() OVER (PARTITION BY g ORDER BY x) = 1 AND cume_dist() OVER (PARTITION BY g ORDER BY x) < 0.5", false],
    ["x > avg(x) OVER (PARTITION BY s)", true],
    ["x > avg(x) OVER (PARTITION BY i)", false],
  ])("QUALIFY %s: %s", async (condition, groups) => {
    const sql = `SELECT i FROM big QUALIFY ${condition}`;
    await same(sql);
    expect((await planOf(sql)).includes("Aggregate")).toBe(groups);
  });
});

test("a filter goes below a window only if the partition keys decide it", async () => {
  const sql = "FROM (SELECT g, i, count(*) OVER (PARTITION BY g ORDER BY i) FROM small) WHERE g = 1 AND i > 100";
  await same(sql);
  expect(await planOf(sql)).toMatch(/Filter i > 100\n[^]*Window[^]*Scan.* where g = 1$/);
});

test.each([
  ["SELECT rank() FROM small", /needs an OVER/],
  ["SELECT abs(x) OVER () FROM small", /which abs is not/],
  ["FROM small WHERE rank() OVER () = 1", /not allowed in WHERE/],
  ["SELECT rank() OVER () AS r FROM small GROUP BY r", /not allowed in GROUP BY/],
  ["SELECT sum(rank() OVER ()) OVER () FROM small", /another window function/],
  ["FROM small QUALIFY x > 1", /needs a window function/],
  ["SELECT rank() OVER w FROM small", /no window named "w"/],
  ["SELECT rank() OVER (w ORDER BY x) FROM small WINDOW w AS (ORDER BY i)", /has an ORDER BY/],
  ["SELECT sum(x) OVER (ROWS 1 FOLLOWING) FROM small", /ends before it starts/],
  ["SELECT sum(x) OVER (ROWS x PRECEDING) FROM small", /cannot be NULL/],
  ["SELECT sum(x) OVER (ORDER BY i RANGE 5 - i PRECEDING) FROM small", /cannot be negative/],
  ["SELECT sum(x) OVER (ORDER BY g, i RANGE 1 PRECEDING) FROM small", /exactly one ORDER BY/],
  ["SELECT ntile(0) OVER () FROM small", /greater than zero/],
  ["SELECT fill(x) OVER (ORDER BY s) FROM small", /a number, a date or a time/],
])("%s fails", async (sql, message) => {
  await expect(db.queryText(sql)).rejects.toThrow(message);
  await expect(oracle.run(sql)).rejects.toThrow();
});

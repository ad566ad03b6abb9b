import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const [db, oracle] = [await openX128(), await openOracle()];
// On one thread, DuckDB's aggregates see the rows in order.
await oracle.run("SET threads = 1");

for (const sql of [
  `CREATE TABLE big AS SELECT i, i % 7 AS few, i % 1009 AS many, i % 3 = 0 AS b,
     CASE WHEN i % 11 > 0 THEN 'some long string ' || i * 7919 % 1013 END AS s,
     CASE WHEN i % 13 > 0 THEN (i * 7919 % 20011)::INTEGER END AS n,
     CASE WHEN i % 5 > 0 THEN i * 31 % 1000 / 8 END AS d,
     (i * 7919 % 100003 / 100)::DECIMAL(9, 2) AS m,
     'a unique string ' || i * 7919 % 100003 AS u,
     DATE '2000-01-01' + (i * 17 % 999)::INTEGER AS dt
   FROM range(50000) t(i)`,
  "CREATE TABLE t AS FROM (VALUES (1, 'a', 10), (1, 'b', 20), (2, 'a', 30), (NULL, NULL, 5), (2, 'c', NULL)) t(a, b, c)",
]) {
  await db.query(sql);
  await oracle.run(sql);
}

const same = (sql, options) => expectSame(db, oracle, sql, { approximate: true, ...options });

const FAMILIES = {
  positions: "first(s), last(s), any_value(n), last(u || '!'), first(d) FILTER (b), first([n, i])",
  "ordered picks": `first(s ORDER BY u), last(n ORDER BY m), any_value(d ORDER BY n NULLS FIRST, i DESC) FILTER (b),
    arg_min(s, u), arg_max_null(d, m), arg_min_nulls_last(i, [few, -i]), arg_max(i, dt), arg_max([i], u)`,
  "top n": "min(n, 3), max(u || '!', 5), arg_min(s, m, 4), arg_max_nulls_last(d, u, 2), max(i, 100)",
  lists: `md5(list(n)::VARCHAR) AS l1, md5(list(u || '!' ORDER BY n, i DESC)::VARCHAR) AS l2,
    md5((list(d) FILTER (b))::VARCHAR) AS l3, md5(string_agg(s)), md5(string_agg(n, '--' ORDER BY u))`,
  "distinct lists": `md5(list(DISTINCT n ORDER BY n DESC)::VARCHAR) AS l, md5(string_agg(DISTINCT s, '' ORDER BY s)),
    count(DISTINCT s) FILTER (b), median(DISTINCT n), sum(n)`,
  quantiles: `median(n), median(m), median(dt), median(s), median(d) FILTER (b), quantile_cont(m, [0.9, 0.1, 0.37, 0, 1]),
    quantile_disc(u, -0.2), percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC), mad(d), mad(m), mad(dt),
    quantile(n, [x / 20 FOR x IN range(21)]) AS q`,
  tallies: `entropy(s), md5(histogram(s)::VARCHAR) AS h, histogram(n, [5000, 100, 15000, 100]), histogram_exact(few, [1, 2]),
    histogram(n, range(0, 19000, 700)) AS many_bins,
    mode(if(i % 2 = 0, 'often', s)), mode(dt ORDER BY i DESC), approx_count_distinct(n), approx_count_distinct(u)`,
  totals: `bit_and(n | 1024), bit_or(n), bit_xor(i::HUGEINT * i * i * i * i * i), product(1 + d / 1e7), fsum(d), favg(d),
    geomean(d + 1), weighted_avg(m, n), decimal_average(m), sum(d ORDER BY i), md5(bitstring_agg(few)::VARCHAR) AS bits`,
  statistics: `corr(m, d + m), covar_samp(i, i * i), regr_slope(2 * m + d, m), regr_count(n, d), regr_avgx(n, d), sem(n),
    round(skewness(d * d) * 16) + 0 AS skew, round(kurtosis(d * d)) + 0 AS kurt`,
};

const SHAPES = {
  "one group": (calls) => `SELECT ${calls} FROM big`,
  "no rows": (calls) => `SELECT ${calls} FROM big WHERE n < 0`,
  "an array": (calls) => `SELECT few, ${calls} FROM big GROUP BY few`,
  "a hash table": (calls) => `SELECT many || 'k' AS k, ${calls} FROM big GROUP BY k`,
};

describe.each(Object.entries(FAMILIES))("%s", (_, calls) => {
  test.each(Object.entries(SHAPES))("in %s", (_, shape) => same(shape(calls)));
});

test.each([...SWITCHES, { threads: 1 }])("a mix gives the same with %o", (settings) =>
  same(
    `SELECT few, last(s), arg_min(u, m, 2), median(n), md5(string_agg(s) FILTER (b)) AS joined, mode(i // 40000),
       count(DISTINCT n), bit_xor(n), fsum(d) FROM big WHERE i % 4 > 0 GROUP BY few`,
    { settings },
  ),
);

test.each([
  "SELECT list(c) FROM (FROM t ORDER BY c DESC)",
  "SELECT (SELECT list(c ORDER BY c) FROM t) AS up, (SELECT list(c ORDER BY c DESC) FROM t) AS down",
  "SELECT a, (SELECT [entropy(c), regr_count(c, c), approx_count_distinct(c)] FROM t u WHERE u.a > t.a) AS none FROM t",
  "SELECT mode() WITHIN GROUP (ORDER BY a DESC), percentile_disc([0.5, 0.2]) WITHIN GROUP (ORDER BY c) FROM t",
  "SELECT median(NULL), list(NULL), mode(NULL), min(NULL, 2), string_agg('a', NULL), product(NULL), quantile_cont(1, [])",
  "SELECT quantile_disc(i, [0.07, 0.55, 0.56]), approx_quantile(i % 10, 0.5), reservoir_quantile(i, 0.77) FROM range(100) t(i)",
  "SELECT median(x), quantile_disc(x, [0, 1]), max(x, 2) FROM (VALUES ('nan'::DOUBLE), (1), ('inf'), (-1)) t(x)",
  "SELECT median(x), avg(x) FROM (VALUES (INTERVAL '1 month'), (INTERVAL '4 months 1 day')) t(x)",
  "SELECT median(x), avg(x) FROM (VALUES ('10:00:00+02'::TIMETZ), ('12:00:00+05')) t(x)",
  "SELECT median(x), avg(x), mad(x) FROM (VALUES (TIMESTAMP '1900-01-01'), ('1900-01-01 00:00:00.000003')) t(x)",
  "SELECT bit_or(x), bit_and(x), bit_xor(x) FROM (VALUES ('1010101010101010111'::BIT), ('1100000000000000001'), (NULL)) t(x)",
  "SELECT bit_and(x), bit_xor(x), median(x) FROM (VALUES (5::UHUGEINT), (340282366920938463463374607431768211455)) t(x)",
  "SELECT corr(a, c), regr_slope(c, a), regr_intercept(c, a), regr_r2(a, c), skewness(c), kurtosis_pop(c) FROM t GROUP BY a",
  "SELECT lttb(i, i * i * 7 % 31, 9 ORDER BY i), lttb(TIMESTAMP '2020-01-01' + to_days(i::INTEGER), i % 7, 5) AS days FROM range(100) t(i)",
  "SELECT histogram_exact(c::VARCHAR, [10, 20]) AS texts, histogram({a: c}, [{a: 10}]) AS structs, is_histogram_other_bin('') FROM t",
])("%s", (sql) => same(sql));

async function valueOf(sql) {
  return (await db.queryText(sql)).rows[0];
}

test("distinct values come in the order of their first rows", async () => {
  const [[distinct], [firsts]] = [
    await valueOf("SELECT list(DISTINCT s) FROM big"),
    await valueOf("SELECT list(s ORDER BY i) FROM (SELECT s, min(i) AS i FROM big GROUP BY s)"),
  ];
  expect(distinct).toBe(firsts);
});

test("results that DuckDB rounds away are kept", async () => {
  expect(await valueOf("SELECT fsum(x) FROM (VALUES (1e100), (1), (-1e100)) t(x)")).toEqual(["1.0"]);
  expect(await valueOf("SELECT round(skewness(x + 1e12), 3) FROM (VALUES (1), (2), (6)) t(x)")).toEqual(["1.458"]);
  expect(
    await valueOf(
      "SELECT median(x::DECIMAL(38) + 1000000000000000000000000000000) - 1000000000000000000000000000000 FROM (VALUES (1), (5)) t(x)",
    ),
  ).toEqual(["3"]);
});

test("a selection copes with sorted, reversed and equal values", async () => {
  expect(await valueOf("SELECT median(i), median(-i), median(i // 100000), median(7) FROM range(300001) t(i)")).toEqual(
    ["150000.0", "-150000.0", "1.0", "7.0"],
  );
});

test.each([
  ["SELECT list(DISTINCT b ORDER BY c) FROM t", "only be ordered by its arguments"],
  ["SELECT quantile(c, a) FROM t", "must be a constant"],
  ["SELECT quantile(c, 2) FROM t", "from -1 to 1"],
  ["SELECT quantile(c, [0.1, -0.1]) FROM t", "the same sign"],
  ["SELECT string_agg(b, b) FROM t", "must be a constant"],
  ["SELECT max(c, 0) FROM t", "from 1 to 999,999"],
  ["SELECT histogram(c, [NULL]) FROM t", "cannot be NULL"],
  ["SELECT bitstring_agg(c, 0, 10) FROM t", "outside the bounds"],
  ["SELECT sum(c) WITHIN GROUP (ORDER BY c) FROM t", "WITHIN GROUP can only follow"],
  ["SELECT abs(c ORDER BY a) FROM t", "need an aggregate"],
])("%s fails", (sql, message) => expect(db.query(sql)).rejects.toThrow(message));

test.each(["0", "i % 7", "i % 50000", "i // 9", "(i % 300) * 1e12"])(
  "string_agg joins runs of any length by %s",
  async (key) => {
    const text = "CASE WHEN i % 11 > 0 THEN repeat(chr(97 + i::INT % 26), if(i % 9973 = 0, 9000, i % 5 * (i % 8))) END";
    const sql = `SELECT sum(hash(k, x, y)) AS digest FROM (SELECT ${key} AS k, string_agg(${text}, '') AS x,
    string_agg(${text}, ' and another, then ') AS y FROM range(140000) r(i) GROUP BY k)`;
    for (const settings of [{}, { vector_size: 77 }]) await expectSame(db, oracle, sql, { settings });
  },
);

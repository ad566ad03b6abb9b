import { beforeAll, describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const SETUP = [
  `CREATE TABLE t AS FROM (VALUES
    (1, 10, 'apple', DATE '2020-01-31', true, 1.50), (2, 20, 'Banana', DATE '2021-06-15', false, -2.25),
    (2, NULL, ' pad ', NULL, NULL, 0.00), (0, 5, NULL, DATE '1969-12-31', true, NULL), (NULL, 7, 'a_c', DATE '2024-02-29', false, 9.99)
  ) AS v(x, y, s, d, b, "Unit Price")`,
  "CREATE TABLE u(x, z) AS VALUES (1::BIGINT, 100), (2, 200), (2, 201), (3, 300), (NULL, 400)",
  "CREATE TABLE w AS SELECT range::SMALLINT AS z, range % 2 AS k FROM range(100, 500, 100)",
  "CREATE TABLE clashes AS SELECT 1 AS a, 2 AS A, 3 AS a",
  "CREATE VIEW totals(key) AS SELECT x, sum(y) FROM t GROUP BY x",
];

beforeAll(async () => {
  for (const sql of SETUP) await Promise.all([db.query(sql), oracle.run(sql)]);
});

function lines(text) {
  return text.trim().split(/\n\s*/);
}

async function failureOf(sql, options) {
  const { code, message, span, hint } = await db.query(sql, options).then(
    () => expect.unreachable(`${sql} did not fail`),
    (error) => error,
  );
  return { code, message, hint, at: span && sql.slice(span.from, span.to) };
}

test.each(
  lines(String.raw`
    1, -1, - -1, +1, 1.50, -.5, 5., 00.50, 1e3, 1_000, 2147483648, -2147483648, 9223372036854775808
    1.00000000000000000000000000000000000000001, 'it''s', E'a\tb\x41', $$a'b$$, true, NULL
    t.x, Y, main.t.s, "unit price", "Unit Price" + 1, (d), total: x + y, x AS "select", y AS 'quoted'
    -x, ~x + 1, -x ** 2, 2 ^ x, x * y + 1, y / 4, y // 4, y % 3, x | y & 3, 1 << x + 1, x + 1 || s, @(x - 2)
    x <> 1, x == 1, NOT x < 2, b AND x = 1 OR y > 6, (b AND b) AND b, b = NOT b, x AND y
    x IS NULL, x NOTNULL, x NOT NULL, b IS TRUE, b IS NOT FALSE, b IS UNKNOWN, x IS NOT DISTINCT FROM NULL, x = 1 IS NULL
    x IN (1, 2,), x NOT IN (1, NULL), x IN (y, 2.0), y BETWEEN 6 AND 10, d NOT BETWEEN '2020-01-01' AND '2022-01-01'
    s LIKE 'a%', s NOT LIKE '%a', s ILIKE 'b%', s NOT ILIKE 'A$_C' ESCAPE '$', s SIMILAR TO 'a.*', s ~ 'an', s !~ 'an', s ^@ 'ap'
    CASE WHEN b THEN x END, CASE x WHEN 1 THEN 1.5 WHEN 2 THEN y ELSE '3' END, CASE WHEN x <> 0 THEN 10 // x END
    coalesce(y, x, 0), ifnull(s, 'none'), if(b, x, 0.5), nullif(x, 2), coalesce(x::TINYINT, 1), coalesce(NULL, NULL)
    CAST(x AS INT), x::int8, x::DEC, x::numeric(5), x::DECIMAL(5,2), x::double precision, x::real, x::FLOAT(30), x::text
    x::VARCHAR(3), x::character varying, x::bool, d::datetime, d::TIMESTAMP WITHOUT TIME ZONE, TRY_CAST(s AS INTEGER)
    DATE '2020-02-29', TIMESTAMP '2020-01-01 10:00', DECIMAL(4,2) '1.5', TIMESTAMP WITH TIME ZONE '2020-01-01 10:00:00+02'
    INTERVAL '1 day', INTERVAL 2 YEARS, INTERVAL '1.5' DAY, INTERVAL 1.5 SECOND, d + INTERVAL (x) MONTH, INTERVAL 3 HOUR
    EXTRACT(year FROM d), EXTRACT(MONTHS FROM d), EXTRACT('dow' FROM d), YEAR(d), position('a' IN s), LEFT(s, 2)
    EXTRACT(millisecond FROM d), EXTRACT(microseconds FROM d), EXTRACT(seconds FROM d), EXTRACT(centuries FROM d)
    substring(s FROM 2 FOR 2), substring(s FOR 2), substring(s FROM 2), substring(s, 2, 1)
    trim(s), trim(LEADING 'a' FROM s), trim(TRAILING FROM s), trim('a' FROM s), trim(s, 'ae')
    count(*), count(), COUNT(x), count(DISTINCT x), sum(x + 1), sum(ALL x) + max(y), avg("Unit Price")
    sum(y) FILTER (WHERE b), count(*) FILTER (x > 0), count(DISTINCT x) FILTER (WHERE y > 5)
    x + 1 AS a, a * 2 AS c, c, x + 5 AS x, x AS again, '2020-06-01' AS cutoff, d < cutoff
    * EXCLUDE (s, D) REPLACE (x + 1 AS X), t.* EXCLUDE "Unit Price"
  `),
)("SELECT %s", (items) => expectSame(db, oracle, `SELECT ${items} FROM t`));

test.each(
  lines(`
    FROM t
    TABLE clashes
    FROM totals WHERE key > 0
    FROM u SELECT z, WHERE x = 2
    FROM main.u AS v(a) WHERE a < 3
    SELECT x + 1 AS a FROM t WHERE a = 3
    SELECT x + 1 AS x FROM t WHERE x = 1
    SELECT x FROM t WHERE y
    SELECT 1 WHERE NULL
    FROM (SELECT 1 AS x, 2 AS x, 3 AS X, 4 AS x_1, 5 AS x)
    SELECT unnamed_subquery.a, unnamed_subquery2.b FROM (SELECT 1 AS a), (SELECT 2 AS b)
    FROM (SELECT x, y FROM t) AS q(y)
    VALUES (1, 'a', NULL), (2.5, NULL, NULL), ('3', 'c', NULL)
    FROM VALUES (1::TINYINT), (2) AS v(a)
    SELECT *, range, r.range FROM range(3) AS r
    FROM generate_series(1, 1 + 2) AS g(i)
    FROM (DESCRIBE t)
    FROM t, u
    FROM t CROSS JOIN w WHERE x < k
    FROM t JOIN u ON t.x = u.x AND y < z
    FROM t JOIN u USING (x)
    FROM t LEFT JOIN u USING (x)
    SELECT *, x, t.x, u.* FROM t RIGHT OUTER JOIN u USING (x)
    FROM t NATURAL JOIN u NATURAL LEFT JOIN w
    FROM u a JOIN u b USING (x) RIGHT JOIN u c USING (x)
    FROM (u JOIN u v USING (x)) AS j WHERE j.z < j.z_1
    FROM t LEFT JOIN (u JOIN w USING (z)) ON t.x = u.x
    FROM t LEFT JOIN u JOIN w ON u.z = w.z ON t.x = u.x
    FROM t LEFT JOIN (SELECT x, 1 AS one, z IS NULL AS none FROM u) AS v USING (x) WHERE one IS NULL OR x = 1
    FROM t LEFT JOIN u ON false
    FROM t LEFT JOIN u ON y > 9
    SELECT * EXCLUDE (a.x) FROM u a, u b
    SELECT r FROM (SELECT 10 // x AS r FROM t WHERE x <> 0) WHERE r > 5
    SELECT x, sum(y) FROM t GROUP BY x HAVING count(*) > 1 OR x = 0
    SELECT x % 2 AS parity, sum(y) AS total, total + 1 FROM t GROUP BY parity HAVING total > 10
    SELECT x + y + 1, count(*) FROM t GROUP BY x + y
    SELECT b, x, 1, count(*) FROM t GROUP BY 2, 1, 3
    SELECT 'all', x, x - 1, max(s) FROM t GROUP BY ALL
    SELECT 1, sum(y) FROM t WHERE false GROUP BY ALL
    SELECT 1, count(*) FROM t WHERE x > 100 GROUP BY 1
    SELECT x, b FROM t GROUP BY (x, b), ()
    SELECT 1 FROM t GROUP BY ()
    SELECT x, count(*) FROM t GROUP BY ALL HAVING y > 5
    SELECT 1 FROM t HAVING true
    SELECT sum(x) AS x FROM t HAVING x = 5 AND max(x) = 2
    SELECT sum(y) AS x FROM t GROUP BY t.x HAVING x = 2
    SELECT DISTINCT x, x, 1 FROM t
    SELECT DISTINCT count(*) FROM t GROUP BY x
    SELECT x FROM t UNION ALL SELECT x FROM u UNION SELECT 2.5 UNION ALL SELECT NULL
    SELECT x FROM t UNION SELECT s FROM t
    FROM ((SELECT x FROM t ORDER BY x LIMIT 1) UNION ALL (SELECT z FROM u ORDER BY z DESC LIMIT 2)) WHERE x <> 300
    WITH a(n) AS (SELECT x FROM t), b AS (SELECT n + 1 AS n FROM a) FROM a JOIN b USING (n), a AS again
    WITH u AS (SELECT x + 1 AS x FROM u), unused AS (SELECT nothing) FROM u, main.u AS stored
    WITH RECURSIVE a AS MATERIALIZED (SELECT 1) FROM (WITH a AS (SELECT 2) FROM a) AS shadow, a
    WITH t AS (SELECT 9 AS x, 9 AS y) FROM totals
  `),
)("%s", (sql) => expectSame(db, oracle, sql));

test.each(
  lines(`
    SELECT x, y FROM t ORDER BY x DESC, y NULLS FIRST
    SELECT x, s FROM t ORDER BY ALL DESC
    SELECT -y AS y FROM t ORDER BY y
    SELECT -y AS y FROM t ORDER BY y + 0
    SELECT -y AS n, s FROM t ORDER BY n + 0 LIMIT 3
    SELECT s FROM t ORDER BY y DESC LIMIT 1 + 1 OFFSET 1
    SELECT s, y FROM t ORDER BY 2 OFFSET 1 ROWS FETCH FIRST 2 ROWS ONLY
    SELECT y FROM t LIMIT NULL OFFSET '3'
    SELECT y FROM t ORDER BY y LIMIT 0
    SELECT x FROM t GROUP BY x ORDER BY sum(y) DESC
    SELECT DISTINCT x FROM t ORDER BY -x
    SELECT DISTINCT y FROM t ORDER BY s
    SELECT a.z FROM u a JOIN w USING (z) ORDER BY z DESC
    (SELECT s FROM t) ORDER BY y
    (SELECT y FROM t ORDER BY y LIMIT 3) ORDER BY y DESC
    SELECT x FROM t UNION SELECT z FROM u ORDER BY z DESC
    SELECT x FROM t UNION SELECT z FROM u ORDER BY -x LIMIT 4
    SELECT count(*) FROM t UNION ALL SELECT 1 ORDER BY count(*)
    SELECT x, y FROM t UNION FROM u UNION ALL SELECT 7, 8 ORDER BY z, t.x
    VALUES (1), (3), (2) ORDER BY col0 DESC
  `),
)("%s", (sql) => expectSame(db, oracle, sql, { ordered: true }));

test.each([
  ["default_null_order", "nulls_first"],
  ["default_null_order", "nulls_first_on_asc_last_on_desc"],
  ["default_null_order", "nulls_last_on_asc_first_on_desc"],
  ["integer_division", "true"],
])("SET %s = %s", async (name, value) => {
  const both = (sql) => Promise.all([db.query(sql), oracle.run(sql)]);
  await both(`SET ${name} = ${value}`);
  try {
    await expectSame(db, oracle, "SELECT x, y / 4 AS q FROM t ORDER BY x, y DESC", { ordered: true });
  } finally {
    await both(`RESET ${name}`);
  }
});

// DuckDB divides by zero in these, for a row that the query has already removed.
test.each([
  ["SELECT sum(10 // x) FILTER (WHERE x <> 0) FROM t", "20"],
  ["SELECT count(*) FROM t JOIN u USING (x) WHERE 10 // x > 5", "1"],
])("a guard holds in %s", async (sql, value) => expect((await db.queryText(sql)).rows).toEqual([[value]]));

describe("errors", () => {
  test.each([
    ["SELECT nope FROM t", "unknown-column", "nope"],
    ["SELECT u.y FROM t, u", "unknown-column", "u.y"],
    ["SELECT * EXCLUDE (nope) FROM t", "unknown-column", "nope"],
    ["FROM t JOIN w USING (x)", "unknown-column", "x"],
    ["SELECT x + 1 AS a FROM t GROUP BY a + 1", "unknown-column", "a"],
    ["SELECT 1 LIMIT x", "unknown-column", "x"],
    ["FROM nope", "unknown-table", "nope"],
    ["SELECT t.x FROM t AS other", "unknown-table", "t.x"],
    ["WITH a AS (FROM b), b AS (SELECT 1) FROM a", "unknown-table", "b"],
    ["SELECT nope(1)", "unknown-function", "nope(1)"],
    ["SELECT x FROM t, u", "ambiguous", "x"],
    ["SELECT t.x, u.x FROM t, u ORDER BY x", "ambiguous", "x"],
    ["SELECT * FROM u, u", "ambiguous", "*"],
    ["SELECT s + 1 FROM t", "type-mismatch", "s + 1"],
    ["SELECT coalesce(d, x) FROM t", "type-mismatch", "coalesce(d, x)"],
    ["SELECT sum(s) FROM t", "type-mismatch", "sum(s)"],
    ["SELECT 1 + 'one'::INT", "conversion", "'one'::INT"],
    ["SELECT x + 2147483647 FROM t", "overflow", "x + 2147483647"],
    ["SELECT x, sum(y) FROM t", "invalid-query", "x"],
    ["SELECT * FROM t GROUP BY x", "invalid-query", "*"],
    ["SELECT x FROM t GROUP BY x ORDER BY y", "invalid-query", "y"],
    ["FROM t WHERE sum(x) > 1", "invalid-query", "sum(x)"],
    ["SELECT sum(max(x)) FROM t", "invalid-query", "max(x)"],
    ["SELECT sum(x) FROM t GROUP BY 1", "invalid-query", "1"],
    ["SELECT abs(DISTINCT x) FROM t", "invalid-query", "abs(DISTINCT x)"],
    ["SELECT a + 1, x AS a FROM t", "invalid-query", "a"],
    ["SELECT x FROM t ORDER BY 2", "invalid-query", "2"],
    ["SELECT x FROM t ORDER BY 'x'", "invalid-query", "'x'"],
    ["SELECT 1 LIMIT -1", "invalid-query", "-1"],
    ["SELECT *", "invalid-query", "*"],
    ["SELECT 1, 2 UNION SELECT 3", "invalid-query", "SELECT 3"],
    ["VALUES (1, 2), (3)", "invalid-query", "3"],
    ["FROM u AS v(a, b, c)", "invalid-query", "v"],
    ["FROM t NATURAL JOIN w", "invalid-query", "t NATURAL JOIN w"],
    ["WITH a AS (SELECT 1), A AS (SELECT 2) FROM a", "invalid-query", "A"],
    ["SELECT 1::DECIMAL(39, 0)", "invalid-query", "DECIMAL(39, 0)"],
    ["SELECT $1", "invalid-input", "$1"],
  ])("%s fails, as in DuckDB", async (sql, code, at) => {
    await expect(oracle.run(sql)).rejects.toThrow();
    expect(await failureOf(sql)).toMatchObject({ code, at });
  });

  test.each([
    ["SELECT 1::BIGNUM", "BIGNUM"],
    ["SELECT 340282366920938463463374607431768211456", "128 bits"],
  ])("%s, which DuckDB runs, is refused", async (sql, feature) => {
    await oracle.run(sql);
    expect(await failureOf(sql)).toMatchObject({ code: "unsupported", message: expect.stringContaining(feature) });
  });

  test("an unknown name gets the nearest one as a hint", async () => {
    expect((await failureOf("SELECT unit_price FROM t")).hint).toContain('"Unit Price"');
    expect((await failureOf("FROM totls")).hint).toContain('"totals"');
  });

  test("an error inside a view points at the reference to it", async () => {
    await db.query(`CREATE TABLE gone AS SELECT 2147483647 AS n; CREATE VIEW broken AS SELECT n + 1 FROM gone`);
    expect(await failureOf("SELECT * FROM broken")).toMatchObject({ code: "overflow", at: "broken" });
    await db.query("DROP TABLE gone");
    expect(await failureOf("SELECT * FROM broken")).toMatchObject({ code: "unknown-table", at: "broken" });
  });

  test("a view that leads back to itself is an error", async () => {
    await db.query("CREATE VIEW hen AS SELECT 1; CREATE VIEW egg AS FROM hen; CREATE OR REPLACE VIEW hen AS FROM egg");
    expect(await failureOf("FROM egg")).toMatchObject({ code: "invalid-query", at: "egg" });
  });
});

test("parameters are values, and a string takes on the type that it meets", async () => {
  const positional = await db.queryText("SELECT ?, x FROM t WHERE d = ? LIMIT $3", {
    params: ["'; --", "2020-01-31", 5],
  });
  expect(positional.columns[0]).toEqual({ name: "$1", type: "VARCHAR" });
  expect(positional.rows).toEqual([["'; --", "1"]]);
  expect((await db.queryText("SELECT $n + $N", { params: { n: 2 } })).rows).toEqual([["4"]]);
});

describe("size", () => {
  const repeat = (count, item, separator = ", ") => Array.from({ length: count }, (_, i) => item(i)).join(separator);
  const nest = (count, wrap, core) => String(Array.from({ length: count }).reduce(wrap, core));

  test.each([
    ["an IN list of 10,000 items", `SELECT z FROM u WHERE x IN (${repeat(10_000, (i) => 3 * i)})`],
    ["a chain of 2,000 ORs", `SELECT z FROM u WHERE ${repeat(2000, (i) => `z = ${3 * i}`, " OR ")}`],
    ["a chain of 500 ANDs", `SELECT z FROM u WHERE ${repeat(500, (i) => `z <> ${3 * i}`, " AND ")}`],
    ["1,000 columns", `FROM (SELECT ${repeat(1000, (i) => `z + ${i} AS c${i}`)} FROM u) ORDER BY c999`],
    ["5,000 rows of VALUES", `SELECT sum(col0), max(col1) FROM (VALUES ${repeat(5000, (i) => `(${i}.5, 'v${i}')`)})`],
    ["a UNION ALL of 300", repeat(300, (i) => `SELECT ${i} AS n`, " UNION ALL ")],
    ["a sum of 240 terms", `SELECT ${repeat(240, () => "z", " + ")} AS n FROM u`],
    ["30 joins", `SELECT w29.z FROM w w0 ${repeat(29, (i) => `JOIN w w${i + 1} ON w${i}.z = w${i + 1}.z`, " ")}`],
    [
      "60 levels that each double a column",
      `${nest(60, (sql) => `SELECT a + a AS a FROM (${sql})`, "SELECT k AS a FROM w")} WHERE a > 0`,
    ],
  ])("%s", (_, sql) => expectSame(db, oracle, sql), 30_000);

  test("40 WITH queries that each read the one before twice", async () => {
    const levels = repeat(40, (i) => `c${i + 1} AS (FROM c${i} UNION FROM c${i})`);
    expect((await db.queryText(`WITH c0 AS (SELECT 7), ${levels} FROM c40`)).rows).toEqual([["7"]]);
  }, 30_000);

  test("sums upon sums, deeper together than a stack could hold", async () => {
    const levels = repeat(40, (i) => `c${i + 1} AS (SELECT z${" + 1".repeat(200)} AS z FROM c${i})`);
    expect((await db.queryText(`WITH c0 AS (FROM u), ${levels} SELECT max(z) FROM c40`)).rows).toEqual([["8400"]]);
  }, 30_000);

  test.each([
    ["aliases that double", `SELECT x AS a0, ${repeat(40, (i) => `a${i} + a${i} AS a${i + 1}`)} FROM u`],
    ["a long chain of aliases", `SELECT x AS a0, ${repeat(5000, (i) => `a${i} + 1 AS a${i + 1}`)} FROM u`],
    [
      "WITH queries that double",
      `WITH c0 AS (FROM u), ${repeat(40, (i) => `c${i + 1} AS NOT MATERIALIZED (FROM c${i} UNION ALL FROM c${i})`)} FROM c40`,
    ],
    [
      "a long chain of WITH queries",
      `WITH c0 AS (FROM u), ${repeat(5000, (i) => `c${i + 1} AS (FROM c${i})`)} FROM c5000`,
    ],
    ["nested BETWEENs", `SELECT ${nest(60, (sql) => `(${sql} BETWEEN false AND b)`, "b")} FROM t`],
    ["300 joins", `SELECT 1 FROM ${repeat(300, (i) => `w w${i}`)}`],
  ])("%s: refused", async (_, sql) => expect((await failureOf(sql)).code).toBe("limit-exceeded"), 30_000);
});

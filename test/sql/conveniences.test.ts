import { beforeAll, describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128, sorted, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

beforeAll(() => {
  const sql = `
    CREATE TABLE t AS SELECT range AS id, nullif(range % 4, 3) AS ab, range % 3 AS ac, 'name ' || range % 5 AS name,
      {'p': range, 'q': 'text'} AS pair FROM range(40);
    CREATE TABLE edges AS SELECT range AS source, range * 7 % 50000 AS target, 'a label of edge ' || range AS label FROM range(50000)`;
  return Promise.all([db.query(sql), oracle.run(sql)]);
});

const codeOf = (sql) =>
  db.query(sql).then(
    () => "no error",
    ({ code }) => code,
  );

describe("WITH", () => {
  test.each([
    "WITH e AS (FROM edges WHERE source % 3 > 0) SELECT count(*), max(x.label), sum(y.target) FROM e x JOIN e y ON x.target = y.source",
    "WITH r AS (SELECT random() AS x) SELECT p.x = q.x FROM r p, r q",
    "WITH unused AS (SELECT nonsense), a AS MATERIALIZED (FROM t), b AS NOT MATERIALIZED (FROM a) SELECT count(*) FROM a, b, b c",
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 500) SELECT sum(n) FROM c",
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n * 2 FROM c) FROM c LIMIT 31",
    "WITH RECURSIVE c(n, s) AS (SELECT 1, 'a' UNION SELECT (n + 1) % 20, left(s || 'bcd', 30) FROM c) FROM c",
    "WITH RECURSIVE c(n, s) AS (SELECT source, label FROM edges UNION SELECT target // 2, label FROM edges JOIN c ON n = source WHERE n > 25000) SELECT count(*), max(s) FROM c",
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT sum(n) + 1 FROM c HAVING sum(n) < 10) FROM c",
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT p.n + q.n FROM c p, c q WHERE p.n < 100) FROM c",
    "WITH RECURSIVE c(n) AS (SELECT 0::BIGINT UNION SELECT coalesce(n + 1, id) FROM c FULL JOIN t ON id = n WHERE id < 5) FROM c",
    "WITH RECURSIVE k AS (SELECT id FROM t), c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n IN (FROM k)) FROM c",
    "WITH RECURSIVE c AS (SELECT 1 AS a UNION SELECT 2.5) FROM c",
  ])("%s", async (sql) => {
    for (const settings of [{}, { optimizer: false }, ...SWITCHES.slice(0, -1)])
      await expectSame(db, oracle, sql, { settings });
  });

  test("a query that is read twice is computed once, and a recursion's step is compiled once", async () => {
    const scans = async (sql) =>
      (await db.explain(sql, { analyze: true })).pipelines.filter(({ name }) => /^(edges|range)/.test(name));
    expect(
      await scans(
        "WITH s AS (SELECT range % 9 AS k, count(*) FROM range(3000000) GROUP BY k) FROM s x JOIN s y USING (k)",
      ),
    ).toHaveLength(1);
    const walk = "WITH RECURSIVE c(n) AS (SELECT 1::BIGINT UNION SELECT target FROM edges JOIN c ON source = n) FROM c";
    expect((await scans(walk)).map(({ name }) => name)).toEqual(["edges → join rows"]);
  });

  test("an endless recursion is cancelled, and gives its memory back", async () => {
    const before = (await db.status()).memoryUsed;
    const sql = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c";
    await expect(db.query(sql, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ code: "cancelled" });
    expect((await db.status()).memoryUsed).toBe(before);
  });
});

describe("stars", () => {
  test.each([
    "SELECT COLUMNS('^a.') + 1, COLUMNS(* EXCLUDE pair)::VARCHAR FROM t",
    `SELECT max(COLUMNS('(a)(b|c)')) AS "most_\\2", min(COLUMNS(['ac', 'ID'])), count(COLUMNS(lambda c: c LIKE '%b')) FROM t`,
    "SELECT coalesce(*COLUMNS('^a')) AS x, [UNPACK(COLUMNS('^a') + 1)] AS y, 1 IN (*COLUMNS('^a')) AS z FROM t",
    `SELECT * LIKE 'a%' AS "p_\\0", t.* NOT ILIKE '%A%', * SIMILAR TO 'a[bc]' FROM t`,
    "SELECT * EXCLUDE pair REPLACE (ab + 1 AS ab) RENAME (ac AS z) FROM t WHERE COLUMNS('^a') > 0",
    "SELECT pair.*, pair.* EXCLUDE (p), #1, #2 + 1, id AS n, alias.n + 1 AS m FROM t",
    "SELECT * EXCLUDE (t.id), * EXCLUDE (u.id), * EXCLUDE (t.id, u.id) FROM t JOIN (SELECT 1 AS z, 2 AS id) u USING (id)",
    "SELECT * EXCLUDE (t.id), * EXCLUDE (u.id), * EXCLUDE (t.id, u.id) FROM t FULL JOIN (SELECT 1 AS z, 99 AS id) u USING (id)",
    "SELECT * REPLACE (7 AS id) FROM t, (SELECT 1 AS id, 2 AS z)",
    `SELECT * SIMILAR TO 'a(.)' AS "p_\\1" FROM t`,
    "SELECT id FROM t ORDER BY COLUMNS('^a') DESC, #1 LIMIT 5",
  ])("%s", (sql) => expectSame(db, oracle, sql));

  test.each([
    ["SELECT COLUMNS('zzz') FROM t", "unknown-column"],
    ["SELECT COLUMNS('(') FROM t", "invalid-input"],
    ["SELECT COLUMNS('a') + COLUMNS('b') FROM t", "invalid-query"],
    ["SELECT * + 1 FROM t", "invalid-query"],
    ["SELECT #9 FROM t", "invalid-query"],
  ])("%s fails", async (sql, code) => expect(await codeOf(sql)).toBe(code));
});

describe("rarer forms", () => {
  test.each([
    "(SELECT id FROM t ORDER BY id) ORDER BY ac DESC, id",
    "(WITH u AS (FROM t) SELECT id FROM u) ORDER BY name, id LIMIT 9",
    "(SELECT DISTINCT ON (ac) id FROM t ORDER BY id DESC) ORDER BY id",
    `SELECT ab IN () AS x, ab NOT IN () AS y, id BETWEEN ASYMMETRIC 1 AND 3 AS z, "int" '1' AS n FROM t ORDER BY id`,
    "SELECT strftime(NULL, DATE '2020-01-01') AS x",
    "FROM repeat('a', 3), repeat(1.5, 2) r(x), repeat_row(1, [2], num_rows = 2)",
    "SELECT true AS x, TIME '01:02:03' AS y UNION ALL SELECT 2.5, '01:02:03.123456789'::TIME_NS ORDER BY x",
  ])("%s", (sql) => expectSame(db, oracle, sql, { ordered: true }));

  test.each([
    "CASE (random() < 0.5)::INT WHEN 0 THEN source WHEN 1 THEN source END = source",
    "random() NOT BETWEEN 0.6 AND 0.5",
    "invoke(lambda p, q: p = p AND q = q, random(), random())",
  ])("a volatile operand is computed once in %s", async (condition) =>
    expect((await db.queryText(`SELECT count(*) FROM edges WHERE ${condition}`)).rows).toEqual([["50000"]]),
  );

  test.each([
    ["FROM repeat(1, 2) WITH ORDINALITY", "unsupported"],
    ["FROM repeat(1, -1)", "invalid-input"],
    ["FROM repeat_row(1)", "invalid-input"],
    ["WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT n FROM recurring.c) FROM c", "unsupported"],
    ["FROM histogram(t, id)", "unsupported"],
    ["FROM summary((FROM t))", "unsupported"],
    ["SET default_order = 'desc'", "unsupported"],
    ["PRAGMA debug_window_mode = 'window'", "unsupported"],
  ])("%s fails", async (sql, code) => expect(await codeOf(sql)).toBe(code));
});

describe("PIVOT and UNPIVOT", () => {
  test.each([
    "PIVOT t ON ab USING sum(id) GROUP BY name",
    "PIVOT (SELECT ab, ac, name FROM t) ON ab, ac",
    "PIVOT t ON name USING max(id) AS most, count(ab), avg(id)::INT GROUP BY ac",
    "PIVOT t ON id IN (SELECT id * 3 FROM t ORDER BY id DESC) USING coalesce(sum(ab), -1) GROUP BY ac",
    "WITH u AS (SELECT ab, ac FROM t) PIVOT u ON ab IN (1, NULL, 7) USING count(*)",
    "WITH u AS (SELECT ab, ac FROM t) FROM (PIVOT u ON ab) p, (SELECT count(*) AS n FROM u)",
    "FROM (SELECT ab, ac, id FROM t) PIVOT (sum(id) FOR (ab, ac) IN ((0, 1) AS first, (2, 2))) AS p(x)",
    "PIVOT t ON ac IN (SELECT ab FROM t ORDER BY ab) USING sum(id) GROUP BY name",
    "PIVOT t ON ab IS NULL, ac > 0 AND id < 9 USING sum(id) GROUP BY name",
    "PIVOT t ON (ab, ac) USING sum(id) GROUP BY name",
    "UNPIVOT t ON t.ab, t.ac",
    "UNPIVOT t ON COLUMNS('^a.$'), id AS key INTO NAME what VALUE amount",
    "FROM t UNPIVOT INCLUDE NULLS ((x, y) FOR what IN ((ab, ac), (ac, id) AS other))",
  ])("%s", async (sql) => {
    // The oracle cannot describe a statement whose columns depend on the data.
    await oracle.run(`CREATE OR REPLACE TABLE expected AS ${sql}`);
    const [actual, expected] = [await db.queryText(sql), await oracle.queryText("FROM expected")];
    expect({ ...actual, rows: sorted(actual.rows) }).toEqual({ ...expected, rows: sorted(expected.rows) });
  });

  test.each(["VIEW v AS", "MACRO m() AS TABLE"])("CREATE %s needs the values listed", async (head) => {
    expect(await codeOf(`CREATE ${head} PIVOT t ON ab`)).toBe("syntax");
    expect(await codeOf(`CREATE TABLE IF NOT EXISTS p AS PIVOT t ON ab; CREATE ${head} PIVOT t ON ab IN (1)`)).toBe(
      "no error",
    );
  });

  test("too many columns are refused", async () =>
    expect(await codeOf("PIVOT edges ON source")).toBe("limit-exceeded"));

  test("checking a text does not run a PIVOT, nor blame it", async () =>
    expect(await db.analyse(`SELECT "1" FROM (PIVOT t ON id)`)).toEqual({ diagnostics: [] }));
});

test("SUMMARIZE gives DuckDB's exact figures", () =>
  expectSame(
    db,
    oracle,
    "SELECT * EXCLUDE (approx_unique, q25, q50, q75, std), round(std::DOUBLE, 9) FROM (SUMMARIZE t)",
    { ordered: true },
  ));

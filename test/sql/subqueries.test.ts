import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { expectSame, openOracle, openX128, sorted, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const table = (name, rows, step) => `CREATE TABLE ${name} AS SELECT
  nullif(i * ${step} % 5, 3)::INT AS a, nullif(i * ${step} % 7 // 2, 2) * 1000000007 AS b, nullif((i % 4)::VARCHAR, '1') AS s
  FROM range(${rows}) r(i);`;
const TABLES = `${table("t", 23, 1)} ${table("u", 9, 2)} ${table("v", 4, 3)} ${table("e", 0, 1)} ${table("big", 5000, 3)}`;

beforeAll(() => Promise.all([db.query(TABLES), oracle.run(TABLES)]));

test.each([
  "SELECT (SELECT 1), EXISTS (SELECT 1), 1 IN (SELECT 1), 1 NOT IN (SELECT 1), 1 > ALL (SELECT 1), '1' IN (SELECT 1)",
  "SELECT (SELECT max(a) AS m FROM u AS x WHERE x.a < t.a), EXISTS (SELECT DISTINCT * FROM e) FROM t",
  "SELECT (SELECT a FROM e) AS x, NULL IN (SELECT a FROM e) AS y, NULL IN (SELECT a FROM u) AS z, (SELECT NULL) IS NULL AS n",
  "SELECT a, (SELECT count(*) + 1 FROM u WHERE u.a = t.a) AS n FROM t",
  "SELECT a, (SELECT count(*) FROM u WHERE u.a = t.a HAVING count(*) < 2) AS n FROM t",
  "SELECT a, (SELECT count(*) FROM u WHERE u.a = t.a OR t.a IS NULL) AS n FROM t",
  "SELECT (SELECT t.a) AS x, (SELECT t.s || 'x') AS y, (SELECT (SELECT t.b + 1)) AS z FROM t",
  "SELECT (SELECT count(y.x) FROM u LEFT JOIN (SELECT t.a AS x) y ON u.a = 1 WHERE t.a > 0) AS n FROM t",
  "SELECT (SELECT a FROM u ORDER BY a DESC LIMIT 1) AS top FROM t WHERE a < top",
  "SELECT a, sum(b) AS total, (SELECT count(*) FROM u WHERE u.a < t.a) AS n FROM t GROUP BY a",
  "SELECT a FROM t GROUP BY a HAVING count(*) IN (SELECT a FROM u WHERE u.a > t.a)",
  "SELECT sum((SELECT max(u.b) FROM u WHERE u.a = t.a)) AS x, (SELECT 1) AS y FROM t",
  "SELECT (SELECT min(s) FROM u WHERE u.a = t.a) AS x, count(*) FROM t GROUP BY 1",
  "SELECT DISTINCT a IN (SELECT a FROM v) AS x FROM t",
  "SELECT a FROM t ORDER BY (SELECT count(*) FROM u WHERE u.a < t.a) DESC, a LIMIT 3",
  "FROM t WHERE (SELECT max(a) FROM v WHERE v.s = t.s) IN (SELECT a FROM u)",
  "FROM t WHERE a IN ((SELECT a FROM v) UNION SELECT t.b + 1) OR a IN ((SELECT a FROM v WHERE a > 1))",
  "FROM t WHERE EXISTS (FROM u WHERE u.a = t.a LIMIT 1) AND a IN (SELECT a FROM u ORDER BY a LIMIT 4)",
  "WITH w AS (FROM u WHERE a > 0) FROM t WHERE NOT EXISTS (FROM w WHERE w.s = t.s AND w.b <> t.b)",
  "SELECT (SELECT DISTINCT a FROM u WHERE u.a = t.a) AS x FROM t",
  "SELECT a, (SELECT i FROM range(2) x(i) WHERE i > a) AS x FROM range(-1, 3) r(a) WHERE a >= 0",
  `SELECT (SELECT count(*) FROM v WHERE d > a OR i IS NULL OR f OR day IS NULL OR m > a) AS n FROM
    (SELECT a / 2 AS d, to_days(a) AS i, b > 0 AS f, DATE '1970-01-01' + a AS day, a * 0.5 AS m FROM t)`,
])("%s", (sql) => expectSame(db, oracle, sql));

test.each([{}, ...SWITCHES])("joins that stop at a match walk long chains with %j", async (settings) => {
  for (const where of ["x.a = big.a", "x.b = big.b AND x.a > big.a", "x.a > big.a + 3"]) {
    const exists = `EXISTS (FROM big x WHERE ${where})`;
    for (const test of [exists, `NOT ${exists}`, `${exists} OR s = '0'`])
      await expectSame(db, oracle, `SELECT count(*), sum(a) FROM big WHERE ${test}`, { settings });
  }
});

test.each([
  ["SELECT (SELECT a FROM u) AS x", "invalid-input"],
  ["SELECT (SELECT b FROM u WHERE u.a = t.a) AS x FROM t", "invalid-input"],
  ["SELECT (SELECT 1, 2) AS x", "invalid-query"],
  ["SELECT (SELECT t.b) AS x FROM t GROUP BY a", "invalid-query"],
  ["SELECT sum(a) IN (SELECT 1) AS x FROM t GROUP BY 1", "invalid-query"],
  ["SELECT (1, 2) IN (SELECT 1)", "invalid-query"],
  ["SELECT (SELECT y) AS x, a AS y FROM t", "invalid-query"],
  ["FROM t WHERE (SELECT sum(t.a)) > 1", "invalid-query"],
  ["SELECT sum((SELECT sum(t.a))) FROM t", "invalid-query"],
  ["FROM t, (SELECT sum(t.a))", "invalid-query"],
  ["FROM t RIGHT JOIN (SELECT t.a) ON true", "invalid-query"],
  ["SELECT 1 IN (SELECT '1')", "type-mismatch"],
  ["SELECT (SELECT nothing) AS x FROM t", "unknown-column"],
])("%s fails with %s, and fails in DuckDB", async (sql, code) => {
  await expect(db.queryText(sql)).rejects.toMatchObject({ code });
  await expect(oracle.queryText(sql)).rejects.toThrow();
});

test.each([
  "SELECT (SELECT b FROM u WHERE u.a = t.a ORDER BY b LIMIT 1) AS x, (SELECT b FROM u WHERE u.a <> t.a ORDER BY b DESC LIMIT 1 OFFSET 2) AS y FROM t",
  "SELECT (SELECT sum(t.a)) AS x, (SELECT count(*) FROM u WHERE u.a < max(t.a)) AS y FROM t",
  "SELECT a, (SELECT sum(u.a) + count(t.b) FROM u) AS x, (SELECT grouping(t.a)) AS g FROM t GROUP BY ROLLUP (a)",
  "SELECT a + 1 AS y, (SELECT y) AS x FROM t WHERE EXISTS (FROM u WHERE u.a = y)",
  "SELECT a % 2 AS y, sum(b) AS z, (SELECT sum(a + y) + z FROM u) AS x FROM t GROUP BY y",
  "SELECT count(DISTINCT (SELECT random())) AS once, count(DISTINCT (SELECT random() + 0 * t.a)) AS each FROM t",
  "SELECT count(DISTINCT (SELECT random() + 0 * t.a FROM u LIMIT 1)) AS each, bool_or(random() > ALL (SELECT 1)) AS x FROM t",
  "SELECT (VALUES (t.a)) AS x, (SELECT sum(x) FROM (VALUES (1), (t.a), ((SELECT max(a) FROM u WHERE u.s = t.s))) v(x)) AS y FROM t",
  "SELECT (WITH w AS (FROM u WHERE u.a > t.a) SELECT count(*) FROM w, w x WHERE w.b IN (SELECT b FROM w)) AS x FROM t",
  "SELECT (WITH RECURSIVE r(i) AS (SELECT 0 UNION SELECT i + 1 FROM r WHERE i < t.a) SELECT sum(i) FROM r) AS x FROM t",
  "SELECT (WITH RECURSIVE r(i) AS (SELECT t.a UNION ALL SELECT i - 1 FROM r WHERE i > 0) SELECT count(*) FROM r) AS x FROM t",
  "SELECT a, (SELECT 1) AS x, (SELECT max(b) FROM u WHERE u.s = t.s) AS y, (SELECT sum(t.b)) AS z FROM t GROUP BY ALL",
  "SELECT (SELECT count(*) FROM u WHERE u.a < x.a) AS n FROM (FROM t LIMIT 3) x",
  "FROM t WHERE a NOT IN (SELECT a FROM u LIMIT 2)",
  "SELECT *, (a, s) IN (SELECT a, s FROM u) AS x, (a, b) <> ALL (SELECT a, b FROM v) AS y, (a, b) <> ANY (SELECT 1, b FROM v LIMIT 1) AS z FROM t",
  "SELECT a, 2 IN (SELECT a FROM u WHERE u.s = t.s) AS x, a >= ALL (SELECT a FROM v) AS y, s < ANY (SELECT s FROM u) AS z FROM t",
  "SELECT (SELECT max(n) FROM (SELECT rank() OVER (ORDER BY b) AS n FROM u WHERE u.a >= t.a)) AS x FROM t",
  "SELECT (SELECT count(*) FROM (SELECT s FROM u WHERE u.a = t.a GROUP BY CUBE (s, b))) AS x FROM t",
  "SELECT (SELECT count(*) FROM (FROM u WHERE u.a = t.a) x FULL JOIN v ON x.s = v.s) AS x FROM t",
  "SELECT (SELECT count(*) FROM (SELECT a FROM u WHERE u.s = t.s EXCEPT ALL SELECT t.a INTERSECT SELECT a FROM v)) AS x FROM t",
  "SELECT (SELECT count(*) FROM u WHERE u.a > (SELECT min(a) FROM v WHERE v.s = t.s OR v.b = u.b)) AS x FROM t",
  "FROM t, (SELECT (SELECT t.a) AS x), LATERAL (SELECT x + u.a AS y FROM u WHERE u.s = t.s)",
  "FROM t LEFT JOIN LATERAL (SELECT t.b + u.a AS x, 1 AS one FROM u WHERE u.a > t.a) ON x > 3",
  "FROM t LEFT JOIN (SELECT b FROM u WHERE u.a <= t.a ORDER BY b LIMIT 2) x ON true",
  "FROM t, u, (SELECT count(*) AS n FROM v WHERE v.a < t.a + u.a) WHERE t.s = u.s AND n > 0",
  "FROM t, range(t.a) r(i) LEFT JOIN unnest([t.a, i]) x(j) ON j > 1",
  "FROM t, (SELECT t.* EXCLUDE (b), (SELECT COLUMNS('a') FROM v LIMIT 1))",
  "SELECT (a, s) <> ANY (SELECT (1, NULL::VARCHAR)) AS x, (a, s) IN (SELECT (a, s) FROM u) AS y FROM t",
  "FROM range((SELECT max(a) FROM t))",
])("%s", async (sql) => {
  for (const optimizer of [true, false]) await expectSame(db, oracle, sql, { settings: { optimizer } });
});

test.each(["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])(
  "subqueries in the condition of a %s JOIN",
  async (type) => {
    const count = (where) => `(SELECT count(*) FROM v WHERE ${where})`;
    for (const on of [
      `t.a = ${count("v.s = u.s")}`,
      "t.a = u.a AND t.s IN (SELECT s FROM v) AND u.b NOT IN (SELECT 0)",
    ])
      await expectSame(db, oracle, `FROM t ${type} JOIN u ON ${on}`);
    // DuckDB runs only some of these.
    const { rows } = await db.queryText(`FROM t ${type} JOIN u ON EXISTS (FROM range(2) r(i) WHERE t.a + i = u.a)`);
    expect(sorted(rows)).toEqual(sorted((await oracle.queryText(`FROM t ${type} JOIN u ON u.a - t.a IN (0, 1)`)).rows));
  },
);

test("a row is compared with a correlated subquery's rows, which DuckDB refuses", async () => {
  const spelt = "SELECT CASE WHEN bool_or(m) THEN true WHEN bool_or(m IS NULL) THEN NULL ELSE false END";
  const expected = `SELECT a, (${spelt} FROM (SELECT a = t.a AND b = t.b AS m FROM u WHERE u.s = t.s)) FROM t`;
  const { rows } = await db.queryText("SELECT a, (a, b) IN (SELECT a, b FROM u WHERE u.s = t.s) AS x FROM t");
  expect(sorted(rows)).toEqual(sorted((await oracle.queryText(expected)).rows));
});

test.each([
  "FROM t JOIN u USING (a, b) FULL JOIN v x ON true CROSS JOIN e, v z SEMI JOIN e s ON z.a = s.a",
  "FROM (t NATURAL LEFT JOIN u POSITIONAL JOIN range(3) r) j(x), LATERAL (SELECT 1) l(y), (VALUES (1, 2), (3, 4))",
  "FROM t ASOF JOIN u ON t.a > u.a LEFT JOIN main.v APPROX NEAREST BY SIMILARITY v.a, unnest([1]) WITH ORDINALITY",
  "WITH RECURSIVE r(i) AS (SELECT 1 UNION SELECT 2), q AS NOT MATERIALIZED (FROM r) SELECT DISTINCT ON (i) q.* FROM q",
  'SELECT DISTINCT a AS "A b", * EXCLUDE (b) FROM t GROUP BY ALL HAVING true ORDER BY 1 DESC NULLS FIRST LIMIT 1 OFFSET 2',
  "SELECT a FROM t GROUP BY ROLLUP (a, b), a QUALIFY row_number() OVER () = 1",
  "SELECT 1 UNION ALL SELECT 2 UNION ALL (SELECT 3 EXCEPT SELECT 4 GROUP BY ()) LIMIT 10%",
  "FROM t PIVOT (sum(b) AS total FOR a IN (1 AS one, 2) GROUP BY s) p, (FROM u USING SAMPLE 3) UNPIVOT (x FOR n IN (a, b))",
])("the column of EXISTS (%s) has DuckDB's name", (query) => expectSame(db, oracle, `SELECT EXISTS (${query})`));

test("one outer row's recursion does not go on because another's does", async () => {
  const step = "SELECT max(i) + 1 FROM r HAVING count(*) = 0 OR max(i) < n";
  const sql = `SELECT n, (WITH RECURSIVE r(i) AS (SELECT 0 UNION (${step})) SELECT count(*) FROM r) FROM range(0, 5, 4) x(n)`;
  expect(sorted((await db.queryText(sql)).rows)).toEqual([
    ["0", "1"],
    ["4", "5"],
  ]);
});

test("a subquery raises no error for a value that no outer row has", async () => {
  const sum = "SELECT sum(w::INT) FROM (VALUES (1, '7'), (9, 'x')) x(k, w) WHERE k = t.a";
  expect((await db.queryText(`SELECT max((${sum})) AS x FROM t`)).rows).toEqual([["7"]]);
});

test.each([
  ["EXISTS (FROM u WHERE u.a = t.a)", "Semi join"],
  ["a IN (SELECT a FROM u)", "Semi join"],
  ["NOT EXISTS (FROM u WHERE u.a = t.a)", "Anti join"],
  ["b > (SELECT max(b) FROM u WHERE u.a = t.a)", "Join"],
])("%s is one join on a key, with no domain", async (where, join) => {
  const { rows } = await db.queryText(`EXPLAIN FROM t WHERE ${where}`);
  const plan = rows.flat().join("\n");
  expect(plan).toContain(`${join} a = a`);
  expect(plan.match(/Scan t\b/g)).toHaveLength(1);
});

test("domains of domains do not grow the plan without bound", async () => {
  let sql = "SELECT a FROM t";
  for (let i = 0; i < 30; i++) sql = `SELECT (SELECT max(a) FROM u WHERE u.a <= x.a) AS a FROM (${sql}) x`;
  const { rows } = await db.queryText(`SELECT count(a), sum(a) FROM (${sql})`);
  expect(rows).toEqual((await oracle.queryText("SELECT count(a), sum(a) FROM t")).rows);
});

/** A query with subqueries up to two deep, which may read the columns of any query around them. */
function randomQuery(choices) {
  let [next, aliases] = [0, 0];
  const pick = (...options) => options[choices[next++ % choices.length] % options.length];
  const oneOf = (...makers) => pick(...makers)();
  const comparator = () => pick("=", "=", "=", "<>", "<", ">=");
  const condition = (tables, depth) => {
    const [own, other, column] = [tables.at(-1), pick(...tables.slice(0, -1), tables[0]), pick("a", "a", "b", "s")];
    const plain = () => `${own}.${column} ${comparator()} ${other}.${column}`;
    return oneOf(
      plain,
      plain,
      () => `${pick(own, other)}.${column} IS ${pick("", "NOT ")}NULL`,
      () => `(${plain()} ${pick("AND", "OR")} ${condition(tables, 0)})`,
      ...(depth > 0 ? [() => test(tables, depth), () => `${plain()} AND ${test(tables, depth)}`] : []),
    );
  };
  const from = (tables, depth) => {
    const [x, y] = [`x${aliases++}`, `x${aliases++}`];
    const source = oneOf(
      () => `${pick("u", "u", "t", "v", "e")} ${x}`,
      () => `u ${x}`,
      () => `v ${y} ${pick("", "LEFT")} JOIN u ${x} ON ${x}.a = ${y}.a`,
      () => `v ${y} ${pick("FULL", "RIGHT")} JOIN u ${x} ON ${x}.a = ${y}.a`,
      () => `v ${y}, (FROM u WHERE u.a ${comparator()} ${y}.a ${pick("AND", "OR")} u.s = ${pick(...tables)}.s) ${x}`,
      () => `(FROM u ${y} WHERE ${condition([...tables, y], 0)} ORDER BY ALL LIMIT 2 OFFSET ${pick(0, 1)}) ${x}`,
      () => `(FROM u ${y} WHERE ${condition([...tables, y], 0)}) ${x}`,
    );
    return [x, `FROM ${source} WHERE ${condition([...tables, x], depth - 1)}`];
  };
  const rows = (tables, depth) => {
    const [x, rest] = from(tables, depth);
    return oneOf(
      () => `SELECT ${pick("", "DISTINCT")} ${x}.a ${rest}`,
      () => `SELECT ${x}.a + ${pick(...tables)}.a ${rest}`,
      () => `SELECT count(*) ${rest} ${pick("", `GROUP BY ${x}.s`, "HAVING count(*) < 2")}`,
      () => `SELECT ${x}.a ${rest} ${pick("UNION", "UNION ALL", "EXCEPT", "INTERSECT ALL")} (${rows(tables, 1)})`,
      () => `SELECT rank() OVER (ORDER BY ${x}.b) ${rest}`,
      () => `WITH w AS MATERIALIZED (SELECT ${x}.a ${rest}) SELECT p.a FROM w p, w q WHERE p.a <= q.a`,
    );
  };
  const scalar = (tables, depth) => {
    const [x, rest] = from(tables, depth);
    const value = pick("count(*)", `count(${x}.b)`, `max(${x}.a)`, `coalesce(sum(${x}.a), 1)`);
    return `(SELECT ${value} ${rest} ${pick("", "", "HAVING count(*) <> 1")})`;
  };
  const test = (tables, depth) =>
    oneOf(
      () => `${pick("", "NOT")} EXISTS (${rows(tables, depth)})`,
      () => `${tables.at(-1)}.a ${pick("", "NOT")} IN (${rows(tables, depth)})`,
      () => `${tables.at(-1)}.a ${comparator()} ${pick("ANY", "ALL")} (${rows(tables, depth)})`,
      () => `${tables.at(-1)}.a ${comparator()} ${scalar(tables, depth)}`,
    );
  return oneOf(
    () => `FROM t o WHERE ${test(["o"], 2)}`,
    () => `FROM t o WHERE ${test(["o"], 1)} ${pick("AND", "OR")} ${test(["o"], 1)}`,
    () => `SELECT *, ${pick(test, scalar)(["o"], 2)} AS x FROM t o`,
    () => `SELECT a, count(*) FROM t o GROUP BY a, b, s HAVING ${test(["o"], 2)}`,
  );
}

test("random subqueries give DuckDB's rows", async () => {
  const choices = fc.noBias(fc.array(fc.nat(5039), { minLength: 150, maxLength: 150 }));
  const property = fc.asyncProperty(choices.map(randomQuery), async (sql) => {
    await expectSame(db, oracle, sql);
  });
  await fc.assert(property, { seed: 128, numRuns: 150, endOnFailure: true });
}, 120_000);

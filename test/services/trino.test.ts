import { describe, expect, test, vi } from "vitest";
import { openX128, sorted } from "../support.ts";
import { partsOf } from "../trino/support.ts";
import { service } from "./service.ts";
import { askTrino } from "./trino.ts";

vi.setConfig({ testTimeout: 180_000 });

const { url } = service("trino");
const [local, db] = [await openX128(), await openX128()];
const schema = `s${Date.now()}`;
const rows = async (sql, options?) => (await db.queryText(sql, options)).rows;
const send = (sql) => db.queryText("FROM trino_query('lake', ?)", { params: [sql] });

await askTrino(`CREATE SCHEMA memory.${schema}`);
await askTrino(`CREATE TABLE memory.${schema}.t AS
  SELECT id, i, b, CAST(d AS decimal(15, 2)) d, f, CAST(s AS varchar) s, CAST(c AS char(4)) c, day, CAST(ts AS timestamp(6)) ts,
    CAST(ts AS timestamp(3)) AT TIME ZONE 'Europe/Paris' tz, IPADDRESS '10.0.0.2' ip, ARRAY[i] list, id "we""ird"
  FROM (VALUES
    (1, 7, 9007199254740993, 1.25, nan(), 'a_b', 'x', DATE '2024-01-31', TIMESTAMP '2024-10-27 00:30:00.123456'),
    (2, -7, 9223372036854775807, -0.05, 0e0, 'a\\b', 'x y', DATE '1969-12-31', TIMESTAMP '2024-10-27 01:30:00.123456'),
    (3, 0, 9223372036854775807, 9999999999999.99, -0e0, 'it''s 🙂é', '', DATE '2000-02-29', TIMESTAMP '1969-12-31 23:59:59.999999'),
    (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (5, 2147483647, -1, 0.50, infinity(), '', 'xyzw', DATE '0001-01-01', TIMESTAMP '2500-01-01 00:00:00'),
    (6, 7, 2, -2.50, nan(), U&'\\FFFD\\000A', 'x', DATE '2024-01-31', TIMESTAMP '2000-01-01 00:00:00'),
    (7, 2, 0, 0.00, -1.5e0, '🙂', 'X', DATE '9999-01-01', TIMESTAMP '2000-01-01 00:00:00')
  ) v(id, i, b, d, f, s, c, day, ts)`);
await db.query(`ATTACH '${url}/memory/${schema}' AS lake (TYPE trino); ATTACH '${url}/tpch' (TYPE trino); USE lake`);
await local.query(`ATTACH '${url}/memory/${schema}' AS lake (TYPE trino); CREATE TABLE t AS FROM lake.t; DETACH lake`);

test.each([
  ["9007199254740993", "BIGINT", "9007199254740993"],
  ["ARRAY[-9223372036854775807, NULL]", "BIGINT[]", "[-9223372036854775807, NULL]"],
  ["TINYINT '-128'", "TINYINT", "-128"],
  ["REAL '0.1'", "FLOAT", "0.1"],
  ["-infinity()", "DOUBLE", "-inf"],
  ["DECIMAL '-12345678901234567890.120'", "DECIMAL(23,3)", "-12345678901234567890.120"],
  ["CAST(-0.07 AS decimal(30, 2))", "DECIMAL(30,2)", "-0.07"],
  ["'[12345678901234567890]'", "VARCHAR", "[12345678901234567890]"],
  ["CAST('a' AS char(3))", "VARCHAR", "a"],
  ["X'00ff41'", "BLOB", "\\x00\\xFFA"],
  [`JSON '{"a":1}'`, "JSON", '{"a":1}'],
  ["DATE '-0001-02-03'", "DATE", "0002-02-03 (BC)"],
  ["DATE '12345-02-03'", "DATE", "12345-02-03"],
  ["TIME '01:02:03.123456789'", "TIME_NS", "01:02:03.123456789"],
  ["TIME '01:02:03.5 +05:30'", "TIME WITH TIME ZONE", "01:02:03.5+05:30"],
  ["TIMESTAMP '1969-12-31 23:59:59.999999'", "TIMESTAMP", "1969-12-31 23:59:59.999999"],
  ["TIMESTAMP '2024-01-02 03:04:05'", "TIMESTAMP", "2024-01-02 03:04:05"],
  ["TIMESTAMP '2024-01-02 03:04:05.123456789'", "TIMESTAMP_NS", "2024-01-02 03:04:05.123456789"],
  ["TIMESTAMP '2024-01-02 03:04:05.12 Europe/Paris'", "TIMESTAMP WITH TIME ZONE", "2024-01-02 02:04:05.12+00"],
  ["TIMESTAMP '2024-01-02 03:04:05 -05:30'", "TIMESTAMP WITH TIME ZONE", "2024-01-02 08:34:05+00"],
  ["INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL", "-1 year -2 months"],
  ["INTERVAL '3 04:05:06.789' DAY TO SECOND", "INTERVAL", "3 days 04:05:06.789"],
  ["UUID 'f2151fd2-7586-11e9-8f9e-2a86e4085a59'", "UUID", "f2151fd2-7586-11e9-8f9e-2a86e4085a59"],
  ["IPADDRESS '10.0.0.1'", "VARCHAR", "10.0.0.1"],
  ["MAP(ARRAY[9007199254740993], ARRAY[true])", "MAP(BIGINT, BOOLEAN)", "{9007199254740993=true}"],
  [
    "CAST(ROW(1, ARRAY['x']) AS row(a integer, b array(varchar)))",
    "STRUCT(a INTEGER, b VARCHAR[])",
    "{'a': 1, 'b': [x]}",
  ],
])("reads %s", async (value, type, text) => {
  const result = await send(`SELECT if(n = 1, ${value}) FROM (VALUES 1, 2) t(n) ORDER BY n`);
  expect([result.columns[0].type, result.rows]).toEqual([type, [[text], [null]]]);
});

async function expectLocalAnswer(sql) {
  const [actual, expected] = [await db.queryText(sql), await local.queryText(sql)];
  const order = /ORDER BY [^)]*$/.test(sql) ? (all) => all : sorted;
  expect({ ...actual, rows: order(actual.rows) }).toEqual({ ...expected, rows: order(expected.rows) });
}

describe("runs on Trino with the local answer", () => {
  test.each([
    "SELECT id, (SELECT max(y.d) FROM t y WHERE y.id < t.id AND (y.f = t.f OR t.i IS NULL)) FROM t",
    "SELECT id, EXISTS (FROM t y WHERE y.f = t.f AND y.id <> t.id), i > ALL (SELECT b FROM t WHERE b < 5) FROM t",
    "SELECT count(*), count(DISTINCT f), sum(d::DECIMAL(38,2) * 0.001), sum(i > 0) FROM t HAVING count(*) > 1",
    "SELECT c, count(*) FILTER (f > 0), grouping(c) FROM t GROUP BY CUBE (c, i // 2)",
    "SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY f ORDER BY id DESC) = 1",
    "SELECT id, i < 2.5, b = 9007199254740992e0, d > 1.249, day < ts, ts > TIMESTAMP '1969-12-31 23:59:59.9999' FROM t",
    "SELECT id FROM t WHERE b::DOUBLE = 9007199254740992e0 OR d::INT128 = 1 OR ts::DATE = DATE '1969-12-31'",
    "SELECT i % -2, (-d)::DECIMAL(15,1), CASE WHEN i > 0 THEN d ELSE 0 END, 1 / -f, floor(-f) FROM t",
    `FROM t WHERE "we""ird" > 0 AND ip IS NOT NULL`,
    "SELECT i / 2, i // 2, i % 4, b / 0, -i, abs(d), d / 3, b::HUGEINT * 2 FROM t",
    "SELECT d * 1.5, d + 0.001, d - i, d::DECIMAL(15,1), d::BIGINT, (d * 1.01)::DOUBLE, b::DOUBLE, b::VARCHAR, i::BOOLEAN FROM t",
    "SELECT id FROM t WHERE i <> 0 AND 14 // i = 2",
    "SELECT i = 0 OR 14 // i = 2, CASE WHEN i <> 0 THEN 14 % i END, coalesce(i, -1), nullif(i, 7), nullif(f, 'nan') FROM t",
    "SELECT sum(b), sum(i), sum(d), avg(i), avg(b), avg(d), count(*), count(DISTINCT i), sum(DISTINCT i), count_if(i > 0) FROM t",
    "SELECT sum(b), avg(d), count(i), count_if(i > 0), max(f), bool_or(i > 0) FROM t WHERE id > 9",
    "SELECT i, min(f), max(f), min(s), max(day), count(*) FILTER (d > 0), min(s) FILTER (d > 0) FROM t GROUP BY i",
    "SELECT count(*) FROM t GROUP BY f",
    "SELECT 1, count(*) FROM t GROUP BY 1",
    "SELECT i, c, grouping(i, c), sum(i) FROM t GROUP BY ROLLUP (i, c)",
    "SELECT x.id, y.id, x.f < y.f, x.f <= y.f, x.f = y.f, x.f <> y.f, x.f > y.f, x.f IS DISTINCT FROM y.f FROM t x, t y",
    "SELECT id, f > 0, f >= 0, f < 1, 1 < f, NOT f <= 0, f = 'nan', f < 'nan', f IN (0, 'nan'), f <> 0 FROM t",
    "SELECT id FROM t WHERE NOT (f < 1)",
    "SELECT x.id, y.id FROM t x JOIN t y ON x.f = y.f",
    "SELECT x.id, y.id FROM t x FULL JOIN t y ON x.i IS NOT DISTINCT FROM y.i AND x.id <= y.id",
    "SELECT x.id, y.id FROM t x LEFT JOIN t y ON x.id = y.id + 1 AND y.i > 0",
    "SELECT id FROM t ORDER BY i, id",
    "SELECT id FROM t ORDER BY i DESC NULLS FIRST, id LIMIT 3 OFFSET 1",
    "SELECT id FROM t ORDER BY f NULLS FIRST, id",
    "SELECT id + 1 FROM t ORDER BY f DESC, id",
    "SELECT s FROM t ORDER BY s",
    "SELECT c, length(c), c = 'x', c = 'x ', c || '|', c LIKE 'x' FROM t",
    String.raw`SELECT s LIKE 'a\b', s LIKE 'a\_b' ESCAPE '\', s LIKE '_', s LIKE '__', s = 'it''s 🙂é', concat(s, c) FROM t`,
    "SELECT substring(s, 2, 5), substring(s, 7), left(s, 1), length(s), strpos(s, 'é'), contains(s, ''), replace(s, 'a', '\n') FROM t",
    "SELECT day + 1, day - DATE '2000-01-01', day + INTERVAL '1 month 1 day', ts - INTERVAL 90 SECOND, ts::DATE FROM t",
    "SELECT year(day), extract(quarter FROM ts), second(ts), hour(day), date_trunc('week', day), date_trunc('second', ts) FROM t",
    "SELECT tz FROM t WHERE tz > TIMESTAMPTZ '2024-10-27 02:00:00+02' OR ts = TIMESTAMP '1969-12-31 23:59:59.999999'",
    "SELECT id FROM t WHERE i NOT IN (SELECT b FROM t)",
    "SELECT id, i IN (SELECT b FROM t), i IN (SELECT b FROM t y WHERE y.id > t.id), f IN (SELECT f FROM t WHERE id < 3) FROM t",
    "SELECT id FROM t WHERE NOT EXISTS (FROM t y WHERE y.i = t.i AND y.id <> t.id) AND id IN (SELECT b FROM t)",
    "SELECT id, (SELECT count(*) FROM t y WHERE y.i < t.i), (SELECT s FROM t WHERE id = 1) FROM t",
    "SELECT i FROM t UNION SELECT b FROM t EXCEPT SELECT 7",
    "SELECT id, rank() OVER (ORDER BY f), sum(b) OVER (PARTITION BY i ORDER BY id ROWS 1 PRECEDING), avg(d) OVER () FROM t",
    "WITH g AS MATERIALIZED (SELECT i, count(*) n FROM t GROUP BY i) FROM g WHERE n = (SELECT max(n) FROM g)",
    `WITH g AS (SELECT i, sum(f) s FROM t WHERE id > 1 GROUP BY i)
      SELECT id, g.s FROM t JOIN g USING (i) WHERE g.s < (SELECT max(s) FROM g) AND g.i <> 7`,
    "SELECT id, name FROM t JOIN (VALUES (7, 'seven')) v(i, name) USING (i)",
  ])("%s", async (sql) => {
    await expectLocalAnswer(sql);
    expect((await partsOf(db, sql)).isWhole).toBe(true);
  });
});

describe("runs partly here with the local answer", () => {
  test.each([
    "SELECT substring(s, 0, 2), substring(s, -2), upper(s), f::VARCHAR FROM t",
    "SELECT id FROM t WHERE id > 1 AND lower(c) = 'x'",
    "SELECT upper(s), id FROM t ORDER BY -id LIMIT 3 OFFSET 1",
    "SELECT id FROM t WHERE ip < '9'",
    "SELECT hour(tz), tz::DATE, list[1] FROM t",
    "SELECT median(i), string_agg(s, ',' ORDER BY id) FROM t",
    "SELECT i FROM (FROM t ORDER BY id LIMIT 4) INTERSECT ALL SELECT i FROM t",
    "SELECT list(id) FROM (FROM t ORDER BY id DESC)",
    "SELECT id FROM (FROM t ORDER BY id DESC LIMIT 5) WHERE i > 0 ORDER BY id",
    "SELECT count(*) FROM t WHERE c COLLATE nocase = 'X' AND day < 'infinity'",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT id FROM r, t WHERE id = n + 3) FROM r",
  ])("%s", async (sql) => {
    await expectLocalAnswer(sql);
    expect((await partsOf(db, sql)).isWhole).toBe(false);
  });
});

test.each([
  ["SELECT 1 // i FROM t", "division-by-zero"],
  ["SELECT i + 1 FROM t", "overflow"],
  ["SELECT (SELECT i FROM t)", "invalid-input"],
])("%s fails as it does here, with the SQL that was sent", async (sql, code) => {
  await expect(local.query(sql)).rejects.toMatchObject({ code });
  await expect(db.query(sql)).rejects.toMatchObject({
    code,
    hint: expect.stringContaining(`"memory"."${schema}"."t"`),
  });
});

test("a local table joins to a remote aggregate of a remote join", async () => {
  await db.query("CREATE TEMP TABLE wanted AS SELECT unnest(['ASIA', 'EUROPE']) AS r_name");
  const remote = "tpch.tiny.region JOIN tpch.tiny.nation ON r_regionkey = n_regionkey";
  for (const sql of [
    `SELECT r_name, n FROM wanted JOIN (SELECT r_name, count(*) n FROM ${remote} GROUP BY 1) USING (r_name) ORDER BY 1`,
    "SELECT w.r_name, count(*) FROM tpch.tiny.region r, wanted w, tpch.tiny.nation WHERE r.r_name = w.r_name AND r_regionkey = n_regionkey GROUP BY 1 ORDER BY 1",
  ]) {
    expect(await rows(sql)).toEqual([
      ["ASIA", "5"],
      ["EUROPE", "5"],
    ]);
    expect((await partsOf(db, sql)).sent).toEqual([expect.stringContaining("JOIN")]);
  }
});

test("many pages arrive whole and in order", async () => {
  const [[count, total]] = await askTrino("SELECT count(*), sum(length(l_comment)) FROM tpch.tiny.lineitem");
  const pages = "trino_query('tpch', 'SELECT * FROM tiny.lineitem ORDER BY l_orderkey')";
  const sql = `SELECT count(*), sum(length(l_comment)), list(l_orderkey) = list_sort(list(l_orderkey)) FROM ${pages}`;
  expect(await rows(sql, { settings: { threads: 1 } })).toEqual([[`${count}`, `${total}`, "true"]]);
});

test("trino_query changes a table once, and the catalog then lists it", async () => {
  await db.query("EXPLAIN FROM trino_query('lake', 'CREATE TABLE made AS SELECT 1 x')");
  expect((await send("CREATE TABLE made AS SELECT 1 x")).rows).toEqual([["1"]]);
  expect((await db.catalog()).map(({ name }) => name)).toContain(`lake.${schema}.made`);
  expect(await rows("FROM made")).toEqual([["1"]]);
  await send("ALTER TABLE made RENAME TO moved");
  expect(await rows("SHOW TABLES")).toEqual([["moved"], ["t"]]);
});

test("a cancel stops the query on the cluster", async () => {
  const controller = new AbortController();
  let id;
  const onProgress = ({ trino }) => trino?.[0].state === "RUNNING" && ((id = trino[0].id), controller.abort());
  const running = db.query("SELECT max(l_comment) FROM tpch.sf1000.lineitem", {
    signal: controller.signal,
    onProgress,
  });
  await expect(running).rejects.toMatchObject({ code: "cancelled" });
  await expect
    .poll(() => askTrino(`SELECT error_code FROM system.runtime.queries WHERE query_id = '${id}'`), { timeout: 60_000 })
    .toEqual([["USER_CANCELED"]]);
});

test("an Iceberg table in S3 is written, deleted from and read", async () => {
  await db.query(`ATTACH '${url}/lake' AS ice (TYPE trino)`);
  const change = (sql) => rows("FROM trino_query('ice', ?)", { params: [sql] });
  await change(`CREATE SCHEMA ${schema}`);
  await change(`CREATE TABLE ${schema}.n AS SELECT * FROM tpch.tiny.nation`);
  expect(await change(`DELETE FROM ${schema}.n WHERE n_nationkey IN (3, 7)`)).toEqual([["2"]]);
  expect(await rows(`SELECT count(*), sum(n_nationkey) FROM ice.${schema}.n`)).toEqual([["23", "290"]]);
});

test("the cluster has a coordinator and a worker", async () => {
  expect((await send("SELECT coordinator FROM system.runtime.nodes ORDER BY 1")).rows).toEqual([["false"], ["true"]]);
});

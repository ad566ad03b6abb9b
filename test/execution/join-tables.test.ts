import { expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);

const COLUMNS = `i, i // 3 * 5 - 1000 AS rising, nullif(i * 7919 % 400009, 14) AS scattered, (i % 200 - 100)::TINYINT AS tiny,
  nullif(i * 31 % 60000 - 30000, 1) AS small, i // 2 * 1000000007 AS wide, nullif('label number ' || i % 900, 'label number 7') AS label,
  CASE i % 4 WHEN 0 THEN 9223372036854775807 - i % 64 WHEN 1 THEN -9223372036854775808 + i % 64 END AS extreme`;
for (const sql of [
  `CREATE TABLE facts AS SELECT ${COLUMNS} FROM range(270001) r(i)`,
  `CREATE TABLE some_facts AS SELECT ${COLUMNS} FROM range(0, 300000, 23) r(i)`,
  `CREATE TABLE few AS SELECT ${COLUMNS} FROM range(0, 240, 4) r(i)`,
])
  await Promise.all([db.query(sql), oracle.run(sql)]);

async function primitivesOf(sql) {
  const { pipelines } = await db.explain(sql, { analyze: true });
  return pipelines.flatMap(({ primitives }) => primitives.map(({ name }) => name.replace(/(_[a-z\d]+_col)+$/, "")));
}

const inner = (right, on) => `SELECT count(*), sum(x.i), sum(y.i), max(y.label) FROM facts x JOIN ${right} y ON ${on}`;
const semi = (right, key) => `SELECT count(*), sum(i) FROM facts SEMI JOIN ${right} USING (${key})`;

test.each([
  ["map_bitmap", inner("some_facts", "x.rising = y.rising")],
  ["map_bitmap", inner("some_facts", "x.scattered = y.scattered")],
  ["map_bitmap", semi("some_facts", "small")],
  ["map_bitmap", semi("few", "tiny")],
  ["map_bitmap", "SELECT count(*), sum(i) FROM facts ANTI JOIN some_facts USING (scattered)"],
  [
    "map_bitmap",
    "SELECT scattered IN (SELECT i FROM some_facts), small IN (SELECT small FROM few), count(*) FROM facts GROUP BY ALL",
  ],
  ["select_bitmap", semi("few", "extreme")],
  ["select_bitmap", inner("few", "x.extreme::HUGEINT * 3 = y.i OR false")],
  ["insert_ranked", inner("facts", "x.scattered * 9 = y.scattered * 9")],
  ["insert_array", inner("facts", "x.rising // 5 = y.rising // 5")],
  ["select_eq", inner("some_facts", "x.i = y.i AND x.small = y.tiny::BIGINT")],
  ["insert_hash", inner("facts", "x.wide = y.wide")],
  ["insert_hash", semi("(FROM facts)", "tiny, label")],
  ["insert_hash", "SELECT count(*), sum(i) FROM facts ANTI JOIN (FROM facts WHERE tiny <> 5) USING (tiny, label)"],
  ["insert_hash", "SELECT count(*) FROM facts x SEMI JOIN facts y ON x.wide = y.wide AND (x.i + y.i) % 3 = 0"],
  ["prefetch_entries", inner("facts", "x.small IS NOT DISTINCT FROM y.small AND x.tiny = y.tiny")],
  ["select_hash", inner("few", "x.label = y.label")],
  ["select_hash", inner("few", "x.label IS NOT DISTINCT FROM nullif(y.label, 'label number 8')")],
  ["select_not_hash", "SELECT count(*), sum(i) FROM facts ANTI JOIN some_facts USING (wide)"],
  ["lookup_hash", "SELECT count(*), sum(y.i) FROM facts x LEFT JOIN some_facts y USING (label, wide)"],
])("%s: %s", async (primitive, sql) => {
  expect(await primitivesOf(sql)).toContain(primitive);
  for (const settings of [{}, { simd: false, vector_size: 77 }]) await expectSame(db, oracle, sql, { settings });
});

test("keys that are all NULL, or that no row has, match nothing", async () => {
  for (const keys of ["SELECT NULL::BIGINT AS i FROM some_facts", "SELECT i FROM some_facts WHERE i % 23 = 1"])
    for (const type of ["INNER", "LEFT", "SEMI", "ANTI", "FULL"])
      await expectSame(db, oracle, `SELECT count(*), sum(x.i) FROM facts x ${type} JOIN (${keys}) y ON x.rising = y.i`);
});

test("a scalar subquery fails only for a key that has several rows", async () => {
  const rows = "(SELECT i // 2 AS k, i FROM range(1, 6) r(i))";
  await expectSame(db, oracle, `SELECT (SELECT i FROM ${rows} WHERE k = n) FROM (VALUES (0), (7)) v(n)`);
  await expect(db.query(`SELECT (SELECT i FROM ${rows} WHERE k = n) FROM (VALUES (0), (1)) v(n)`)).rejects.toThrow(
    /row/,
  );
});

test.each([
  "SELECT 1, 'a' UNION ALL SELECT n + 1, 'a string that is long ' || n FROM r WHERE n < 40000",
  "SELECT 1, 'a' UNION ALL SELECT 2 * n + k, s || k FROM r, range(2) t(k) WHERE n < 70000",
  "SELECT i::INT, label FROM facts WHERE i < 50000 UNION ALL SELECT n // 3, s FROM r WHERE n % 3 = 1 OR n BETWEEN 5 AND 500",
])("a recursion gives each row once as its rounds grow and shrink: %s", async (definition) => {
  const sql = `WITH RECURSIVE r(n, s) AS (${definition}) SELECT count(*), sum(n), sum(length(s)), max(s) FROM r`;
  for (const settings of [{}, { vector_size: 7 }]) await expectSame(db, oracle, sql, { settings });
});

test("subqueries over the same outer rows keep those once", async () => {
  const counts = [1, 2, 3, 4].map((n) => `(SELECT count(*) FROM few y WHERE y.i < x.i - ${n} * x.small) AS n${n}`);
  const sql = `SELECT i, ${counts.join(", ")} FROM few x`;
  const { pipelines } = await db.explain(`${sql} WHERE random() < 2`);
  expect(pipelines.filter(({ name }) => name.endsWith("→ outer rows"))).toHaveLength(1);
  await expectSame(db, oracle, `FROM (${sql}) WHERE i > 8 AND n2 < 60`);
});

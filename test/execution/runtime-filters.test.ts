import { join } from "node:path";
import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const file = join(scratchFolder(), "facts.parquet");

const FACTS = `SELECT range::INTEGER AS id, (range // 100)::INTEGER AS day, CASE WHEN range % 7 > 0 THEN range * 31 % 5000 END AS k,
  range * 31 % 5000 * 1000000007 AS wide, 'name number ' || range * 31 % 5000 AS name, range * 31 % 5000 / 4 AS ratio,
  range * 31 % 5000 * 1000000000000000000000 AS huge, range % 10 AS v FROM range(300000)`;
for (const sql of [
  `CREATE TABLE facts AS ${FACTS}`,
  `CREATE TABLE keys AS SELECT CASE WHEN range != 3 THEN range END AS k, range::INTEGER AS day, range * 1000000007 AS wide,
    'name number ' || range AS name, range / 4 AS ratio, range * 1000000000000000000000 AS huge, range % 50 AS kind FROM range(5000)`,
])
  await Promise.all([db.query(sql), oracle.run(sql)]);
await oracle.run(`COPY facts TO '${file}' (ROW_GROUP_SIZE 30720)`);

const nodesOf = (node) => [node, ...node.children.flatMap(nodesOf)];

async function scansOf(sql, settings) {
  const { plan } = await db.explain(sql, { analyze: true, settings });
  return nodesOf(plan).filter(({ scan }) => scan?.rows === 300_000);
}

const methodsOf = (scans) => scans.map(({ scan }) => scan.runtimeFilters?.map(({ method }) => method).join() ?? "none");
const grouped = (key, where, source = "facts") =>
  `SELECT count(*), sum(n) FROM (SELECT ${key}, count(DISTINCT v) AS n FROM ${source} GROUP BY ALL) JOIN keys USING (${key}) WHERE ${where}`;

test.each([
  ["in", grouped("k", "kind + keys.day < 9")],
  ["in", grouped("name", "kind + keys.day < 9")],
  ["in", grouped("k", "kind + keys.day < 0")],
  ["range", grouped("day", "keys.wide BETWEEN 100000000700 AND 200000001400")],
  ["bitmap", grouped("k", "kind = 3")],
  ["bloom", grouped("wide", "kind = 3")],
  ["bloom", grouped("huge", "kind = 3")],
  ["bloom", grouped("name", "kind = 3")],
  ["bloom", "SELECT sum(v) FROM facts JOIN keys USING (ratio) WHERE kind = 3"],
  ["bitmap", "SELECT sum(v) FROM (SELECT k + 1 AS k, v FROM facts) JOIN keys USING (k) WHERE kind = 3"],
  ["bitmap", "SELECT count(*) FROM keys WHERE kind = 3 AND EXISTS (FROM facts WHERE facts.k = keys.k)"],
  ["bitmap", "SELECT count(*) FROM keys WHERE kind = 3 AND NOT EXISTS (FROM facts WHERE facts.k = keys.k)"],
  [
    "bitmap",
    "SELECT count(*), sum(r) FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) AS r FROM facts) JOIN keys USING (k) WHERE kind = 3",
  ],
  ["bitmap bitmap", grouped("k", "kind = 3", "(SELECT k, v FROM facts UNION ALL SELECT day, id FROM facts)")],
  ["bitmap bitmap", grouped("k", "kind = 3", "(SELECT a.k, b.v FROM facts a LEFT JOIN facts b ON a.k = b.id)")],
  ["none", grouped("k", "kind >= 0")],
  ["none", "SELECT count(*), sum(kind) FROM facts LEFT JOIN keys ON facts.k = keys.k AND kind = 3"],
  ["none", "SELECT count(*) FROM facts JOIN keys ON facts.k IS NOT DISTINCT FROM keys.k AND kind = 3"],
  ["none", "SELECT count(*) FROM (FROM facts ORDER BY id LIMIT 100000) JOIN keys USING (k) WHERE kind = 3"],
  [
    "none",
    "SELECT sum(r) FROM (SELECT k, rank() OVER (PARTITION BY day ORDER BY k) AS r FROM facts) JOIN keys USING (k) WHERE kind = 3",
  ],
])("the scans get %s: %s", async (methods, sql) => {
  expect(methodsOf(await scansOf(sql)).join(" ")).toBe(methods);
  await expectSame(db, oracle, sql);
});

test.each([{ threads: 1 }, ...SWITCHES])("%o gives the same rows", async (settings) => {
  for (const key of ["k", "wide"]) await expectSame(db, oracle, grouped(key, "kind = 3"), { settings });
});

test.each([
  ["facts", 5, 3],
  [`'${file}'`, 10, 8],
])("runs of %s between the keys are skipped", async (source, runs, runsSkipped) => {
  const sql = `SELECT sum(v) FROM ${source} JOIN keys USING (day) WHERE keys.wide // 1000000007 % 2900 < 20`;
  expect((await scansOf(sql))[0].scan).toMatchObject({ runs, runsSkipped });
  expect((await scansOf(sql, { optimizer: false }))[0].scan.runsSkipped).toBe(0);
  await expectSame(db, oracle, sql);
});

test("a Bloom filter that turns few rows away rests, and lets those through too", async () => {
  // With as many groups as keys, either side might be the one that is stored.
  const sql = `SELECT count(*), sum(n) FROM (SELECT day * 1000000007::BIGINT AS wide, id % 3, count(DISTINCT v) AS n FROM facts GROUP BY ALL)
    JOIN keys USING (wide) WHERE kind > 0 AND keys.wide < 3000000021000`;
  const [{ rows, scan }] = await scansOf(sql, { threads: 1 });
  expect(scan.runtimeFilters).toMatchObject([{ method: "bloom" }]);
  expect(rows).toBeGreaterThan(299_000);
  await expectSame(db, oracle, sql);
});

test("EXPLAIN ANALYZE names the filter", async () => {
  const { rows } = await db.queryText(`EXPLAIN ANALYZE ${grouped("k", "kind = 4")}`);
  expect(rows[0][1]).toContain("runtime filter: k in a bitmap of 100 keys");
});

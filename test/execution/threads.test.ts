import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { builtLibrary, expectSame, openOracle } from "../support.ts";

const { open } = await import(pathToFileURL(`${builtLibrary()}/client/index.js`).href);
const [db, oracle] = [await open({ threads: 16 }), await openOracle()];
afterAll(() => db.close());

const CREATE = `CREATE TABLE t AS SELECT i, i * 7919 % 400009 * 1000003 AS wide, (i % 101)::SMALLINT AS n,
  CASE WHEN i % 13 > 0 THEN 'https://example.org/' || (i % 3) || '/page/' || (i * 7919 % 150001) END AS url,
  'a label that is not inline ' || (i * 31 % 9001) AS label FROM range(600000) r(i)`;
await db.query(CREATE);
await oracle.run(CREATE);

const morselsOf = async (sql) => (await db.explain(sql, { analyze: true })).pipelines[0].morsels;
// No job waits for a helper to load, so the tests do.
for (const seen = new Set(); seen.size < 8;)
  for (const { worker } of await morselsOf("SELECT max(md5(url)) FROM t")) seen.add(worker);

const inOrder = (keys, rows = 600000) =>
  `SELECT sum(place * i) AS digest FROM (SELECT i, row_number() OVER (ORDER BY ${keys}, i) AS place FROM t WHERE i < ${rows})`;

const QUERIES = {
  "many groups": "SELECT count(*), sum(c * s) FROM (SELECT count(*) AS c, sum(i) AS s FROM t GROUP BY wide)",
  "groups of strings": "SELECT count(*), sum(length(url) * s) FROM (SELECT url, sum(i) AS s FROM t GROUP BY url)",
  "groups in a sparse array": "SELECT sum(k * s) FROM (SELECT i * 7 % 500009 AS k, sum(n) AS s FROM t GROUP BY k)",
  "runs that cross morsels": "SELECT count(*), max(c) FROM (SELECT count(*) AS c FROM t GROUP BY i // 777 * 1000003)",
  "a join with a large directory":
    "SELECT count(*), sum(a.i * b.n) FROM t a JOIN t b ON a.wide + sign(a.i % 4) = b.wide",
  "a join with a small side":
    "SELECT count(*), sum(a.i * b.n) FROM t a JOIN (FROM t WHERE i < 40000) b ON a.url = b.url",
  "a join on many close integers, some NULL":
    "SELECT count(*), sum(a.i * b.n) FROM t a JOIN (SELECT nullif(i * 7 % 300007, i % 9) AS k, n FROM t) b ON k = a.i * 2",
  "a semi join": "SELECT sum(i) FROM t WHERE i * 3 IN (SELECT i FROM t WHERE n < 10)",
  "a sort by strings with long prefixes": inOrder("url DESC NULLS FIRST"),
  "a sort of few strings": inOrder("url", 33000),
  "a sort by few values": inOrder("n // 50"),
  "functions of a large dictionary":
    "SELECT sum(ascii(md5(label))), max(reverse(label)), count(*) FILTER (label LIKE '%77%') FROM t",
  "rows in their order": "SELECT i, n FROM t WHERE n = 7 AND i % 3 = 0",
};

test("a profile accounts for every row, whichever worker had it", async () => {
  const morsels = await morselsOf("SELECT sum(i * n) FROM t");
  expect(morsels.reduce((sum, { rows }) => sum + rows, 0)).toBe(600000);
});

describe.each([{ threads: 16 }, { threads: 3, vector_size: 77 }])("with %o", (settings) => {
  test.each(Object.entries(QUERIES))("%s", async (_, sql) => {
    await expectSame(db, oracle, sql, { ordered: true, settings });
  });
});

test("queries that run at once share the helpers", async () => {
  const answers = await Promise.all(Object.values(QUERIES).map((sql) => db.queryText(sql)));
  for (const [i, sql] of Object.values(QUERIES).entries()) expect(answers[i]).toEqual(await oracle.queryText(sql));
});

test.each([
  ["generated code", "SELECT sum(n * n * n) FROM t WHERE i > 9000", "Overflow in multiplication"],
  ["a host function", "SELECT sum(CASE WHEN i % 5000 = 4999 THEN error('no row ' || i) ELSE i END) FROM t", "no row"],
])("an error in %s is the query's, and the next query runs", async (_, sql, message) => {
  await expect(db.query(sql)).rejects.toThrow(message);
  await expectSame(db, oracle, QUERIES["many groups"]);
});

test("a cancel reaches the helpers, and frees what they held", async () => {
  const { memoryUsed } = await db.status();
  const stopping = new AbortController();
  const endless = db.query("SELECT sum(xor(a.i, b.i) % 7) FROM t a, t b, t c WHERE xor(a.n, c.n) <> b.n", {
    signal: stopping.signal,
    onProgress: () => stopping.abort(),
  });
  await expect(endless).rejects.toMatchObject({ code: "cancelled" });
  await expectSame(db, oracle, QUERIES["a semi join"]);
  expect(await db.status()).toMatchObject({ memoryUsed });
});

test("sixteen workers group within a low memory limit", async () => {
  const memory_limit = `${Math.ceil((await db.status()).memoryUsed / 1e6) + 24}MB`;
  await expectSame(db, oracle, QUERIES["groups of strings"], { settings: { memory_limit } });
});

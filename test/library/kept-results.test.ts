import { afterAll, expect, test } from "vitest";
import { open } from "../../src/client/index.ts";

const db = await open({ threads: 2 });
afterAll(() => db.close());

const rowsOf = async (sql, result) => (await db.queryText(sql, { tables: { result } })).rows;
const used = async () => (await db.status()).memoryUsed;

test("a query reads a result as it was, in its order", async () => {
  const result = await db.execute("SELECT random() AS x, n, 'a long text, number ' || n AS n FROM range(100000) t(n)");
  const { rows } = await result.sliceText(0, Infinity);
  expect(await rowsOf("FROM Result", result)).toEqual(rows);
  expect(await rowsOf("SELECT r.x, b FROM result r(x, a, b) WHERE a = 77777", result)).toEqual([
    [rows[77777][0], "a long text, number 77777"],
  ]);
  expect(await rowsOf("SELECT count(*) FROM result a JOIN result b USING (n_1)", result)).toEqual([["100000"]]);
});

test.each([
  ["CREATE TABLE t (a INT); INSERT INTO t VALUES (2), (NULL), (1) RETURNING a", "sql"],
  ["SHOW TABLES", "sql"],
  ["EXPLAIN SELECT 1", "sql"],
  ["SELECT 1 WHERE false", "sql"],
  [
    "SELECT NULL, {'a': [1.5, NULL]}, MAP {1: 'x'}, 'b'::ENUM('a', 'b'), TIMESTAMPTZ '2020-01-01', '\\x00'::BLOB",
    "sql",
  ],
  ["r = 2 * 3;", "dsl"],
] as const)("the rows of %s can be sorted, and excerpted", async (text, language) => {
  const result = await db.execute(text, { language });
  const { rows } = await result.sliceText(0, Infinity);
  expect((await rowsOf("FROM result ORDER BY ALL", result)).toSorted()).toEqual(rows.toSorted());
  const all = { from: 0, to: Infinity };
  expect(await result.excerpt({ rows: all, columns: all })).toEqual(rows);
});

test("an excerpt is cut to the start of each value", async () => {
  const result = await db.execute(
    "SELECT n, repeat('€', 1000 + n), range(100000), {'a': repeat('x', 99), 'b': 1}, NULL FROM range(3) t(n)",
  );
  const part = { rows: { from: 2, to: 9 }, columns: { from: 1, to: 5 }, maxLength: 8 };
  expect(await result.excerpt(part)).toEqual([["€".repeat(8), "[0, 1, 2", "{'a': xx", null]]);
  await expect(result.excerpt({ ...part, maxLength: -1 })).rejects.toMatchObject({ code: "invalid-input" });
});

test("a released result lasts for the stream that reads it, and what is made of it lasts longer", async () => {
  const before = await used();
  const result = await db.execute("SELECT 'a long text, number ' || n AS s FROM range(200000) t(n)");
  const last = await db.execute("FROM result OFFSET 199999", { tables: { result } });
  let final;
  for await (const { rows } of db.streamText("FROM result", { tables: { result } })) {
    await result.release();
    await db.queryText("SELECT max(repeat('z', 30) || n) FROM range(20000) t(n)");
    final = rows.at(-1);
  }
  expect([final, ...(await last.sliceText(0, 1)).rows]).toEqual(Array(2).fill(["a long text, number 199999"]));
  await expect(rowsOf("FROM result", result)).rejects.toMatchObject({ code: "closed" });
  await last.release();
  expect(await used()).toBe(before);
});

test("a result hides a table from the query, but not from a view", async () => {
  const result = await db.execute("SELECT 'kept' AS a");
  await db.query("CREATE TABLE result AS SELECT 'table' AS a; CREATE VIEW v AS FROM result");
  expect(await rowsOf("FROM result, v, main.result AS m", result)).toEqual([["kept", "table", "table"]]);
  await expect(rowsOf("FROM result", { ...result })).rejects.toMatchObject({ code: "invalid-input" });
});

test("the first rows come once while the rest are computed, and asking for them changes no row", async () => {
  const controller = new AbortController();
  const seen = [];
  const onProgress = ({ firstRows }) => {
    if (firstRows) seen.push(firstRows);
    else if (seen.length > 0) controller.abort();
  };
  const endless = "SELECT n, repeat('x', 200 + n) AS s FROM range(10000000000000) t(n) WHERE n * n::DOUBLE < 1e6";
  const running = db.execute(endless, { firstRows: true, onProgress, signal: controller.signal });
  await expect(running).rejects.toMatchObject({ code: "cancelled" });
  const rows = Array.from({ length: 64 }, (_, n) => [String(n), "x".repeat(100)]);
  expect(seen).toMatchObject([{ columns: [{ name: "n" }, { name: "s" }], rows }]);

  const result = await db.execute("SELECT n, 'a long text ' || n AS s FROM range(500000) t(n)", { firstRows: true });
  const misplaced =
    "SELECT count(*), count(*) FILTER (s <> 'a long text ' || i) FROM (SELECT s, row_number() OVER () - 1 AS i FROM result)";
  expect(await rowsOf(misplaced, result)).toEqual([["500000", "0"]]);
});

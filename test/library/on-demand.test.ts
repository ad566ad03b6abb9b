// Each test has a new engine, which has yet to load what it fetches on demand.
import { expect, test } from "vitest";
import { workspaces } from "../workspace/support.ts";

const { newFolder, openSaved } = workspaces();

test("the first regular expression leaves its transaction whole, and its statement takes effect once", async () => {
  const db = await openSaved(undefined);
  await db.query("BEGIN; CREATE SEQUENCE s; CREATE TABLE t (id INT, word TEXT)");
  await db.query("INSERT INTO t VALUES (nextval('s'), 'a'), (nextval('s'), regexp_extract('xby', '[a-c]'))");
  expect(await db.rows("COMMIT; FROM t")).toEqual([
    ["1", "a"],
    ["2", "b"],
  ]);
});

test("a stream may first need one after it has given rows, and on another worker", async () => {
  const db = await openSaved(undefined, { threads: 2 });
  const sql =
    "FROM range(100000) UNION ALL FROM range(300000) t(n) WHERE regexp_matches(n::TEXT, (n % 2)::TEXT || '$')";
  let count = 0;
  for await (const batch of db.stream(sql)) count += batch.numRows;
  expect(count).toBe(160_000);
});

test("a saved view that has one is listed with its columns", async () => {
  const folder = newFolder();
  await (await openSaved(folder)).query("CREATE VIEW v AS SELECT 'a' ~ 'b' AS fits");
  const [view] = await (await openSaved(folder)).catalog();
  expect(view).toMatchObject({ name: "v", columns: [{ name: "fits", type: "BOOLEAN" }] });
});

test("so is one that calls Athena, and a statement may be the first to need both", async () => {
  const folder = newFolder();
  const first = await openSaved(folder);
  await first.query("CREATE VIEW v AS SELECT athena('r = n + 1;') AS next, 'a' ~ 'a' AS fits FROM range(1) t(n)");
  expect(await first.rows("FROM v")).toEqual([["1", "true"]]);
  const [view] = await (await openSaved(folder)).catalog();
  expect(view.columns.map(({ type }) => type)).toEqual(["BIGINT", "BOOLEAN"]);
});

test("a saved constraint that calls Athena is enforced by the first change", async () => {
  const folder = newFolder();
  await (await openSaved(folder)).query("CREATE TABLE t (n INT CHECK (athena('n > 0;') = 1))");
  const db = await openSaved(folder);
  await expect(db.query("INSERT INTO t VALUES (0)")).rejects.toMatchObject({ code: "constraint" });
  expect(await db.rows("INSERT INTO t VALUES (1); FROM t")).toEqual([["1"]]);
});

import { expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { expectSame } from "../support.ts";
import { openWithRows, sqlText } from "../text-table.ts";

const { below, pick } = seeded(3);
const word = () =>
  sqlText(below(9) ? Array.from({ length: below(3) }, () => pick([..."aAbBéÉe", "e\u0301"])).join("") : null);
const { db, oracle } = await openWithRows(
  "s VARCHAR, u VARCHAR",
  Array.from({ length: 300 }, () => [word(), word()]),
);

const COLLATED = "(SELECT id, s COLLATE NOCASE AS s, u FROM t)";

test.each([
  "SELECT id, s COLLATE nocase = u, s < u COLLATE noaccent, s COLLATE nfc = u, s COLLATE nocase.noaccent >= u, s COLLATE C = u FROM t",
  `SELECT id, s, s IN ('A', 'éB'), s BETWEEN 'A' AND 'b', s LIKE 'A%', contains(s, 'B'), s || 'x' = 'AX', CASE s WHEN 'a' THEN 1 END,
    coalesce(u, s) = 'A', s IS DISTINCT FROM u FROM ${COLLATED}`,
  `SELECT lower(s), n FROM (SELECT s, count(*) AS n FROM ${COLLATED} GROUP BY s)`,
  `SELECT count(DISTINCT s), lower(min(s)), lower(max(s)) FROM ${COLLATED} WHERE s < 'c' AND s > ''`,
  `SELECT count(*) FROM (SELECT DISTINCT s FROM ${COLLATED})`,
  `SELECT count(*) FROM ${COLLATED} x JOIN t ON x.s = t.u`,
  `SELECT count(*) FROM ${COLLATED} x JOIN t USING (s)`,
  `SELECT id, u IN (SELECT s FROM ${COLLATED} WHERE id < 9) AS found FROM t`,
  `SELECT id, rank() OVER (ORDER BY s) AS r, count(*) OVER (PARTITION BY s) AS n FROM ${COLLATED}`,
  `SELECT count(*) FROM (SELECT s FROM ${COLLATED} INTERSECT SELECT u COLLATE NOCASE FROM t)`,
  `SELECT count(*) FROM (SELECT s FROM ${COLLATED} UNION SELECT u FROM t)`,
])("%s", async (sql) => {
  await expectSame(db, oracle, sql);
});

test("SUMMARIZE compares by a column's collation", async () => {
  const figures = "lower(min) AS least, lower(max) AS most, count, null_percentage";
  const words = "SELECT s COLLATE NOCASE AS s FROM (VALUES ('a'), ('B'), ('A'), (NULL)) v(s)";
  await expectSame(db, oracle, `SELECT ${figures} FROM (SUMMARIZE ${words})`);
  // DuckDB estimates 3, though its own count(DISTINCT s) is 2.
  expect((await db.queryText(`SELECT approx_unique FROM (SUMMARIZE ${words})`)).rows).toEqual([["2"]]);
});

test("a column keeps its collation", async () => {
  const create = "CREATE TABLE c (s VARCHAR COLLATE NOCASE); INSERT INTO c SELECT s FROM t";
  await Promise.all([db.query(create), oracle.run(create)]);
  await expectSame(
    db,
    oracle,
    "SELECT count(DISTINCT s), count(*) FILTER (s = 'AB'), count(*) FILTER (s > 'B') FROM c",
  );
  await expectSame(db, oracle, "SELECT s FROM c WHERE s = 'B'");
});

test("ORDER BY goes by the collation", async () => {
  await expectSame(db, oracle, "SELECT s FROM t ORDER BY s COLLATE noaccent.nocase DESC, id", { ordered: true });
});

test.each([
  ["'a' COLLATE de", "unsupported"],
  ["greatest('a' COLLATE nocase, 'B')", "unsupported"],
  ["1 COLLATE nocase", "type-mismatch"],
  ["'a' COLLATE nocase = 'A' COLLATE noaccent", "type-mismatch"],
])("%s fails", async (expression, code) => {
  await expect(db.query(`SELECT ${expression}`)).rejects.toMatchObject({ code });
});

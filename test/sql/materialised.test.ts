import { mkdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { open } from "../../src/client/index.ts";
import { expectSame, openOracle, openX128, scratchFolder } from "../support.ts";

const folder = scratchFolder();
const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const both = (sql) => Promise.all([db.query(sql), oracle.run(sql.replace("MATERIALIZED ", ""))]);

await both(`CREATE TABLE sales AS SELECT range AS id, nullif(range % 7, 6) AS shop, DATE '2026-01-01' + (range % 90)::INTEGER AS day,
    nullif(range % 101 * 0.25, 3)::DECIMAL(9, 2) AS amount, ['-0.0', '0.0', '1.5'][range % 3 + 1]::DOUBLE AS rate FROM range(5000);
  CREATE TABLE shops AS SELECT range AS shop, 'city ' || range % 3 AS city FROM range(5)`);
const VIEWS = {
  daily: `SELECT shop, day, sum(amount) AS total, count(amount) AS n, count(*) AS rows, max(id) AS last, median(id) AS middle
    FROM sales WHERE id >= 100 GROUP BY ALL ORDER BY total`,
  joined: "SELECT city, s.shop, id, amount * 2 AS twice FROM sales s JOIN shops c ON s.shop = c.shop WHERE id < 4000",
  ranked: "SELECT id, rank() OVER (PARTITION BY shop ORDER BY amount) AS place FROM sales",
  busy: "SELECT shop, count(*) AS n FROM sales WHERE id < 50 GROUP BY shop HAVING n > 7",
  rates: "SELECT rate, count(*) AS n FROM sales WHERE id % 2 = 0 GROUP BY rate",
  above: `WITH t AS (SELECT shop, sum(id) AS s FROM sales WHERE id < 999 GROUP BY shop)
    SELECT shop, s FROM t WHERE s > (SELECT avg(s) FROM t)`,
  correlated: "SELECT id, (SELECT count(*) FROM shops c WHERE c.shop < s.shop) AS n FROM sales s WHERE id > 4900",
  labelled:
    "SELECT label, count(*) AS n FROM sales JOIN (VALUES (1, 'a'), (2, 'b')) v(shop, label) USING (shop) GROUP BY 1",
  mapped: "SELECT shop, unnest(list_transform(range(shop), lambda x: x + shop)) AS y FROM shops",
  constant: "SELECT 1 AS one",
  nothing: "SELECT count(*) AS n FROM shops WHERE shop > 9",
};
for (const [name, sql] of Object.entries(VIEWS)) await both(`CREATE MATERIALIZED VIEW ${name} AS ${sql}`);

async function viewsRead(sql, within = db, options = {}) {
  const { rows } = await within.queryText(`EXPLAIN ${sql}`, options);
  return [...rows[0][1].matchAll(/Scan materialised view (\w+)/g)].map(([, name]) => name);
}

async function expectReading(views, sql) {
  expect(await viewsRead(sql)).toEqual(views);
  await expectSame(db, oracle, sql);
}

const LATE = "FROM sales WHERE id >= 100";

test.each([
  ...["daily", "joined", "ranked", "busy", "nothing", "above", "correlated", "labelled", "mapped"].map((name) => [
    name,
    VIEWS[name],
  ]),
  ["daily", `SELECT day, shop, median(id), avg(amount) ${LATE} AND shop IN (1, 2) GROUP BY ALL`],
  [
    "daily",
    `SELECT month(day), sum(amount), count(*), avg(amount), max(id), count(DISTINCT shop), min(day) ${LATE} GROUP BY 1`,
  ],
  ["daily", "SELECT count(*), sum(amount), count(amount) FROM sales WHERE shop > 50 AND 100 <= id"],
  ["daily", `SELECT DISTINCT shop ${LATE}`],
  ["daily", `SELECT city FROM shops WHERE shop IN (SELECT shop ${LATE} GROUP BY shop HAVING sum(amount) > 8650)`],
  [
    "joined",
    "SELECT c.shop, sum(amount * 2) FROM shops c, sales s WHERE c.shop = s.shop AND id < 70 AND city > 'city 0' GROUP BY 1",
  ],
  ["joined", "SELECT upper(city), id FROM sales JOIN shops USING (shop) WHERE id = 17"],
  ["above", `${VIEWS.above.replaceAll(/\bt\b/g, "other")} AND shop > 2`],
  ["above", `SELECT max(s) FROM (${VIEWS.above})`],
  ["correlated", `FROM (${VIEWS.correlated}) WHERE id % 2 = 0`],
  ["ranked", `SELECT count(*) FROM (${VIEWS.ranked}) WHERE place < 40`],
])("%s answers %s", (view, sql) => expectReading([view], sql));

test.each([
  "SELECT shop, sum(amount) FROM sales GROUP BY shop",
  "SELECT shop, sum(amount) FROM sales WHERE id >= 99 GROUP BY shop",
  "SELECT shop, sum(amount) FROM sales WHERE id > 100 GROUP BY shop",
  `SELECT shop, sum(amount) ${LATE} AND amount > 1 GROUP BY shop`,
  `SELECT shop, median(id) ${LATE} GROUP BY shop`,
  `SELECT shop, sum(DISTINCT amount) ${LATE} GROUP BY shop`,
  `SELECT shop, sum(amount) FILTER (id % 2 = 0) ${LATE} GROUP BY shop`,
  `SELECT day, sum(shop) ${LATE} GROUP BY day`,
  `SELECT shop ${LATE}`,
  "SELECT city, id FROM sales LEFT JOIN shops USING (shop) WHERE id < 4000",
  "SELECT city, id FROM sales JOIN shops USING (shop) WHERE id <= 4000",
  "SELECT city, amount FROM sales JOIN shops USING (shop) WHERE id < 4000",
  "SELECT count(*) FROM sales WHERE id < 50",
  VIEWS.above.replace("999", "998"),
  VIEWS.above.replace("avg(s)", "avg(shop)"),
  VIEWS.correlated.replace("c.shop <", "c.shop <="),
  VIEWS.labelled.replace("'b'", "'c'"),
  VIEWS.mapped.replace("x + shop", "x - shop"),
  "SELECT 2",
  "SELECT rate::VARCHAR, count(*) FROM sales WHERE id % 2 = 0 GROUP BY 1",
  "SELECT 1, count(*) FROM shops WHERE shop > 9 GROUP BY 1",
])("none answers %s", (sql) => expectReading([], sql));

test("a prepared query follows the view as it goes stale and is refreshed", async () => {
  await both(
    "CREATE TABLE counted AS FROM range(10); CREATE MATERIALIZED VIEW counts AS SELECT count(*) AS n FROM counted",
  );
  const sql = "SELECT count(*) FROM counted";
  const prepared = await db.prepare(sql);
  const state = async () => [
    (await prepared.queryText()).rows[0][0],
    (await db.queryText("FROM counts")).rows[0][0],
    ...(await viewsRead(sql)),
  ];
  expect(await state()).toEqual(["10", "10", "counts"]);
  expect(await viewsRead(sql, db, { settings: { optimizer: false } })).toEqual([]);
  await db.query("BEGIN; INSERT INTO counted VALUES (1)");
  expect(await state()).toEqual(["11", "10"]);
  await db.query("ROLLBACK");
  expect(await state()).toEqual(["10", "10", "counts"]);
  await db.query("DELETE FROM counted WHERE range = 3");
  expect(await state()).toEqual(["9", "10"]);
  await db.query("REFRESH MATERIALIZED VIEW counts; CHECKPOINT");
  expect(await state()).toEqual(["9", "9", "counts"]);
});

describe("a view is not substituted once", () => {
  const files = `'${folder}/parts/*.csv'`;
  const write = (name, value) => oracle.run(`COPY (SELECT ${value} AS x) TO '${folder}/parts/${name}.csv'`);
  mkdirSync(`${folder}/parts`);

  test.each([
    ["a file is rewritten", () => write("a", 7)],
    ["another file matches", () => write("c", 3)],
    ["a file is removed", async () => rmSync(`${folder}/parts/b.csv`)],
    ["a macro is replaced", () => both("CREATE OR REPLACE MACRO weight(x) AS x * 3")],
    ["a view is replaced", () => both(`CREATE OR REPLACE VIEW parts AS FROM ${files} WHERE x > 1`)],
    ["a setting gives its text another meaning", () => both("SET integer_division = true")],
  ])("%s", async (_, change) => {
    const sql = "SELECT sum(weight(x) / 4) AS total FROM parts";
    await Promise.all([write("a", 1), write("b", 2)]);
    await both(
      `RESET integer_division; CREATE OR REPLACE VIEW parts AS FROM ${files}; CREATE OR REPLACE MACRO weight(x) AS x`,
    );
    await db.query(`CREATE OR REPLACE MATERIALIZED VIEW totals AS ${sql}`);
    await expectReading(["totals"], sql);
    await change();
    await expectReading([], sql);
  });

  test("a macro differs only in a URL's key", async () => {
    const macro = (key) => `CREATE OR REPLACE MACRO link(x) AS x || ' http://h/?key=${key}'`;
    const sql = "SELECT link(city) AS url FROM shops";
    await both(`${macro(1)}; CREATE MATERIALIZED VIEW links AS ${sql}`);
    await expectReading(["links"], sql);
    await both(macro(2));
    await expectReading([], sql);
  });

  test.each([
    ["the time zone differs", "max(hour(to_timestamp(shop)))", { settings: { TimeZone: "Asia/Tokyo" } }],
    ["it has read the clock", "max(age(DATE '2020-01-01' + shop::INTEGER))", {}],
    ["it has drawn random numbers", "sum(random() + shop)", {}],
  ])("%s", async (_, call, options) => {
    await db.query(`CREATE OR REPLACE MATERIALIZED VIEW varying AS SELECT ${call} FROM shops`);
    expect(await viewsRead(`SELECT ${call} FROM shops`, db, options)).toEqual([]);
  });
});

test("a saved view is as fresh or as stale when the workspace is opened again", async () => {
  const sql = "SELECT sum(range) FROM t";
  const visit = async (statements) => {
    const own = await open({ threads: 1, workspace: `${folder}/workspace` });
    const found = await own.query(statements).then(() => viewsRead(sql, own));
    const { rows } = await own.queryText(sql);
    await own.close();
    return [rows[0][0], ...found];
  };
  expect(await visit(`CREATE TABLE t AS FROM range(4); CREATE MATERIALIZED VIEW m AS ${sql}`)).toEqual(["6", "m"]);
  expect(await visit("SELECT 1")).toEqual(["6", "m"]);
  expect(await visit("UPDATE t SET range = 10 WHERE range = 0")).toEqual(["16"]);
  expect(await visit("SELECT 1")).toEqual(["16"]);
  expect(await visit("REFRESH MATERIALIZED VIEW m")).toEqual(["16", "m"]);
});

test.each([
  ["INSERT INTO busy VALUES (1, 1)", "only REFRESH"],
  ["TRUNCATE busy", "only REFRESH"],
  ["ALTER TABLE busy DROP COLUMN n", "only REFRESH"],
  ["DROP TABLE busy", "is a materialized view"],
  ["CREATE OR REPLACE TABLE busy AS SELECT 1", "already a materialized view"],
  ["CREATE OR REPLACE MATERIALIZED VIEW shops AS SELECT 1", "already a table"],
  ["REFRESH MATERIALIZED VIEW shops", "not a materialized view"],
  ["DROP MATERIALIZED VIEW shops", "not a materialized view"],
])("%s is refused", (sql, message) => expect(db.query(sql)).rejects.toThrow(message));

test("a failed refresh keeps the rows, and a drop removes them", async () => {
  await db.query(
    "CREATE TABLE gone AS SELECT 5 AS x; CREATE MATERIALIZED VIEW orphan (y) AS FROM gone; DROP TABLE gone",
  );
  await expect(db.query("REFRESH MATERIALIZED VIEW orphan")).rejects.toMatchObject({ code: "unknown-table" });
  expect((await db.queryText("SELECT y FROM orphan")).rows).toEqual([["5"]]);
  await db.query("DROP MATERIALIZED VIEW orphan; DROP MATERIALIZED VIEW IF EXISTS orphan");
  await expect(db.query("FROM orphan")).rejects.toMatchObject({ code: "unknown-table" });
});

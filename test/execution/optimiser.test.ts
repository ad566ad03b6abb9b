import fc from "fast-check";
import { expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);

const column = (rows, step, values) => `CASE WHEN range % ${rows} != 2 THEN (range * ${step} % ${values})::INTEGER END`;
const table = (rows, values) =>
  `SELECT ${column(5, 1, values)} AS k, ${column(7, 3, values)} AS x, ${column(4, 1, 4)} AS y FROM range(${rows})`;
for (const [name, select] of Object.entries({
  t0: table(0, 1),
  t1: table(6, 4),
  t2: table(12, 9),
  t3: table(30, 40),
  t4: table(1500, 1400),
  shops: "SELECT range AS shop, 'shop number ' || range % 900 AS name, range % 7 AS region FROM range(1000)",
  sales: `SELECT ${column(11, 7, 1100)} AS shop, range % 3 AS year, ${column(5, 1, 90)} AS units, range / 4 AS weight,
    (range % 1000 * 0.01)::DECIMAL(7, 2) AS price FROM range(1000000)`,
}))
  await Promise.all([db.query(`CREATE TABLE ${name} AS ${select}`), oracle.run(`CREATE TABLE ${name} AS ${select}`)]);

/** A tree of joins of every kind, with derived tables among them. Each part is its text and its columns. */
function randomJoins(pick) {
  let aliases = 0;
  const filter = (columns) =>
    pick([
      "@ IS NULL",
      "@ < 3",
      "@ IN (1, 3)",
      "@ >= @",
      "coalesce(@, 1) = 1",
      "(@ = 1 OR @ = 2)",
      "@ + @ > 1",
    ]).replaceAll("@", () => pick(columns));
  const condition = (left, right) =>
    pick([
      "< = >",
      "< = >",
      "< = >",
      "< = > AND < = >",
      "< = > AND ?",
      "< = > AND < # >",
      "< + < = >",
      "coalesce(<, 1) = >",
      "< IS NOT DISTINCT FROM > AND < = >",
    ])
      .replaceAll(/[<>?]/g, (mark) => (mark === "?" ? filter([...left, ...right]) : pick(mark === "<" ? left : right)))
      .replace("#", "<=");
  const derived = ({ text, columns }) => {
    const alias = `d${aliases++}`;
    const items = [pick(columns), pick([...columns, "1"]), `coalesce(${pick(columns)}, 2)`];
    const rest = pick(["", `WHERE ${filter(columns)}`, "GROUP BY ALL"]);
    return { text: `(SELECT ${items} FROM ${text} ${rest}) ${alias}(k, x, y)`, columns: columnsOf(alias) };
  };
  const columnsOf = (alias) => ["k", "x", "y"].map((name) => `${alias}.${name}`);
  const tree = (size) => {
    if (size === 1) {
      const [alias, name] = [
        `a${aliases++}`,
        pick(["t0", "t1", "t1", "t1", "t2", "t2", "t2", "t3", "t3", "t3", "t4", "t4", "t4"]),
      ];
      return { text: `${name} ${alias}`, columns: columnsOf(alias).slice(0, name === "t4" ? 2 : 3) };
    }
    const rightSize = Math.min(pick([1, 1, 1, 2]), size - 1);
    const [left, right] = [tree(size - rightSize), tree(rightSize)];
    const type = pick(["", "", "", "LEFT", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"]);
    const joined = {
      text: `(${left.text} ${type} JOIN ${right.text} ON ${condition(left.columns, right.columns)})`,
      columns: [...left.columns, ...(/SEMI|ANTI/.test(type) ? [] : right.columns)],
    };
    return pick([1, 0, 0, 0, 0]) ? derived(joined) : joined;
  };
  const { text, columns } = tree(pick([3, 4, 5, 6]));
  const where = pick([
    "true",
    "true",
    filter(columns),
    filter(columns),
    `(${pick(columns)} IN (SELECT x FROM ${pick(["t2", "t4"])}) OR ${filter(columns)})`,
  ]);
  return `SELECT count(*), ${columns.map((name) => `sum(${name})`)}, count(${pick(columns)} + ${pick(columns)}) FROM ${text} WHERE ${where}`;
}

test("joins of every kind give DuckDB's rows in whatever order they are put", () =>
  fc.assert(
    fc.asyncProperty(fc.infiniteStream(fc.noBias(fc.nat())), async (numbers) => {
      await expectSame(
        db,
        oracle,
        randomJoins((choices) => choices[numbers.next().value % choices.length]),
      );
    }),
    { seed: 128, numRuns: 100, endOnFailure: true },
  ));

const TOTALS = "SELECT shop, year, sum(units) AS total FROM sales GROUP BY shop, year";

test.each([
  [
    "pushAggregateBelowJoin",
    "SELECT name, year, sum(price * 2), sum(weight), count(*), count(units), min(units), bool_or(units > 88) FROM sales JOIN shops USING (shop) GROUP BY ALL",
  ],
  [
    "pushAggregateBelowJoin",
    "SELECT region, count(*), count(units), sum(units), max(price) FROM shops LEFT JOIN sales ON sales.shop = shops.shop + 500 GROUP BY ALL",
  ],
  [
    "pushAggregateBelowJoin",
    "SELECT name, count(*), sum(units) FROM shops FULL JOIN sales ON sales.shop = shops.shop + 500 GROUP BY ALL",
  ],
  ["pushAggregateBelowJoin", "SELECT count(*), sum(units) FROM sales JOIN shops ON sales.shop = region + 2000"],
  ["shareRepeatedSubplans", `SELECT count(*) FROM (${TOTALS}) WHERE total > (SELECT avg(total) FROM (${TOTALS}))`],
  [
    "shareRepeatedSubplans",
    `WITH w AS MATERIALIZED (${TOTALS}) SELECT count(*) FROM w, (${TOTALS}) v WHERE v.total = w.total + 1`,
  ],
  [
    "pushFiltersIntoSharedTable",
    `WITH w AS (${TOTALS}) SELECT count(*) FROM w a JOIN w b USING (shop) WHERE a.year <= 1 AND b.year = 1 AND a.total > b.total`,
  ],
  [
    "inlineSharedTable",
    "WITH w AS (SELECT shop, units + 1 AS n FROM sales) SELECT count(*), sum(a.n) FROM w a, w b WHERE a.shop = 7 AND b.shop = 14 AND a.n = b.n",
  ],
  ["makeMarkJoinAnti", "SELECT count(*) FROM shops WHERE shop NOT IN (SELECT year FROM sales WHERE units > shop)"],
  [
    "shareRepeatedSubplans",
    `SELECT * FROM (${TOTALS}) JOIN (SELECT shop, year, max(price), sum(units) AS n FROM sales GROUP BY 1, 2) USING (shop, year)`,
  ],
  ["dropDependentGroups", "SELECT t2.k, t3.x, t3.x + 1, count(*) FROM t2 JOIN t3 ON t2.k = t3.x GROUP BY ALL"],
  [
    "shareRepeatedSubplans",
    "SELECT (SELECT sum(range) FROM range(99999)) AS a, (SELECT max(range) FROM range(99999)) AS b, (SELECT max(range) FROM range(1, 100000)) AS c",
  ],
  ["makeLeftJoinAnti", "SELECT * FROM t3 LEFT JOIN t2 ON t2.k = t3.x WHERE t2.k IS NULL AND t2.y IS NULL"],
  [
    "propagateEmptyInput",
    "SELECT *, k IN (SELECT k FROM t2 WHERE false) AS found FROM t1 FULL JOIN (FROM t2 LIMIT 0) USING (k)",
  ],
])("%s keeps the answer of %s", async (rule, sql) => {
  expect((await db.explain(sql)).steps.map((step) => step.rule)).toContain(rule);
  await expectSame(db, oracle, sql);
});

test.each([
  "SELECT sum(10 // (units - 1)) FROM sales JOIN (SELECT range * 3 + 1100 AS shop FROM range(2000)) USING (shop)",
  "SELECT count(*) FROM t3 SEMI JOIN (FROM t2 WHERE k > 0) s ON s.k = t3.k WHERE 10 // t3.k > 1",
  "SELECT count(*) FROM t3 JOIN t1 ON t1.k + 1 = t3.k SEMI JOIN t2 ON t2.x = t3.x AND 10 // t3.k > t2.y",
  "SELECT count(*) FROM (SELECT 10 // t3.k AS r FROM t3 JOIN t1 ON t1.k + 1 = t3.k) JOIN t2 ON t2.x = r",
])("a row that a join drops raises no error: %s", async (sql) => {
  expect(await db.queryText(sql)).toEqual(await db.queryText(sql, { settings: { optimizer: false } }));
});

test("64 tables in a shuffled chain are joined without a cross product", async () => {
  const shuffled = Array.from({ length: 64 }, (_, i) => (i * 27) % 64);
  const terms = shuffled.map((i) => (i > 0 ? `n${i}.k = n${i - 1}.x` : "n0.k = 6"));
  const sql = `WITH n AS NOT MATERIALIZED (SELECT range AS k, (range + 1) % 10 AS x FROM range(10))
    SELECT n63.k FROM ${shuffled.toReversed().map((i) => `n n${i}`)} WHERE ${terms.join(" AND ")}`;
  expect((await db.queryText(`EXPLAIN ${sql}`)).rows[0][1]).not.toContain("Cross product");
  expect((await db.queryText(sql)).rows).toEqual([["9"]]);
});

test("a loaded column's distinct values are counted to within 5%", async () => {
  await db.query(`CREATE TABLE spread AS SELECT range % 1000 * 77 - 5000 AS few, range * 1000003 AS sparse, range % 30000 / 4 AS ratio,
    'name ' || range % 150000 AS name, CASE WHEN range % 4 = 0 THEN range END AS quarter FROM range(200000)`);
  for (const [name, count] of Object.entries({
    few: 1000,
    sparse: 200_000,
    ratio: 30_000,
    name: 150_000,
    quarter: 50_000,
  })) {
    const { plan } = await db.explain(`SELECT DISTINCT ${name} FROM spread`);
    expect(Math.abs(plan.estimatedRows / count - 1), name).toBeLessThan(0.05);
  }
});

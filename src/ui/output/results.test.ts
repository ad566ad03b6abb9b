import { afterAll, expect, test, vi } from "vitest";
import { open } from "../../client/index.ts";
import { chartOf } from "../charts/chart-state.ts";
import { branchOf } from "../grid/branches.ts";
import { tsvOf } from "../grid/tsv.ts";
import { Activities } from "../store/activities.ts";
import { UNARRANGED } from "../store/results/arrangement.ts";
import { ResultView } from "../store/results/result-view.ts";
import { sourceOf } from "../store/tabs/source.ts";
import { standaloneSql } from "./open-sql.ts";

const db = await open({ threads: 1 });
afterAll(() => db.close());

const watch = { signal: new AbortController().signal, onProgress() {} };
const viewOf = async (text: string, language?) =>
  new ResultView(db, new Activities(), await db.execute(text, { language }));
const shown = async (view: ResultView) => (await view.state.shown.sliceText(0, Infinity)).rows;
const messageOf = (view: ResultView) => view.activities.store.getState().message;

test("a sort goes up, down and back, by position, with NULLs last and ties as they came", async () => {
  const view = await viewOf(`SELECT a AS "x""", b AS "x""" FROM (VALUES (1, 5), (2, NULL), (3, 4), (4, 5)) t(a, b)`);
  const orders = [];
  for (let click = 0; click < 3; click++) {
    await view.sortBy(1);
    orders.push((await shown(view)).map(([a]) => a).join(""));
  }
  expect(orders).toEqual(["3142", "1432", "1234"]);
});

test.each([
  ["[5, 6, 7]", ">", "5.5", ["6", "7"]],
  ["[9007199254740992, 9007199254740993]", "=", " 9007199254740993 ", ["9007199254740993"]],
  ["[0.1, 0.2]::FLOAT[]", "=", "0.1", ["0.1"]],
  ["[0.3, 0.1::DOUBLE + 0.2]", "=", "0.30000000000000004", ["0.30000000000000004"]],
  ["['It''s 5%', 'its 50']", "contains", "T'S 5%", ["It's 5%"]],
  ["['a', '', NULL]", "≠", "a", ["", null]],
  ["['a', '', NULL]", "=", "", [""]],
  ["['a', '', NULL]", "is NULL", "a", [null]],
  ["[DATE '2020-01-01', DATE '2021-01-01']", "≥", "2020-06-01", ["2021-01-01"]],
  ["[{'a': 1}, {'a': 2}]", "=", "{'a': 2}", ["{'a': 2}"]],
  ["[[1], [22]]", "contains", "22", ["[22]"]],
])("of %s, the filter %s %s", async (list, test, value, kept) => {
  const view = await viewOf(`SELECT unnest(${list}) AS "select"`);
  await view.arrange({ sort: [], filters: [{ column: 0, operator: test, value }] });
  expect([messageOf(view), (await shown(view)).flat()]).toEqual([undefined, kept]);
});

test("a filter that fails leaves the rows and the user's transaction, and all memory comes back", async () => {
  const before = (await db.status()).memoryUsed;
  const view = await viewOf("BEGIN; FROM range(100000)");
  await Promise.all([view.sortBy(0), view.sortBy(0)]);
  await view.arrange({ ...view.state.requested, filters: [{ column: 0, operator: "=", value: "1; DROP" }] });
  expect(messageOf(view)).toMatchObject({ title: "Filtering failed.", detail: expect.stringContaining("1; DROP") });
  expect([view.state.requested.filters, (await shown(view))[0]]).toEqual([[], ["99999"]]);
  await db.query("SELECT 1; COMMIT");
  await Promise.all([view.arrange({ ...UNARRANGED, sort: [{ column: 0, isDescending: false }] }), view.release()]);
  await vi.waitFor(async () => expect((await db.status()).memoryUsed).toBe(before), 10_000);
});

test.each([
  ["SELECT n, -n AS n, n + 1, 'a; -- b' FROM range(3) t(n); -- done\n", "sql", false],
  ["WITH result AS (SELECT 1, 2) FROM result -- no end", "sql", false],
  ["CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 2), (2, 1) RETURNING *", "sql", true],
  ["INSERT INTO t VALUES (1, 2), (2, 1) RETURNING *", "sql", true],
  ["Project(Scan(t), [a, b])", "algebra", true],
] as const)("the SQL for a tab gives the sorted rows of %s", async (text, language, isCopied) => {
  const view = await viewOf(text, language);
  await view.sortBy(1);
  const run = { view, source: sourceOf({ title: "", text, language }) };
  const sql = await standaloneSql(run, watch);
  expect(sql.includes("is a copy")).toBe(isCopied);
  expect((await db.queryText(sql, { queriesOnly: true })).rows).toEqual(await shown(view));
  const counted = await db.queryText(await standaloneSql(run, watch, "SELECT count(*) FROM result"));
  expect(counted.rows).toEqual([[String(view.original.rowCount)]]);
});

const areaOf = (rows: number, columns: number) => ({ rows: { from: 0, to: rows }, columns: { from: 0, to: columns } });

test("copied cells are whole, and hold no formula", async () => {
  const result = await db.execute(
    `SELECT -1, unnest(['=1+1', 'a' || chr(9) || '"b"', NULL, '"', repeat('x', 5000)]) AS s`,
  );
  const text = await (await tsvOf(result, areaOf(5, 2), ["-1", "s"], watch)).text();
  expect(text).toBe(`'-1\ts\n-1\t'=1+1\n-1\t"a\t""b"""\n-1\t\n-1\t""""\n-1\t${"x".repeat(5000)}`);
});

test("a copy is bounded in cells and in characters", async () => {
  const many = await db.execute("FROM range(1000001)");
  await expect(tsvOf(many, areaOf(1000001, 1), undefined, watch)).rejects.toThrow("1,000,000 cells");
  const long = await db.execute("SELECT repeat('x', 6000000 + n) FROM range(3) t(n)");
  await expect(tsvOf(long, areaOf(3, 1), undefined, watch)).rejects.toThrow("16,000,000 characters");
});

async function childrenOf(text: string, isJson = false) {
  const branch = await branchOf({ text, isJson });
  return branch && Array.from({ length: branch.count }, (_, i) => Object.values(branch.child(i)).slice(0, 2));
}

test("a nested value splits as it was written", async () => {
  const sql = `SELECT {'a:''b': ['x, ]\\', NULL], 'm': MAP {'k=': 1}, 'j': '{"it''s": 1}'::JSON}`;
  const fields = await childrenOf((await db.queryText(sql)).rows[0][0]);
  expect(fields.map(([key]) => key)).toEqual(["a:'b", "m", "j"]);
  expect(await childrenOf(fields[0][1])).toEqual([
    ["1", "'x, ]\\\\'"],
    ["2", "NULL"],
  ]);
  expect(await childrenOf(fields[1][1])).toEqual([["k=", "1"]]);
  expect(await childrenOf(fields[2][1], true)).toEqual([["it's", "1"]]);
  expect(await childrenOf(' {"a\\"": 9007199254740993, "a\\"": [] } ', true)).toEqual([
    ['a"', "9007199254740993"],
    ['a"', "[]"],
  ]);
  expect([await childrenOf("(1,)"), await childrenOf("[1] x"), await childrenOf("[[1]")]).toEqual([
    [["1", "1"]],
    undefined,
    undefined,
  ]);
  expect((await branchOf({ text: `[${'"\\\\",'.repeat(300000)}1]`, isJson: true })).count).toBe(300001);
});

async function drawingOf(sql: string, spec?) {
  const view = await viewOf(sql);
  await view.state.rows.showTop();
  const chart = chartOf(view);
  await (spec ? chart.draw({ aggregate: "sum", ...spec }) : chart.update());
  expect(messageOf(view)).toBeUndefined();
  return chart.store.getState().drawing;
}

test.each([
  ["SELECT n AS hour, n / 2 AS fare FROM range(24) t(n)", "bar", "hour", "fare", 24],
  ["SELECT n AS trip_id, 'z' || n % 7 AS zone FROM range(5000) t(n)", "bar", "zone", "Rows", 7],
  ["SELECT 'z' || n AS zone, n FROM range(5000) t(n)", "bar", "zone", "n", 60],
  ["SELECT n AS id, to_timestamp(n * 600) AS t, 1.5 AS x FROM range(2400) t(n)", "line", "t", "Average of x", 400],
  ["SELECT n % 2 AS a, n % 3 AS b FROM range(5000) t(n)", "scatter", "a", "b", 6],
  [
    "SELECT n % 4 / 1 AS seats, n / 8 AS fare, DATE '2020-01-01' AS d FROM range(999) t(n)",
    "line",
    "d",
    "Average of fare",
    1,
  ],
  ["SELECT count(*) AS trips, 'z' || n % 7 AS zone FROM range(50) t(n) GROUP BY 2", "bar", "zone", "trips", 7],
  ["SELECT 'z' || n AS zone, n / 9 AS tip_share, n AS trips FROM range(200) t(n)", "bar", "zone", "trips", 60],
  ["SELECT 'z' || n % 7 AS zone, n / 9 AS avg_tip FROM range(200) t(n)", "bar", "zone", "Average of avg_tip", 7],
  ["SELECT n FROM range(5000) t(n)", "histogram", "n", "Rows", 50],
  ["SELECT NULL::DOUBLE AS n FROM range(5000)", "histogram", "n", "Rows", 0],
  ["SELECT [n % 2] AS l FROM range(5000) t(n)", "bar", "l", "Rows", 2],
])("one click charts %s", async (sql, kind, xLabel, yLabel, length) => {
  expect(await drawingOf(sql)).toMatchObject({ kind, xLabel, yLabel, marks: { length } });
});

test.each([
  "(n + 1000000000000000000)::BIGINT",
  "(n - 1500) * 1e300",
  "n * 1e-30",
  "(-n)::DECIMAL(38, 3)",
  "n::UHUGEINT",
  "7.5::FLOAT",
  "DATE '0001-01-01' + (n * 1000 - 9999)::INT",
  "if(n = 0, 'infinity', '2020-01-01')::TIMESTAMP_NS",
])("every kind of chart places %s, under names that its SQL also uses", async (value) => {
  for (const kind of ["bar", "line", "scatter", "histogram"]) {
    const spec = { kind, x: 0, y: kind === "histogram" ? undefined : 1 };
    const { marks } = await drawingOf(`SELECT ${value} AS y, n % 5 AS x FROM range(3000) t(n)`, spec);
    const rows = marks.reduce((sum, mark) => sum + (kind === "histogram" ? mark.y : mark.rows), 0);
    if (kind === "bar") expect(marks.length).toBeGreaterThan(0);
    else
      expect([rows, marks.every(({ x }) => Number.isFinite(x))]).toEqual([value.startsWith("if") ? 2999 : 3000, true]);
  }
});

test("a histogram counts every finite value in its own bin, and few bars keep the rows' order", async () => {
  const tenths =
    "SELECT (n % 60 - 10) / 10 FROM range(6000) t(n) UNION ALL SELECT unnest(['nan', 'inf', NULL])::DOUBLE";
  const { marks } = await drawingOf(tenths, { kind: "histogram", x: 0 });
  expect(marks.map(({ x, y }) => [x, y])).toEqual(Array.from({ length: 60 }, (_, i) => [(i - 10) / 10, 100]));
  const bars = await drawingOf("VALUES ('b', 1), (NULL, 3), ('a', 2), ('b', 1)");
  expect(bars.marks.map(({ label, y }) => [label, y])).toEqual([
    ["b", 2],
    [null, 3],
    ["a", 2],
  ]);
});

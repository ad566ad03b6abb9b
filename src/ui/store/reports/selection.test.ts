import { afterAll, beforeAll, expect, test } from "vitest";
import { open } from "../../../client/index.ts";
import { highlightsOf, nodesOf, primitivesOf } from "./selection.ts";

const SQL = `SELECT g, sum(x * y) AS total FROM a, b WHERE a.k = b.k AND x % 3 = 1 AND y < 50 + 5
GROUP BY g HAVING count(*) > 2 ORDER BY total DESC LIMIT 7`;

let db, report;
beforeAll(async () => {
  db = await open({ threads: 1 });
  await db.queryText(`CREATE TABLE a AS SELECT n AS k, n AS x, n % 4 AS g FROM range(1000) t(n);
    CREATE TABLE b AS SELECT n AS k, n AS y FROM range(100) t(n)`);
  report = await db.explain(SQL);
});
afterAll(() => db.close());

const texts = (spans) => spans.map(({ from, to }) => SQL.slice(from, to));
const caretIn = (part) => {
  const at = SQL.indexOf(part) + 1;
  return highlightsOf(report, { kind: "text", span: { from: at, to: at } });
};

test.each([
  ["% 3", /^Scan a/, "x % 3 = 1"],
  ["50 +", /^Scan b/, "y < 50 + 5"],
  [" b WHERE", /^Scan b/, "b"],
  ["= b.k", /^Join/, "a.k = b.k"],
  ["sum(", /^Aggregate/, "sum(x * y)"],
  ["> 2", /^Filter/, "count(*) > 2"],
  ["total DESC", /^Top/, "total"],
  ["7", /^Top/, "7"],
])("a caret at %s finds where the optimiser put it", (part, operator, span) => {
  const { node, spans } = caretIn(part);
  expect(`${node.operator} ${node.detail}`).toMatch(operator);
  expect(texts(spans)).toEqual([span]);
});

test("a caret finds the primitive that computes its expression", () => {
  expect(caretIn("% 3").primitives.map(({ name }) => name)).toEqual([expect.stringMatching(/^select_eq/)]);
});

test("a node lights up its text and its primitives", () => {
  const { id } = nodesOf(report.plan).find(({ detail }) => detail.startsWith("a ["));
  const { spans, primitives } = highlightsOf(report, { kind: "node", node: id });
  expect(texts(spans)).toEqual(["a", "x % 3 = 1"]);
  expect(primitives.map(({ node }) => node)).toEqual([id]);
});

test("a primitive lights up its node and text, and a line its own text", () => {
  const primitive = primitivesOf(report).find(({ name }) => name.startsWith("select_eq"));
  const whole = highlightsOf(report, { kind: "primitive", primitive });
  expect([whole.node.operator, texts(whole.spans)]).toEqual(["Scan", ["x % 3 = 1"]]);
  const line = highlightsOf(report, { kind: "line", primitive, listing: "ir", line: 3, span: { from: 0, to: 6 } });
  expect(texts(line.spans)).toEqual(["SELECT"]);
});

test("text outside the query lights up nothing", () => {
  const span = { from: SQL.length + 1, to: SQL.length + 1 };
  expect(highlightsOf(report, { kind: "text", span })).toEqual({ spans: [], node: undefined, primitives: [] });
});

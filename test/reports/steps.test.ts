import { afterAll, beforeAll, expect, test } from "vitest";
import { open } from "../../src/client/index.ts";

let db;
beforeAll(async () => {
  db = await open({ threads: 1 });
  await db.queryText("CREATE TABLE t AS SELECT n AS k, n % 7 AS x FROM range(1000) r(n)");
});
afterAll(() => db.close());

const nodes = (node) => [node, ...node.children.flatMap(nodes)];
const line = ({ operator, detail }) => `${operator} ${detail}`;
const lines = (plan) => nodes(plan).map(line);
const changed = ({ plan }) =>
  nodes(plan)
    .filter((node) => node.changed)
    .map(line);
const union = (count) =>
  Array.from({ length: count }, (_, i) => `SELECT k FROM t WHERE x = ${i} + 1`).join(" UNION ALL ");

test("each step holds the whole plan, and marks what its rule changed", async () => {
  const { steps } = await db.explain("SELECT * FROM t WHERE x > 3 AND true ORDER BY k LIMIT 3");
  expect(steps.map((step) => [step.rule, step.removed, changed(step)])).toEqual([
    ["bind", [], []],
    ["dropIdleProjection", ["Project k, x"], ["Sort k"]],
    ["simplifyExpressions", [expect.stringMatching(/^Filter x > 3 AND true$/i)], ["Filter x > 3"]],
    ["pushFilterIntoScan", ["Filter x > 3", "Scan t [k, x]"], ["Scan t [k, x] where x > 3"]],
    ["sortOnlyTheTop", ["Limit 3", "Sort k"], ["Top 3 by k"]],
  ]);
});

test.each([
  "SELECT a.k FROM t a, t b, t c WHERE a.k = b.k AND b.x = c.k AND a.x = 1 AND c.x < 3",
  "SELECT x, count(*) FROM (SELECT a.x, b.k FROM t a LEFT JOIN t b ON a.k = b.x) WHERE k > 2 GROUP BY x, x + 1 HAVING x > 1",
  `SELECT * FROM (${union(3)}) WHERE k < 5`,
])("the steps end in the plan that runs: %s", async (sql) => {
  const { steps, plan } = await db.explain(sql);
  expect(lines(steps.at(-1).plan)).toEqual(lines(plan));
  steps.slice(1).forEach((step, i) => expect(lines(step.plan)).not.toEqual(lines(steps[i].plan)));
});

test("a large plan's later rules are one step", async () => {
  const { steps, plan } = await db.explain(union(120));
  expect(steps.at(-1).rule).toBe("remainingRules");
  expect(lines(steps.at(-1).plan)).toEqual(lines(plan));
  expect(JSON.stringify(steps).length).toBeLessThan(2_000_000);
});

test("the steps can be had after the table is gone", async () => {
  await db.queryText("CREATE TABLE gone AS FROM t");
  const result = await db.execute("SELECT count(*) FROM gone a, gone b WHERE a.k = b.k AND a.x < 2");
  await db.queryText("DROP TABLE gone");
  expect((await result.report()).steps.map(({ rule }) => rule)).toContain("pushFilterIntoInnerJoin");
});

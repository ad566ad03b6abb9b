import { join } from "node:path";
import { expect, test } from "vitest";
import { openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const path = join(scratchFolder(), "sales.parquet");
const [db, oracle] = await Promise.all([openX128(), openOracle()]);
await oracle.run(
  `COPY (SELECT range AS id, range % 100 AS shop, 'x' AS unused FROM range(409600)) TO '${path}' (ROW_GROUP_SIZE 40960)`,
);
await db.query("CREATE TABLE shops AS SELECT range % 50 AS shop, range % 5 AS region FROM range(100)");

const SQL = `SELECT region, count(*) FROM '${path}' JOIN shops USING (shop) WHERE id < 100000 GROUP BY region ORDER BY region LIMIT 2`;
const nodesOf = (node) => [node, ...node.children.flatMap(nodesOf)];
const analyse = (settings) => db.explain(SQL, { analyze: true, settings });

test("each node's rows are counted exactly, under every switch", async () => {
  for (const settings of [{}, { threads: 1 }, ...SWITCHES]) {
    const nodes = nodesOf((await analyse(settings)).plan).filter(({ operator }) => operator !== "Project");
    expect(nodes.map(({ rows }) => rows)).toEqual([2, 5, 100000, 100000, 100]);
  }
});

test("a scan says what it skipped and read, and the cache spares the reading", async () => {
  const scanOf = ({ plan }) => nodesOf(plan).find(({ detail }) => detail.includes("sales")).scan;
  const stepsOf = ({ pipelines }) => pipelines.flatMap(({ scanSteps }) => scanSteps);
  const cold = await analyse({ column_cache: false });
  expect(scanOf(cold)).toMatchObject({
    runs: 10,
    runsSkipped: 7,
    rows: 409600,
    rowsSkipped: 286720,
    columns: 3,
    columnsRead: 2,
  });
  expect(stepsOf(cold).map(({ name, rows }) => [name, rows])).toEqual(
    ["read", "decompress", "decode"].map((name) => [name, 2 * 122880]),
  );
  expect(scanOf(cold).bytesRead).toBe(stepsOf(cold)[0].bytes);
  expect(scanOf(cold).bytesRead).toBeGreaterThan(100000);
  await analyse();
  const warm = await analyse();
  expect([scanOf(warm).bytesRead, stepsOf(warm)]).toEqual([0, []]);
});

test("the timeline holds every morsel, in order on each worker, and stays short", async () => {
  const { pipelines, time } = await db.explain("SELECT count(*) FROM range(300000000)", { analyze: true });
  const { morsels } = pipelines[0];
  expect(morsels.reduce((sum, { rows }) => sum + rows, 0)).toBe(300000000);
  expect(morsels.length).toBeLessThanOrEqual(1024);
  morsels.forEach(({ worker, startMs, endMs }, i) => {
    expect(startMs).toBeGreaterThanOrEqual(morsels[i - 1]?.worker === worker ? morsels[i - 1].endMs : 0);
    expect(endMs).toBeGreaterThanOrEqual(startMs);
  });
  expect(time.workerMs).toBeGreaterThan(0);
});

test("memory is put down to the operator that holds it", async () => {
  const { plan } = await db.explain(
    "SELECT max(n) FROM (SELECT count(*) AS n FROM range(200000) GROUP BY range * 1000003)",
    { analyze: true },
  );
  const [outer, inner] = nodesOf(plan).filter(({ operator }) => operator.includes("Aggregate"));
  expect(inner.memoryBytes).toBeGreaterThan(200000 * 16);
  expect(outer.memoryBytes).toBeLessThan(100000);
});

test("one run gives both rows and a measured report, and EXPLAIN ANALYZE has the same facts", async () => {
  const result = await db.execute(SQL, { analyze: true });
  expect((await result.sliceText(0, 2)).rows).toEqual([
    ["0", "20000"],
    ["1", "20000"],
  ]);
  const { plan, pipelines } = await result.report();
  expect(plan.rows).toBe(2);
  await result.release();

  const [[, text]] = (await db.queryText(`EXPLAIN ANALYZE ${SQL}`)).rows;
  expect(text).toMatch(/ms elapsed, .* ms summed over workers/);
  expect(text).toMatch(/100,000 rows \(estimated [\d,]+\), \d+% of worker time/);
  expect(text).toContain("skipped 286,720 of 409,600 rows (7 of 10 row groups), read 2 of 3 columns");
  for (const { name } of pipelines.flatMap(({ primitives }) => primitives)) expect(text).toContain(name);
});

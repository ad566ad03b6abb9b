import { expect, test } from "vitest";
import { open } from "../../src/client/index.ts";

test("machine() measures once, and reports use its clock rate", async () => {
  const db = await open({ threads: 1 });
  const machine = await db.machine();
  expect(await db.machine()).toEqual(machine);
  expect((await db.explain("SELECT 1")).clockGHz).toBe(machine.clockGHz);
  expect([machine.latency[0]!.bytes, machine.latency.at(-1)!.bytes]).toEqual([4096, 2 ** 27]);
  const figures = Object.values(machine.costs.instructions).flatMap(({ latency, throughput }) => [latency, throughput]);
  expect(figures.filter((cycles) => !(cycles > 0 && cycles < Infinity))).toEqual([]);
  await db.close();
});

test.each([false, true])("every primitive has a finite estimate, with analyze %s", async (analyze) => {
  const db = await open({ threads: 2 });
  await db.query("CALL dbgen(sf = 0.01)");
  const queries = [
    `SELECT c_name, count(o_orderkey) AS n FROM customer LEFT JOIN orders ON o_custkey = c_custkey
       AND o_comment NOT LIKE '%a%b_' GROUP BY c_name ORDER BY n DESC LIMIT 3`,
    "SELECT DISTINCT upper(l_shipmode) FROM lineitem WHERE l_tax + l_discount > 1 ORDER BY 1",
    "SELECT sum(n_nationkey) FROM (FROM nation UNION ALL FROM nation LIMIT 30)",
  ];
  for (const sql of queries) {
    const primitives = (await db.explain(sql, { analyze })).pipelines.flatMap((pipeline) => pipeline.primitives);
    const faulty = primitives.filter(
      (each) => !(each.estimatedCyclesPerRow > 0 && each.estimatedCyclesPerRow + each.estimatedBytesPerRow < 1e5),
    );
    expect(primitives).not.toEqual([]);
    expect(faulty.map(({ name, estimatedCyclesPerRow }) => [name, estimatedCyclesPerRow])).toEqual([]);
  }
  await db.close();
});

test("a join table is expected to fill sooner from keys that come in order", async () => {
  const db = await open({ threads: 2 });
  await db.query("CREATE TABLE t AS SELECT i AS rising, i * 7919 % 4000000 AS scattered FROM range(4000000) r(i)");
  const costOf = async (key) => {
    const { pipelines } = await db.explain(
      `SELECT sum(a.rising + b.rising + a.scattered + b.scattered) FROM t a JOIN t b ON a.${key} = b.${key}`,
      {
        analyze: true,
      },
    );
    const primitives = pipelines.flatMap((pipeline) => pipeline.primitives);
    return primitives.find(({ name }) => name.startsWith("insert_array")).estimatedCyclesPerRow;
  };
  expect(await costOf("rising")).toBeLessThan(await costOf("scattered"));
  await db.close();
});

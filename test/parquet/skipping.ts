import { expect } from "vitest";
import { seeded } from "../seeded.ts";
import { expectSame } from "../support.ts";
import { oracle } from "./scan.ts";

export function chooser(seed) {
  const { below, pick } = seeded(7919 * (seed + 1));
  return { random: below, pick: (...choices) => pick(choices) };
}

/** What the first scan of a Parquet file skipped and read, by default without the cache. */
export async function scanOf(db, sql, settings = {}) {
  const find = (node) => (node.scan?.files ? node.scan : node.children.map(find).find(Boolean));
  const { plan, pipelines } = await db.explain(sql, { analyze: true, settings: { column_cache: false, ...settings } });
  const steps = pipelines.flatMap(({ scanSteps }) => scanSteps);
  const rowsOf = (step) => steps.reduce((sum, { name, rows }) => sum + (name === step ? rows : 0), 0);
  return { ...find(plan), decoded: rowsOf("decode"), sieved: rowsOf("sieve") };
}

/** The answer is `truth`'s in DuckDB: without the cache, with it empty and filled, and with skipping off. */
export async function expectSameHoweverSkipped(db, sql, { truth, ...settings } = {}) {
  const cold = { settings: { ...settings, column_cache: false } };
  if (!truth) await expectSame(db, oracle, sql, { ordered: true, ...cold });
  const { rows } = await (truth ? oracle.queryText(truth) : db.queryText(sql, cold));
  for (const change of [{ column_cache: false }, {}, {}, { skipping: false, column_cache: false }])
    expect((await db.queryText(sql, { settings: { ...settings, ...change } })).rows, sql).toEqual(rows);
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach } from "vitest";
import { openOracle, openX128, scratchFolder } from "../support.ts";
import { startObjectServer } from "./object-server.ts";

/** A database whose disk cache is in a folder of its own, a server that is sound when each test starts, and DuckDB. */
export async function remoteSetup() {
  const folder = (process.env.XDG_CACHE_HOME = scratchFolder());
  const [db, oracle, server] = await Promise.all([openX128(), openOracle(), startObjectServer()]);
  afterAll(() => server.close());
  beforeEach(() => server.reset());
  /** DuckDB writes the file. */
  async function written(name, query, options = "") {
    await oracle.run(`COPY (${query}) TO '${join(folder, name)}' ${options}`);
    return readFileSync(join(folder, name));
  }
  const rows = async (sql, settings?) => (await db.queryText(sql, { settings })).rows;
  const failure = (sql, settings?) => rows(sql, settings).then(JSON.stringify, (error) => error);
  return { db, oracle, server, folder, cache: join(folder, "x128", "remote"), written, rows, failure };
}

export async function trafficOf(db, sql, settings?) {
  const find = (node) => node.scan?.remote ?? node.children.map(find).find(Boolean);
  return find((await db.explain(sql, { analyze: true, settings })).plan);
}

import type { DuckDBConnection } from "@duckdb/node-api";
import { join } from "node:path";
import type { Running, Site } from "./browser.ts";
import { quoted } from "./corpus.ts";
import { CACHE, openDuckDB } from "./dataset.ts";
import { type Client, type Rows, SAMPLE_STEP, timeTrial } from "./interfaces/trial.ts";
import { attachStatements, partsOf, type Setup, timeRuns } from "./timing.ts";

export interface Peer {
  readonly name: string;
  /** It runs on each, and every query counts its best time. */
  readonly storages: readonly Setup["storage"][];
  start(site: Site, setup: Setup): Promise<Running>;
}

export const THREADED_WASM: Peer = {
  name: "DuckDB-Wasm",
  storages: ["tables", "file"],
  start: (site, setup) => site.start("threadedWasm", setup),
};

/** The last DuckDB-Wasm with Parquet built in. It has one thread, whatever the suite gives the others. */
export const PARQUET_WASM: Peer = {
  name: "DuckDB-Wasm 1.28",
  storages: ["parquet"],
  start: (site, setup) => site.start("parquetWasm", setup),
};

/** For queries that compute far more than they scan, where a compressed file would not help a peer. */
export function onTables(peer: Peer): Peer {
  return { ...peer, storages: ["tables"] };
}

export async function openNative(setup: Setup): ReturnType<typeof openDuckDB> {
  const opened = await openDuckDB({ threads: String(setup.threads) });
  const pathOf = (file: string): string => quoted(join(CACHE, setup.folder, file));
  const statements =
    setup.storage === "parquet"
      ? setup.tables.map((table) => `CREATE VIEW ${table} AS FROM ${pathOf(`${table}.parquet`)}`)
      : attachStatements(pathOf("data.duckdb"), setup);
  for (const statement of statements) await opened.duckdb.run(statement);
  return opened;
}

/** With the paths of the files that a case names. */
export function onDisk(sql: string, { folder }: Setup): string {
  return sql.replaceAll(/'(\w+\.(?:csv|jsonl?|parquet)(?:\.gz)?)'/g, (_, file: string) =>
    quoted(join(CACHE, folder, file)),
  );
}

/** A result stays in DuckDB, and is known by its query, which runs again to be sampled. */
function nativeClient(duckdb: DuckDBConnection, setup: Setup): Client<string> {
  const queryText = async (sql: string): Promise<Rows> =>
    (await duckdb.runAndReadAll(`SELECT COLUMNS(*)::VARCHAR FROM (${onDisk(sql, setup)})`)).getRows() as Rows;
  return {
    query: (sql) => duckdb.run(onDisk(sql, setup)).then(() => sql),
    queryText,
    async stream(sql) {
      const result = await duckdb.stream(sql);
      while ((await result.fetchChunk())?.rowCount);
      return sql;
    },
    async prepare(sql) {
      const prepared = await duckdb.prepare(sql);
      return (parameter) => {
        prepared.bindInteger(1, parameter);
        return prepared.run().then(() => sql.replaceAll("$1", String(parameter)));
      };
    },
    sample: async (sql) => ({
      rowCount: Number((await queryText(`SELECT count(*) FROM (${sql})`))[0]![0]),
      rows: await queryText(`FROM (${sql}) QUALIFY row_number() OVER () % ${SAMPLE_STEP} = 1`),
    }),
  };
}

/** Its Node client has no Arrow, so a run ends when the result is whole in DuckDB's own columns. */
export const NATIVE: Peer = {
  name: "native DuckDB",
  storages: ["tables", "file"],
  async start(_, setup) {
    const { duckdb, close } = await openNative(setup);
    const read = async (sql: string) => (await duckdb.runAndReadAll(sql)).getRows() as (string | null)[][];
    return {
      version: `DuckDB ${(await read("SELECT version()"))[0]![0]} in Node ${process.version}`,
      async time(sql, runs) {
        const { work, check } = partsOf(onDisk(sql, setup));
        const { times } = await timeRuns(runs, () => duckdb.run(work));
        return { times, rows: await read(`SELECT COLUMNS(*)::VARCHAR FROM (${check ?? work})`) };
      },
      timeTrial: (trial, runs) => timeTrial(nativeClient(duckdb, setup), trial, runs),
      close: async () => close(),
    };
  },
};

import * as threaded from "@duckdb/duckdb-wasm";
import pthreadWorker from "@duckdb/duckdb-wasm/dist/duckdb-browser-coi.pthread.worker.js?url";
import threadedWorker from "@duckdb/duckdb-wasm/dist/duckdb-browser-coi.worker.js?url";
import threadedModule from "@duckdb/duckdb-wasm/dist/duckdb-coi.wasm?url";
import type { Table } from "apache-arrow";
import * as withParquet from "duckdb-wasm-parquet";
import parquetWorker from "duckdb-wasm-parquet/dist/duckdb-browser-eh.worker.js?url";
import parquetModule from "duckdb-wasm-parquet/dist/duckdb-eh.wasm?url";
import { QueryError } from "x128";
import { arrowText, isReadable } from "../arrow-text.ts";
import { timeTrial } from "../interfaces/trial.ts";
import { attachStatements, type LoadedEngine, type Outcome, partsOf, type Setup, timeRuns } from "../timing.ts";
import { athena } from "./athena.ts";
import { wasmClient, x128Client } from "./clients.ts";
import { download, downloadFiles, loadX128 } from "./load.ts";
import { profile } from "./profile.ts";

async function time(
  sql: string,
  runs: number,
  query: (sql: string) => Promise<unknown>,
  before?: () => Promise<void>,
): Promise<Outcome> {
  try {
    const { work, check } = partsOf(sql);
    const { times, last } = await timeRuns(runs, () => query(work), before);
    const answer =
      !check && isReadable(last as Table) ? last : await query(`SELECT COLUMNS(*)::VARCHAR FROM (${check ?? work})`);
    return { times, rows: arrowText(answer as Table).rows };
  } catch (error) {
    if (error instanceof QueryError && error.code === "unsupported") return { unsupported: error.message };
    throw error;
  }
}

async function x128(setup: Setup): Promise<LoadedEngine> {
  const db = await loadX128(setup);
  const files = await downloadFiles(setup);
  // A file that is registered anew is sampled and unpacked anew.
  const register = async (sql: string): Promise<void> => {
    for (const [name, bytes] of files) if (sql.includes(`'${name}'`)) await db.registerFile(name, bytes);
  };
  return {
    version: "X128",
    time: (sql, runs) =>
      time(
        sql,
        runs,
        (text) => db.query(text),
        () => register(sql),
      ),
    timeTrial: (trial, runs) => timeTrial(x128Client(db, register), trial, runs),
    analyze: async (sql) => (await db.explain(sql, { analyze: true })).pipelines,
  };
}

/** Its workers resolve addresses against their own. */
const absolute = (url: string): string => new URL(url, location.href).href;

async function threadedWasm(setup: Setup): Promise<LoadedEngine> {
  const db = new threaded.AsyncDuckDB(new threaded.VoidLogger(), new Worker(threadedWorker));
  await db.instantiate(absolute(threadedModule), absolute(pthreadWorker));
  await db.open({ maximumThreads: setup.threads });
  await db.registerFileBuffer("data.duckdb", await download(setup, "data.duckdb"));
  const connection = await db.connect();
  await connection.query("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
  // This build fails once a thread other than its first has grown the memory, so the first loads alone and makes room.
  await connection.query("SET threads = 1");
  for (const statement of attachStatements("'data.duckdb'", setup)) await connection.query(statement);
  if (setup.storage === "tables") await db.dropFile("data.duckdb");
  // Its threads also misread a file that they read at once, so the first brings every block into its buffers.
  else for (const table of setup.tables) await connection.query(`SELECT max(hash(COLUMNS(*))) FROM ${table}`);
  for (const [name, bytes] of await downloadFiles(setup)) await db.registerFileBuffer(name, bytes);
  await db.registerFileBuffer("room", new Uint8Array(2 ** 30));
  await db.dropFile("room");
  await connection.query(`SET threads = ${setup.threads}`);
  return {
    version: `DuckDB-Wasm ${threaded.PACKAGE_VERSION} (coi, DuckDB ${await db.getVersion()})`,
    time: (sql, runs) => time(sql, runs, (text) => connection.query(text)),
    timeTrial: (trial, runs) => timeTrial(wasmClient(connection), trial, runs),
  };
}

async function parquetWasm(setup: Setup): Promise<LoadedEngine> {
  const db = new withParquet.AsyncDuckDB(new withParquet.VoidLogger(), new Worker(parquetWorker));
  await db.instantiate(absolute(parquetModule));
  const connection = await db.connect();
  await connection.query("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
  for (const table of setup.tables) {
    const file = `${table}.parquet`;
    await db.registerFileBuffer(file, await download(setup, file));
    await connection.query(`CREATE ${setup.storage === "tables" ? "TABLE" : "VIEW"} ${table} AS FROM '${file}'`);
  }
  for (const [name, bytes] of await downloadFiles(setup)) await db.registerFileBuffer(name, bytes);
  return {
    version: `DuckDB-Wasm ${withParquet.PACKAGE_VERSION} (eh, DuckDB ${await db.getVersion()})`,
    time: (sql, runs) => time(sql, runs, (text) => connection.query(text)),
    timeTrial: (trial, runs) => timeTrial(wasmClient(connection as never), trial, runs),
  };
}

const engines = { x128, threadedWasm, parquetWasm };
export type PageEngines = typeof engines;
Object.assign(window, { engines, athena, profile });

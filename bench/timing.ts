import type { PipelineReport } from "../src/types/api/report.ts";
import type { TextResult } from "../src/types/api/results.ts";
import type { Timed, Trial } from "./interfaces/trial.ts";

/** What an engine loads: some of the tables in a folder of the cache. */
export interface Setup {
  readonly folder: string;
  readonly tables: readonly string[];
  /** Other files of that folder, which it registers as bytes. */
  readonly files?: readonly string[];
  readonly threads: number;
  /** Tables in the engine's memory, a compressed DuckDB file, or views of Parquet bytes or of picked files. */
  readonly storage: "tables" | "file" | "parquet" | "picked";
}

export type Outcome =
  { readonly times: number[]; readonly rows: TextResult["rows"] } | { readonly unsupported: string };

/** An engine with its data loaded. */
export interface LoadedEngine {
  readonly version: string;
  /** Gives the milliseconds of each run, and the last run's rows. */
  time(sql: string, runs: number): Promise<Outcome>;
  timeTrial(trial: Trial, runs: number): Promise<Timed>;
  analyze?(sql: string): Promise<readonly PipelineReport[]>;
}

/** A case that loads or writes is followed, after a semicolon and a line break, by an untimed query for its answer. */
export function partsOf(sql: string): { work: string; check: string | undefined } {
  const [work, check] = sql.split(/;\n(?=SELECT)/);
  return { work: work!, check };
}

export async function timeRuns<Result>(
  runs: number,
  run: () => Promise<Result>,
  before?: () => Promise<void>,
  enoughMs = Infinity,
): Promise<{ times: number[]; last: Result }> {
  const times: number[] = [];
  for (;;) {
    await before?.();
    const start = performance.now();
    const last = await run();
    times.push(performance.now() - start);
    if (times.length >= runs || times.reduce((sum, time) => sum + time) >= enoughMs) return { times, last };
  }
}

/** What DuckDB, native or not, runs to load a setup's database file. */
export function attachStatements(path: string, { storage, tables }: Setup): string[] {
  const copies = tables.map((table) => `CREATE TABLE ${table} AS FROM stored.${table}`);
  return [
    `ATTACH ${path} AS stored (READ_ONLY)`,
    ...(storage === "file" ? ["USE stored"] : [...copies, "DETACH stored"]),
  ];
}

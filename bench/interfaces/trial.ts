import type { TextResult } from "../../src/types/api/results.ts";
import { timeRuns } from "../timing.ts";

export type Rows = TextResult["rows"];

/** One use of the library. */
export interface Trial {
  readonly way: "query" | "queryText" | "stream" | "prepare" | "dsl";
  readonly sql: string;
  /** For `dsl`: what X128 runs in place of the SQL. */
  readonly program?: { readonly text: string; readonly table: string };
  /** A run is so many calls, with the call's number for each `$1`: as a parameter if it is prepared, or else in the text. */
  readonly calls?: number;
  /** Untimed, before each run. */
  readonly reset?: string;
  /** Untimed: the query that gives the answer, if the trial's own does not. */
  readonly check?: string;
}

/** Enough of a result to check it by: its size, and every `SAMPLE_STEP`th row. */
export interface Sample {
  readonly rowCount: number;
  readonly rows: Rows;
}

export const SAMPLE_STEP = 997;
/** A trial that has taken so long is not run again. */
export const ENOUGH_MS = 1000;

/** An engine's interfaces, each used as its users would. */
export interface Client<Result> {
  query(sql: string): Promise<Result>;
  queryText(sql: string): Promise<Rows>;
  stream(sql: string): Promise<Result>;
  prepare(sql: string): Promise<(parameter: number) => Promise<Result>>;
  dsl?(program: NonNullable<Trial["program"]>): Promise<Result>;
  /** Untimed, before each run: forgets what is known of the files that the text names. */
  forgetFiles?(sql: string): Promise<void>;
  sample(result: Result): Promise<Sample> | Sample;
}

export interface Timed {
  readonly times: number[];
  readonly answer: Sample;
}

export function sampleOf(rows: Rows): Sample {
  return { rowCount: rows.length, rows: rows.filter((_, i) => i % SAMPLE_STEP === 0) };
}

async function callerOf<Result>(
  client: Client<Result>,
  { way, sql, program }: Trial,
): Promise<(call: number) => Promise<Result | Rows>> {
  if (way === "prepare") return client.prepare(sql);
  if (way === "dsl") return () => client.dsl?.(program!) ?? client.query(sql);
  return (call) => client[way](sql.replaceAll("$1", String(call)));
}

export async function timeTrial<Result>(client: Client<Result>, trial: Trial, runs: number): Promise<Timed> {
  const { way, sql, calls = 1, reset, check } = trial;
  async function before(): Promise<void> {
    if (reset) await client.query(reset);
    await client.forgetFiles?.(sql);
  }
  await before();
  const call = await callerOf(client, trial);
  async function run(): Promise<Result | Rows> {
    for (let i = 1; i < calls; i++) await call(i);
    return call(calls);
  }
  const { times, last } = await timeRuns(runs, run, before, ENOUGH_MS);
  if (check) return { times, answer: sampleOf(await client.queryText(check)) };
  return { times, answer: way === "queryText" ? sampleOf(last as Rows) : await client.sample(last as Result) };
}

import { type Database, type ExplainOptions, QueryError, type Report, type Result } from "x128";
import type { Setup } from "../timing.ts";
import { loadX128 } from "./load.ts";

/** The best of several runs. */
export interface Times {
  /** Of working on rows, which is where measuring costs. */
  readonly runMs: number;
  /** Of the whole call, with planning and generating code. */
  readonly wholeMs: number;
}

export interface Profiled {
  readonly plain: Times;
  readonly analyzed: Times;
  /** At a vector size of 1. */
  readonly tuples?: Times;
  /** Of each analyzed run. */
  readonly reports: readonly Report[];
}

/** Runs that give the browser time to optimise the generated code. */
const WARMING_RUNS = 3;

interface Run {
  readonly ms: number;
  readonly result: Result;
}

async function run(db: Database, sql: string, options: ExplainOptions): Promise<Run> {
  const start = performance.now();
  const result = await db.execute(sql, options);
  return { ms: performance.now() - start, result };
}

const best = (runs: readonly Run[]): Times => ({
  runMs: Math.min(...runs.map(({ result }) => result.timings.run)),
  wholeMs: Math.min(...runs.map(({ ms }) => ms)),
});

async function measure(db: Database, sql: string, runs: number, withTuples: boolean): Promise<Profiled> {
  const [plain, analyzed, tuples]: [Run[], Run[], Run[]] = [[], [], []];
  // They take turns, so that whatever else the machine does falls on both.
  for (let i = 0; i < WARMING_RUNS + runs; i++) {
    plain.push(await run(db, sql, {}));
    analyzed.push(await run(db, sql, { analyze: true }));
  }
  for (let i = 0; withTuples && i < WARMING_RUNS; i++)
    tuples.push(await run(db, sql, { settings: { vector_size: 1 } }));
  // Only now, as collecting a report's garbage would take a core from the next run.
  const reports = await Promise.all(analyzed.slice(-runs).map(async ({ result }) => (await result.report())!));
  for (const { result } of [...plain, ...analyzed, ...tuples]) await result.release();
  return {
    plain: best(plain),
    analyzed: best(analyzed),
    ...(withTuples && { tuples: best(tuples) }),
    reports,
  };
}

/** Loads the tables, and gives the function that profiles a query, or gives nothing for one that is not supported. */
export async function profile(
  setup: Setup,
): Promise<(sql: string, runs: number, withTuples: boolean) => Promise<Profiled | undefined>> {
  const db = await loadX128(setup);
  return (...args) =>
    measure(db, ...args).catch((error: unknown) => {
      if (error instanceof QueryError && error.code === "unsupported") return undefined;
      throw error;
    });
}

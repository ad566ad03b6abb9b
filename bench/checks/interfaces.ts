import { isDeepStrictEqual } from "node:util";
import type { Site } from "../browser.ts";
import { prepare } from "../dataset.ts";
import { NATIVE, PARQUET_WASM, type Peer, THREADED_WASM } from "../engines.ts";
import { COMMANDS, GRIDS, openWorkbench, timeCommand, timeNativeCommand } from "../interfaces/programs.ts";
import type { Sample, Timed, Trial } from "../interfaces/trial.ts";
import { SHAPES, TRIALS } from "../interfaces/trials.ts";
import { type QueryResult, isAsked, type RaceOptions, X128 } from "../race.ts";
import { report } from "../report.ts";
import type { Setup } from "../timing.ts";

export const THREADS = 2;
/** A run this short is mostly a new engine's warming up, so it gets more of them. */
const [SHORT, MORE_RUNS] = [/constant|count|small$|small (CSV|Parquet)/, 10];

const usesParquet = ({ sql }: Trial): boolean => sql.includes(".parquet'");

/** What the trials name, and so what an engine must be given. */
function setupFor(trials: readonly Trial[]): Setup {
  const text = JSON.stringify(trials);
  const files = [...Object.keys(SHAPES.files!), ...SHAPES.tables.map((table) => `${table}.parquet`)];
  return {
    folder: SHAPES.name,
    tables: SHAPES.tables.filter((table) => new RegExp(`\\b${table}\\b(?!\\.)`).test(text)),
    files: files.filter((file) => text.includes(`'${file}'`)),
    threads: THREADS,
    storage: "tables",
  };
}

/** Times each way of using X128 on small and large inputs, beside DuckDB's where it has the same. */
export async function raceInterfaces(site: Site, options: RaceOptions, only?: readonly string[]): Promise<string> {
  const { runs, alone } = options;
  const chosen = <T>(all: Readonly<Record<string, T>>): [string, T][] =>
    Object.entries(all).filter(([name]) => isAsked(name, only));
  const [trials, commands, grids] = [chosen(TRIALS), chosen(COMMANDS), chosen(GRIDS)];
  const results = [...trials, ...commands, ...grids].map(([query]): QueryResult => ({
    query,
    times: new Map(),
    faults: [],
  }));
  if (results.length === 0) return `Skipped, as it has none of those names.`;
  await prepare(SHAPES);
  const [answers, versions] = [new Map<string, Sample>(), new Set<string>()];

  /** Native DuckDB comes first, and its answers are the right ones. */
  async function note(name: string, engine: string, timing: Promise<Timed>): Promise<void> {
    const result = results.find(({ query }) => query === name)!;
    try {
      const { times, answer } = await timing;
      if (engine === NATIVE.name) answers.set(name, answer);
      if (!isDeepStrictEqual(answer, answers.get(name))) throw new Error("wrong answer");
      result.times.set(engine, times);
    } catch (error) {
      result.faults.push({ engine, message: (error as Error).message.split("\n")[0]! });
      if (engine === X128) process.exitCode = 1;
    }
  }

  const runsOf = (engine: string): number => (alone && engine !== X128 ? 1 : runs);
  async function runTrials(engine: string, start: Peer["start"], own: typeof trials): Promise<void> {
    if (own.length === 0) return;
    console.error(`Running ${engine}…`);
    const running = await start(site, setupFor(own.map(([, trial]) => trial)));
    versions.add(running.version);
    for (const [name, trial] of own)
      await note(name, engine, running.timeTrial(trial, runsOf(engine) * (SHORT.test(name) ? MORE_RUNS : 1)));
    await running.close();
  }

  await runTrials(NATIVE.name, NATIVE.start, trials);
  await runTrials(X128, (_, setup) => site.start("x128", setup), trials);
  // Only the older DuckDB-Wasm has Parquet built in.
  for (const peer of alone ? [] : [THREADED_WASM, PARQUET_WASM]) {
    const own = trials.filter(([, trial]) => usesParquet(trial) === (peer === PARQUET_WASM));
    await runTrials(THREADED_WASM.name, peer.start, own);
  }
  for (const [name, sql] of commands) {
    await note(name, NATIVE.name, timeNativeCommand(sql, THREADS, runsOf(NATIVE.name)));
    await note(name, X128, timeCommand(sql, THREADS, runs));
  }
  if (grids.length > 0) {
    const [oracle, workbench] = [await NATIVE.start(site, setupFor([])), await openWorkbench(site)];
    for (const [name, sql] of grids) {
      const { times, cells } = await workbench.time(sql, runs);
      const { rows } = (await oracle.timeTrial({ way: "queryText", sql: `${sql} LIMIT 1` }, 1)).answer;
      answers.set(name, { rowCount: 1, rows: [rows[0]!.slice(0, Math.max(1, cells.length))] });
      await note(name, X128, Promise.resolve({ times, answer: { rowCount: 1, rows: [cells] } }));
    }
    await Promise.all([oracle.close(), workbench.close()]);
  }
  return report({ results, peers: alone ? [] : [THREADED_WASM.name, NATIVE.name], versions: [...versions] }, undefined);
}

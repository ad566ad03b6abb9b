import { setTimeout } from "node:timers/promises";
import type { PipelineReport } from "../src/types/api/report.ts";
import { type Answer, answerOf } from "./answer.ts";
import type { Running, Site } from "./browser.ts";
import type { Queries } from "./corpus.ts";
import { prepare } from "./dataset.ts";
import { onDisk, openNative, type Peer } from "./engines.ts";
import type { Suite } from "./suite.ts";
import { partsOf, type Setup } from "./timing.ts";

export interface RaceOptions {
  readonly runs: number;
  readonly alone?: boolean;
  readonly primitives?: boolean;
}

/** One query's results. An engine that failed or answered wrongly has a fault in place of times. */
export interface QueryResult {
  readonly query: string;
  /** Milliseconds by engine. */
  readonly times: Map<string, number[]>;
  readonly faults: { readonly engine: string; readonly message: string }[];
  unsupported?: string;
  pipelines?: readonly PipelineReport[];
}

export interface Race {
  readonly results: readonly QueryResult[];
  readonly peers: readonly string[];
  readonly versions: readonly string[];
}

export const X128 = "X128";

/** Older versions of DuckDB round an average differently in its last digit. */
export const PEER_TOLERANCE = 1e-12;

/** After any other failure, an engine may be stuck or out of memory, and is started anew. */
const HARMLESS_FAILURE = /wrong answer|(Parser|Binder|Catalog|Not implemented) Error/;
const MAX_SECONDS_A_RUN = 15;

/** A query is asked for by any part of its name, between slashes. Without `only`, all are. */
export function isAsked(query: string, only: readonly string[] | undefined): boolean {
  return only?.some((asked) => query.toLowerCase().split("/").includes(asked)) ?? true;
}

async function overdue(runs: number): Promise<never> {
  await setTimeout(1000 * MAX_SECONDS_A_RUN * runs, undefined, { ref: false });
  throw new Error(`over ${MAX_SECONDS_A_RUN} s a run`);
}

/** Runs the engines one after another, X128 first. What it does not support, the peers are spared. */
export async function race(
  site: Site,
  suite: Omit<Suite, "title" | "queries">,
  queries: Queries,
  options: RaceOptions,
): Promise<Race> {
  const { dataset, threads, storage } = suite;
  await prepare(dataset);
  const { warmUp = [] } = suite;
  const [starts, runs] = suite.warmUp ? [options.runs, 1] : [1, options.runs];
  const texts = [...warmUp, ...Object.values(queries)];
  const tables = dataset.tables.filter((table) => texts.some((sql) => new RegExp(`\\b${table}\\b`, "i").test(sql)));
  const files = Object.keys(dataset.files ?? {}).filter((file) => texts.some((sql) => sql.includes(`'${file}'`)));
  const setup: Setup = { folder: dataset.name, tables, files, threads, storage: "file" };

  const results = Object.keys(queries).map((query): QueryResult => ({ query, times: new Map(), faults: [] }));
  const oracle = await openNative(setup);
  const answers = new Map<string, Answer>();

  const runQuery = async (engine: string, running: Running, result: QueryResult): Promise<void> => {
    const sql = queries[result.query]!;
    const outcome = await Promise.race([running.time(sql, runs), overdue(runs)]);
    if ("unsupported" in outcome) return void (result.unsupported = outcome.unsupported);
    if (!answers.has(sql)) {
      const { work, check } = partsOf(onDisk(sql, setup));
      if (check) await oracle.duckdb.run(`USE memory; SET search_path = 'memory.main,stored.main'; ${work}`);
      answers.set(sql, await answerOf(oracle.duckdb, check ?? work));
    }
    const fault = await answers.get(sql)!.faultIn(outcome.rows, engine === X128 ? suite.tolerance : PEER_TOLERANCE);
    if (fault) throw new Error(`wrong answer: ${fault}`);
    result.times.set(engine, [...(result.times.get(engine) ?? []), ...outcome.times]);
    if (options.primitives && engine === X128) result.pipelines = await running.analyze!(sql);
  };

  const x128: Peer = { name: X128, storages: [storage], start: (_, given) => site.start("x128", given) };
  const peers = options.alone ? [] : suite.peers;
  const versions = new Set<string>();
  for (const { name, storages, start } of [x128, ...peers]) {
    for (const storage of storages.flatMap((each) => Array<typeof each>(starts).fill(each))) {
      console.error(`Running ${name} on ${storage}…`);
      let running = await start(site, { ...setup, storage });
      versions.add(running.version);
      for (const sql of warmUp) await running.time(sql, 1);
      for (const result of results.filter(({ unsupported }) => !unsupported)) {
        const failure = await runQuery(name, running, result).catch((error: Error) => error.message.split("\n")[0]!);
        if (!failure) continue;
        result.faults.push({ engine: name, message: `on ${storage}: ${failure}` });
        if (HARMLESS_FAILURE.test(failure)) continue;
        console.error(`Starting ${name} anew, as ${result.query} failed: ${failure}`);
        await running.close();
        running = await start(site, { ...setup, storage });
      }
      await running.close();
    }
  }
  oracle.close();
  return { results, peers: peers.map(({ name }) => name), versions: [...versions] };
}

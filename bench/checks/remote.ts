import { chromium, type Page } from "@playwright/test";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import send from "send";
import { ensureBrowser } from "../../scripts/browser.ts";
import { answerOf } from "../answer.ts";
import type { Site } from "../browser.ts";
import { TPCH, tpchQueries } from "../data/tpch.ts";
import { CACHE, prepare } from "../dataset.ts";
import { openNative } from "../engines.ts";
import type { PageEngines } from "../page/page.ts";
import { PEER_TOLERANCE, type RaceOptions } from "../race.ts";
import { geometricMean, table, verdict } from "../report.ts";
import type { Setup } from "../timing.ts";

declare const engines: PageEngines;

export const DELAY_MS = 50;
const REQUIRED = { overPeer: 2, overCold: 5, narrowShare: 0.03 };
const ONE_COLUMN = "SELECT max(l_partkey) FROM lineitem";
const NARROW = "SELECT count(*), max(COLUMNS(*)) FROM lineitem WHERE l_orderkey BETWEEN 3000000 AND 3001000";

interface Measured {
  readonly ms: number;
  readonly requests: number;
  readonly bytes: number;
}

/** Serves the data under any folder's name, so that each run can have URLs that no cache has seen. */
async function startServer(): Promise<{ url: string; counts: { requests: number; bytes: number }; close(): void }> {
  const counts = { requests: 0, bytes: 0 };
  const server = createServer((request, response) => {
    counts.requests++;
    response.setHeader("Access-Control-Allow-Origin", "*").setHeader("Access-Control-Expose-Headers", "*");
    response.setHeader("Access-Control-Allow-Headers", "*").setHeader("Cache-Control", "no-store");
    const answer = (): unknown =>
      request.method === "OPTIONS"
        ? response.end()
        : send(request, basename(request.url!), {
            root: join(CACHE, TPCH.name),
            highWaterMark: 2 ** 20,
          } as send.SendOptions)
            .on("stream", (stream) => stream.on("data", ({ length }: Buffer) => (counts.bytes += length)))
            .pipe(response);
    setTimeout(answer, DELAY_MS);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, counts, close: () => server.close().closeAllConnections() };
}

/** A profile on disk, since a private window keeps its file system in memory. */
async function inBrowser<T>(site: Site, work: (page: Page) => Promise<T>): Promise<T> {
  const profile = mkdtempSync(join(tmpdir(), "x128-profile-"));
  const context = await chromium.launchPersistentContext(profile, { executablePath: ensureBrowser() });
  try {
    const page = await context.newPage();
    await page.goto(site.url);
    return await work(page);
  } finally {
    await context.close();
    rmSync(profile, { recursive: true });
  }
}

export async function raceRemote(site: Site, { runs, alone }: RaceOptions, asked?: string[]): Promise<string> {
  await prepare(TPCH);
  const { Q1, Q3, Q6 } = tpchQueries();
  const queries = Object.entries({ Q1: Q1!, Q3: Q3!, Q6: Q6!, column: ONE_COLUMN, narrow: NARROW }).filter(
    ([name]) => asked?.includes(name.toLowerCase()) ?? true,
  );
  const setup: Setup = { folder: TPCH.name, tables: [], threads: 1, storage: "parquet" };
  const [server, oracle] = [await startServer(), await openNative({ ...setup, storage: "file" })];

  /** For each query, the best of each pass over the same URLs. */
  const measure = (engine: "x128" | "parquetWasm", passes: number): Promise<Measured[][]> =>
    inBrowser(site, async (page) => {
      const contestant = await page.evaluateHandle(([name, given]) => engines[name](given), [engine, setup] as const);
      const results: Measured[][] = [];
      for (const [name, sql] of queries) {
        const [answer, best] = [await answerOf(oracle.duckdb, sql), [] as Measured[]];
        for (let run = 0; run < runs; run++) {
          const text = sql.replace(/\b(lineitem|orders|customer)\b/g, `'${server.url}/${name}-${run}/$1.parquet'`);
          for (let pass = 0; pass < passes; pass++) {
            Object.assign(server.counts, { requests: 0, bytes: 0 });
            const outcome = await contestant.evaluate((it, given) => it.time(given, 1), text);
            if ("unsupported" in outcome) throw new Error(outcome.unsupported);
            const fault = await answer.faultIn(outcome.rows, engine === "x128" ? undefined : PEER_TOLERANCE);
            if (fault) throw new Error(`${engine} answers ${name} wrongly: ${fault}`);
            if (outcome.times[0]! < (best[pass]?.ms ?? Infinity))
              best[pass] = { ms: outcome.times[0]!, ...server.counts };
          }
        }
        results.push(best);
      }
      return results;
    });

  try {
    const [ours, theirs] = [await measure("x128", 2), alone ? [] : await measure("parquetWasm", 1)];
    return printRace(
      queries.map(([name], i) => ({ name, cold: ours[i]![0]!, repeat: ours[i]![1]!, peer: theirs[i]?.[0] })),
    );
  } finally {
    server.close();
    oracle.close();
  }
}

function printRace(results: { name: string; cold: Measured; repeat: Measured; peer: Measured | undefined }[]): string {
  const cells = (run?: Measured): string[] =>
    run ? [run.ms.toFixed(0), String(run.requests), (run.bytes / 1e6).toFixed(1)] : ["-", "-", "-"];
  const headings = ["X128 cold", "X128 repeat", "DuckDB-Wasm 1.28"].flatMap((name) => [name, "requests", "MB"]);
  const scans = results.filter(({ name }) => name !== "narrow");
  const judged = (what: string, ratios: number[], required: number): string[] => {
    const mean = geometricMean(ratios);
    return Number.isNaN(mean)
      ? []
      : [
          `${what}: ${mean.toFixed(2)}x as a geometric mean of the scans. The required ${required}x ${verdict(mean >= required)}.`,
        ];
  };
  const narrow = results
    .filter(({ name }) => name === "narrow")
    .map(({ cold, repeat }) => {
      const share = cold.bytes / statSync(join(CACHE, TPCH.name, "lineitem.parquet")).size;
      const holds = verdict(share < REQUIRED.narrowShare && repeat.bytes === 0);
      return `A narrow range fetches ${(100 * share).toFixed(2)}% of its file, and then ${repeat.bytes} bytes. Under 3% and then none ${holds}.`;
    });
  return [
    table([
      ["ms", ...headings],
      ...results.map(({ name, cold, repeat, peer }) => [name, ...[cold, repeat, peer].flatMap(cells)]),
    ]),
    "",
    ...judged(
      "Cold against DuckDB-Wasm",
      scans.map(({ cold, peer }) => (peer?.ms ?? NaN) / cold.ms),
      REQUIRED.overPeer,
    ),
    ...judged(
      "From the disk cache against cold",
      scans.map(({ cold, repeat }) => cold.ms / repeat.ms),
      REQUIRED.overCold,
    ),
    ...narrow,
  ].join("\n");
}

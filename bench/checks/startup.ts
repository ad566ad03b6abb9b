import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { ENGINE_BUDGET_BYTES, engineFiles, gzippedBytes } from "../../scripts/size.ts";
import { LIBRARY, type Site } from "../browser.ts";
import { CACHE } from "../dataset.ts";
import type { firstAnswer as inPage, Starter } from "../page/startup.ts";
import { table, verdict } from "../report.ts";

declare const firstAnswer: typeof inPage;

const [SQL, ANSWER] = ["SELECT count(*) FROM range(1000) t(n) WHERE n % 10 = 3", "100"];
const STARTERS: readonly Starter[] = ["X128", "DuckDB-Wasm", "DuckDB-Wasm, threaded"];
const ALLOWED_MS = 300;
/** A browser that has just started is busy with itself. */
const SETTLING_MS = 700;

interface Start {
  readonly ms: number;
  readonly answer: string;
  readonly bytes?: number;
}

const kilobytes = (bytes: number): string => Math.round(bytes / 1000).toLocaleString("en");
const gzippedSize = (path: string): number => gzipSync(readFileSync(path)).length;

/** In a new browser, whose caches are empty. */
async function inChromium(site: Site, engine: Starter, isWeighed: boolean): Promise<Start> {
  const { browser, page } = await site.visit("startup.html");
  try {
    await page.waitForTimeout(SETTLING_MS);
    site.requested.clear();
    const start = await page.evaluate((args) => firstAnswer(...args), [engine, SQL] as const);
    const paths = [...site.requested].filter((path) => path.includes("/assets/"));
    return {
      ...start,
      ...(isWeighed && { bytes: paths.reduce((sum, path) => sum + gzippedSize(join(CACHE, path)), 0) }),
    };
  } finally {
    await browser.close();
  }
}

function inNode(): Start {
  const script = `
    const { open } = await import("${pathToFileURL(join(LIBRARY, "client/index.js"))}");
    const start = performance.now();
    const table = await (await open()).query("${SQL}");
    console.log(JSON.stringify({ ms: performance.now() - start, answer: String(table.getChildAt(0).get(0)) }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" }));
}

/** The time from opening a database to its first answer, and what had to be fetched for it. */
export async function raceStartup(site: Site, runs: number, alone = false): Promise<string> {
  const rows = [["", "best ms", "worst ms", "kB fetched, gzipped"]];
  async function measure(label: string, once: (isFirst: boolean) => Promise<Start> | Start): Promise<number> {
    const starts: Start[] = [];
    while (starts.length < runs) starts.push(await once(starts.length === 0));
    if (starts.some(({ answer }) => answer !== ANSWER)) throw new Error(`${label} gave a wrong answer`);
    const [times, { bytes }] = [starts.map(({ ms }) => ms), starts[0]!];
    rows.push([label, Math.min(...times).toFixed(0), Math.max(...times).toFixed(0), bytes ? kilobytes(bytes) : "-"]);
    return Math.min(...times);
  }
  const own = [await measure(`X128 in Node ${process.version}`, inNode)];
  for (const engine of alone ? STARTERS.slice(0, 1) : STARTERS) {
    const ms = await measure(`${engine} in Chromium`, (isFirst) => inChromium(site, engine, isFirst));
    if (engine === "X128") own.push(ms);
  }
  const engine = engineFiles(LIBRARY);
  const later = readdirSync(join(LIBRARY, "workers")).filter((file) => !engine.some(({ name }) => name.endsWith(file)));
  const sizes = later.map(
    (file) => `${file.replace(/(-[\w-]{8})?\.js$/, "")} ${kilobytes(gzippedSize(join(LIBRARY, "workers", file)))}`,
  );
  const bytes = gzippedBytes(engine);
  return [
    `${table(rows)}\n`,
    `The limit of ${ALLOWED_MS} ms ${verdict(Math.max(...own) <= ALLOWED_MS)}.`,
    `Without apache-arrow the engine is ${kilobytes(bytes)} kB gzipped. The limit of ${kilobytes(ENGINE_BUDGET_BYTES)} kB ${verdict(bytes < ENGINE_BUDGET_BYTES)}.`,
    `Fetched when needed, in kB: ${sizes.join(", ")}.`,
  ].join("\n");
}

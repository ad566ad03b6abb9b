// The two interfaces that are programs of their own: the command and the workbench.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "vite";
import { WorkbenchPage } from "../../e2e/workbench-page.ts";
import { LIBRARY, type Site } from "../browser.ts";
import { CACHE } from "../dataset.ts";
import { timeRuns } from "../timing.ts";
import { ENOUGH_MS, type Rows, sampleOf, type Timed } from "./trial.ts";
import { SHAPES } from "./trials.ts";

const FOLDER = join(CACHE, SHAPES.name);

/** Each prints CSV. */
export const COMMANDS = { "cli/small": "FROM 'small.parquet'", "cli/large": "FROM 'large.parquet'" };

export const GRIDS = {
  "grid/small": "FROM 'small.parquet'",
  "grid/large": "FROM 'large.parquet'",
  "grid/wide": "FROM 'wide.parquet'",
};

/** From starting a process until it has ended. */
async function timeProcess(args: readonly string[], runs: number): Promise<Timed> {
  const run = async (): Promise<Buffer> =>
    execFileSync("sh", ["-c", '"$@" | cat', "sh", process.execPath, ...args], { cwd: FOLDER, maxBuffer: Infinity });
  const { times, last } = await timeRuns(runs, run, undefined, ENOUGH_MS);
  const lines = last.toString().split("\n");
  return { times, answer: sampleOf(lines.map((line) => [line])) };
}

export function timeCommand(sql: string, threads: number, runs: number): Promise<Timed> {
  return timeProcess([join(LIBRARY, "cli/main.js"), "query", sql, "--format=csv", `--threads=${threads}`], runs);
}

/** The least that a Node program can do for the same output. */
export function timeNativeCommand(sql: string, threads: number, runs: number): Promise<Timed> {
  const script = `const { DuckDBInstance } = await import("${import.meta.resolve("@duckdb/node-api")}");
    const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "${threads}" })).connect();
    await duckdb.run("COPY (${sql}) TO '/dev/stdout'");`;
  return timeProcess(["--input-type=module", "--eval", script], runs);
}

/** In the page: from the next Enter until the frame that shows a first cell of 0, as every table has. */
function watchForCells(): { elapsed: Promise<number> } {
  const elapsed = new Promise<number>((resolve) => {
    let start = NaN;
    addEventListener("keydown", ({ timeStamp }) => (start = timeStamp), { capture: true });
    new MutationObserver((_, observer) => {
      if (document.querySelector("[aria-rowindex='2'] [role=gridcell]")?.textContent !== "0") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(document.body, { childList: true, subtree: true, attributes: true });
  });
  return { elapsed };
}

export interface Workbench {
  /** Gives the cells of the first row that are in view. */
  time(sql: string, runs: number): Promise<{ times: number[]; cells: Rows[number] }>;
  close(): Promise<void>;
}

export async function openWorkbench(site: Site): Promise<Workbench> {
  await build({ logLevel: "error", build: { outDir: join(CACHE, "app"), emptyOutDir: true } });
  const { browser, page } = await site.visit("startup.html");
  const workbench = new WorkbenchPage(page);
  await workbench.visit(new URL("../app/index.html", site.url).href);
  await workbench.pick(...Object.values(GRIDS).map((sql) => join(FOLDER, sql.split("'")[1]!)));
  await workbench.grid.waitFor();
  async function timeOnce(sql: string): Promise<number> {
    await workbench.run("SELECT 'none'");
    await workbench.cell("none").waitFor();
    await workbench.type(sql);
    const watch = await page.evaluateHandle(watchForCells);
    await page.keyboard.press("ControlOrMeta+Shift+Enter");
    const ms = await watch.evaluate(({ elapsed }) => elapsed);
    await workbench.grid.waitFor();
    return ms;
  }
  return {
    async time(sql, runs) {
      const times: number[] = [];
      while (times.length < runs) times.push(await timeOnce(sql));
      const cells = (await workbench.rows())[0]!.map((text) => (text === "NULL" ? null : text));
      return { times, cells };
    },
    close: () => browser.close(),
  };
}

// Opens a Parquet file of over 5 GB in the built workbench, with its default settings, and checks the answers.

import { chromium } from "@playwright/test";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { startServer } from "../e2e/cli-process.ts";
import { ensureBrowser } from "../scripts/browser.ts";
import type { Database } from "../src/client/index.ts";
import type { PlanReport } from "../src/types/api/report.ts";
import { quoted } from "./corpus.ts";
import { CACHE, openDuckDB } from "./dataset.ts";
import { hardware, table } from "./report.ts";

declare const x128: { db: Database };

const ROWS = 110_000_000;
const FOLDER = join(CACHE, "large");
const [FILE, ANSWERS] = [join(FOLDER, "events.parquet"), join(FOLDER, "answers.json")];

const QUERIES: Record<string, (from: string) => string> = {
  "Aggregate every column": (from) =>
    `SELECT kind, count(*), sum(id), sum(amount), max(visit), bit_xor(a), bit_xor(b), bit_xor(c) FROM ${from} GROUP BY 1 ORDER BY 1`,
  "Group by a string": (from) =>
    `SELECT count(*), sum(n * n), max(total) FROM (SELECT count(*) AS n, sum(amount) AS total FROM ${from} GROUP BY visit)`,
};

async function prepare(): Promise<void> {
  console.error("Preparing the file and DuckDB's answers…");
  mkdirSync(FOLDER, { recursive: true });
  const { duckdb, close } = await openDuckDB({ temp_directory: join(FOLDER, "temp") });
  await duckdb.run(`COPY (SELECT n AS id, 'kind ' || n % 12 AS kind, (hash(n) % 100000 / 100)::DECIMAL(9, 2) AS amount,
    'visit ' || hash(hash(n) % ${2 * ROWS}) AS visit, hash(n, 1) AS a, hash(n, 2) AS b, hash(n, 3) AS c
    FROM range(${ROWS}) r(n)) TO ${quoted(FILE)}`);
  const answers = [];
  for (const query of Object.values(QUERIES))
    answers.push((await duckdb.runAndReadAll(`SELECT COLUMNS(*)::VARCHAR FROM (${query(quoted(FILE))})`)).getRows());
  close();
  writeFileSync(ANSWERS, JSON.stringify(answers));
}

function spilledBy({ spilledBytes = 0, children }: PlanReport): number {
  return children.reduce((sum, child) => sum + spilledBy(child), spilledBytes);
}

if (!existsSync(ANSWERS)) await prepare();
const answers: unknown[] = JSON.parse(readFileSync(ANSWERS, "utf8"));
const server = await startServer([]);
// Without a profile on disk, the browser keeps a site's storage in memory.
const profile = mkdtempSync(join(FOLDER, "profile-"));
const browser = await chromium.launchPersistentContext(profile, { executablePath: ensureBrowser() });
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.waitForFunction(() => "x128" in window);
  const seconds = (since: number): string => ((performance.now() - since) / 1000).toFixed(2);
  const picked = performance.now();
  await page.getByLabel("Add files").setInputFiles(FILE);
  await page.getByRole("gridcell", { name: "kind 1", exact: true }).first().waitFor();
  const rows = [["Pick the file, and see its rows", seconds(picked), "", ""]];
  for (const [i, [name, query]] of Object.entries(QUERIES).entries()) {
    const start = performance.now();
    const { answer, plan } = await page.evaluate(async (sql) => {
      const result = await x128.db.execute(sql);
      return { answer: (await result.sliceText(0, result.rowCount)).rows, plan: (await result.report())!.plan };
    }, query("'events.parquet'"));
    const isRight = isDeepStrictEqual(answer, answers[i]);
    if (!isRight) process.exitCode = 1;
    rows.push([name, seconds(start), (spilledBy(plan) / 1e9).toFixed(1), isRight ? "as DuckDB's" : "WRONG"]);
  }
  console.log(`${hardware()}\n${ROWS.toLocaleString("en")} rows in ${(statSync(FILE).size / 1e9).toFixed(1)} GB\n`);
  console.log(table([["", "Seconds", "GB spilled", "Answer"], ...rows]));
} finally {
  await browser.close();
  server.stop();
  rmSync(profile, { recursive: true });
}

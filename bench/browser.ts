import { type Browser, chromium, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, preview } from "vite";
import { ensureBrowser } from "../scripts/browser.ts";
import { ISOLATION_HEADERS } from "../src/cli/headers.ts";
import { CACHE } from "./dataset.ts";
import type { PageEngines } from "./page/page.ts";
import type { LoadedEngine, Setup } from "./timing.ts";

declare const engines: PageEngines;

export interface Running extends LoadedEngine {
  close(): Promise<void>;
}

export interface Site {
  readonly url: string;
  /** Opens the page in a new browser, which the caller closes. */
  visit(name?: string): Promise<{ browser: Browser; page: Page }>;
  /** The paths that have been asked for. */
  readonly requested: Set<string>;
  /** Each engine gets a browser of its own, so that none inherits another's memory or compiled code. */
  start(engine: keyof PageEngines, setup: Setup): Promise<Running>;
  close(): Promise<void>;
}

export const LIBRARY = join(CACHE, "lib");

const fromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Builds the library as it is published, and bundles it as a user's app would. */
async function buildPage(): Promise<void> {
  execFileSync(process.execPath, ["scripts/build-lib.js", LIBRARY], { cwd: fromRoot(""), stdio: "inherit" });
  await build({
    configFile: false,
    logLevel: "error",
    root: fromRoot("bench/page"),
    base: "./",
    resolve: { alias: { "x128/dsl": join(LIBRARY, "client/dsl.js"), x128: join(LIBRARY, "client/index.js") } },
    worker: { format: "es" },
    build: {
      outDir: join(CACHE, "page"),
      emptyOutDir: true,
      reportCompressedSize: false,
      rolldownOptions: { input: ["index.html", "startup.html"].map((name) => fromRoot(`bench/page/${name}`)) },
    },
  });
}

/** Serves the page, and the data beside it, on loopback. */
export async function openSite(): Promise<Site> {
  await buildPage();
  const server = await preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: CACHE },
    // Vite would otherwise gzip the data on its way.
    preview: { host: "127.0.0.1", port: 0, headers: { ...ISOLATION_HEADERS, "Content-Encoding": "identity" } },
  });
  const requested = new Set<string>();
  server.httpServer.prependListener("request", ({ url }) => requested.add(url!));
  const visit: Site["visit"] = async (name = "index.html") => {
    const browser = await chromium.launch({ executablePath: ensureBrowser() });
    const page = await browser.newPage();
    await page.goto(`${server.resolvedUrls!.local[0]}page/${name}`);
    return { browser, page };
  };
  const start: Site["start"] = async (engine, setup) => {
    const { browser, page } = await visit();
    try {
      if (setup.storage === "picked")
        await page.setInputFiles(
          "input",
          setup.tables.map((table) => join(CACHE, setup.folder, `${table}.parquet`)),
        );
      const inPage = await page.evaluateHandle(([name, given]) => engines[name](given), [engine, setup] as const);
      return {
        version: `${await inPage.evaluate(({ version }) => version)} in Chromium ${browser.version()}`,
        // As JSON, since Playwright is slow to carry many small values.
        time: async (...args) =>
          JSON.parse(await inPage.evaluate(async (it, given) => JSON.stringify(await it.time(...given)), args)),
        timeTrial: async (...args) =>
          JSON.parse(await inPage.evaluate(async (it, given) => JSON.stringify(await it.timeTrial(...given)), args)),
        analyze: (sql) => inPage.evaluate((it, text) => it.analyze!(text), sql),
        close: () => browser.close(),
      };
    } catch (error) {
      await browser.close();
      throw error;
    }
  };
  return {
    url: `${server.resolvedUrls!.local[0]}page/index.html`,
    visit,
    requested,
    start,
    close: () => server.close(),
  };
}

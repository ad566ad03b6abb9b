import { test as base, expect } from "@playwright/test";
import { launch, type Page } from "puppeteer-core";
import { ensureFirefox } from "../scripts/browser.ts";
import { startObjectServer } from "../test/remote/object-server.ts";
import { startServer } from "./cli-process.ts";
import { writeParquet } from "./files.ts";
import { digits, trafficOf } from "./remote-page.ts";
import { startStaticHost } from "./static-host.ts";

// Playwright drives only its own build of Firefox, so this uses Puppeteer on the one that users have.
const test = base.extend<{ tab: Page }>({
  tab: async ({ viewport }, provide) => {
    const browser = await launch({
      browser: "firefox",
      executablePath: ensureFirefox(),
      defaultViewport: viewport,
      timeout: 0,
    });
    const tab = await browser.newPage();
    tab.setDefaultTimeout(0);
    const errors: unknown[] = [];
    tab.on("pageerror", (error) => errors.push(error));
    await provide(tab);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

const EDITOR = ".monaco-editor .view-lines";

/** The page may reload meanwhile. */
function textsOf(tab: Page, selector: string) {
  const read = () => tab.evaluate((all) => [...document.querySelectorAll(all)].map((one) => one.textContent), selector);
  return expect.poll(() => read().catch(() => []), { timeout: 90_000 });
}

const cells = (tab: Page) => textsOf(tab, "[role=gridcell]");

async function press(tab: Page, role: "button" | "[role=tab]", label: string) {
  await tab.locator(`${role}::-p-text(${label})`).click();
}

async function visit(tab: Page, url: string) {
  await tab.goto(url, { waitUntil: "domcontentloaded" });
  await textsOf(tab, EDITOR).toHaveLength(1);
  await textsOf(tab, "footer").toContainEqual(expect.stringContaining("thread"));
}

async function run(tab: Page, sql: string) {
  const withControl = async (key: "a" | "Enter") => {
    await tab.keyboard.down("Control");
    await tab.keyboard.press(key);
    await tab.keyboard.up("Control");
  };
  await tab.click(EDITOR);
  await withControl("a");
  await tab.keyboard.type(sql);
  await withControl("Enter");
}

test("Firefox queries files on every thread, shows the plan and the code, and cancels", async ({ tab }) => {
  const trips = await writeParquet("trips.parquet", "SELECT n % 2 AS zone, n AS fare FROM range(400000) t(n)", "zstd");
  const zones = await writeParquet("zones.parquet", "FROM (VALUES (0, 'Bronx'), (1, 'Queens')) t(zone, name)");
  const server = await startServer([trips]);
  try {
    await visit(tab, server.url);
    expect(await tab.evaluate(() => crossOriginIsolated)).toBe(true);
    await cells(tab).toContain("7");
    await (await tab.$("input[type=file][multiple]:not([webkitdirectory])"))!.uploadFile(zones);
    await cells(tab).toContain("Queens");
    await run(
      tab,
      "SELECT name, sum(fare) FROM 'trips.parquet' JOIN 'zones.parquet' USING (zone) WHERE name ~ '[BQ].*' GROUP BY ALL ORDER BY ALL",
    );
    await cells(tab).toEqual(["Bronx", "39999800000", "Queens", "40000000000"]);
    await tab.screenshot({ path: test.info().outputPath("result.png") });

    await press(tab, "[role=tab]", "Plan");
    await textsOf(tab, "ul[aria-label=Plan]").toEqual([expect.stringMatching(/Aggregate.*Join.*Scan/s)]);
    await press(tab, "[role=tab]", "Code");
    await textsOf(tab, "[aria-label=WAT]").toContainEqual(expect.stringContaining("local.get"));
    await press(tab, "[role=tab]", "Results");

    await run(tab, "SELECT sum(n % 7) FROM range(10000000000000) t(n)");
    await press(tab, "button", "Cancel");
    await textsOf(tab, "body").toEqual([expect.stringContaining("The query was cancelled")]);
    await run(tab, "SELECT n_nam FROM nation");
    await textsOf(tab, "[role=alert]").toContainEqual(expect.stringContaining('Did you mean "n_name"?'));
  } finally {
    server.stop();
  }
});

test("Firefox is isolated by the service worker, and keeps a table with the host gone", async ({ tab }) => {
  const host = await startStaticHost();
  try {
    await visit(tab, host.url);
    await run(tab, "CREATE TABLE kept AS FROM range(1000000) t(n)");
    await textsOf(tab, "[role=treeitem]").toContainEqual(expect.stringContaining("kept"));
    await run(tab, "SELECT count(*) FROM kept");
    await cells(tab).toEqual(["1000000"]);
    await tab.waitForFunction(() => navigator.serviceWorker.controller);
  } finally {
    host.stop();
  }
  await visit(tab, host.url);
  expect(await tab.evaluate(() => crossOriginIsolated)).toBe(true);
  await run(tab, "SELECT sum(n) FROM kept");
  await cells(tab).toEqual(["499999500000"]);
});

test("Firefox sorts, copies and charts a result", async ({ tab }) => {
  const { url, stop } = await startServer([]);
  const said = () => textsOf(tab, "[aria-label='Latest action']");
  try {
    await visit(tab, url);
    await run(tab, "FROM (VALUES ('b', 2), ('a', 1)) t(k, n)");
    await cells(tab).toEqual(["b", "2", "a", "1"]);
    await tab.locator(".column-name").click();
    await cells(tab).toEqual(["a", "1", "b", "2"]);
    await tab.locator("button[aria-label=Copy]").click();
    await press(tab, "button", "With headers");
    await said().toEqual([expect.stringContaining("Copied 4 cells")]);
    await press(tab, "button", "Chart");
    await textsOf(tab, ".picture [aria-label=bar] rect").toHaveLength(2);
  } finally {
    stop();
  }
});

test("Firefox reads another origin by ranges, and then from the disk cache", async ({ tab }) => {
  const [site, server] = await Promise.all([startServer([]), startObjectServer()]);
  try {
    const sql = `SELECT sum(x) FROM '${server.put("far.csv", digits(1))}'`;
    await visit(tab, site.url);
    expect(await trafficOf(tab, sql)).toMatchObject({ bytesFetched: digits(1).length, cacheHits: 0 });
    await visit(tab, site.url);
    expect(await trafficOf(tab, sql)).toMatchObject({ requests: 1, bytesFetched: 0 });
  } finally {
    site.stop();
    server.close();
  }
});

test("in Firefox the page makes every worker, replaces them if one dies, and ends them on closing", async ({ tab }) => {
  const [site, server] = await Promise.all([startServer([]), startObjectServer()]);
  const sql = `SET threads = 2; SELECT sum(n) FROM range(1000000) t(n), '${server.put("one.csv", Buffer.from("x\n1\n"))}'`;
  const answer = () => tab.evaluate(async (text) => (await window.x128.db.queryText(text)).rows, sql);
  const living = () =>
    expect.poll(() =>
      tab.evaluate(async () => (await navigator.locks.query()).held.filter(({ name }) => /worker/.test(name)).length),
    );
  try {
    await tab.evaluateOnNewDocument(() => {
      window.made = {};
      window.Worker = class extends Worker {
        constructor(url, options) {
          super(url, options);
          window.made[options?.name] = this;
        }
      };
    });
    await visit(tab, site.url);
    for (const role of ["execution", "network"]) {
      expect(await answer()).toEqual([["499999500000"]]);
      await tab.evaluate((name) => window.made[name].terminate(), role);
      await textsOf(tab, "[role=alert]").toContainEqual(expect.stringContaining(`The ${role} worker ended`));
    }
    expect(await answer()).toEqual([["499999500000"]]);
    await living().toBeGreaterThanOrEqual(3);
    await tab.evaluate(() => window.x128.db.close());
    await living().toBe(0);
  } finally {
    site.stop();
    server.close();
  }
});

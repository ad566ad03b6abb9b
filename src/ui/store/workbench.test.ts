import { afterEach, describe, expect, test, vi } from "vitest";
import { open } from "../../client/index.ts";
import { EXAMPLES, FIRST_EXAMPLE } from "./examples/examples.ts";
import { previewOf } from "./files/preview.ts";
import { openExample } from "./examples/open-example.ts";
import { Workbench } from "./workbench.ts";

const ENDLESS = "SELECT sum(n % 7) FROM range(10000000000000) t(n)";
const started: Workbench[] = [];

function start(saved = new Map<string, string>()) {
  const storage = { getItem: (key) => saved.get(key) ?? null, setItem: (key, value) => void saved.set(key, value) };
  const workbench = new Workbench(open({ threads: 1 }), storage);
  started.push(workbench);
  return workbench;
}

function run(workbench: Workbench, text: string) {
  workbench.tabs.edit({ text });
  return workbench.run("all");
}

function finished(workbench: Workbench) {
  const { run } = workbench.tabs.active;
  if (run.status !== "done") throw new Error(JSON.stringify(run));
  return run;
}

const shownRows = (workbench: Workbench) => finished(workbench).view.state.rows.store.getState().rows;

afterEach(async () => {
  for (const workbench of started.splice(0)) await (await workbench.ready).close();
});

describe("running", () => {
  test("every example gives rows on the sample tables", async () => {
    const workbench = start();
    for (const example of EXAMPLES) {
      await workbench.openAndRun(example);
      expect(shownRows(workbench).length).toBeGreaterThan(0);
    }
  });

  test("an example brings back the sample tables if all are gone", async () => {
    const workbench = start();
    const tables = await (await workbench.ready).catalog();
    await workbench.configure(tables.map(({ name }) => `DROP TABLE ${name}`));
    await openExample(workbench, FIRST_EXAMPLE);
    await workbench.run();
    expect(finished(workbench).result.rowCount).toBe(4);
  });

  test("only the selection runs, and its error is placed in the whole text", async () => {
    const workbench = start();
    const text = "not SQL;\nSELECT n_nam FROM nation";
    workbench.tabs.edit({ text });
    workbench.tabs.select({ from: text.indexOf("SELECT"), to: text.length });
    await workbench.run();
    const { span, hint } = workbench.tabs.active.marker!;
    expect(text.slice(span.from, span.to)).toBe("n_nam");
    expect(hint).toContain("n_name");

    workbench.tabs.edit({ text: `${text} ` });
    expect(workbench.tabs.active.marker).toBeUndefined();
  });

  test("an error for text that has since changed is shown, and not marked", async () => {
    const workbench = start();
    const running = run(workbench, "SELECT nothing");
    workbench.tabs.edit({ text: "SELECT 1" });
    await running;
    expect(workbench.tabs.active).toMatchObject({ run: { status: "failed" }, marker: undefined });
  });

  test("a new run stops the one before, whose end is not shown", async () => {
    const workbench = start();
    const endless = run(workbench, ENDLESS);
    await vi.waitFor(() => expect(workbench.tabs.active.run).toHaveProperty("progress"), 60_000);
    await Promise.all([endless, run(workbench, "SELECT 42")]);
    expect(shownRows(workbench)).toEqual([["42"]]);
  });

  test("a query can be cancelled before the engine has started", async () => {
    const workbench = start();
    const endless = run(workbench, ENDLESS);
    workbench.cancel();
    await endless;
    expect(workbench.tabs.active.run.status).toBe("cancelled");
  });

  test("a result's memory is given back when it is replaced", async () => {
    const workbench = start();
    const db = await workbench.ready;
    const used = async () => (await db.status()).memoryUsed;
    await run(workbench, "SELECT 1");
    const before = await used();
    await run(workbench, "SELECT n * 7919 % 1000003 FROM range(2000000) t(n)");
    expect(await used()).toBeGreaterThan(before + 1_000_000);
    await run(workbench, "SELECT 1");
    await vi.waitFor(async () => expect(await used()).toBe(before), 10_000);
  });

  test("the report is fetched for the tabs that show it", async () => {
    const workbench = start();
    await run(workbench, FIRST_EXAMPLE.text);
    expect(finished(workbench).report).toBeUndefined();
    await workbench.selectOutput("plan");
    expect(finished(workbench).report).toHaveProperty("plan");
    await run(workbench, "SET simd = false");
    expect(finished(workbench).report).toBe("none");
  });

  test("a table with quotes in its name is listed and previewed", async () => {
    const workbench = start();
    const name = `it's "odd"; --`;
    await run(workbench, `CREATE TABLE "it's ""odd""; --" AS SELECT 7 AS n`);
    await vi.waitFor(() => expect(workbench.state.catalog.map((entry) => entry.name)).toContain(name), 10_000);
    await workbench.openAndRun(previewOf(workbench.state.catalog.find((entry) => entry.name === name)));
    expect(shownRows(workbench)).toEqual([["7"]]);
  });
});

describe("tabs", () => {
  const titles = (tabs) => tabs.map(({ title }) => title);

  test("start as an example, and are kept for the next visit with those that were closed", () => {
    const saved = new Map();
    const first = start(saved);
    expect(first.tabs.active.text).toBe(FIRST_EXAMPLE.text);
    const program = { title: "Program", language: "dsl", text: "r = 1;", table: "nation" } as const;
    first.tabs.open(program);
    first.closeTab(first.state.tabs[0].id);
    first.tabs.add();
    first.tabs.activate(first.state.tabs[0].id);

    const { state, tabs } = start(saved);
    expect(titles(state.tabs)).toEqual(["Program", "Query 1"]);
    expect(tabs.active).toMatchObject(program);
    expect(state.closed).toMatchObject([{ text: FIRST_EXAMPLE.text }]);
  });

  test.each(["{", "null", '{"tabs":[{"title":"a","text":"","language":"lisp"}],"active":0,"closed":[]}'])(
    "start afresh if storage holds %s",
    (junk) => expect(titles(start(new Map([["x128.tabs", junk]])).state.tabs)).toEqual([FIRST_EXAMPLE.title]),
  );

  test("are used again for the same text, but not once it is edited", () => {
    const { tabs, store } = start();
    tabs.open(FIRST_EXAMPLE);
    expect(store.getState().tabs).toHaveLength(1);
    tabs.edit({ text: "-- mine" });
    tabs.open(FIRST_EXAMPLE);
    expect(store.getState().tabs.map(({ text }) => text)).toEqual(["-- mine", FIRST_EXAMPLE.text]);
  });

  test("run apart from each other, and closing one stops its query", async () => {
    const workbench = start();
    const endless = run(workbench, ENDLESS);
    const { id } = workbench.tabs.active;
    workbench.tabs.add();
    await run(workbench, "SELECT 42");
    expect(workbench.tabs.find(id)!.run.status).toBe("running");
    workbench.closeTab(id);
    await endless;
    expect(shownRows(workbench)).toEqual([["42"]]);
  });

  test("keep their result when closed, until another is", async () => {
    const workbench = start();
    await run(workbench, "SELECT 42");
    const { result } = finished(workbench);
    workbench.closeTab(workbench.state.activeId);
    expect((await result.sliceText(0, 1)).rows).toEqual([["42"]]);
    workbench.tabs.edit({ text: "SELECT 1" });
    workbench.closeTab(workbench.state.activeId);
    await vi.waitFor(() => expect(result.sliceText(0, 1)).rejects.toMatchObject({ code: "closed" }), 10_000);
  });

  test("are analysed after a pause, and a reply for an earlier text is dropped", async () => {
    const workbench = start();
    const db = await workbench.ready;
    await vi.waitFor(() => expect(workbench.tabs.active.problems).toEqual([]), 10_000);
    const analyse = db.analyse.bind(db);
    const spy = vi.spyOn(db, "analyse").mockImplementationOnce((...args) => {
      workbench.tabs.edit({ text: "SELECT 2" });
      return analyse(...args);
    });
    const seen = new Set();
    workbench.store.subscribe(() => workbench.tabs.active.problems?.forEach((problem) => seen.add(problem)));
    for (const text of ["SELECT n", "SELECT no"]) workbench.tabs.edit({ text });
    await vi.waitFor(() => expect(workbench.tabs.active.problems).toEqual([]), 10_000);
    expect(spy.mock.calls.map(([text]) => text)).toEqual(["SELECT no", "SELECT 2"]);
    expect(seen.size).toBe(0);
  });
});

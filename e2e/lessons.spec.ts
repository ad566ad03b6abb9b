import { expect, type Page } from "@playwright/test";
import { test } from "./fixtures.ts";

const DEADLINE_MS = 12_000;

/** On a slow machine a lesson would stop before it has concluded. */
function withoutDeadline(page: Page) {
  return page.evaluate((deadline) => {
    const start = setTimeout;
    window.setTimeout = (work, delay, ...rest) => (delay === deadline ? 0 : start(work, delay, ...rest));
  }, DEADLINE_MS);
}

test("each lesson gives data and a conclusion, and leaves nothing behind", async ({ workbench, page, browser }) => {
  test.slow();
  await withoutDeadline(page);
  const tables = await workbench.sidebar.textContent();
  const devTools = await browser.newBrowserCDPSession();
  // The browser knows of nested workers best. The editor starts its own worker whenever it likes.
  const workers = async () =>
    (await devTools.send("Target.getTargets")).targetInfos
      .filter(({ type, url }) => type === "worker" && !url.includes("/editor.worker"))
      .map(({ title, targetId }) => `${title} ${targetId}`)
      .sort();
  await expect
    .poll(workers)
    .toHaveLength(await page.evaluate(async () => (await window.x128.db.status()).settings.threads));
  const before = await workers();
  await page.getByRole("button", { name: "Lessons" }).click();
  const lessons = page.getByRole("navigation", { name: "Lessons" }).getByRole("button");
  await expect(lessons).toHaveCount(10);
  const article = page.getByRole("article");
  for (const lesson of await lessons.all())
    await test.step(await lesson.innerText(), async () => {
      await lesson.click();
      await article.getByRole("radio").nth(1).check();
      await article.getByRole("button", { name: "Run the experiment" }).click();
      await expect(article.getByRole("status")).toHaveText(/^(Your prediction|Too close to call)/);
      await expect(article.getByRole("figure")).toContainText(/over \d+ runs?/);
      await expect(article).not.toContainText(/NaN|undefined|∞/);
    });
  await expect.poll(workers).toEqual(before);
  await page.keyboard.press("Escape");
  await workbench.run("SELECT 1");
  await workbench.expectRows([["1"]]);
  await expect(workbench.sidebar).toHaveText(tables!);
});

test("a lesson is cancelled, and opens in the editor @both-modes", async ({ workbench, page }) => {
  await page.getByRole("button", { name: "Lessons" }).click();
  await withoutDeadline(page);
  await workbench.cancelAtFirstChart();
  await page.getByRole("button", { name: "Run the experiment" }).click();
  await expect(page.getByRole("status", { name: "Conclusion" })).toHaveText("The experiment was cancelled.");
  await page.getByRole("button", { name: "Open in the editor" }).click();
  await expect(workbench.activeTab).toHaveText("Tuple, vector, column");
  await expect(workbench.summary).toContainText("4 rows");
});

test("a lesson that is out of time stops, and concludes nothing", async ({ workbench: { page } }) => {
  await page.getByRole("button", { name: "Lessons" }).click();
  const start = page.getByRole("button", { name: "Run the experiment" });
  await expect(start).toBeVisible();
  await page.route("**/assets/worker-*.js", () => {});
  await page.clock.install();
  await start.click();
  await page.clock.fastForward(DEADLINE_MS);
  await expect(page.getByRole("status", { name: "Conclusion" })).toContainText("No conclusion.");
});

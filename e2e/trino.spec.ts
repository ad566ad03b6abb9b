import { expect, test } from "@playwright/test";
import { ids, startTrinoMock } from "../test/trino/mock.ts";
import { startServer } from "./cli-process.ts";
import { WorkbenchPage } from "./workbench-page.ts";

const IDS = "SELECT id FROM lake.sales.orders";

test("Trino's progress, time and failures show in the workbench", async ({ page }) => {
  const mock = await startTrinoMock();
  const { url, stop } = await startServer(["--trino", mock.url]);
  try {
    const workbench = new WorkbenchPage(page);
    const welcome = page.getByRole("region", { name: "Getting started" });
    await workbench.visit(url);
    await expect(welcome).toBeVisible();
    await workbench.run(`ATTACH '${mock.url}/hive' AS lake (TYPE trino)`);
    await expect(workbench.item("sales")).toBeVisible();
    await expect(welcome).toBeHidden();

    mock.reply = { ...ids(), isEndless: true };
    await workbench.run(IDS);
    await expect(page.getByRole("region", { name: "SQL sent to Trino" })).toContainText(/running: .*\(query q\d+\)/);
    await page.getByRole("button", { name: "Cancel" }).last().click();
    await expect.poll(() => mock.requests.some(({ method }) => method === "DELETE")).toBe(true);

    mock.reply = { ...ids(), error: { message: "Failed", errorName: "GENERIC_INTERNAL_ERROR" } };
    await workbench.run(IDS);
    await expect(workbench.error.locator("pre")).toContainText('FROM "hive"."sales"."orders"');
    await expect(workbench.error).toContainText("Line 1");

    mock.reply = ids("[[1]]");
    await workbench.run(`${IDS} JOIN range(3) r(id) USING (id)`);
    await workbench.expectRows([["1"]]);
    await page.getByRole("tab", { name: "Plan" }).click();
    await expect(page.locator("[data-hottest=true]")).toContainText(/^Trino.*2\.5 s/);
  } finally {
    stop();
    mock.close();
  }
});

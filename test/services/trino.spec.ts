import { expect, test } from "@playwright/test";
import { startServer } from "../../e2e/cli-process.ts";
import { answerOf } from "../../e2e/remote-page.ts";
import { WorkbenchPage } from "../../e2e/workbench-page.ts";
import { service } from "./service.ts";
import { askTrino } from "./trino.ts";

const SLOWLY = { timeout: 60_000 };
const attach = () => `ATTACH '${service("trino").url}/tpch' AS lake (TYPE trino)`;

test.setTimeout(180_000);

test("the workbench queries Trino through the command's proxy", async ({ page }) => {
  const { url, stop } = await startServer(["--trino", service("trino").url]);
  try {
    const workbench = new WorkbenchPage(page);
    const sent = page.getByRole("region", { name: "SQL sent to Trino" });
    await workbench.visit(url);
    await workbench.run(attach());
    await workbench.item("tiny").click(SLOWLY);
    await workbench.sidebar.getByRole("searchbox").fill("nation");
    await workbench.sidebar.locator("[data-kind=schema] + [data-kind=entry]").first().click();
    await expect(workbench.item("n_nationkey BIGINT")).toBeVisible(SLOWLY);

    await workbench.run(`SELECT r_name, n FROM region JOIN
      (SELECT n_regionkey AS r_regionkey, count(*) + 9007199254740988 AS n FROM lake.tiny.nation GROUP BY 1) USING (r_regionkey)`);
    await expect(workbench.grid).toContainText(/ASIA9,?007,?199,?254,?740,?993/, SLOWLY);
    await sent.getByText("SQL sent to").click();
    await expect(sent).toContainText(/finished.*count\(\*\).*GROUP BY/s);
    await page.getByRole("tab", { name: "Plan" }).click();
    await page.getByRole("button", { name: /^Trino/ }).click();
    await expect(page.locator("code.detail")).toContainText('FROM "tpch"."tiny"."nation"');

    await workbench.run("SELECT 1 // n_regionkey FROM lake.tiny.nation");
    await expect(workbench.error).toContainText(/DIVISION_BY_ZERO.*"tpch"."tiny"."nation"/s, SLOWLY);

    await workbench.run("SELECT max(l_comment) FROM lake.sf1000.lineitem");
    await expect(sent).toContainText("running", SLOWLY);
    const [, id] = /query (\w+)/.exec(await sent.textContent());
    await page.getByRole("button", { name: "Cancel" }).last().click();
    await expect
      .poll(() => askTrino(`SELECT error_code FROM system.runtime.queries WHERE query_id = '${id}'`), SLOWLY)
      .toEqual([["USER_CANCELED"]]);
  } finally {
    stop();
  }
});

test("without the proxy, the page says how to start one", async ({ page }) => {
  const { url, stop } = await startServer([]);
  try {
    const workbench = new WorkbenchPage(page);
    await workbench.visit(url);
    await workbench.run(attach());
    await expect(workbench.error).toContainText(`x128 --trino ${service("trino").url}`, SLOWLY);
    expect(await answerOf(page, "SHOW DATABASES")).toEqual([["memory"]]);
  } finally {
    stop();
  }
});

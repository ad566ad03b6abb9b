import { DuckDBInstance } from "@duckdb/node-api";
import { expect } from "@playwright/test";
import { TableWriter } from "../test/iceberg/writer.ts";
import { test } from "./fixtures.ts";

test("a dropped Iceberg table shows without its deleted rows @both-modes", async ({
  workbench,
  page,
  isolated,
}, info) => {
  const instance = await DuckDBInstance.create(":memory:");
  const folder = info.outputPath("orders");
  const table = new TableWriter(
    { connection: await instance.connect() },
    folder,
    { id: [1, "int"] },
    "/elsewhere/orders",
  );
  const file = await table.data("SELECT unnest([1, 2, 3]) AS id", "{id: 1}");
  const byKey = await table.equalityDeletes("SELECT 3 AS id", "{id: 1}", [1]);
  table.commit([file]).commit([await table.positionDeletes([[file, "SELECT 0"]]), byKey]);
  instance.closeSync();
  // Of so many plain files, one would be shown by itself first.
  const [, bytes] = table.contents().find(([path]) => path === "data/1.parquet");
  for (let n = 0; n < 200; n++) table.write(`data/orphan-${n}.parquet`, bytes);
  await (isolated ? workbench.drop(folder) : page.getByLabel("Add a folder").setInputFiles(folder));

  await workbench.expectRows([["2"]]);
  await expect(workbench.text).toContainText("iceberg_scan('orders', allow_moved_paths = true)");
  await expect(workbench.item("id INTEGER")).toBeVisible();
  await page.getByRole("tab", { name: "Plan" }).click();
  await page.getByRole("button", { name: /^Scan/ }).click();
  await expect(page.locator("dt:text('Delete files read') + dd")).toHaveText("2");
});

import { expect } from "@playwright/test";
import { test } from "./fixtures.ts";

test("each tab keeps its text, undo history, language and result, even if closed", async ({ workbench, page }) => {
  await workbench.run("SELECT count(*) FROM nation");
  await workbench.expectRows([["25"]]);
  await page.keyboard.press("Home");
  await page.keyboard.insertText("later");

  await page.getByRole("button", { name: "New tab" }).click();
  await workbench.choose("Language", "Athena");
  await workbench.run("r = 6 * 7;");
  await workbench.expectRows([["42"]]);

  await workbench.tabs.first().hover();
  await page.getByTitle("Close", { exact: true }).first().click();
  await expect(workbench.tabs).toHaveText(["Query 1"]);
  await page.getByRole("button", { name: "Reopen a closed tab" }).click();
  await page.getByRole("button", { name: "Pricing summary" }).click();
  await workbench.expectRows([["25"]]);
  await expect(page.getByRole("combobox", { name: "Language" })).toHaveValue("sql");
  await expect(workbench.text).toContainText("later");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(workbench.text).toHaveText("SELECT count(*) FROM nation");

  await workbench.tabs.first().click();
  await workbench.expectRows([["42"]]);
});

test("tabs are renamed, switched and closed by keyboard, and survive a reload", async ({ workbench, page }) => {
  await workbench.type("SELECT count(*) FROM nation");
  await workbench.runExample("A formula over a table");
  await workbench.activeTab.dblclick();
  await page.keyboard.type("Charges");
  await page.keyboard.press("Enter");
  for (const key of ["ArrowLeft", "F2", "x", "Escape"]) await page.keyboard.press(key);
  await expect(workbench.tabs).toHaveText(["Pricing summary", "Charges"]);
  await page.keyboard.press("Delete");
  await expect(workbench.activeTab).toBeFocused();

  await workbench.visit(page.url());
  await expect(workbench.tabs).toHaveText(["Charges"]);
  await expect(page.getByRole("combobox", { name: "Table" })).toHaveValue("lineitem");
  await page.getByRole("button", { name: "Reopen a closed tab" }).focus();
  for (const key of ["Enter", "ArrowDown", "Enter", "Control+Enter"]) await page.keyboard.press(key);
  await workbench.expectRows([["25"]]);
});

test("the active tab stays in view when the tab bar narrows", async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1024, height: 700 });
  for (let i = 0; i < 8; i++) await page.getByRole("button", { name: "New tab" }).click();
  await workbench.choose("Language", "Athena");
  await expect(page.getByRole("combobox", { name: "Table" })).toBeVisible();
  await expect(workbench.activeTab).toBeInViewport({ ratio: 0.9 });
});

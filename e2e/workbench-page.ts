import { expect, type Locator, type Page } from "@playwright/test";

/** The workbench as a user sees it. */
export class WorkbenchPage {
  readonly page: Page;
  readonly editor: Locator;
  readonly text: Locator;
  readonly tabs: Locator;
  readonly activeTab: Locator;
  readonly sidebar: Locator;
  readonly grid: Locator;
  readonly summary: Locator;
  readonly error: Locator;
  readonly statusBar: Locator;

  constructor(page: Page) {
    this.page = page;
    this.editor = page.getByRole("region", { name: "Query" });
    this.text = this.editor.locator(".view-lines");
    this.tabs = page.getByRole("tablist", { name: "Queries" }).getByRole("tab");
    this.activeTab = this.tabs.and(page.getByRole("tab", { selected: true }));
    this.sidebar = page.getByRole("complementary", { name: "Data" });
    this.grid = page.getByRole("grid", { name: "Result" });
    this.summary = page.getByRole("status", { name: "Last run" });
    this.error = page.getByRole("region", { name: "Output" }).getByRole("alert");
    this.statusBar = page.getByRole("contentinfo");
  }

  async visit(url: string) {
    await this.page.goto(url);
    await expect(this.statusBar).toContainText("thread");
    await expect(this.editor.getByRole("textbox")).toBeAttached();
  }

  async type(sql: string) {
    await this.editor.getByRole("textbox").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(sql);
  }

  async run(sql: string) {
    await this.type(sql);
    await this.page.keyboard.press("ControlOrMeta+Shift+Enter");
  }

  async runExample(title: string) {
    await this.page.getByRole("button", { name: "Examples" }).click();
    await this.page.getByRole("button", { name: title }).click();
    await this.page.keyboard.press("Control+Enter");
  }

  async choose(picker: "Language" | "Table", label: string) {
    await this.page.getByRole("combobox", { name: picker }).selectOption({ label });
  }

  /** The text above each error's wavy line. */
  underlined() {
    return this.editor.locator(".squiggly-error").evaluateAll((lines) =>
      lines.map((line) => {
        const { left, right, top, height } = line.getBoundingClientRect();
        const [start, end] = [left, right].map((edge) => document.caretPositionFromPoint(edge, top + height / 2)!);
        const range = new Range();
        range.setStart(start!.offsetNode, start!.offset);
        range.setEnd(end!.offsetNode, end!.offset);
        return range.toString();
      }),
    );
  }

  /** A row of the sidebar's tree. */
  item(name: string) {
    return this.sidebar.getByRole("treeitem", { name, exact: true });
  }

  async act(name: string, action: string) {
    await this.item(name).hover();
    await this.item(name).getByRole("button", { name: action }).click();
  }

  async pick(...paths: string[]) {
    await this.page.getByLabel("Add files").setInputFiles(paths);
  }

  /** Through the browser's own drag and drop, onto the editor. */
  async drop(...files: string[]) {
    const session = await this.page.context().newCDPSession(this.page);
    const drag = { x: 700, y: 200, data: { items: [], files, dragOperationsMask: 1 } };
    await session.send("Input.dispatchDragEvent", { type: "dragEnter", ...drag });
    await session.send("Input.dispatchDragEvent", { type: "dragOver", ...drag });
    await expect(this.page.getByText("Drop files to add them")).toBeVisible();
    await session.send("Input.dispatchDragEvent", { type: "drop", ...drag });
  }

  /** Clicks Cancel as soon as a chart appears. The page does so itself, as the work might end before a click from here. */
  cancelAtFirstChart() {
    return this.page.evaluate(() => {
      new MutationObserver((_, observer) => {
        if (!document.querySelector("figure")) return;
        observer.disconnect();
        [...document.querySelectorAll("button")].find(({ innerText }) => innerText.trim() === "Cancel")!.click();
      }).observe(document.body, { childList: true, subtree: true });
    });
  }

  /** The text of the cells that are drawn. */
  rows() {
    return this.grid
      .getByRole("row")
      .evaluateAll((rows) =>
        rows.slice(1).map((row) => [...row.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent)),
      );
  }

  async expectRows(rows: unknown[][]) {
    await expect.poll(() => this.rows()).toEqual(rows);
  }

  cell(text: string) {
    return this.grid.getByRole("gridcell", { name: text, exact: true });
  }
}

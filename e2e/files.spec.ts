import { expect } from "@playwright/test";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { duckdbRows, literal, writeParquet } from "./files.ts";
import { test } from "./fixtures.ts";

const TRIPS = `SELECT n AS id, ['Lisboa', 'Zürich', 'a city with a long name'][n % 3 + 1] AS city,
    (n % 997 / 4)::DECIMAL(9, 2) AS fare, DATE '2024-01-01' + (n % 366)::INTEGER AS day, nullif(n % 5, 0) AS riders
  FROM range(200000) t(n)`;

const summaryOf = (file: string) => `SELECT city, count(riders), sum(fare), max(day) FROM ${literal(file)}
  WHERE fare > 10 GROUP BY city ORDER BY city`;

for (const [gesture, compression] of [
  ["pick", "snappy"],
  ["drop", "zstd"],
] as const) {
  test(`${gesture} a ${compression} file and query it @both-modes`, async ({ workbench, isolated }) => {
    await expect(workbench.statusBar).toContainText(isolated ? "Cross-origin isolated" : "Not cross-origin isolated");
    const path = await writeParquet("trips.parquet", TRIPS, compression);
    await workbench.type("-- my own text");
    await workbench[gesture](path);

    await expect(workbench.activeTab).toHaveText("trips.parquet");
    await expect.poll(async () => (await workbench.rows())[1]).toEqual(["1", "Zürich", "0.25", "2024-01-02", "1"]);
    await expect(workbench.item("fare DECIMAL(9,2)")).toBeVisible();
    await workbench.tabs.first().click();
    await expect(workbench.text).toHaveText("-- my own text");

    await workbench.run(summaryOf("trips.parquet"));
    await workbench.expectRows(await duckdbRows(summaryOf(path)));
    await expect(workbench.summary).toContainText(/3 rows in [\d.]+ m?s/);
  });
}

test("odd names and markup stay text", async ({ workbench }) => {
  const name = "O'Neil's [über] #1 & 100%.parquet";
  await workbench.pick(await writeParquet(name, `SELECT '<img src=x>' AS "<b>a.b</b>"`));
  await workbench.expectRows([["<img src=x>"]]);
  await expect(workbench.grid.getByRole("columnheader")).toContainText("<b>a.b</b>");
  await expect(workbench.activeTab).toHaveText(name);
});

test("a preview leaves out the columns that cannot be read, and says so", async ({ workbench }) => {
  await workbench.pick(await writeParquet("variant.parquet", `SELECT 7 AS id, 1::VARIANT AS "the ""variant"""`));
  await workbench.expectRows([["7"]]);
  await expect(workbench.text).toContainText("Without 1 unsupported column");
});

test("a file added again under its name is read again", async ({ workbench }) => {
  for (const value of ["first", "later"]) {
    await workbench.pick(await writeParquet("same.parquet", `SELECT '${value}' AS version`));
    await workbench.expectRows([[value]]);
  }
});

test("a file of a folder that changes on disk is named, though its rows are cached", async ({ workbench }, info) => {
  mkdirSync(info.outputPath("parts"));
  for (const n of [1, 2, 3]) await writeParquet(`parts/${n}.parquet`, `SELECT ${n} AS n`);
  await workbench.drop(info.outputPath("parts"));
  await workbench.expectRows([["1"], ["2"], ["3"]]);
  utimesSync(await writeParquet("parts/2.parquet", "SELECT 5 AS n"), 1, 1);
  await workbench.run("SELECT sum(n) FROM 'parts/*.parquet'");
  await expect(workbench.error).toContainText('"parts/2.parquet" can no longer be read');
});

test("bad files are named, and can be removed @both-modes", async ({ workbench }, testInfo) => {
  const good = await writeParquet("good.parquet", "SELECT 7 AS n");
  const bad = [
    { name: "notes.parquet", bytes: "These are notes, and not a table.", message: /not (a )?Parquet/ },
    { name: "cut.parquet", bytes: readFileSync(good).subarray(0, -20), message: /incomplete|cut off/ },
  ];
  for (const { name, bytes, message } of bad) {
    writeFileSync(testInfo.outputPath(name), bytes);
    await workbench.pick(testInfo.outputPath(name));
    await expect(workbench.error).toContainText(name);
    await expect(workbench.error).toContainText(message);
    await expect(workbench.sidebar).toContainText(message);

    await workbench.act(name, "Remove");
    await expect(workbench.sidebar).not.toContainText(name);
  }
  await workbench.pick(good);
  await workbench.expectRows([["7"]]);
});

test("a preview offers its other rows, and to read NA among numbers as NULL", async ({ workbench, page }, info) => {
  const path = info.outputPath("it's $1.csv");
  writeFileSync(path, `temp,place\nNA,x\n,y\n${"1.50,z\n".repeat(1200)}`);
  await workbench.pick(path);
  const note = page.getByRole("group", { name: "Preview" });
  await note.getByRole("button", { name: "Read it as NULL" }).click();
  await expect(workbench.grid.getByRole("columnheader").first()).toHaveAccessibleName("temp DOUBLE");
  await expect.poll(async () => (await workbench.rows()).slice(0, 3).join(";")).toBe("NULL,x;NULL,y;1.5,z");
  await note.getByRole("button", { name: "Show all rows" }).click();
  await expect(workbench.summary).toContainText("1,202 rows");
  await expect(note).toBeHidden();
});

test("many files and a folder are dropped at once", async ({ workbench }, info) => {
  mkdirSync(info.outputPath("folder"));
  const names = Array.from({ length: 60 }, (_, n) => `${n}.csv`);
  for (const name of [...names, "folder/a.csv"]) writeFileSync(info.outputPath(name), "n\n1\n");
  await workbench.drop(...[...names, "folder"].map((name) => info.outputPath(name)));
  await expect(workbench.item("1.csv").getByTitle("About 1 row")).toBeAttached();
  await workbench.run("SELECT count(*) FROM '**/*.csv'");
  await workbench.expectRows([["61"]]);
});

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Database, open } from "../../src/client/index.ts";

const scratch = join(mkdtempSync(join(tmpdir(), "x128-")), "file.parquet");
let db: Database;
beforeAll(async () => void (db = await open({ threads: 1 })));
afterAll(async () => {
  await db.close();
  rmSync(dirname(scratch), { recursive: true });
});

/** A value that starts with SELECT stands for a Parquet file with those rows. */
async function register(name: string, contents: Record<string, string>) {
  const files = new Map<string, Blob>();
  for (const [path, text] of Object.entries(contents)) {
    if (text.startsWith("SELECT")) await db.query(`COPY (${text}) TO '${scratch}'`);
    files.set(`${name}/${path}`, new Blob([text.startsWith("SELECT") ? readFileSync(scratch) : text]));
  }
  const unreadable = await db.registerFolder(name, files);
  const entries = (await db.catalog()).filter(({ folder }) => folder === name);
  return { unreadable, entries, names: entries.map((entry) => entry.name) };
}

const rowsOf = async ({ sql }) => (await db.queryText(`FROM ${sql} ORDER BY ALL`)).rows;

test("partitions are one pattern, which fails on a file that cannot be read until that is unregistered", async () => {
  const { unreadable, entries, names } = await register("it's [1]", {
    "year=2023/a.parquet": "SELECT 1 AS n",
    "year=2024/a.parquet": "SELECT 2 AS n",
    "year=2024/cut.parquet": "PAR1",
    "README.md": "Notes",
  });
  expect(names).toEqual(["it's [[]1]/**/*.parquet"]);
  expect(entries[0]).toMatchObject({ rowCount: 2, format: "parquet", columns: [{ name: "n" }, { name: "year" }] });
  await expect(rowsOf(entries[0])).rejects.toThrow("cut.parquet");
  await db.unregisterFile(unreadable[0].name);
  expect(await rowsOf(entries[0])).toEqual([
    ["1", "2023"],
    ["2", "2024"],
  ]);
  expect(unreadable).toEqual([
    { name: "it's [1]/year=2024/cut.parquet", cause: expect.stringContaining("cut.parquet") },
  ]);
});

test("files that are not one table are listed apart", async () => {
  const { names } = await register("shop", {
    "orders/1.csv": "id,total\n1,2\n",
    "orders/2.csv": "id,total\n2,3\n",
    "people/1.csv": "id,name\n1,a\n",
    "zones.csv": "zone\nx\n",
    "hive/000000_0": "SELECT 1 AS n",
    "hive/000001_0": "SELECT 2 AS n",
  });
  expect(names.sort()).toEqual(["shop/hive/*", "shop/orders/*.csv", "shop/people/1.csv", "shop/zones.csv"]);
});

test("columns that were added or widened later are not lost", async () => {
  const { entries } = await register("grown", {
    "a.parquet": "SELECT 1 AS n",
    "b.parquet": "SELECT 1.5 AS n, 'x' AS s",
  });
  expect(await rowsOf(entries[0])).toEqual([
    ["1.0", null],
    ["1.5", "x"],
  ]);
});

test("a folder takes the place of the last of its name, and notices a file that joins it", async () => {
  await register("same", { "a.csv": "n\n1\n", "b.csv": "n\n2\n" });
  const { entries } = await register("same", { "b.csv": "n\n3\n", "c.csv": "n\n4\n" });
  expect(await rowsOf(entries[0])).toEqual([["3"], ["4"]]);
  await db.registerFile("same/d.csv", new Blob(["n\n5\n"]));
  const grown = (await db.catalog()).find(({ folder }) => folder === "same")!;
  expect(grown.files).toHaveLength(3);
  expect(grown.version).not.toBe(entries[0].version);
  await db.unregisterFolder("same");
  expect(await rowsOf(grown)).toEqual([["5"]]);
  await expect(db.registerFolder("same", new Map([["other/a.csv", new Blob()]]))).rejects.toMatchObject({
    code: "invalid-input",
  });
});

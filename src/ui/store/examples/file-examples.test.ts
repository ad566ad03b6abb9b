import { expect, onTestFinished, test } from "vitest";
import { open } from "../../../client/index.ts";
import { exampleGroups } from "./file-examples.ts";

test("the examples on the latest file run, whatever its names", async () => {
  const db = await open({ threads: 1 });
  onTestFinished(() => db.close());
  const row = { order: "a", "the day": "2024-01-31", 'f"are': 1.5, group: [{ a: 1 }, { a: 2 }] };
  await db.registerFile("first.csv", new TextEncoder().encode("n\n1\n"));
  await db.registerFile("it's.json", new TextEncoder().encode(JSON.stringify(row)));
  await db.registerFile("broken.parquet", new Uint8Array(3));
  const [{ examples }] = exampleGroups(await db.catalog());
  const rows = await Promise.all(examples.map(async ({ text }) => (await db.queryText(text)).rows));
  expect(rows[0]).toHaveLength(4);
  expect(rows.slice(1)).toEqual([[["a", "1"]], [["2024-01-31", "1"]], [["[1.5, 1.5, 1.5]"]], [["1"], ["2"]]]);
});

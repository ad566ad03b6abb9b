import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { readWorkspace } from "../../src/client/index.ts";
import { openX128 } from "../support.ts";
import { workspaces } from "./support.ts";

const { newFolder, openSaved } = workspaces();
const fixture = (name) => readFileSync(new URL(name, import.meta.url));
const script = fixture("format-1.sql").toString();

const LISTINGS = [
  "SELECT schema_name, table_name, comment, estimated_size, sql FROM duckdb_tables()",
  "SELECT table_name, column_name, data_type, comment, column_default, is_nullable FROM duckdb_columns()",
  "SELECT schema_name, view_name, comment, sql FROM duckdb_views()",
  "SELECT table_name, constraint_text FROM duckdb_constraints()",
  "SELECT sql FROM duckdb_indexes()",
  "SELECT sql, last_value FROM duckdb_sequences()",
  "SELECT name, value FROM duckdb_settings() WHERE name IN ('TimeZone', 'default_null_order')",
];
const QUERIES = [
  ..."numbers times texts nested parts shop.stock shop.sales shop.empty expressions clauses pivoted shop.described"
    .split(" ")
    .map((name) => `FROM ${name}`),
  "SELECT c, m FROM texts ORDER BY c",
  "SELECT t.c FROM (SELECT unnest(texts) AS t FROM nested) ORDER BY 1",
  "SELECT plus(1), plus('a', 'b', 'c'), enum_range(NULL::mood) FROM first_of('parts', 2)",
  ...LISTINGS,
];

// The same statements in a database that has never been saved.
const memory = await openX128({ threads: 1 });
const expected = [];
beforeAll(async () => {
  await memory.queryText(script);
  for (const sql of QUERIES) expected.push(await memory.queryText(sql));
});

describe.each([
  ["that this release saves", async (folder) => (await openSaved(folder)).queryText(script)],
  ["of the first format", async (folder) => (await readWorkspace(new Blob([fixture("format-1.tar")]))).restore(folder)],
])("a workspace %s", (_, fill) => {
  test("has every value, type and definition", async () => {
    const folder = newFolder();
    await fill(folder);
    const db = await openSaved(folder);
    for (const [i, sql] of QUERIES.entries()) expect.soft(await db.queryText(sql), sql).toEqual(expected[i]);

    for (const broken of [
      "INSERT INTO shop.sales VALUES (11, 2)",
      "INSERT INTO shop.sales VALUES (10, 1)",
      "DELETE FROM shop.stock",
      "UPDATE shop.stock SET amount = 101",
      "INSERT INTO shop.stock VALUES (1, 'nut', 1)",
      "INSERT INTO shop.stock VALUES (1, NULL, 1)",
    ])
      await expect(db.query(broken), broken).rejects.toMatchObject({ code: "constraint" });
    expect(await db.rows("INSERT INTO shop.stock (title) VALUES ('pin') RETURNING *")).toEqual([
      ["20", "pin", "0", "true"],
    ]);
  });
});

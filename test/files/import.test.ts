import * as arrow from "apache-arrow";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { openX128, scratchFolder } from "../support.ts";

const folder = scratchFolder();
const db = await openX128();
const at = (name) => `'${join(folder, name)}'`;
const rowsOf = async (sql) => (await db.queryText(sql)).rows;

await db.query(`CREATE TABLE t AS SELECT n, if(n % 3 > 0, n % 2 = 0, NULL) AS flag, n::UINTEGER AS u, n / 7 AS x,
  if(n % 5 > 0, repeat('é', n % 9) || '00' || n, NULL) AS word, (n - 50)::DECIMAL(9,2) AS d, to_days(n::INT) AS span,
  make_timestamp(n * 1000003)::TIMESTAMPTZ AS ts, if(n % 7 > 0, [{a: n, b: ['x' || n, NULL]}, NULL][:n % 3], NULL) AS l,
  MAP {'k': n} AS m, [n, 1]::INT[2] AS pair FROM range(300) t(n)`);

test.each(["arrow", "arrows", "ipc"])("reads a .%s file as it was written", async (extension) => {
  await db.query(`COPY t TO ${at(`t.${extension}`)}`);
  expect(await db.queryText(`FROM ${at(`t.${extension}`)}`)).toEqual(await db.queryText("FROM t"));
});

test("reads an Arrow Table of several morsels, with a dictionary", async () => {
  const numbers = Array.from({ length: 70003 }, (_, n) => n);
  const table = new arrow.Table({
    n: arrow.makeVector(Int32Array.from(numbers)),
    word: arrow.vectorFromArray(numbers.map((n) => (n % 3 ? `word number ${n % 10}` : null))),
    day: arrow.vectorFromArray(
      numbers.map(() => new Date("1969-12-30")),
      new arrow.DateMillisecond(),
    ),
  });
  await db.registerFile("given.arrow", table);
  const isRight = "word IS NOT DISTINCT FROM if(n % 3 > 0, 'word number ' || n % 10, NULL)";
  expect(await rowsOf(`SELECT count(DISTINCT n), max(day) FROM 'given.arrow' WHERE ${isRight}`)).toEqual([
    ["70003", "1969-12-30"],
  ]);
});

// pyarrow wrote the files of `arrow/`.
const written = (name) => fileURLToPath(new URL(`arrow/${name}`, import.meta.url));

test.each(["lz4", "zstd"])(
  "reads views, fixed-size binary and dictionaries that are compressed with %s",
  async (codec) => {
    const expected = `SELECT n, if(n % 5 > 0, repeat('é', n % 9) || 'word ' || n % 7, NULL) AS word, word AS viewed,
    word AS coded, [word, word][:n % 3] AS l, printf('%03d', n)::BLOB AS fixed FROM range(60) t(n)`;
    expect(await db.queryText(`FROM '${written(`${codec}.arrow`)}'`)).toEqual(await db.queryText(expected));
  },
);

test("reads LZ4 blocks that repeat what earlier ones hold", async () =>
  expect(await rowsOf(`FROM '${written("linked-blocks.arrows")}'`)).toEqual(
    await rowsOf("SELECT n % 100 FROM range(20000) t(n)"),
  ));

test("says that an Arrow file is cut off", async () => {
  await db.registerFile("cut.arrow", readFileSync(written("linked-blocks.arrows")).subarray(0, -30));
  await expect(db.query("FROM 'cut.arrow'")).rejects.toThrow(/"cut.arrow" .* may be incomplete/);
});

test.each(["csv", "json", "parquet", "arrow"])("COPY FROM brings a table back from %s", async (extension) => {
  await db.query(`COPY t TO ${at(`back.${extension}`)}; CREATE OR REPLACE TABLE back AS FROM t LIMIT 0`);
  expect(await rowsOf(`COPY back FROM ${at(`back.${extension}`)}`)).toEqual([["300"]]);
  expect(await rowsOf("FROM back")).toEqual(await rowsOf("FROM t"));
});

test("COPY FROM takes columns and options, and keeps text as it is", async () => {
  writeFileSync(join(folder, "codes.txt"), "1.50|7\nNA|8\n");
  await db.query(`CREATE TABLE codes (id INT, "it's" TEXT, kind TEXT DEFAULT 'new');
    COPY codes ("it's", id) FROM ${at("codes.txt")} (DELIMITER '|', HEADER false, NULL 'NA')`);
  expect(await rowsOf("FROM codes")).toEqual([
    ["7", "1.50", "new"],
    ["8", null, "new"],
  ]);
});

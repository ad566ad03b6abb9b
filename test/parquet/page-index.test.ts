import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openX128 } from "../support.ts";
import { oracle } from "./scan.ts";
import { scratchFiles } from "./scratch.ts";
import { expectSameHoweverSkipped, scanOf, chooser } from "./skipping.ts";
import {
  byteArrays,
  codesPage,
  CONVERTED,
  dataPage,
  dictionaryPage,
  ENCODINGS,
  littleEndian,
  parquetFile,
  TYPES,
} from "./writer.ts";

const db = await openX128({ threads: 2 });
const { save } = scratchFiles();

const doubles = (values) => Buffer.from(Float64Array.from(values).buffer);
const integers = (values) => Buffer.from(Int32Array.from(values).buffer);
const KINDS = {
  int: { type: TYPES.INT32, plain: integers },
  unsigned: { type: TYPES.INT32, element: { 6: CONVERTED.UINT_32 }, plain: integers },
  double: { type: TYPES.DOUBLE, plain: doubles },
  // Bounds are cut to five bytes, and the upper one is then raised.
  text: {
    type: TYPES.BYTE_ARRAY,
    element: { 6: CONVERTED.UTF8 },
    plain: (values) => byteArrays(...values),
    bounds: (min, max) => [
      Buffer.from(min.slice(0, 5)),
      Buffer.from(max.slice(0, 4) + String.fromCharCode(max.charCodeAt(4) + 1)),
    ],
  },
};

/** With a page index as parquet-mr writes it. */
function indexedColumn(kind, values, pageRows, { coded = false, version = 1, required = false } = {}) {
  const { plain, bounds = (min, max) => [plain([min]), plain([max])], ...schema } = KINDS[kind];
  const codes = new Map(
    [...new Set(coded ? values.filter((value) => value !== null) : [])].map((value, code) => [value, code]),
  );
  const pages = coded ? [dictionaryPage(codes.size, plain([...codes.keys()]))] : [];
  const columnIndex = { 1: [], 2: [], 3: [], 4: 0, 5: [] };
  for (let from = 0; from < values.length; from += pageRows) {
    const all = values.slice(from, from + pageRows);
    const present = all.filter((value) => value !== null);
    const levels = required ? all.length : all.map((value) => Number(value !== null));
    pages.push(
      coded
        ? codesPage(
            levels,
            12,
            present.map((value) => codes.get(value)),
            version,
          )
        : dataPage(levels, plain(present), { version }),
    );
    const sorted = present.filter((value) => !Number.isNaN(value)).sort((x, y) => (x < y ? -1 : Number(x > y)));
    const [min, max] = present.length > 0 ? bounds(sorted[0] ?? NaN, sorted.at(-1) ?? NaN) : ["", ""];
    Object.entries({ 1: present.length === 0, 2: min, 3: max, 5: BigInt(all.length - present.length) }).forEach(
      ([id, item]) => columnIndex[id].push(item),
    );
  }
  return { ...schema, required, pages, columnIndex, encodings: [coded ? ENCODINGS.RLE_DICTIONARY : ENCODINGS.PLAIN] };
}

const counting = (rows, valueAt = (row) => row) => Array.from({ length: rows }, (_, row) => valueAt(row));

describe("a sorted file of one large row group", () => {
  const rows = 600_000;
  const bytes = parquetFile([
    indexedColumn("int", counting(rows), 2000, { required: true }),
    indexedColumn(
      "double",
      counting(rows, (row) => (row * 7919) % 1000),
      3000,
      { required: true },
    ),
  ]);
  const path = save(bytes);
  const sql = `SELECT count(*), sum(c1) FROM '${path}' WHERE c0 BETWEEN 300100 AND 300200 OR c0 = 7`;

  test.each([true, false])("gives a narrow range from a few pages, with column_cache %s", async (column_cache) => {
    const scan = await scanOf(db, sql, { column_cache });
    expect(scan).toMatchObject({ rowsSkipped: rows - 4000, pagesSkipped: 300 + 200 - 4 });
    expect(scan.bytesRead).toBeLessThan(bytes.length / 50);
  });

  test("leaves no part of a chunk in the cache for the whole", async () => {
    await db.query(sql);
    await expectSameHoweverSkipped(db, `SELECT count(*), sum(c0), sum(c1) FROM '${path}'`);
    await expectSameHoweverSkipped(db, sql);
    expect((await scanOf(db, sql, { column_cache: true })).decoded).toBe(0);
  });

  test("is read as a Blob, with its rows' numbers", async () => {
    await db.registerFile("picked.parquet", new Blob([readFileSync(path)]));
    const query = "FROM read_parquet('$', file_row_number = true) WHERE c0 > 100000 AND c0 < 400000 AND c1 = 77";
    await expectSameHoweverSkipped(db, query.replace("$", "picked.parquet"), { truth: query.replace("$", path) });
  });

  test("has the pages without a survivor left unread", async () => {
    const scan = await scanOf(db, `SELECT c1 FROM '${path}' WHERE c0 % 100000 = 5`);
    expect(scan.pagesSkipped).toBe(200 - 6);
  });
});

test("a row group is skipped if a value falls between its pages", async () => {
  const path = save(parquetFile([indexedColumn("int", [1, 2, 8, 9], 2)]));
  expect((await scanOf(db, `FROM '${path}' WHERE c0 = 5`)).skippedBy).toEqual({ "page index": 1 });
});

test.each([
  ["calls every page NULL", (column) => ({ columnIndex: { ...column.columnIndex, 1: [true, true], 5: [-1n, -1n] } })],
  [
    "has too few pages",
    () => ({ columnIndex: { 1: [false], 2: [littleEndian(4, 0)], 3: [littleEndian(4, 0)], 4: 0 } }),
  ],
  ["has its pages out of order", () => ({ locate: (pages) => pages.toReversed() })],
  ["points outside the chunk", () => ({ locate: (pages) => pages.map((page) => ({ ...page, 1: page[1] + 9000n })) })],
  ["comes with a Bloom filter that is not one", () => ({ bloomFilter: Buffer.alloc(100, 0xff) })],
])("an index that %s loses no row", async (_, change) => {
  const column = indexedColumn("int", [1, 2, 8, 9], 2);
  const path = save(parquetFile([{ ...column, ...change(column) }]));
  expect((await db.queryText(`FROM '${path}' WHERE c0 = 8`)).rows).toEqual([["8"]]);
});

describe("random files with page indexes", () => {
  test.each(counting(Number(process.env.X128_FUZZ_ROUNDS ?? 6)))("seed %i", async (seed) => {
    const { random, pick } = chooser(seed);
    const rows = pick(700, 20_000, 20_000);
    const VALUES = {
      int: (level) => level - 500,
      unsigned: (level) => level * 4_000_000,
      double: (level) => (random(2000) === 0 ? NaN : level === 500 ? pick(0, -0) : (level - 500) / 4),
      text: (level) => `w${String(level).padStart(4, "0")} and more${level % 3}`,
    };
    const columns = Object.entries(VALUES).map(([kind, valueOf]) => {
      const [spread, nulls, stride] = [pick(1, 30, 1000), pick(0, 0, 30), pick(1, 3)];
      const values = counting(rows, (row) =>
        nulls && (random(100) < nulls || row % 5000 < 1500)
          ? null
          : valueOf((Math.floor((stride * 1000 * row) / rows) + random(spread)) % 1000),
      );
      return indexedColumn(kind, values, pick(100, 333, 1024), {
        coded: kind !== "double" && pick(true, false),
        version: pick(1, 2),
      });
    });
    const path = save(parquetFile(columns));
    // DuckDB skips too, so the truth comes from a table.
    await oracle.run(`CREATE OR REPLACE TABLE indexed AS FROM '${path}'`);
    const term = () => {
      const column = random(4);
      const constant = () => `'${Object.values(VALUES)[column](pick(500, random(1000), random(1000)))}'`;
      const tests = [
        `= ${constant()}`,
        `IN (${constant()}, ${constant()})`,
        `${pick("<", "<=", ">", ">=", "!=")} ${constant()}`,
      ];
      return `c${column} ${pick(...tests, ...tests, "IS NULL", "IS NOT NULL", ":: VARCHAR LIKE '%77%'")}`;
    };
    for (let query = 0; query < 8; query++) {
      const filter = pick(term(), `${term()} AND ${term()}`, `(${term()} OR ${term()}) AND ${term()}`);
      const sql = `SELECT count(*), sum(c0), sum(c1), count(c2), max(c2) + 0, min(c3), sum(c0 * length(c3)) FROM $ WHERE ${filter}`;
      await expectSameHoweverSkipped(db, sql.replace("$", `'${path}'`), { truth: sql.replace("$", "indexed") });
    }
  });
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sourceOf } from "../../src/io/source.ts";
import { typeName } from "../../src/types/sql-type.ts";
import { expectedFields, expectedText, newReader, oracle, scanText, startScan } from "./scan.ts";
import { expectAsDuckDb, failure, layoutsOf, readAll } from "./checks.ts";
import { randomTable, scratchFiles } from "./scratch.ts";
import {
  byteArrays,
  codesPage,
  CONVERTED,
  dataPage,
  dictionaryPage,
  ENCODINGS,
  littleEndian,
  packed,
  parquetFile,
  TEXT,
  TYPES,
} from "./writer.ts";
import { expectSame, openX128 } from "../support.ts";

const { copy, save } = scratchFiles();

describe("files that DuckDB writes", () => {
  const WRITERS = [
    "COMPRESSION snappy",
    "COMPRESSION zstd, ROW_GROUP_SIZE 2048",
    "COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, DATA_PAGE_SIZE_LIMIT 3000",
    "COMPRESSION gzip, PARQUET_VERSION v2",
    "COMPRESSION snappy, PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0, DATA_PAGE_SIZE_LIMIT 5000",
    "COMPRESSION snappy, DICTIONARY_SIZE_LIMIT 100000, DATA_PAGE_SIZE_LIMIT 5000",
  ];
  const TABLES = [
    { rows: 1 },
    { rows: 4999 },
    { rows: 4999, nullPercent: 30 },
    { rows: 6001, values: 300, nullPercent: 2 },
    { rows: 3000, values: 9 },
    { rows: 100, nullPercent: 100 },
  ];

  test.each(WRITERS)("with %s", async (options) => {
    for (const [seed, table] of TABLES.entries()) {
      await expectAsDuckDb(await copy(randomTable({ seed, ...table }), options), { morselRows: 1000, lanes: 2 });
    }
  });

  test("with timestamps as INT96", async () => {
    const query = `SELECT micros FROM (${randomTable({ seed: 1, rows: 500, nullPercent: 10 })})`;
    await expectAsDuckDb(await copy(query, "WRITE_TIMESTAMP_AS_INT96 true"));
  });

  test.each(["snappy", "lz4"])("with repeats of every period and length for %s", async (codec) => {
    const repeats = "SELECT repeat(md5(i::VARCHAR)[:i % 33], (i // 33)::INTEGER) FROM range(3300) t(i)";
    await expectAsDuckDb(await copy(repeats, `COMPRESSION ${codec}`));
  });

  test.each([true, false])("from bytes and from a Blob, with shared memory %s", async (shared) => {
    const path = await copy(randomTable({ seed: 2, rows: 5000, nullPercent: 5 }), "ROW_GROUP_SIZE 2048");
    for (const input of [readFileSync(path), new Blob([readFileSync(path)])]) {
      await expectAsDuckDb(path, { input, reader: newReader({ shared }), morselRows: 700, lanes: 3 });
    }
  });

  test("get narrow layouts from their statistics", async () => {
    const query = `SELECT based, few, word, text, wide_but_small FROM (${randomTable({ seed: 3, rows: 5000 })})`;
    const relation = await newReader().open(await copy(query));
    expect(layoutsOf(relation)).toMatchObject([
      { kind: "exact", stored: "u8", base: 9000000000000n, nullable: false },
      { kind: "exact", stored: "i8", base: 0n, range: { min: 0n, max: 10n } },
      { kind: "dictionary", stored: "u8", nullable: false },
      { kind: "text" },
      { kind: "exact", stored: "i16" },
    ]);
    expect(relation.summary(1)).toEqual({ min: 0n, max: 10n, hasNulls: false, hasValues: true, distinct: 11 });
  });

  test("keep their flat columns usable beside those that cannot be read", async () => {
    const path = await copy(`SELECT [1] AS l, {'name': 1, 'b c': [MAP {1: 'x'}]} AS s, 1::VARIANT AS u, 7 AS n`);
    const { heap, open } = newReader();
    const relation = await open(path);
    expect(relation.fields.map(({ name, type }) => ({ name, type: typeName(type) }))).toEqual(
      await expectedFields(path),
    );
    expect(await scanText(heap, relation, { columns: [3] })).toEqual([["7"]]);
    await expect(scanText(heap, relation, { columns: [2] })).rejects.toMatchObject(
      failure("unsupported", /VARIANT column "u"/),
    );
  });
});

describe("a large row group", () => {
  const query = `SELECT i, i % 7 AS few, CASE WHEN i % 5 > 0 THEN 'row number ' || i END AS text,
    'word ' || hash(i) % 999 AS word FROM range(600000) t(i)`;

  test.each(["DATA_PAGE_SIZE_LIMIT 100000", "DATA_PAGE_SIZE_LIMIT 5000000"])("is shared out with %s", async (pages) => {
    const path = await copy(query, `ROW_GROUP_SIZE 1000000, ${pages}`);
    const reader = newReader();
    const scan = startScan(await reader.open(path));
    scan.close();
    expect(scan.source.morselCount).toBeGreaterThanOrEqual(16);
    await expectAsDuckDb(path, { reader, input: new Blob([readFileSync(path)]), lanes: 4, useCache: false });
    expect(reader.heap.cachedBytes).toBe(0);
  });

  test("is read in less memory than it takes decoded", async () => {
    const path = await copy(query, "ROW_GROUP_SIZE 1000000, DATA_PAGE_SIZE_LIMIT 100000");
    await expectAsDuckDb(path, { reader: newReader({ limit: 16 * 2 ** 20 }) });
  });
});

describe("other writers' forms", () => {
  test.each([1, 2])("codes of every width, in v%i pages", async (version) => {
    const entries = Array.from({ length: 70_000 }, (_, i) => 7 * i);
    const pages = Array.from({ length: 33 }, (_, bits) => {
      const levels = Array.from({ length: 60 }, (_, i) => Number(i % 5 !== bits % 7));
      const limit = Math.min(2 ** bits, entries.length);
      const codes = levels.filter(Boolean).map((_, i) => (limit - 1 + i * 40503) % limit);
      return codesPage(levels, bits, codes, version);
    });
    const dictionary = dictionaryPage(entries.length, littleEndian(4, ...entries));
    await expectAsDuckDb(save(parquetFile([{ type: TYPES.INT32, pages: [dictionary, ...pages] }])));
  });

  test("a dictionary that gives way to PLAIN pages, RLE booleans and strings of a fixed width", async () => {
    const pages = [
      dictionaryPage(2, byteArrays("a", "a much longer one")),
      codesPage(2, 1, [1, 0]),
      dataPage(1, byteArrays("c")),
    ];
    const flags = dataPage([1, 0, 1], byteArrays(packed(1, [1, 0])), { encoding: ENCODINGS.RLE, version: 2 });
    const fixed = { type: TYPES.FIXED, element: { 2: 14, 6: CONVERTED.UTF8 } };
    const file = parquetFile([
      { ...TEXT, required: true, pages },
      { type: TYPES.BOOLEAN, pages: [flags] },
      { ...fixed, pages: [dataPage([1, 1, 0], Buffer.from("fourteen bytesnoch größer!"))] },
    ]);
    await expectAsDuckDb(save(file));
  });

  test("decimals of every length", async () => {
    const values = Array.from({ length: 20 }, (_, i) => i + 1).flatMap((length) => {
      const value = 2n ** BigInt(8 * Math.min(length, 15) - 1);
      return [value - 1n, -value, -1n].map((integer) => littleEndian(length, integer).reverse());
    });
    const element = { 6: CONVERTED.DECIMAL, 7: 3, 8: 38 };
    const pages = [dataPage(values.length, byteArrays(...values))];
    await expectAsDuckDb(save(parquetFile([{ type: TYPES.BYTE_ARRAY, required: true, element, pages }])));
  });

  test("decimals with more digits than their type", async () => {
    const element = { 6: CONVERTED.DECIMAL, 7: 1, 8: 3 };
    const path = save(
      parquetFile([{ type: TYPES.INT32, element, pages: [dataPage([1, 1], littleEndian(4, 12345, -1))] }]),
    );
    expect(await readAll(path)).toEqual([await expectedText(path, 0)]);
  });

  test("zoned nanoseconds", async () => {
    const element = { 10: { 8: { 1: true, 2: { 3: {} } } } };
    const path = save(parquetFile([{ type: TYPES.INT64, element, pages: [dataPage([1], littleEndian(8, 1999))] }]));
    await expectAsDuckDb(path);
  });

  test("names that are empty or clash", async () => {
    const column = (name) => ({ type: TYPES.INT32, element: { 4: name }, pages: [dataPage([1], littleEndian(4, 1))] });
    await expectAsDuckDb(save(parquetFile(["a", "", "A", "a_1", "", "a"].map(column))));
  });
});

describe("statistics", () => {
  const numbers = (statistics, levels = [1, 1, 1]) => ({
    type: TYPES.INT32,
    statistics,
    pages: [dataPage(levels, littleEndian(4, 1, 1000, 3))],
  });
  const bounds = (min, max) => ({ 3: 0n, 5: littleEndian(4, max), 6: littleEndian(4, min) });
  const words = Array.from({ length: 300 }, (_, i) => `w${i}`);
  const coded = { ...TEXT, required: true, encodings: [ENCODINGS.RLE_DICTIONARY], statistics: { 4: 1n } };
  const dictionary = (entries) => dictionaryPage(entries.length, byteArrays(...entries));

  test.each([
    ["the maximum", numbers(bounds(1, 999)), ["1", "1000", "3"]],
    ["the minimum", numbers(bounds(2, 1000)), ["1", "1000", "3"]],
    ["NULLs", numbers(bounds(1, 1000), [1, 0, 1]), ["1", null, "1000"]],
    ["the dictionary's size", { ...coded, pages: [dictionary(words), codesPage(300, 9, [...words.keys()])] }, words],
    [
      "the encodings",
      { ...coded, pages: [dictionary(["a"]), codesPage(3, 1, [0, 0, 0]), dataPage(1, byteArrays("b"))] },
      ["a", "a", "a", "b"],
    ],
  ])("that lie about %s cost one more run", async (_, column, expected) => {
    const { heap, open, idleBytes } = newReader();
    const relation = await open(parquetFile([column]));
    await expect(scanText(heap, relation)).rejects.toMatchObject({ code: "stale-plan" });
    expect(await scanText(heap, relation)).toEqual([expected]);
    expect(relation.summary(0)).toEqual({});
    expect(heap.usedBytes).toBe(idleBytes);
  });

  test("stay distrusted when the footer is read again", async () => {
    const { heap, files, reopen } = newReader();
    const source = await sourceOf(parquetFile([numbers(bounds(1, 3))]), "f");
    await expect(scanText(heap, await reopen(source))).rejects.toMatchObject({ code: "stale-plan" });
    files.forget("f");
    expect(await scanText(heap, await reopen(source))).toEqual([["1", "1000", "3"]]);
  });

  test("that lie in many columns cost two more runs", async () => {
    const { heap, open } = newReader();
    const relation = await open(parquetFile(Array(5).fill(numbers(bounds(1, 3)))));
    for (let run = 0; run < 2; run++)
      await expect(scanText(heap, relation)).rejects.toMatchObject({ code: "stale-plan" });
    expect(await scanText(heap, relation)).toEqual(Array(5).fill(["1", "1000", "3"]));
  });

  const doubles = (...values) => Buffer.from(Float64Array.from(values).buffer);
  const older = { 1: littleEndian(4, 9), 2: littleEndian(4, 1) };
  const decimal = { type: TYPES.FIXED, element: { 2: 2, 6: CONVERTED.DECIMAL, 7: 0, 8: 4 } };
  const decimalBounds = { 5: Buffer.from([0, 200]), 6: Buffer.from([255, 0]) };

  test.each([
    ["older signed bounds", { type: TYPES.INT32 }, older, {}, [1n, 9n]],
    ["older unsigned bounds", { type: TYPES.INT32, element: { 6: CONVERTED.UINT_32 } }, older, {}, []],
    ["older text bounds", TEXT, { 1: "é", 2: "a" }, {}, []],
    ["unsigned bounds", { type: TYPES.INT32, element: { 6: CONVERTED.UINT_32 } }, bounds(1, -1), {}, [1n, 4294967295n]],
    ["crossed bounds", { type: TYPES.INT32 }, bounds(9, 1), {}, []],
    ["bounds in an unknown order", { type: TYPES.INT32 }, bounds(1, 9), { 7: [{ 9: {} }] }, []],
    ["decimal bounds", decimal, decimalBounds, {}, [-256n, 200n]],
    ["early Arrow's decimal bounds", decimal, decimalBounds, { 6: "parquet-cpp version 1.5.1-SNAPSHOT" }, []],
    ["floats that may hide NaN", { type: TYPES.DOUBLE }, { 5: doubles(2), 6: doubles(1) }, {}, [1]],
    ["floats without NaN", { type: TYPES.DOUBLE }, { 5: doubles(2), 6: doubles(1), 9: 0n }, {}, [1, 2]],
    ["a NaN bound", { type: TYPES.DOUBLE }, { 5: doubles(NaN), 6: doubles(1) }, {}, []],
    ["a bound cut inside a character", TEXT, { 5: Buffer.from("zé").subarray(0, 2), 6: "a" }, {}, ["a"]],
  ])("give only what is certain of %s", async (_, column, statistics, footer, [min, max]) => {
    const relation = await newReader().open(
      parquetFile([{ ...column, statistics, pages: [dataPage([1], [])] }], footer),
    );
    expect([relation.summary(0).min, relation.summary(0).max]).toEqual([min, max]);
  });

  test("skip the row groups that cannot match", async () => {
    const { heap, open } = newReader();
    const relation = await open(await copy("SELECT i, 'r' || i FROM range(10240) t(i)", "ROW_GROUP_SIZE 2048"));
    const mayMatch = (summaryOf) => summaryOf(0).min <= 5000n && summaryOf(0).max >= 4000n;
    const [texts] = await scanText(heap, relation, { columns: [1], mayMatch });
    expect(texts).toEqual(Array.from({ length: 4096 }, (_, i) => `r${2048 + i}`));
  });
});

describe("through a database", async () => {
  const db = await openX128({ threads: 3 });

  test.each([true, false])("workers share a large row group, with column_cache %s", async (column_cache) => {
    const query =
      "SELECT i, i % 7 AS k, nullif('row number ' || i % 90001, 'row number 5') AS s FROM range(900000) t(i)";
    const path = await copy(query, "ROW_GROUP_SIZE 1000000, DATA_PAGE_SIZE_LIMIT 3000000");
    const sql = `SELECT k, sum(i), count(s), min(s), max(s) FROM '${path}' GROUP BY k`;
    for (let run = 0; run < 3; run++) await expectSame(db, oracle, sql, { settings: { column_cache } });
  });

  test("every type arrives", async () => {
    const path = await copy(randomTable({ seed: 5, rows: 5000, values: 400, nullPercent: 10 }), "ROW_GROUP_SIZE 2048");
    await expectSame(db, oracle, `FROM '${path}'`, { ordered: true });
  });

  test("lying statistics change no answer", async () => {
    const statistics = { 3: 0n, 5: littleEndian(4, 3), 6: littleEndian(4, 1) };
    const column = { type: TYPES.INT32, statistics, pages: [dataPage([1, 0, 1], littleEndian(4, 1, 1000))] };
    const { rows } = await db.queryText(`SELECT sum(c0), count(c1) FROM '${save(parquetFile([column, column]))}'`);
    expect(rows).toEqual([["1001", "2"]]);
  });

  test("a damaged row group is not read when a filter rules it out", async () => {
    const bytes = readFileSync(await copy("SELECT i FROM range(8192) t(i)", "ROW_GROUP_SIZE 2048"));
    const path = save(bytes.fill(0xff, 4, 40));
    expect((await db.queryText(`SELECT count(*), min(i) FROM '${path}' WHERE i >= 2048`)).rows).toEqual([
      ["6144", "2048"],
    ]);
    await expect(db.queryText(`SELECT min(i) FROM '${path}' WHERE i >= 2047`)).rejects.toMatchObject({
      code: "invalid-file",
    });
  });

  test("skipping changes no answer", async () => {
    const query = `SELECT (i * 1000000)::UINTEGER AS u, (i - 2000) * 0.001::DECIMAL(25,3) AS d, chr(i::INTEGER * 30 + 70000) AS s,
      CASE WHEN i = 9 THEN 'nan' ELSE i::DOUBLE END AS f, CASE WHEN i >= 2048 THEN i END AS n FROM range(4200) t(i)`;
    const path = await copy(query, "ROW_GROUP_SIZE 2048");
    const filters = [
      "u > 3000000000",
      "u <= 2048000000",
      "d < -1",
      "d = 0.047",
      "s > chr(65535)",
      "s < chr(131470)",
      "f > 3000",
      "n IS NULL",
      "n < 2049",
    ];
    for (const filter of filters) await expectSame(db, oracle, `SELECT count(*) FROM '${path}' WHERE ${filter}`);
  });
});

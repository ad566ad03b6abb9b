import { expect, test } from "vitest";
import { bucketHash } from "../../src/formats/iceberg/bucket.ts";
import { parseValue } from "../../src/types/text/parse.ts";
import * as types from "../../src/types/sql-type.ts";
import { icebergSetup } from "./support.ts";
import { single, struct } from "./writer.ts";

const { create, expectRows, readsOf } = await icebergSetup();

test.each([
  ["34", types.INTEGER, 2017239379],
  ["14.20", types.decimal(9, 2), -500754589],
  ["2017-11-16", types.DATE, -653330422],
  ["22:31:08", types.TIME, -662762989],
  ["2017-11-16 22:31:08", types.TIMESTAMP, -2047944441],
  ["2017-11-16 22:31:08.000000999", types.TIMESTAMP_NS, -2047944441],
  ["iceberg", types.VARCHAR, 1210000089],
  ["f79c3e09-677c-4bbd-a479-3f349cb785e7", types.UUID, 1488055340],
  ["\\x00\\x01\\x02\\x03", types.BLOB, -188683207],
])("%s hashes as the specification says", (text, type, hash) => {
  expect(bucketHash(parseValue(text, type), type)).toBe(hash);
});

const SQL_TYPES = { long: "BIGINT", string: "VARCHAR" };

/** A table of one column, with a manifest for each file. A file is its values and what its entry says of them. */
async function expectPruning(type, transform, files, filesRead) {
  const table = create({ x: [1, type] });
  if (transform) table.specs.push([[1, transform]]);
  const queries = files.map(([values]) => `SELECT unnest([${values}])::${SQL_TYPES[type] ?? type} AS x`);
  const lists = [];
  for (const [i, [, facts]] of files.entries())
    lists.push([await table.data(queries[i], "{x: 1}", transform ? { partition: [facts] } : facts)]);
  table.commit(...lists);
  for (const [where, count] of Object.entries(filesRead)) {
    await expectRows(table.scan(), queries.join(" UNION ALL "), `FROM t WHERE ${where}`);
    const [manifests, dataFiles] = await readsOf(`FROM ${table.scan()} WHERE ${where}`);
    expect(dataFiles, where).toBe(count);
    if (transform && !files.some(([, value]) => value === null)) expect(manifests, where).toBe(count);
  }
}

test("by identity", async () => {
  await expectPruning(
    "string",
    "identity",
    [
      ["'ab'", "ab"],
      ["'cd'", "cd"],
    ],
    { "x = 'ab'": 1, "x LIKE '%d'": 1, "x IS NULL": 0 },
  );
  await expectPruning(
    "long",
    "identity",
    [
      ["1", 1n],
      ["NULL", null],
    ],
    { "x IS NULL": 1, "x <> 1": 0 },
  );
});

test("by bucket", () =>
  expectPruning(
    "long",
    "bucket[16]",
    [
      ["34", 2017239379 % 16],
      ["1", 4],
      ["5", 7],
    ],
    {
      "x = 34": 1,
      "x IN (1, 34)": 2,
      "x > 2": 3,
    },
  ));

test("by truncation", async () => {
  await expectPruning(
    "long",
    "truncate[10]",
    [
      ["-10, -1", -10n],
      ["0, 9", 0n],
    ],
    { "x = -1": 1, "x >= 9": 1, "x > 9": 0 },
  );
  await expectPruning(
    "int",
    "truncate[10]",
    [
      ["-2147483648", 2147483646],
      ["5", 0],
    ],
    { "x < 0": 1 },
  );
  await expectPruning(
    "string",
    "truncate[2]",
    [
      ["'ab', 'ab😀'", "ab"],
      ["'acz'", "ac"],
    ],
    { "x = 'ab😀'": 1, "x >= 'ac'": 1, "x < 'ab'": 0 },
  );
});

test("by time", async () => {
  const [last, first] = ["'2019-12-31 23:59:59.999999'", "'2020-01-01 00:00:00'"];
  for (const [transform, period] of Object.entries({ year: 50, month: 600, day: 18262, hour: 438288 }))
    await expectPruning(
      "timestamp",
      transform,
      [
        [last, period - 1],
        [first, period],
      ],
      { [`x >= ${last}`]: 2, [`x > ${last}`]: 1, [`x < ${first}`]: 1 },
    );
  // The second file is in the month that early writers gave it.
  await expectPruning(
    "date",
    "month",
    [
      ["'1969-11-30'", -2],
      ["'1969-11-30'", -1],
      ["'1970-02-28'", 1],
    ],
    { "x = '1969-11-30'": 2, "x >= '1970-02-28'": 1 },
  );
});

test("not by a transform that says nothing", async () => {
  await expectPruning(
    "long",
    "void",
    [
      ["1", null],
      ["2", null],
    ],
    { "x = 1": 2 },
  );
  await expectPruning(
    "long",
    "zigzag",
    [
      ["1", 5],
      ["2", 6],
    ],
    { "x = 1": 2 },
  );
});

test("by a file's bounds and counts", async () => {
  const bounds = (lower, upper, nulls = 0) => ({
    lower: { 1: single(lower) },
    upper: { 1: single(upper) },
    nulls: { 1: nulls },
  });
  const longs = [
    ["-5, 5", bounds(-5, 5)],
    ["9007199254740993, NULL", bounds(2n ** 53n + 1n, 2n ** 53n + 1n, 1)],
    ["NULL", { nulls: { 1: 1 } }],
    ["7", {}],
  ];
  await expectPruning("long", "", longs, { "x < 0": 2, "x = 9007199254740992": 1, "x IS NULL": 3 });
  await expectPruning("string", "", [["'abc', 'abz'", bounds("ab", "ac")]], { "x = 'abz'": 1, "x > 'ac'": 0 });
  const one = bounds(...[1, 1].map((value) => Buffer.from(Float64Array.of(value).buffer)));
  await expectPruning(
    "double",
    "",
    [
      ["'1', 'NaN'", one],
      ["1", { ...one, nans: { 1: 0 } }],
    ],
    { "x > 2": 1, "x < 1": 0 },
  );
});

test("each file by its own spec, and by a field of a struct", async () => {
  const table = create({ s: [1, struct({ x: [2, "int"] })] });
  table.specs.push([[2, "truncate[10]"]], [[2, "identity"]]);
  const data = (x, specId, partition) =>
    table.data(`SELECT {x: ${x}} AS s`, "{s: {__duckdb_field_id: 1, x: 2}}", { specId, partition });
  table.commit([await data(11, 0, [])], [await data(11, 1, [10]), await data(21, 1, [20])], [await data(12, 2, [12])]);
  await expectRows(table.scan(), "SELECT {x: unnest([11, 11, 21, 12])} AS s", "FROM t WHERE s.x = 11");
  expect(await readsOf(`FROM ${table.scan()} WHERE s.x = 11`)).toEqual([2, 2, 0]);
});

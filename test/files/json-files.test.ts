import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { SWITCHES } from "../support.ts";
import { textFiles } from "./text-files.ts";

const { db, oracle, newPath, write, read, expectAsDuckDB } = await textFiles("json");

const RECORDS = [
  { id: 1, name: 'é"\n', day: "2024-01-31", tags: [1, null], spot: { x: 1.5 } },
  { name: "a long string that is not inline", id: 2, tags: [], spot: { y: [{ z: true }] } },
  { id: 3, spot: null },
];
const CLEAN = RECORDS.map((record) => `${JSON.stringify(record)}\n`).join("");

test.each([
  [CLEAN],
  ['[{"a":1,"c":[],"d":{},"e":null,"f":1,"g":18446744073709551615},{"a":1.5,"f":"x"}]'],
  ['{"h":"2020-01-01T10:00:00Z","i":"12","j":"10:00:00","k":"550e8400-e29b-41d4-a716-446655440000"}'],
  ['{"a":"2020-01-01 10:00:00","b":"2020-01-01"}\n{"a":null,"b":"soon"}'],
  ['{"\\u00e9 and a long key":1}\n{"é and a long key":2}'],
  ["1\n2\n"],
  ["[1,2]\n[3]\n"],
  ['[1, {"a": 2}]'],
  ['{"a":1}\nnull\n'],
  ['{"a":1}\n2\n'],
  ["{}\n{}"],
  [""],
  [" [ ] "],
  [JSON.stringify({ m: Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`k${i}`, i])) })],
  [CLEAN, "records = false"],
  [CLEAN, "maximum_depth = 1"],
  [CLEAN, "columns = {id: 'VARCHAR', spot: 'STRUCT(x DECIMAL(3,1))', other: 'INT'}"],
  ["[1,2]", "format = 'unstructured'"],
  ['{"a":"31.01.2024","b":"31.01.2024 10:30"}', "dateformat = '%d.%m.%Y', timestampformat = '%d.%m.%Y %H:%M'"],
  ['{"a":"x"}\n{"a":2}', "columns = {a: 'INT'}, ignore_errors = true"],
])("reads %j as DuckDB does, with %s", (content, options) => expectAsDuckDB(write(content), options));

test.each([
  ["an array", JSON.stringify(RECORDS)],
  ["an indented array", JSON.stringify(RECORDS, null, 2)],
  ["indented values", RECORDS.map((record) => JSON.stringify(record, null, 2)).join("\n")],
  ["values on one line", CLEAN.replaceAll("\n", "")],
  ["a byte order mark, CRLF and blank lines", `\uFEFF${CLEAN.replaceAll("\n", "\r\n\r\n")}`],
  ["another spelling of dates", CLEAN.replace("2024-01-31", "1/31/2024")],
  ["gzip", gzipSync(CLEAN)],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "encoding = 'utf-16'"],
  ["bad lines", CLEAN.replace("\n", '\n{"id": 9\noops\n'), "ignore_errors = true"],
])("%s gives the rows of a clean file", async (_, content, options) =>
  expect(await read(content, options)).toEqual(await read(CLEAN)),
);

test.each([
  ['{"a":1}\n{"a":}\n', /Line 2 .*not valid JSON/],
  ['[{"a":1},\n{"a":2}', /Line 2 .*closing bracket/],
  ['[{"a":1},', /closing bracket/],
  ['[{"a":1}\n{"a":2}]', /Line 1 .*not valid JSON/],
  ["[1] 2", /more after the array/],
  ['{"a":1,"a":2}', /key twice/],
  [Buffer.from('{"a":1}\n{"a":"ä"}', "latin1"), /Line 2 .*UTF-8.*encoding/],
  ['{"a":1}\n{"a":"x","b":1}', /Line 2 .*'"x"' in the INTEGER column "a"/, "columns = {a: 'INT'}"],
  [`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`, /nested too deeply/],
])("says what is wrong with file %#", (content, message, options) =>
  expect(read(content, options)).rejects.toThrow(message),
);

test.each([false, true])("a file of many slices keeps its order, as an array: %s", async (isArray) => {
  const path = newPath();
  await oracle.run(`COPY (SELECT i, CASE WHEN i % 3 > 0 THEN [{i: i}, {i: NULL}] END AS list,
    CASE WHEN i = 9000 THEN repeat('x', 1500000) WHEN i % 5 > 0 THEN repeat('},{"i"', i % 7) END AS memo
    FROM range(30000) t(i)) TO '${path}' (ARRAY ${isArray})`);
  await expectAsDuckDB(path, undefined, [{}, { threads: 1 }]);
  const sql = `SELECT sum(i), sum(list[1].i), count(memo) FROM '${path}'`;
  const expected = await oracle.queryText(sql);
  for (const settings of SWITCHES) expect(await db.queryText(sql, { settings })).toEqual(expected);
});

test("very many lines that are never closed are left out", async () =>
  expect((await read(`${"{\n".repeat(400000)}{"a":1}\n`, "ignore_errors = true")).rows).toEqual([["1"]]));

test("files that are read together unite their keys", async () => {
  const paths = ["", ...RECORDS.map((record) => JSON.stringify(record))].map((content) => `'${write(content)}'`);
  const sql = (source) => `SELECT * EXCLUDE (tags) FROM read_json(${source})`;
  expect(await db.queryText(sql(`[${paths}]`))).toEqual(await db.queryText(sql(`'${write(CLEAN)}'`)));
});

describe("what only a late record has", () => {
  const usual = '{"id":0,"n":1,"none":null,"spot":{"x":1}}\n'.repeat(60000);
  test.each([
    ['"rare":"a"', "COLUMNS(*)", ["1", null, null, null, "a"]],
    ['"rare":"a"', "rare", ["a"]],
    ['"n":1.5', "n", ["1.5"]],
    ['"n":"x"', "n", ['"x"']],
    ['"none":7', "none + 1", ["8"]],
    ['"spot":{"y":2}', "spot", ["{'x': NULL, 'y': 2}"]],
    ['"spot":{"y":2}', "spot.y", ["2"]],
  ])("%s is found by SELECT %s", async (member, list, row) => {
    const path = write(`${usual}{"id":1,${member}}`);
    expect((await db.queryText(`SELECT ${list} FROM read_ndjson('${path}') WHERE id = 1`)).rows).toEqual([row]);
  });
});

test("timestamps may have another spelling too", async () =>
  expect(await read('{"at": "1/31/2024 2:05 PM"}')).toEqual(await read('{"at": "2024-01-31T14:05:00"}')));

test("records of one file may have their keys in any order, with gaps, spaces and escapes", async () => {
  const odd = [
    '{"b":"x","a":1}',
    '{ "a" : 2 , "c" : [ 3 ] }',
    '{"c":[],}',
    "{}",
    '{"\\u0061":4,"b":"}"}',
    '{"a":5,"b":null}',
  ];
  const records = [...Array(600).fill('{"a":0,"b":"w","c":[1]}'), ...odd, '{"a":0.5}'];
  for (const content of [records.join("\n"), `[${records.join(" ,\n")}]`]) await expectAsDuckDB(write(content));
  await expect(read(`${records.join("\n")}\n{"a":1,"b":"w","a":2}`)).rejects.toThrow(/Line 608 .*a key twice/);
});

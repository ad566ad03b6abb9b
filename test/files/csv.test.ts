import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { SWITCHES } from "../support.ts";
import { textFiles } from "./text-files.ts";

const { db, oracle, newPath, write, read, expectAsDuckDB } = await textFiles("csv");

const CLEAN = 'id,name,price,day\n1,"Käse, alt",1234.5,2024-01-31\n2,"a ""b""\nc",-0.25,2024-02-01\n3,,,\n';

test.each([
  ['a,b,c,d,e,f\n1,"",true,12:30:00,2020-01-01T10:00:00Z, 5\n2,x,no,01:00:00,2020-01-01 10:00:00+02,6 \n'],
  ["a,b\nx,y"],
  ["1,2\n3,4.5\n"],
  ["a\n1\n\n2\n"],
  ["a,b\n"],
  [""],
  [",a, b ,a\n1,2,3,4\n"],
  ["1,2,3,4,5,6,7,8,9,10,11\n"],
  ["a,b,c\n99999999999999999999,007,1e3\n1,2,nan\n"],
  ['a,b\n1,5" x\n2, "y" \n3,"z" \n'],
  ["a,b,c\n1,2,3,\n4,5,6,\n"],
  ["a,b\n1,x\n,\n"],
  ["a|b\n1|'x|y'\n2|'z'\n"],
  ['a,b\n1,"x\\"y"\n2,"\\\\"\n'],
  ["a,b\n2020-01-01 10:00,13/01/2020\n2020-01-01,01/02/2020\n"],
  ["a,b\n1,NA\n-,2\n", "nullstr = ['NA', '-']"],
  ['a,b\n"",\n', "allow_quoted_nulls = false"],
  ["a,b\n,\nx,y\n", "force_not_null = ['a']"],
  ["a,b\n1,2\n", "header = false"],
  ["1,2\n3,4\n", "header = true"],
  ["x\ny\na,b\n1,2\n", "skip = 2"],
  ["a::b\n1::x:y\n", "delim = '::'"],
  ["a§b\n1§¢\n", "sep = '§'"],
  ['a\tb\n1\t"x\n', "delim = '\\t', quote = ''"],
  ["# top\na,b\n1,x# rest\n#2,y\n3,z\n", "comment = '#'"],
  ["a,b\n1,2\n", "all_varchar = true"],
  ["a,b\n1,2\n", "names = ['x']"],
  ['a,b,c\n1.25,"[1, 2]",1 day\n', "types = {a: 'DECIMAL(4,1)', b: 'INT[]', c: 'INTERVAL'}"],
  ["a,b\n1,2\n", "types = ['TINYINT']"],
  ["1,2\n", "columns = {x: 'INT', y: 'TEXT'}"],
  ["x,y\n1,2\n", "columns = {x: 'INT', y: 'TEXT'}, header = true, auto_detect = false"],
  ["a,b,c\n1,2,3\n4\n5,6\n", "null_padding = true"],
  ["a,b\n1,2\n3\nx,4\n5,6,7\n8,9\n", "ignore_errors = true, types = {a: 'INT'}"],
  ["a;b\n1,5;2,25\n", "sep = ';', decimal_separator = ',', types = {b: 'DECIMAL(5,2)'}"],
  ["a,b\n01/02/2024,1.2.2024 10.30\n", "dateformat = '%m/%d/%Y', timestampformat = '%d.%m.%Y %H.%M'"],
])("reads %j as DuckDB does, with %s", (content, options) => expectAsDuckDB(write(content), options));

describe("a file as people save it gives the rows of a clean one", () => {
  const european = 'id;name;price;day\n1;Käse, alt;1.234,5;31.01.2024\n2;"a ""b""\nc";-0,25;01.02.2024\n3;;;\n';
  test.each([
    ["a byte order mark", `\uFEFF${CLEAN}`],
    ["CRLF", CLEAN.replace(/\n(?!c)/g, "\r\n")],
    ["CR", CLEAN.replace(/\n(?!c)/g, "\r")],
    ["semicolons and decimal commas", european],
    ["a line that names the delimiter", `sep=;\n${european}`],
    ["a title", `Prices, as of today\n\n${CLEAN}`],
    ["a padded title and empty rows", `Prices,,,\n,,,\n${CLEAN.replace("\n3", "\n,,,\n3")},,,\n`],
    ["blank lines", `\n${CLEAN.replace("\n3", "\n\n3")}\n\n`],
    ["empty rows at the end", `${CLEAN},,,\n,,,\n`],
    ["a line of spaces", CLEAN.replace("\n3", "\n  \n3")],
    ["a delimiter after each line", CLEAN.replace(/\n(?!c)/g, ",\n")],
    ["spaces in numbers, and a minus sign", european.replace("1.234", "1\u00A0234").replace("-", "−")],
    ["thousands", CLEAN.replace("1234.5", '"1,234.50"')],
    ["American dates", CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024")],
    ["named months", CLEAN.replace("2024-01-31", "31-Jan-24").replace("2024-02-01", "1-Feb-24")],
    [
      "Swiss numbers and Czech dates",
      CLEAN.replace("1234", "1’234").replace("2024-01-31", "31. 1. 2024").replace("2024-02-01", "1. 2. 2024"),
    ],
    ["Japanese dates", CLEAN.replace("2024-01-31", "2024年1月31日").replace("2024-02-01", "2024年2月1日")],
    ["an accountant's negatives", CLEAN.replace("-0.25", "(0.25)")],
    ["a minus after the number", european.replace("-0,25", "0,25-")],
    ["spaces in empty fields", CLEAN.replace("3,,,", "3,, ,  ")],
    ["gzip", gzipSync(CLEAN)],
    ["gzip in several members", Buffer.concat([gzipSync(CLEAN.slice(0, 30)), gzipSync(CLEAN.slice(30))])],
    ["Windows-1252", Buffer.from(CLEAN, "latin1"), "encoding = 'latin-1'"],
    ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "encoding = 'utf-16'"],
  ])("%s", async (_, content, options) => expect(await read(content, options)).toEqual(await read(CLEAN)));
});

test.each([
  ["a,b\n1,01/02/2024\n", /Line 2 .*'01\/02\/2024'.*dateformat = '%d\/%m\/%Y' or/],
  ["a;b\nx;1.234\n", /Line 2 .*decimal_separator/],
  ["a\tb\nx\t1,234\n", /Line 2 .*decimal_separator/],
  [Buffer.from("a,b\n1,2\n3,ä\n", "latin1"), /Line 3 .*UTF-8.*encoding/],
  ['a,b\n1,"x\ny"\n2\n3,4\n', /Line 4 .*1 field instead of 2/],
  ["a,b\n1,2\n3,4,5\n", /Line 3 .*3 fields instead of 2/],
  ['a,b\n1,2\n3,"x\n', /Line 3 .*never closed/],
  ['"a"x,b\n1,2\n', /Line 1 .*after a closing quote/],
  ["a,b\n1,2\n3,x\n", /Line 3 .*'x' in the INTEGER column "b"/, "types = {b: 'INT'}"],
  [gzipSync(CLEAN).subarray(0, 30), /not a whole gzip file/],
  [CLEAN, /names "z"/, "types = {z: 'INT'}"],
  [CLEAN, /store_rejects .* not supported/, "store_rejects = true"],
])("says what is wrong with %j", (content, message, options) =>
  expect(read(content, options)).rejects.toThrow(message),
);

test("reads a spreadsheet's own words and signs", async () => {
  const saved = Buffer.from("ok;n;sign;note\r\nWAHR;1\xa0200;\x80;(1)\r\nFALSCH;3;\x93;(2)\r\n", "latin1");
  expect(await read(saved, "encoding = 'windows-1252'")).toEqual(
    await read("ok,n,sign,note\ntrue,1200,€,(1)\nfalse,3,“,(2)\n"),
  );
  expect((await read('n\n"12,34,567.5"\n')).rows).toEqual([["1234567.5"]]);
});

test("short numbers, days and seconds are read as longer ones are", async () => {
  const path = newPath();
  await oracle.run(`COPY (SELECT (h % 10 ** (i % 11))::BIGINT * (i % 3 - 1) AS n,
    if(i % 2 = 0, '-', '') || h % (10 ** (i % 10))::BIGINT || if(i % 13 > 0, '.' || right(h::TEXT, i % 9 + 1), '') AS x,
    DATE '0990-01-01' + i::INT * 73 AS day, make_timestamp((h % 9000000000 - 4000000000)::BIGINT * 1000000) AS seen
    FROM (SELECT i, hash(i)::HUGEINT AS h FROM range(20000) t(i))) TO '${path}'`);
  await expectAsDuckDB(path, "types = ['BIGINT', 'DOUBLE', 'DATE', 'TIMESTAMP']");
  const mismatches =
    "a,b,c,d,e,f\n2024-01-31,2024-01-31,2024-01-31 10:00:00,1,1.5,1\n2023-02-29,2024-13-01,2024-01-31 10:61:00,01,1.5.,-\n";
  expect((await read(mismatches)).columns.map(({ type }) => type)).toEqual(Array(6).fill("VARCHAR"));
});

test("a first row of wider numbers is no header", async () =>
  expect((await read("1.5,x\n3,y\n")).rows).toEqual([
    ["1.5", "x"],
    ["3.0", "y"],
  ]));

test("files that are read together take the types of those that have values", async () => {
  const paths = ["a,b\n", "a,b\n1,\n", "a,b\n2.5,3\n"].map((content) => `'${write(content)}'`);
  expect(await db.queryText(`FROM read_csv([${paths}])`)).toEqual(await read("a,b\n1,\n2.5,3\n"));
});

test("a title may stand above years, or above no header", async () => {
  const years = await read("Report,,,\nland,2020,2021,2022\nx,1,2,3\n");
  expect(years.columns.map(({ name }) => name)).toEqual(["land", "2020", "2021", "2022"]);
  expect((await read("Report\n1,2,3\n4,5,6\n")).rows.flat().join("")).toBe("123456");
});

test("very many quotes amid a field are text", async () => {
  const field = `${" ".repeat(400000)}x${'"'.repeat(400000)}`;
  expect((await read(`a,b\n1,${field}\n`)).rows[0][1] === field).toBe(true);
});

test("a column in doubt is settled by another, and fails only the queries that use it", async () => {
  expect((await read("a,b\n01/02/2024,01/13/2024\n")).rows).toEqual([["2024-01-02", "2024-01-13"]]);
  expect((await read("a;b\n1.234;2,5\n")).rows).toEqual([["1234", "2.5"]]);
  expect((await db.queryText(`SELECT a FROM '${write("a,b\n1,01/02/2024\n")}'`)).rows).toEqual([["1"]]);
});

describe("a file of many slices", async () => {
  const path = newPath();
  await oracle.run(`COPY (SELECT i, CASE WHEN i % 3 > 0 THEN i / 7 END AS x, DATE '2000-01-01' + (i % 999)::INT AS day,
    CASE WHEN i = 9000 THEN repeat('1,2,2000-01-01,z' || chr(10), 90000)
      WHEN i % 5 > 0 THEN repeat('7,1.5,2000-01-01,"é"' || chr(10), i % 7) || i END AS memo
    FROM range(40000) t(i)) TO '${path}'`);

  test("keeps its order, with line breaks in quotes", () => expectAsDuckDB(path, undefined, [{}, { threads: 1 }]));

  test("gives the same under every switch, from a Blob and gzipped", async () => {
    const sql = (name) => `SELECT count(*), sum(i), max(x), min(day), sum(length(memo)) FROM '${name}' WHERE i % 2 = 0`;
    const expected = await oracle.queryText(sql(path));
    for (const settings of SWITCHES) expect(await db.queryText(sql(path), { settings })).toEqual(expected);
    await db.registerFile("packed.csv.gz", new Blob([gzipSync(readFileSync(path), { level: 1 })]));
    expect(await db.queryText(sql("packed.csv.gz"))).toEqual(expected);
  });
});

describe("a type that changes late", () => {
  const ending = (usual, last) => write(`pad,v\n${`${"x".repeat(20)},${usual}\n`.repeat(100000)}last,${last}\n`);

  test.each([
    ["3", "7.25", "DOUBLE"],
    ["3", "007", "VARCHAR"],
    ["1.5", "n/a", "VARCHAR"],
    ["true", "1", "VARCHAR"],
    ["2024-01-31", "2024-01-31 10:00:00", "TIMESTAMP"],
    ["2024-01-31 10:00:00", "2024-01-31 10:00:00+00", "TIMESTAMP WITH TIME ZONE"],
  ])("from %s to %s", async (usual, last, type) => {
    const result = await db.queryText(`SELECT v FROM '${ending(usual, last)}' WHERE pad = 'last'`);
    expect(result).toEqual({ columns: [{ name: "v", type }], rows: [[last]] });
  });

  test("is found when a query needs the wider type", async () =>
    expect((await db.queryText(`SELECT pad FROM '${ending(3, "A7")}' WHERE v LIKE 'A%'`)).rows).toEqual([["last"]]));

  test("is known before a stream gives rows", async () => {
    let sum = 0;
    for await (const batch of db.stream(`SELECT v FROM '${ending(3, 0.5)}'`))
      for (const v of batch.getChildAt(0)) sum += v;
    expect(sum).toBe(300000.5);
  });
});

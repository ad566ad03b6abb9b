import { expect, test } from "vitest";
import { tryParseValue } from "../src/types/parse.ts";
import { formatValue } from "../src/types/format.ts";
import { DATE, decimal, DOUBLE, INTEGER, INTERVAL, TIMESTAMP, typeName, UTINYINT } from "../src/types/sql-type.ts";
import { formatReader } from "../src/types/time-format.ts";
import { randomSource } from "./random-expressions.ts";
import { expectSame, openOracle, openX128 } from "./support.ts";

// Generated code reads or refuses most text itself. It must agree with the full parsers, which get the rest.
const [db, oracle] = [await openX128(), await openOracle()];
const { below, pick } = randomSource(1);
const PIECES = [
  ..."0015599..--+ \t_e/:x",
  "  ",
  "12",
  "0x1F",
  "inf",
  "NaN",
  "NA",
  "epoch",
  "-infinity",
  "é",
  "may",
  "May",
  "2024-02-03",
  "03/02/2024",
  "13/12/2024",
  "3 May 2024",
  "10:11",
  "2147483647",
  "499999999999999999",
  " days",
  " hour ",
];
const texts = [
  ...new Set(Array.from({ length: 20_000 }, () => Array.from({ length: below(5) }, () => pick(PIECES)).join(""))),
];
await db.queryText("CREATE TABLE t AS SELECT unnest(string_split($1, '|')) AS s", { params: [texts.join("|")] });

async function expectReads(call, type, read) {
  const { rows } = await db.queryText(`SELECT s, ${call} FROM t`);
  const expected = (text) => (read(text) === undefined ? null : formatValue(read(text), type));
  expect(rows.filter(([text, found]) => found !== expected(text))).toEqual([]);
  expect(rows.filter(([, found]) => found !== null).length).toBeGreaterThan(5);
}

test.each(
  [INTEGER, UTINYINT, decimal(9, 2), decimal(30, 1), DOUBLE, DATE, TIMESTAMP, INTERVAL].map((type) => [
    typeName(type),
    type,
  ]),
)("TRY_CAST to %s", (name, type) => expectReads(`TRY_CAST(s AS ${name})`, type, (text) => tryParseValue(text, type)));

test.each([
  [["%m/%d/%Y", "%d/%m/%Y", "%Y-%m-%d"]],
  [["%d %b %Y", "%Y"]],
  [["%Y-%m-%d %H:%M", "%j", "%H:%M"]],
  [["%d  %m", "%m"]],
])("try_strptime by %j", (formats) => {
  const readers = formats.map((format) => formatReader(format, TIMESTAMP));
  const read = (text) => readers.map((reader) => reader(text)).find((value) => value !== undefined);
  return expectReads(`try_strptime(s, [${formats.map((format) => `'${format}'`)}])`, TIMESTAMP, read);
});

test("digits past the scale are rounded as in DuckDB", () =>
  expectSame(
    db,
    oracle,
    `SELECT s, TRY_CAST(s AS SMALLINT) AS i, TRY_CAST(s AS DECIMAL(4, 2)) AS d
    FROM unnest([' 1.5 ', '-1.5', '2.49', '-0.004', '-0.005', '99.994', '99.995', '32767.4', '32767.5', 'n/a', '']) t(s)`,
  ));

import { expect, test } from "vitest";
import { tryParseValue } from "../../src/types/text/parse.ts";
import { formatValue } from "../../src/types/text/format.ts";
import {
  BOOLEAN,
  TIME,
  DATE,
  decimal,
  DOUBLE,
  INTEGER,
  INTERVAL,
  TIMESTAMP,
  typeName,
  UTINYINT,
} from "../../src/types/sql-type.ts";
import { formatReader } from "../../src/types/text/time-format.ts";
import { randomSource } from "../random/random-expressions.ts";
import { expectSame, openOracle, openX128 } from "../support.ts";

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
  "2024/2/3",
  " 7:08",
  "T23:59:59",
  ":6",
  " UTC",
  "Z",
  "+01",
  "Yes",
  "n",
  "TRUE",
  "3 MAY ",
  "1e",
  " DAY ",
  "0123456789abcdef",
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
  ...new Set(Array.from({ length: 60_000 }, () => Array.from({ length: below(5) }, () => pick(PIECES)).join(""))),
];
await db.queryText("CREATE TABLE t AS SELECT unnest(string_split($1, '|')) AS s", { params: [texts.join("|")] });

async function expectReads(call, type, read) {
  const { rows } = await db.queryText(`SELECT s, ${call} FROM t`);
  const expected = (text) => (read(text) === undefined ? null : formatValue(read(text), type));
  expect(rows.filter(([text, found]) => found !== expected(text))).toEqual([]);
  expect(rows.filter(([, found]) => found !== null).length).toBeGreaterThan(2);
}

test.each(
  [INTEGER, UTINYINT, decimal(9, 2), decimal(30, 1), DOUBLE, BOOLEAN, DATE, TIME, TIMESTAMP, INTERVAL].map((type) => [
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

test("the rarer forms that generated code reads mean what they do in DuckDB", () =>
  expectSame(
    db,
    oracle,
    `SELECT s, TRY_CAST(s AS TIMESTAMPTZ) AS z, TRY_CAST(s AS UUID) AS u, TRY_CAST(s AS DOUBLE) AS d
    FROM unnest(['2024/02/29 7:08', '2024/02-29', '2024-02-29 07:08:09.123456789 UTC', '2024-02-29T07:08:09Z', '2024-02-29 07:60',
      md5('a'), md5('a')[2:] || 'g', '+1.5', '-.5e1', '.', '1e.5']) t(s)`,
  ));

test("integers are written with every number of digits", () =>
  expectSame(
    db,
    oracle,
    `SELECT n::VARCHAR AS n, (-n)::VARCHAR AS m, (n::UBIGINT * 18)::VARCHAR AS u, to_days((n % 100000000)::INTEGER)::VARCHAR AS i
    FROM (SELECT (pow(10, p)::BIGINT + d) AS n FROM range(19) a(p), range(-1, 2) b(d) UNION ALL SELECT (hash(i) >> 5 + i % 59)::BIGINT FROM range(3000) t(i))`,
  ));

test.each([
  ["1", "7.25"],
  ["true", "y"],
  ["2024-02-03", "2024/02/03"],
  ["2024-02-03 10:11:12", "2024-02-03 10:11:12 UTC"],
  ["10:11:12", "3:1"],
])("a file's column of %s is not made to fit a late %s, as a cast would", async (usual, late) => {
  await db.registerFile("late.csv", new TextEncoder().encode(`x\n${`${usual}\n`.repeat(200_000)}${late}\n`));
  const { rows } = await db.queryText("SELECT x::VARCHAR FROM 'late.csv' OFFSET 200000");
  expect(rows).toEqual([[late.replace(" UTC", "+00")]]);
});

test.each([
  [["INTEGER", "DECIMAL(9, 2)", "DOUBLE"], "0b11 | 0b11|0x1f |1 |2e5.|2.5e1. |2e5.0|2e.|nan(1)|NaN(a_b) |nan(|nan(-)"],
  [["TIMESTAMP", "TIMESTAMPTZ", "DATE", "TIME"], "2024-12-30 | 2024-12-30|2024-12-30 10:00 |epoch |10:00 |10:00:00 "],
])("the ends of %s are read as in DuckDB", async (types, list) => {
  const casts = types.map((type, i) => `TRY_CAST(s AS ${type}) AS c${i}`);
  await expectSame(db, oracle, `SELECT s, ${casts} FROM unnest(string_split('${list}', '|')) v(s)`);
});

test("bytes are decoded, refused and written as in DuckDB", async () => {
  const pieces = "41 27 5C 7F 00 C3A9 E282AC F09F9880 80 C3 E282 C080 EDA080 F4908080 6162636465666768696A6B6C6D".split(
    " ",
  );
  const blobs = Array.from({ length: 900 }, () => Array.from({ length: below(5) }, () => pick(pieces)).join(""));
  const rows = `(SELECT unhex(unnest(string_split('${blobs}', ','))) AS bytes)`;
  await expectSame(db, oracle, `SELECT bytes, hex(try(decode(bytes))) AS decoded FROM ${rows}`);
});

test("text is cut into a list's elements as in DuckDB", async () => {
  const pieces = [",", ",", ", ", " ", "a", "NULL", "'b'", "'NULL'", `"c, ']"`, "''", "' d '", "'e\\'f'", "[1]", "'"];
  const lists = Array.from(
    { length: 2000 },
    () => `[${Array.from({ length: below(5) }, () => pick(pieces)).join("")}]`,
  );
  const rows = `(SELECT unnest(string_split('${lists.join("|").replaceAll("'", "''")}', '|')) AS s)`;
  await expectSame(db, oracle, `SELECT s, TRY_CAST(s AS VARCHAR[]) AS list FROM ${rows}`);
});

test("hexadecimal integers, long doubles and the names of UTC are read as in DuckDB", async () => {
  // The doubles past 2⁵³ are two apart, so these lie at a tie, or as near as their last digit.
  const nearTie = `(9007199254740992 + i // 4) || '.' || repeat('0', i % 23) || i % 2`;
  const casts = ["TINYINT", "BIGINT", "UBIGINT"].map(
    (type) => `TRY_CAST('0x' || md5(i::VARCHAR)[:i % 19] AS ${type}) AS "${type}"`,
  );
  const doubles = [nearTie, "'0.' || hash(i) || hash(-i) || ['', 'e-7', 'E+12', 'x'][i % 4 + 1]"].map(
    (text, n) => `TRY_CAST(${text} AS DOUBLE) AS d${n}`,
  );
  const zoned = "try_strptime('2024 ' || ['UTC', 'GMT', 'CET', 'GMT+1', 'UTCGMT'][i % 5 + 1], '%Y %Z') AS zoned";
  await expectSame(db, oracle, `SELECT i, ${casts}, ${doubles}, ${zoned} FROM range(3000) r(i)`);
});

test("an exponent moves an exact number's point as in the full parser", async () => {
  const text =
    "['', '-'][i % 2 + 1] || i * i * 7919 % 100003 || '.' || i % 97 || ['e', 'E-', 'e+'][i % 3 + 1] || i % 23";
  for (const type of [INTEGER, decimal(18, 3)]) {
    const { rows } = await db.queryText(`SELECT ${text} AS s, TRY_CAST(s AS ${typeName(type)}) FROM range(2000) r(i)`);
    const expected = (value) => (value === undefined ? null : formatValue(value, type));
    expect(rows).toEqual(rows.map(([s]) => [s, expected(tryParseValue(s, type))]));
  }
});

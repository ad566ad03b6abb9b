import { format, resolveConfig } from "prettier";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { AGGREGATES, SCALAR_GROUPS, WINDOW_FUNCTIONS } from "../../src/functions/library.ts";
import { isMissingFunction } from "../../src/functions/missing.ts";
import { isAggregateName, isScalarName, isWindowName } from "../../src/functions/resolve.ts";
import { MAX_TEXT_BYTES } from "../../src/functions/text/writer.ts";
import { formatBytes } from "../../src/types/bytes.ts";
import { decimal, typeName } from "../../src/types/sql-type.ts";
import { formatValue } from "../../src/types/text/format.ts";
import { randomSource, randomTable } from "../random/random-expressions.ts";
import { expectSame, openOracle, openX128 } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();
const SCALARS = Object.values(SCALAR_GROUPS).flat();

const inBoth = (sql) => Promise.all([db.queryText(sql), oracle.run(sql)]);
const valueOf = async (sql) => (await db.queryText(`SELECT ${sql}`)).rows[0][0];
const quote = (text) => `'${text.replaceAll("'", "''")}'`;

describe("the reference", () => {
  test.each([
    ...SCALARS.map(({ name, example }) => [name, `SELECT ${example.sql} AS v`, example.result]),
    ...AGGREGATES.map(({ name, example }) => [
      name,
      `SELECT ${example.sql} AS v FROM (VALUES (1), (2), (6), (NULL)) t(x)`,
      example.result,
    ]),
    ...WINDOW_FUNCTIONS.map(({ name, example }) => [
      name,
      `SELECT ${example.sql} AS v FROM (VALUES (1), (2), (6), (NULL)) t(x) QUALIFY x = 2`,
      example.result,
    ]),
  ])("has a true example of %s", async (_, sql, result) => {
    expect((await expectSame(db, oracle, sql)).rows).toEqual([[result]]);
  });

  test("defines no name twice", () => {
    const names = [...SCALARS, ...AGGREGATES, ...WINDOW_FUNCTIONS].flatMap(({ name, aliases = [] }) => [
      name,
      ...aliases,
    ]);
    expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
  });

  test("defines or refuses by name every function of DuckDB", async () => {
    const { rows } = await oracle.queryText(`SELECT DISTINCT lower(function_name) FROM duckdb_functions()
      WHERE function_type IN ('scalar', 'macro', 'aggregate', 'window') AND regexp_full_match(function_name, '[a-z]\\w*')`);
    const documented = new Set(
      (await db.reference("sql")).sections.flatMap(({ entries }) => entries.flatMap(({ names }) => names)),
    );
    const isKnown = (name) =>
      documented.has(name) ||
      name === "if" ||
      isScalarName(name) ||
      isAggregateName(name) ||
      isWindowName(name) ||
      isMissingFunction(name);
    expect(rows.flat().filter((name) => !isKnown(name))).toEqual([]);
  });

  test("is what docs/functions.md says", async () => {
    const code = (text) => `\`${text}\``;
    const entry = ({ name, aliases = [], doc, example }) =>
      `- **${[name, ...aliases].map(code).join(", ")}**: ${doc} ${code(example.sql)} is ${code(example.result ?? "NULL")}.`;
    const page = [
      "# Functions",
      "This page is generated from the definitions in `src/functions/` by `npx vitest run test/functions/functions.test.ts -u`.",
      "Functions take and give the types that they do in DuckDB 2.0. A NULL argument gives NULL unless the entry says " +
        "otherwise, and a result that does not fit its type is an error. A computed string may be up to " +
        `${formatBytes(MAX_TEXT_BYTES)} long. The examples are in the time zone UTC.`,
      ...Object.entries(SCALAR_GROUPS).flatMap(([heading, group]) => [`## ${heading}`, group.map(entry).join("\n")]),
      "## Aggregates",
      "Aggregates pass over NULLs. In these examples, `x` is a column of 1, 2, 6 and NULL.",
      AGGREGATES.map(entry).join("\n"),
      "## Window functions",
      "See [Windows](windows.md). These examples use the same column, and give the value in the row where `x` is 2.",
      WINDOW_FUNCTIONS.map(entry).join("\n"),
    ].join("\n\n");
    const filepath = fileURLToPath(new URL("../../docs/functions.md", import.meta.url));
    await expect(await format(page, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath);
  });
});

describe("text", () => {
  const NUMBERS =
    "2.5|-2.5|1e2|1.5e-1| 12 |+1|1_000|1__0|_1|.5|5.|.|-0|-0.4|1e|--1||255|256|-128|1.255|99.995|1e40|1e-400|" +
    "007|9223372036854775807|9223372036854775808|-9223372036854775808|1 2|١|inf|-Infinity|NaN";
  const MOMENTS =
    "2020-1-2|2020/01/02|2020 01 02|20200102|1-01-01|-1-01-01|0000-01-01|0044-03-15 (BC)|2020-01-02x|2020-02-30|" +
    "2020-13-01|epoch|-Infinity|2020-01-02 10|2020-01-02 10:1|2020-01-02 1:2:3.123456789|2020-01-02 24:00:00|" +
    "2020-01-02 25:00:00|2020-01-02T10:00:00Z|2020-01-02 10:00:00+02:30|2020-01-02 23:00:00-05|" +
    "2020-01-02 10:00:00 UTC|1969-12-31 23:59:59.9999996|5881580-07-10|5881580-07-11| 2020-01-02";
  const INTERVALS =
    "1.5 years|1.5 months|1.5 days|1.55 weeks|1.5 quarters|1.5 hours|1.5 us|1.99 year|-1 day -02:00:00.5|1 day ago|" +
    "@ 1 y 2 mon 3 d 4h 5m 6s 7ms|5|1.5|100:00:00|1:2|-13 months|P1D|+1 day||1 day, 2 hours|3000000000 days|" +
    "0.05 MONTH|-1.33 months|0.123456789 month|0.55 quarter|0.54 quarter|-0.13 quarter|0.05 year|1.5 MILLENIUM|1 milleniums";

  test.each([
    ...["TINYINT", "UTINYINT", "BIGINT", "HUGEINT", "DECIMAL(4,2)", "FLOAT", "DOUBLE"].map((type) => [type, NUMBERS]),
    ...["DATE", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ", "TIMESTAMPTZ_NS"].map((type) => [type, MOMENTS]),
    ["INTEGER", "0x1F|0b11|-0x1|0xFFFFFFFF|0x"],
    ["TIME", "10:00|10|24:00:00|2020-01-01 10:00:00|10:00:00+02|10:00:60|1:2:3.4567891"],
    ["INTERVAL", INTERVALS],
    ["BOOLEAN", "yes|Y| t|1|on|no|FALSE|2"],
    ["BLOB", "a\\x00\\x5C'\"~ |é|\\x4|\\xzz"],
  ])("is read as %s", async (type, texts) => {
    const rows = texts.split("|").map((text) => `(${quote(text)})`);
    await expectSame(db, oracle, `SELECT s, TRY_CAST(s AS ${type}) AS v FROM (VALUES ${rows}) t(s)`);
  });

  test("of a FLOAT has DuckDB's digits", async () => {
    const floats = "(range / 64)::FLOAT AS a, (range * 7919)::FLOAT * 997::FLOAT AS b, (1 / range)::FLOAT AS c";
    await expectSame(db, oracle, `SELECT ${floats} FROM range(70000, 73000)`);
    await expectSame(db, oracle, "SELECT (2 ** range)::FLOAT AS v FROM range(-149, 128)");
  });

  test.each([
    ["%d/%m/%y", "5/3/69|5/3/68|31/4/20|5/3"],
    ["%Y %b %d %I:%M %p", " 2020  jan 5 12:30 AM |2020 Feb 29 01:00 pm|2020 January 5 1:00 AM|2020 Jan 5 13:00 PM"],
    ["%A %B %-d, %Y", "Monday December 30, 2024|Mon December 30, 2024"],
    ["%H:%M:%S.%f%z", "10:00:01.5+0200|10:00:01.000005-03:30|24:00:00.0+00"],
    ["%Y%m%d", "20200102|2020012"],
    ["%Y (%j)", "2020 (60)|2020 (366)|2020 (0)"],
  ])("is read in the format %s", async (pattern, texts) => {
    const rows = texts.split("|").map((text) => `(${quote(text)})`);
    await expectSame(db, oracle, `SELECT s, try_strptime(s, '${pattern}') AS v FROM (VALUES ${rows}) t(s)`);
  });

  test("changes case as in DuckDB", async () => {
    const letters = "SELECT chr(range::INTEGER) AS c FROM range(1, 8600) WHERE range NOT IN (411, 612, 7305, 7306)";
    await expectSame(db, oracle, `SELECT upper('a' || c) AS u, lower('A' || c) AS l FROM (${letters})`);
  });

  test("is reversed by whole graphemes, however long it is", async () => {
    await expectSame(db, oracle, "SELECT reverse(repeat('e\u0301👍🏽x', 500) || repeat('\u0301', 700)) AS v");
  });
});

test("every day of four centuries has DuckDB's parts", async () => {
  const parts = "year month day quarter week isoyear dayofweek dayofyear last_day".split(" ");
  const columns = [
    ...parts.map((part) => `${part}(d)`),
    ...["year", "isoyear", "quarter", "month", "week"].map((unit) => `date_trunc('${unit}', d)`),
    "d + INTERVAL 13 MONTH",
    "make_date(year(d), month(d), day(d))",
    "CAST(d AS VARCHAR)",
  ];
  const days = "SELECT range AS n, DATE '1800-01-01' + range::INTEGER AS d FROM range(146100)";
  const digests = columns.map(
    (column, i) => `sum(n * replace(left(CAST(${column} AS VARCHAR), 10), '-', '')::BIGINT) AS v${i}`,
  );
  await expectSame(db, oracle, `SELECT ${digests} FROM (${days})`);
});

test.each([
  ["close integers", "range", (i) => 3 * i],
  ["scattered integers", "range * 1000003", (i) => 3_000_009 * i],
  ["128-bit integers", "range * 10000000000000000000", (i) => `${3 * i}0000000000000000000`],
  ["intervals", "to_hours(24 * range)", (i) => `INTERVAL '${3 * i} days'`],
  ["blobs", "('b' || range)::BLOB", (i) => `'b${3 * i}'::BLOB`],
  ["integers as doubles", "range * -1e0", (i) => -3 * i],
  ["doubles", "range / 4", (i) => (3 * i) / 4],
  ["strings", "'a string of some length ' || range", (i) => `'a string of some length ${3 * i}'`],
])("IN finds its needle among 10,000 %s", async (_, needle, item) => {
  const list = Array.from({ length: 10_000 }, (_, i) => item(i));
  const { rows } = await db.queryText(`SELECT count(*), sum(range) FROM range(-5, 40000) WHERE ${needle} IN (${list})`);
  expect(rows).toEqual([["10000", String((3 * 9999 * 10_000) / 2)]]);
});

describe("aggregates", () => {
  const table = randomTable(7);
  beforeAll(() => inBoth(table.create));

  test.each(table.columns)("of $name agree with DuckDB", async ({ name, family, type }) => {
    const isSummable = /^(int|decimal)$/.test(family) && !/HUGEINT|38/.test(type);
    // Of "1 month" and "30 days", which are equal, either may be kept.
    const ordered = name === "interval1" ? [] : ["min", "max"];
    const names = [
      "count",
      ...ordered,
      ...(isSummable ? ["sum", "avg"] : []),
      ...(family === "bool" ? ["sum", "count_if", "bool_and", "bool_or"] : []),
    ];
    const calls = names.map((each) => `${each}(${name}) AS "${each}"`);
    await expectSame(db, oracle, `SELECT ${calls} FROM t`);
    await expectSame(db, oracle, `SELECT id // 3 AS g, ${calls} FROM t GROUP BY g`);
    await expectSame(db, oracle, `SELECT ${calls} FROM t WHERE id * id = 2`);
  });

  test.each([{}, { simd: false }])("find a spread beside a large mean, with %o", async (settings) => {
    const calls = ["var_pop", "var_samp", "stddev_pop", "stddev_samp"].map((name) => `round(${name}(x), 4) AS ${name}`);
    const source = "(SELECT range, nullif(range % 7, 3) + 1e9 AS x FROM range(100001))";
    await expectSame(db, oracle, `SELECT ${calls} FROM ${source}`, { settings });
    await expectSame(db, oracle, `SELECT least(range, 5) AS g, ${calls} FROM ${source} GROUP BY g`, { settings });
  });
});

test.each([
  "n * 3 + 1 < 500",
  "CAST(n AS DECIMAL(9,2)) * 1.05",
  "round(n / 7, 2)",
  "n IN (1, 5, 9)",
  "CAST(n * 1000000000000 AS DECIMAL(18,2))::DOUBLE",
  "n + random()",
  "year(d) * 100 + month(d)",
  "date_trunc('quarter', d)",
  "d + INTERVAL 1 MONTH",
])("%s compiles to SIMD", async (expression) => {
  await db.queryText(
    "CREATE OR REPLACE TABLE days AS SELECT range AS n, make_date(range::INTEGER) AS d FROM range(5000)",
  );
  const { pipelines } = await db.explain(`SELECT ${expression} FROM days`);
  const maps = pipelines.flatMap(({ primitives }) => primitives).filter(({ name }) => name.startsWith("map_"));
  expect(maps.map(({ simd }) => simd)).toEqual([true]);
});

test("random gives each row its own value", async () => {
  const sql = "count(DISTINCT r) > 9990 AND min(r) >= 0 AND max(r) < 1 FROM (SELECT random() AS r FROM range(10000))";
  expect(await valueOf(sql)).toBe("true");
});

test("random is even, and differs between calls and between runs", async () => {
  const sizes = "SELECT count(*) AS n FROM range(1600000) GROUP BY floor(random() * 4) * 4 + floor(random() * 4)";
  expect(await valueOf(`count(*) FILTER (n BETWEEN 97000 AND 103000) FROM (${sizes})`)).toBe("16");
  expect(await valueOf("random()")).not.toBe(await valueOf("random()"));
});

test.each([
  [18, 1],
  [18, 9],
  [18, 18],
  [38, 1],
  [38, 10],
  [38, 23],
  [38, 38],
])("DECIMAL(%i,%i) becomes the nearest DOUBLE", async (precision, scale) => {
  const { below, between } = randomSource(scale);
  const limit = 10n ** BigInt(precision) - 1n;
  const anySize = Array.from({ length: 600 }, () => between(-limit, limit) / 10n ** BigInt(below(precision)));
  // These lie halfway between two doubles, or just beside that.
  const ties = Array.from({ length: 100 }, () => (2n * between(2n ** 52n, 2n ** 53n) + 1n) * 5n ** BigInt(scale))
    .map((tie) => tie << BigInt(below(12)))
    .flatMap((tie) => [tie, tie - 1n, tie + 1n, -tie])
    .filter((value) => -limit <= value && value <= limit);
  const type = decimal(precision, scale);
  const rows = [0n, 1n, limit, -limit, ...anySize, ...ties].map((value) => `('${formatValue(value, type)}')`);
  await inBoth(`CREATE OR REPLACE TABLE decimals AS SELECT s::${typeName(type)} AS x FROM (VALUES ${rows}) t(s)`);
  const result = await expectSame(db, oracle, "SELECT x, x::DOUBLE AS v FROM decimals");
  expect(result.rows.filter(([x, v]) => Number(x) !== Number(v))).toEqual([]);
});

test.each([
  "date_part(NULL, DATE '2020-01-01')",
  "date_part('year', NULL::DATE)",
  "round(12::DECIMAL(3,0), NULL)",
  "trunc(1.25, NULL)",
  ...[-1, -3, -4, -5, -40].map((places) => `round((range * 4999)::DECIMAL(4,0), ${places})`),
  "epoch(INTERVAL '-13 months 3 days 1.234567 seconds' * range)",
  "epoch(to_microseconds(range * 1234567))",
])("%s has DuckDB's type and value", async (expression) => {
  await expectSame(db, oracle, `SELECT ${expression} AS v FROM range(-2, 3)`);
});

test("hash spreads consecutive numbers over its low and its high bits", async () => {
  for (const bucket of ["hash(range) % 16", "hash(range) >> 60", "hash(range * 1024) % 16"]) {
    const sizes = `SELECT count(*) AS n FROM range(16000) GROUP BY ${bucket}`;
    expect(await valueOf(`count(*) FILTER (n BETWEEN 880 AND 1120) FROM (${sizes})`), bucket).toBe("16");
  }
});

test.each([
  ["2147483647 + 1", "overflow", "Overflow in addition: the result does not fit INTEGER."],
  ["1 // 0", "division-by-zero", "Division by zero."],
  ["'12x'::INTEGER", "conversion", "Could not convert '12x' to INTEGER."],
  ["300::TINYINT", "conversion", "Could not convert INTEGER to TINYINT: the value is out of range."],
  ["DATE '2020-01-01'::INTEGER", "conversion", "There is no cast from DATE to INTEGER."],
  ["length(1)", "type-mismatch", "length does not take (INTEGER).", "It takes (VARCHAR)."],
  ["'1' + '2'", "type-mismatch", "more than one type"],
  ["lenght('a')", "unknown-function", 'no function named "lenght"', 'Did you mean "length"?'],
  ["stats(1)", "unsupported", "The function stats is not supported."],
  ["Vector_Type(1)", "unsupported", "The function vector_type is not supported."],
  ["* FROM test_all_types()", "unsupported", "The table function test_all_types is not supported."],
  ["combine_aggr(1)", "unsupported", "The function combine_aggr is not supported."],
  ["date_part('fortnight', DATE '2020-01-01')", "invalid-input", "'fortnight' is not a part"],
  ["strftime(DATE '2020-01-01', '%Q')", "invalid-input", "%Q is not a code"],
  ["strptime('x', '%Y')", "invalid-input", "Could not read 'x' in the format '%Y'."],
  ["regexp_matches('a', '(')", "invalid-input", "'(' is not a regular expression"],
  ["'a' LIKE 'a!' ESCAPE '!'", "invalid-input", "must not end with its escape"],
  ["repeat('abc', 9000000000000000000)", "limit-exceeded", "256.0 MiB"],
  ["lpad('a', 2000000000, 'é')", "limit-exceeded", "256.0 MiB"],
])("%s is a clear error", async (sql, code, message, hint?) => {
  await expect(valueOf(sql)).rejects.toMatchObject({
    code,
    message: expect.stringContaining(message),
    ...(hint && { hint }),
  });
});

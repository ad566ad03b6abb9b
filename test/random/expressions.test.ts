import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";
import { randomTable } from "./random-expressions.ts";

// For a longer search: X128_SEEDS=100-140 npx vitest run test/random/expressions.test.ts
const [firstSeed, lastSeed = firstSeed] = (process.env.X128_SEEDS ?? "1-2").split("-").map(Number);
const SEEDS = Array.from({ length: lastSeed - firstSeed + 1 }, (_, i) => firstSeed + i);
const EXPRESSIONS_PER_SEED = 300;

const SETTINGS = [{}, { simd: false }, { fusion: false }, { vector_size: 1 }, { vector_size: 19, fusion: false }];

const db = await openX128();
const oracle = await openOracle();
// Its rewrites change which rows raise errors.
await oracle.run("PRAGMA disable_optimizer");

/** The type and the values, or an error. An internal error is never a right answer. */
async function outcome(engine, sql, settings?) {
  try {
    const { columns, rows } = await engine.queryText(sql, { settings });
    // The sign that DuckDB prints for a NaN depends on the processor.
    return { type: columns[0].type, values: rows.map(([value]) => value?.replaceAll("-nan", "nan") ?? null) };
  } catch (error) {
    if (error.code === "internal") return { crash: error.message };
    return { error: error.message.split("\n")[0] };
  }
}

function difference(actual, expected) {
  if (actual.error && expected.error) return undefined;
  if (!actual.values || !expected.values) return { actual: actual.type ?? actual, expected: expected.type ?? expected };
  if (actual.type !== expected.type) return { actual: actual.type, expected: expected.type };
  const rows = Math.max(actual.values.length, expected.values.length);
  const row = Array.from({ length: rows }).findIndex((_, i) => actual.values[i] !== expected.values[i]);
  return row < 0 ? undefined : { row, actual: actual.values[row], expected: expected.values[row] };
}

/** DuckDB computes both sides of these for every row, so it can fail where a side that is not needed does. */
const SHORT_CIRCUITS = / (AND|OR) /;

async function findDifference(expression, settings) {
  const check = async (sql, expected) => {
    const found = difference(await outcome(db, sql, settings), expected);
    return found && { sql, settings, ...found };
  };
  const sql = `SELECT ${expression} FROM t`;
  const expected = await outcome(oracle, sql);
  if (expected.type === "BOOLEAN") {
    const ids = expected.values.flatMap((value, id) => (value === "true" ? [String(id)] : []));
    const filtered = await check(`SELECT id FROM t WHERE ${expression}`, { type: "INTEGER", values: ids });
    if (filtered) return filtered;
  }
  const whole = expected.error && SHORT_CIRCUITS.test(expression) ? undefined : await check(sql, expected);
  if (whole || !expected.error) return whole;

  // One bad row would hide the values of all the others, and those must not fail for a row that is filtered out.
  const good = await outcome(oracle, `SELECT id FROM t WHERE TRY(${expression}) IS NOT NULL`);
  if (!good.values?.length) return undefined;
  const restricted = `${sql} WHERE id IN (${good.values})`;
  return check(restricted, await outcome(oracle, restricted));
}

test.each(SEEDS)("random expressions agree with DuckDB, seed %i", async (seed) => {
  const table = randomTable(seed);
  await Promise.all([db.queryText(table.create), oracle.run(table.create)]);
  const differences = [];
  for (let i = 0; i < EXPRESSIONS_PER_SEED; i++) {
    const expression = table.expression();
    for (const settings of [SETTINGS[0], SETTINGS[1 + (i % (SETTINGS.length - 1))]]) {
      const found = await findDifference(expression, settings);
      if (!found) continue;
      differences.push(JSON.stringify(found));
      break;
    }
  }
  expect(differences).toEqual([]);
});

test.each([
  "CASE WHEN x > 0 AND 10 // y > 1 THEN 1 ELSE 0 END",
  "-('-128'::TINYINT)",
  "make_date(2147483647)",
  "7::DECIMAL(9,0) % (170141183460469231731687303715884105727 - y)",
  "CASE WHEN x > 0 THEN 0 WHEN y = 0 THEN y::TINYINT END",
  "x = '3'::VARCHAR",
])("%s agrees with DuckDB", async (expression) => {
  await expectSame(db, oracle, `SELECT ${expression} AS v FROM (VALUES (NULL, 0), (3, 2)) t(x, y)`);
});

describe("where DuckDB is wrong", () => {
  test.each([
    ["least(INTERVAL '40 days', INTERVAL '1 month')", "1 month", "40 days"],
    ["CAST(2 ** 81 AS VARCHAR)", "2.4178516392292583e+24", "4.835703278458517e+24"],
    ["CAST('01:00:00 1 day' AS INTERVAL)", "1 day 01:00:00", "01:00:00"],
    ["date_diff('quarter', DATE '0044-03-15 (BC)', DATE '0044-04-15 (BC)')", "1", "0"],
    ["date_diff('millisecond', DATE '5881580-07-09', DATE '5881580-07-10')", "86400000", "error"],
    ["trunc(x, -1) FROM (VALUES (NULL), (.5)) t(x)", null, "0"],
    ["isfinite(DATE '1969-12-31' - 2147483647)", "error", "true"],
    ["epoch(TIMESTAMPTZ '1969-12-31 23:59:50.67893')", "-9.32107", "-9.321069999999999"],
    ["try_strptime('infinity', '%Y')", "infinity", "1900-01-01 00:00:00"],
    ["year(TIMESTAMPTZ '0044-03-15 (BC)')", "-43", "44"],
    ["isfinite(make_timestamp(-9223372036854775808))", "error", "true"],
    ["bit_count(CAST(-1 AS HUGEINT))", "error", "-128"],
    ["make_time(1, 2, 'nan'::DOUBLE)", "error", "01:02:00"],
    ["CAST(-128 AS TINYINT) % CAST(-1 AS TINYINT)", "0", "error"],
  ])("%s", async (expression, right, wrong) => {
    const results = await Promise.all([db, oracle].map((engine) => outcome(engine, `SELECT ${expression}`)));
    expect(results.map(({ values, error }) => (error ? "error" : values[0]))).toEqual([right, wrong]);
  });
});

import { expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const [db, oracle] = [await openX128(), await openOracle()];
const CALLS = [
  "exp(x)",
  "ln(x)",
  "log2(x)",
  "log10(x)",
  "log(3, x)",
  "pow(x, x)",
  "pow(2, x)",
  "sin(x)",
  "cos(x)",
  "tan(x)",
  "cot(x)",
  "asin(x / 11)",
  "acos(x / 11)",
  "atan2(x, 3 - x)",
  "sinh(x)",
  "cosh(x)",
  "tanh(x)",
  "asinh(x)",
  "acosh(x + 1)",
  "atanh(x / 11)",
  "cbrt(x)",
  "gamma(x * 3)",
  "lgamma(x * 3)",
];

for (const sql of [
  "CREATE TABLE numbers AS SELECT (i + 1)::DOUBLE / 97 AS x FROM range(1000) t(i)",
  "CREATE TABLE integers AS SELECT CASE WHEN i < 16 THEN i END AS n FROM range(20) t(i)",
]) {
  await db.queryText(sql);
  await oracle.run(sql);
}

test.each(CALLS)("%s runs on lanes, and agrees with DuckDB", async (call) => {
  const sql = `SELECT sum(${call}) AS total FROM numbers`;
  await expectSame(db, oracle, sql, { approximate: true });
  const { pipelines } = await db.explain(sql, { analyze: true });
  const computing = pipelines.flatMap(({ primitives }) => primitives).filter(({ ir }) => ir.includes("f64x2.mul"));
  expect(computing).not.toEqual([]);
});

test("whole results are exact", async () => {
  await expectSame(
    db,
    oracle,
    "SELECT n, pow(10, n) AS p, log10(pow(10, n)) AS d, log2(pow(2, -n)) AS b FROM integers",
  );
});

test.each([{}, { simd: false }])(
  "gamma and lgamma agree with DuckDB over their whole range, with %o",
  async (settings) => {
    const edges = "unnest([0, '-0', 1e-320, -1e-20, 171.5, 171.8, 1e300, -1e300, 'inf', -12, -12.5, NULL]::DOUBLE[])";
    const numbers = `(SELECT i / 4 - 168 AS x FROM range(1400) t(i) UNION ALL SELECT ${edges})`;
    const digits = (call) => `CASE WHEN isnan(${call}) THEN 'nan' ELSE printf('%.9e', ${call}) END`;
    await expectSame(db, oracle, `SELECT x, ${digits("gamma(x)")} AS g, ${digits("lgamma(x)")} AS l FROM ${numbers}`, {
      settings,
    });
  },
);

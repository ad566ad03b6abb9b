import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128 } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const valueOf = async (sql) => (await db.queryText(`SELECT ${sql}`)).rows[0][0];

test.each([
  ["TIMESTAMP", "make_timestamp(n * 70001)"],
  ["TIMESTAMPTZ", "make_timestamp(n * 70001)"],
  ["TIMESTAMP", "make_timestamp(n - n % (10 ** (range % 8))::BIGINT)"],
  ["TIMESTAMP_NS", "make_timestamp(n) || ''"],
  ["TIMESTAMPTZ_NS", "strftime(make_timestamp(n), '%Y-%m-%d %H:%M:%S.%f') || (range % 1000)"],
])("%s of %s is written as in DuckDB", async (type, value) => {
  const numbers = "SELECT range, (range - 1000) * 3141592653 + range AS n FROM range(3000)";
  await expectSame(db, oracle, `SELECT CAST(${value} AS ${type})::VARCHAR AS v FROM (${numbers})`);
});

describe("TIMESTAMPTZ_NS", () => {
  const texts = ["2020-01-01 01:02:03.123456789+02", "2020-01-01 23:59:59.999999999", "1960-01-01 23:59:59.9999995"];
  const rows = [...texts, "2020-01-01", "infinity", "-infinity"].map((text) => `('${text}')`);
  const source = `(SELECT s, s::TIMESTAMPTZ_NS AS z FROM (VALUES ${rows}, (NULL)) t(s))`;

  test.each([
    ...["DATE", "TIME", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ", "VARCHAR"].map((to) => `TRY_CAST(z AS ${to})`),
    ...["DATE", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ"].flatMap((from) => [
      `s::${from}::TIMESTAMPTZ_NS`,
      `z = s::${from}`,
    ]),
    "z > '2020-01-01'",
    "z > TIMESTAMP '2020-01-01 00:00:00'",
    "coalesce(z, DATE '2000-01-01')",
    "min(z)",
    "epoch_ns(z)",
    "strftime(z, '%H:%M:%S.%n')",
    "strptime('2020 000000001 +02', '%Y %n %z')",
  ])("agrees with DuckDB in %s", async (expression) => {
    await expectSame(db, oracle, `SELECT s, ${expression} AS v FROM ${source} GROUP BY s, z`);
  });

  test("reaches Arrow as nanoseconds in UTC", async () => {
    const table = await db.query("SELECT '1970-01-01 00:00:01.000000002'::TIMESTAMPTZ_NS AS z");
    expect(String(table.schema.fields[0].type)).toBe("Timestamp<NANOSECOND, UTC>");
    expect(table.getChildAt(0).data[0].values[0]).toBe(1_000_000_002n);
  });
});

test.each([
  "'290309-12-22 (BC) 00:00:00'::TIMESTAMP - INTERVAL 1 SECOND",
  "'290309-12-22 (BC) 00:00:00'::TIMESTAMPTZ - INTERVAL 1 SECOND",
  "'290309-12-21 (BC) 23:59:59'::TIMESTAMP",
  "'1677-09-21 00:00:00'::TIMESTAMP_NS",
])("%s is before the earliest timestamp", async (expression) => {
  await expect(oracle.queryText(`SELECT ${expression}`)).rejects.toThrow("Conversion Error");
  await expect(valueOf(expression)).rejects.toMatchObject({ code: expect.stringMatching(/overflow|conversion/) });
});

describe("the clock", () => {
  test("has DuckDB's names and types", async () => {
    const sql = "SELECT now(), current_timestamp, CURRENT_DATE, today(), localtimestamp, localtime LIMIT 0";
    await expectSame(db, oracle, sql);
  });

  test("is read once for a statement, and again whenever a view is used", async () => {
    await db.queryText("CREATE VIEW clock AS SELECT now() AS t");
    for (let use = 0; use < 2; use++) {
      await setTimeout(3);
      const before = Date.now();
      const read = Number(await valueOf("epoch_ms(t) FROM clock, range(9999) WHERE t = now() AND t::DATE = today()"));
      expect(read).toBeGreaterThanOrEqual(before);
      expect(read).toBeLessThanOrEqual(Date.now());
    }
  });
});

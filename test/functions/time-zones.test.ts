import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const onBoth = (sql) => Promise.all([db.query(sql), oracle.run(sql)]);

// Half hours around the changes of 2021 in New York and on Lord Howe Island, and instants from 1890 to 2140.
await onBoth(`CREATE TABLE t AS SELECT id, (id * 13 % 29 - 14)::INTEGER AS n,
    CASE WHEN id % 11 > 0 THEN make_timestamptz(1000000 * ((id * 31 % 61 - 30) * 1800 + coalesce(
      ([1615705200, 1636264800, 1617462000, 1633188600])[id % 6], (id * 104729 % 7900 - 2500) * 1000003))) END AS a,
    make_timestamptz((1610000000 + id * 15485863 % 30000000) * 1000000) AS b,
    make_timestamp(epoch_us(a)) AS wall,
    to_months(id % 3 - 1) + to_days(n) + to_hours(id % 11 - 3) AS step,
    (['Europe/Paris', 'America/Sao_Paulo', 'asia/kolkata'])[id % 4] AS zone
  FROM range(20000) r(id)`);

const SAMPLE = "t WHERE id % 13 = 0";

describe.each(["UTC", "America/New_York", "Australia/Lord_Howe"])("in %s", (zone) => {
  test.each([
    "a, a::VARCHAR, a::DATE, a::TIMESTAMP, a::TIMETZ, a::TIMESTAMP_S, [a], {'at': a}::VARCHAR",
    "wall::TIMESTAMPTZ, wall::VARCHAR::TIMESTAMPTZ, wall::DATE::TIMESTAMPTZ, TIMESTAMPTZ '2021-03-14 02:30' AS c",
    "year(a), hour(a), minute(a), timezone(a), dayname(a), last_day(a), date_part(['week', 'timezone_minute'], a)",
    "date_trunc('month', a), date_trunc('day', a), date_trunc('minute', a), date_diff('day', a, b)",
    "a + step, a - step, a + INTERVAL 1 DAY, a - b, age(a, b), date_sub('month', a, b), date_sub('week', a, b)",
    "strftime(a, '%c %z %Z'), strptime(strftime(wall, '%c') || ' Asia/Tokyo', '%c %Z')",
    "make_timestamptz(year(wall), month(wall), day(wall), hour(wall), minute(wall), 1.5)",
  ])("SELECT %s", async (items) => {
    await onBoth(`SET TimeZone = '${zone}'`);
    await expectSame(db, oracle, `SELECT ${items} FROM ${SAMPLE}`);
  });

  test.each(["1 DAY", "7 HOUR", "1 MONTH"])("a series steps by %s", async (step) => {
    await onBoth(`SET TimeZone = '${zone}'`);
    await expectSame(db, oracle, `FROM generate_series(TIMESTAMPTZ '2021-01-31', DATE '2021-12-31', INTERVAL ${step})`);
  });
});

describe("whatever the setting", () => {
  test.each([
    "a AT TIME ZONE 'Europe/Paris', wall AT TIME ZONE 'America/New_York', wall::TIMESTAMP_NS AT TIME ZONE 'EST'",
    "time_bucket(INTERVAL 3 DAY, a, 'America/New_York'), time_bucket(INTERVAL 2 MONTH, a, 'Europe/Paris')",
    "time_bucket(INTERVAL 7 HOUR, wall), time_bucket(INTERVAL 5 MONTH, wall::DATE, DATE '2020-02-01')",
    "time_bucket(to_days(abs(n) + 1), wall, INTERVAL 5 HOUR), age(wall, b::DATE), normalized_interval(step * 9)",
    "date_part(p, wall), date_trunc(p, wall), date_diff(p, wall, b::DATE), date_sub(p, wall, b::DATE)",
    "strptime(strftime(wall, '%a %-d %B %Y %-I:%M %p'), ['%x', '%a %d %B %Y %I:%M %p'])",
    "strptime(strftime(wall, '%G %V %u'), '%G %V %u'), strptime(strftime(wall, '%Y %U %w'), '%Y %U %w')",
  ])("SELECT %s", async (items) => {
    const parts = "SELECT *, (['year', 'MONTH', 'week', 'h', 'epoch'])[id % 6] AS p";
    await expectSame(db, oracle, `SELECT ${items} FROM (${parts} FROM ${SAMPLE})`);
  });

  test.each([{}, ...SWITCHES])("each row can name its own zone, with %o", async (settings) => {
    const items = "sum(epoch_us(a AT TIME ZONE zone)), sum(epoch_us(wall AT TIME ZONE zone)), sum(hour(a))";
    await expectSame(db, oracle, `SELECT ${items} FROM t GROUP BY n`, { settings });
  });
});

test("a view is read in the zone of the query, and Arrow is told that zone", async () => {
  await db.query("CREATE VIEW noon AS SELECT TIMESTAMPTZ '2020-01-01 12:00' AS at");
  const instantIn = async (TimeZone) => {
    const table = await db.query("FROM noon", { settings: { TimeZone } });
    return [table.schema.fields[0].type.timezone, new Date(table.get(0).at).toISOString()];
  };
  expect(await Promise.all(["asia/tokyo", "UTC-02"].map(instantIn))).toEqual([
    ["Asia/Tokyo", "2020-01-01T03:00:00.000Z"],
    ["UTC-02", "2020-01-01T14:00:00.000Z"],
  ]);
});

test("an hour that comes twice is cut to its own start, which DuckDB moves on by an hour", async () => {
  const sql = "SELECT date_trunc('hour', TIMESTAMPTZ '2021-11-07 01:30:00-04')";
  const { rows } = await db.queryText(sql, { settings: { TimeZone: "America/New_York" } });
  expect(rows).toEqual([["2021-11-07 01:00:00-04"]]);
});

test.each([
  "SET TimeZone = 'Mars/Olympus'",
  "SELECT now() AT TIME ZONE 'Mars/Olympus'",
  "SELECT a AT TIME ZONE (zone || 'x') FROM t",
  "SELECT time_bucket(INTERVAL '1 month 1 day', wall) FROM t",
  "SELECT date_part(zone, wall) FROM t",
])("%s is invalid input", async (sql) => {
  await expect(db.query(sql)).rejects.toMatchObject({ code: "invalid-input" });
});

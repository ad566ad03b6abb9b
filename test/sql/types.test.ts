import { describe, expect, test } from "vitest";
import { join } from "node:path";
import { expectSame, openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();
const folder = scratchFolder();

const MOOD = "ENUM('sad', 'ok', 'happy beyond all measure', '1')";
const setup = `CREATE TABLE t AS SELECT id, (id % 9 - 1)::INTEGER AS n,
    CASE WHEN id % 7 > 0 THEN (id * 2654435761)::UHUGEINT << (id % 80)::UHUGEINT END AS h,
    (id % 1000 + 1)::UHUGEINT << (id % 3 * 55)::UHUGEINT AS g,
    CASE WHEN id % 5 > 0 THEN md5((id % 900)::VARCHAR)::UUID END AS u,
    (['sad', 'ok', NULL, 'happy beyond all measure', '1'])[id % 5 + 1]::${MOOD} AS e,
    CASE WHEN id % 4 > 0 THEN bin(id * 7919 + 256)::BIT END AS b,
    CASE WHEN id % 6 > 0 THEN unhex(left(md5(id::VARCHAR), id % 16 * 2)) END AS bytes,
    (id::HUGEINT * 1234567890123456789012345678901 - 20000000000000000000000000000000000)::DECIMAL(38, 0) * 0.0001 AS wide,
    CASE WHEN id % 3 > 0 THEN make_timestamp((id - 20000) * 98765432101) END AS ts,
    ts::TIMESTAMP_S AS s, ts::TIMESTAMP_MS AS ms, (ts::TIME || '')::TIME_NS AS tn,
    (ts::TIME || (['+00', '-08', '+05:30'])[id % 4])::TIMETZ AS tz
  FROM range(40000) r(id)`;
await Promise.all([db.query(setup), oracle.run(setup)]);

const SAMPLE = "t WHERE id % 37 = 0";
const COLUMNS = ["h", "u", "e", "b", "s", "ms", "tn", "tz"];

test.each([
  "h + g, g - g // 3, g * 7, h // g, h % g, h & g, h | g, xor(h, g), ~h, h >> 70, sign(h), h / 3, hex(h), g + 0.5",
  "TRY_CAST(h AS HUGEINT), TRY_CAST(h AS INTEGER), h::DOUBLE::UHUGEINT, h::VARCHAR::UHUGEINT, h::UUID, h > g",
  "u::VARCHAR, upper(u::VARCHAR)::UUID, u::BLOB::UUID, u::UHUGEINT, uuid_extract_version(id::UHUGEINT::UUID)",
  `e = 'ok', e = 'no', e < 'p', e || '!', e::VARCHAR::${MOOD}, TRY_CAST(e AS INTEGER), TRY_CAST(e AS ENUM('1', 'sad'))`,
  "enum_code(e), enum_first(e), enum_last(e), enum_range(e), enum_range_boundary(e, NULL), coalesce(e, 'none')",
  "~b, b & (b >> 1), b | (b << 2), xor(b, b), bit_count(b), length(b), octet_length(b), get_bit(b, 3), set_bit(b, 1, 1)",
  "b::BIGINT, b::BLOB, bitstring(b, 40), n::BIT, (id / 7)::BIT::DOUBLE, TRY_CAST(b AS SMALLINT), B'01', X'0aFF'",
  "to_base64(bytes), from_base64(to_base64(bytes)), unhex(hex(bytes)), unbin(bin(id)), decode(encode(e || 'é'))",
  "wide::VARCHAR::DECIMAL(38, 4), round(wide, -12), wide % 12345678901234567890.1, TRY_CAST(wide AS DECIMAL(32, 1))",
  "s::DATE, s::TIME, ms::TIMESTAMP_S, s::TIMESTAMP_NS, ms::VARCHAR::TIMESTAMP_MS, s < ms, year(s), s + INTERVAL 1 MONTH",
  "tn::TIME, nanosecond(tn), tz::TIME, tz + INTERVAL 5 HOUR, timezone(tz), DATE '2020-01-01' + tz, ts::TIMETZ",
  "(id / 7)::VARCHAR::DOUBLE, (id / 64)::FLOAT::VARCHAR, (id || 'e' || id % 600 - 310)::DOUBLE::VARCHAR",
  "(to_months(n * 5) + to_days(n % 2) + to_seconds(id % 3 * (id - 999) / 8))::VARCHAR AS v, v::INTERVAL, to_days(n) / 8",
])("SELECT %s", async (items) => {
  await expectSame(db, oracle, `SELECT ${items} FROM ${SAMPLE}`);
});

test.each(COLUMNS)("the column %s sorts, groups and joins as in DuckDB", async (x) => {
  await expectSame(db, oracle, `SELECT ${x}, id FROM t ORDER BY ${x} DESC, id LIMIT 300`, { ordered: true });
  await expectSame(db, oracle, `SELECT min(${x}), max(${x}), count(DISTINCT ${x}) FROM t GROUP BY n`);
  await expectSame(db, oracle, `SELECT count(*) FROM t SEMI JOIN (FROM t WHERE id < 99) o USING (${x})`);
});

test.each(SWITCHES)("the types give the same answers with %o", async (settings) => {
  await expectSame(db, oracle, `SELECT h + g, e = 'ok', u::VARCHAR, b::INTEGER, tz::TIME FROM ${SAMPLE}`, { settings });
});

test.each([
  ["340282366920938463463374607431768211455 + 1", "overflow"],
  ["18446744073709551616::UHUGEINT * 18446744073709551616::UHUGEINT", "overflow"],
  ["3::UHUGEINT * 113427455640312821154458477241950470486::UHUGEINT * 2", "overflow"],
  ["(-1)::UHUGEINT", "conversion"],
  ["'abc'::UUID", "conversion"],
  ["'c'::ENUM('a', 'b')", "conversion"],
  ["NULL::ENUM('a', 'a')", "invalid-input"],
  ["'10'::BIT & '1'::BIT", "invalid-input"],
  ["get_bit('10'::BIT, 2)", "overflow"],
  ["from_base64('Q=Q=')", "conversion"],
  ["unhex('xy')", "invalid-input"],
  ["decode('\\xFF'::BLOB)", "conversion"],
  ["'10:00:00+16'::TIMETZ", "conversion"],
])("%s fails with the code %s", async (sql, code) => {
  await expect(oracle.run(`SELECT ${sql}`)).rejects.toThrow();
  await expect(db.query(`SELECT ${sql}`)).rejects.toMatchObject({ code });
});

test("a cast writes every double as JavaScript's shortest digits do, and reads it back", async () => {
  const { rows } = await db.queryText(`SELECT x, x::VARCHAR, x::VARCHAR::DOUBLE FROM (
    SELECT hash(range)::BIT::DOUBLE AS x FROM range(20000) UNION ALL SELECT 2 ** range FROM range(-1074, 1024))`);
  expect(rows.filter(([shown, cast, read]) => cast !== shown || read !== shown)).toEqual([]);
});

test("a named ENUM has literals, and gives PIVOT its columns", async () => {
  await Promise.all([db.query(`CREATE TYPE mood AS ${MOOD}`), oracle.run(`CREATE TYPE mood AS ${MOOD}`)]);
  await expectSame(db, oracle, `SELECT e < mood 'ok', enum_last(NULL::mood) FROM ${SAMPLE}`);
  await expectSame(db, oracle, "FROM (SELECT n, e FROM t) PIVOT (count(*) FOR e IN mood)");
});

test("random UUIDs differ, on every thread", async () => {
  const { rows } = await db.queryText("SELECT count(DISTINCT uuid()), count(DISTINCT uuidv7()) FROM range(100000)");
  expect(rows).toEqual([["100000", "100000"]]);
});

describe("outside the engine", () => {
  test("the types have Arrow forms", async () => {
    const id = "019482e4-1441-7aad-8127-eec99573b0a0";
    const table = await db.query(`SELECT 7::UHUGEINT AS h, '${id}'::UUID AS u, 'ok'::${MOOD} AS e, B'01' AS b,
      '1970-01-01 00:00:02'::TIMESTAMP_S AS s, '00:00:01+02'::TIMETZ AS tz, ['1'::${MOOD}, NULL] AS list`);
    const { h, list, ...others } = table.get(0).toJSON();
    expect(others).toEqual({ u: id, e: "ok", b: "01", s: 2000, tz: 1_000_000n });
    expect([String(h), [...list]]).toEqual(["7", ["1", null]]);
  });

  test("a bigint past HUGEINT is a UHUGEINT parameter", async () => {
    const { rows } = await db.queryText("SELECT typeof($1), $1 - 1", { params: [2n ** 128n - 1n] });
    expect(rows).toEqual([["UHUGEINT", String(2n ** 128n - 2n)]]);
  });

  test("Parquet gives UUID, TIME_NS and TIMETZ", async () => {
    const path = join(folder, "types.parquet");
    await oracle.run(`COPY (SELECT u, tn, ts::TIMETZ AS tz, id::UHUGEINT::UUID AS near FROM t) TO '${path}'`);
    await expectSame(db, oracle, `FROM '${path}'`);
    await expectSame(db, oracle, `SELECT count(*) FROM '${path}' WHERE u > 'f0000000-0000-0000-0000-000000000000'`);
  });
});

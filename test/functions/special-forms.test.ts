import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);

test("TRY gives NULL for just the rows that fail, whatever the switches", async () => {
  const sql = `SELECT i, try(10 // (i % 3)), try(coalesce((i || if(i % 2 = 0, '', 'x'))::INT, 5)), try((i * 9)::TINYINT),
    try(lpad('a', (i % 3)::INT, '')), try(parse_formatted_bytes(i || ['kb', '?'][i % 3])) FROM range(3000) t(i)`;
  for (const settings of [{}, ...SWITCHES]) await expectSame(db, oracle, sql, { settings });
});

test("setseed makes random repeat", async () => {
  const draw = async (seed) => (await db.queryText(`SELECT setseed(${seed}); SELECT random() FROM range(3)`)).rows;
  const first = await draw(0.5);
  expect(new Set(first.flat()).size).toBe(3);
  expect((await db.queryText("SELECT random() FROM range(3)")).rows).not.toEqual(first);
  expect(await draw(0.25)).not.toEqual(first);
  expect(await draw(0.5)).toEqual(first);
});

test.each([
  "try('a'::INT), try(try(1 // 0) + 'x'::INT), try(i + 1)",
  "list_transform(['1', 'x'], lambda s: try(s::INT + i))",
  "alias(i), switch(i, MAP {1: 'a'}, 'z'), switch(i, MAP {0: 1.5}), switch(MAP {true: 1})",
  "CASE WHEN i > 5 THEN error('x' || i) ELSE i END, assert_true(i < 9, 'm') IS NULL",
  "version(), current_setting('default_null_order'), current_setting('integer_division'), pg_typeof(i)",
  "cast_to_type('4', i), replace_type({a: 1, b: ['x']}, 1, 1.5::DOUBLE), can_cast_implicitly(i, 1::INT)",
  "constant_or_null(1, nullif(i, 1))",
  "regexp_split_to_table('a b' || i, ' ')",
])("%s", async (items) => {
  await expectSame(db, oracle, `SELECT ${items} FROM range(3) t(i)`);
});

test.each([
  ["SELECT error('row ' || i) FROM range(1) t(i)", "invalid-input", "row 0"],
  ["SELECT count(*) FROM range(5) t(i) WHERE if(i = 3, error('three'), true)", "invalid-input", "three"],
  ["SELECT assert_true(i < 1, 'small') FROM range(2) t(i)", "invalid-input", "Assertion: small"],
  ["SELECT try(random())", "invalid-query", "TRY cannot hold a volatile function."],
  ["SELECT try(sum(1))", "invalid-query", "An aggregate is not allowed in TRY."],
])("%s fails", async (sql, code, message) => {
  await expect(db.query(sql)).rejects.toMatchObject({ code, message });
});

test.each(["memory_limit", "max_temp_directory_size"])("%s is shown as DuckDB shows it", async (name) => {
  await db.query(`SET ${name} = '2GB'`);
  await oracle.run(`SET ${name} = '2GB'`);
  await expectSame(
    db,
    oracle,
    `SELECT current_setting('${name}'), value FROM duckdb_settings() WHERE name = '${name}'`,
  );
});

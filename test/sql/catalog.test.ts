import { describe, expect, test } from "vitest";
import { expectScript } from "../scripts.ts";
import { openOracle, openX128 } from "../support.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const rowsOf = async (sql, options) => (await db.queryText(sql, options)).rows;

test.each(
  Object.entries({
    "the listings describe tables, views and their constraints": `
      CREATE TABLE t (a INT PRIMARY KEY, b VARCHAR DEFAULT 'x' NOT NULL, c INT AS (a + 1), d DECIMAL(5, 2) UNIQUE CHECK (d > 0))
      CREATE TABLE "the child" (x INT REFERENCES t (a), y INT, z INT, UNIQUE (y, z))
      CREATE TEMP TABLE brief (i INT)
      CREATE VIEW v (p) AS SELECT a, b FROM t
      CREATE INDEX i ON t (b)
      COMMENT ON COLUMN t.b IS 'a note'
      SHOW TABLES
      DESCRIBE t
      SHOW "the child"
      DESCRIBE v
      PRAGMA table_info(t)
      PRAGMA enable_verification
      FROM (SHOW ALL TABLES)
      FROM information_schema.tables
      FROM information_schema.columns
      FROM information_schema.table_constraints
      FROM information_schema.key_column_usage
      FROM information_schema.referential_constraints
      FROM information_schema.check_constraints
      SELECT catalog_name, schema_name FROM information_schema.schemata
      SELECT COLUMNS(lambda c: c NOT LIKE '%oid') FROM duckdb_tables()
      SELECT COLUMNS(lambda c: c NOT LIKE '%oid') FROM duckdb_indexes()
      SELECT view_name, column_count FROM duckdb_views
      SELECT DISTINCT function_type, alias_of FROM duckdb_functions() WHERE function_name = 'sign'
      DROP TABLE "the child"
      DROP TABLE t
      SELECT type, name FROM sqlite_master`,
    "ALTER changes columns and keeps rows": `
      CREATE TABLE a (k INT, s VARCHAR CHECK (s <> 'bad'), n INT, m INT, CHECK (n <= m))
      INSERT INTO a SELECT range, range, nullif(range, 2), range FROM range(5)
      DELETE FROM a WHERE k = 1
      ALTER TABLE a ADD COLUMN d DATE DEFAULT '2020-01-01'
      ALTER TABLE a ADD COLUMN IF NOT EXISTS d INT
      ALTER TABLE a ADD COLUMN D INT -- already-exists
      ALTER TABLE a RENAME s TO word
      INSERT INTO a (word) VALUES ('bad') -- constraint
      ALTER TABLE a ALTER k TYPE DOUBLE USING k / 2 + m
      ALTER TABLE a ALTER d SET DEFAULT '1999-09-09'
      ALTER TABLE a ALTER n SET NOT NULL -- constraint
      ALTER TABLE a ALTER m SET NOT NULL
      INSERT INTO a (k) VALUES (1) -- constraint
      ALTER TABLE a ALTER m DROP NOT NULL
      INSERT INTO a (k) VALUES (100)
      ALTER TABLE a DROP n -- invalid-query
      ALTER TABLE a DROP word
      ALTER TABLE a ADD PRIMARY KEY (d) -- constraint
      ALTER TABLE a RENAME TO b
      ALTER TABLE b ADD PRIMARY KEY (k)
      INSERT INTO b (k) VALUES (100) -- constraint
      ALTER TABLE b DROP k -- invalid-query
      ALTER TABLE IF EXISTS a DROP k
      CREATE VIEW w AS FROM b
      ALTER VIEW w RENAME TO x
      FROM x
      DESCRIBE b`,
    "schemas keep names apart": `
      CREATE SCHEMA s
      CREATE SCHEMA s -- already-exists
      CREATE TABLE s.same AS SELECT 's' AS place
      CREATE TABLE same AS SELECT 'main' AS place
      CREATE VIEW s.near AS FROM same
      CREATE TABLE nowhere.t (i INT) -- invalid-query
      SELECT s.same.place, main.same.place AS other FROM s.same, memory.main.same
      FROM s.near
      USE s
      SELECT current_schema(), current_database(), * FROM same
      CREATE TEMP TABLE same AS SELECT 'temp' AS place
      FROM same
      DROP TABLE same
      UPDATE same SET place = 'changed'
      SET schema = 'main'
      FROM same UNION ALL FROM s.same
      DROP SCHEMA s -- invalid-query
      DROP SCHEMA s CASCADE
      FROM s.same -- unknown-table`,
    "sequences count, and types and variables are known by name": `
      CREATE SEQUENCE ids START 5 INCREMENT BY 2
      CREATE SEQUENCE ring MINVALUE -2 MAXVALUE 1 INCREMENT -2 CYCLE
      CREATE SEQUENCE short MAXVALUE 2
      CREATE TYPE mood AS ENUM ('sad', 'fine')
      CREATE TYPE count AS SMALLINT
      CREATE TYPE letter AS ENUM (SELECT unnest(['b', NULL, 'a', 'b']))
      SELECT currval('ids') -- invalid-input
      CREATE TABLE people (id INT DEFAULT nextval('ids'), m mood, l count[])
      INSERT INTO people (m, l) VALUES ('fine', [1]), ('sad', NULL)
      INSERT INTO people (m) VALUES ('cross') -- conversion
      SELECT *, 'a'::letter AS x FROM people ORDER BY m
      SELECT nextval('ring') FROM range(5)
      SELECT nextval('short') FROM range(3) -- invalid-input
      CREATE SEQUENCE many
      SELECT count(DISTINCT n), max(n) FROM (SELECT nextval('many') AS n FROM range(100000))
      DROP SEQUENCE ids -- invalid-query
      SET VARIABLE Top = (SELECT max(id) FROM people)
      SELECT getvariable('top'), getvariable('unset') IS NULL
      DROP TYPE letter
      SELECT 'a'::letter -- invalid-query`,
    "macros stand for expressions and queries": `
      CREATE TABLE n AS SELECT range AS x FROM range(5)
      CREATE MACRO plus(a, b := 10) AS a + b
      CREATE MACRO total(a) AS sum(plus(a))
      CREATE MACRO below(v) AS (SELECT count(*) FROM n AS inside WHERE x < v)
      CREATE MACRO shifted(l, x) AS list_transform(l, lambda e: e + x)
      CREATE MACRO kind(v INTEGER) AS 'whole', (v VARCHAR) AS 'text', (v, w) AS 'pair'
      CREATE MACRO first_rows(k, step := 1) AS TABLE SELECT x * step AS y FROM n ORDER BY x LIMIT k
      CREATE MACRO counted(name) AS TABLE SELECT count(*) AS rows FROM query_table(name)
      SELECT plus(x), plus(x, b := x), x.plus(2), below(x), below(below(x) - 1), shifted([1, 2], x) FROM n
      SELECT total(x), kind(1::TINYINT), kind('a'), kind(1, 2) FROM n
      SELECT * FROM first_rows(2), first_rows(3, step := 5) AS other(z), counted('n'), query('SELECT 42')
      SELECT plus() -- type-mismatch
      CREATE MACRO plus(a) AS a -- already-exists
      CREATE MACRO broken(a) AS a + b -- unknown-column
      DROP MACRO plus
      SELECT total(1) -- unknown-function`,
    "EXECUTE runs what PREPARE has read": `
      CREATE TABLE p (k INT, d DATE)
      PREPARE add AS INSERT INTO p VALUES ($1, $2)
      PREPARE since AS SELECT count(*) + $extra AS n FROM p WHERE d >= $day
      EXECUTE add(1, '2020-01-01')
      EXECUTE since(day := '2020-01-01', extra := 0)
      EXECUTE add(2, '2021-01-01')
      EXECUTE since(day := '2020-01-01', extra := 0)
      EXECUTE since(day := '2020-06-01', extra := 0)
      EXECUTE since(day := '2020-06-01', extra := 10)
      EXECUTE since(day := NULL, extra := 10)
      EXECUTE since(day := 'no date', extra := 10) -- conversion
      EXECUTE add(1) -- invalid-input
      EXECUTE add(1, NULL, 3) -- invalid-input
      PREPARE broken AS SELECT nope FROM p -- unknown-column
      DEALLOCATE add
      EXECUTE add(1, NULL) -- invalid-query`,
  }),
)("%s", (_, script) => expectScript(db, oracle, script));

test("a script can use the types and macros that it creates, and is checked without running", async () => {
  const script = `CREATE TYPE size AS ENUM ('s', 'l'); CREATE MACRO big(x) AS x = 'l';
    CREATE TABLE shirts (s size PRIMARY KEY); ALTER TABLE shirts ADD n INT; INSERT INTO shirts VALUES ('l', 1);
    SELECT big(s), n FROM shirts`;
  expect(await db.analyse(script)).toEqual({ diagnostics: [] });
  expect((await db.analyse(`${script}; UPDATE shirts SET m = 1`)).diagnostics).toMatchObject([
    { code: "unknown-column" },
  ]);
  expect(await rowsOf(script)).toEqual([["true", "1"]]);
  expect(await db.analyse(script)).toEqual({ diagnostics: [] });
  await db.analyse("DELETE FROM shirts");
  expect(await rowsOf("FROM shirts")).toEqual([["l", "1"]]);
});

test("macros that call each other for ever, or double, are refused", async () => {
  await db.query("CREATE MACRO m0(x) AS x; CREATE MACRO back(x) AS m0(x); CREATE OR REPLACE MACRO m0(x) AS back(x)");
  await expect(db.query("SELECT m0(1)")).rejects.toMatchObject({ code: "limit-exceeded" });
  await db.query("CREATE MACRO twice(x) AS x + x; CREATE MACRO ever() AS TABLE FROM ever()");
  await expect(db.query(`SELECT ${"twice(".repeat(40)}1${")".repeat(40)}`)).rejects.toMatchObject({
    code: "limit-exceeded",
  });
  await expect(db.query("FROM ever()")).rejects.toMatchObject({ code: "limit-exceeded" });
});

test("the library's catalog names a table with its schema, and the algebra finds it so", async () => {
  await db.query("CREATE SCHEMA other; CREATE TABLE other.rows AS SELECT 1 AS i");
  expect(await db.catalog()).toContainEqual({
    name: "other.rows",
    kind: "table",
    sql: "other.rows",
    version: expect.any(String),
    columns: [{ name: "i", type: "INTEGER" }],
    rowCount: 1,
  });
  const { algebra } = await db.explain("FROM other.rows");
  expect(await rowsOf(algebra, { language: "algebra" })).toEqual([["1"]]);
});

describe("db.prepare", () => {
  test("keeps its plan and code for other values, until the table changes", async () => {
    await db.query("CREATE TABLE big AS SELECT range AS k, range / 2 AS half FROM range(200000)");
    const statement = await db.prepare("SELECT count(*) FROM big WHERE k < ? AND half >= ?");
    const run = async (...params) => {
      const result = await statement.execute(params);
      const [{ rows }, { isPlanReused, pipelines }] = [await result.sliceText(0, 1), await result.report()];
      await result.release();
      return { count: rows[0][0], wasPlanned: !isPlanReused, code: pipelines[0].primitives.map(({ ir }) => ir) };
    };
    const first = await run(70000, 0.5);
    expect(first).toMatchObject({ count: "69999", wasPlanned: true });
    expect(await run(90000, 10.5)).toEqual({ count: "89979", wasPlanned: false, code: first.code });
    expect(await run("10", 0.5)).toMatchObject({ count: "9", wasPlanned: true });
    await db.query("DELETE FROM big WHERE k = 5");
    expect(await run("10", 0.5)).toMatchObject({ count: "8", wasPlanned: true });
    await statement.release();
    await expect(statement.query([1, 1])).rejects.toMatchObject({ code: "closed" });
  });

  test("reads the clock anew", async () => {
    const statement = await db.prepare("SELECT epoch_ms(now())");
    const read = async () => Number((await statement.queryText()).rows[0][0]);
    const first = await read();
    await expect.poll(read).toBeGreaterThan(first);
  });

  test("refuses a syntax error at once, and values that no parameter takes", async () => {
    await expect(db.prepare("SELEC 1")).rejects.toMatchObject({ code: "syntax" });
    for (const [sql, params] of [
      ["SELECT ?", [1, 2]],
      ["SELECT $a", { a: 1, b: 2 }],
    ])
      await expect(db.query(sql, { params })).rejects.toMatchObject({ code: "invalid-input" });
  });
});

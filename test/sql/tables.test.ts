import { describe, expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";
import { expectScript } from "../scripts.ts";

const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const rowsOf = async (sql, options) => (await db.queryText(sql, options)).rows;
const memoryUsed = async () => (await db.status()).memoryUsed;

test.each(
  Object.entries({
    "INSERT casts each value, and fills in defaults and generated columns": `
      CREATE TABLE t (a INT, b VARCHAR DEFAULT 'none', twice AS (next * 2), next BIGINT AS (a + 1), d DECIMAL(5, 2), l INT[])
      INSERT INTO t VALUES (1, 'one', 1.005, [1]), ('2', 2, '2', '[2, NULL]'), (NULL, DEFAULT, DEFAULT, NULL)
      INSERT INTO t (d, a) SELECT range, range * 1000000 FROM range(3)
      INSERT INTO t BY NAME SELECT 'named' AS B, -4 AS a
      INSERT INTO t DEFAULT VALUES
      WITH w AS (SELECT 7 AS n) INSERT INTO t (a) FROM w RETURNING twice, b || '!' AS loud
      INSERT INTO t (a) VALUES ((SELECT max(a) FROM t)), (9)
      INSERT INTO t (a, b) SELECT a, b FROM t
      INSERT INTO t VALUES (1) -- invalid-query
      INSERT INTO t (a, a) VALUES (1, 2) -- invalid-query
      INSERT INTO t (next) VALUES (1) -- invalid-query
      INSERT INTO t (nope) VALUES (1) -- unknown-column
      INSERT INTO t (a) VALUES (1), ('x') -- conversion
      INSERT INTO t (a) VALUES (1) RETURNING sum(a) -- invalid-query
      INSERT INTO t (a, b) VALUES (1, 'x') RETURNING b::INT -- conversion
      UPDATE t SET a = a + 1, b = DEFAULT WHERE d > 0
      SELECT rowid, * FROM t`,
    "UPDATE and DELETE read other tables, and keep the order of rows": `
      CREATE TABLE t AS SELECT range::INT AS k, range % 3 AS g, 'row ' || range AS s FROM range(10)
      CREATE TABLE u AS FROM (VALUES (1, 'one'), (1, 'one'), (4, NULL), (20, 'absent')) v(k, s)
      UPDATE t SET s = u.s FROM u WHERE t.k = u.k
      UPDATE t AS x SET (g, k) = (k, (SELECT count(*) FROM t WHERE t.g = x.g)) WHERE k > 6 RETURNING *
      UPDATE t SET g = g WHERE false
      DELETE FROM t USING u WHERE t.k = u.k AND g = 1 RETURNING s
      DELETE FROM t WHERE k IN (SELECT max(k) FROM t)
      SELECT rowid, * FROM t ORDER BY rowid
      UPDATE t SET k = 1, k = 2 -- invalid-query
      UPDATE t SET k = sum(k) -- invalid-query
      UPDATE t SET k = unnest([1, 2]) -- invalid-query
      UPDATE t SET k = s -- conversion
      TRUNCATE t
      INSERT INTO t VALUES (1, 2, 'again')
      FROM t`,
    "constraints hold after every kind of change": `
      CREATE TABLE u (id INT PRIMARY KEY, a VARCHAR, b DOUBLE, n INT NOT NULL DEFAULT 0 CHECK (n < 10), UNIQUE (a, b))
      CREATE TABLE t (id INT REFERENCES u, b DOUBLE, a VARCHAR, FOREIGN KEY (a, b) REFERENCES u (a, b))
      INSERT INTO u (id, a, b) VALUES (1, 'a string past twelve bytes', 0), (2, NULL, 0), (3, NULL, 0), (4, 'x', 'NaN')
      INSERT INTO u (id) VALUES (5), (5) -- constraint
      INSERT INTO u (id) VALUES (NULL) -- constraint
      INSERT INTO u (id, a, b) VALUES (5, 'a string past twelve bytes', -0.0) -- constraint
      INSERT INTO u (id, a, b) VALUES (5, 'x', 'NaN') -- constraint
      UPDATE u SET n = NULL WHERE id = 2 -- constraint
      UPDATE u SET n = id + 6 -- constraint
      UPDATE u SET id = 1 WHERE id = 2 -- constraint
      UPDATE u SET id = id + 1
      INSERT INTO u (id) VALUES (1)
      INSERT INTO t VALUES (2, NULL, 'no such'), (2, 'NaN', 'x'), (NULL, NULL, NULL)
      INSERT INTO t VALUES (2, NULL, NULL), (9, NULL, NULL) -- constraint
      UPDATE t SET b = 1 -- constraint
      DELETE FROM u WHERE id = 2 -- constraint
      DELETE FROM u WHERE a = 'x' -- constraint
      UPDATE u SET id = 20 WHERE id = 2 -- constraint
      DELETE FROM u WHERE id = 3
      INSERT INTO t (id) VALUES (3) -- constraint
      DROP TABLE u -- invalid-query
      CREATE UNIQUE INDEX once ON t (id) -- constraint
      CREATE UNIQUE INDEX once ON t (a)
      INSERT INTO t (a) VALUES ('no such') -- constraint
      DROP INDEX once
      INSERT INTO t (a) VALUES ('no such')
      FROM u
      FROM t`,
    "ON CONFLICT skips or updates": `
      CREATE TABLE t (k INT PRIMARY KEY, v VARCHAR, n INT DEFAULT 1 CHECK (n < 100))
      INSERT INTO t (k, v) VALUES (1, 'a'), (2, 'b'), (1, 'again') ON CONFLICT DO NOTHING
      INSERT OR IGNORE INTO t VALUES (2, 'c', 5), (3, 'c', 5)
      INSERT OR REPLACE INTO t (k, v) VALUES (3, 'replaced'), (4, 'new')
      INSERT INTO t AS old VALUES (1, 'x', 10), (3, 'y', 20), (3, 'z', 30), (5, 'w', 1) ON CONFLICT (k) DO UPDATE SET n = n + excluded.n WHERE old.n > 1 RETURNING *
      INSERT INTO t VALUES (1, 'x', 1) ON CONFLICT DO UPDATE SET k = 10
      INSERT INTO t VALUES (2, 'x', 1) ON CONFLICT DO UPDATE SET n = 100 -- constraint
      INSERT INTO t VALUES (2, 'x', 1) ON CONFLICT (v) DO NOTHING -- invalid-query
      FROM t`,
    "MERGE gives each row to the first clause that takes it": `
      CREATE TABLE t (k INT PRIMARY KEY, v INT DEFAULT -1)
      INSERT INTO t SELECT range, range FROM range(6)
      CREATE TABLE u AS FROM (VALUES (1, 10), (2, NULL), (3, 30), (8, 80), (9, NULL)) s(k, v)
      MERGE INTO t USING u ON t.k = u.k WHEN MATCHED AND u.v > 20 THEN DELETE WHEN MATCHED THEN UPDATE SET v = t.v + u.v WHEN NOT MATCHED AND v IS NULL THEN INSERT (k) VALUES (u.k) WHEN NOT MATCHED THEN INSERT WHEN NOT MATCHED BY SOURCE AND t.k > 4 THEN DELETE RETURNING merge_action, *
      MERGE INTO t USING (SELECT 7 AS v, 0 AS k) s USING (k) WHEN MATCHED THEN UPDATE BY NAME
      MERGE INTO t USING (VALUES (1, 1), (1, 2)) s(k, v) USING (k) WHEN MATCHED THEN UPDATE -- invalid-input
      MERGE INTO t USING u USING (k) WHEN NOT MATCHED THEN ERROR 'unknown' -- constraint
      FROM t`,
    "ROLLBACK brings back rows and their keys": `
      CREATE TABLE t (k INT PRIMARY KEY, s VARCHAR)
      INSERT INTO t SELECT range, 'before ' || range FROM range(5)
      CHECKPOINT
      BEGIN
      DELETE FROM t WHERE k = 2
      INSERT INTO t VALUES (7, 'within'), (2, 'within')
      CREATE TABLE u AS FROM t
      ROLLBACK
      INSERT INTO t VALUES (2, 'after') -- constraint
      INSERT INTO t VALUES (7, 'after')
      FROM u -- unknown-table
      BEGIN
      DELETE FROM t
      INSERT INTO t VALUES (NULL, NULL) -- constraint
      SELECT 1 -- transaction
      COMMIT
      COMMIT -- transaction
      BEGIN
      UPDATE t SET s = 'kept' WHERE k = 0
      COMMIT
      FROM t`,
  }),
)("%s", async (_, script) => {
  await expectScript(db, oracle, `DROP TABLE IF EXISTS t\nDROP TABLE IF EXISTS u${script}`);
});

test("a load keeps the bounds of every width, across batches that are all NULL", async () => {
  const types = [
    "TINYINT",
    "UTINYINT",
    "SMALLINT",
    "UINTEGER",
    "BIGINT",
    "UBIGINT",
    "HUGEINT",
    "FLOAT",
    "DOUBLE",
    "BOOLEAN",
  ];
  const columns = types.map((type) => `if(i < 300000, NULL, i % 97 + 20)::${type} AS "${type}"`);
  const edges = `if(i < 300000, NULL, 10 ** 12 + i % 9)::BIGINT AS based, if(i = 400002, 18446744073709551615, i)::UBIGINT AS top,
    if(i = 400001, 'nan', '-inf')::DOUBLE AS odd, if(i < 200000, i::VARCHAR, 'same') AS word`;
  const load = `CREATE TABLE widths AS SELECT ${columns}, ${edges} FROM range(400003) t(i)`;
  await Promise.all([db.query(load), oracle.run(load)]);
  await expectSame(db, oracle, "SELECT min(COLUMNS(*)), max(COLUMNS(*)), count(COLUMNS(*)) FROM widths");
  for (const term of ["odd > 0", "top > 2 ** 63", "based = 10 ** 12 + 8", '"FLOAT" >= 116', '"TINYINT" <= 20'])
    await expectSame(db, oracle, `SELECT count(*) FROM widths WHERE ${term}`);
  await db.query("DROP TABLE widths");
});

test("random changes to a table of many morsels leave DuckDB's rows", async () => {
  const { below: random, pick } = seeded(128);
  // Values outgrow their columns' widths and dictionaries, and NULLs come to columns that had none.
  const values = (n) => ({
    i: pick([`${n} % 100`, `-${n} * 1000`, `${n} * 100000000000`, `nullif(${n} % 3, 0)`]),
    s: pick([`'word ' || ${n} % 300`, `'a rather long string ' || ${n}`, `nullif('x' || ${n} % 2, 'x0')`]),
    f: pick([`${n} / 8`, "NULL", "'NaN'::DOUBLE"]),
    l: pick([`[${n}, NULL]`, "NULL"]),
  });
  const where = () => {
    const from = random(150000);
    return pick([
      `k = ${from}`,
      `k BETWEEN ${from} AND ${from + random(60)}`,
      `k % 4999 = ${from % 4999}`,
      `k % 31 = ${from % 31}`,
    ]);
  };
  let next = 150000;
  const rows = (count) => `SELECT n, ${Object.values(values("n"))} FROM range(${next}, ${(next += count)}) r(n)`;
  const set = (column = pick(["i", "s", "f", "l"])) => `${column} = ${values("k")[column]}`;
  const changes = [
    () => `INSERT INTO r ${rows(pick([1, 5, 300, 20000]))}`,
    () => `UPDATE r SET ${set()} WHERE ${where()}`,
    () => `UPDATE r SET ${set("i")}, ${set("s")} WHERE ${where()}`,
    () => `UPDATE r SET k = -k - 1 WHERE ${where()}`,
    () => `DELETE FROM r WHERE ${where()}`,
    () =>
      `INSERT INTO r (k, i) SELECT range * ${1 + random(9999)}, 5 FROM range(14) ON CONFLICT DO UPDATE SET i = excluded.i + k`,
  ];
  const summary = () =>
    `SELECT count(*), sum(k), sum(i * (k % 7)), count(f), max(f), sum(l[1]), count(DISTINCT s), sum(length(s) * (k % 5)),
      (SELECT count(*) FROM r WHERE i < -1000000), (SELECT count(*) FROM r WHERE s IS NULL OR s = 'x1') FROM r`;

  await expectScript(
    db,
    oracle,
    `CREATE TABLE r (k INT PRIMARY KEY, i BIGINT, s VARCHAR, f DOUBLE, l BIGINT[])
    INSERT INTO r SELECT n, 1000 + n % 50, 'word ' || n % 20, n, [n] FROM range(150000) r(n)`,
  );
  for (let step = 0; step < 60; step++) {
    await expectScript(db, oracle, step === 45 ? "CHECKPOINT" : pick(changes)());
    if (step % 4 === 3) await expectSame(db, oracle, summary());
  }
  for (const settings of [...SWITCHES, { threads: 1 }]) await expectSame(db, oracle, summary(), { settings });
  await expectSame(db, oracle, "FROM r WHERE k % 97 = 0");
});

test.each([1, 4])("a load on %i threads keeps every row, as its dictionaries grow or are given up", async (threads) => {
  const rows = `SELECT n, nullif(n % 7, 0) AS small,
    nullif('a rather long word ' || n * 7919 % 50 % (1 + n // 19000), 'a rather long word 3') AS growing,
    'text that outgrows a dictionary ' || if(n < 300000, n % 9, n) AS outgrown FROM range(1100007) r(n) WHERE n % 11 > 0`;
  const digest = (from) => rowsOf(`SELECT count(*), bit_xor(hash(n, COLUMNS(*))) FROM ${from}`);
  for (const query of [rows, `SELECT n, growing FROM (${rows})`]) {
    await db.query(`CREATE OR REPLACE TABLE loaded AS ${query}`, { settings: { threads } });
    expect(await digest("loaded")).toEqual(await digest(`(${query})`));
  }
  await db.query("DROP TABLE loaded");
});

test("scattered deletes keep the long strings that are left, and free the rest once they are most", async () => {
  const empty = await memoryUsed();
  const check = () =>
    expectSame(
      db,
      oracle,
      "SELECT count(*), sum(n), sum(n * length(s)), max(s), count(u) FROM texts WHERE s LIKE '%7'",
    );
  await expectScript(
    db,
    oracle,
    "CREATE TABLE texts AS SELECT n, repeat('x', 200) || n AS s, nullif(n % 3, 0) AS u FROM range(140000) r(n)",
  );
  const loaded = await memoryUsed();
  for (const digit of [0, 1, 2, 3, 4, 5, 6, 8]) {
    await expectScript(
      db,
      oracle,
      `DELETE FROM texts WHERE n % 10 = ${digit}\nINSERT INTO texts VALUES (7, repeat('new', 9) || 7, NULL)`,
    );
    await check();
  }
  expect(await memoryUsed()).toBeLessThan(empty + (loaded - empty) / 2);
  await expectScript(db, oracle, "DROP TABLE texts");
  expect(await memoryUsed()).toBe(empty);
});

describe("versions", () => {
  const create = (rows) =>
    db.query(
      `CREATE OR REPLACE TABLE v (k BIGINT PRIMARY KEY, s VARCHAR); INSERT INTO v SELECT range, 'v' || range % 9 FROM range(${rows})`,
    );

  test("an open stream reads the version that it began with, even one that is rolled back", async () => {
    await create(300000);
    await db.query("INSERT INTO v VALUES (-1, 'kept'); BEGIN; INSERT INTO v VALUES (-2, 'undone')");
    const last = [];
    let count = 0;
    for await (const { rows } of db.streamText("FROM v")) {
      if (count === 0)
        await db.query(
          "ROLLBACK; INSERT INTO v VALUES (-3, 'later'); UPDATE v SET s = NULL; DELETE FROM v WHERE k > 5",
        );
      count += rows.length;
      last.push(...rows.slice(-3));
    }
    expect([count, last.slice(-3)]).toEqual([
      300002,
      [
        ["299999", "v2"],
        ["-1", "kept"],
        ["-2", "undone"],
      ],
    ]);
  });

  test("a failed or cancelled statement changes nothing, and gives its memory back", async () => {
    await create(1000);
    const [before, memory] = [await rowsOf("FROM v"), await memoryUsed()];
    const many = (count) => `INSERT INTO v SELECT 1000 + range, 'new string number ' || range FROM range(${count})`;
    await expect(db.query(`${many(400000)} UNION ALL SELECT 5, 'twice'`)).rejects.toMatchObject({ code: "constraint" });
    await expect(db.query(many(1e10), { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      code: "cancelled",
    });
    await expect(db.query(many(1e10), { settings: { memory_limit: memory + 30e6 } })).rejects.toMatchObject({
      code: "out-of-memory",
    });
    expect(await rowsOf("FROM v")).toEqual(before);
    expect(await memoryUsed()).toBeLessThanOrEqual(memory);
    expect(await rowsOf(many(3))).toEqual([["3"]]);
    await expect(db.query("INSERT INTO v VALUES (999, NULL)")).rejects.toMatchObject({ code: "constraint" });
  });

  test("writers at the same time lose nothing, and one that waits can be cancelled", async () => {
    await create(200000);
    const statements = Array.from({ length: 20 }, (_, i) =>
      i % 2 ? `INSERT INTO v VALUES (${-i}, 'new')` : "UPDATE v SET s = s || '+' WHERE k >= 0",
    );
    await Promise.all(statements.map((sql) => db.query(sql)));
    expect(await rowsOf("SELECT count(*), max(s) FROM v")).toEqual([["200010", "v8++++++++++"]]);

    const controller = new AbortController();
    const endless = db
      .query("DELETE FROM v WHERE k = (SELECT max(range % 7) FROM range(10000000000000))", controller)
      .catch(({ code }) => code);
    await expect(db.query("DELETE FROM v", { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
      code: "cancelled",
    });
    expect(await rowsOf("SELECT count(*) FROM v")).toEqual([["200010"]]);
    controller.abort();
    expect(await endless).toBe("cancelled");
  });

  test("a small change shares the table's memory, its scans stay narrow, and DROP frees it all", async () => {
    await db.query("DROP TABLE IF EXISTS v");
    const empty = await memoryUsed();
    await db.query("CREATE TABLE v AS SELECT range AS k, range % 100 AS n, 'v' || range % 9 AS s FROM range(2000000)");
    const code = async () =>
      (await db.explain("SELECT sum(n) FROM v WHERE s = 'v1'")).pipelines[0].primitives.map(({ ir }) => ir);
    const [loaded, before] = [await memoryUsed(), await code()];
    await db.query(
      "BEGIN; UPDATE v SET n = 7 WHERE k = 1000000; DELETE FROM v WHERE k = 5; INSERT INTO v VALUES (3, 3, 'v3')",
    );
    expect(await memoryUsed()).toBeLessThan(loaded + (loaded - empty) / 10);
    expect(await code()).toEqual(before);
    await db.query("COMMIT; DROP TABLE v");
    expect(await memoryUsed()).toBe(empty);
  });

  test("rows that come and go do not pile up", async () => {
    await create(10);
    const churn = "INSERT INTO v SELECT 10 + range, 'w' FROM range(20000); DELETE FROM v WHERE k >= 10;";
    await db.query(churn);
    const memory = await memoryUsed();
    await db.query(churn.repeat(10));
    expect(await memoryUsed()).toBeLessThanOrEqual(memory);
  });
});

import { readdirSync, rmSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { open } from "../../src/client/index.ts";
import { expectSame, openOracle, openX128, scratchFolder } from "../support.ts";

const ROWS = 150_000;
const folder = scratchFolder();
const [db, oracle] = await Promise.all([openX128({ threads: 2, memoryLimit: "8MB" }), openOracle()]);
await oracle.run(`COPY (
  SELECT i AS id, i * 7919 % 100003 AS k, CASE WHEN i % 3 > 0 THEN i * 31 % 50021 END AS holey,
    CASE WHEN i % 2 = 0 THEN 7 ELSE i END AS skewed, i % 5 AS few, (i % 1000 / 8)::DECIMAL(12, 3) AS price,
    CASE WHEN i % 11 > 0 THEN repeat('ab', i % 23) || (i * 131 % 90001) END AS text, [i, i % 7] AS list
  FROM range(${ROWS}) r(i)) TO '${folder}/t.parquet' (ROW_GROUP_SIZE 4096)`);
for (const engine of [db, { query: oracle.run }]) await engine.query(`CREATE VIEW t AS FROM '${folder}/t.parquet'`);
const idle = (await db.status()).memoryUsed;

afterEach(async () => expect(await db.status()).toMatchObject({ spilledBytes: 0 }));

const digest = (sql) => `SELECT count(*) AS n, sum(md5_number_lower(q::VARCHAR)) AS digest FROM (${sql}) q`;
const numbered = (sql) => `SELECT row_number() OVER () AS place, * FROM (${sql})`;
const spillers = ({ operator, spilledBytes, children }) => [
  ...(spilledBytes ? [operator] : []),
  ...children.flatMap(spillers),
];

/** One run gives both the rows and the report. */
async function expectSpilled(sql, settings) {
  const result = await db.execute(digest(sql), { settings });
  const [actual, { plan }] = [await result.sliceText(0, 1), await result.report()];
  await result.release();
  expect(actual).toEqual(await oracle.queryText(digest(sql)));
  expect(spillers(plan)).not.toEqual([]);
}

const each = (queries) => test.each(queries)("%s", (sql) => expectSpilled(sql));

test("a statement that starts again gives back the numbers that it took from a sequence", async () => {
  await db.query("CREATE SEQUENCE numbers");
  const sql =
    "SELECT min(n), max(n) FROM (SELECT DISTINCT nextval('numbers') AS n, repeat('x', 99) || i FROM range(100000) r(i))";
  for (const before of [0, 100000])
    expect((await db.queryText(sql)).rows).toEqual([[`${before + 1}`, `${before + 100000}`]]);
  await db.query("DROP SEQUENCE numbers");
});

test("a stream whose later rows are far wider than its first takes as few at a time as a query's last attempt", async () => {
  const sql = "SELECT repeat('x', if(i < 3000, 5, 4000)) FROM range(8000) r(i)";
  // It needs most when both workers take part, which one run may not show.
  for (let run = 0; run < 10; run++) {
    let rows = 0;
    for await (const batch of db.stream(sql)) rows += batch.numRows;
    expect(rows).toBe(8000);
  }
});

describe("aggregates", () =>
  each([
    "SELECT text, count(*), sum(price), min(id), max(list), avg(few) FROM t GROUP BY text",
    "SELECT k, holey, min(text), arg_max(text, id) FROM t GROUP BY ALL",
    "SELECT DISTINCT text, list FROM t",
    "SELECT few, count(DISTINCT text), count(DISTINCT list), median(few) FROM t GROUP BY few",
    "SELECT count(DISTINCT text || id), sum(DISTINCT k) FROM t",
    "SELECT k, list(text ORDER BY id), median(price), string_agg(text, '|' ORDER BY id) FROM t GROUP BY k",
    "SELECT text, few, k, grouping(text, few), count(*), max(list) FROM t GROUP BY ROLLUP (text, few, k)",
    "SELECT text, list FROM t EXCEPT ALL SELECT text, list FROM t WHERE id % 4 = 0",
  ]));

test("distinct values that spill keep their keys' dictionary", async () => {
  for (const engine of [db, { query: oracle.run }])
    await engine.query("CREATE TABLE coded AS SELECT 'kind ' || few AS kind, id FROM t");
  await expectSpilled("SELECT kind, count(DISTINCT repeat('x', 30) || id) FROM coded GROUP BY kind");
  await db.query("DROP TABLE coded");
});

describe("joins", () => {
  const right = "(SELECT id + 50000 AS r, holey AS h, skewed AS s, text AS t2, list AS l2 FROM t)";
  each([
    "SELECT a.id, b.id AS other, b.list FROM t a JOIN t b USING (text)",
    ...["LEFT", "RIGHT", "FULL"].map((type) => `FROM t ${type} JOIN ${right} ON holey = h AND (id + r) % 3 = 0`),
    `FROM t JOIN ${right} ON id = s`,
    `FROM t JOIN ${right} ON text IS NOT DISTINCT FROM t2 AND id = r - 50000`,
    ...["SEMI", "ANTI"].map((type) => `FROM t ${type} JOIN ${right} ON text = t2 AND list < l2`),
    "SELECT id, text || id IN (SELECT text || (id + 90001) FROM t) FROM t",
    "SELECT id, text || id IN (SELECT coalesce(text, '') || (id - id % 2) FROM t) FROM t",
    `FROM t ASOF JOIN ${right} ON k % 50021 = h AND id <= r`,
    "SELECT id, (SELECT max(text) FROM t b WHERE b.k = a.k AND b.text > a.text) FROM t a",
  ]);
});

describe("sorts", () => {
  each([
    numbered("FROM t ORDER BY text DESC NULLS FIRST, id"),
    numbered("FROM t ORDER BY list[2], price * 2 DESC, list"),
    numbered("FROM t ORDER BY holey, id LIMIT 100000 OFFSET 777"),
    numbered(
      "SELECT *, CASE WHEN k < 9000 THEN 'a label that is long' WHEN few > 1 THEN 'b' END AS s FROM t ORDER BY s, id",
    ),
  ]);

  test("rows with equal keys keep their order", async () => {
    const expected = await oracle.queryText(digest(numbered("FROM t ORDER BY few DESC, id")));
    expect(await db.queryText(digest(numbered("FROM t ORDER BY few DESC")))).toEqual(expected);
  });

  test("a shuffle has each row once, and evenly mixed", async () => {
    const shuffled = numbered("FROM t ORDER BY random()");
    const { rows } = await db.queryText(
      `SELECT count(*), sum(id), max(text), max(list), corr(place, id) FROM (${shuffled})`,
    );
    expect(rows[0].slice(0, 2).map(Number)).toEqual([ROWS, (ROWS * (ROWS - 1)) / 2]);
    expect(Math.abs(Number(rows[0][4]))).toBeLessThan(0.05);
  });
});

describe("windows", () =>
  each([
    "SELECT *, rank() OVER w, sum(price) OVER w, lag(text) OVER w FROM t WINDOW w AS (PARTITION BY k % 999 ORDER BY id)",
    "SELECT *, row_number() OVER (PARTITION BY few ORDER BY text, id) FROM t",
    `SELECT *, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(holey) OVER w,
      sum(price) OVER w, min(text) OVER w, max(holey) OVER w FROM t WINDOW w AS (ORDER BY k // 3 DESC)`,
    `SELECT *, lag(text, 3, 'none') OVER w, lead(list) OVER w, ntile(7) OVER w, sum(holey) OVER (w ROWS UNBOUNDED PRECEDING),
      avg(few) OVER (w ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING) FROM t WINDOW w AS (PARTITION BY skewed = 7 ORDER BY k, id)`,
  ]));

test("a running min of several values is not computed in stretches, which cannot carry it", () =>
  expect(db.query(digest("SELECT *, min(k, 2) OVER (ORDER BY id) FROM t"))).rejects.toMatchObject({
    code: "out-of-memory",
  }));

test.each(["16MB", "20MB"])(
  "a change is made once, and says so, with RETURNING rows that fill %s",
  async (memoryLimit) => {
    const own = await open({ threads: 2, memoryLimit });
    try {
      await own.query("CREATE TABLE log (i BIGINT, s VARCHAR)");
      const result = await own.execute(
        "INSERT INTO log SELECT i, repeat('a', 16) || i FROM range(40000) r(i) RETURNING i, s, s || s, s || s || s",
      );
      expect((await result.sliceText(39_999)).rows.map(([i]) => i)).toEqual(["39999"]);
      expect((await own.queryText("SELECT count(*) FROM log")).rows).toEqual([["40000"]]);
    } finally {
      await own.close();
    }
  },
);

describe("kept rows", () => {
  each([
    "WITH c AS MATERIALIZED (FROM t) FROM c WHERE few = 1 UNION ALL FROM c WHERE few > 2",
    "FROM t LIMIT 90% OFFSET 1000",
  ]);

  test("a large result is read, and queried, from its file until it is released", async () => {
    const result = await db.execute("FROM t");
    expect((await db.status()).spilledBytes).toBeGreaterThan(8e6);
    expect(result.rowCount).toBe(ROWS);
    for (const [from, to] of [
      [0, 3],
      [70_000, 79_000],
      [ROWS - 2, ROWS],
      [ROWS, ROWS],
    ])
      expect(await result.sliceText(from, to)).toEqual(
        await oracle.queryText(`FROM t LIMIT ${to - from} OFFSET ${from}`),
      );
    const sql = (table) => digest(numbered(`FROM ${table} ORDER BY text, id`));
    expect(await db.queryText(sql("kept"), { tables: { kept: result } })).toEqual(await oracle.queryText(sql("t")));
    await result.release();
  });

  test("a recursion's step still sees every round", () =>
    expectSpilled(`WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + step FROM r JOIN range(1, 9) s(step) ON step = n % 8 + 1 WHERE n < 99)
      SELECT text, list, count(*) + (SELECT sum(n) FROM r) FROM t GROUP BY ALL`));
});

const GROUPS = "SELECT text, list, first(k), count(*) FROM t GROUP BY ALL";

test.each([{ threads: 1 }, { fusion: false }, { simd: false }, { vector_size: 77 }])("spills with %o", (settings) =>
  expectSpilled(`SELECT *, row_number() OVER (ORDER BY list) FROM (${GROUPS}) JOIN t USING (list, text)`, settings),
);

test("the profile has the work on all pieces, and the rows of each operator once", async () => {
  const { plan, pipelines } = await db.explain("FROM t ORDER BY text", { analyze: true });
  expect(plan.rows).toBe(ROWS);
  const sorted = pipelines.flatMap(({ primitives }) => primitives).filter(({ name }) => name === "sort_first_word");
  expect(sorted.reduce((sum, { rows }) => sum + rows, 0)).toBeGreaterThan(0.9 * ROWS);
});

describe("the files and the memory go", () => {
  afterEach(async () => expect((await db.status()).memoryUsed - idle).toBeLessThan(100_000));

  test("when a stream is left", async () => {
    for await (const batch of db.stream("FROM t ORDER BY text")) {
      expect(batch.numRows).toBeGreaterThan(0);
      expect((await db.status()).spilledBytes).toBeGreaterThan(0);
      break;
    }
  });

  test("when a query is cancelled", async () => {
    const controller = new AbortController();
    const running = db.query("SELECT count(DISTINCT i::VARCHAR) FROM range(1e11::BIGINT) r(i)", controller);
    await vi.waitUntil(async () => (await db.status()).spilledBytes > 0, { timeout: 60_000 });
    controller.abort();
    await expect(running).rejects.toMatchObject({ code: "cancelled" });
  });

  test("when the files reach their limit", async () => {
    const limited = (size) => db.query(GROUPS, { settings: { max_temp_directory_size: size } });
    await expect(limited("1MB")).rejects.toMatchObject({
      code: "io",
      message: expect.stringMatching(/allowed for temporary files/),
    });
    await expect(limited("0")).rejects.toMatchObject({ code: "out-of-memory" });
  });

  test("when one group does not fit", () =>
    expect(db.query("SELECT median(text) FROM t, range(3)")).rejects.toMatchObject({ code: "out-of-memory" }));
});

describe("in the temporary folder", () => {
  async function withTemporaryFolder(path, work) {
    vi.stubEnv("TMPDIR", path);
    const own = await open({ threads: 1, memoryLimit: "8MB" });
    vi.unstubAllEnvs();
    await own.query(`CREATE VIEW t AS FROM '${folder}/t.parquet'`);
    await work(own).finally(() => own.close());
  }

  test("a file has no name, so a process that is killed leaves none", () =>
    withTemporaryFolder(folder, async (own) => {
      await own.execute("FROM t");
      expect((await own.status()).spilledBytes).toBeGreaterThan(0);
      expect(readdirSync(folder).filter((name) => name.includes("x128"))).toEqual([]);
    }));

  test("a file that cannot be written fails that query alone", () =>
    withTemporaryFolder(`${folder}/missing`, async (own) => {
      rmSync(`${folder}/missing`, { recursive: true, force: true });
      await expect(own.query(GROUPS)).rejects.toMatchObject({
        code: "io",
        message: expect.stringMatching(/temporary file could not be used/),
      });
      await expectSame(own, oracle, "SELECT sum(k) FROM t");
    }));
});

import { tableFromIPC, tableToIPC } from "apache-arrow";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { open, QueryError } from "../../src/client/index.ts";
import { openOracle, openX128, scratchFolder } from "../support.ts";

const folder = scratchFolder();
const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const path = join(folder, "numbers.parquet");
await oracle.run(`COPY (SELECT range AS n, 'number ' || range AS label FROM range(50000)) TO '${path}'`);
await db.query(
  "CREATE TABLE kept AS SELECT range AS amount, 'a string of some length ' || range AS label FROM range(100000)",
);

const ENDLESS = "SELECT sum(range % 7) FROM range(10000000000000)";
const rowsOf = async (sql, options) => (await db.queryText(sql, options)).rows;
const memoryUsed = async () => (await db.status()).memoryUsed;

describe("results", () => {
  test("Arrow has each type, exactly", async () => {
    const table = await db.query(`
      SELECT true AS b, 1::TINYINT AS i8, 65535::USMALLINT AS u16, -5 AS i32, 9007199254740993 AS i64, -2::HUGEINT AS i128,
        1.5::FLOAT AS f32, 0.1::DOUBLE AS f64, -123.45 AS dec, 'twelve bytes and more, é' AS s, 'ab'::BLOB AS blob,
        DATE '1969-12-31' AS day, TIMESTAMP '1970-01-01 00:00:01.000001' AS ts, INTERVAL '14 months 3 days 1 second' AS span
      UNION ALL SELECT ${Array(14).fill("NULL")}`);
    const copy = tableFromIPC(tableToIPC(table));
    expect(copy.schema.fields.map(({ type }) => String(type))).toEqual([
      "Bool",
      "Int8",
      "Uint16",
      "Int32",
      "Int64",
      "Decimal[38e0]",
      "Float32",
      "Float64",
      "Decimal[5e+2]",
      "Utf8",
      "Binary",
      "Date32<DAY>",
      "Timestamp<MICROSECOND>",
      "Interval<MONTH_DAY_NANO>",
    ]);
    const first = copy.get(0).toJSON();
    expect(first).toMatchObject({
      b: true,
      i8: 1,
      u16: 65535,
      i32: -5,
      i64: 9007199254740993n,
      f32: 1.5,
      f64: 0.1,
      day: -86400000,
    });
    expect([first.s, [...first.blob], String(first.dec), String(first.i128)]).toEqual([
      "twelve bytes and more, é",
      [97, 98],
      "-12345",
      "-2",
    ]);
    expect(copy.getChild("ts").data[0].values[0]).toBe(1000001n);
    expect([...first.span]).toEqual([14, 3, 1e9, 0]);
    expect(Object.values(copy.get(1).toJSON())).toEqual(Array(14).fill(null));
  });

  test("Arrow keeps columns of one name apart, and the columns of an empty result", async () => {
    for (const where of ["true", "false"]) {
      const table = await db.query(`SELECT 1 AS x, 'a' AS x, NULL AS x WHERE ${where}`);
      expect(table.schema.fields.map(({ name, type }) => `${name} ${type}`)).toEqual(["x Int32", "x Utf8", "x Null"]);
      expect([0, 1, 2].map((i) => [...table.getChildAt(i)])).toEqual(
        where === "true" ? [[1], ["a"], [null]] : [[], [], []],
      );
    }
  });

  test("Arrow keeps each value beside any run of NULLs", async () => {
    const table = await db.query(
      "SELECT CASE WHEN range % 40 < 9 THEN 'v' || range END, CASE WHEN range % 40 > 20 THEN range % 2 = 0 END FROM range(99)",
    );
    const expected = (value) => Array.from({ length: 99 }, (_, i) => value(i));
    expect([...table.getChildAt(0)]).toEqual(expected((i) => (i % 40 < 9 ? `v${i}` : null)));
    expect([...table.getChildAt(1)]).toEqual(expected((i) => (i % 40 > 20 ? i % 2 === 0 : null)));
  });

  test("a large result is whole and in order through every interface", async () => {
    const sql = "SELECT range AS n, CASE WHEN range % 3 > 0 THEN 'row number is ' || range END AS s FROM range(400001)";
    const isRight = (n, s, i) => Number(n) === i && s === (i % 3 ? `row number is ${i}` : null);
    const table = await db.query(sql);
    const strings = table.getChild("s").toArray();
    expect(
      table
        .getChild("n")
        .toArray()
        .filter((n, i) => isRight(n, strings[i], i)),
    ).toHaveLength(400001);
    expect((await rowsOf(sql)).filter(([n, s], i) => isRight(n, s, i))).toHaveLength(400001);
    let streamed = 0;
    for await (const batch of db.stream(sql)) {
      expect(isRight(batch.get(0).n, batch.get(0).s, streamed)).toBe(true);
      streamed += batch.numRows;
    }
    expect(streamed).toBe(400001);
  });

  test("a kept result outlives its table, and gives its memory back", async () => {
    const before = await memoryUsed();
    await db.query("CREATE TABLE brief AS SELECT 'one of a few long strings ' || amount % 3 AS few, label FROM kept");
    const result = await db.execute("FROM brief");
    await db.query(
      "DROP TABLE brief; CREATE TABLE other AS SELECT repeat('z', 40) || range FROM range(200000); DROP TABLE other",
    );
    expect(result.rowCount).toBe(100000);
    expect((await result.sliceText(99999, 200000)).rows).toEqual([
      ["one of a few long strings 0", "a string of some length 99999"],
    ]);
    expect((await result.slice(10, 70010)).getChild("label").get(69999)).toBe("a string of some length 70009");
    expect((await result.report()).plan.operator).toBe("Scan");
    await result.release();
    await expect(result.slice(0, 1)).rejects.toMatchObject({ code: "closed" });
    expect(await memoryUsed()).toBe(before);
  });

  test("a report names and measures the primitives, as plain JSON", async () => {
    const sql = "SELECT sum(amount * 2) FROM kept WHERE amount % 4 = 0";
    const report = await db.explain(sql, { analyze: true, settings: { vector_size: 1000, threads: 1 } });
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
    expect(report.clockGHz).toBeGreaterThan(0);
    const [filter, sum] = report.pipelines[0].primitives;
    expect([filter.rows, sum.rows]).toEqual([100000, 25000]);
    expect(filter.calls).toBeGreaterThanOrEqual(100);
    expect(sql.slice(filter.span.from, filter.span.to)).toBe("amount % 4 = 0");
    for (const key of ["estimatedCyclesPerRow", "cyclesPerRow"]) expect(filter[key]).toBeGreaterThan(0);
    expect((await db.explain(ENDLESS)).pipelines[0].primitives[0]).not.toHaveProperty("calls");
  });
});

describe("requests", () => {
  test("the last statement gives the result, and parameters stay values", async () => {
    expect(await rowsOf("CREATE VIEW two AS SELECT 2 AS n; SELECT n FROM two; SELECT n + 1 FROM two;")).toEqual([
      ["3"],
    ]);
    const params = [1, 2.5, 2n ** 70n, "'; DROP TABLE kept; --", null, new Date(0)];
    expect(await rowsOf("SELECT ?, ?, ?, ?, ?, ?", { params })).toEqual([
      ["1", "2.5", String(2n ** 70n), params[3], null, "1970-01-01 00:00:00"],
    ]);
  });

  test("settings last for the database or for one query, and bad ones are refused", async () => {
    expect(await rowsOf("SELECT 7 / 2", { settings: { integer_division: true } })).toEqual([["3"]]);
    expect(await rowsOf("SELECT 7 / 2")).toEqual([["3.5"]]);
    expect(await rowsOf("SET integer_division = true; SELECT 7 / 2")).toEqual([["3"]]);
    expect(await rowsOf("RESET integer_division; SELECT 7 / 2")).toEqual([["3.5"]]);
    await expect(db.query("SET vector_sise = 1")).rejects.toMatchObject({
      code: "unknown-setting",
      hint: 'Did you mean "vector_size"?',
    });
    await expect(db.query("SET vector_size = 0")).rejects.toMatchObject({ code: "invalid-input" });
    await expect(open({ memoryLimit: "plenty" })).rejects.toMatchObject({ code: "invalid-input" });
  });

  test("a file is read from a path, bytes, a Blob or a URL", async () => {
    const bytes = readFileSync(path);
    for (const source of [bytes, new Blob([bytes]), pathToFileURL(path)]) {
      await db.registerFile("it's.parquet", source);
      expect(await rowsOf("SELECT sum(n) FROM 'it''s.parquet'")).toEqual([["1249975000"]]);
    }
    expect(await db.catalog()).toContainEqual(
      expect.objectContaining({ name: "it's.parquet", kind: "file", rowCount: 50000 }),
    );
    await db.unregisterFile("it's.parquet");
    await expect(db.query("FROM 'it''s.parquet'")).rejects.toMatchObject({ code: "file-not-found" });
    expect(await rowsOf(`SELECT max(label) FROM read_parquet('${path}')`)).toEqual([["number 9999"]]);
  });

  test("databases are apart, and a closed one says so", async () => {
    const other = await open({ threads: 1 });
    await expect(other.query("FROM kept")).rejects.toMatchObject({ code: "unknown-table" });
    const running = other.query(ENDLESS).catch((error) => error);
    await other.close();
    expect((await running).code).toBe("closed");
    await expect(other.query("SELECT 1")).rejects.toMatchObject({ code: "closed" });
  });

  test("a Node program outlasts closing a busy database, and ends without closing an idle one", () => {
    const program = `import { open } from "${new URL("../../src/client/index.ts", import.meta.url)}";
      const busy = await open({ threads: 1 });
      busy.query("${ENDLESS}").catch(() => {});
      await busy.close();
      console.log((await (await open({ threads: 2 })).queryText("SELECT 42")).rows[0][0]);`;
    const loader = new URL("../register-typescript.js", import.meta.url).href;
    expect(
      execFileSync(process.execPath, ["--import", loader, "--input-type=module", "-e", program], { encoding: "utf8" }),
    ).toBe("42\n");
  });

  test.each([1, 2])("neither an endless query nor an open stream holds up another, on %i threads", async (threads) => {
    const before = await memoryUsed();
    const options = { settings: { threads } };
    const stop = new AbortController();
    const endless = db.query(ENDLESS, { ...options, signal: stop.signal }).catch((error) => error);
    await db.query("CREATE TABLE doomed AS FROM kept");
    const stream = db.stream("SELECT label FROM doomed, range(1000000)", options)[Symbol.asyncIterator]();
    await stream.next();
    await db.query("DROP TABLE doomed");
    expect(await rowsOf("SELECT count(*) FROM kept", options)).toEqual([["100000"]]);
    expect((await stream.next()).value.get(0).label).toMatch(/^a string of some length \d+$/);
    await stream.return();
    stop.abort();
    expect((await endless).code).toBe("cancelled");
    expect(await memoryUsed()).toBe(before);
  });
});

describe("memory follows the answer, not the input", () => {
  const settings = { memory_limit: "48MiB" };

  test.each([
    ["SELECT * FROM (FROM range(10000000000) UNION ALL SELECT 1) LIMIT 1", "0"],
    ["SELECT sum(range) FROM (FROM range(30000000) UNION ALL SELECT 1)", "449999985000001"],
    ["FROM range(100000000) LIMIT 1 OFFSET 30000000", "30000000"],
    ["SELECT count(*) FROM (FROM range(10000000000000) WHERE range IN (5, 200000, 400000, 600000) LIMIT 4)", "4"],
    [
      "SELECT 'a long prefix of some text ' || range FROM range(3000000) ORDER BY range DESC LIMIT 1",
      "a long prefix of some text 2999999",
    ],
    [
      "SELECT max('a long prefix of some text ' || range + 10000000) FROM range(3000000)",
      "a long prefix of some text 12999999",
    ],
  ])("%s", async (sql, value) => expect(await rowsOf(sql, { settings })).toEqual([[value]]));

  test("a stream under a huge LIMIT", async () => {
    const stream = db.stream("FROM range(1000000000) LIMIT 500000000 OFFSET 7", { settings })[Symbol.asyncIterator]();
    expect((await stream.next()).value.get(0).range).toBe(7n);
    await stream.return();
  });

  test("strings that pass through a union or a limit outlast their batch", async () => {
    const strings = (tag) => `SELECT range AS n, '${tag} with a long tail ' || range AS s FROM range(700000)`;
    const sql = `SELECT min(s), max(s), count(DISTINCT s) FROM (FROM (${strings("a")} UNION ALL ${strings("b")}) LIMIT 1300000 OFFSET 1)`;
    expect(await rowsOf(sql)).toEqual([["a with a long tail 1", "b with a long tail 99999", "1300000"]]);
  });

  test("a statement that has taken effect says so, even when the memory is full", async () => {
    const full = { settings: { memory_limit: "1MB" } };
    for (const sql of ["CREATE VIEW brief AS SELECT 1", "DROP VIEW brief"])
      await (await db.execute(sql, full)).release();
    await expect(db.query("FROM brief")).rejects.toMatchObject({ code: "unknown-table" });
  });
});

test("an onProgress that throws fails its query, and leaves nothing behind", async () => {
  const before = await memoryUsed();
  const onProgress = () => {
    throw new RangeError("mine");
  };
  for (const sql of [ENDLESS, "FROM kept"]) await expect(db.execute(sql, { onProgress })).rejects.toThrow(RangeError);
  expect(await memoryUsed()).toBe(before);
  for (const params of [null, [() => 1]])
    await expect(db.query("SELECT ?", { params })).rejects.toMatchObject({ code: "invalid-input" });
});

describe("after a failure the next query runs, no table is lost and the memory is back", () => {
  const [cutOff, notParquet] = ["cut.parquet", "page.parquet"].map((name) => join(folder, name));
  writeFileSync(cutOff, readFileSync(path).subarray(0, 5000));
  writeFileSync(notParquet, "<html>Not found</html>");

  async function failure(sql, options) {
    const before = await memoryUsed();
    const error = await db.query(sql, options).catch((error) => error);
    expect(error).toBeInstanceOf(QueryError);
    expect(await memoryUsed()).toBe(before);
    expect(await rowsOf("SELECT sum(amount), max(label) FROM kept")).toEqual([
      ["4999950000", "a string of some length 99999"],
    ]);
    return {
      code: error.code,
      message: error.message,
      hint: error.hint,
      at: error.span && sql.slice(error.span.from, error.span.to),
    };
  }

  test.each([
    ["SELECT amount FROM kept WHERE ) > 1", { code: "syntax", at: ")" }],
    ["SELECT amuont FROM kept", { code: "unknown-column", at: "amuont", hint: 'Did you mean "amount"?' }],
    [
      "SELECT max(amount * 100000000000000) FROM kept",
      { code: "overflow", at: "amount * 100000000000000", message: expect.stringContaining("BIGINT") },
    ],
    ["CREATE OR REPLACE TABLE kept AS SELECT 1 // (amount - 99999) FROM kept", { code: "division-by-zero" }],
    [
      `FROM '${cutOff}'`,
      { code: "invalid-file", message: expect.stringMatching(/cut\.parquet.*(incomplete|cut off)/) },
    ],
    [`FROM '${notParquet}'`, { code: "invalid-file", message: expect.stringMatching(/page\.parquet.*not a Parquet/) }],
  ])("%s", async (sql, expected) => expect(await failure(sql)).toMatchObject(expected));

  test.each([
    "SELECT count(DISTINCT range * 1000003) FROM range(100000000)",
    "SELECT range FROM range(100000000) ORDER BY range % 1000",
    "SELECT count(*) FROM range(100000000) a JOIN range(100000000) b ON a.range = b.range",
    "CREATE OR REPLACE TABLE kept AS SELECT 'a string of some length ' || range FROM range(100000000)",
  ])("over the budget, with no room on disk: %s", async (sql) => {
    const error = await failure(sql, { settings: { memory_limit: "32MiB", max_temp_directory_size: 0 } });
    expect(error).toMatchObject({ code: "out-of-memory", message: expect.stringContaining("32.0 MiB") });
  });

  describe.each([1, 2])("cancelled on %i threads", (threads) =>
    test.each([
      ENDLESS,
      "SELECT count(*) FROM kept a, kept b, kept c WHERE (a.amount + b.amount + c.amount) % 7 = 9 - c.amount % 3 * 2",
      "SELECT count(*) FROM range(100000000) a LEFT JOIN kept b ON (a.range + b.amount) % 1000003 = -1 + b.amount % 2 * 2000000 - a.range % 2",
      "CREATE OR REPLACE TABLE kept AS SELECT range % 2 FROM range(10000000000000) WHERE range % 1000 = 0",
    ])("%s", async (sql) => {
      const stop = new AbortController();
      const onProgress = ({ rowsScanned }) => rowsScanned > 0 && stop.abort();
      expect(await failure(sql, { settings: { threads }, signal: stop.signal, onProgress })).toMatchObject({
        code: "cancelled",
      });
    }),
  );
});

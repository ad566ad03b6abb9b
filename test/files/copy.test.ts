import { tableFromIPC } from "apache-arrow";
import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const folder = scratchFolder();
const [db, oracle] = await Promise.all([openX128(), openOracle()]);
const at = (name) => join(folder, name);
const read = (name) => readFileSync(at(name), "utf8");
const both = (sql) => Promise.all([db.query(sql), oracle.run(sql)]);
const rowsOf = async (engine, sql) => (await engine.queryText(sql)).rows;

/** Each makes a value of a whole number `#` below 2^31. */
const LEAVES = [
  "# % 2 = 0",
  "(# % 256 - 128)::TINYINT",
  "(# % 65536)::USMALLINT",
  "(# - 1000000000)::INTEGER",
  "(# * 2)::UINTEGER",
  "(# - 1000000000) * 4000000007",
  "#::UBIGINT * 8000000011::UBIGINT",
  "((# % 2000 - 1000) / 8)::FLOAT",
  "[# / 7, 'nan'::DOUBLE, '-inf'::DOUBLE, '-0.0'::DOUBLE, 0, 1e300][# % 6 + 1]",
  "(# % 9999 - 5000)::DECIMAL(4,0) * 0.01",
  "#::DECIMAL(18,3)",
  "(# - 1000000000)::DECIMAL(38,20)",
  "DATE '1900-01-01' + (# % 90000)::INTEGER",
  "TIME '00:00:00' + to_microseconds(# * 40)",
  "make_timestamp((# - 1000000000) * 1000003)",
  "make_timestamp(# * 1000003)::TIMESTAMPTZ",
  "make_timestamp(# * 1000000)::TIMESTAMP_S",
  "make_timestamp(# * 1000)::TIMESTAMP_MS",
  "make_timestamp(# * 1001)::TIMESTAMP_NS",
  "to_days((# % 400)::INTEGER) + to_milliseconds(# % 100000)",
  "md5(#::VARCHAR)::UUID",
  "unhex(md5(#::VARCHAR)[1 : # % 17 * 2])",
  "['a', 'b'][# % 2 + 1]::ENUM('b', 'a')",
  `['', 'a,b', 'say "so"', 'two' || chr(10) || 'lines', 'Zoë 🙂', ' #\\ ', 'NULL'][# % 7 + 1]`,
  "repeat('word ', # % 30) || #",
];

function randomTable(seed, rows, leaves) {
  const next = seeded(seed).below;
  const number = () => `((n % ${[3, 700, 1e9][next(3)]} + ${next(999)}) * ${next(1e9)} % 2147483647)`;
  const orNull = (value) => (next(4) ? `CASE WHEN ${number()} % 5 > 0 THEN ${value} END` : value);
  const value = (leaf, [shape, ...inner]) => {
    const child = () => value(leaf, inner);
    const shapes = [
      () => `[${child()}, ${child()}][1 : ${number()} % 3]`,
      () => `{a: ${child()}, "b c": ${number()}}`,
      () => `MAP {'k' || n % 3: ${child()}}`,
    ];
    return orNull(shape !== undefined ? shapes[shape]() : `(${leaf.replaceAll(/#(?!\\)/g, `${number()}`)})`);
  };
  const nesting = () => Array.from({ length: 1 + next(3) }, () => next(3));
  const columns = leaves.flatMap((leaf, i) => [`${value(leaf, [])} AS f${i}`, `${value(leaf, nesting())} AS n${i}`]);
  return `SELECT n, ${columns.join(", ")} FROM range(${rows}) t(n)`;
}

/** Has both engines write, and expects the same bytes. */
async function expectSameText(source, extension, options = "", settings = {}) {
  await db.query(`COPY ${source} TO '${at(`ours.${extension}`)}' ${options}`, { settings });
  await oracle.run(`COPY ${source} TO '${at(`theirs.${extension}`)}' ${options}`);
  const [ours, theirs] = [read(`ours.${extension}`).split("\n"), read(`theirs.${extension}`).split("\n")];
  const line = theirs.findIndex((each, i) => each !== ours[i]);
  expect(ours[line], options).toBe(theirs[line]);
  expect(ours.length).toBe(theirs.length);
}

/** Expects DuckDB to read the same from our file as from its own, and X128 too. */
async function expectSameParquet(source, options = "") {
  const [ours, theirs] = [`'${at("ours.parquet")}'`, `'${at("theirs.parquet")}'`];
  await db.query(`COPY ${source} TO ${ours} ${options}`);
  await oracle.run(`COPY ${source} TO ${theirs}`);
  const expected = await oracle.queryText(`FROM ${theirs}`);
  for (const engine of [oracle, db]) {
    const actual = await engine.queryText(`FROM ${ours}`);
    if (JSON.stringify(actual) !== JSON.stringify(expected)) expect(actual).toEqual(expected);
  }
}

await both(`CREATE TABLE big AS SELECT n, CASE WHEN n % 3 > 0 THEN 'w' || n % 50 END AS word, (n * 7919) % 40001 AS k,
  'row, number ' || n AS label FROM range(150000) t(n)`);

describe.each([0, 1, 2, 3, 4])("random table %i", (part) => {
  test("is written as DuckDB writes it", async () => {
    const leaves = LEAVES.filter((_, i) => i % 5 === part);
    await both(`CREATE OR REPLACE TABLE r AS ${randomTable(part + 11, 2500, leaves)}`);
    await expectSameText("r", "csv");
    await expectSameText("r", "json");
    await expectSameParquet(
      "r",
      `(ROW_GROUP_SIZE 1000, CODEC ${["snappy", "zstd", "gzip", "uncompressed"][part % 4]})`,
    );
  });
});

test("keeps the order of many morsels, and counts the rows", async () => {
  const copied = await db.queryText(`COPY big TO '${at("big.csv")}'`);
  expect(copied).toEqual({ columns: [{ name: "Count", type: "BIGINT" }], rows: [["150000"]] });
  await expectSameText("(FROM big ORDER BY k DESC, n)", "csv");
  await expectSameText("big (word, n)", "json", "(ARRAY)");
  await expectSameParquet("(SELECT *, n % 30011 AS wide, n % 5000 AS odd, [n, k] AS pair FROM big WHERE k % 9 > 0)");
});

test.each([...SWITCHES, { threads: 1 }])("writes the same with %o", async (settings) => {
  for (const format of ["csv", "json"]) await expectSameText("(FROM big WHERE k < 500)", format, "", settings);
});

test("writes no rows, constants and repeated names", async () => {
  for (const source of [
    "(FROM big WHERE n < 0)",
    "(SELECT 1 AS a, 'x' AS a, NULL::DATE AS \"b,\", [1, 2]::INT[2] AS c)",
  ]) {
    await expectSameText(source, "csv");
    await expectSameText(source, "json", "(ARRAY true)");
    await expectSameParquet(source);
  }
  await expectSameText(
    `(SELECT ${Array.from({ length: 300 }, (_, i) => `n + ${i} AS c${i}`).join()} FROM range(3) t(n))`,
    "csv",
  );
});

test.each([
  "(HEADER false, DELIMITER '\\t')",
  "(FORMAT csv, DELIM '||', NULL 'NA', ESCAPE '\\')",
  "(QUOTE '''', FORCE_QUOTE (d), NEW_LINE '\\r\\n')",
  "(FORCE_QUOTE *, SEP ';', HEADER 1)",
  "(DATEFORMAT '%d.%m.%Y', TIMESTAMPFORMAT '%H:%M, %Y')",
  "WITH DELIMITER AS '|' CSV HEADER",
  "(DELIMITER '-')",
  "(DELIMITER '.')",
  "(DELIMITER ':', NULL '0')",
])("takes the CSV options %s", async (options) => {
  const source = `(SELECT unnest(['', NULL, 'NA', 'a|b', 'x\\"y', 'it''s;']) AS s, DATE '2020-03-04' AS d, TIMESTAMP '2021-01-02 03:04:05' AS t)`;
  await expectSameText(source, "txt", options);
});

test("writes lines of many columns", async () => {
  const names = Array.from({ length: 97 }, (_, i) => `c${i}`);
  const result = await db.execute(
    `SELECT ${names.map((name, i) => `nullif(n + ${i}, 32) AS ${name}`)} FROM range(2) t(n)`,
  );
  const rows = [0, 1].map((n) => names.map((_, i) => (n + i === 32 ? null : n + i)));
  await db.query(`COPY result TO '${at("wide.csv")}' (DELIMITER '¦'); COPY result TO '${at("wide.json")}' (ARRAY)`, {
    tables: { result },
  });
  expect(read("wide.csv")).toBe([names, ...rows].map((row) => `${row.join("¦")}\n`).join(""));
  expect(JSON.parse(read("wide.json"))).toEqual(
    rows.map((row) => Object.fromEntries(names.map((name, i) => [name, row[i]]))),
  );
});

test("keeps text from being taken for a formula", async () => {
  await db.query(`COPY (SELECT unnest(['=1+1', '@a', '-"', 'a=b', 'x;=1', '']) AS "+s", -1 AS n)
    TO '${at("f.csv")}' (ESCAPE_FORMULAS)`);
  expect(read("f.csv")).toBe(`"'+s",n\n"'=1+1",-1\n"'@a",-1\n"'-""",-1\na=b,-1\n"x;=1",-1\n"",-1\n`);
});

test("streams the bytes of any statement, and hands a file out as a Blob", async () => {
  const chunks = [];
  for await (const chunk of db.streamBytes("FROM big", { format: "parquet", row_group_size: 50000 }))
    chunks.push(chunk);
  await db.registerFile("streamed.parquet", new Blob(chunks));
  expect(await rowsOf(db, "SELECT count(*) FROM (FROM 'streamed.parquet' INTERSECT FROM big)")).toEqual([["150000"]]);
  expect((await db.fileBlob("streamed.parquet")).size).toBe(new Blob(chunks).size);
  const result = await db.execute(
    `COPY (SELECT 0.1::FLOAT AS f, ['inf'::DOUBLE] AS l, 1.50 AS d) TO '${at("s.json")}' (STRICT)`,
  );
  expect(await (await db.fileBlob(at("s.json"))).text()).toBe('{"f":0.1,"l":["inf"],"d":1.50}\n');
  expect(JSON.stringify(await result.report())).toContain("json_line");
});

test("compresses text by the file's name, which may be a parameter", async () => {
  await db.query("COPY (FROM range(2) t(n)) TO ?", { params: [at("n.jsonl.gz")] });
  expect(gunzipSync(readFileSync(at("n.jsonl.gz"))).toString()).toBe('{"n":0}\n{"n":1}\n');
});

test("gives Parquet chunks dictionaries and bounds", async () => {
  await db.query(`COPY (SELECT n - 5 AS n, word, label, -n::DECIMAL(30,1) AS d, if(n = 7, 'nan'::DOUBLE, n) AS x
    FROM big LIMIT 1000) TO '${at("s.parquet")}'`);
  const sql = `SELECT encodings LIKE '%DICT%', stats_min_value, stats_max_value, stats_null_count
    FROM parquet_metadata('${at("s.parquet")}')`;
  expect(await rowsOf(oracle, sql)).toEqual([
    ["false", "-5", "994", "0"],
    ["true", "w0", "w9", "334"],
    ["false", "row, number 0", "row, number 999", "0"],
    ["false", "-999.0", "0.0", "0"],
    ["false", null, null, "0"],
  ]);
});

test.each([
  ["HUGEINT", "-99999999999999999999999999999999999999", "170141183460469231731687303715884105727"],
  ["UHUGEINT", "99999999999999999999999999999999999999", "340282366920938463463374607431768211455"],
  ["INTERVAL", "1 year 2 days 03:04:05.006", "-1 day 00:00:00.000001"],
  ["TIMETZ", "01:02:03.000004+00", "01:02:03-05:30"],
])("never rounds a %s to fit Parquet", async (type, fitting, other) => {
  const file = `'${at("exact.parquet")}'`;
  await db.query(`COPY (SELECT '${fitting}'::${type}) TO ${file}`);
  expect(await rowsOf(oracle, `FROM ${file}`)).toEqual([[fitting]]);
  const copy = `COPY (SELECT ['${other}'::${type}] AS v) TO ${file}`;
  await expect(db.query(copy)).rejects.toMatchObject({ code: "overflow", hint: expect.stringContaining("LOSSLESS") });
  await db.query(`${copy} (LOSSLESS)`);
  expect(await rowsOf(db, `SELECT (v::${type}[])[1] FROM ${file}`)).toEqual([[other]]);
});

test.each(["arrow", "arrows"])("writes .%s files of several batches", async (extension) => {
  const query = "SELECT n, word, [k, NULL] AS l, ['a', 'b'][n % 2 + 1]::ENUM('a', 'b') AS e FROM big";
  await db.query(`COPY (${query}) TO '${at(`t.${extension}`)}'`);
  const [actual, expected] = [tableFromIPC(readFileSync(at(`t.${extension}`))), await db.query(query)];
  expect(read(`t.${extension}`).startsWith("ARROW1")).toBe(extension === "arrow");
  if (extension === "arrow") expect(tableFromIPC(readFileSync(at("t.arrow")).subarray(8)).numRows).toBe(150000);
  expect([actual.numRows, String(actual.schema)]).toEqual([150000, String(expected.schema)]);
  for (let row = 0; row < 150000; row += 997) expect(String(actual.get(row))).toBe(String(expected.get(row)));
});

describe("an export that does not finish", () => {
  const own = scratchFolder();

  test.each(["csv", "csv.gz", "parquet", "arrow"])("leaves a .%s file as it was", async (extension) => {
    const path = join(own, `kept.${extension}`);
    writeFileSync(path, "before");
    const names = readdirSync(own);
    const failing = db.query(`COPY (SELECT if(n < 400000, '1', 'x')::INT FROM range(500000) t(n)) TO '${path}'`);
    await expect(failing).rejects.toMatchObject({ code: "conversion" });
    const stop = new AbortController();
    const options = { signal: stop.signal, onProgress: () => stop.abort() };
    await expect(db.query(`COPY (FROM range(1e11::BIGINT)) TO '${path}'`, options)).rejects.toMatchObject({
      code: "cancelled",
    });
    expect([readdirSync(own), readFileSync(path, "utf8")]).toEqual([names, "before"]);
  });

  test("is all that the editor's analysis and a run of queries only make of COPY", async () => {
    const [names, sql] = [readdirSync(own), `COPY big TO '${join(own, "never.csv")}'`];
    expect((await db.analyse(sql)).diagnostics).toEqual([]);
    await expect(db.query(sql, { queriesOnly: true })).rejects.toThrow("Only a query");
    expect(readdirSync(own)).toEqual(names);
  });

  test.each([
    ["a.csv", "(FOO 1)", /no option named "foo"/],
    ["a.csv", "(PARTITION_BY (nope))", /not a column/],
    ["a.csv", "(PER_THREAD_OUTPUT)", /PER_THREAD_OUTPUT/],
    ["a.csv", "(DELIMITER '\"')", /delimiter cannot hold/],
    ["a.csv", "(FORCE_QUOTE (nope))", /not a column/],
    ["a.parquet", "(ROW_GROUP_SIZE 0)", /whole number/],
    ["a.parquet", "(COMPRESSION brotli)", /brotli/],
    ["a.xlsx", "", /xlsx/],
    ["missing/a.csv", "", /a\.csv" could not be written: ENOENT/],
  ])("says why: %s %s", async (name, options, message) => {
    await expect(db.query(`COPY big TO '${join(own, name)}' ${options}`)).rejects.toThrow(message);
  });
});

describe("PARTITION_BY", () => {
  const rows = `SELECT n, ['a/b c*é', NULL, '', '__HIVE_DEFAULT_PARTITION__'][n % 4 + 1] AS "K y", n % 7 // 6 AS p
    FROM range(200000) t(n)`;
  const filesIn = (name) => readdirSync(at(name), { recursive: true }).sort();

  test.each(["FORMAT parquet", "COMPRESSION gzip", "FORMAT json, WRITE_PARTITION_COLUMNS"])("%s", async (options) => {
    const copy = (name) => `COPY (${rows}) TO '${at(name + options)}' (PARTITION_BY ("k y", p), ${options})`;
    expect(await rowsOf(db, copy("ours"))).toEqual([["200000"]]);
    await oracle.run(copy("theirs"));
    expect(filesIn(`ours${options}`)).toEqual(filesIn(`theirs${options}`));
    const [reader] = /parquet|json/.exec(options) ?? ["csv"];
    const sql = (name) =>
      `SELECT * EXCLUDE n, count(*), sum(n), min(n) FROM read_${reader}('${at(name + options)}/*/*/*') GROUP BY ALL ORDER BY ALL`;
    const expected = await oracle.queryText(sql("theirs"));
    expect(await oracle.queryText(sql("ours"))).toEqual(expected);
    expect(await db.queryText(sql("ours").replace("/*/*/*", ""))).toEqual(expected);
  });

  test("adds to a folder only when asked to, and leaves it as it was if the query fails", async () => {
    const copy = (value, options) =>
      db.query(
        `COPY (SELECT n // 50000 AS p, ${value} AS v FROM range(100000) t(n)) TO '${at("parts")}' (PARTITION_BY p${options})`,
      );
    const sum = async () => (await rowsOf(db, `SELECT sum(v) FROM '${at("parts")}/*/*.csv'`))[0][0];
    const failing = "if(n < 99999, 5, error('late'))";
    await expect(copy(failing, "")).rejects.toThrow("late");
    expect(readdirSync(folder)).not.toContain("parts");
    await copy(1, "");
    await expect(copy(2, "")).rejects.toThrow("not empty");
    await expect(copy(failing, ", OVERWRITE_OR_IGNORE")).rejects.toThrow("late");
    expect([await sum(), filesIn("parts").length]).toEqual(["100000", 4]);
    await copy(2, ", OVERWRITE_OR_IGNORE");
    await copy(3, ", APPEND");
    expect(await sum()).toBe("500000");
  });
});

test("a pipe gets each row once, though a late row has the statement start again", async () => {
  const text = `a\n${Array.from({ length: 200_000 }, (_, i) => `${i}\n`).join("")}late\n`;
  writeFileSync(at("late.csv"), text);
  execFileSync("mkfifo", [at("pipe")]);
  const reading = promisify(execFile)("cat", [at("pipe")], { maxBuffer: Infinity });
  await db.query(`COPY (FROM '${at("late.csv")}') TO '${at("pipe")}'`, { settings: { threads: 1 } });
  expect((await reading).stdout === text).toBe(true);
});

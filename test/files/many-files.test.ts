import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { randomTable } from "../parquet/scratch.ts";
import { expectSame, openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const [db, oracle, folder] = [await openX128(), await openOracle(), scratchFolder()];
const placed = (sql) => sql.replaceAll("~", folder);
const same = (sql, options) => expectSame(db, oracle, placed(sql), { ordered: true, ...options });
const failure = (sql) =>
  db.query(placed(sql)).then(
    () => undefined,
    ({ code, message }) => `${code}: ${message}`,
  );

async function write(files) {
  for (const [name, query] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    await oracle.run(`COPY (${query}) TO '${join(folder, name)}' (FORMAT parquet)`);
  }
}

describe("patterns", async () => {
  const names = ["g/a1.parquet", "g/a2.parquet", "g/b1.parquet", "g/z.parquet", "g/m/a3.parquet", "g/m/n/é.parquet"];
  await write(Object.fromEntries(names.map((name, i) => [name, `SELECT ${i} AS n`])));
  for (const name of names) await db.registerFile(`dropped/${name}`, readFileSync(join(folder, name)));

  test.each([
    "g/*.parquet",
    "g/a?.parquet",
    "g/[a-b]1*",
    "g/[!a]*",
    "g/**/*.parquet",
    "g/**",
    "g",
    "g/m/",
    "*/m/*/*.parquet",
  ])("%s matches on disk and among registered names", async (pattern) => {
    const { rows } = await same(`SELECT n FROM read_parquet('~/${pattern}')`);
    expect((await db.queryText(`FROM read_parquet('dropped/${pattern}')`)).rows).toEqual(rows);
    if (pattern.includes("*")) await same(`FROM glob('~/${pattern}')`);
  });

  test.each([
    "FROM read_parquet(['~/g/z.parquet', '~/g/a*', '~/g/z.parquet'], filename = true)",
    "FROM read_parquet('~/g/z.parquet', filename = 'source')",
    "SELECT *, filename FROM '~/g/*.parquet' WHERE filename LIKE '%1.parquet'",
    "SELECT t.filename, * FROM read_parquet('~/g/z.parquet') t",
    "SELECT n AS filename FROM '~/g/*.parquet' ORDER BY filename DESC",
  ])("%s", (sql) => same(sql));

  test("give way to a file of that very name, and do not follow a link in circles", async () => {
    await write({ "odd/x[1].parquet": "SELECT 1 AS n", "odd/x1.parquet": "SELECT 2 AS n" });
    symlinkSync(join(folder, "odd"), join(folder, "odd/again"));
    expect((await db.queryText(placed("FROM '~/odd/x[1].parquet'"))).rows).toEqual([["1"]]);
    expect((await db.queryText(placed("FROM read_parquet('~/odd/**')"))).rows).toEqual([["2"], ["1"]]);
  });

  test("must match", async () => {
    expect(await failure("FROM '~/g/q*.parquet'")).toMatch(/^file-not-found: No file matches ".*q\*\.parquet"/);
    expect(await failure("FROM read_parquet([])")).toMatch(/^type-mismatch/);
  });
});

describe("files whose columns lie in different layouts", async () => {
  await write({
    "t/0.parquet": randomTable({ seed: 1, rows: 900, values: 1 }),
    "t/1.parquet": randomTable({ seed: 2, rows: 5000, values: 400, nullPercent: 30 }),
    "t/2.parquet": randomTable({ seed: 3, rows: 0 }),
    "t/3.parquet": randomTable({ seed: 4, rows: 300, nullPercent: 100 }),
    "t/4.parquet": randomTable({ seed: 5, rows: 700 }),
    "t/5.parquet": randomTable({ seed: 6, rows: 900, values: 1 }),
  });

  test.each(["*", "[05]", "[013]"])("%s", (names) => same(`FROM '~/t/${names}.parquet'`));

  test.each(SWITCHES)("%o", (settings) =>
    same(`SELECT word, filename, count(text), sum(based), max(wide) FROM '~/t/*.parquet' WHERE few > 2 GROUP BY ALL`, {
      ordered: false,
      settings,
    }),
  );
});

describe("files whose columns differ", async () => {
  await write({
    "d/a.parquet":
      "SELECT 1 AS id, 1.5::DECIMAL(4,1) AS x, {'p': 1} AS s, DATE '2020-01-02' AS t, 5 AS v, [1] AS l, 'e' AS b",
    "d/b.parquet": `SELECT [2.5::DOUBLE] AS l, 'a rather long text' AS v, TIMESTAMPTZ '2021-01-01 10:00:00' AS t,
      {'q': 'k', 'p': 2::BIGINT} AS s, 2.25::DOUBLE AS X, 5000000000 AS id, true AS extra, '\\xFF'::BLOB AS b`,
    "d/c.parquet": "SELECT i AS id FROM range(40000) t(i)",
  });
  const united = "read_parquet('~/d/*.parquet', union_by_name = true)";

  test.each([
    `FROM ${united} LIMIT 5`,
    `SELECT s.p, s.q, count(*), sum(id) FROM ${united} GROUP BY ALL ORDER BY ALL`,
    `SELECT count(*) FROM ${united} WHERE extra IS NULL`,
    "SELECT x, s, t, l FROM '~/d/[ab].parquet'",
    "SELECT sum(id) FROM '~/d/[ac].parquet'",
  ])("%s", (sql) => same(sql));

  test("give errors that name the file and the column", async () => {
    expect(await failure("SELECT id FROM '~/d/*.parquet'")).toMatch(/^conversion: The column "id" of ".*b\.parquet"/);
    expect(await failure("SELECT x FROM '~/d/*.parquet'")).toMatch(
      /c\.parquet" has no column "x", which ".*a\.parquet"/,
    );
  });
});

describe("Hive partitions", async () => {
  await write({
    "h/y=2020/k=a%2Fb/d=2020-01-31/z=01/p.parquet": "SELECT 1 AS n, 9 AS y",
    "h/y=-3/k=caf%C3%A9/d=2021-02-01/z=2/p.parquet": "SELECT 2 AS n, 9 AS y",
    "h/y=__HIVE_DEFAULT_PARTITION__/k=__HIVE_DEFAULT_PARTITION__/d=2021-02-01/z=NULL/p.parquet":
      "SELECT 3 AS n, 9 AS y",
    "n/y=1/p.parquet": "SELECT 1 AS n",
    "n/y=NULL/p.parquet": "SELECT 2 AS n",
    "n/y=/p.parquet": "SELECT 3 AS n",
    "n/w=1/q.parquet": "SELECT 4 AS n",
  });
  const hive = (options) => `read_parquet('~/h/**/*.parquet'${options})`;

  test.each([
    `FROM ${hive("")}`,
    `FROM ${hive(", hive_partitioning = false")}`,
    `FROM ${hive(", hive_types_autocast = false, filename = true")}`,
    `FROM ${hive(", hive_types = {'z': 'TINYINT', 'd': TIMESTAMP}")}`,
    `SELECT n FROM ${hive("")} WHERE y IS NULL OR k = 'café'`,
    `SELECT n, k FROM ${hive("")} WHERE y > 5000`,
    "FROM '~/n/*/p.parquet'",
    "FROM '~/n/*/*.parquet'",
    "FROM '~/n/y=1/p.parquet'",
  ])("%s", (sql) => same(sql));

  test("must agree when they are asked for", async () => {
    expect(await failure("FROM read_parquet('~/n/*/*', hive_partitioning = true)")).toMatch(
      /is not partitioned by "w"/,
    );
    expect(await failure(`FROM ${hive(", hive_types = {'k': 'INT'}")}`)).toMatch(/partition "k" of ".*p\.parquet"/);
  });

  test("are pruned, and share one pipeline", async () => {
    await oracle.run(
      placed("COPY (SELECT i, i // 10 AS p FROM range(2000) t(i)) TO '~/many' (FORMAT parquet, PARTITION_BY p)"),
    );
    const sql = "SELECT sum(i) FROM '~/many/*/*.parquet' WHERE p >= 50";
    await same(sql);
    const reportOf = (text) => db.explain(placed(text), { analyze: true });
    const report = await reportOf(sql);
    expect(JSON.stringify(report)).toContain('"rowsSkipped":500');
    expect(report.pipelines).toHaveLength((await reportOf(sql.replace("*/*", "p=60/*"))).pipelines.length);
  });
});

test.each(["parquet", "csv", "json"])("a %s partition that a filter rules out is not opened", async (format) => {
  await oracle.run(
    placed(`COPY (SELECT i, i % 3 AS p FROM range(9) t(i)) TO '~/${format}' (FORMAT ${format}, PARTITION_BY p)`),
  );
  writeFileSync(join(folder, format, "p=1", `data_0.${format}`), Buffer.of(0xff, 0xff));
  const from = `FROM '~/${format}/*/*.${format}'`;
  const sumOf = async (rest) => (await db.queryText(placed(`SELECT sum(i) ${from} ${rest}`))).rows[0][0];
  expect(await sumOf("WHERE p <> 1")).toBe("24");
  expect(await sumOf("WHERE p % 2 = 0 AND i > 0")).toBe("24");
  expect(await sumOf("WHERE filename LIKE '%p=2%'")).toBe("15");
  expect(await failure(from)).toMatch(/^invalid-file: .*p=1/);
});

test("a partition that is opened late may widen a type, or add a key", async () => {
  const texts = ['{"n": 1, "code": null}', '{"n": 2.5, "code": 7}', '{"n": 3, "late": true}', '{"rare": 4}'];
  for (const [i, text] of texts.entries()) await db.registerFile(`late/p=${i}/a.json`, Buffer.from(text));
  const rowsOf = async (sql) => (await db.queryText(sql)).rows;
  expect(await rowsOf("FROM 'late/*/*.json' WHERE p IN (1, 2)")).toEqual([
    ["2.5", "7", null, "1"],
    ["3.0", null, "true", "2"],
  ]);
  expect(await rowsOf("SELECT sum(rare) FROM 'late/*/*.json'")).toEqual([["4"]]);
});

test("CSV files take the types that hold the values of all", async () => {
  const texts = ["n,code,day\n,,\n", "n,code,day\n1,1.50,2020-01-02\n", "n,code,day\n2.5,x,2021-03-04\n"];
  texts.forEach((text, i) => writeFileSync(join(folder, `${i}.csv`), text));
  const { columns, rows } = await db.queryText(placed("FROM '~/*.csv'"));
  expect(columns.map(({ type }) => type)).toEqual(["DOUBLE", "VARCHAR", "DATE"]);
  expect(rows).toEqual([
    [null, null, null],
    ["1.0", "1.50", "2020-01-02"],
    ["2.5", "x", "2021-03-04"],
  ]);
});

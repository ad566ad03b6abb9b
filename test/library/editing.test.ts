import { describe, expect, test } from "vitest";
import { openX128 } from "../support.ts";

const db = await openX128();
await db.query(`CALL dbgen(sf = 0.001); CREATE TABLE trips AS SELECT 1 AS id, 2.5 AS "fare paid", 3 AS "order"`);
await db.registerFile("it's.parquet", new Uint8Array(1));

describe("analyse", () => {
  const flagged = async (text, options?) =>
    (await db.analyse(text, options)).diagnostics.map(({ span }) => text.slice(span!.from, span!.to));

  test.each([
    ["SELECT nope FROM trips; SELECT 1; SELECT * FROM absent", ["nope", "absent"]],
    ["SELECT 1 FROM trips WHERE )", [")"]],
    ["SELECT ); SELECT nope; FROM trips WHERE ]", [")", "nope", "]"]],
    ["CREATE VIEW v AS SELECT id FROM trips; DROP TABLE trips; SELECT 1; FROM v", ["v"]],
    ["CREATE TABLE a AS SELECT 1 AS x; CREATE VIEW v AS FROM a; SELECT x, y FROM v", ["y"]],
    ["CREATE OR REPLACE TABLE trips AS SELECT id AS n FROM trips; SELECT n FROM trips; SELECT id FROM trips", ["id"]],
    ["CREATE TABLE IF NOT EXISTS trips AS SELECT 1 AS n; SELECT id FROM trips", []],
    ["CREATE TABLE a AS FROM trips; DROP TABLE trips; FROM a; FROM trips", ["trips"]],
    ["CREATE TABLE a AS SELECT nope; FROM a", ["nope"]],
    ["CREATE TABLE trips AS SELECT 1 AS n; DROP TABLE gone; SHOW TABLES", []],
    ["DROP TABLE nation; CALL dbgen(sf = 100); EXPLAIN SELECT n_name FROM nation", []],
    ["SET integer_division = true; SELECT 7 / 2 & 1; RESET integer_division; SET nope = 1", ["nope"]],
    ["SELECT athena('r = id + nope;') FROM trips", ["nope"]],
    ["SELECT sum(range) FROM range(10000000000000)", []],
  ])("%s", async (text, expected) => {
    const state = () => Promise.all([db.catalog(), db.status(), db.queryText("SELECT 7 / 2")]);
    const before = await state();
    expect(await flagged(text)).toEqual(expected);
    expect(await state()).toEqual(before);
  });

  test("reads the other languages", async () => {
    expect(await flagged("Select(trips, nope)", { language: "algebra" })).toEqual(["nope"]);
    expect(await flagged("r = id + 1;", { language: "dsl" })).toEqual(["id"]);
    expect(await flagged("r = id + 1;", { language: "dsl", table: "trips" })).toEqual([]);
  });

  test("gives a program's IR, and does not run it", async () => {
    expect(await flagged("r = ListAdd([1], [1, 2]);", { language: "dsl" })).toEqual([]);
    const { ir } = await db.analyse("r = 2 * 3 + 4;", { language: "dsl" });
    expect(ir).toEqual({
      before: expect.stringContaining("mul"),
      after: expect.stringContaining("return 10"),
      removed: [],
    });
  });
});

describe("complete", () => {
  const complete = (marked, options?) => db.complete(marked.replace("|", ""), marked.indexOf("|"), options);
  const [algebra, dsl] = [{ language: "algebra" }, { language: "dsl", table: "trips" }];

  test.each([
    ["SELECT | FROM trips", ["id", '"fare paid"', '"order"', "WHERE", "upper", "DOUBLE"], ["n_name", "nation"]],
    ["SELECT * FROM |", ["trips", "'it''s.parquet'"], ["upper", "WHERE"]],
    ["FROM trips, na|", ["nation"], ["id"]],
    ["SELECT extract(year FROM |) FROM trips", ["id"], ["nation"]],
    ["SELECT * FROM (SELECT (1) FROM |)", ["nation"], ["upper"]],
    ["FROM trips WHERE id IN (1, |", ["id"], ["nation"]],
    ["SELECT n.| FROM nation AS n JOIN trips t ON true", ["n_name"], ["id", "upper"]],
    ["WITH recent AS (SELECT 1 AS one) SELECT 1 FROM |", ["recent"], []],
    ["SELECT id AS key2 FROM trips ORDER BY |", ["key2"], []],
    ['SELECT "fa| FROM trips', ['"fare paid"'], ["upper"]],
    ["FROM 'it|", ["'it''s.parquet'"], ["trips"]],
    ["Select(Table(|", ["trips"], ["upper"], algebra],
    ["Project(Table(trips), [twice = 2, |", ["order", '"fare paid"', "twice", "flt", "Aggr", "upper"], [], algebra],
    ["Join(a = Table(trips), Table(nation), a.|", ["id"], ["n_name"], algebra],
    ["nation = 1; r = |", ["nation", "id", "order", "ListAdd", "let"], ["n_name", "fare paid", "upper"], dsl],
  ])("%s", async (marked, wanted, unwanted, options?) => {
    const texts = (await complete(marked, options)).suggestions.map(({ text }) => text);
    expect(wanted.filter((text) => !texts.includes(text))).toEqual([]);
    expect(unwanted.filter((text) => texts.includes(text))).toEqual([]);
  });

  test.each([
    ["FROM trips -- a|"],
    ["FROM trips /* a|"],
    ["FROM trips WHERE id = 'a|"],
    ["FROM trips WHERE id = 1.|"],
    ['FROM "trips"|'],
    ['r = "a|', dsl],
    ["r = 1; // a|", dsl],
  ])("offers nothing in %s", async (marked, options?) => {
    expect((await complete(marked, options)).suggestions).toEqual([]);
  });

  test.each([
    ["SELECT up| FROM trips", "up"],
    ['SELECT "fa|" FROM trips', '"fa"'],
    ['SELECT "fa| FROM "trips"', '"fa'],
  ])("in %s replaces %s", async (marked, replaced) => {
    const { span } = await complete(marked);
    expect(marked.replace("|", "").slice(span.from, span.to)).toBe(replaced);
  });
});

test.each([
  ["SELECT |YEAR(d)", "year"],
  ["SELECT 1 |<> 2", "!="],
  ["SELECT a |LIKE b", "like"],
  ["SELECT |year FROM t", undefined],
  ["SELECT '|year(d)' -- year(d)", undefined],
  ["r = |Min([1]);", "Min", "dsl"],
  ["r = |min(1, 2);", "min", "dsl"],
  ["Select(t, |between(1, 2, 3))", "between", "algebra"],
])("help in %s is on %s", async (marked, name, language?) => {
  expect((await db.help(marked.replace("|", ""), marked.indexOf("|"), { language }))?.entry.names[0]).toBe(name);
});

test.each(["sql", "dsl", "algebra"] as const)(
  "every entry for %s has a signature and an example that runs",
  async (language) => {
    for (const { names, signatures, example } of (await db.reference(language)).sections.flatMap(
      (each) => each.entries,
    )) {
      expect(signatures, names[0]).not.toEqual([]);
      if (example.language !== language) continue;
      const { rows } = await db.queryText(example.program, { language, table: example.table });
      if (example.result !== undefined) expect(rows[0][0] ?? "NULL", example.code).toBe(example.result);
    }
  },
);

describe("a view in an algebra text", () => {
  const run = (text) => db.queryText(text, { language: "algebra" });

  test("hides the table of its name from what follows, but not from itself", async () => {
    const text =
      "trips = Scan(trips, [n = id]); TRIPS = Project(trips, [m = +(n, 1)]); CartProd(trips, b = trips, [k = b.m])";
    expect((await run(text)).rows).toEqual([["1", "2", "2"]]);
    expect((await run("Table(trips)")).columns[0].name).toBe("id");
  });

  test.each([
    ["depth", "trips = Select(trips, true);".repeat(300)],
    ["size", "trips = CartProd(trips, trips, []);".repeat(60)],
  ])("counts toward the limit of %s", async (_, views) => {
    await expect(run(`${views} trips`)).rejects.toMatchObject({ code: "limit-exceeded" });
  });
});

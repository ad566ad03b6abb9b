import fc from "fast-check";
import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { lexSql } from "../../src/lang/sql/parse/lexemes.ts";
import { splitStatements } from "../../src/lang/sql/parse/split.ts";
import { openX128 } from "../support.ts";

const db = await openX128();
await db.query(`
  CREATE TABLE trips (id INT, zone INT, "fare paid" DOUBLE);
  CREATE TABLE zones (zone INT, name TEXT);
  CREATE TABLE events (device STRUCT(os TEXT, web STRUCT(browser TEXT, "user agent" TEXT)),
                       params STRUCT(key TEXT, value STRUCT(n INT))[]);
  CREATE SCHEMA old; CREATE TABLE old."my trips" (legacy INT)`);
for (const name of ["my rain.csv", "days/1.csv"])
  await db.registerFile(name, new TextEncoder().encode("day,mm\n1,2\n"));

const complete = (marked: string) => db.complete(marked.replace("|", ""), marked.indexOf("|"));
const offered = async (marked: string) => (await complete(marked)).suggestions;
const [TRIPS, ZONES] = [
  ["id", "zone", '"fare paid"'],
  ["zone", "name"],
];

describe("the names on offer, in order", () => {
  test.each([
    ["SELECT | FROM trips", [...TRIPS, "trips"]],
    ["SELECT sum(| FROM trips t", [...TRIPS, "t"]],
    ["FROM zones; SELECT |, FROM trips WHERE; FROM events", [...TRIPS, "trips"]],
    ["SELECT | FROM trips t LEFT JOIN zones z ON", ["id", "t.zone", '"fare paid"', "z.zone", "name", "t", "z"]],
    ["SELECT z.| FROM trips t, z: zones", ZONES],
    ["SELECT t.zo|ne FROM (trips t JOIN zones z ON true)", TRIPS],
    ["FROM trips t JOIN zones z ON z.|", ZONES],
    ["FROM zones z JOIN (SELECT 1 AS one) o ON | JOIN trips ON true", [...ZONES, "one", "z", "o"]],
    ["FROM trips JOIN zones USING (|)", ["zone"]],
    ["SELECT | FROM (SELECT id AS n, * EXCLUDE (id) FROM trips) s(m)", ["m", "zone", '"fare paid"', "s"]],
    [
      "SELECT s.| FROM (SELECT id, nope, zone + 1 next, z.* FROM trips, zones z WHERE) s",
      ["id", "nope", "next", ...ZONES],
    ],
    ["FROM trips WHERE id IN (SELECT | FROM zones)", [...ZONES, "id", '"fare paid"', "zones", "trips"]],
    ["SELECT | FROM zones WHERE EXISTS (FROM trips)", [...ZONES, "zones"]],
    ["SELECT id FROM trips UNION ALL SELECT | FROM zones", [...ZONES, "zones"]],
    ["SELECT id AS n FROM trips UNION SELECT zone FROM zones ORDER BY |", ["n"]],
    ["WITH a AS (SELECT id AS n FROM trips), b(m) AS (SELECT n, n AS o FROM a) SELECT b.| FROM b", ["m", "o"]],
    ["WITH trips AS (SELECT 1 AS one FROM WHERE) SELECT trips.| FROM trips", ["one"]],
    ["WITH trips AS (SELECT trips.| FROM trips) FROM trips", TRIPS],
    ["WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT r.| FROM r) FROM r", ["n"]],
    ["SELECT name AS a, |, zone AS b FROM zones", [...ZONES, "a", "zones"]],
    ["SELECT count(*) n, m: 1 FROM zones ORDER BY |", ["n", "m", ...ZONES, "zones"]],
    ["SELECT device.| FROM events", ["os", "web"]],
    ["SELECT e.device.web.| FROM events e", ["browser", '"user agent"']],
    ["SELECT 1 + params[1].value.| FROM events", ["n"]],
    ["SELECT p.| FROM events, unnest(params) AS u(p)", ["key", "value"]],
    ["SELECT p.value.| FROM (SELECT unnest(params) AS p FROM events)", ["n"]],
    ["SELECT unnest(params) AS p, p.| FROM events", ["key", "value"]],
    ["SELECT list_filter(params, lambda p: p.value.|) FROM events", ["n"]],
    ["SELECT list_filter(params, p -> p.|) FROM events", ["key", "value"]],
    ["SELECT [p.| for p in params] FROM events", ["key", "value"]],
    ["SELECT | FROM 'my rain.csv'", ["day", "mm", '"my rain"']],
    ["SELECT r.| FROM read_csv('days/*.csv', filename = true) r", ["day", "mm", "filename"]],
    ["SELECT r.| FROM range(3) r(n)", ["n"]],
    ["FROM old.|", ['"my trips"']],
    ['SELECT t.| FROM old."my trips" t', ["legacy"]],
    ["CREATE TABLE n AS SELECT 1 AS one; CREATE oops; SELECT n.| FROM n", ["one"]],
    ["UPDATE zones SET |", [...ZONES, "zones"]],
    ["DELETE FROM trips USING zones z WHERE z.|", ZONES],
    ["INSERT INTO zones (|", [...ZONES, "zones"]],
    ["INSERT INTO zones SELECT | FROM trips", [...TRIPS, "trips"]],
    ["FROM '|", ["'my rain.csv'", "'days/1.csv'", "'days/*.csv'"]],
    ["FROM read_csv(['a.csv', '|'])", ["'my rain.csv'", "'days/1.csv'", "'days/*.csv'"]],
    ["FROM read_csv('a.csv', delim = '|')", []],
    ["SET selection = '|", ["'auto'", "'branching'", "'predicated'"]],
    ["SET SIMD TO |", ["true", "false"]],
    ["SELECT id AS | FROM trips", []],
    ["SELECT id | FROM trips", []],
  ])("%s", async (marked, expected) => {
    const names = (await offered(marked)).filter(({ kind }) => !/function|keyword|type/.test(kind));
    expect(names.map(({ text }) => text)).toEqual(expected);
  });
});

test.each([
  ["|", "SELECT"],
  ["SELECT * |", "FROM"],
  ["SELECT id * |FROM trips", "id"],
  ["FROM trips |", "WHERE"],
  ["FROM trips GROUP |", "BY"],
  ["FROM trips ORDER BY id |", "DESC"],
  ["WITH recent AS (SELECT 1) FROM |", "recent"],
  ["SELECT |", "count"],
  ["SELECT CASE WHEN true |", "THEN"],
  ["SELECT rank() OVER (|) FROM trips", "PARTITION BY"],
  ["DROP |", "TABLE"],
  ["SET |", "fusion"],
])("the first offer in %s is %s", async (marked, first) => {
  expect((await offered(marked))[0].text).toBe(first);
});

test("table functions follow FROM, and types follow a cast", async () => {
  const kinds = async (marked) => [...new Set((await offered(marked)).map(({ kind }) => kind))];
  expect(await kinds("FROM trips JOIN |")).toEqual(["file", "table", "table function"]);
  expect(await kinds("SELECT 1::|")).toEqual(["type"]);
  expect(await kinds("SELECT CAST(1 AS |)")).toEqual(["type"]);
});

test("a file's name is replaced whole, spaces and all", async () => {
  expect((await complete("FROM 'm|y rain.csv' r")).span).toEqual({ from: 5, to: 18 });
  expect((await complete("FROM 'm| WHERE a = 'b'")).span).toEqual({ from: 5, to: 7 });
});

test("a column that is named as any keyword is written so that it is read", async () => {
  const source = await readFile(new URL("../../src/types/names/keywords.ts", import.meta.url), "utf8");
  const names = [...new Set([...source.matchAll(/words\(`([^`]*)`/g)].flatMap((list) => list[1].trim().split(/\s+/)))];
  await db.query(`CREATE TABLE words (${names.map((name) => `"${name}" INT`).join(", ")})`);
  const columns = await offered("SELECT words.| FROM words");
  expect(columns).toHaveLength(names.length);
  const uses = columns
    .map(({ text }) => `SELECT ${text} FROM words WHERE ${text} - 1 > 0 ORDER BY ${text};`)
    .join("\n");
  const { diagnostics } = await db.analyse(uses);
  expect(diagnostics.map(({ span }) => uses.slice(span!.from - 10, span!.to + 10))).toEqual([]);
});

test("any run of tokens has an answer", async () => {
  const tokens =
    `SELECT FROM WITH RECURSIVE AS JOIN ON USING UNION ORDER BY SET = INTO UPDATE lambda for in -> : . , ; * ( ) [ ]
    trips events device params t 1 ' "`.split(/\s+/);
  const part = fc.array(fc.constantFrom(...tokens), { maxLength: 12 }).map((each) => each.join(" "));
  await fc.assert(
    fc.asyncProperty(part, part, async (a, b) => {
      expect((await complete(`${a} | ${b}`)).span.to).toBeGreaterThan(a.length);
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(await offered(`SELECT ${"(FROM ".repeat(2000)}|`)).not.toEqual([]);
});

test("statements end at the semicolons that the lexer finds", () => {
  const pieces = ["a", "e", " ", "\n", ";", "'", '"', "$$", "\\", "--", " /*", "*/ "];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((each) => each.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const code = lexSql(text).filter(({ kind }) => kind !== "comment");
      const isEnd = (lexeme) => lexeme?.kind === "symbol" && lexeme.text === ";";
      const ends = code.filter((lexeme, i) => isEnd(lexeme) && i > 0 && !isEnd(code[i - 1])).map(({ to }) => to);
      const statements = splitStatements(text);
      expect(statements.slice(0, ends.length).map(({ to }) => to)).toEqual(ends);
      expect(statements.length - ends.length).toBe(code.length === 0 || isEnd(code.at(-1)) ? 0 : 1);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ["SELECT round(1.5, |", "round(", 1],
  ["SELECT round(abs(1), [1, 2|", "round(", 1],
  ["SELECT round((1 + |", "round(", 0],
  ["SELECT round(abs('a,|", "abs(", 0],
  ["FROM range(1, |", "range(stop)", 1],
  ["SELECT round(1) + |", undefined, undefined],
  ["SELECT abs((SELECT 1, |", undefined, undefined],
])("the call at %s", async (marked, start, argument) => {
  const help = await db.callHelp(marked.replace("|", ""), marked.indexOf("|"));
  expect([help?.entry.signatures[0].slice(0, start?.length), help?.argument]).toEqual([start, argument]);
});

// Generated code that reads text for each row, on random text that also reaches the host behind it.
import { expect, test } from "vitest";
import { randomSource } from "../random/random-expressions.ts";
import { expectSame, openOracle, openX128 } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();
const { below, pick } = randomSource(7);

const several = (most, make) => Array.from({ length: below(most + 1) }, make);

async function expectSameOn(make, calls, count = 1500) {
  const texts = Array.from({ length: count }, make).map((text) => `('${text.replaceAll("'", "''")}')`);
  const create = `CREATE OR REPLACE TABLE texts AS FROM (VALUES ${texts}, (''), (NULL)) t(s)`;
  await Promise.all([db.queryText(create), oracle.run(create)]);
  for (const call of calls) await expectSame(db, oracle, `SELECT s, ${call} AS v FROM texts`);
}

const LEAVES = [
  "1",
  " 22 ",
  "null",
  "'null'",
  "",
  "a b",
  `"x, ]"`,
  `'it\\'s'`,
  "f(a, b)",
  "'q' r",
  "a:b=c",
  "é",
  "x}",
  "y)",
];
const child = (depth) => (depth > 0 && below(3) === 0 ? pick([list, struct])(depth - 1) : pick(LEAVES));
const list = (depth) => `[${several(3, () => child(depth)).join(pick([",", ", "]))}]`;
const pairs = (keys, mark, depth) => `{${keys.filter(() => below(3)).map((key) => key + mark + child(depth))}}`;
const struct = (depth) => pairs([pick(["a", "'a'", "b"]), pick([' "b" ', "b", "c"]), "a long field name"], ":", depth);
/** Now and then a character is lost. */
const damaged = (text) => (below(8) ? text : [...text].toSpliced(below(text.length), 1).join(""));

test("text is cast to lists", () =>
  expectSameOn(
    () => damaged(below(40) ? list(3) : `${"[".repeat(11)}1, 2${"]".repeat(11)}`),
    ["TRY_CAST(s AS VARCHAR[])", "TRY_CAST(s AS VARCHAR[][])"],
  ));

test("text is cast to structs", () =>
  expectSameOn(() => damaged(struct(2)), [`TRY_CAST(s AS STRUCT(b VARCHAR, a VARCHAR, "a long field name" VARCHAR))`]));

test("text is cast to maps", () =>
  expectSameOn(() => pairs(["k", " 'l m' ", "[1=2]"], "=", 2), ["TRY_CAST(s AS MAP(VARCHAR, VARCHAR))"]));

test("intervals have any spelling of their units", () => {
  const units =
    "y YRS mons quarter w d Days h hr m min s secs ms us decades mil dow fortnights microsecondsssssss".split(" ");
  const term = () => pick(["", "-"]) + below(2000) + pick(["", " "]) + pick(units);
  const text = () => [term(), ...several(6, term)].join(pick([" ", " ", ""])) + pick(["", "", " 01:02:03", " ago"]);
  return expectSameOn(text, ["TRY_CAST(s AS INTERVAL)"]);
});

test("a timestamp names its zone", () => {
  const zones = ["Europe/Paris", "america/new_york", "Asia/Kolkata", "UTC", "Mars/Olympus", "+02", ""];
  const day = () => pick(["2021-03-14", "2021-03-28", "2021-10-31", "2021-11-7", "1900/1/1", "2200-07-01"]);
  const time = () => `${pick([" ", "T"])}0${below(5)}:30${pick(["", ":15", ":15.1234567", ":15+01"])}`;
  return expectSameOn(() => `${day()}${time()} ${pick(zones)}`, ["epoch_us(TRY_CAST(s AS TIMESTAMPTZ))"], 600);
});

test("each row names its part of a date", async () => {
  const moment = "make_timestamp(strlen(s) * 123456789012345)";
  await expectSameOn(
    () => pick("year YEAR Mon d week quarter hrs ms decade isoyear dow epoch".split(" ")),
    [
      `date_part(nullif(s, ''), ${moment})`,
      `date_trunc(nullif(s, ''), ${moment})`,
      `date_diff(nullif(s, ''), DATE '1980-02-03', ${moment})`,
    ],
    100,
  );
  await expect(db.queryText(`SELECT date_part(s || 'x', ${moment}) FROM texts`)).rejects.toThrow("is not a part");
});

test("graphemes keep their marks, joiners and flags", () => {
  const characters = [..."ab ^\n\réжあ中🙂👩❤©🇳🇱🏽\u0301\u05b4\u200d\u200d\u200c\ufe0f\u20e3\u{e0067}\u200b한ก"];
  return expectSameOn(() => several(9, () => pick(characters)).join(""), ["reverse(s)", "length_grapheme(s)"], 4000);
});

test("a replacement comes from a column", async () => {
  await expectSameOn(
    () => several(5, () => pick(["\\0", "\\1", "\\2", "\\\\", "1", "é", "a rather longer piece"])).join(""),
    ["", "g"].map((flags) => `regexp_replace('ab a cab' || s, '(a)(b)?', s, '${flags}')`),
    300,
  );
  for (const end of ["\\", "\\3", "\\x"]) {
    const refused = db.queryText(`SELECT regexp_replace('a', '(a)(b)?', s || '${end}') FROM texts`);
    await expect(refused).rejects.toThrow("A backslash");
  }
});

test("%g chooses its form and drops zeros", () =>
  expectSameOn(
    () => `${pick(["", "-"])}${pick([0, 1, 25, 999999, 9999995, below(1e4), below(1e9)])}e${below(40) - 25}`,
    ["%g", "%.1g", "%.3G", "%+14.10g", "%012g", "%-12g|", "%.15g", "%,.9g"].map(
      (format) => `printf('${format}', TRY_CAST(s AS DOUBLE))`,
    ),
  ));

import { describe, expect, test } from "vitest";
import { MAX_SCRATCH_BYTES } from "../../src/functions/regexp/matcher.ts";
import { MAX_INSTRUCTIONS } from "../../src/functions/regexp/overloads.ts";
import { randomSource } from "../random/random-expressions.ts";
import { expectSame, openOracle, openX128 } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

const inBoth = (sql) => Promise.all([db.queryText(sql), oracle.run(sql)]);

const CHARACTERS = [..."aaabbbcAB/.1 _\n\néÉжЖk\u212aſ€😀"];
const ATOMS =
  String.raw`a a b b c A é ж k s 😀 / \. \n . . . \d \w \W \s \S [ab] [^a] [^/] [a-cé] [^é\n] [а-я] \pL \p{Lu}
  \P{Cyrillic} [[:upper:]] \x{20ac} ab abc`.split(/\s+/);
const ASSERTIONS = String.raw`^ $ \b \A \z (?m:^) (?m:$)`.split(" ");
const REPEATS = "* * + + ? *? +? ?? {2} {1,3} {0,2}? {2,}".split(" ");

function generator(seed) {
  const { below, pick } = randomSource(seed);
  const several = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const term = (depth) => {
    if (below(8) === 0) return pick(ASSERTIONS);
    const atom =
      depth > 0 && below(3) === 0 ? `(${pick(["", "", "", "?:", "?i:"])}${pattern(depth - 1)})` : pick(ATOMS);
    return below(2) ? atom : atom + pick(REPEATS);
  };
  const pattern = (depth) => several(below(2) ? 1 : 3, () => several(3, () => term(depth)).join("")).join("|");
  const text = () => several(10, () => pick(CHARACTERS).repeat(below(12) ? 1 : below(40))).join("");
  return { below, pick, several, pattern, text };
}

test.each([1, 2, 3])("random patterns agree with DuckDB, from seed %i", async (seed) => {
  const { below, pick, several, pattern, text } = generator(seed);
  const rows = ["''", "NULL", ...Array.from({ length: 60 }, () => `'${text()}'`)].map((each) => `(${each})`);
  await inBoth(`CREATE OR REPLACE TABLE texts AS FROM (VALUES ${rows}) t(s)`);
  for (let i = 0; i < 40; i++) {
    const [source, flags] = [pattern(2), pick(["", "", "i", "s", "is"])];
    const groups = Math.min(source.match(/\((?!\?)/g)?.length ?? 0, 9);
    const replacement = several(3, () => pick(["", "<é>", "\\\\", `\\${below(groups + 1)}`])).join("");
    const calls = [
      `regexp_matches(s, '${source}', '${flags}')`,
      `regexp_full_match(s, '${source}', '${flags}')`,
      `regexp_extract(s, '${source}', ${below(Math.min(groups + 2, 10))}, '${flags}${pick(["", "k"])}')`,
      `regexp_replace(s, '${source}', '${replacement}', '${flags}')`,
      `regexp_replace(s, '${source}', '${replacement}', '${flags}g')`,
    ];
    await expectSame(db, oracle, `SELECT s, ${calls.map((call, n) => `${call} AS v${n}`)} FROM texts`);
  }
});

describe("a pattern", () => {
  const LINKS = `(VALUES ('https://www.example.org/a/b'), ('http://пример.рф/'), ('ftp://x/'), ('a.b'), ('')) t(s)`;

  test.each([
    String.raw`regexp_replace(s, '^https?://(?:www\.)?([^/]+)/.*$', '\1')`,
    "regexp_replace(s, '', '-', 'g')",
    "regexp_replace(s, '.', '-', 'gl')",
    String.raw`regexp_extract(s, '\B[a-z]\B')`,
    String.raw`regexp_matches(s, '[^\x00-\x{10FFFF}]')`,
    `regexp_extract(s, '${"(.)".repeat(17)}', 1)`,
    "regexp_matches(s, 'w.{20}b')",
    "regexp_extract(s, NULL)",
  ])("agrees with DuckDB in %s", async (call) => {
    await expectSame(db, oracle, `SELECT s, ${call} AS v FROM ${LINKS}`);
  });

  test.each([
    ["is not a constant", String.raw`regexp_replace(s, '(' || left(s, 1) || ')', '\1\1', 'g')`],
    ["has a replacement that is not a constant", "regexp_replace(s, '/', s)"],
    ["is not a constant, and keeps what it does not match", "regexp_extract(s, '(.):' || left(s, 0), 1, 'k')"],
    ["has too many instructions", `regexp_extract(s, '${"[a-z]?".repeat(MAX_INSTRUCTIONS)}')`],
    ["has too many moves", "regexp_extract(s, '(?:[a-z]?){600}:')"],
  ])("that %s agrees too", async (_, call) => {
    await expectSame(db, oracle, `SELECT s, ${call} AS v FROM ${LINKS}`);
  });

  test("meets strings on both sides of the limit of working memory", async () => {
    const texts = `SELECT repeat('a', range * ${MAX_SCRATCH_BYTES / 16}) || 'b12' AS s FROM range(3)`;
    await expectSame(db, oracle, String.raw`SELECT regexp_extract(s, 'b(\d+)', 1) AS v FROM (${texts})`);
  });

  // Plain backtracking would take longer than the test may: exponential time for some, and quadratic for the others.
  test.each([
    ["regexp_extract(s, '^(a|aa)+b')", 0],
    ["regexp_extract(s, '^(a*)*b')", 0],
    ["regexp_extract(s, '[^/]+/|a$')", 1],
    ["regexp_replace(s, 'a*b|a', 'xy', 'g')", 2_000_000],
  ])("takes linear time in %s", async (call, length) => {
    const { rows } = await db.queryText(
      `SELECT strlen(${call}) FROM (SELECT repeat('a', range) AS s FROM range(1000000, 1000001))`,
    );
    expect(rows).toEqual([[String(length)]]);
  });

  test.each([
    [String.raw`regexp_replace(s, 'a', '\2')`, "invalid-input", "names group 2"],
    [String.raw`regexp_replace(s, 'a', '\x')`, "invalid-input", "A backslash"],
    ["regexp_extract(s, 'a', 10)", "invalid-input", "from 0 to 9"],
    ["regexp_matches(s, 'a', 'g')", "invalid-input", "'g' is not an option"],
    ["regexp_replace(repeat(s, 1000), '', repeat('x', 20000), 'g')", "limit-exceeded", "256.0 MiB"],
  ])("is refused in %s", async (call, code, message) => {
    const result = db.queryText(`SELECT ${call} FROM ${LINKS}`);
    await expect(result).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
  });
});

import { expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { expectSame, SWITCHES } from "../support.ts";
import { openWithRows, sqlText } from "../text-table.ts";

const { below, pick } = seeded(5);
const ALPHABETS = [
  [..."ab"],
  [..."abcx, "],
  [..."ab/\\.%2F_ 9"],
  [..."aé,ßÅ/ x"],
  ["a", ",", "e\u0301", "🇳🇱", "🤦🏼‍♂️", "한", "é", "\r\n", "я"],
];
const LENGTHS = [0, 1, 2, 3, 5, 8, 12, 13, 16, 17, 33, 55, 56, 63, 64, 65, 119, 140];

function randomRow() {
  const alphabet = pick(ALPHABETS);
  const text = (length) => sqlText(below(9) ? Array.from({ length }, () => pick(alphabet)).join("") : null);
  const integer = below(3)
    ? BigInt(below(2 ** 30) - 2 ** 28) << BigInt(below(33))
    : pick([0, 1, -1, 1023, 1024, "NULL"]);
  const float = pick([0, "-0.0", 2.5, -3.5, 0.125, "inf", "nan", 5e-324, 1e17, below(1e5) / 1e3, -below(1e4) / 1e3]);
  return [text(pick(LENGTHS)), text(pick(LENGTHS)), text(below(3)), below(13) - 6, integer, `'${float}'`];
}

const { db, oracle } = await openWithRows(
  "s VARCHAR, u VARCHAR, c VARCHAR, n INTEGER, big BIGINT, x DOUBLE",
  Array.from({ length: 500 }, randomRow),
);

const FAMILIES = {
  digests: "md5(s), sha1(s), sha256(s), md5_number_lower(s), md5_number_upper(s), md5('a\\xFF'::BLOB)",
  codes: `hex(s), bin(c), hex(big), bin(big), hex(big::HUGEINT * 99999999999), bin(n::HUGEINT), to_base(abs(big), n + 8),
    to_base(abs(n), 2, 5), url_encode(s), url_decode(url_encode(s)), url_decode(regexp_replace(s, '%[9abF]', '%_', 'g')), regexp_escape(s),
    chr((abs(big) % 55000)::INTEGER + 1), chr(n + 70000)`,
  distances: `levenshtein(s, u), damerau_levenshtein(s, u), jaro_similarity(s, u), jaro_winkler_similarity(s, u),
    jaro_winkler_similarity(s, u, 0.7), jaro_similarity(c, s), jaccard(s || 'a', u || 'b'), hamming(s || u || 'a', u || s || 'b')`,
  graphemes: `length_grapheme(s), left_grapheme(s, n), right_grapheme(s, n), substring_grapheme(s, abs(n) + 1, 3),
    substring_grapheme(s, 3), reverse(s), upper(s), lower(s), lower(upper(s) || 'Ⱥ漢€'), strip_accents(s), nfc_normalize(s)`,
  replacing: `translate(s, 'ab,a', 'x_'), translate(s, 'aé', '€'), translate(s, u, c), overlay(s PLACING c FROM n),
    overlay(s PLACING u FROM 3 FOR n), replace(s, ',', c), split_part(s, ',', n)`,
  splitting:
    "string_split(s, ','), string_split(s, c), string_split(s, ''), string_split(s, 'ab'), string_split(s, NULL)",
  paths: `parse_path(s), parse_path(s, 'backslash'), parse_dirname(s), parse_dirpath(s, 'system'), parse_filename(s),
    parse_filename(s, n > 0), parse_filename(s, true, 'forward_slash'), parse_filename(s, c), path_join('/r', 'a' || s, '../' || c)`,
  sizes: `format_bytes(big), formatReadableDecimalSize(big), parse_formatted_bytes(abs(n) || '.5 GiB'), bar(n, -5, 5),
    bar(x, -1, 50, n + 7.5)`,
  "lists of matches": `regexp_extract_all(s, 'a+b?'), regexp_extract_all(s, '(a)|(b)', 2), regexp_extract_all(s, 'a*'),
    regexp_extract_all(s, 'A.', 0, 'i'), regexp_extract_all(s, regexp_escape(c) || 'b*'), regexp_extract_all(s, '(a)(b)?', n % 3),
    regexp_extract_all(s, '$'), regexp_extract_all(s, 'b*$'), regexp_extract_all(s, regexp_escape(c) || '|$'),
    regexp_extract(s, '(a+)(b)?', ['p', 'q']), regexp_extract_all(s, '(a+)(b)?', ['p', 'q']),
    regexp_extract(s, '(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)', ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j']),
    string_split_regex(s, '[, ]+'), string_split_regex(s, 'b*'), string_split_regex(s, '^a'), string_split_regex(s, regexp_escape(c))`,
  patterns: `s GLOB '*a[b-x]*', s NOT GLOB '[!a]*b', s GLOB '*' || replace(c, 'x', '\\a') || '*', s ~* 'A,', s LIKE '%a_b%' || c || '%', s LIKE '%é_%ab', s LIKE '%' || c || '_', s !~* 'B$',
    not_like_escape(s, '%!%%', '!'), not_ilike_escape(s, 'A%', '!')`,
  integers: `gcd(big, n), gcd(big, id * 64), lcm(id, n), gcd(big::HUGEINT * big, 6 * id), factorial(id % 34), binom(id % 99, abs(n)),
    round_even(id * 5, -1), round_even(big, n), round_even(id * 0.125, 2), decimal_division(id * 0.5, n * 2 + 1),
    decimal_division(id * 1.25, -2.0, 2)`,
  floats: `even(nullif(x, 'nan')), signbit(x), nextafter(x, n), nextafter(n::FLOAT, 2::FLOAT), round_even(x, n), fdiv(x, 3), fmod(id, 7),
    gamma(n * 3)::FLOAT, round(gamma(x) / gamma(x + 0.25), 9), round(lgamma(x % 999), 9)`,
  printf: `printf('%s|%5s|%-7s|%.2s|%d%%', c, c, c, s, big), printf('%,d|%+08d|%-6d|% d|%.4d|%.d', big, n, n, n, n, big),
    printf('%x|%#o|%#X|%u|%hhd|%b', big, id, n, n, big, id), printf('%f|%.2f|%+09.1f|%,.3f|%.0f|%.20f', x, x, x, x * 1000, x, x),
    printf('%e|%.2E|%g|%.3g|%#g|%.1e', x, x, x, x * 100, x, x), printf('%08x|%-4X|', id, n),
    printf('%+12.3e|%.0e|%.2e', x * 1e-9, id * 0.5, 10 - 1 / (id + 1)), printf('%*d|%.*f', n, id, abs(n), x), printf('%2$s %1$d', n > 0, n > 1),
    printf('%' || abs(n) || 'd', n), printf('%a %c', id / 7, 65 + n)`,
  format: `format('{}|{:>4}|{:*^9}|{:4}|{{}}', s, c, c, c), format('{0}|{0:,}|{1:+05}|{1:<4}|{1:#x}|{0:t }', big, n),
    format('{}|{:.2f}|{:10.3e}|{:,.1f}|{:t..2f}|{:.4}', x, x, x, big / 8, id * 99.5, x), format('{:{}}|{} {}', id, abs(n), n > 0, DATE '2020-01-01' + n),
    format('{} {:,}', big::HUGEINT * big, id::UBIGINT)`,
  hashes: `hash(s), hash(n), hash(big), hash(x), hash(s, n, c), hash(n > 0), hash(big::HUGEINT), hash(n * 1.5), hash(n::FLOAT),
    hash(DATE '2020-01-01' + n), hash(to_hours(id * 9) + to_months(n)), hash(NULL), hash(id::UHUGEINT), hash(n::DECIMAL(19, 1))`,
};

test.each(Object.entries(FAMILIES))("%s agree with DuckDB", async (_, expressions) => {
  await expectSame(db, oracle, `SELECT id, ${expressions} FROM t`);
});

test("every switch gives the same text over many morsels", async () => {
  const sql = `SELECT count(DISTINCT md5(s || i)), sum(levenshtein(c, i::VARCHAR)), max(string_split(s || i, ',')), sum(gcd(i, n)),
    min(reverse(translate(c || i, '1', 'é'))), sum(even(i / 3)) FROM t, range(80) r(i)`;
  for (const settings of [{}, { threads: 1 }, ...SWITCHES]) await expectSame(db, oracle, sql, { settings });
});

test("GLOB counts characters, where DuckDB counts bytes", async () => {
  expect((await db.queryText("SELECT 'é' GLOB '?', 'é' GLOB '[à-ü]'")).rows).toEqual([["true", "true"]]);
});

test.each([
  ["hamming('a', 'ab')", "invalid-input"],
  ["jaccard('', 'a')", "invalid-input"],
  ["levenshtein(repeat('a', 300000), repeat('b', 300000))", "limit-exceeded"],
  ["to_base(-1, 2)", "invalid-input"],
  ["url_decode('%ff')", "conversion"],
  ["path_join('a', '/b')", "invalid-input"],
  ["parse_formatted_bytes('5')", "invalid-input"],
  ["bar(1, 0, 2, 0)", "overflow"],
  ["printf('%d', 'a')", "invalid-input"],
  ["printf('%s %s', 'a')", "invalid-input"],
  ["printf('%2000000000d', 1)", "limit-exceeded"],
  ["format('{0} {}', 1, 2)", "invalid-input"],
  ["factorial(34)", "overflow"],
  ["gcd(-9223372036854775808, 0)", "overflow"],
  ["regexp_extract('a', '(a)', ['p', 'q'])", "invalid-query"],
  ["regexp_extract_all('a', '(a)', 2)", "invalid-input"],
])("%s fails", async (expression, code) => {
  await expect(db.query(`SELECT ${expression}`)).rejects.toMatchObject({ code });
});

test("a needle is found at every place of a long string, and a short slice beside wide characters", async () => {
  const text = "repeat('sial', 40)[:i % 150] || ['special', 'specia', 'é'][i % 7 % 3 + 1] || repeat('é-', i // 150)";
  const calls =
    "s LIKE '%special%', s LIKE 's%special%é%-', contains(s, 'a'), contains(s, 'lé'), s[:8], left(s, 3), s[2:4]";
  await expectSame(db, oracle, `SELECT s, ${calls} FROM (SELECT ${text} AS s FROM range(4500) r(i))`);
});

import { describe, expect, test } from "vitest";
import { QueryError } from "../../../types/diagnostic.ts";
import { expressionName } from "../names/expression.ts";
import { parseStatements } from "./parser.ts";

function expressionOf(text) {
  return parseStatements(`SELECT ${text}`)[0].query.body.items[0].expression;
}

function failureOf(text) {
  try {
    parseStatements(text);
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    return { code: error.code, message: error.message, at: error.span && text.slice(error.span.from, error.span.to) };
  }
  return undefined;
}

describe("expressions", () => {
  test.each([
    ["1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"],
    ["-x ** 2 ** 3", "(((-(x)) ** 2) ** 3)"],
    ["NOT a = b OR c AND d", "((NOT (a = b)) OR (c AND d))"],
    ["a BETWEEN 1 AND 2 AND b", "((a BETWEEN 1 AND 2) AND b)"],
    ["a || b LIKE c = d IS NULL", "((((a || b) ~~ c) = d) IS NULL)"],
    ["-1::INT", "(-(CAST(1 AS INTEGER)))"],
    ["a<-1", "(a < -1)"],
    ["1 /* a /* nested */ comment */ + -- to the end\n 2", "(1 + 2)"],
    ["'a''b'\n 'c'", "'a''bc'"],
    ["$tag$it's $$$tag$", "'it''s $$'"],
    ["? + $5 + ? + $name", "((($1 + $5) + $6) + $name)"],
  ])("%s", (text, grouped) => expect(expressionName(expressionOf(text))).toBe(grouped));

  test("a span counts UTF-16 units and takes in an operand's parentheses", () => {
    const text = "'😀' || (a + b) * (c)";
    const { span } = expressionOf(text).args[1];
    expect(`SELECT ${text}`.slice(span.from, span.to)).toBe("(a + b) * (c)");
  });
});

test("statements are split at semicolons outside strings and comments", () => {
  const text = `; SET x = on_demand; CREATE OR REPLACE TEMP VIEW v(a) AS SELECT ';'; -- ;
    CREATE TABLE IF NOT EXISTS t AS FROM v; DROP VIEW IF EXISTS v; SET x TO DEFAULT; CALL f(1, SF = 2);
    SHOW TABLES; EXPLAIN ANALYZE FROM t; DESCRIBE t;`;
  expect(parseStatements(text)).toMatchObject([
    { kind: "set", name: { text: "x" }, value: { kind: "string", text: "on_demand" } },
    { kind: "create-view", name: { text: "v" }, onConflict: "replace" },
    { kind: "create-table-as", name: { text: "t" }, onConflict: "ignore" },
    { kind: "drop", object: "view", ifExists: true },
    { kind: "reset", name: { text: "x" } },
    { kind: "call", name: "f", args: [{ text: "1" }], named: [{ name: "sf", value: { text: "2" } }] },
    { kind: "query", query: { body: { from: { name: "pragma_show_tables" } } } },
    { kind: "explain", analyze: true },
    { kind: "query", query: { body: { kind: "describe" } } },
  ]);
});

test.each([
  ["SELEC 1", "SELEC"],
  ["SELECT 1 +", "+"],
  ["SELECT FROM t", "FROM"],
  ["SELECT (1 FROM t", "FROM"],
  ["SELECT a b c", "c"],
  ["SELECT 1 < 2 < 3", "<"],
  ["SELECT 'open", "'open"],
  ['SELECT ""', '""'],
  ["SELECT 1 /* open", "/* open"],
  ["SELECT \u0001", "\u0001"],
  ["FROM a JOIN b WHERE x", "WHERE"],
  ["FROM t ORDER x", "x"],
])("%j is a syntax error at %j", (text, at) => expect(failureOf(text)).toMatchObject({ code: "syntax", at }));

test.each([
  ["SELECT x::VARIANT", "VARIANT", "VARIANT"],
  ["FROM a JOIN BY (TYPE mark) b ON x", "JOIN BY", "BY"],
  ["CREATE OR REPLACE PERSISTENT SECRET s", "Storing a secret, as PERSISTENT would,", "PERSISTENT"],
  ["WITH d AS (DELETE FROM t RETURNING *) FROM d", "DELETE inside WITH", "(DELETE"],
])("%s is refused by name", (text, feature, at) => {
  expect(failureOf(text)).toEqual({ code: "unsupported", message: expect.stringContaining(feature), at });
});

describe("limits", () => {
  const many = 50_000;
  test.each([
    ["parentheses", `SELECT ${"(".repeat(many)}1${")".repeat(many)}`],
    ["prefixes", `SELECT ${"NOT ".repeat(many)}x`],
    ["sums", `SELECT 1${" + 1".repeat(many)}`],
    ["sums of short sums", `SELECT ${"(".repeat(100)}1${`${" + 1".repeat(100)})`.repeat(100)}`],
    ["derived tables", `${"FROM (".repeat(many)}SELECT 1${")".repeat(many)}`],
    ["joins", `FROM t${" JOIN t ON x".repeat(many)}`],
    ["alternating unions", `FROM t${" UNION FROM t UNION ALL FROM t".repeat(many)}`],
    ["explains", `${"EXPLAIN ".repeat(many)}SELECT 1`],
    ["text", " ".repeat(4_000_001)],
  ])("too much of %s is refused", (_, text) => expect(failureOf(text).code).toBe("limit-exceeded"));

  test("long chains of AND, OR and UNION ALL are flat", () => {
    expect(expressionOf(`x${" AND x".repeat(many)}`).args).toHaveLength(many + 1);
    expect(expressionOf(`x${" OR x AND x".repeat(many)}`).args).toHaveLength(many + 1);
    expect(parseStatements(`FROM t${" UNION ALL FROM t".repeat(many)}`)[0].query.body.inputs).toHaveLength(many + 1);
  });
});

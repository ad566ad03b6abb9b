import { expect, test } from "vitest";
import { lexSql } from "../../client/sql-text.ts";
import { EXAMPLES } from "../store/examples/examples.ts";
import { formatSql } from "./format-sql.ts";

const tokensOf = (text) => lexSql(text).map(({ from, to }) => text.slice(from, to));

test("lays out each statement, and keeps the comments and the case of names", () => {
  expect(formatSql("-- top\nselect a,year from t; -- beside\nFROM u;\n")).toEqual({
    text: "-- top\nselect\n  a,\n  year\nfrom\n  t; -- beside\n\nFROM\n  u;\n",
    refused: 0,
  });
});

test.each([
  ...EXAMPLES.filter(({ language }) => language === "sql").map(({ text }) => text),
  "SELECT 1_000, 7 // 2, 2 ** 3, 1 - -1, - - 2, a ^@ b, x->>'k', l[1:2], {'a': 1}, n: 5, $1, ?, $name, 1e-3, .5",
  "SELECT 'a  b', 'one'\n'two', e'\\' x', $t$ a\n  b $t$, \"a  b\", größe, '😀' /* a /* nested */\n   c */ FROM t",
  "SELECT a, -- why\n b -- and why not\n, list_filter(l, lambda x: x > 1), f(k := 1) FROM t /* end */",
  "SELECT * EXCLUDE (a), s.* , (t).a, x::INT[] FROM 'a b.csv' QUALIFY row_number() OVER (PARTITION BY a) = 1",
])("changes only the spaces of %s", (text) => {
  const formatted = formatSql(text);
  expect(formatted.refused).toBe(0);
  expect(tokensOf(formatted.text)).toEqual(tokensOf(text));
  expect(formatSql(formatted.text)).toEqual(formatted);
});

test.each(["SELECT (1,   2;", "SELECT 'a'   'b', 'never closed", "SELECT 1 AS a, 'a' /* x */\n -- y\n 'b' ) ;"])(
  "leaves %j alone, and formats the rest",
  (broken) => expect(formatSql(`select 1;\n\n${broken}`)).toEqual({ text: `select\n  1;\n\n${broken}`, refused: 1 }),
);

import { expect, test } from "vitest";
import { openOracle } from "../test/support.ts";
import { answerOf } from "./answer.ts";

const oracle = await openOracle();
await oracle.run(`CREATE TABLE t AS
  FROM (VALUES ('a', 1), ('b', 2), ('c', 2), ('c', 2), ('d', 3), (NULL, 4)) AS t(word, n)`);

/** Each answer is written as its rows' words, with `-` for NULL. */
test.each([
  ["SELECT word FROM t", ["abccd-", "-dcbca"], ["abcd-", "abbcd-", "abccde"]],
  ["SELECT word FROM t LIMIT 2", ["ab", "cc", "-d"], ["a", "aa", "ae", "abc"]],
  ["SELECT word FROM t ORDER BY n", ["abccd-", "accbd-"], ["baccd-", "abcc-d"]],
  ["SELECT word FROM t ORDER BY n LIMIT 3;", ["abc", "acb", "acc"], ["abb", "bcc", "abd"]],
  ["SELECT word FROM t ORDER BY abs(n - 0) DESC LIMIT 2 OFFSET 1", ["db", "dc"], ["-d", "bd", "bc"]],
  ["SELECT word FROM t ORDER BY n, 1 DESC LIMIT 3", ["acc"], ["acb"]],
  ["SELECT word AS n FROM t ORDER BY n DESC NULLS FIRST LIMIT 2", ["-d"], ["d-", "dc"]],
  ["SELECT word FROM t GROUP BY word ORDER BY count(*) DESC LIMIT 2", ["ca", "c-"], ["ac", "cc"]],
  ["SELECT word FROM (FROM t ORDER BY n LIMIT 1) WHERE word <> ' LIMIT 0'", ["a"], ["", "b"]],
  ["SELECT word FROM t ORDER BY n LIMIT 5 OFFSET 5", ["-"], ["", "d"]],
  ["SELECT word FROM t ORDER BY n LIMIT 5 OFFSET 6", [""], ["-"]],
])("the check of %s takes the right answers and no others", async (sql, right, wrong) => {
  const answer = await answerOf(oracle.connection, sql);
  const faultIn = (words) => answer.faultIn(words.split("").map((word) => [word === "-" ? null : word]));
  for (const words of right) expect(await faultIn(words), words).toBeUndefined();
  for (const words of wrong) expect(await faultIn(words), words).toMatch(/instead of/);
});

test("a DOUBLE must match exactly, unless a tolerance is given", async () => {
  const answer = await answerOf(oracle.connection, "SELECT n / 4 FROM t ORDER BY n LIMIT 1");
  expect(await answer.faultIn([["0.25"]])).toBeUndefined();
  expect(await answer.faultIn([["0.25000000000000006"]])).toMatch(/instead of/);
  expect(await answer.faultIn([["0.25000000000000006"]], 1e-12)).toBeUndefined();
  expect(await answer.faultIn([["0.2500001"]], 1e-12)).toMatch(/instead of/);
  expect(await answer.faultIn([[null]], 1e-12)).toMatch(/instead of/);
});

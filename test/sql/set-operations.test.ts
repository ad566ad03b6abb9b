import { expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const db = await openX128();
const oracle = await openOracle();

for (const sql of [
  `CREATE TABLE a AS SELECT nullif(i % 97, 3) AS x, nullif('a string that is not inline ' || i % 5, 'a string that is not inline 0') AS s
    FROM range(50000) t(i)`,
  `CREATE TABLE b AS SELECT nullif(i % 61, 4)::SMALLINT AS y, CASE WHEN i % 4 > 0 THEN 'a string that is not inline ' || i % 4 END AS s
    FROM range(24000) t(i)`,
])
  await Promise.all([db.queryText(sql), oracle.run(sql)]);

const OPERATIONS = ["INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL", "UNION BY NAME", "UNION ALL BY NAME"];

test.each(OPERATIONS)("%s takes NULL for equal to NULL", async (operation) => {
  await expectSame(db, oracle, `FROM a ${operation} FROM b`);
  await expectSame(db, oracle, `FROM b ${operation} (FROM a WHERE x > 90) ${operation} FROM b WHERE y < 0`);
});

test.each([{ threads: 1 }, ...SWITCHES])("the answers are the same with %o", (settings) =>
  expectSame(db, oracle, "FROM b EXCEPT ALL FROM a WHERE x < 50 INTERSECT FROM b", { settings }),
);

test.each([
  "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3",
  "SELECT 1 EXCEPT SELECT 1 UNION ALL SELECT 2",
  "VALUES (1), (1), (1) EXCEPT ALL SELECT 1 EXCEPT ALL SELECT 1.0",
  "SELECT NULL INTERSECT SELECT NULL",
  "SELECT 'nan'::DOUBLE, [1, NULL] INTERSECT SELECT 'nan'::FLOAT, [1.0, NULL]",
  "SELECT 1 AS n UNION SELECT 2.5 UNION SELECT 'a'",
  "SELECT 'a'::BLOB AS v UNION SELECT 'b'",
  "SELECT [1] AS v UNION SELECT '[2]'",
  "SELECT 'a'::ENUM('a') AS v UNION SELECT 1",
  "SELECT {p: 1} AS v UNION ALL BY NAME SELECT {p: 'x', q: 2} AS V",
  "SELECT (SELECT count(*) FROM (SELECT y FROM b WHERE y < n EXCEPT SELECT n - 2)) AS c FROM range(5) t(n)",
])("%s", (sql) => expectSame(db, oracle, sql));

test.each([
  "SELECT x FROM a EXCEPT SELECT y FROM b ORDER BY y DESC LIMIT 5",
  "SELECT x % 3 FROM a INTERSECT SELECT y FROM b ORDER BY x % 3",
  "SELECT x FROM a INTERSECT SELECT y FROM b ORDER BY -x",
  "(SELECT x FROM a UNION SELECT y FROM b) UNION BY NAME SELECT 5 AS z ORDER BY y, z",
])("%s", (sql) => expectSame(db, oracle, sql, { ordered: true }));

test.each([
  ["SELECT 1 EXCEPT SELECT 1, 2", /Each side of EXCEPT/],
  ["SELECT 1 AS n, 2 AS N UNION BY NAME SELECT 3", /two columns named "N"/],
  ["SELECT 1 INTERSECT SELECT DATE '2024-01-01'", /INTERSECT cannot mix/],
])("%s fails", (sql, message) => expect(db.queryText(sql)).rejects.toThrow(message));

import { tableFromIPC, tableToIPC } from "apache-arrow";
import { describe, expect, test } from "vitest";
import { open } from "../../src/client/index.ts";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const [db, oracle] = [await openX128(), await openOracle()];
const same = (sql, options) => expectSame(db, oracle, sql, options);
const failure = (sql, options) =>
  db.queryText(sql, options).then(
    () => "no error",
    ({ code }) => code,
  );

// Several morsels, with NULLs at every level, and values both inside their views and outside them.
for (const statement of [
  `CREATE TABLE big AS SELECT i, i % 7 AS n,
     CASE WHEN i % 11 > 0 THEN [CASE WHEN (i + x) % 5 > 0 THEN (i * 31 + x * x * 17) % 13 - 3 END FOR x IN range(i % 6 + (i % 97 = 0)::INT * 40)] END AS l,
     CASE WHEN i % 13 > 0 THEN [CASE WHEN (i + x) % 4 > 0 THEN repeat(chr((97 + (i + x * x) % 3)::INT), (i + x) % 3 * 8) END FOR x IN range(i % 4)] END AS w,
     CASE WHEN i % 17 > 0 THEN {'a': nullif(i % 3, 0), 'b': nullif(repeat('é,', i % 5 * 2), ''), 'c': [[i % 2], NULL][:i % 3]} END AS s,
     CASE WHEN i % 19 > 0 THEN map(['k' || x FOR x IN range(i % 4)], [nullif(x + i % 2, 1) FOR x IN range(i % 4)]) END AS m,
     [['0', '-0.0', 'nan', '-nan', '1.5', NULL][1 + i % 6]::DOUBLE] AS f,
     {'span': [INTERVAL 1 MONTH, INTERVAL 30 DAY, INTERVAL 1 DAY][1 + i % 3]} AS v
   FROM range(35000) r(i)`,
  "CREATE TABLE t AS FROM big WHERE i < 1500",
]) {
  await db.query(statement);
  await oracle.run(statement);
}

const EXPRESSIONS = [
  "l, w, s, m, [l, NULL], {'w': w, 's': s}, (n, l), array_value(n, l[1])",
  "l[n - 3], w[-1], l[n - 3:], l[:n - 2], w[2:3], l[5:1:-2], l[n:-:2], list_reverse(w), array_pop_back(l), s.b[n], s.b[n - 3:-2]",
  "s.a, s.b, s.c[1][1], s['c'], m['k1'], m.k2, map_keys(m), map_values(m), map_extract(m, 'k' || n), cardinality(m), map_entries(m)",
  "l || l, list_concat(w, NULL, w), list_append(l, n), list_prepend(s.b, w), flatten([l, NULL, l]), flatten(s.c), repeat(w, n - 4)",
  "list_resize(l, n), list_resize(w, n, 'filler that is long'), list_zip(l, w), list_zip(l, w, true), list_select(w, [n, 1]), list_where(l, [n > 2, true])",
  "n IN l, list_position(l, l[2]), list_position(w, w[-1]), n = ANY (l), n > ALL (l), n IN [1, 3, NULL], n = ANY ([1, 3, NULL]), 'k1' IN m",
  "l && [n, 0], l @> [n], w <@ ['', 'aaaaaaaa'], list_unique(l), list_sort(list_distinct(w)), list_sort(list_intersect(l, [1, n, 3]))",
  "list_sort(l), list_sort(w, 'DESC', 'NULLS FIRST'), list_reverse_sort(l), list_sort([s, NULL, s]), list_grade_up(l[:6])",
  "list_transform(l, lambda x, j: x * j + n), [upper(x) || s.b FOR x IN w IF x <> ''], [[y + x FOR y IN l[:2]] FOR x IN l[:3]], [x * j FOR x, j IN l IF j > 1 AND x > 0]",
  "list_reduce(l, lambda a, x: coalesce(a, 0) + x, n), list_reduce(w, lambda a, x: concat(x, a), ''), list_reduce(l[:4], lambda a, x: [x] || a, []::BIGINT[])",
  "list_sum(l), list_count(w), list_max(w), list_avg(l), list_last(l), list_median(l), list_aggr(w, 'string_agg', '|'), list_histogram(l), array_to_string(l, '-')",
  "l::VARCHAR, w::VARCHAR, s::VARCHAR, m::VARCHAR, [(v, m)]::VARCHAR, l::VARCHAR::INT[], w::VARCHAR::VARCHAR[], m::VARCHAR::MAP(VARCHAR, INT)",
  "l::DOUBLE[], s::STRUCT(c VARCHAR[], a TEXT, z INT), TRY_CAST(l AS UTINYINT[]), TRY_CAST(l AS BIGINT[2]), TRY_CAST(w AS INT[]), m::MAP(VARCHAR, VARCHAR)",
  "l < [n], w >= ['aaaaaaaa'], s = {'a': 1, 'b': NULL, 'c': []}, f = [0], (s.a, l[1]) <= (1, l[2]), (s.a, s.b) > (n, 'é'), (s.a, n) <> (l[1], n)",
  "CASE WHEN n > 3 THEN l ELSE [1.5] END, coalesce(s, {'z': n}), greatest(l, [n]), nullif(l, []), hash(l, s, m)",
  "struct_insert(s, d := l), struct_update(s, a := w), struct_concat(s, v), struct_values(s), map_concat(m, MAP {'k1': n, 'z': 0}), map_from_entries(map_entries(m))",
  "range(n), generate_series(n, l[1], -2), range(DATE '2024-01-31', DATE '2024-01-31' + n::INT * 20, INTERVAL 1 MONTH), [n, 1] <-> [i, 2]",
];

test.each(EXPRESSIONS)("%s", (items) => same(`SELECT i, ${items} FROM t`));

const QUERIES = [
  "SELECT l, s, count(*) FROM big GROUP BY ALL",
  "SELECT (n, w[1]) AS pair, count(*), min(l), max(s), count(DISTINCT m) FROM big GROUP BY pair",
  "SELECT count(DISTINCT f), count(DISTINCT v), count(DISTINCT (f, v)) FROM big",
  "SELECT count(*), sum(b.i) FROM big a JOIN (FROM t WHERE i < 60) b ON a.w = b.w AND a.f = b.f",
  "SELECT count(*), sum(b.i) FROM big a JOIN (FROM t WHERE i < 60) b ON (a.s.a, a.l[1]) = (b.s.a, b.l[1])",
  "SELECT w FROM big WHERE n = 1 EXCEPT SELECT w FROM t WHERE i < 20",
  "SELECT count(*), sum(x), max(y), sum(i) FROM (SELECT i, unnest(l) AS x, unnest(w) AS y FROM big) WHERE i % 3 = 0",
  "SELECT x, count(*), sum(k) FROM big, unnest(l) WITH ORDINALITY u(x, k) GROUP BY x",
  "SELECT i, x FROM t LEFT JOIN unnest(w) u(x) ON x > 'b'",
  "SELECT unnest(w) AS word, count(*) FROM big GROUP BY word",
  "SELECT i, unnest(s, recursive := true), unnest(s.c, recursive := true), generate_subscripts(w, 1) FROM t",
  "SELECT s.* EXCLUDE (c), ARRAY(SELECT x FROM unnest(l) u(x) WHERE x > 0 ORDER BY x DESC) AS kept FROM t",
  "SELECT sum(x) FROM t, range(n) r(x)",
  "SELECT p.a, q.p.b FROM (SELECT i, {'a': n, 'b': {'c': w}} AS p FROM t) q RIGHT JOIN range(1490, 1510) r(i) USING (i) WHERE p.a IS DISTINCT FROM 2",
];

test.each(QUERIES)("%s", (sql) => same(sql));

test.each(["l, i", "w DESC, i", "s NULLS FIRST, i DESC", "m DESC, f, v, i"])("ORDER BY %s", async (keys) => {
  await same(`SELECT i FROM big ORDER BY ${keys}`, { ordered: true });
  await same(`SELECT i, l FROM big ORDER BY ${keys} LIMIT 300`, { ordered: true });
});

test("UNNEST keeps the order of rows and elements, across vectors", () =>
  same("SELECT i, unnest(range(i * 900)) FROM range(5) r(i)", { ordered: true, settings: { vector_size: 77 } }));

test.each([...SWITCHES, { optimizer: false }])("%j changes no answer", async (settings) => {
  await same(`SELECT i, ${EXPRESSIONS[8]}, ${EXPRESSIONS[13]} FROM t WHERE i < 300`, { settings });
  await same(QUERIES[6], { settings });
});

test.each([
  "(), (1,), {}, MAP {}, ARRAY[[1], []], [1, 2,], {'a b': 1}.\"a b\", [3, 1].list_sort()[1], 'b' IN 'abc', invoke(lambda x, y: x + y, 1, 2)",
  String.raw`['', ' a', 'null', 'it''s', 'a\b', 'a b', '{'], {'it''s': ['x=y']}, [TIMESTAMP '2020-01-01 10:00:00']::VARCHAR`,
  String.raw`'[ a b , "c,d", ''null'', NULL, [1, "x]"], e\"f,]'::VARCHAR[], '[ 1 , nULl,2]'::INT[], '[ ]'::INT[], '[,]'::TEXT[]`,
  "'{b: [1], \"a\": x}'::STRUCT(a TEXT, b INT[], c INT), '(1)'::STRUCT(a INT, b INT), '{a=b=c}'::MAP(TEXT, TEXT), TRY_CAST('[1' AS INT[]), {'a': 1}::MAP(TEXT, INT)",
  "[{'a': 1}, {'b': 2.5}], [(1, 'x'), {'p': 2, 'q': NULL}], [1::TINYINT, 2], [DATE '2020-01-01', '2020-01-02'], NULL::MAP(INT, TUPLE(INT[2], TEXT))[]",
  "r, struct_pack(i), switch(i, MAP {0: 'none'}, 'some') FROM range(2) r(i)",
  "[1] AS x UNION ALL SELECT ['a']",
])("SELECT %s", (items) => same(`SELECT ${items}`));

test("a list's sort follows default_null_order", async () => {
  const { rows } = await db.queryText("SELECT list_sort([1, NULL])", {
    settings: { default_null_order: "nulls_first" },
  });
  expect(rows).toEqual([["[NULL, 1]"]]);
});

describe("errors", () => {
  test.each([
    ["SELECT map([1, n], [1, 2]) FROM t", "invalid-input"],
    ["SELECT MAP {NULL: 1}", "invalid-input"],
    ["SELECT list_reduce(l, lambda a, x: a + x) FROM t", "invalid-input"],
    ["SELECT l::INT[2] FROM t", "conversion"],
    ["SELECT '[1, x]'::INT[]", "conversion"],
    ["SELECT s.z FROM t", "unknown-column"],
    ["SELECT [[1], ['a']]", "type-mismatch"],
    ["SELECT {'a': 1}::STRUCT(b INT)", "type-mismatch"],
    ["SELECT range(5000000000)", "limit-exceeded"],
    ["SELECT i FROM t WHERE unnest(l) = 1", "invalid-query"],
    ["SELECT sum(unnest(l)) FROM t", "invalid-query"],
    ["SELECT unnest(s) + 1 FROM t", "invalid-query"],
    ["SELECT [sum(x) FOR x IN [1]]", "invalid-query"],
    ["SELECT list_append([1], lambda x: x)", "invalid-query"],
    ["SELECT ARRAY(SELECT 1, 2) AS a", "invalid-query"],
    ["SELECT NULL::UNION(a INT)", "unsupported"],
  ])("%s", async (sql, code) => expect(await failure(sql)).toBe(code));

  test("a lambda fails only for the elements that reach it", async () => {
    const sql = `SELECT count([x + s.b::INT FOR x IN l[:0]]), count(CASE WHEN n > 9 THEN w::INT[] END),
      max([x::UTINYINT FOR x IN l IF x >= 0]), max([j // x FOR x, j IN l IF x <> 0]) FROM t`;
    expect((await db.queryText(sql)).rows[0].slice(0, 2)).toEqual(["1363", "0"]);
  });

  test("an arrow is a lambda only when the setting allows it", async () => {
    const sql = "SELECT list_transform([5], (x, i) -> x + i)";
    expect(await failure(sql)).toBe("invalid-query");
    expect((await db.queryText(sql, { settings: { lambda_syntax: "ENABLE_SINGLE_ARROW" } })).rows).toEqual([["[6]"]]);
  });
});

test("a macro's lambda does not hide a column of its argument", async () => {
  await db.query("CREATE MACRO shifted(list, amount) AS [x + amount FOR x IN list]");
  expect((await db.queryText("SELECT shifted([1, 2], x) FROM (SELECT 10 AS x)")).rows).toEqual([["[11, 12]"]]);
});

test("a running list takes memory in proportion to its length", async () => {
  const sql =
    "SELECT len(list_reduce(range(i), lambda a, x: list_append(a, x), []::BIGINT[])) FROM range(4000, 4001) r(i)";
  const small = await open({ threads: 1, memoryLimit: "16MB" });
  expect((await small.queryText(sql).finally(() => small.close())).rows).toEqual([["4000"]]);
});

test("lambdas within lambdas can be cancelled", async () => {
  const sql = `SELECT list_sum([list_reduce(l, lambda a, y: a + (x + y) % 3) FOR x IN l]) FROM (SELECT range(i) AS l FROM range(300000, 300001) r(i))`;
  expect(await failure(sql, { signal: AbortSignal.timeout(300) })).toBe("cancelled");
});

test("a struct that is only taken apart is never built", async () => {
  const sql = "SELECT sum(p.a) FROM (SELECT {'a': n, 'b': w} AS p FROM big) WHERE p.a > 2";
  const plan = (await db.queryText(`EXPLAIN ${sql}`)).rows[0][1];
  expect(plan).toContain("Scan big [n] where n > 2");
  expect(plan).not.toContain("struct");
});

test("Arrow gets its own nested types", async () => {
  const sql = `SELECT [1, NULL] AS l, {'a': ['a string of some length'], 'b': true} AS s, MAP {'k': 1.5::DOUBLE} AS m,
    array_value(1, 2) AS a UNION ALL SELECT NULL, NULL, NULL, NULL UNION ALL SELECT [], (NULL, false), MAP {}, array_value(3, NULL)`;
  const table = tableFromIPC(tableToIPC(await db.query(sql)));
  expect(table.schema.fields.map(({ type }) => String(type))).toEqual([
    "List<Int32>",
    "Struct<{a:List<Utf8>, b:Bool}>",
    "Map<{key:Utf8, value:Float64}>",
    "FixedSizeList[2]<Int32>",
  ]);
  expect(JSON.parse(JSON.stringify(table.toArray()))).toEqual([
    { l: [1, null], s: { a: ["a string of some length"], b: true }, m: { k: 1.5 }, a: [1, 2] },
    { l: null, s: null, m: null, a: null },
    { l: [], s: { a: null, b: false }, m: {}, a: [3, null] },
  ]);
});

test("arrays, objects and Maps are parameters", async () => {
  const params = [[1, null, 2.5], [{ a: 1 }, { b: ["x"] }], new Map([["k", 2n]])];
  const { columns, rows } = await db.queryText("SELECT $1, $2, $3", { params });
  expect(columns.map(({ type }) => type)).toEqual([
    "DOUBLE[]",
    "STRUCT(a INTEGER, b VARCHAR[])[]",
    "MAP(VARCHAR, BIGINT)",
  ]);
  expect(rows).toEqual([["[1.0, NULL, 2.5]", "[{'a': 1, 'b': NULL}, {'a': NULL, 'b': [x]}]", "{k=2}"]]);
  const endless = [];
  endless.push(endless, endless);
  for (const bad of [[1, "a"], endless]) expect(await failure("SELECT ?", { params: [bad] })).toBe("invalid-input");
});

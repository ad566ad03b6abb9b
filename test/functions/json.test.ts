import { expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { expectSame, SWITCHES } from "../support.ts";
import { openWithRows, sqlText } from "../text-table.ts";

const { below, pick } = seeded(11);
const SCALARS =
  String.raw`0 1 -7 42 300 2.5 1.50 -0.0 1e2 1E-7 0.0000001 1.5e-6 1e21 12e-101 2e17 0.30000000000000004 0.1234567890123456789 18446744073709551615
  -9223372036854775809 true false null null "" "a" "12" "2020-02-29" "é\u00e9\ud83d\ude00" "q\"\\\/\n\u001f"
  "a,long]string}that{goes[past-sixteen-bytes" NaN -Infinity`.split(/\s+/);
const KEYS = ['"a"', '"b"', '"c"', '"1"', '"b c"', String.raw`"\u0064"`];

function randomJson(depth) {
  const space = () => pick(["", "", "", " ", "\n\t "]);
  const enclosed = ([opener, closer], parts) =>
    opener +
    space() +
    parts.join(`${space()},${space()}`) +
    (parts.length > 0 && !below(9) ? "," : "") +
    space() +
    closer;
  const kind = depth === 0 ? 0 : below(depth + 2);
  if (kind === 0) return pick(SCALARS);
  if (kind % 2 === 1)
    return enclosed(
      "[]",
      Array.from({ length: below(4) }, () => randomJson(depth - 1)),
    );
  return enclosed(
    "{}",
    KEYS.filter(() => below(2)).map((key) => `${key}${space()}:${space()}${randomJson(depth - 1)}`),
  );
}

function damaged(text) {
  const characters = [...text];
  characters.splice(below(characters.length + 1), below(2), pick(["", ...'"\\,:[]{}0.e-u\t']));
  return characters.join("");
}

const PATHS = [
  "a",
  "b c",
  "$.a",
  "$[0]",
  "$.b[#-1]",
  "/1",
  "/a/0",
  "",
  "$",
  "$.c.d",
  "$.b c[1].a",
  "$[1][0]",
  '$.a."b"',
  "/",
];
const { db, oracle } = await openWithRows(
  "j JSON, other JSON, text VARCHAR, path VARCHAR, n INTEGER",
  Array.from({ length: 500 }, () => [
    ...[
      below(20) ? ` ${randomJson(3)}` : null,
      below(9) ? randomJson(below(3)) : null,
      damaged(randomJson(2)),
      pick(PATHS),
    ].map(sqlText),
    below(7) - 3,
  ]),
);

const FAMILIES = {
  validation: "json_valid(text), TRY_CAST(text AS JSON), try(json(text)), j, j::VARCHAR, json(j)",
  paths: `j -> 'a', j ->> 'b c', j -> 0, j ->> -1, j ->> n, j -> path, j ->> path, j ->> '$.a.b', j -> '$[1][#-1]', j -> '/1/0', j ->> 'd',
    j -> 'a' -> 'b', j::VARCHAR ->> '$."b c"', json_value(j, path), json_exists(j, path), j['a'], j[0], j.a.b AS ab`,
  wildcards: `j -> '$.*', j ->> '$[*]', j -> '$.*[*].a', j -> '$..a', j -> '$..*', j -> '$..[0]', j -> '$.**', j ->> ['a', '$[0]'],
    json_type(j, '$[*]'), json_keys(j, '$.*'), json_array_length(j, ['a', 'b'])`,
  inspection: `json_type(j), json_type(other), json_type(j, path), json_keys(j), json_array_length(j), json_array_length(j, path), json_pretty(regexp_replace(j, 'NaN|-Infinity|-92\\d+', '0', 'g')),
    json_structure(j), json_contains(j, other), json_contains(j, '{"a": null}'), json_contains(j, '[0, null]'), json_contains(j, '{}')`,
  editing: `json_merge_patch(j, other), json_merge_patch(other, j, '{"a": null}'), json_deep_merge(j, other), json_merge_patch_diff(j, other),
    json_normalize(j), json_strip_nulls(j), json_set(j, path, other), json_insert(j, path, other), json_replace(j, path, other),
    json_remove(j, path)`,
  building: `to_json(text), to_json({n: n, 'a"b': [text, NULL], j: j, x: n / 7, y: id * 0.25, d: DATE '2020-01-01' + n, m: MAP {id: n > 0}}),
    json_array(n, j, NULL, id * 1e19, id / 1e8, -id / 7e7, (id / 1e6)::DECIMAL(9, 6), (id / 8)::DECIMAL(20, 3), (n, path)), json_object('k', other, path, n), n::JSON, [path]::JSON`,
  casts: `TRY_CAST(other AS INTEGER), TRY_CAST(other AS DOUBLE), TRY_CAST(if(strlen(other) < 9, other, NULL) AS BOOLEAN), TRY_CAST(other AS DATE), TRY_CAST(other AS DECIMAL(9, 1)),
    TRY_CAST(j AS VARCHAR[]), TRY_CAST(j AS JSON[]), TRY_CAST(j AS TINYINT[][]), TRY_CAST(j AS MAP(VARCHAR, VARCHAR)),
    from_json(j, '{"a": "VARCHAR", "b": ["DOUBLE"], "c": {"d": "JSON"}}'), try(j::VARCHAR[2]), try(json_transform_strict(j, '{"a": "JSON"}'))`,
};

test("a cast takes only plain spellings from a string, and json_transform any", async () => {
  const strings = "1.5|1.|1e2| 1|1 |+1|01|0|-01|0x1e|1_000|.5|inf|t|y|1|yes".split("|").map((text) => `"${text}"`);
  const reads = ["BIGINT", "DOUBLE", "FLOAT", "BOOLEAN", "DECIMAL(9, 1)"].map(
    (type, i) => `TRY_CAST(j AS ${type}) AS c${i}, try(j::${type}) AS t${i}, json_transform(j, '"${type}"') AS f${i}`,
  );
  const values = [...strings, "-0", "-0.0"].map(sqlText);
  await expectSame(db, oracle, `SELECT j, ${reads} FROM unnest([${values}]::JSON[]) v(j)`);
});

test.each(Object.entries(FAMILIES))("%s agree with DuckDB", async (_, expressions) => {
  await expectSame(db, oracle, `SELECT id, ${expressions} FROM t`);
});

test.each([
  "SELECT t.id, e.* FROM t, json_each(j) e",
  "SELECT t.id, e.* FROM t, json_tree(j, '$.a') e",
  "SELECT t.id, e.* FROM t, json_tree(j) e",
  "SELECT t.id, e.* FROM (FROM t WHERE path LIKE '$%') t, json_each(j, path) e",
  `SELECT * FROM json_tree('{"a": [1, {"b c": 2}]}')`,
  String.raw`SELECT * FROM json_tree('{"a\"b": {"\\": [1], "\"\\\"": 2}}')`,
  "SELECT id // 2, json_group_array(j), json_group_object(path, n), json_group_structure(other) FROM t WHERE id % 2 = 0 GROUP BY 1",
  `SELECT '{"a": [1], "b": "x"}'::JSON::STRUCT(b VARCHAR, a INT[]), '[1, "a"]'::JSON[], json_extract({a: 1}, 'a'), '1'::JSON = 1`,
])("%s", async (sql) => {
  await expectSame(db, oracle, sql);
});

test("every switch gives the same over many morsels", async () => {
  const sql = `SELECT json_object('i', i, 'j', j) ->> '$.j.a' AS a, count(*), sum((json_array(i) -> 0)::INT) FROM t, range(80) r(i) GROUP BY a`;
  for (const settings of [{}, { threads: 1 }, ...SWITCHES]) await expectSame(db, oracle, sql, { settings });
});

test("generated code takes any depth, and the host refuses one past its limit", async () => {
  const deep = "repeat('[', 100000) || repeat(']', 100000)";
  expect((await db.queryText(`SELECT strlen((${deep}) -> 0)`)).rows).toEqual([["199998"]]);
  await expect(db.query(`SELECT json_normalize(${deep})`)).rejects.toMatchObject({ code: "limit-exceeded" });
});

test.each([
  ["'{'::JSON", "conversion"],
  ["'[1' ->> 0", "conversion"],
  [`'{"a": 1, "b": 2}'::JSON::STRUCT(a INT)`, "conversion"],
  [`'{}'::JSON::STRUCT(a INT)`, "conversion"],
  ["'1'::JSON::INT[]", "conversion"],
  ["'1' -> '$a'", "invalid-input"],
  ["json_object('a')", "invalid-input"],
  ["from_json('1', '{}')", "invalid-query"],
])("%s fails", async (expression, code) => {
  await expect(db.query(`SELECT ${expression}`)).rejects.toMatchObject({ code });
});

import type { ReferenceEntry } from "../../types/api/editing.ts";

export function exampleOf(code: string, result: string, from: string): ReferenceEntry["example"] {
  return { code, result, program: `SELECT ${code}${from};\n`, language: "sql" };
}

/** What the binder takes for a function, though it has no definition among them. */
function form(signature: string, doc: string, code: string, result: string, from = ""): ReferenceEntry {
  const names = [signature.slice(0, signature.indexOf("("))];
  return { names, signatures: [signature], doc, example: exampleOf(code, result, from) };
}

export const SPECIAL_FORM_HELP: readonly ReferenceEntry[] = [
  form("coalesce(T, …) → T", "The first argument that is not NULL.", "coalesce(NULL, 2, 3)", "2"),
  form("ifnull(T, T) → T", "The first argument, or the second if that is NULL.", "ifnull(NULL, 2)", "2"),
  form(
    "grouping(T, …) → BIGINT",
    "A bit for each key, which is set where the row's grouping set leaves that key out.",
    "max(level)",
    "1",
    " FROM (SELECT grouping(x) AS level FROM (VALUES (3)) t(x) GROUP BY ROLLUP (x))",
  ),
  form("try(T) → T", "An expression's value, or NULL where it would fail.", "try(1 // 0)", "NULL"),
  form(
    "switch(K, MAP, T) → T",
    "The value of a key in a constant map, or else the optional last argument.",
    "switch(2, MAP {1: 'one'}, 'many')",
    "many",
  ),
  form(
    "unnest(T[]) → T",
    "A row for each element of a list, or a column for each field of a struct.",
    "unnest([[7]], recursive := true)",
    "7",
  ),
  form(
    "generate_subscripts(T[], BIGINT) → BIGINT",
    "A row for each position in a list.",
    "generate_subscripts(['a'], 1)",
    "1",
  ),
  form("invoke(lambda, T, …) → U", "Applies a lambda to the other arguments.", "invoke(lambda x: x + 1, 2)", "3"),
  form("current_schema() → VARCHAR", "The schema that new objects go to.", "current_schema()", "main"),
  form("current_database() → VARCHAR", "The name of the database.", "current_database()", "memory"),
  form("current_catalog() → VARCHAR", "The same as current_database.", "current_catalog()", "memory"),
  form(
    "current_schemas(BOOLEAN) → VARCHAR[]",
    "The search path, with its implicit schemas if true.",
    "current_schemas(false)",
    "[]",
  ),
  form("getvariable(VARCHAR) → T", "The value that SET VARIABLE gave a name, or NULL.", "getvariable('unset')", "NULL"),
  form("nextval(VARCHAR) → BIGINT", "The next value of the sequence of that name.", "nextval(NULL)", "NULL"),
  form("currval(VARCHAR) → BIGINT", "The value that the sequence gave last.", "currval(NULL)", "NULL"),
  form("alias(T) → VARCHAR", "The name of a column.", "alias(x)", "x", " FROM (VALUES (3)) t(x)"),
  form("current_setting(VARCHAR) → T", "The value of a setting.", "current_setting('integer_division')", "false"),
  form(
    "regexp_split_to_table(VARCHAR, VARCHAR) → VARCHAR",
    "A row for each part between the matches of a pattern.",
    "regexp_split_to_table('a', ',')",
    "a",
  ),
  ...["json_transform", "from_json"].flatMap((name) => [
    form(
      `${name}(JSON, VARCHAR) → T`,
      "JSON as the types that a structure names. What does not fit is NULL.",
      `${name}('[1, "x"]', '["INTEGER"]')`,
      "[1, NULL]",
    ),
    form(
      `${name}_strict(JSON, VARCHAR) → T`,
      `As \`${name}\`, but what does not fit is an error.`,
      `${name}_strict('[1]', '["DOUBLE"]')`,
      "[1.0]",
    ),
  ]),
  form("json_group_array(T) → JSON", "An aggregate: a JSON array of the values.", "json_group_array(1)", "[1]"),
  form(
    "json_group_object(T, T) → JSON",
    "An aggregate: a JSON object of the keys and values.",
    "json_group_object('a', 1)",
    '{"a":1}',
  ),
  form(
    "json_group_structure(JSON) → JSON",
    "An aggregate: the structure that all the values have.",
    "json_group_structure('1'::JSON)",
    '"UBIGINT"',
  ),
  form(
    "athena(VARCHAR) → T",
    "Runs an Athena program, whose free names are the columns in scope.",
    "athena('r = x * x + 1;')",
    "10",
    " FROM (VALUES (3)) t(x)",
  ),
];

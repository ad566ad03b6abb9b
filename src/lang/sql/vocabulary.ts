import type { Definition, Signature } from "../../functions/definition.ts";
import { AGGREGATES, SCALAR_GROUPS, WINDOW_FUNCTIONS } from "../../functions/library.ts";
import type { Reference, ReferenceEntry } from "../../types/api/editing.ts";
import type { Vocabulary } from "../vocabulary.ts";
import { lexSql } from "./parse/lexemes.ts";
import { TYPE_NAMES } from "./parse/type.ts";
import { signaturesOf } from "./signatures.ts";
import { exampleOf, SPECIAL_FORM_HELP } from "./special-form-help.ts";

/** The words of the statements that are supported. */
const KEYWORDS = `add all alter analyze and anti any approx array as asc asof begin bernoulli between by call cascade
  case cast check checkpoint collate column commit conflict copy create cross cube current deallocate default delete desc
  describe distance distinct do drop else end escape except exclude execute exists explain false filter first
  following foreign from full glob group grouping groups having if ignore ilike in index inner insert intersect into
  is join lambda last lateral left like limit macro matched merge name natural nearest not nothing null nulls offset
  on or order ordinality outer over partition percent positional pragma preceding prepare primary qualify range
  references rename repeatable replace reservoir reset respect returning right rollback rollup row rows sample schema
  select semi sequence set sets show similarity some system table tables tablesample then ties to true truncate
  try_cast unbounded union unique update using values view when where window with within
  columns materialized pivot recursive refresh summarize unpack unpivot`;

/** The rows that the aggregates' examples speak of. */
const EXAMPLE_ROWS = "FROM (VALUES (1), (2), (6), (NULL)) t(x)";

function entryOf(definition: Definition<Signature>, from = ""): ReferenceEntry {
  const { name, aliases = [], doc, example } = definition;
  return {
    names: [name, ...aliases],
    signatures: signaturesOf(definition),
    doc,
    example: exampleOf(example.sql, example.result ?? "NULL", from),
  };
}

function reference(): Reference {
  return {
    introduction: [
      "SQL means what it does in DuckDB. What is not supported is refused by name.",
      "`T` is any one type. Other arguments are cast to the nearest signature. In the examples of aggregates, " +
        "`x` is a column of 1, 2, 6 and NULL. A window function's example gives its value in the row of 2.",
    ],
    keywords: KEYWORDS.toUpperCase().split(/\s+/),
    types: TYPE_NAMES,
    sections: [
      { title: "Aggregates", entries: AGGREGATES.map((each) => entryOf(each, ` ${EXAMPLE_ROWS}`)) },
      {
        title: "Window functions",
        entries: WINDOW_FUNCTIONS.map((each) => entryOf(each, ` ${EXAMPLE_ROWS} QUALIFY x = 2`)),
      },
      ...Object.entries(SCALAR_GROUPS).map(([title, group]) => ({
        title,
        entries: group.map((each) => entryOf(each)),
      })),
      { title: "Special forms", entries: SPECIAL_FORM_HELP },
    ],
  };
}

export const SQL_VOCABULARY: Vocabulary = { isCaseSensitive: false, reference, lex: lexSql };

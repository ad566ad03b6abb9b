import type { Reference, ReferenceEntry } from "../../types/api/editing.ts";
import { SQL_VOCABULARY } from "../sql/vocabulary.ts";
import { isName, keyOf, type Lexeme, unclosed, type WordVocabulary } from "../vocabulary.ts";
import { type AlgebraDefinition, CONSTRUCTORS, FORMS, OPERATORS } from "./definitions.ts";
import { KEYWORDS, spellName, tokeniseAlgebra } from "./lexer.ts";

/** The table that the operators' examples read. */
const EXAMPLE_TABLE = "t = Project(Table(range(5)), [k = %(range, 2), x = range], ONLY);";

function entryOf({ name, signature, doc, example }: AlgebraDefinition, program: string): ReferenceEntry {
  return { names: [name], signatures: [signature], doc, example: { code: example, program, language: "algebra" } };
}

function expressionEntry(definition: AlgebraDefinition): ReferenceEntry {
  return entryOf(definition, `Project(Table(range(1)), [value = ${definition.example}], ONLY)\n`);
}

function reference(): Reference {
  const own = new Set([...CONSTRUCTORS, ...FORMS].map(({ name }) => name));
  const sql = SQL_VOCABULARY.reference();
  return {
    introduction: [
      "A query nests operators, each of which gives a flow of rows. Before it, `name = flow;` makes a view for this " +
        "text alone.",
      "Expressions are in prefix form, as in `<(x, int('3'))`, with the operators and functions of SQL. " +
        "Their examples are written in SQL.",
    ],
    keywords: KEYWORDS.map((word) => word.toUpperCase()),
    types: [],
    sections: [
      { title: "Operators", entries: OPERATORS.map((each) => entryOf(each, `${EXAMPLE_TABLE}\n${each.example}\n`)) },
      { title: "Literals and casts", entries: CONSTRUCTORS.map(expressionEntry) },
      { title: "Forms", entries: FORMS.map(expressionEntry) },
      ...sql.sections.map(({ title, entries }) => ({
        title,
        entries: entries.filter(({ names }) => !own.has(names[0]!)),
      })),
    ],
  };
}

function lex(text: string): Lexeme[] {
  return tokeniseAlgebra(text).map(({ kind, ...token }) => {
    if (kind === "unclosed") return unclosed(text, token.from);
    return { ...token, kind: kind === "number" || kind === "parameter" || kind === "invalid" ? "other" : kind };
  });
}

/** In `a = t` or `a = Table(t)`. */
function aliasOf(lexemes: readonly Lexeme[], index: number): string | undefined {
  const at = index - (keyOf(lexemes[index - 2]) === "table" ? 4 : 2);
  return isName(lexemes[at]) && keyOf(lexemes[at + 1]) === "=" ? lexemes[at]!.text : undefined;
}

export const ALGEBRA_VOCABULARY: WordVocabulary = {
  isCaseSensitive: false,
  reference,
  lex,
  tables: { areExpected: (before) => keyOf(before.at(-1)) === "(" && keyOf(before.at(-2)) === "table", aliasOf },
  spellName,
};

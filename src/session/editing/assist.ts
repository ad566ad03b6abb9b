import { ALGEBRA_VOCABULARY } from "../../lang/algebra/vocabulary.ts";
import { DSL_VOCABULARY } from "../../lang/dsl/vocabulary.ts";
import { SQL_VOCABULARY } from "../../lang/sql/vocabulary.ts";
import { keyOf, type Lexeme, type Vocabulary } from "../../lang/vocabulary.ts";
import type { CallHelp, FunctionHelp, Help, Reference, ReferenceEntry } from "../../types/api/editing.ts";
import type { Language, Request } from "../../types/api/request.ts";
import { memoised } from "../../types/collections.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { TABLE_FUNCTIONS } from "../table-functions/library.ts";

const UNNEST = {
  names: ["unnest"],
  parameters: ["list"],
  doc: "A row for each element. The list may be a column of a table to its left.",
};

export const TABLE_FUNCTION_HELP = [...TABLE_FUNCTIONS, UNNEST].map(({ names, parameters, doc }): FunctionHelp => ({
  names,
  signatures: parameters.map((list) => `${names[0]}(${list})`),
  doc,
}));

const VOCABULARIES = new Map<Language, Vocabulary>([
  ["sql", SQL_VOCABULARY],
  ["algebra", ALGEBRA_VOCABULARY],
  ["dsl", DSL_VOCABULARY],
]);

export function vocabularyOf(language: Language = "sql"): Vocabulary {
  const vocabulary = VOCABULARIES.get(language);
  if (!vocabulary) throw unsupported(`The language "${language}"`);
  return vocabulary;
}

const referenceIn = memoised((vocabulary: Vocabulary) => vocabulary.reference());

export function referenceOf(language: Language | undefined): Reference {
  return referenceIn(vocabularyOf(language));
}

export function entriesOf(language: Language | undefined): ReferenceEntry[] {
  return referenceOf(language).sections.flatMap(({ entries }) => entries);
}

/** The function that is called at `offset`, or the operator that stands there. */
export function helpAt({ text, language }: Request, offset: number): Help | undefined {
  const lexemes = codeOf(text, language);
  const index = lexemes.findIndex(({ from, to }) => from <= offset && offset < to);
  const entry = entryAt(lexemes, index, language);
  return entry && { span: { from: lexemes[index]!.from, to: lexemes[index]!.to }, entry };
}

/** The innermost call of a known function whose arguments hold `offset`. */
export function callAt({ text, language }: Request, offset: number): CallHelp | undefined {
  const lexemes = codeOf(text.slice(0, offset), language);
  let [depth, argument] = [0, 0];
  for (let index = lexemes.length - 1; index > 0; index--) {
    const key = keyOf(lexemes[index]);
    if (key === ";" || (depth === 0 && key === "select" && (language ?? "sql") === "sql")) break;
    if (key === "," && depth === 0) argument++;
    else if (/^[)\]}]$/.test(key)) depth++;
    else if (/^[([{]$/.test(key) && depth > 0) depth--;
    else if (/^[([{]$/.test(key)) {
      const callee = lexemes[index - 1]!;
      const isCall =
        key === "(" && (callee.kind === "word" ? !/^(and|or|not|in)$/.test(keyOf(callee)) : language === "algebra");
      const entry = isCall ? entryAt(lexemes, index - 1, language) : undefined;
      if (entry) return { span: { from: callee.from, to: callee.to }, entry, argument };
      argument = 0;
    }
  }
  return undefined;
}

function codeOf(text: string, language: Language | undefined): Lexeme[] {
  return vocabularyOf(language)
    .lex(text)
    .filter(({ kind }) => kind !== "comment");
}

function entryAt(lexemes: readonly Lexeme[], index: number, language: Language = "sql"): FunctionHelp | undefined {
  const lexeme = lexemes[index];
  if (!lexeme || !keyOf(lexeme)) return undefined;
  const isWritten = (name: string): boolean =>
    vocabularyOf(language).isCaseSensitive ? name === lexeme.text : name.toLowerCase() === keyOf(lexeme);
  // A column may share its name with a function, as `year` does.
  if (lexeme.kind === "word" && keyOf(lexemes[index + 1]) !== "(" && !referenceOf(language).keywords.some(isWritten))
    return undefined;
  const scalar = entriesOf(language);
  const table = language === "sql" ? TABLE_FUNCTION_HELP : [];
  const isTable = /^(from|join)$/.test(keyOf(lexemes[index - 1]));
  return (isTable ? [...table, ...scalar] : [...scalar, ...table]).find(({ names }) => names.some(isWritten));
}

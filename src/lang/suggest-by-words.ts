import type { Suggestion } from "../types/api/editing.ts";
import type { CatalogEntry } from "../types/api/results.ts";
import { quoteText } from "../types/names/quotes.ts";
import { isName, keyOf, type Lexeme, type WordVocabulary } from "./vocabulary.ts";

interface CaretContext {
  readonly before: readonly Lexeme[];
  readonly after: readonly Lexeme[];
  /** What an Athena program runs over. */
  readonly table: string | undefined;
  readonly catalog: readonly CatalogEntry[];
  /** The language's keywords and functions. */
  readonly words: readonly Suggestion[];
}

/** A table or file, under the name that qualifies its columns. */
interface Source {
  readonly name: string;
  readonly entry: CatalogEntry;
}

/** For a language without nested scopes: every name that the text defines, and the columns of every table that it names. */
export function suggestByWords(vocabulary: WordVocabulary, surroundings: CaretContext): Suggestion[] {
  const { before, after, table, catalog, words } = surroundings;
  const lexemes = [...before, ...after];
  const written = (kind: Suggestion["kind"], name: string, detail?: string): Suggestion[] => {
    const text = vocabulary.spellName(name);
    return text === undefined ? [] : [{ kind, name, text, detail }];
  };
  const columnsOf = (sources: readonly Source[]): Suggestion[] =>
    [...new Set(sources.map(({ entry }) => entry))]
      .flatMap(({ columns }) => columns)
      .flatMap(({ name, type, unreadable }) => (unreadable ? [] : written("column", name, type)));
  const defined = lexemes.flatMap((lexeme, index) =>
    isName(lexeme) && keyOf(lexemes[index + 1]) === "=" ? written("variable", lexeme.text) : [],
  );
  const entries = new Map(catalog.map((entry) => [entry.name.toLowerCase(), entry]));
  const { tables } = vocabulary;
  if (!tables) {
    const entry = table === undefined ? undefined : entries.get(table.toLowerCase());
    return [...columnsOf(entry ? [{ name: entry.name, entry }] : []), ...defined, ...words];
  }
  if (tables.areExpected(before)) {
    const listed = catalog.flatMap(({ kind, name }) =>
      kind === "file" ? { kind, name, text: quoteText(name) } : written("table", name, kind),
    );
    return [...listed, ...defined];
  }
  const sources = lexemes.flatMap((lexeme, index): Source[] => {
    const entry = isName(lexeme) || lexeme.kind === "string" ? entries.get(lexeme.text.toLowerCase()) : undefined;
    if (!entry || keyOf(lexemes[index + 1]) === ".") return [];
    const own = entry.kind === "file" ? entry.name.replace(/^.*\/|\..*$/g, "") : entry.name;
    return [{ name: tables.aliasOf(lexemes, index) ?? own, entry }];
  });
  if (keyOf(before.at(-1)) === "." && isName(before.at(-2))) {
    const meant = sources.filter(({ name }) => name.toLowerCase() === before.at(-2)!.text.toLowerCase());
    return meant.length > 0 ? columnsOf(meant) : [...columnsOf(sources), ...defined];
  }
  return [...columnsOf(sources), ...defined, ...sources.flatMap(({ name }) => written("table", name)), ...words];
}

import { ALGEBRA_VOCABULARY } from "../../lang/algebra/vocabulary.ts";
import { DSL_VOCABULARY } from "../../lang/dsl/vocabulary.ts";
import { suggestByWords } from "../../lang/suggest-by-words.ts";
import type { Lexeme } from "../../lang/vocabulary.ts";
import type { Completion, Suggestion } from "../../types/api/editing.ts";
import type { Language, Request } from "../../types/api/request.ts";
import type { CatalogEntry } from "../../types/api/results.ts";
import type { Session } from "../session.ts";
import { entriesOf, referenceOf, vocabularyOf } from "./assist.ts";
import { completeSql } from "./complete-sql.ts";

const KINDS_IN_QUOTES: Partial<Record<Lexeme["kind"], readonly Suggestion["kind"][]>> = {
  string: ["file", "value"],
  quoted: ["column", "table", "variable"],
};

export async function completeAt(
  session: Session,
  request: Request,
  offset: number,
  catalog: () => Promise<CatalogEntry[]>,
): Promise<Completion> {
  const { text, language = "sql", table } = request;
  const vocabulary = vocabularyOf(language);
  const lexemes = vocabulary.lex(text);
  const typed = lexemes.find(({ kind, from, to }) => from < offset && offset <= to && kind !== "symbol");
  const from = typed?.from ?? offset;
  const quote = typed?.kind === "quoted" || typed?.kind === "string" ? text[from] : undefined;
  const isPastQuote = quote && offset === typed!.to && offset > from + 1 && text[offset - 1] === quote;
  if (isPastQuote || typed?.kind === "comment" || typed?.kind === "other")
    return { span: { from: offset, to: offset }, suggestions: [] };

  const to = quote && isRestOfQuote(text.slice(offset, typed!.to), text.slice(typed!.to)) ? typed!.to : offset;
  const isCode = ({ kind }: Lexeme): boolean => kind !== "comment";
  const before = lexemes.filter((lexeme) => lexeme.to <= from && isCode(lexeme));
  const rest = typed?.kind === "word" ? typed.to : to;
  const after = vocabulary.lex(" ".repeat(rest) + text.slice(rest)).filter(isCode);
  const words = wordsOf(language);
  const all =
    language === "sql"
      ? await completeSql(session, request, { before, typed: { from, to }, after }, words)
      : suggestByWords(language === "dsl" ? DSL_VOCABULARY : ALGEBRA_VOCABULARY, {
          before,
          after,
          table,
          catalog: await catalog(),
          words: [...words.keywords, ...words.functions],
        });
  const allowed = typed && KINDS_IN_QUOTES[typed.kind];
  const suggestions = new Map<string, Suggestion>();
  for (const { kind, name, text: written, detail } of all) {
    // The first of two that are written alike says more.
    const key = kind.endsWith("function") ? `${written}()` : written;
    if (!suggestions.has(key) && (!allowed || allowed.includes(kind)))
      suggestions.set(key, { kind, name, text: written, detail });
  }
  return { span: { from, to }, suggestions: [...suggestions.values()] };
}

/** An open quote seems to run on to the next one or to the end, and a suggestion must not replace all that. */
function isRestOfQuote(tail: string, following: string): boolean {
  return /^(\S*|[^\n]*[\p{L}\d])['"]$/u.test(tail) && /^([\s,;.)\]]|$)/.test(following);
}

function wordsOf(language: Language): Record<"keywords" | "functions" | "types", Suggestion[]> {
  const { keywords, types } = referenceOf(language);
  const reserved = new Set(keywords.map((word) => word.toLowerCase()));
  return {
    keywords: keywords.map((name) => ({ kind: "keyword", name, text: name })),
    functions: entriesOf(language).flatMap(({ names, signatures }) =>
      names
        .filter((name) => /^\w/.test(name) && !reserved.has(name))
        .map((name): Suggestion => ({ kind: "function", name, text: name, detail: signatures[0] })),
    ),
    types: types.map((name) => ({ kind: "type", name, text: name })),
  };
}

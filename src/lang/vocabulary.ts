import type { Reference } from "../types/api/editing.ts";
import type { Span } from "../types/diagnostic.ts";

export interface Lexeme extends Span {
  /** `quoted` is a name in quotes. It and a string may be unclosed. */
  readonly kind: "word" | "quoted" | "string" | "symbol" | "comment" | "other";
  /** Without quotes. */
  readonly text: string;
}

/** What an editor needs to know of a language. It goes by tokens, as text that is being typed seldom parses. */
export interface Vocabulary {
  readonly isCaseSensitive: boolean;
  reference(): Reference;
  /** Never throws. */
  lex(text: string): Lexeme[];
}

/** Of a language whose names can be completed from its words alone. */
export interface WordVocabulary extends Vocabulary {
  /** Absent if a text cannot name tables. */
  readonly tables?: {
    /** Whether a table's name comes after these lexemes. */
    areExpected(before: readonly Lexeme[]): boolean;
    /** The name that qualifies the columns of the table at `index`, if that is not its own. */
    aliasOf(lexemes: readonly Lexeme[], index: number): string | undefined;
  };
  /** Undefined if the language has no way to write it. */
  spellName(name: string): string | undefined;
}

/** A word in lower case, or a symbol. */
export function keyOf(lexeme: Lexeme | undefined): string {
  return lexeme?.kind === "word" || lexeme?.kind === "symbol" ? lexeme.text.toLowerCase() : "";
}

export function isName(lexeme: Lexeme | undefined): boolean {
  return lexeme?.kind === "word" || lexeme?.kind === "quoted";
}

/** A comment, name or string that runs from `from` to the end of the text. */
export function unclosed(text: string, from: number): Lexeme {
  const kind = ({ "/": "comment", '"': "quoted", "'": "string" } as const)[text[from]!] ?? "other";
  return { kind, text: text.slice(from + 1), from, to: text.length };
}

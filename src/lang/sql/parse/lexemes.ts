import { toDiagnostic } from "../../../types/diagnostic.ts";
import { type Lexeme, unclosed } from "../../vocabulary.ts";
import { LIMITS } from "../limits.ts";
import { endOfComment, readToken } from "./lexer.ts";

const LINE_COMMENT = /--[^\n\r]*/y;

/** Tokens and comments, of a text that may be half typed. A text that is too long to run has none. */
export function lexSql(text: string): Lexeme[] {
  if (text.length > LIMITS.text.max) return [];
  const lexemes: Lexeme[] = [];
  for (const start = /\S/g; start.test(text); start.lastIndex = lexemes.at(-1)!.to)
    lexemes.push(lexemeAt(text, start.lastIndex - 1));
  return lexemes;
}

export function lexemeAt(text: string, from: number): Lexeme {
  const comment = (to: number): Lexeme => ({ kind: "comment", text: text.slice(from, to), from, to });
  try {
    LINE_COMMENT.lastIndex = from;
    if (LINE_COMMENT.test(text)) return comment(LINE_COMMENT.lastIndex);
    if (text.startsWith("/*", from)) return comment(endOfComment(text, from));
    const { kind, text: value, to } = readToken(text, from);
    return {
      kind: kind === "number" || kind === "parameter" || kind === "end" ? "other" : kind,
      text: value,
      from,
      to,
    };
  } catch (error) {
    return { ...unclosed(text, from), to: toDiagnostic(error).span!.to };
  }
}

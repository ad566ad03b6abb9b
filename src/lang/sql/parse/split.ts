import type { Span } from "../../../types/diagnostic.ts";
import { lexemeAt } from "./lexemes.ts";

/** A semicolon, the start of something that may hide one, or the end. */
const LANDMARK = /[;'"]|--|\/\*|(?<![\w$\u0080-\uffff])(?:e'|\$)|$/i;

/**
 * The statements of a text that need not parse, each with its semicolon and the comments above it. It passes over all
 * other tokens, as an editor asks at every key.
 */
export function splitStatements(text: string): Span[] {
  const statements: Span[] = [];
  let [from, end, hasCode] = [-1, 0, false];
  const include = (start: number, to: number, isCode: boolean): void => {
    // A comment beside a semicolon speaks of the statement before it.
    const isBeside = !isCode && from < 0 && end > 0 && !text.slice(end, start).includes("\n");
    if (from < 0 && !isBeside) from = start;
    end = to;
    hasCode ||= isCode;
  };
  for (let isLast = false; !isLast;) {
    const at = end + text.slice(end).search(LANDMARK);
    const plain = text.slice(end, at);
    if (plain.trim()) include(at - plain.trimStart().length, end + plain.trimEnd().length, true);
    isLast = at === text.length;
    if (isLast || text[at] === ";") {
      if (hasCode) statements.push({ from, to: isLast ? end : at + 1 });
      [from, end, hasCode] = [-1, at + 1, false];
    } else {
      const { kind, to } = lexemeAt(text, at);
      include(at, to, kind !== "comment");
    }
  }
  return statements;
}

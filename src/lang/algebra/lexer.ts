import type { Span } from "../../types/diagnostic.ts";
import { doubleQuoted } from "../../types/names/quotes.ts";

export interface AlgebraToken extends Span {
  readonly kind: "comment" | "word" | "quoted" | "string" | "number" | "parameter" | "symbol" | "unclosed" | "invalid";
  /** Without quotes or escapes. */
  readonly text: string;
}

// Text copied from a typeset page has quotes of any shape, facing either way, and sometimes two for one.
const SINGLE = "‘’‚‛‹›′`´";
const DOUBLE = "“”„‟«»″";
const WORD = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_$]*`;

/** The first that matches wins. A pattern's group, if it has one, is the text between the quotes. */
const PATTERNS = (
  [
    ["symbol", String.raw`[()[\],;]`],
    ["comment", String.raw`--[^\n\r]*|/\*[^]*?\*/`],
    ["word", WORD],
    ["number", String.raw`-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`],
    // What may follow an empty string cannot begin one in doubled quotes.
    ["string", String.raw`['${SINGLE}]{2}(?![\s,)\]]|--|/\*)([^'${SINGLE}]+)['${SINGLE}]{2}`],
    ["string", "'([^']*(?:''[^']*)*)'"],
    ["string", `['${SINGLE}]([^'${SINGLE}]*)['${SINGLE}]`],
    ["string", `[${DOUBLE}]([^"${DOUBLE}]*)["${DOUBLE}]`],
    ["quoted", '"([^"]*(?:""[^"]*)*)"'],
    ["parameter", String.raw`\?\d*|\$\w+`],
    ["unclosed", String.raw`(?:['"${SINGLE}${DOUBLE}]|/\*)[^]*`],
    ["symbol", String.raw`!?~~\*?|\*\*|//|<<|>>|<>|[<>!=]=|\|\||\^@|!~|[-+*/%<>=&|~^@!.]`],
  ] as const
).map(([kind, source]) => ({ kind, pattern: new RegExp(source, "uy") }));

const BLANK = /\s*/y;
const WHOLE_WORD = new RegExp(`^${WORD}$`, "u");

/** Words that mean something where a column's name could stand. */
const RESERVED = new Set(["null", "true", "false", "distinct"]);

/** For highlighting and completion. All but the reserved ones may also name a column. */
export const KEYWORDS: readonly string[] = [...RESERVED, ..."asc desc nulls first last left only all".split(" ")];

/** Covers all but the blanks and never throws, so it also serves to highlight text that is being typed. */
export function tokeniseAlgebra(source: string): AlgebraToken[] {
  const tokens: AlgebraToken[] = [];
  for (let position = 0; ; position = tokens.at(-1)!.to) {
    BLANK.lastIndex = position;
    BLANK.test(source);
    if (BLANK.lastIndex === source.length) return tokens;
    tokens.push(readToken(source, BLANK.lastIndex));
  }
}

function readToken(source: string, from: number): AlgebraToken {
  for (const { kind, pattern } of PATTERNS) {
    pattern.lastIndex = from;
    const found = pattern.exec(source);
    if (!found) continue;
    const quote = source[from]!;
    return { kind, text: found[1]?.replaceAll(quote + quote, quote) ?? found[0], from, to: pattern.lastIndex };
  }
  const text = String.fromCodePoint(source.codePointAt(from)!);
  return { kind: "invalid", text, from, to: from + text.length };
}

export function isPlainName(name: string): boolean {
  return WHOLE_WORD.test(name) && !RESERVED.has(name.toLowerCase());
}

/** Quotes a name where the algebra needs it. */
export function spellName(name: string): string {
  return isPlainName(name) ? name : doubleQuoted(name);
}

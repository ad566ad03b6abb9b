import { QueryError, type Span, unsupported } from "../../../types/diagnostic.ts";
import { checkLimit } from "../limits.ts";

export interface Token extends Span {
  readonly kind: "word" | "quoted" | "string" | "number" | "parameter" | "symbol" | "end";
  /** Without quotes or escapes. */
  readonly text: string;
  /** What the grammar matches: a word in lower case, or a symbol. Empty for other tokens. */
  readonly key: string;
  /** Of the `$tag$` around a dollar-quoted string. */
  readonly tagLength?: number;
  /** The B, N or X that gives a string a type. */
  readonly prefix?: string;
}

const BLANK = /\s+|--[^\n\r]*/y;
/** Outside ASCII, all but the spaces count as letters. */
const WORD = /[A-Za-z_\u0080-\uffff][\w$\u0080-\u009f\u00a1-\u1fff\u2010-\u2fff\u3001-\uffff]*/y;
const NUMBER = /(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+(?:_\d+)*)(?:e[+-]?\d+)?/iy;
const SYMBOL =
  /!~~\*|~~[~*]|!~[~*]|->>|<[-=]>|::|:=|=>|->|\*\*|\/\/|<<|>>|<>|[<>!=]=|\|\||&&|\^@|@>|<@|~[~*]|!~|[!-~]/y;
const DOLLAR_QUOTE = /\$(?:[a-z_]\w*)?\$/iy;
const PARAMETER = /\?\d*|\$\w+/y;
const STRING_PREFIX = /[ebnx]'/iy;
const STRING_CONTINUATION = /[ \t]*[\r\n]\s*'/y;
const ESCAPE = /\\(?:x([\da-f]{1,2})|([0-7]{1,3})|(.))|''/gis;
const ESCAPED: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

export function syntaxError(message: string, span: Span): QueryError {
  return new QueryError({ code: "syntax", message, span: { from: span.from, to: span.to } });
}

/** The last token is always `end`. */
export function tokenise(text: string): Token[] {
  checkLimit("text", text.length);
  const tokens: Token[] = [];
  let position = skipBlanks(text, 0);
  while (position < text.length) {
    const token = readToken(text, position);
    tokens.push(token);
    position = skipBlanks(text, token.to);
  }
  tokens.push({ kind: "end", text: "", key: "", from: text.length, to: text.length });
  return tokens;
}

function match(pattern: RegExp, text: string, from: number): string | undefined {
  pattern.lastIndex = from;
  return pattern.exec(text)?.[0];
}

function skipBlanks(text: string, from: number): number {
  for (let position = from; ;) {
    const blank = match(BLANK, text, position);
    if (blank) position += blank.length;
    else if (text.startsWith("/*", position)) position = endOfComment(text, position);
    else return position;
  }
}

/** Block comments nest. */
export function endOfComment(text: string, from: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  let depth = 0;
  do {
    const mark = marks.exec(text);
    if (!mark) throw syntaxError("This comment is never closed.", { from, to: text.length });
    depth += mark[0] === "/*" ? 1 : -1;
  } while (depth > 0);
  return marks.lastIndex;
}

export function readToken(text: string, from: number): Token {
  if (text[from] === "'") return readString(text, from);
  if (text[from] === '"') return readQuotedName(text, from);
  if (match(STRING_PREFIX, text, from)) return readPrefixedString(text, from);
  const tag = match(DOLLAR_QUOTE, text, from);
  if (tag) return readDollarString(text, from, tag);

  const plain = (kind: Token["kind"], pattern: RegExp): Token | undefined => {
    const found = match(pattern, text, from);
    if (!found) return undefined;
    const key = kind === "word" || kind === "symbol" ? found.toLowerCase() : "";
    return { kind, text: found, key, from, to: from + found.length };
  };
  const token =
    plain("word", WORD) ?? plain("number", NUMBER) ?? plain("parameter", PARAMETER) ?? plain("symbol", SYMBOL);
  if (!token) throw syntaxError("This control character is not allowed here.", { from, to: from + 1 });
  return token;
}

/** Where the text that opens with the quote at `from` ends. A doubled quote does not end it. */
function endOfQuoted(text: string, from: number, backslashEscapes = false): number {
  const quote = text[from];
  for (let position = from + 1; position < text.length; position++) {
    if (backslashEscapes && text[position] === "\\") position++;
    else if (text[position] === quote && text[++position] !== quote) return position;
  }
  throw syntaxError(`This ${quote === "'" ? "string" : "quoted name"} is never closed.`, { from, to: text.length });
}

/** Strings with only a line break between them are one string. */
function readString(text: string, from: number): Token {
  let value = "";
  for (let start = from; ;) {
    const to = endOfQuoted(text, start);
    value += text.slice(start + 1, to - 1).replaceAll("''", "'");
    const gap = match(STRING_CONTINUATION, text, to);
    if (!gap) return { kind: "string", text: value, key: "", from, to };
    start = to + gap.length - 1;
  }
}

function readQuotedName(text: string, from: number): Token {
  const to = endOfQuoted(text, from);
  if (to === from + 2) throw syntaxError("A quoted name cannot be empty.", { from, to });
  return { kind: "quoted", text: text.slice(from + 1, to - 1).replaceAll('""', '"'), key: "", from, to };
}

function readPrefixedString(text: string, from: number): Token {
  const prefix = text[from]!.toUpperCase();
  const to = endOfQuoted(text, from + 1, prefix === "E");
  if (prefix !== "E") return { ...readString(text, from + 1), prefix, from };
  const unescape = (_: string, hex?: string, octal?: string, letter = "'"): string => {
    if (hex === undefined && octal === undefined) return ESCAPED[letter] ?? letter;
    const code = hex === undefined ? parseInt(octal!, 8) : parseInt(hex, 16);
    if (code > 0x7f) throw unsupported("An escape for a byte outside ASCII", { from, to });
    return String.fromCharCode(code);
  };
  return { kind: "string", text: text.slice(from + 2, to - 1).replace(ESCAPE, unescape), key: "", from, to };
}

function readDollarString(text: string, from: number, tag: string): Token {
  const close = text.indexOf(tag, from + tag.length);
  if (close < 0) throw syntaxError("This string is never closed.", { from, to: text.length });
  return {
    kind: "string",
    text: text.slice(from + tag.length, close),
    key: "",
    from,
    to: close + tag.length,
    tagLength: tag.length,
  };
}

import { type QueryError, type Span, unsupported } from "../../../types/diagnostic.ts";
import { FUNCTION_ONLY, RESERVED } from "../../../types/names/keywords.ts";
import type { Identifier } from "../ast.ts";
import { checkLimit } from "../limits.ts";
import { syntaxError, type Token, tokenise } from "./lexer.ts";
import { StatementFacts } from "./statement-facts.ts";

/** Valid SQL that is not supported: the name of each feature, by the one or two tokens that begin it. */
export type UnsupportedFeatures = ReadonlyMap<string, string>;

export function unsupportedFeatures(features: Readonly<Record<string, string>>): UnsupportedFeatures {
  return new Map(Object.entries(features));
}

export const CLAUSE_STARTS = new Set(
  ") ; from where group having window qualify order limit offset fetch union except intersect select".split(" "),
);

/** The parser's place in the tokens. Its methods take keywords in lower case. */
export class Cursor {
  statement = new StatementFacts();
  private readonly text: string;
  private readonly tokens: readonly Token[];
  private position = 0;
  private depth = 0;
  /** The depth of the deepest node inside the innermost call of `nested`. */
  private deepest = 0;

  constructor(text: string, tokens: readonly Token[] = tokenise(text)) {
    this.text = text;
    this.tokens = tokens;
  }

  /** Returns how to make a cursor that reads on from here. */
  mark(): () => Cursor {
    const position = this.position;
    return () => {
      const cursor = new Cursor(this.text, this.tokens);
      cursor.position = position;
      return cursor;
    };
  }

  textOf({ from, to }: Span): string {
    return this.text.slice(from, to);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)]!;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.position++;
    return token;
  }

  at(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  accept(...keys: string[]): boolean {
    const found = this.at(...keys);
    if (found) this.position += keys.length;
    return found;
  }

  acceptOneOf<Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  expect(...keys: string[]): void {
    for (const key of keys) {
      if (!this.accept(key)) throw this.unexpected(/\w/.test(key) ? key.toUpperCase() : `"${key}"`);
    }
  }

  expectEndOfStatement(): void {
    if (!this.at(";") && this.peek().kind !== "end") throw this.unexpected("the end of the statement");
  }

  unexpected(expected: string): QueryError {
    const token = this.peek();
    if (token.kind === "end") {
      const last = this.tokens[this.position - 1] ?? token;
      return syntaxError(`Syntax error at the end of the query: expected ${expected}.`, last);
    }
    const found = this.text.slice(token.from, Math.min(token.to, token.from + 40));
    return syntaxError(`Syntax error at "${found}": expected ${expected}.`, token);
  }

  /** Throws if one of the features begins here. */
  refuse(features: UnsupportedFeatures): void {
    const [first, second] = [this.peek(), this.peek(1)];
    const byPair = features.get(`${first.key} ${second.key}`);
    const feature = byPair ?? features.get(first.key);
    if (feature) throw unsupported(feature, { from: first.from, to: (byPair ? second : first).to });
  }

  /** From `start` to the end of the last token that was read. */
  spanFrom(start: Span): Span {
    return { from: start.from, to: this.tokens[this.position - 1]!.to };
  }

  atName(ahead = 0): boolean {
    const { kind, key } = this.peek(ahead);
    return kind === "quoted" || (kind === "word" && !RESERVED.has(key) && !FUNCTION_ONLY.has(key));
  }

  name(): Identifier {
    if (!this.atName()) throw this.unexpected("a name");
    return this.label();
  }

  /** A name where even a keyword or a string is taken for one, as after AS. */
  label(): Identifier {
    const token = this.peek();
    if (token.kind !== "word" && token.kind !== "quoted" && token.kind !== "string") throw this.unexpected("a name");
    return { text: token.text, span: this.spanFrom(this.next()) };
  }

  /** Takes a comma, and tells whether an item follows it: a list may end with one. */
  continuesList(): boolean {
    return this.accept(",") && this.peek().kind !== "end" && !CLAUSE_STARTS.has(this.peek().key);
  }

  list<T>(parseItem: (cursor: Cursor) => T): T[] {
    const items = [parseItem(this)];
    while (this.continuesList()) items.push(parseItem(this));
    return items;
  }

  parenthesisedList<T>(parseItem: (cursor: Cursor) => T): T[] {
    this.expect("(");
    const items = this.list(parseItem);
    this.expect(")");
    return items;
  }

  /** Parses a node one level further down the tree. */
  nested<T>(parse: () => T): T {
    const deepestBeside = this.deepest;
    this.deepest = this.depth++;
    this.deepen();
    const node = parse();
    this.depth--;
    this.deepest = Math.max(this.deepest, deepestBeside);
    return node;
  }

  /** Notes that what `nested` has parsed so far becomes a child, as `a + b` does in `a + b + c`. */
  deepen(): void {
    const { from, to } = this.peek();
    checkLimit("depth", ++this.deepest, { from, to });
  }
}

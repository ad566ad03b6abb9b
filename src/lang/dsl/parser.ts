// Gives `parse`: a program's text to statements with spans, or a `QueryError`.
import { isFloatElement, rangeOfElement } from "../../jit/element.ts";
import type { QueryError, Span } from "../../types/diagnostic.ts";
import type { Expression, Literal, Name, Statement, Step, When } from "./ast.ts";
import { type Token, tokenise } from "./lexer.ts";
import { MAX_NESTING, MAX_TOKENS } from "./limits.ts";
import type { Source } from "./source.ts";
import { isBig, isNumber, listOf, POINTERS, type Scalar, type ScalarType, type Type } from "./types.ts";

const SYNONYMS = new Map(Object.entries({ "!": "not", "&&": "and", "||": "or", "<>": "!=" }));
const LOOSEST_FIRST = ["or", "and", "in", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE = new Map(LOOSEST_FIRST.flatMap((level, i) => level.split(" ").map((operator) => [operator, i])));
const PREFIXES = ["-", "+", "not", "~"];

export function parse(source: Source): Statement[] {
  return new Parser(source).statements(END);
}

/** The text of the token after the last. */
const END = "";

function significantTokens(source: Source): Token[] {
  const tokens: Token[] = [];
  for (const token of tokenise(source.text)) {
    if (token.kind === "invalid") {
      const unclosed = /^["']/.test(token.text) ? "string" : token.text.startsWith("/*") && "comment";
      const problem = unclosed ? `this ${unclosed} is never closed` : `unknown character ${JSON.stringify(token.text)}`;
      throw source.error("syntax", problem, token);
    }
    if (token.kind !== "comment" && tokens.push(token) > MAX_TOKENS)
      throw source.error("limit-exceeded", `the program is longer than the limit of ${MAX_TOKENS} tokens`, token);
  }
  const end = tokens.at(-1)?.to ?? 0;
  return [...tokens, { kind: "symbol", text: END, from: end, to: end }];
}

function spanOf(first: Span, last = first): Span {
  return { from: first.from, to: last.to };
}

class Parser {
  private readonly source: Source;
  private readonly tokens: readonly Token[];
  private at = 0;
  private depth = 0;

  constructor(source: Source) {
    this.source = source;
    this.tokens = significantTokens(source);
  }

  statements(closer: string): Statement[] {
    const statements = [this.statement()];
    while (this.next.text !== closer && this.next.text !== END) statements.push(this.statement());
    this.expect(closer);
    return statements;
  }

  private get next(): Token {
    return this.tokens[this.at]!;
  }

  private get operator(): string {
    return SYNONYMS.get(this.next.text) ?? this.next.text;
  }

  private take(): Token {
    return this.tokens[this.at++]!;
  }

  private accept(text: string): boolean {
    if (this.next.text !== text) return false;
    this.at++;
    return true;
  }

  private expect(text: string): Token {
    if (this.next.text !== text) throw this.expected(`"${text}"`);
    return this.take();
  }

  private expected(wanted: string): QueryError {
    const { text } = this.next;
    const found = text === END ? "the end of the program" : `"${text.slice(0, 40)}"`;
    return this.source.error("syntax", `expected ${wanted}, but found ${found}`, spanOf(this.next));
  }

  private nested<T>(read: () => T): T {
    if (this.depth++ > MAX_NESTING) {
      const problem = `the program is nested deeper than the limit of ${MAX_NESTING} levels`;
      throw this.source.error("limit-exceeded", problem, spanOf(this.next));
    }
    const result = read();
    this.depth--;
    return result;
  }

  private statement(): Statement {
    if (this.next.text === "when") return this.when();
    const isLet = this.accept("let");
    const target = isLet || this.tokens[this.at + 1]?.text === "=" ? this.name() : undefined;
    if (target) this.expect("=");
    const value = this.expression();
    this.expect(";");
    return { kind: "assignment", target, isLet, value };
  }

  private when(): When {
    const span = spanOf(this.take());
    const [condition, body] = [this.expression(), this.block()];
    let otherwise: Statement[] = [];
    if (this.next.text === "elif") otherwise = [this.nested(() => this.when())];
    else if (this.accept("else")) otherwise = this.block();
    return { kind: "when", condition, body, otherwise, span };
  }

  private block(): Statement[] {
    this.expect("{");
    return this.nested(() => this.statements("}"));
  }

  private name(): Name {
    if (this.next.kind !== "name") throw this.expected("a name");
    const token = this.take();
    return { kind: "name", name: token.text, span: spanOf(token) };
  }

  /** Takes the infix operators that bind at least as tightly as `loosest`. */
  private expression(loosest = 0): Expression {
    return this.nested(() => {
      const first = this.operand();
      const steps: Step[] = [];
      for (let level; (level = PRECEDENCE.get(this.operator) ?? -1) >= loosest;)
        steps.push({ operator: this.operator, span: spanOf(this.take()), operand: this.expression(level + 1) });
      const last = steps.at(-1);
      return last ? { kind: "chain", first, steps, span: spanOf(first.span, last.operand.span) } : first;
    });
  }

  private operand(): Expression {
    const { next: first, operator } = this;
    const { kind, text } = first;
    if (PREFIXES.includes(operator)) {
      this.take();
      const operand = this.expression(LOOSEST_FIRST.length);
      return { kind: "prefix", operator, operand, span: spanOf(first, operand.span) };
    }
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (text === "[") return this.list();
    if (text === "true" || text === "false")
      return { kind: "literal", type: "u8", value: Number(text === "true"), span: spanOf(this.take()) };
    if (POINTERS.includes(text))
      return { kind: "literal", type: "ptr", value: POINTERS.indexOf(text), span: spanOf(this.take()) };
    if (text === "if" || text === "switch" || (kind === "name" && this.tokens[this.at + 1]!.text === "("))
      return this.call();
    return kind === "name" ? this.name() : this.literal("an expression");
  }

  private call(): Expression {
    const name = this.take();
    this.expect("(");
    const args = this.next.text === ")" ? [] : this.separated(() => this.expression());
    return { kind: "call", name: name.text, args, span: spanOf(name, this.expect(")")) };
  }

  private separated<T>(read: () => T): T[] {
    const items = [read()];
    while (this.accept(",")) items.push(read());
    return items;
  }

  private list(): Literal {
    const open = this.take();
    const items = this.separated(() =>
      this.literal("a number without a sign or a string, as a list holds nothing else"),
    );
    const type = items[0]!.type as ScalarType;
    const other = items.find((item) => item.type !== type);
    if (other) throw this.source.error("syntax", `a list of ${type} cannot hold ${other.type}`, other.span);
    const value = items.map((item) => item.value as Scalar);
    return { kind: "literal", type: listOf(type), value, span: spanOf(open, this.expect("]")) };
  }

  private literal(wanted: string): Literal {
    const { kind, text } = this.next;
    if (kind !== "number" && kind !== "string") throw this.expected(wanted);
    const span = spanOf(this.take());
    if (kind === "string") return { kind: "literal", type: "string", value: text.slice(1, -1), span };

    if (this.next.from === span.to && /^[eE]\d*$/.test(this.next.text)) {
      const hint = "Write out its digits, or use pow.";
      throw this.source.error("syntax", "a number cannot have an exponent", spanOf(this.next), hint);
    }
    const [digits, suffix] = text.split(/(?=[uif])/) as [string, Type?];
    const hasPoint = digits.includes(".");
    const type = suffix ?? (hasPoint ? "f64" : "i32");
    if (!isNumber(type) || (hasPoint && !isFloatElement(type)))
      throw this.source.error("syntax", `this number cannot have the suffix ${type}`, span);
    const value = type === "f32" ? Math.fround(Number(digits)) : Number(digits);
    if (value === Infinity || (!isFloatElement(type) && BigInt(digits) > rangeOfElement(type).max))
      throw this.source.error(
        "overflow",
        `this number is too large for ${type}`,
        span,
        "Give it a wider type's suffix.",
      );
    return { kind: "literal", type, value: isBig(type) ? BigInt(digits) : value, span };
  }
}

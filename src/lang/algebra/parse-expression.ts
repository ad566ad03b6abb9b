import { QueryError, type Span, typeMismatch } from "../../types/diagnostic.ts";
import { typeName } from "../../types/sql-type.ts";
import type { Expression, Identifier, NameNode } from "../sql/ast.ts";
import type { Cursor } from "../sql/parse/cursor.ts";
import { call, cast, operator } from "../sql/nodes.ts";
import { parseParameter } from "../sql/parse/primary.ts";
import { modifiedType, parseModifier, parseType, simpleType } from "../sql/parse/type.ts";
import type { Definition, Item } from "./ast.ts";
import { type Constructor, CONSTRUCTORS, FORMS, OPERATORS } from "./definitions.ts";

const CONSTRUCTORS_BY_NAME = new Map(CONSTRUCTORS.map((each) => [each.name, each]));
const OPERATOR_NAMES = new Set(OPERATORS.map(({ name }) => name.toLowerCase()));
const PUNCTUATION = new Set("()[],.;");
const WRITTEN_DECIMAL = /^\s*[+-]?(\d*)\.?(\d*)\s*$/;

/** Reads up to and including `close`. A comma may follow the last item. */
export function parseSeries<T>(cursor: Cursor, close: ")" | "]", parseOne: () => T): T[] {
  const items: T[] = [];
  while (!cursor.accept(close)) {
    items.push(parseOne());
    if (!cursor.accept(",") && !cursor.at(close)) throw cursor.unexpected(`"," or "${close}"`);
  }
  return items;
}

/** Takes `name =`, if it is next. */
export function parseAlias(cursor: Cursor): string | undefined {
  if (!isName(cursor) || cursor.peek(1).key !== "=") return undefined;
  const { text } = cursor.next();
  cursor.next();
  return text;
}

/** Adds the names that it defines, at any depth, to `definitions`. */
export function parseItem(cursor: Cursor, definitions: Definition[]): Item {
  return cursor.nested(() => {
    const alias = parseAlias(cursor);
    const expression = parseTerm(cursor, () => parseItem(cursor, definitions).expression);
    const { kind, key } = cursor.peek();
    if (kind === "symbol" && !PUNCTUATION.has(key)) {
      const message = "An operator comes before its operands in the algebra.";
      throw new QueryError({
        code: "syntax",
        message,
        span: cursor.spanFrom(cursor.next()),
        hint: `Write ${key}(a, b).`,
      });
    }
    const position = definitions.length;
    if (alias !== undefined) definitions.push({ name: alias, position, expression });
    return { expression, alias, position };
  });
}

function isName(cursor: Cursor): boolean {
  return cursor.peek().kind === "word" || cursor.peek().kind === "quoted";
}

function parseTerm(cursor: Cursor, parseArgument: () => Expression): Expression {
  const token = cursor.peek();
  const { kind, key, text } = token;
  if (kind === "number" || kind === "string") return { kind, text, span: cursor.spanFrom(cursor.next()) };
  if (kind === "parameter") return parseParameter(cursor);
  if (key === "null" || key === "true" || key === "false")
    return { kind: "keyword", value: key === "null" ? null : key === "true", span: cursor.spanFrom(cursor.next()) };
  const isSymbol = kind === "symbol" && !PUNCTUATION.has(key);
  if (!isSymbol && !isName(cursor)) throw cursor.unexpected("an expression");
  if (!isSymbol && cursor.peek(1).key !== "(") return parseName(cursor);
  if (OPERATOR_NAMES.has(key)) throw cursor.unexpected("an expression, not an operator");

  const name = { text: text.toLowerCase(), span: cursor.spanFrom(cursor.next()) };
  cursor.expect("(");
  const constructor = CONSTRUCTORS_BY_NAME.get(name.text);
  if (constructor) return parseConstructor(cursor, constructor, parseArgument(), token);
  if (key === "cast" || key === "try_cast") return parseCast(cursor, name, parseArgument());
  const distinct = cursor.accept("distinct");
  const args = key === "count" && cursor.accept("*", ")") ? [] : parseSeries(cursor, ")", parseArgument);
  const span = cursor.spanFrom(token);
  if (distinct) return { ...call(name.text, args, span), distinct };
  return isSymbol ? symbolCall(key, args, span) : namedCall(name.text, args, span);
}

function parseName(cursor: Cursor): NameNode {
  const first = cursor.label();
  const parts = cursor.accept(".") ? [first.text, cursor.label().text] : [first.text];
  return { kind: "name", parts, span: cursor.spanFrom(first.span) };
}

function parseCast(cursor: Cursor, name: Identifier, operand: Expression): Expression {
  cursor.expect(",");
  const type = parseType(cursor);
  cursor.expect(")");
  return cast(operand, type, cursor.spanFrom(name.span), name.text === "try_cast");
}

function parseConstructor(cursor: Cursor, { type: id }: Constructor, value: Expression, start: Span): Expression {
  const modifiers: number[] = [];
  while (id === "DECIMAL" && cursor.accept(",")) modifiers.push(parseModifier(cursor));
  cursor.expect(")");
  const span = cursor.spanFrom(start);
  if (id !== "DECIMAL") return cast(value, simpleType(id), span);
  const type = modifiedType(id, modifiers.length > 0 ? modifiers : digitsOf(value), span);
  return cast(value, { type, spelling: typeName(type) }, span);
}

/** The precision and scale of a number that is written out. */
function digitsOf(value: Expression): number[] {
  const [, whole = "", fraction = ""] = ("text" in value && WRITTEN_DECIMAL.exec(value.text)) || [];
  return whole || fraction ? [whole.length + fraction.length, fraction.length] : [];
}

function symbolCall(symbol: string, args: readonly Expression[], span: Span): Expression {
  if (symbol === "!") return namedCall("not", args, span);
  if (symbol === "!~") return operator("NOT", [call("regexp_matches", args, span)], span);
  return symbol === "~" && args.length === 2 ? call("regexp_matches", args, span) : operator(symbol, args, span);
}

function namedCall(name: string, args: readonly Expression[], span: Span): Expression {
  const form = FORMS.find((each) => each.name === name);
  if (!form) return call(name === "count" && args.length === 0 ? "count_star" : name, args, span);
  if (name === "not" ? args.length !== 1 : name === "between" ? args.length !== 3 : args.length < 2) {
    const message = `${name} has the wrong number of arguments.`;
    throw typeMismatch(message, span, `Write ${form.signature}.`);
  }
  if (name !== "case") return operator(name.toUpperCase(), args, span);
  const branches = Array.from({ length: args.length >> 1 }, (_, i) => ({
    when: args[2 * i]!,
    result: args[2 * i + 1]!,
  }));
  const otherwise = args[2 * branches.length] ?? { kind: "keyword", value: null, span };
  return { kind: "case", operand: undefined, branches, otherwise, span };
}

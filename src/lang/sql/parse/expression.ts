import { unsupported } from "../../../types/diagnostic.ts";
import type { Expression } from "../ast.ts";
import { call, cast, operator } from "../nodes.ts";
import type { Cursor } from "./cursor.ts";
import { syntaxError } from "./lexer.ts";
import { parseSubscript } from "./nested.ts";
import { atSubquery, continueSubquery, parseAfterDot, parsePrimary } from "./primary.ts";
import { parseParenthesisedQuery } from "./query.ts";
import { parseCollation, parseType, simpleType } from "./type.ts";

/** How tightly each kind of operator binds. */
export const PRECEDENCE = {
  or: 1,
  and: 2,
  not: 3,
  is: 4,
  comparison: 5,
  pattern: 6,
  other: 7,
  sum: 8,
  product: 9,
  exponent: 10,
  zone: 10.5,
  sign: 11,
  cast: 12,
  subscript: 13,
} as const;

interface Infix {
  readonly precedence: number;
  /** Called with the operator's first token read. */
  parse(cursor: Cursor, left: Expression, key: string): Expression;
}

const SPELLINGS: Readonly<Record<string, string>> = { "<>": "!=", "==": "=", glob: "~~~" };
const OPPOSITES: Readonly<Record<string, string>> = {
  "=": "!=",
  "!=": "=",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
};

const INFIXES = new Map<string, Infix>();

function defineInfix(keys: string, precedence: number, parse: Infix["parse"] = binary(precedence)): void {
  for (const key of keys.split(" ")) INFIXES.set(key, { precedence, parse });
}

defineInfix("or", PRECEDENCE.or, parseChain);
defineInfix("and", PRECEDENCE.and, parseChain);
defineInfix("is", PRECEDENCE.is, parseIs);
defineInfix("isnull", PRECEDENCE.is, (cursor, left) => operator("IS NULL", [left], cursor.spanFrom(left.span)));
defineInfix("notnull", PRECEDENCE.is, parseNotNull);
defineInfix("= == != <> < <= > >=", PRECEDENCE.comparison, parseComparison);
defineInfix("not", PRECEDENCE.pattern, parseNegated);
defineInfix("between", PRECEDENCE.pattern, parseBetween);
defineInfix("in", PRECEDENCE.pattern, parseIn);
defineInfix("like ilike", PRECEDENCE.pattern, parseLike);
defineInfix("similar", PRECEDENCE.pattern, parseSimilar);
defineInfix("glob ~~~", PRECEDENCE.pattern);
defineInfix("~ !~ ~* !~*", PRECEDENCE.pattern, parseRegexMatch);
defineInfix("~~ !~~ ~~* !~~*", PRECEDENCE.pattern);
defineInfix("[", PRECEDENCE.subscript, parseSubscript);
defineInfix(".", PRECEDENCE.subscript, parseAfterDot);
defineInfix("&& @> <@ <-> <=>", PRECEDENCE.other);
defineInfix("|| & | << >> ^@", PRECEDENCE.other);
defineInfix("->>", PRECEDENCE.other);
defineInfix("->", PRECEDENCE.other, parseArrow);
defineInfix("!", PRECEDENCE.cast, (cursor, left) => call("factorial", [left], cursor.spanFrom(left.span)));
defineInfix("+ -", PRECEDENCE.sum);
defineInfix("* / // %", PRECEDENCE.product);
defineInfix("** ^", PRECEDENCE.exponent);
defineInfix("at", PRECEDENCE.zone, (cursor, left) => {
  cursor.expect("time", "zone");
  return call("timezone", [parseExpression(cursor, PRECEDENCE.zone), left], cursor.spanFrom(left.span));
});
defineInfix("collate", PRECEDENCE.zone, (cursor, left) => {
  const text = parseCollation(cursor);
  const span = cursor.spanFrom(left.span);
  return operator("COLLATE", [left, { kind: "string", text, span }], span);
});
defineInfix("::", PRECEDENCE.cast, (cursor, left) => cast(left, parseType(cursor), cursor.spanFrom(left.span)));

const PREFIXES = new Map<string, number>([
  ["not", PRECEDENCE.not],
  ["~", PRECEDENCE.other],
  ["@", PRECEDENCE.other],
  ["-", PRECEDENCE.sign],
  ["+", PRECEDENCE.sign],
]);

/** Takes only operators that bind more tightly than `floor`. `first` is an operand that has already been read. */
export function parseExpression(cursor: Cursor, floor = 0, first?: Expression): Expression {
  return cursor.nested(() => {
    const start = first?.span ?? cursor.peek();
    let left = first ?? parsePrefix(cursor);
    for (;;) {
      const infix = INFIXES.get(cursor.peek().key);
      if (!infix || infix.precedence <= floor || atPercentSign(cursor) || (cursor.at("at") && !cursor.at("at", "time")))
        return left;
      cursor.deepen();
      // The span starts at `start`, which takes in any parentheses around the left operand.
      left = { ...infix.parse(cursor, left, cursor.next().key), span: cursor.spanFrom(start) };
    }
  });
}

/** As in `LIMIT 10%`, where no operand follows. */
function atPercentSign(cursor: Cursor): boolean {
  return cursor.at("%") && (cursor.peek(1).kind === "end" || [")", ";", "offset"].includes(cursor.peek(1).key));
}

function parsePrefix(cursor: Cursor): Expression {
  const precedence = PREFIXES.get(cursor.peek().key);
  if (precedence === undefined) return parsePrimary(cursor);
  const token = cursor.next();
  const operand = parseExpression(cursor, precedence);
  const span = cursor.spanFrom(token);
  if (token.key !== "-" || operand.kind !== "number") return operator(token.key.toUpperCase(), [operand], span);
  return { kind: "number", text: operand.text.startsWith("-") ? operand.text.slice(1) : `-${operand.text}`, span };
}

function binary(precedence: number): Infix["parse"] {
  return (cursor, left, key) =>
    operator(SPELLINGS[key] ?? key, [left, parseExpression(cursor, precedence)], cursor.spanFrom(left.span));
}

/** As in DuckDB, `j -> a || b` joins the path first. */
function parseArrow(cursor: Cursor, left: Expression): Expression {
  let path = parseExpression(cursor, PRECEDENCE.other);
  while (cursor.accept("||")) {
    cursor.deepen();
    path = binary(PRECEDENCE.other)(cursor, path, "||");
  }
  return operator("->", [left, path], cursor.spanFrom(left.span));
}

/** However long, a chain of ANDs or of ORs is one node. */
function parseChain(cursor: Cursor, left: Expression, key: string): Expression {
  const name = key.toUpperCase();
  const terms = [left];
  do terms.push(parseExpression(cursor, INFIXES.get(key)!.precedence));
  while (cursor.accept(key));
  const flat = terms.flatMap((term) => (term.kind === "operator" && term.operator === name ? term.args : term));
  return operator(name, flat, cursor.spanFrom(left.span));
}

function parseComparison(cursor: Cursor, left: Expression, key: string): Expression {
  const quantifier = cursor.peek(1).key === "(" && cursor.acceptOneOf("any", "some", "all");
  if (quantifier) {
    const comparator = SPELLINGS[key] ?? key;
    if (quantifier !== "all") return parseAny(cursor, left, comparator);
    return operator("NOT", [parseAny(cursor, left, OPPOSITES[comparator]!)], cursor.spanFrom(left.span));
  }
  const comparison = binary(PRECEDENCE.comparison)(cursor, left, key);
  if (INFIXES.get(cursor.peek().key)?.precedence !== PRECEDENCE.comparison) return comparison;
  throw syntaxError("Comparisons cannot be chained: join them with AND.", cursor.peek());
}

function parseAny(cursor: Cursor, operand: Expression, comparator: string): Expression {
  if (!atSubquery(cursor)) {
    const list = parsePrimary(cursor);
    if (list.kind !== "subquery" || list.form !== "scalar")
      return operator(`${comparator} ANY`, [operand, list], cursor.spanFrom(operand.span));
    return { ...list, form: "any", operand, comparator };
  }
  const query = parseParenthesisedQuery(cursor);
  return { kind: "subquery", form: "any", query, operand, comparator, span: cursor.spanFrom(operand.span) };
}

function parseIs(cursor: Cursor, left: Expression): Expression {
  const negated = cursor.accept("not");
  const distinctness = (distinct: boolean, args: Expression[]): Expression =>
    operator(distinct ? "IS DISTINCT FROM" : "IS NOT DISTINCT FROM", args, cursor.spanFrom(left.span));
  if (cursor.accept("distinct", "from")) return distinctness(!negated, [left, parseExpression(cursor, PRECEDENCE.is)]);
  const word = cursor.acceptOneOf("null", "unknown", "true", "false");
  if (!word) throw cursor.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
  const span = cursor.spanFrom(left.span);
  if (word === "null" || word === "unknown") return operator(negated ? "IS NOT NULL" : "IS NULL", [left], span);
  const truth: Expression = { kind: "keyword", value: word === "true", span };
  return distinctness(negated, [cast(left, simpleType("BOOLEAN"), span), truth]);
}

function parseNotNull(cursor: Cursor, left: Expression): Expression {
  return operator("IS NOT NULL", [left], cursor.spanFrom(left.span));
}

function parseNegated(cursor: Cursor, left: Expression): Expression {
  if (cursor.accept("null")) return parseNotNull(cursor, left);
  const key = cursor.acceptOneOf("between", "in", "like", "ilike", "similar", "glob");
  if (!key) throw cursor.unexpected("BETWEEN, IN, LIKE or ILIKE");
  const test = INFIXES.get(key)!.parse(cursor, left, key);
  if (test.kind === "operator" && /^~~\*?$/.test(test.operator)) return { ...test, operator: `!${test.operator}` };
  return operator("NOT", [test], test.span);
}

function parseBetween(cursor: Cursor, left: Expression): Expression {
  cursor.accept("asymmetric");
  const low = parseExpression(cursor, PRECEDENCE.not);
  cursor.expect("and");
  return operator("BETWEEN", [left, low, parseExpression(cursor, PRECEDENCE.pattern)], cursor.spanFrom(left.span));
}

function parseIn(cursor: Cursor, left: Expression): Expression {
  if (cursor.accept("(", ")")) {
    const span = cursor.spanFrom(left.span);
    return call("contains", [call("list_value", [], span), left], span);
  }
  if (!cursor.at("("))
    return call("contains", [parseExpression(cursor, PRECEDENCE.pattern), left], cursor.spanFrom(left.span));
  if (atSubquery(cursor)) return parseAny(cursor, left, "=");
  const items = cursor.parenthesisedList(() => continueSubquery(cursor, parseExpression(cursor)));
  const [first, span] = [items[0]!, cursor.spanFrom(left.span)];
  if (items.length === 1 && first.kind === "subquery" && first.form === "scalar")
    return { ...first, form: "any", operand: left, comparator: "=", span };
  return operator("IN", [left, ...items], span);
}

function parseLike(cursor: Cursor, left: Expression, key: string): Expression {
  const pattern = parseExpression(cursor, PRECEDENCE.pattern);
  const escape = cursor.accept("escape") ? parseExpression(cursor, PRECEDENCE.pattern) : undefined;
  const span = cursor.spanFrom(left.span);
  if (escape) return call(`${key}_escape`, [left, pattern, escape], span);
  return operator(key === "like" ? "~~" : "~~*", [left, pattern], span);
}

function parseSimilar(cursor: Cursor, left: Expression): Expression {
  cursor.expect("to");
  const pattern = parseExpression(cursor, PRECEDENCE.pattern);
  if (cursor.at("escape")) throw unsupported("SIMILAR TO with ESCAPE", cursor.spanFrom(left.span));
  return call("regexp_full_match", [left, pattern], cursor.spanFrom(left.span));
}

function parseRegexMatch(cursor: Cursor, left: Expression, key: string): Expression {
  const args = [left, parseExpression(cursor, PRECEDENCE.pattern)];
  const span = cursor.spanFrom(left.span);
  const test = call("regexp_matches", key.endsWith("*") ? [...args, { kind: "string", text: "i", span }] : args, span);
  return key.startsWith("~") ? test : operator("NOT", [test], test.span);
}

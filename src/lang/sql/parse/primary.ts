import { RESERVED } from "../../../types/names/keywords.ts";
import type { CallNode, Expression, NameNode, ParameterNode } from "../ast.ts";
import { call, cast, operator } from "../nodes.ts";
import { parseCallOrder, parseWithinGroup } from "./aggregate.ts";
import { type Cursor, unsupportedFeatures } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { syntaxError } from "./lexer.ts";
import { parseArguments, parseNestedLiteral, parseRow } from "./nested.ts";
import { continueQuery, parseParenthesisedQuery } from "./query.ts";
import { parseSpecialForm } from "./special-forms.ts";
import { parseStar } from "./star.ts";
import { isTypeName, parseType, simpleType } from "./type.ts";
import { parseNullTreatment, parseOver } from "./window.ts";

export const QUERY_STARTS = [
  "select",
  "from",
  "with",
  "values",
  "table",
  "describe",
  "show",
  "pivot",
  "pivot_wider",
  "pivot_longer",
  "unpivot",
  "summarize",
];

const REFUSED_PRIMARIES = unsupportedFeatures({
  "any (": "This use of ANY",
  "some (": "This use of SOME",
  "all (": "This use of ALL",
});

const REFUSED_AFTER_CALLS = unsupportedFeatures({
  export_state: "EXPORT_STATE",
});

const FUNCTION_SCHEMAS = /^((system|memory)\.)?(main|pg_catalog)$/i;

export function parsePrimary(cursor: Cursor): Expression {
  cursor.refuse(REFUSED_PRIMARIES);
  const token = cursor.peek();
  if (token.prefix) return parsePrefixedString(cursor);
  if (token.kind === "number" || token.kind === "string") {
    return { kind: token.kind, text: token.text, tagLength: token.tagLength, span: cursor.spanFrom(cursor.next()) };
  }
  if (token.kind === "parameter") return parseParameter(cursor);
  if (atSubquery(cursor) || cursor.at("exists", "(")) {
    const form = cursor.accept("exists") ? "exists" : "scalar";
    return { kind: "subquery", form, query: parseParenthesisedQuery(cursor), span: cursor.spanFrom(token) };
  }
  if (token.key === "(" && !cursor.at("(", ")")) return parseParenthesised(cursor);
  const word = cursor.acceptOneOf("null", "true", "false");
  if (word) return { kind: "keyword", value: word === "null" ? null : word === "true", span: cursor.spanFrom(token) };

  if (cursor.at("grouping", "(") || cursor.at("grouping_id", "(")) return { ...parseCall(cursor), name: "grouping" };
  if (cursor.at("columns", "(") || cursor.at("unpack", "(")) return parseCall(cursor);
  if (cursor.accept("#")) {
    if (!/^\d+$/.test(cursor.peek().text)) throw cursor.unexpected("a column's position");
    return { kind: "position", position: Number(cursor.next().text), span: cursor.spanFrom(token) };
  }
  const special = parseStar(cursor) ?? parseNestedLiteral(cursor) ?? parseSpecialForm(cursor);
  if (special) return special;
  if (atTypedLiteral(cursor)) return parseTypedLiteral(cursor);
  const namesFunction = token.kind === "quoted" || (token.kind === "word" && !RESERVED.has(token.key));
  if (namesFunction && cursor.peek(1).key === "(") return parseCall(cursor);
  if (!cursor.atName()) throw cursor.unexpected("an expression");
  const name = parseName(cursor);
  if (cursor.at(".") && cursor.peek(2).key === "(" && FUNCTION_SCHEMAS.test(name.parts.join(".")) && cursor.accept("."))
    return parseCall(cursor);
  return name;
}

/** `B'0110'` is a BIT, `X'FF'` a BLOB and `N'text'` a VARCHAR. */
function parsePrefixedString(cursor: Cursor): Expression {
  const { prefix, text } = cursor.peek();
  const span = cursor.spanFrom(cursor.next());
  if (prefix === "N") return cast({ kind: "string", text, span }, simpleType("VARCHAR"), span);
  if (prefix === "X" && !/^([\da-f]{2})*$/i.test(text))
    throw syntaxError("X'…' takes pairs of hexadecimal digits.", span);
  const operand: Expression = { kind: "string", text: prefix === "X" ? text.replace(/../g, "\\x$&") : text, span };
  return { ...cast(operand, simpleType(prefix === "X" ? "BLOB" : "BIT"), span), spelling: `${prefix}'${text}'` };
}

export function atSubquery(cursor: Cursor, ahead = 0): boolean {
  return cursor.peek(ahead).key === "(" && QUERY_STARTS.includes(cursor.peek(ahead + 1).key);
}

export function parseName(cursor: Cursor): NameNode {
  const first = cursor.name();
  const parts = [first.text];
  while (!cursor.at(".", "*") && cursor.peek(2).key !== "(" && cursor.accept(".")) parts.push(cursor.label().text);
  return { kind: "name", parts, span: cursor.spanFrom(first.span) };
}

export function parseParameter(cursor: Cursor): ParameterNode {
  const token = cursor.next();
  const span = cursor.spanFrom(token);
  return { kind: "parameter", key: cursor.statement.addParameter(token.text.slice(1)), span };
}

function parseParenthesised(cursor: Cursor): Expression {
  const start = cursor.next();
  const inner = continueSubquery(cursor, parseExpression(cursor));
  if (cursor.at(",")) return parseRow(cursor, inner, start);
  cursor.expect(")");
  return inner;
}

/** In `((SELECT 1) UNION SELECT 2)`, what began as an expression turns out to be a query's first operand. */
export function continueSubquery(cursor: Cursor, first: Expression): Expression {
  if (first.kind !== "subquery" || first.form !== "scalar" || cursor.at(")") || cursor.at(",")) return first;
  return { ...first, query: continueQuery(cursor, first.query), span: cursor.spanFrom(first.span) };
}

/** Looks past the rest of a type, such as `(4, 2)` or `WITH TIME ZONE`, for the string that makes it a literal. */
function atTypedLiteral(cursor: Cursor): boolean {
  const { kind, key, text } = cursor.peek();
  if (kind === "quoted" && isTypeName(text.toLowerCase())) return cursor.peek(1).kind === "string";
  if (!isTypeName(key))
    return key !== "" && cursor.peek(1).kind === "string" && !!cursor.statement.userTypes({ text, path: [] });
  let ahead = 1;
  if (cursor.peek(ahead).key === "(" && cursor.peek(ahead + 1).kind === "number") {
    ahead += cursor.peek(ahead + 2).key === "," ? 5 : 3;
    if (cursor.peek(ahead - 1).key !== ")") return false;
  }
  while (/^(with|without|time|zone|precision|varying)$/.test(cursor.peek(ahead).key)) ahead++;
  return cursor.peek(ahead).kind === "string";
}

function parseTypedLiteral(cursor: Cursor): Expression {
  const start = cursor.peek();
  const type = parseType(cursor);
  return cast(parsePrimary(cursor), type, cursor.spanFrom(start));
}

/** After the dot of `x.field`, or of `x.f(y)`, which is `f(x, y)`. */
export function parseAfterDot(cursor: Cursor, subject: Expression): Expression {
  if (cursor.peek(1).key === "(")
    return { ...parseCall(cursor, [subject]), ...(subject.kind === "name" && { isDotted: true }) };
  const { text, span } = cursor.label();
  return operator(".", [subject, { kind: "string", text, span }], cursor.spanFrom(subject.span));
}

function parseCall(cursor: Cursor, leading: readonly Expression[] = []): CallNode {
  const start = cursor.next();
  const name = start.text.toLowerCase();
  cursor.expect("(");
  const distinct = cursor.acceptOneOf("distinct", "all") === "distinct";
  const takesNone =
    !distinct &&
    ((!/^(columns|unpack)$/.test(name) && cursor.at("*", ")") && cursor.accept("*")) ||
      cursor.at(")") ||
      cursor.at("order"));
  const { args, names } = parseArguments(cursor, name, leading, takesNone);
  const orderBy = parseCallOrder(cursor);
  const nulls = parseNullTreatment(cursor);
  cursor.expect(")");
  const head = call(name === "count" && args.length === 0 ? "count_star" : name, args, cursor.spanFrom(start));
  const ordered = parseWithinGroup(cursor, { ...head, orderBy });
  const filter = cursor.accept("filter", "(") ? parseFilter(cursor) : undefined;
  cursor.refuse(REFUSED_AFTER_CALLS);
  return parseOver(cursor, {
    ...ordered,
    span: cursor.spanFrom(start),
    ...(names && { names }),
    distinct,
    filter,
    nulls,
  });
}

function parseFilter(cursor: Cursor): Expression {
  cursor.accept("where");
  const condition = parseExpression(cursor);
  cursor.expect(")");
  return condition;
}

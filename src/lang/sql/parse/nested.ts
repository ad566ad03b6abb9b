import type { Span } from "../../../types/diagnostic.ts";
import type { CallNode, Expression, LambdaNode, QueryNode, SelectNode, TableNode } from "../ast.ts";
import { call, operator } from "../nodes.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { parseParenthesisedQuery } from "./query.ts";

/** In these functions an arrow is a lambda's. Elsewhere it is JSON's. */
export const TAKES_LAMBDA = /^((list|array)_)?(transform|apply|filter|reduce)$|^invoke$/;

/** The items before `closer`, which may follow a last comma. */
function parseItems<Item>(
  cursor: Cursor,
  closer: string,
  parseItem: (cursor: Cursor) => Item,
  items: Item[] = [],
): Item[] {
  while (!cursor.at(closer) && (items.length === 0 || cursor.accept(",")) && !cursor.at(closer))
    items.push(parseItem(cursor));
  cursor.expect(closer);
  return items;
}

/** Parses a list, struct, map or lambda, if one begins here. */
export function parseNestedLiteral(cursor: Cursor): Expression | undefined {
  const start = cursor.peek();
  if (cursor.accept("(", ")")) return call("row", [], cursor.spanFrom(start));
  if (cursor.accept("[")) return parseList(cursor, start);
  if (cursor.accept("array", "["))
    return operator("ARRAY", parseItems(cursor, "]", parseExpression), cursor.spanFrom(start));
  if (cursor.at("array", "(")) {
    cursor.next();
    return arraySubquery(parseParenthesisedQuery(cursor), cursor.spanFrom(start));
  }
  if (cursor.accept("{")) {
    const fields = parseItems(cursor, "}", () => parsePair(cursor, () => cursor.label().text));
    return {
      ...call(
        "struct_pack",
        fields.map(([, value]) => value),
        cursor.spanFrom(start),
      ),
      names: fields.map(([name]) => name),
    };
  }
  if (cursor.accept("map", "{")) {
    const entries = parseItems(cursor, "}", () => parsePair(cursor, parseExpression));
    const span = cursor.spanFrom(start);
    return call(
      "map",
      [0, 1].map((part) =>
        call(
          "list_value",
          entries.map((entry) => entry[part]!),
          span,
        ),
      ),
      span,
    );
  }
  if (!cursor.accept("lambda")) return undefined;
  const params = parseParameters(cursor);
  cursor.expect(":");
  return lambda(params, parseExpression(cursor), cursor.spanFrom(start));
}

function parsePair<Key>(cursor: Cursor, parseKey: (cursor: Cursor) => Key): [Key, Expression] {
  const key = parseKey(cursor);
  cursor.expect(":");
  return [key, parseExpression(cursor)];
}

function parseParameters(cursor: Cursor): string[] {
  return cursor.list(() => cursor.name().text);
}

export function lambda(params: readonly string[], body: Expression, span: Span): LambdaNode {
  return { kind: "lambda", params, body, span };
}

function parseList(cursor: Cursor, start: Span): Expression {
  const first = cursor.at("]") ? undefined : parseExpression(cursor);
  if (!first || !cursor.accept("for"))
    return call("list_value", parseItems(cursor, "]", parseExpression, first && [first]), cursor.spanFrom(start));
  const params = parseParameters(cursor);
  cursor.expect("in");
  const list = parseExpression(cursor);
  const condition = cursor.accept("if") ? parseExpression(cursor) : undefined;
  cursor.expect("]");
  const span = cursor.spanFrom(start);
  const result = lambda(params, first, first.span);
  return condition
    ? operator("FOR", [list, result, lambda(params, condition, condition.span)], span)
    : call("list_apply", [list, result], span);
}

/** The rest of `(first, …)`. */
export function parseRow(cursor: Cursor, first: Expression, start: Span): Expression {
  return call("row", parseItems(cursor, ")", parseExpression, [first]), cursor.spanFrom(start));
}

/** After the `[`. A bound that is left out becomes an empty list, which is how `list_slice` is told. */
export function parseSubscript(cursor: Cursor, subject: Expression): Expression {
  const parseBound = (): Expression => {
    const isOmitted = cursor.at(":") || cursor.at("]") || (cursor.at("-", ":") && cursor.accept("-"));
    return isOmitted ? call("list_value", [], subject.span) : parseExpression(cursor);
  };
  if (cursor.at("]")) throw cursor.unexpected("a position");
  const bounds = [parseBound()];
  while (bounds.length < 3 && cursor.accept(":")) bounds.push(parseBound());
  cursor.expect("]");
  return operator(bounds.length === 1 ? "[]" : "[:]", [subject, ...bounds], cursor.spanFrom(subject.span));
}

/** An argument may be named, as in `depth := 2`. */
function parseArgument(cursor: Cursor, isLambda: boolean): [string | null, Expression] {
  const start = cursor.peek();
  if ([":=", "=>"].includes(cursor.peek(1).key)) {
    const { text } = cursor.label();
    cursor.next();
    return [text, parseExpression(cursor)];
  }
  const params = isLambda ? acceptArrowParameters(cursor) : undefined;
  if (!params) return [null, parseExpression(cursor)];
  return [null, { ...lambda(params, parseExpression(cursor), cursor.spanFrom(start)), hasArrow: true }];
}

/** `x ->` or `(x, i) ->`. */
function acceptArrowParameters(cursor: Cursor): string[] | undefined {
  const isListed = cursor.at("(");
  let end = Number(isListed);
  while (isListed && cursor.atName(end) && cursor.peek(end + 1).key === ",") end += 2;
  if (!cursor.atName(end) || (isListed && cursor.peek(++end).key !== ")") || cursor.peek(end + 1).key !== "->")
    return undefined;
  const params = isListed ? cursor.parenthesisedList(() => cursor.name().text) : [cursor.name().text];
  cursor.next();
  return params;
}

/** `leading` were written before the function's name. */
export function parseArguments(
  cursor: Cursor,
  name: string,
  leading: readonly Expression[],
  isEmpty: boolean,
): Pick<CallNode, "args" | "names"> {
  const given = leading.map((arg): [string | null, Expression] => [null, arg]);
  const parseNext = (): number =>
    given.push(parseArgument(cursor, TAKES_LAMBDA.test(name) && given.length === Number(name !== "invoke")));
  if (!isEmpty) cursor.list(parseNext);
  const names = given.map(([each]) => each);
  return { args: given.map(([, value]) => value), ...(names.some((each) => each !== null) && { names }) };
}

function arraySubquery(query: QueryNode, span: Span): Expression {
  const all = call("array_agg", [{ kind: "position", position: 1, span }], span);
  const branches = [{ when: operator("IS NULL", [all], span), result: call("list_value", [], span) }];
  const expression: Expression = { kind: "case", operand: undefined, branches, otherwise: all, span };
  const from: TableNode = { kind: "derived", query, isOneColumn: true, span };
  const body: SelectNode = {
    kind: "select",
    items: [{ kind: "expression", expression, alias: undefined }],
    from,
    span,
  };
  return { kind: "subquery", form: "scalar", query: { kind: "query", body, span }, span };
}

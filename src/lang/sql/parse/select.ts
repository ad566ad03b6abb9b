import type { Expression, SelectItem, SelectNode } from "../ast.ts";
import { star } from "../nodes.ts";
import { type Cursor, unsupportedFeatures } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { parseFrom } from "./from.ts";
import { parseGroupBy } from "./group-by.ts";
import { parseSample } from "./sample.ts";
import { parseWindowClause, withWindows } from "./window.ts";

const INTO = unsupportedFeatures({ into: "SELECT INTO" });

export function parseSelect(cursor: Cursor): SelectNode {
  const start = cursor.peek();
  const leadingFrom = cursor.accept("from") ? parseFrom(cursor) : undefined;
  let distinct = false;
  let distinctOn: Expression[] | undefined;
  let items: SelectItem[] = [star(cursor.spanFrom(leadingFrom ? start : cursor.next()))];
  if (!leadingFrom || cursor.accept("select")) {
    if (cursor.accept("distinct", "on")) distinctOn = cursor.parenthesisedList(parseExpression);
    else distinct = cursor.acceptOneOf("distinct", "all") === "distinct";
    items = cursor.list(parseItem);
    cursor.refuse(INTO);
  }
  const from = leadingFrom ?? (cursor.accept("from") ? parseFrom(cursor) : undefined);
  const where = parseWhere(cursor);
  const groupBy = cursor.accept("group") ? parseGroupBy(cursor) : undefined;
  const having = cursor.accept("having") ? parseExpression(cursor) : undefined;
  const windows = cursor.accept("window") ? parseWindowClause(cursor) : undefined;
  const qualify = cursor.accept("qualify") ? withWindows(parseExpression(cursor), windows) : undefined;
  [items, distinctOn] = [withWindows(items, windows), withWindows(distinctOn, windows)];
  const sample = parseSample(cursor, "using", "sample");
  return {
    kind: "select",
    distinct,
    items,
    from,
    where,
    groupBy,
    having,
    qualify,
    distinctOn,
    sample,
    span: cursor.spanFrom(start),
  };
}

export function parseItem(cursor: Cursor): SelectItem {
  if (cursor.peek(1).key === ":") {
    const alias = cursor.label().text;
    cursor.expect(":");
    return { kind: "expression", expression: parseExpression(cursor), alias };
  }
  const expression = parseExpression(cursor);
  const alias = cursor.accept("as") || cursor.atName() ? cursor.label().text : undefined;
  return expression.kind === "star" && alias === undefined ? expression : { kind: "expression", expression, alias };
}

export function parseWhere(cursor: Cursor): Expression | undefined {
  return cursor.accept("where") ? parseExpression(cursor) : undefined;
}

import type { Expression, ExpressionItem, PivotAxis, PivotTable, QueryBody, TableNode, UnpivotTable } from "../ast.ts";
import { selectAllFrom } from "../nodes.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression, PRECEDENCE } from "./expression.ts";
import { parseFrom } from "./from.ts";
import { syntaxError } from "./lexer.ts";
import { atSubquery } from "./primary.ts";
import { parseParenthesisedQuery } from "./query.ts";
import { parseItem } from "./select.ts";
import { parseType } from "./type.ts";

/** `PIVOT t ON …` or `UNPIVOT t ON …`. Undefined if neither begins here. */
export function parsePivotQuery(cursor: Cursor): QueryBody | undefined {
  const start = cursor.peek();
  const verb = cursor.acceptOneOf("pivot", "pivot_wider", "unpivot", "pivot_longer");
  if (!verb) return undefined;
  const source = parseFrom(cursor);
  if (verb === "pivot" || verb === "pivot_wider") {
    const axes = cursor.accept("on") ? cursor.list(parseAxis) : [];
    const aggregates = cursor.accept("using") ? cursor.list(parseAliased) : [];
    const groups = parseGroups(cursor);
    return selectAllFrom({ kind: "pivot", source, axes, aggregates, groups, span: cursor.spanFrom(start) }).body;
  }
  cursor.expect("on");
  const entries = cursor.list(parseAliased);
  let [name, values] = ["name", ["value"]];
  if (cursor.accept("into", "name")) {
    name = cursor.label().text;
    if (!cursor.acceptOneOf("value", "values")) throw cursor.unexpected("VALUE");
    values = cursor.at("(") ? cursor.parenthesisedList(parseLabel) : cursor.list(parseLabel);
  }
  const span = cursor.spanFrom(start);
  return selectAllFrom({ kind: "unpivot", source, entries, name, values, keepsNulls: false, span }).body;
}

/** The standard's `t PIVOT (…)` or `t UNPIVOT (…)`. Undefined if neither follows. */
export function parsePivotSuffix(cursor: Cursor, source: TableNode): PivotTable | UnpivotTable | undefined {
  if (cursor.accept("pivot", "(")) {
    const aggregates = cursor.list(parseAliased);
    cursor.expect("for");
    const axes: PivotAxis[] = [];
    do axes.push(parseAxis(cursor, true));
    while (!cursor.at(")") && !cursor.at("group"));
    const groups = parseGroups(cursor);
    cursor.expect(")");
    return { kind: "pivot", source, axes, aggregates, groups, span: cursor.spanFrom(source.span) };
  }
  if (!cursor.accept("unpivot")) return undefined;
  const nulls = cursor.acceptOneOf("include", "exclude");
  cursor.expect(...(nulls ? ["nulls", "("] : ["("]));
  const labels = (): string[] => (cursor.at("(") ? cursor.parenthesisedList(parseLabel) : [parseLabel(cursor)]);
  const values = labels();
  cursor.expect("for");
  const [name, surplus] = labels();
  if (surplus !== undefined) throw syntaxError("UNPIVOT puts the names in one column.", cursor.peek(-1));
  cursor.expect("in");
  const entries = cursor.parenthesisedList(parseAliased);
  cursor.expect(")");
  const span = cursor.spanFrom(source.span);
  return { kind: "unpivot", source, entries, name: name!, values, keepsNulls: nulls === "include", span };
}

/** The parts of `(a, b)`, or else the one expression. */
export function partsOfRow(node: Expression): readonly Expression[] {
  return node.kind === "call" && node.name === "row" ? node.args : [node];
}

function parseAxis(cursor: Cursor, needsValues = false): PivotAxis {
  const key = parseExpression(cursor, PRECEDENCE.pattern);
  if (!cursor.at("in") || atSubquery(cursor, 1)) cursor.statement.openPivot = key.span;
  if (!needsValues && !cursor.at("in")) return { keys: [parseExpression(cursor, 0, key)] };
  const keys = partsOfRow(key);
  cursor.expect("in");
  if (atSubquery(cursor)) return { keys, query: parseParenthesisedQuery(cursor) };
  if (cursor.at("(")) return { keys, values: cursor.parenthesisedList(parseAliased) };
  const { type, spelling } = parseType(cursor);
  return { keys, enumName: spelling, labels: type.id === "ENUM" ? type.labels : undefined };
}

function parseGroups(cursor: Cursor): PivotTable["groups"] {
  return cursor.accept("group", "by") ? cursor.list(() => cursor.name()) : undefined;
}

function parseAliased(cursor: Cursor): ExpressionItem {
  const item = parseItem(cursor);
  return item.kind === "star" ? { kind: "expression", expression: item, alias: undefined } : item;
}

function parseLabel(cursor: Cursor): string {
  return cursor.label().text;
}

import type { Expression, GroupingNode } from "../ast.ts";
import { CLAUSE_STARTS, type Cursor } from "./cursor.ts";
import { parseExpression } from "./expression.ts";

export function parseGroupBy(cursor: Cursor): GroupingNode | "all" {
  cursor.expect("by");
  if (cursor.acceptOneOf("all", "*")) return "all";
  const start = cursor.peek();
  return { kind: "grouping", form: "list", items: cursor.list(parseItem), span: cursor.spanFrom(start) };
}

/** `()` is no key, and `(a, b)` is two. */
function parseItem(cursor: Cursor): Expression | GroupingNode {
  const start = cursor.peek();
  const form = acceptForm(cursor);
  if (!form) return parseExpression(cursor);
  const items =
    form === "list" && cursor.accept("(", ")") ? [] : cursor.nested(() => cursor.parenthesisedList(parseItem));
  return { kind: "grouping", form, items, span: cursor.spanFrom(start) };
}

function acceptForm(cursor: Cursor): GroupingNode["form"] | undefined {
  if (cursor.accept("grouping", "sets")) return "sets";
  if (cursor.at("(", ")") || atParenthesisedList(cursor)) return "list";
  return cursor.peek(1).key === "(" ? cursor.acceptOneOf("rollup", "cube") : undefined;
}

function atParenthesisedList(cursor: Cursor): boolean {
  if (!cursor.at("(") || cursor.at("(", "select")) return false;
  let isList = false;
  let ahead = 1;
  for (let depth = 1; depth > 0 && cursor.peek(ahead).kind !== "end"; ahead++) {
    const { key } = cursor.peek(ahead);
    if (key === "") continue;
    isList ||= key === "," && depth === 1;
    if ("([{".includes(key)) depth++;
    else if (")]}".includes(key)) depth--;
  }
  // In `(a, b) = (1, 2)` it is a row.
  const next = cursor.peek(ahead);
  return isList && (next.kind === "end" || next.key === "," || CLAUSE_STARTS.has(next.key) || next.key === "using");
}

import type { Expression, StarItem } from "../ast.ts";
import { call } from "../nodes.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { parseName, parsePrimary } from "./primary.ts";

/** `*` or `t.*` with its modifiers, or `*COLUMNS(…)`. Undefined if none begins here. */
export function parseStar(cursor: Cursor): Expression | undefined {
  const start = cursor.peek();
  if (cursor.at("*", "columns", "(") && cursor.accept("*"))
    return call("unpack", [parsePrimary(cursor)], cursor.spanFrom(start));
  let ahead = 0;
  while (cursor.atName(ahead) && cursor.peek(ahead + 1).key === ".") ahead += 2;
  if (cursor.peek(ahead).key !== "*") return undefined;

  const schema = ahead === 0 ? [] : [...parseName(cursor).parts];
  const table = schema.pop();
  cursor.accept(".");
  cursor.expect("*");
  const modifier = <T>(keyword: string, parse: (cursor: Cursor) => T): T[] =>
    !cursor.accept(keyword) ? [] : cursor.at("(") ? cursor.parenthesisedList(parse) : [parse(cursor)];
  const exclude = modifier("exclude", parseName);
  const replace = modifier("replace", parseReplacement);
  const rename = modifier("rename", parseRenaming);
  return { kind: "star", table, schema, exclude, replace, rename, span: cursor.spanFrom(start) };
}

function parseReplacement(cursor: Cursor): StarItem["replace"][number] {
  const expression = parseExpression(cursor);
  cursor.expect("as");
  return { name: cursor.label(), expression };
}

function parseRenaming(cursor: Cursor): StarItem["rename"][number] {
  const column = parseName(cursor);
  cursor.expect("as");
  return { column, name: cursor.label().text };
}

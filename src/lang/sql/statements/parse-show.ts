import type { Expression, QueryNode } from "../ast.ts";
import { selectAllFrom } from "../nodes.ts";
import type { Cursor } from "../parse/cursor.ts";
import { parseName } from "../parse/primary.ts";

const LISTS = ["tables", "databases", "schemas", "variables"] as const;

/** What follows SHOW or DESCRIBE, if that asks for a list of objects. A table function gives each. */
export function parseListing(cursor: Cursor): QueryNode | undefined {
  const start = cursor.peek();
  const isAll = cursor.accept("all") || start.kind === "end" || start.key === ";" || start.key === ")";
  const list = cursor.peek(1).key === "." ? undefined : cursor.acceptOneOf(...LISTS);
  if (!isAll && !list) return undefined;
  const schema = list === "tables" && cursor.accept("from") ? parseName(cursor) : undefined;
  const args = schema?.parts.map((text): Expression => ({ kind: "string", text, span: schema.span })) ?? [];
  const name = isAll ? "pragma_show_tables_expanded" : `pragma_show_${list}`;
  return selectAllFrom({ kind: "function", name, args, named: [], span: cursor.spanFrom(start) });
}

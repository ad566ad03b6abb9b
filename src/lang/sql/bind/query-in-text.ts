import { QueryError, toDiagnostic, unsupported } from "../../../types/diagnostic.ts";
import type { FunctionTable, QueryNode } from "../ast.ts";
import { bindConstantIn } from "./binder.ts";
import { Cursor } from "../parse/cursor.ts";
import type { Environment } from "./environment.ts";
import { relocate, selectAllFrom } from "../nodes.ts";
import { parseTableName } from "../parse/from.ts";
import { parseQuery } from "../parse/query.ts";

/** What `query('SELECT …')` or `query_table('t')` stands for. With them a macro can take a table's name. */
export function queryInText(
  { name, args, named, span }: FunctionTable,
  environment: Environment,
): QueryNode | undefined {
  if (name !== "query" && name !== "query_table") return undefined;
  const [arg] = args;
  const value = arg && args.length + named.length === 1 ? bindConstantIn(arg, environment).value : undefined;
  if (name === "query_table" && (Array.isArray(value) || args.length === 2))
    throw unsupported("query_table of several tables", span);
  if (typeof value !== "string")
    throw new QueryError({ code: "type-mismatch", message: `${name} takes one string.`, span });
  try {
    const cursor = new Cursor(value);
    const query = name === "query" ? parseQuery(cursor) : selectAllFrom(parseTableName(cursor));
    cursor.accept(";");
    if (cursor.peek().kind !== "end") throw cursor.unexpected("the end of the text");
    return relocate(query, span);
  } catch (error) {
    throw new QueryError({ ...toDiagnostic(error), span });
  }
}

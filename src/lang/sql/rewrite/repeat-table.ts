import { QueryError, unsupported } from "../../../types/diagnostic.ts";
import { formatValue } from "../../../types/format.ts";
import type { FunctionTable, QueryNode } from "../ast.ts";
import { bindConstantIn } from "../bind/binder.ts";
import type { Environment } from "../bind/environment.ts";
import { item } from "./rewriter.ts";

/** `repeat(x, n)` and `repeat_row(x, y, num_rows = n)` select their constants from `range(n)`. */
export function repeatQuery(
  { name, args, named, hasOrdinality, span }: FunctionTable,
  environment: Environment,
): QueryNode | undefined {
  if (name !== "repeat" && name !== "repeat_row") return undefined;
  if (hasOrdinality) throw unsupported(`WITH ORDINALITY on ${name}`, span);
  const isRow = name === "repeat_row";
  const values = isRow ? args : args.slice(0, 1);
  const count = isRow ? named.find((arg) => arg.name === "num_rows")?.value : args[1];
  const rows = count && bindConstantIn(count, environment).value;
  const hasOthers = args.length + named.length > values.length + 1;
  if (!count || values.length === 0 || hasOthers || rows === null || Number(rows) < 0) {
    const message = `${name} takes ${isRow ? "values, and num_rows" : "a value, and a count"} of zero or more.`;
    throw new QueryError({ code: "invalid-input", message, span });
  }
  const items = values.map((expression, i) => {
    const { value, type } = bindConstantIn(expression, environment);
    return item(expression, isRow ? `column${i}` : value === null ? "NULL" : formatValue(value, type));
  });
  const from: FunctionTable = { kind: "function", name: "range", args: [count], named: [], span };
  return { kind: "query", body: { kind: "select", items, from, span }, span };
}

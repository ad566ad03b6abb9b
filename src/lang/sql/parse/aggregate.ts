import type { CallNode, OrderItem } from "../ast.ts";
import type { Cursor } from "./cursor.ts";
import { syntaxError } from "./lexer.ts";
import { parseOrderBy } from "./query.ts";

/** The aggregates that WITHIN GROUP gives their first argument, and how many more they take. */
const ORDERED_SETS = new Map([
  ["percentile_cont", { name: "quantile_cont", arity: 1 }],
  ["percentile_disc", { name: "quantile_disc", arity: 1 }],
  ["mode", { name: "mode", arity: 0 }],
]);

export function parseCallOrder(cursor: Cursor): OrderItem[] | undefined {
  return cursor.accept("order") ? parseOrderBy(cursor) : undefined;
}

/** `f(…) WITHIN GROUP (ORDER BY x)` becomes `f(… ORDER BY x)`, which lacks its first argument. */
export function parseWithinGroup(cursor: Cursor, call: CallNode): CallNode {
  if (!cursor.accept("within", "group")) return call;
  cursor.expect("(", "order");
  const orderBy = parseOrderBy(cursor);
  cursor.expect(")");
  const span = cursor.spanFrom(call.span);
  const known = ORDERED_SETS.get(call.name);
  if (!known) throw syntaxError("WITHIN GROUP can only follow percentile_cont, percentile_disc or mode.", span);
  if (orderBy.length > 1 || call.orderBy) throw syntaxError("WITHIN GROUP takes exactly one ORDER BY key.", span);
  if (call.args.length !== known.arity)
    throw syntaxError(
      `Before WITHIN GROUP, ${call.name} takes ${known.arity > 0 ? "one argument" : "no argument"}.`,
      span,
    );
  return { ...call, name: known.name, orderBy, span };
}

export function takesKeyAsArgument({ name, args, orderBy }: Pick<CallNode, "name" | "args" | "orderBy">): boolean {
  return (
    orderBy?.length === 1 && [...ORDERED_SETS.values()].some((each) => each.name === name && each.arity === args.length)
  );
}

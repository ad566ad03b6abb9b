import { type Expr, literal } from "../../../expr/expr.ts";
import { filtered } from "../../../plan/rewrite.ts";
import { callOf } from "../../../plan/subqueries/build.ts";
import { numberRows } from "../../../plan/window.ts";
import type { Span } from "../../../types/diagnostic.ts";
import type { Expression, OrderItem } from "../ast.ts";
import { call } from "../nodes.ts";
import { expandOrderBy } from "../rewrite/columns.ts";
import type { Clause } from "./expressions/expression.ts";
import type { Selection } from "./select.ts";

/** They are written as the keys of ORDER BY are. */
export function distinctKeys(terms: readonly Expression[], clause: Clause): OrderItem[] {
  const items = terms.map((term) => ({
    expression: term.kind === "star" ? call("columns", [term], term.span) : term,
    descending: false,
    nullsFirst: false,
  }));
  return expandOrderBy(items, clause);
}

/** Keeps one row for each value of `on`: the first by the query's ORDER BY. */
export function distinctOn(selection: Selection, on: readonly Expr[], span: Span): Selection {
  const { plan, number } = numberRows(selection.input, on, selection.keys, span);
  return { ...selection, input: filtered(plan, [callOf("=", number, literal(1n, number.type))]) };
}

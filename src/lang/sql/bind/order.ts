import type { Expr } from "../../../expr/expr.ts";
import type { SortKey } from "../../../plan/plan.ts";
import { invalidQuery, unsupported } from "../../../types/diagnostic.ts";
import type { Settings } from "../../../types/settings.ts";
import type { CallNode, Expression, OrderItem } from "../ast.ts";
import { type Output, outputFinder } from "./select-list.ts";

/** `bindTerm` binds a term that is neither the position nor the name of an output. */
export function bindOrderBy(
  items: readonly OrderItem[],
  outputs: readonly Output[],
  settings: Settings,
  bindTerm: (term: Expression) => Expr,
  clause = "ORDER BY",
): SortKey[] {
  const findOutput = outputFinder(outputs, clause);
  const exprsOf = (term: OrderItem["expression"]): Expr[] => {
    if (term === "all") return outputs.map(({ expr }) => expr);
    const output = findOutput(term);
    if (output) return [output.expr];
    if (term.kind === "number" || term.kind === "string" || term.kind === "keyword") {
      throw invalidQuery(`${clause} a literal other than a position has no effect.`, term.span);
    }
    return [bindTerm(term)];
  };
  return items.flatMap(({ expression, descending, nullsFirst = nullsComeFirst(settings, descending) }) =>
    exprsOf(expression).map((expr) => ({
      expr,
      descending,
      nullsFirst,
      span: expression === "all" ? expr.span : expression.span,
    })),
  );
}

/** The ORDER BY inside an aggregate call, where a number is no position. */
export function bindCallOrder(
  { orderBy = [], span }: CallNode,
  settings: Settings,
  bindTerm: (term: Expression) => Expr,
): SortKey[] {
  return orderBy.map(({ expression, descending, nullsFirst = nullsComeFirst(settings, descending) }) => {
    if (expression === "all") throw unsupported("ORDER BY ALL inside an aggregate", span);
    if (expression.kind === "string") throw invalidQuery("ORDER BY a string has no effect.", expression.span);
    return { expr: bindTerm(expression), descending, nullsFirst, span: expression.span };
  });
}

export function nullsComeFirst({ default_null_order: order }: Settings, descending: boolean): boolean {
  return (
    order === "nulls_first" ||
    order === (descending ? "nulls_last_on_asc_first_on_desc" : "nulls_first_on_asc_last_on_desc")
  );
}

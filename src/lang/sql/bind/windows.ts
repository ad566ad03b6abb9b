import {
  type ColumnId,
  type ColumnRef,
  type Expr,
  exprKey,
  isVolatile,
  newColumn,
  someExpr,
} from "../../../expr/expr.ts";
import type { Plan } from "../../../plan/plan.ts";
import {
  exprsOfCall,
  mapWindowExprs,
  printWindowCall,
  servesOrder,
  type WindowCall,
  type WindowPlan,
} from "../../../plan/window.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import type { CallNode } from "../ast.ts";
import type { Lift, Subqueries } from "./subqueries.ts";

type Ordering = Pick<WindowPlan, "partition" | "order">;

interface Window extends Ordering {
  readonly calls: WindowCall[];
}

/** Gathers the window calls of one SELECT, each standing as a column, into a node for each way of sorting. */
export class Windows {
  private readonly windows: Window[] = [];
  private readonly columns = new Map<string, ColumnRef>();
  private readonly results = new Set<ColumnId>();
  private readonly volatileCalls: CallNode[] = [];

  /** A group that was named by its alias or position has not yet been checked for window functions. */
  asGroup(expr: Expr): Expr {
    if (!someExpr(expr, (part) => part.kind === "column" && this.results.has(part.id))) return expr;
    throw invalidQuery("A window function is not allowed in GROUP BY.", expr.span);
  }

  checkQualify(condition: Expr): Expr {
    if (this.windows.length > 0) return condition;
    throw invalidQuery("QUALIFY needs a window function, in itself or in the SELECT list.", condition.span);
  }

  /** Calls that are written alike share a column. If they are volatile, only the uses of one alias do. */
  add(node: CallNode, ordering: Ordering, call: Omit<WindowCall, "column">): ColumnRef {
    const exprs = [...ordering.partition, ...ordering.order.map(({ expr }) => expr), ...exprsOfCall(call)];
    if (exprs.some(isVolatile) && !this.volatileCalls.includes(node)) this.volatileCalls.push(node);
    const shape = { ...ordering, call: { ...call, fn: [call.fn.name, "modifiers" in call.fn && call.fn.modifiers] } };
    const key = JSON.stringify([this.volatileCalls.indexOf(node), shape], (name, value: unknown) =>
      name === "span" ? undefined : exprs.includes(value as Expr) ? exprKey(value as Expr) : value,
    );
    if (!this.columns.has(key)) {
      const column = newColumn(printWindowCall(call), call.fn.returns);
      this.columns.set(key, column);
      this.results.add(column.id);
      this.windowFor(ordering).calls.push({ ...call, column });
    }
    return { ...this.columns.get(key)!, span: node.span };
  }

  /** `lift` rewrites an expression over the rows of FROM as one over `input`, if the query groups. */
  plan(input: Plan, qualify: Expr | undefined, subqueries: Subqueries, lift: Lift): Plan {
    const joins = subqueries.joinTo(input, lift);
    const nodes = this.inSortingOrder().map((window) =>
      mapWindowExprs({ kind: "window", input, ...window, span: window.calls[0]!.span }, (expr) =>
        joins.resolve(lift(expr)),
      ),
    );
    const plan = nodes.reduce((beneath: Plan, node) => ({ ...node, input: beneath }), joins.plan());
    return subqueries.filter(plan, qualify && lift(qualify), lift);
  }

  private windowFor(ordering: Ordering): Window {
    const known = this.windows.find((other) => servesOrder(other, ordering) && servesOrder(ordering, other));
    return known ?? this.windows[this.windows.push({ ...ordering, calls: [] }) - 1]!;
  }

  /** A window comes right after one whose sort serves it too. As in DuckDB, one that needs no sort comes last. */
  private inSortingOrder(): Window[] {
    const longestFirst = this.windows.toSorted((a, b) => b.order.length - a.order.length);
    const sortOf = (window: Window): Window => longestFirst.find((other) => servesOrder(other, window)) ?? window;
    const rank = (window: Window): number =>
      window.partition.length + window.order.length === 0 ? this.windows.length : this.windows.indexOf(sortOf(window));
    return longestFirst.toSorted((a, b) => rank(a) - rank(b));
  }
}

import { type ColumnRef, type Expr, exprKey, isVolatile, newColumn } from "../expr/expr.ts";
import { printExpr, printExprs } from "../expr/print.ts";
import type { BoundAggregate } from "../functions/definition.ts";
import { resolveWindow } from "../functions/resolve.ts";
import type { BoundWindow } from "../functions/window/windows.ts";
import type { Span } from "../types/diagnostic.ts";
import type { Plan, SortKey } from "./plan.ts";
import { printAggregateCall, printSortKey } from "./print.ts";

/** A frame's end that lies some way from the current row. */
export interface OffsetBound {
  readonly kind: "preceding" | "following";
  /** In ROWS and GROUPS it is a BIGINT. */
  readonly offset: Expr;
  /** In RANGE: the order key, and the key that lies `offset` from it, both in one type. */
  readonly range?: { readonly key: Expr; readonly limit: Expr } | undefined;
}

export type FrameBound = { readonly kind: "unbounded" | "current" } | OffsetBound;

export interface WindowFrame {
  readonly unit: "rows" | "range" | "groups";
  readonly start: FrameBound;
  readonly end: FrameBound;
  readonly exclude?: "current row" | "group" | "ties" | undefined;
}

export interface WindowCall<Fn = BoundAggregate | BoundWindow> {
  readonly column: ColumnRef;
  readonly fn: Fn;
  readonly args: readonly Expr[];
  readonly frame: WindowFrame;
  /** The order in which a window function takes the frame's rows, if it has its own. An aggregate's is part of `fn`. */
  readonly order: readonly SortKey[];
  readonly distinct?: boolean | undefined;
  readonly ignoresNulls?: boolean | undefined;
  readonly span?: Span | undefined;
}

/** Yields the input's columns and then the calls', sorted stably by `partition` and `order`. */
export interface WindowPlan {
  readonly kind: "window";
  readonly input: Plan;
  readonly partition: readonly Expr[];
  readonly order: readonly SortKey[];
  readonly calls: readonly WindowCall[];
  readonly span?: Span | undefined;
}

export const DEFAULT_FRAME: WindowFrame = { unit: "range", start: { kind: "unbounded" }, end: { kind: "current" } };

export function isAggregateCall(call: WindowCall): call is WindowCall<BoundAggregate> {
  return !("emit" in call.fn);
}

/** The arguments by which DISTINCT tells rows apart: all but those that are there only to be sorted by. */
export function comparedArgs({ fn: { modifiers }, args }: WindowCall<BoundAggregate>): readonly Expr[] {
  return modifiers ? [...args.slice(0, modifiers.arity), ...(modifiers.isFiltered ? args.slice(-1) : [])] : args;
}

/** Whether every row's frame is its whole partition. Without an order, all rows are peers. */
export function coversPartition(
  { order }: Pick<WindowPlan, "order">,
  { unit, start, end, exclude }: WindowFrame,
): boolean {
  const isOpen = ({ kind }: FrameBound): boolean =>
    kind === "unbounded" || (kind === "current" && unit !== "rows" && order.length === 0);
  return isOpen(start) && isOpen(end) && !exclude;
}

/** Adds a last column that numbers the rows of each partition from 1. */
export function numberRows(
  input: Plan,
  partition: readonly Expr[],
  order: readonly SortKey[],
  span: Span | undefined,
): { plan: WindowPlan; number: ColumnRef } {
  const fn = resolveWindow("row_number", []);
  const column = newColumn("row_number()", fn.returns);
  const calls = [{ column, fn, args: [], frame: DEFAULT_FRAME, order: [], span }];
  return { plan: { kind: "window", input, partition, order, calls, span }, number: column };
}

export function mapWindowExprs(plan: WindowPlan, change: (expr: Expr) => Expr): WindowPlan {
  return {
    ...plan,
    partition: plan.partition.map((expr) => change(expr)),
    order: plan.order.map((key) => ({ ...key, expr: change(key.expr) })),
    calls: plan.calls.map((call) => mapCallExprs(call, change)),
  };
}

function mapCallExprs<Call extends Omit<WindowCall, "column">>(call: Call, change: (expr: Expr) => Expr): Call {
  const inBound = (bound: FrameBound): FrameBound => {
    if (!("offset" in bound)) return bound;
    const range = bound.range && { key: change(bound.range.key), limit: change(bound.range.limit) };
    return { ...bound, offset: change(bound.offset), range };
  };
  return {
    ...call,
    args: call.args.map((arg) => change(arg)),
    order: call.order.map((key) => ({ ...key, expr: change(key.expr) })),
    frame: { ...call.frame, start: inBound(call.frame.start), end: inBound(call.frame.end) },
  };
}

export function exprsOfCall(call: Omit<WindowCall, "column">): Expr[] {
  const exprs: Expr[] = [];
  mapCallExprs(call, (expr) => (exprs.push(expr), expr));
  return exprs;
}

type Ordering = Pick<WindowPlan, "partition" | "order">;

/** Whether rows that are sorted for one window are sorted for `wanted` too. */
export function servesOrder(sorted: Ordering, wanted: Ordering): boolean {
  const partitionKey = ({ partition }: Ordering): string => [...new Set(partition.map(exprKey))].sort().join();
  const isSame = (key: SortKey, other: SortKey | undefined): boolean =>
    other?.descending === key.descending &&
    other.nullsFirst === key.nullsFirst &&
    exprKey(other.expr) === exprKey(key.expr);
  return (
    partitionKey(sorted) === partitionKey(wanted) &&
    wanted.order.every((key, i) => isSame(key, sorted.order[i])) &&
    ![...wanted.partition, ...wanted.order.map(({ expr }) => expr)].some(isVolatile)
  );
}

export function printWindow({ partition, order, calls }: WindowPlan): string {
  const parts = [
    calls.map(printWindowCall).join(", "),
    partition.length > 0 && `partition by ${printExprs(partition)}`,
    printOrder(order),
  ];
  return parts.filter(Boolean).join(" ");
}

export function printWindowCall(call: Omit<WindowCall, "column">): string {
  const { fn, args, distinct = false, order, ignoresNulls, frame } = call;
  const inside = [printExprs(args), printOrder(order), ignoresNulls && "IGNORE NULLS"].filter(Boolean).join(" ");
  const head = "emit" in fn ? `${fn.name}(${inside})` : printAggregateCall({ fn, args, distinct });
  return `${head} ${printFrame(frame)}`.trimEnd();
}

function printOrder(order: readonly SortKey[]): string {
  return order.length > 0 ? `order by ${order.map(printSortKey).join(", ")}` : "";
}

function printFrame({ unit, start, end, exclude }: WindowFrame): string {
  if (unit === "range" && start.kind === "unbounded" && end.kind === "current" && !exclude) return "";
  const printBound = (bound: FrameBound): string =>
    "offset" in bound ? `${printExpr(bound.offset)} ${bound.kind}` : bound.kind;
  return `${unit} ${printBound(start)} to ${printBound(end)}${exclude ? ` exclude ${exclude}` : ""}`;
}

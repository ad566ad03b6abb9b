import type { OrderItem } from "../ast.ts";
import type { BoundNode, FrameNode, WindowNode } from "../parse/window.ts";
import { expressionName } from "./expression.ts";

/** A window as it stands in the name that DuckDB gives an unaliased expression. */
export function nameOfWindow({ partition, order, frame }: WindowNode): string {
  const clauses = [
    partition.length > 0 && `PARTITION BY ${partition.map(expressionName).join(", ")}`,
    order.length > 0 && nameOfOrder(order),
    frame && nameOfFrame(frame),
  ];
  return clauses.filter(Boolean).join(" ");
}

export function nameOfOrder(items: readonly OrderItem[]): string {
  const names = items.map(({ expression, descending, saysAscending, nullsFirst }) => {
    const direction = descending ? " DESC" : saysAscending ? " ASC" : "";
    const nulls = nullsFirst === undefined ? "" : ` NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
    return (expression === "all" ? "COLUMNS(*)" : expressionName(expression)) + direction + nulls;
  });
  return `ORDER BY ${names.join(", ")}`;
}

function nameOfFrame({ unit, start, end, exclude }: FrameNode): string {
  if (unit === "range" && start.kind === "unbounded" && end.kind === "current" && !exclude) return "";
  const nameOf = (bound: BoundNode, outward: string): string => {
    if ("offset" in bound) return `${expressionName(bound.offset)} ${bound.kind.toUpperCase()}`;
    return bound.kind === "current" ? "CURRENT ROW" : `UNBOUNDED ${outward}`;
  };
  const shownUnit = start.kind === "unbounded" && end.kind === "unbounded" ? "rows" : unit;
  const excluded = exclude ? ` EXCLUDE ${exclude.toUpperCase()}` : "";
  return `${shownUnit.toUpperCase()} BETWEEN ${nameOf(start, "PRECEDING")} AND ${nameOf(end, "FOLLOWING")}${excluded}`;
}

import { argsOf } from "../../expr/expr.ts";
import { decimal, isFloat, isInteger, MAX_DECIMAL_PRECISION } from "../../types/sql-type.ts";
import type { AggregateCall } from "../plan.ts";
import { isCallOf } from "../predicates.ts";
import { type FrameBound, isAggregateCall, type WindowCall, type WindowPlan } from "../window.ts";
import { printExpr, printKey, printOrder, type SqlColumns } from "./expressions.ts";
import { exactToDouble } from "./functions.ts";
import { printCast, printType, requirePortable } from "./text.ts";

const VARIANCES = ["stddev_samp", "stddev_pop", "var_samp", "var_pop"];
const RANKS = ["row_number", "rank", "dense_rank"];

type Aggregation = Pick<AggregateCall, "fn" | "args"> & { readonly distinct?: boolean | undefined };

/** Whether the result can depend on the order of the rows, if only in its last digits. */
export function dependsOnOrder({ fn: { name }, args }: Aggregation): boolean {
  return name === "any_value" || VARIANCES.includes(name) || (["sum", "avg"].includes(name) && isFloat(args[0]!.type));
}

export function printAggregate({ fn, args, distinct }: Aggregation, sqlColumns: SqlColumns, over = ""): string {
  const { name, modifiers, returns, ofNoRows } = fn;
  printType(returns);
  requirePortable(!modifiers?.keys.length && !(over && (distinct || modifiers)));
  const filter = modifiers?.isFiltered ? ` FILTER (WHERE ${printExpr(args.at(-1)!, sqlColumns)})` : "";
  const of = (remote: string, sql: string): string => `${remote}(${distinct ? "DISTINCT " : ""}${sql})${filter}${over}`;
  if (name === "count_star") return of("count", "*");
  requirePortable((modifiers?.arity ?? args.length) === 1);
  const [{ type }, x] = [args[0]!, printExpr(args[0]!, sqlColumns)];
  // Trino's sum of integers overflows at 64 bits.
  const sum = (): string => {
    requirePortable(isInteger(type) || ["DECIMAL", "DOUBLE", "BOOLEAN"].includes(type.id));
    const isWide = type.id === "DECIMAL" || type.id === "DOUBLE" || type.id === "HUGEINT";
    return of("sum", isWide ? x : printCast(x, decimal(type.id === "BIGINT" ? 19 : 10, 0)));
  };
  switch (name) {
    case "count":
    case "min":
    case "bool_and":
    case "bool_or":
      return of(name, x);
    case "any_value":
      return of("arbitrary", x);
    case "max":
      // Trino's passes over NaN.
      return isFloat(type)
        ? `if(${of("bool_or", `is_nan(${x})`)}, ${printCast("nan()", type)}, ${of(name, x)})`
        : of(name, x);
    case "count_if":
    case "sum":
      requirePortable(returns.id !== "BIGINT");
      return ofNoRows === undefined ? sum() : `coalesce(${sum()}, 0)`;
    case "avg": {
      // Trino's mean of decimals is rounded to their scale, and that of integers adds them as doubles.
      if (type.id === "DOUBLE") return of(name, x);
      const total = type.id === "DECIMAL" ? decimal(MAX_DECIMAL_PRECISION, type.scale) : type;
      return `(${exactToDouble(sum(), total)} / ${of("count", x)})`;
    }
    default:
      // Of a NaN or an infinity they are an error here, and an exact number is neither.
      requirePortable(VARIANCES.includes(name) && isCallOf(args[0]!, "cast") && !isFloat(argsOf(args[0]!)[0]!.type));
      return of(name, x);
  }
}

export function printWindowCall({ partition, order }: WindowPlan, call: WindowCall, sqlColumns: SqlColumns): string {
  const clauses = [
    ...(partition.length > 0 ? [`PARTITION BY ${partition.map((key) => printKey(key, sqlColumns)).join(", ")}`] : []),
    ...(order.length > 0 ? [`ORDER BY ${printOrder(order, sqlColumns)}`] : []),
  ];
  const { unit, start, end, exclude } = call.frame;
  requirePortable(call.order.length === 0 && !call.ignoresNulls && !exclude);
  if (!isAggregateCall(call)) {
    requirePortable(RANKS.includes(call.fn.name) && order.length > 0);
    return `${call.fn.name}() OVER (${clauses.join(" ")})`;
  }
  const printBound = (bound: FrameBound, side: string): string => {
    if (!("offset" in bound)) return bound.kind === "current" ? "CURRENT ROW" : `UNBOUNDED ${side}`;
    const rows = bound.offset.kind === "literal" ? bound.offset.value : undefined;
    requirePortable(unit === "rows" && bound.kind.toUpperCase() === side && typeof rows === "bigint");
    requirePortable(rows >= 0n && rows < 2n ** 31n);
    return `${rows} ${side}`;
  };
  requirePortable(unit !== "groups" && call.fn.name !== "any_value");
  const frame = `${unit.toUpperCase()} BETWEEN ${printBound(start, "PRECEDING")} AND ${printBound(end, "FOLLOWING")}`;
  return printAggregate(call, sqlColumns, ` OVER (${[...clauses, frame].join(" ")})`);
}

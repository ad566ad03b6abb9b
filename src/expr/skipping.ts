import type { Summary } from "../storage/scan/relation.ts";
import { bytesOfValue } from "../storage/values.ts";
import { partitionPoint } from "../types/collections.ts";
import type { SqlValue } from "../types/value.ts";
import { type Comparator, comparisonWithLiteral, wideningFactor } from "./comparison.ts";
import type { Call, ColumnId, Expr } from "./expr.ts";

/** False when the summaries of some rows prove that a predicate is true for none of them. */
export type SummaryTest = (summaryOf: (column: ColumnId) => Summary) => boolean;

/** Given how the least and the greatest value compare with a constant, whether the comparison can hold. */
const CAN_HOLD: Record<Comparator, (least: number, greatest: number) => boolean> = {
  "=": (least, greatest) => least <= 0 && greatest >= 0,
  "!=": (least, greatest) => least !== 0 || greatest !== 0,
  "<": (least) => least < 0,
  "<=": (least) => least <= 0,
  ">": (_, greatest) => greatest > 0,
  ">=": (_, greatest) => greatest >= 0,
};

/** Undefined when no summary could rule the predicate out. */
export function summaryTest(predicate: Expr): SummaryTest | undefined {
  if (predicate.kind === "call") return callTest(predicate);
  if (predicate.kind !== "and" && predicate.kind !== "or") return undefined;
  const tests = predicate.args.map(summaryTest).filter((test) => test !== undefined);
  if (predicate.kind === "and")
    return tests.length > 0 ? (summaryOf) => tests.every((test) => test(summaryOf)) : undefined;
  if (tests.length < predicate.args.length) return undefined;
  // Every branch is tried, so that a file learns all that would be asked of its indexes.
  return (summaryOf) => tests.map((test) => test(summaryOf)).includes(true);
}

function callTest(call: Call): SummaryTest | undefined {
  const { name } = call.fn;
  const [first, ...others] = call.args;
  if (first?.kind === "column" && name === "is_null") return (summaryOf) => summaryOf(first.id).hasNulls !== false;
  if (first?.kind === "column" && name === "is_not_null") return (summaryOf) => summaryOf(first.id).hasValues !== false;
  if (name === "in") return comparisonTest("=", first!, others);
  const comparison = comparisonWithLiteral(call);
  return comparison && comparisonTest(comparison.comparator, comparison.subject, [comparison.value]);
}

function comparisonTest(operator: Comparator, subject: Expr, others: readonly Expr[]): SummaryTest | undefined {
  const column = scaledColumn(subject);
  if (!column || subject.type.id === "INTERVAL" || !others.every((other) => other.kind === "literal")) return undefined;
  const constants = others
    .map(({ value }) => (typeof value === "string" ? bytesOfValue(value) : value))
    .filter((value) => value !== null);
  let sorted: SqlValue[] | undefined;
  const canHold = CAN_HOLD[operator];
  const compareBound = (bound: SqlValue | undefined, constant: SqlValue, unknown: number): number => {
    if (bound === undefined || bound === null) return unknown;
    return compareValues(typeof bound === "bigint" ? bound * column.factor : bound, constant);
  };
  const unscaled = (values: readonly SqlValue[]): SqlValue[] =>
    values.flatMap((value): SqlValue[] =>
      typeof value !== "bigint" ? [value] : value % column.factor ? [] : [value / column.factor],
    );
  return (summaryOf) => {
    const { min, max, hasValues, mayHoldAny } = summaryOf(column.id);
    if (hasValues === false || constants.length === 0) return false;
    if (min === undefined && max === undefined && !mayHoldAny) return true;
    // Of a list, only the first item that is not below the least value need be tried.
    const items = (sorted ??= constants.sort(compareValues));
    const low = partitionPoint(items.length - 1, (i) => compareBound(min, items[i]!, -1) <= 0);
    if (!canHold(compareBound(min, items[low]!, -1), compareBound(max, items[low]!, 1))) return false;
    if (operator !== "=" || !mayHoldAny) return true;
    return mayHoldAny(
      unscaled(
        items.slice(
          low,
          partitionPoint(items.length, (i) => compareBound(max, items[i]!, 1) < 0),
        ),
      ),
    );
  };
}

/** Sees through a cast that only multiplies by a constant. */
function scaledColumn(expr: Expr): { id: ColumnId; factor: bigint } | undefined {
  if (expr.kind === "column") return { id: expr.id, factor: 1n };
  if (expr.kind !== "call" || expr.fn.name !== "cast") return undefined;
  const source = expr.args[0]!;
  const factor = wideningFactor(source.type, expr.type);
  return source.kind === "column" && factor ? { id: source.id, factor } : undefined;
}

/** Two values of one type, in SQL's order. */
export function compareValues(x: SqlValue, y: SqlValue): number {
  if (typeof x === "string" || x instanceof Uint8Array) {
    const [p, q] = [bytesOfValue(x), bytesOfValue(y as typeof x)];
    const differing = p.findIndex((byte, i) => byte !== q[i]);
    return differing < 0 ? p.length - q.length : p[differing]! - (q[differing] ?? -1);
  }
  if (Number.isNaN(x) || Number.isNaN(y)) return Number(Number.isNaN(x)) - Number(Number.isNaN(y));
  return x === y ? 0 : (x as number) < (y as number) ? -1 : 1;
}

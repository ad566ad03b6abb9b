import { substitute } from "../../expr/expr.ts";
import { blockOf } from "../block.ts";
import { type AggregatePlan, outputOf, type Plan, type SharedPlan, type SharedTable } from "../plan.ts";
import { filtered } from "../rewrite.ts";
import { readersOf } from "../shared.ts";
import { DEFAULT_FRAME } from "../window.ts";

/**
 * Joins of a shared table's rows to their own totals, as in `x = (SELECT max(x) FROM t)`, with the totals as a window
 * over the rows. The table is then read once, so that Trino cannot compute it in two ways.
 */
export function withTotalsAsWindow(joins: Plan, table: SharedTable): Plan | undefined {
  const { leaves, terms, expand } = blockOf(joins);
  const isReader = (plan: Plan): plan is SharedPlan => plan.kind === "shared" && plan.table === table;
  const rows = leaves.find(isReader);
  const totals = leaves.find(
    (leaf): leaf is AggregatePlan =>
      leaf.kind === "aggregate" && leaf.groups.length === 0 && readersOf(table, leaf).length > 0,
  );
  if (!rows || !totals) return undefined;
  const summed = blockOf(totals.input);
  const [again] = summed.leaves;
  if (summed.leaves.length > 1 || summed.terms.length > 0 || !isReader(again!)) return undefined;

  const own = new Map(rows.bindings.map(({ column, expr }) => [expr.id, column]));
  const renaming = new Map(again.bindings.map(({ column, expr }) => [column.id, own.get(expr.id)!]));
  const calls = totals.calls.map((call) => ({
    ...call,
    args: call.args.map((arg) => substitute(summed.expand(arg), renaming)),
    frame: DEFAULT_FRAME,
    order: [],
  }));
  const window: Plan = { kind: "window", input: rows, partition: [], order: [], calls, span: totals.span };
  const inputs = leaves.flatMap((leaf) => (leaf === totals ? [] : leaf === rows ? window : leaf));
  const bindings = outputOf(joins).map((column) => ({ column, expr: expand(column) }));
  return { kind: "project", input: filtered(product(inputs), terms), bindings, span: joins.span };
}

export function product(inputs: readonly Plan[]): Plan {
  return inputs.reduce((left, right) => ({ kind: "join", type: "inner", left, right, keys: [], span: right.span }));
}

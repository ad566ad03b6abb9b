import { type ColumnId, type ColumnRef, columnsOf } from "../../expr/expr.ts";
import { outputOf, type Plan } from "../plan.ts";
import { exprsOf, mapInputs, passOn } from "../rewrite.ts";
import { type QueryRule, queryRule } from "../rule.ts";
import { readersOf } from "../shared.ts";

/** A sort and a join store every column of the input that they hold, so those inputs are narrowed exactly. */
export const pruneColumns: QueryRule = queryRule(
  "Drops every column that nothing above reads, so that scans read less.",
  ({ plan, columns }) => exactly(plan, columns),
);

function exactly(plan: Plan, columns: readonly ColumnRef[]): Plan {
  const input = prune(plan, new Set(columns.map(({ id }) => id)));
  const output = outputOf(input);
  if (output.length === columns.length && output.every(({ id }, i) => id === columns[i]!.id)) return input;
  return { kind: "project", input, bindings: columns.map(passOn), span: plan.span };
}

function narrowed(plan: Plan, needed: ReadonlySet<ColumnId>): Plan {
  return exactly(
    plan,
    outputOf(plan).filter(({ id }) => needed.has(id)),
  );
}

/** Adds the columns that the node's own expressions read. */
function withReadBy(plan: Plan, needed: Iterable<ColumnId> = []): Set<ColumnId> {
  const columns = new Set(needed);
  for (const expr of exprsOf(plan)) columnsOf(expr, columns);
  return columns;
}

/** The result yields at least the `needed` columns of those that `plan` does. */
function prune(plan: Plan, needed: ReadonlySet<ColumnId>): Plan {
  const isNeeded = ({ column }: { column: ColumnRef }): boolean => needed.has(column.id);
  const pruneBeneath = (node: Plan, columns: ReadonlySet<ColumnId>): Plan =>
    mapInputs(node, (input) => prune(input, columns));
  switch (plan.kind) {
    case "scan": {
      const read = withReadBy(plan, needed);
      return { ...plan, columns: plan.columns.filter(({ column }) => read.has(column.id)) };
    }
    case "values":
    case "union": {
      const pick = <T>(items: readonly T[]): T[] => items.filter((_, i) => needed.has(plan.columns[i]!.id));
      if (plan.kind === "values") return { ...plan, columns: pick(plan.columns), rows: plan.rows.map(pick) };
      return {
        ...plan,
        columns: pick(plan.columns),
        inputs: plan.inputs.map((input) => exactly(input, pick(outputOf(input)))),
      };
    }
    case "shared":
      return { ...plan, bindings: plan.bindings.filter(isNeeded) };
    case "with": {
      const input = prune(plan.input, needed);
      const read = readersOf(plan.table, input).flatMap(({ bindings }) => bindings.map(({ expr }) => expr.id));
      return { ...plan, input, definition: narrowed(plan.definition, new Set(read)) };
    }
    case "recursive":
      return mapInputs(plan, (input) => exactly(input, outputOf(input)));
    case "project": {
      const project = { ...plan, bindings: plan.bindings.filter(isNeeded) };
      return pruneBeneath(project, withReadBy(project));
    }
    case "aggregate":
    case "grouping-sets": {
      const aggregate = { ...plan, calls: plan.calls.filter(isNeeded) };
      if (plan.kind === "aggregate" && outputOf(aggregate).length === 0)
        return { kind: "values", columns: [], rows: [[]], span: plan.span };
      return pruneBeneath(aggregate, withReadBy(aggregate));
    }
    case "join": {
      const read = withReadBy(plan, needed);
      const isCopied = plan.type === "right" || plan.type === "full";
      const columns = isCopied ? outputOf(plan).filter(({ id }) => needed.has(id)) : undefined;
      return { ...plan, left: prune(plan.left, read), right: narrowed(plan.right, read), columns };
    }
    case "window": {
      const window = { ...plan, calls: plan.calls.filter(isNeeded) };
      if (window.calls.length === 0) return prune(plan.input, needed);
      return { ...window, input: narrowed(plan.input, withReadBy(window, needed)) };
    }
    case "computed-limit":
      return { ...plan, input: narrowed(plan.input, needed), amounts: exactly(plan.amounts, outputOf(plan.amounts)) };
    case "sort":
      return { ...plan, input: narrowed(plan.input, withReadBy(plan, needed)) };
    case "unnest":
    case "filter":
    case "limit":
      return pruneBeneath(plan, withReadBy(plan, needed));
  }
}

import { isRowByRow, type Plan, type SharedTable } from "../plan.ts";
import { mapInputs } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { readersOf } from "../shared.ts";

export const streamRecursion: Rule = rule(
  "Makes each round of a recursion the probing side of its joins, whose tables are then built once.",
  (plan) => {
    if (plan.kind !== "recursive") return undefined;
    const [anchor, step] = plan.inputs;
    const streaming = readersOf(plan.table, step).length === 1 ? streamed(plan.table, step) : undefined;
    return streaming && streaming !== step ? { ...plan, inputs: [anchor, streaming] } : undefined;
  },
);

function streamed(table: SharedTable, plan: Plan): Plan | undefined {
  if (plan.kind === "shared") return plan.table === table ? plan : undefined;
  if (plan.kind === "join" && plan.type === "inner" && readersOf(table, plan.right).length > 0) {
    const keys = plan.keys.map((key) => ({ ...key, left: key.right, right: key.left }));
    return streamed(table, { ...plan, left: plan.right, right: plan.left, keys });
  }
  if (!isRowByRow(plan)) return undefined;
  const source = plan.kind === "join" ? plan.left : plan.input;
  const streaming = streamed(table, source);
  return streaming && mapInputs(plan, (input) => (input === source ? streaming : input));
}

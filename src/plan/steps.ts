import type { Report, StepNode, StepReport } from "../types/api/report.ts";
import { estimateRows } from "./estimate.ts";
import type { Step } from "./passes.ts";
import { inputsOf, type Plan } from "./plan.ts";
import { describePlan, printPlan } from "./print.ts";
import { mapInputs, nodesOf } from "./rewrite.ts";

/** Each step holds a whole plan, so a plan gets only as many as would print in this many characters. */
const MAX_CHARACTERS = 500_000;

const BIND = {
  rule: "bind",
  explanation: "The query as it was written, with its names and types resolved. No rule has run yet.",
};
const REMAINING = {
  rule: "remainingRules",
  explanation: "All the remaining rules at once, as the plan is too large to show after each.",
};

interface Stage extends Pick<Step, "rule" | "explanation"> {
  readonly plan: Plan;
}

/** The whole plan after each rule that changed how it prints. A rule that fired several times in a row is one step. */
export function describeSteps(bound: Plan, fired: readonly Step[], optimised: Plan): Pick<Report, "steps"> {
  const most = Math.floor(MAX_CHARACTERS / printPlan(bound).length) - 2;
  if (most < 0) return {};
  const stages = stagesOf(bound, fired.slice(0, most));
  if (fired.length > most) stages.push({ ...REMAINING, plan: optimised });
  const printed = stages.map(({ plan }) => printPlan(plan));
  const visible = stages.filter((_, i) => printed[i] !== printed[i - 1]);
  const steps = visible.map(({ rule, explanation, plan }, i) => ({
    rule,
    explanation,
    ...compare(visible[i - 1]?.plan ?? plan, plan),
  }));
  return { steps };
}

function stagesOf(bound: Plan, fired: readonly Step[]): Stage[] {
  const stages: Stage[] = [{ ...BIND, plan: bound }];
  let plan = bound;
  fired.forEach(({ rule, explanation, root, before, after }, i) => {
    const replace = (node: Plan): Plan => (node === before ? after : mapInputs(node, replace));
    plan = replace(root === fired[i - 1]?.root ? plan : root);
    if (rule !== fired[i + 1]?.rule) stages.push({ rule, explanation, plan });
  });
  return stages;
}

function lineOf(plan: Plan): string {
  const { operator, detail } = describePlan(plan);
  return `${operator} ${detail}`.trimEnd();
}

function withInputs(plan: Plan): string {
  return [plan, ...inputsOf(plan)].map(lineOf).join("\n");
}

/** The nodes of `plan` that have no counterpart in `other`. */
function unmatched(plan: Plan, other: Plan, keyOf: (node: Plan) => string): Plan[] {
  const counts = new Map<string, number>();
  const add = (key: string, change: number): number => counts.set(key, (counts.get(key) ?? 0) + change).get(key)!;
  for (const node of nodesOf(other)) add(keyOf(node), 1);
  return nodesOf(plan).filter((node) => add(keyOf(node), -1) < 0);
}

function compare(before: Plan, after: Plan): Pick<StepReport, "plan" | "removed"> {
  const rewritten = unmatched(after, before, lineOf);
  // A rule that only moves or drops nodes shows in those that now have other inputs.
  const changed = new Set(rewritten.length > 0 ? rewritten : unmatched(after, before, withInputs));
  const describe = (plan: Plan): StepNode => ({
    ...describePlan(plan),
    estimatedRows: Math.round(estimateRows(plan)),
    changed: changed.has(plan),
    children: inputsOf(plan).map(describe),
  });
  return { plan: describe(after), removed: unmatched(before, after, lineOf).map(lineOf) };
}

import type { Plan, Query } from "./plan.ts";
import { mapInputs } from "./rewrite.ts";
import type { QueryRule, Rule } from "./rule.ts";

/** `before` and `after` are the part of the plan that the rule changed. */
export interface Step {
  readonly rule: string;
  readonly explanation: string;
  /** The whole plan when the rule's pass began. */
  readonly root: Plan;
  readonly before: Plan;
  readonly after: Plan;
}

export type Observer = (step: Step) => void;
export type Pass = (query: Query, observe: Observer | undefined) => Plan;

/** Walks the plan once from the top, trying each rule once, in order, at each node. So a pass always ends. */
export function atEachNode(rules: Readonly<Record<string, Rule>>): Pass {
  const [names, list] = [Object.keys(rules), Object.values(rules)];
  return ({ plan: root }, observe) => {
    const visit = (node: Plan): Plan => {
      let before = node;
      for (let i = 0; i < list.length; i++) {
        const after = list[i]!(before);
        if (!after) continue;
        observe?.({ rule: names[i]!, explanation: list[i]!.explanation, root, before, after });
        before = after;
      }
      return mapInputs(before, visit);
    };
    return visit(root);
  };
}

/** Applies each rule once, in order. */
export function onWholePlan(rules: Readonly<Record<string, QueryRule>>): Pass {
  return inTurn(...Object.entries(rules).map(([name, rule]) => asOneStep(name, rule.explanation, rule)));
}

/** Walks the plan for each rule, and tries it at a node once its inputs are done, for what goes upwards. */
export function fromTheLeaves(rules: Readonly<Record<string, Rule>>): Pass {
  const passes = Object.entries(rules).map(([name, rule]) => {
    const visit = (node: Plan): Plan => {
      const before = mapInputs(node, visit);
      return rule(before) ?? before;
    };
    return asOneStep(name, rule.explanation, ({ plan }) => visit(plan));
  });
  return inTurn(...passes);
}

export function inTurn(...passes: readonly Pass[]): Pass {
  return (query, observe) =>
    passes.reduce((plan, pass) => pass(plan === query.plan ? query : { ...query, plan }, observe), query.plan);
}

function asOneStep(rule: string, explanation: string, apply: (query: Query) => Plan): Pass {
  return (query, observe) => {
    const after = apply(query);
    if (after !== query.plan) observe?.({ rule, explanation, root: query.plan, before: query.plan, after });
    return after;
  };
}

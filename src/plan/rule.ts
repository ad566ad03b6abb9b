import type { Plan, Query } from "./plan.ts";

interface Explained {
  /** What it does, for a reader of the optimiser's steps. */
  readonly explanation: string;
}

/** Looks at one node. `undefined` means no change. */
export type Rule = Explained & ((plan: Plan) => Plan | undefined);

/** Looks at a whole query, and gives the plan itself for no change. */
export type QueryRule = Explained & ((query: Query) => Plan);

export function rule(explanation: string, apply: (plan: Plan) => Plan | undefined): Rule {
  return Object.assign(apply, { explanation });
}

export function queryRule(explanation: string, apply: (query: Query) => Plan): QueryRule {
  return Object.assign(apply, { explanation });
}

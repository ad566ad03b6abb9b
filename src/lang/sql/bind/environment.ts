import type { BindContext, QueryParameters } from "../context.ts";
import { Budget } from "../limits.ts";
import type { CommonTableLink } from "./common-tables.ts";
import type { Clause } from "./expressions/expression.ts";

/** Where in a statement the binder is. */
export interface Environment {
  readonly context: BindContext;
  /** Empty inside a view. */
  readonly params: QueryParameters;
  readonly budget: Budget;
  /** The statement's one reading of the clock, in microseconds since 1970. */
  readonly now: bigint;
  readonly commonTables: CommonTableLink | undefined;
  /** The keys of the views being expanded. */
  readonly views: readonly string[];
  /** The clauses that the current query stands in, and the tables to its left, the innermost first. */
  readonly outer: readonly Clause[];
  /** Names a place that cannot use their columns. */
  readonly withoutOuter?: string;
  readonly queryDepth: number;
}

export function newEnvironment(context: BindContext): Environment {
  return {
    context,
    params: context.params,
    budget: new Budget(),
    now: BigInt(Date.now()) * 1000n,
    commonTables: undefined,
    views: [],
    outer: [],
    queryDepth: 0,
  };
}

/** The environment of a query that may read the names of `clause`. */
export function within(clause: Clause): Environment {
  return { ...clause.environment, outer: [clause, ...clause.environment.outer] };
}

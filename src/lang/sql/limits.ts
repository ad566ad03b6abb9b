import { formatCount } from "../../types/counts.ts";
import { QueryError, type Span } from "../../types/diagnostic.ts";

/** Every later stage recurses over expressions and plans, so these bound its stack and its time. */
export const LIMITS = {
  text: { max: 4_000_000, unit: "characters" },
  depth: { max: 256, unit: "levels of nesting" },
  subqueries: { max: 200, unit: "levels of subqueries, views and WITH clauses" },
  joins: { max: 256, unit: "joins" },
  sets: { max: 4096, unit: "grouping sets in one GROUP BY" },
  queries: { max: 10_000, unit: "SELECTs once its views and WITH clauses are expanded" },
  copies: { max: 20_000, unit: "operators once its subqueries are turned into joins" },
  pivot: { max: 10_000, unit: "columns from PIVOT" },
  terms: { max: 250_000, unit: "terms once its aliases, views and WITH clauses are expanded" },
} as const;

export type Limit = keyof typeof LIMITS;

export function checkLimit(limit: Limit, amount: number, span?: Span): void {
  const { max, unit } = LIMITS[limit];
  if (amount <= max) return;
  const message = `The query has more than ${formatCount(max)} ${unit}.`;
  throw new QueryError({ code: "limit-exceeded", message, span });
}

/** What one statement has used of the limits that count totals. */
export class Budget {
  private readonly spent = { joins: 0, queries: 0, copies: 0, terms: 0 };

  spend(limit: "joins" | "queries" | "copies" | "terms", span: Span, amount = 1): void {
    this.spent[limit] += amount;
    checkLimit(limit, this.spent[limit], span);
  }
}

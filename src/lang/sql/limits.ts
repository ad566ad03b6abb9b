import { formatCount } from "../../types/counts.ts";
import { QueryError, type Span } from "../../types/diagnostic.ts";

/** Every later stage recurses over expressions and plans, so these bound its stack and its time. */
export const LIMITS = {
  text: { most: 4_000_000, of: "characters" },
  depth: { most: 256, of: "levels of nesting" },
  subqueries: { most: 200, of: "levels of subqueries, views and WITH clauses" },
  joins: { most: 256, of: "joins" },
  sets: { most: 4096, of: "grouping sets in one GROUP BY" },
  queries: { most: 10_000, of: "SELECTs once its views and WITH clauses are expanded" },
  copies: { most: 20_000, of: "operators once its subqueries are turned into joins" },
  pivot: { most: 10_000, of: "columns from PIVOT" },
  terms: { most: 250_000, of: "terms once its aliases, views and WITH clauses are expanded" },
} as const;

export type Limit = keyof typeof LIMITS;

export function checkLimit(limit: Limit, amount: number, span?: Span): void {
  const { most, of } = LIMITS[limit];
  if (amount <= most) return;
  const message = `The query has more than ${formatCount(most)} ${of}.`;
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

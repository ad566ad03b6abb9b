import { type Expr, literal, newColumn } from "../../../expr/expr.ts";
import { blockDraw, DRAWS, randomDraw, seededDraw } from "../../../functions/scalar/draws.ts";
import { estimateRows } from "../../../plan/estimate.ts";
import type { Plan } from "../../../plan/plan.ts";
import { callOf } from "../../../plan/subqueries/build.ts";
import { numberRows } from "../../../plan/window.ts";
import { BIGINT, DOUBLE } from "../../../types/sql-type.ts";
import type { SampleNode } from "../parse/sample.ts";
import { apply } from "./expressions/operand.ts";

/** Fewer make so few blocks that a sample of them would be far from its share. */
const MIN_ROWS_FOR_BLOCKS = 1_000_000;

/** Each row draws a number. A reservoir keeps the lowest draws, and any other those below its share. */
export function sampled(rows: Plan, sample: SampleNode | undefined): Plan {
  if (!sample) return rows;
  const { amount, isPercentage, method, span } = sample;
  const { input, draw } = withDraws(rows, sample);
  if (method !== "reservoir") {
    const bound = Math.round((DRAWS * amount) / 100);
    if (bound === DRAWS) return rows;
    return { kind: "filter", input, predicate: callOf("<", draw, literal(BigInt(bound), draw.type)), span };
  }
  const shuffled: Plan = { kind: "sort", input, keys: [{ expr: draw, descending: false, nullsFirst: false }], span };
  if (!isPercentage) return { kind: "limit", input: shuffled, limit: Math.round(amount), offset: 0, span };
  const values = [literal(amount, DOUBLE), literal(0n, BIGINT)];
  const columns = [newColumn("percentage", DOUBLE), newColumn("offset", BIGINT)];
  const amounts: Plan = { kind: "values", columns, rows: [values], span };
  return { kind: "computed-limit", input: shuffled, amounts, percentage: "nearest", span };
}

/** With a seed, a row's draw follows from its place in the input, whichever worker meets it. */
function withDraws(rows: Plan, { method, seed, span }: SampleNode): { input: Plan; draw: Expr } {
  if (seed === undefined) {
    const fn = method === "system" && estimateRows(rows) >= MIN_ROWS_FOR_BLOCKS ? blockDraw : randomDraw;
    return { input: rows, draw: { kind: "call", fn, args: [], type: fn.returns, span } };
  }
  const { plan, number } = numberRows(rows, [], [], span);
  return { input: plan, draw: apply(seededDraw, [literal(BigInt(Math.round(seed)), BIGINT), number], span) };
}

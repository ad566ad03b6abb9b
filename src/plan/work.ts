import { memoised } from "../types/collections.ts";
import { estimateRows } from "./estimate.ts";
import { inputsOf, type Plan } from "./plan.ts";

// As for joins, a unit is about the time that one row takes to look for its partner.

/** Generating a pipeline's code and starting it. */
export const PIPELINE_WORK = 500_000;
const SCANNED_ROW = 0.2;
const COPIED_ROW = 2;
/** Of a row that is grouped or sorted. */
const KEPT_ROW = 4;

/**
 * A rough guess at the work of running a plan whose joins are not yet in order. A join's inputs count, and not the rows
 * between one join and the next, which that order decides.
 */
export const workOf = memoised((plan: Plan): number => {
  const inputs = inputsOf(plan);
  const total = (work: (input: Plan) => number): number =>
    inputs.reduce((sum, input) => sum + workOf(input) + work(input), 0);
  switch (plan.kind) {
    case "scan":
      return SCANNED_ROW * plan.relation.rowCount;
    case "shared":
      return SCANNED_ROW * estimateRows(plan);
    case "filter":
    case "project":
      return workOf(plan.input);
    case "join":
      return PIPELINE_WORK + total((input) => (input.kind === "join" ? 0 : estimateRows(input)));
    default:
      return total((input) => PIPELINE_WORK + KEPT_ROW * estimateRows(input));
  }
});

/** Of computing a plan once, keeping its rows and reading them so many times. */
export function workOfSharing(plan: Plan, readers: number): number {
  return workOf(plan) + PIPELINE_WORK + (COPIED_ROW + SCANNED_ROW * readers) * estimateRows(plan);
}

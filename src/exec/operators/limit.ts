import { type LimitPlan, outputOf, type Plan } from "../../plan/plan.ts";
import { type Part, rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { BatchedRun, relay, RELAY_ROWS } from "./batches.ts";
import { sourceOfParts } from "./scan.ts";

/** Morsels are claimed in order, so once the workers have enough rows, none that come later can be among the first. */
export function limit(
  input: Pipeline,
  plan: Plan,
  counts: Pick<LimitPlan, "limit" | "offset">,
  fanOut: number,
): Pipeline {
  const end = counts.offset + counts.limit;
  // Rows that lie in memory, and of which nothing has been computed, are cut to length where they are.
  const stored = input.unprocessedParts();
  if (stored) {
    input.source = sourceOfParts(input.context, sliceParts(stored, counts.offset, end), fanOut);
    return input;
  }

  const columns = outputOf(plan);
  const layouts = columns.map((column) => input.layoutOf(column));
  const run = new BatchedRun(input, "limit", columns, layouts);

  async function* batches(): AsyncGenerator<readonly Part[]> {
    for (let seen = 0; seen < end && counts.limit > 0 && !run.isFinished;) {
      const { parts } = await run.next({ pauseAt: Math.min(RELAY_ROWS, end - seen), stopAt: end - seen });
      yield sliceParts(parts, counts.offset - seen, end - seen);
      seen += rowsIn(parts);
    }
  }
  return relay(plan, "limit", [run], batches(), {
    columns,
    layouts,
    maxRows: Math.min(counts.limit, input.maxRows),
    fanOut,
  });
}

import { calibration } from "../../jit/cost/calibrate.ts";
import { type Estimate, estimate } from "../../jit/cost/estimate.ts";
import { bytesRead, type Caches } from "../../jit/cost/memory.ts";
import type { Primitive } from "../pipeline/primitive.ts";

/** Estimates a pipeline's primitives in their order, as each finds in the cache what those before it read. */
export function estimatePrimitives(primitives: readonly Primitive[]): Estimate[] {
  const { costs } = calibration();
  const estimateAll = (caches: Caches): Estimate[] =>
    primitives.map(({ fn, facts, rowCounts, rows }) =>
      estimate(fn, costs, { facts, caches, rowsPerCall: rowCounts.perCall(rows) }),
    );
  // The first pass finds how much all of them read for one vector, which is what pushes their tables out of the caches.
  const first: Caches = { streamedBytes: 0, recent: new Map() };
  estimateAll(first);
  return estimateAll({ streamedBytes: bytesRead(first), recent: new Map() });
}

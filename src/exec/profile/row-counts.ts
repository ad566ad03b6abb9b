import { estimateRows } from "../../plan/estimate.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Primitive, Segment } from "../pipeline/primitive.ts";
import type { Rows } from "../pipeline/row.ts";
import type { QueryTrace } from "./trace.ts";

/**
 * How many rows pass each point of a pipeline, for the facts that the cost model is told: as counted under `analyze`,
 * and otherwise as the planner estimates. It never looks at a time. Ask it only once the query has ended.
 */
export class RowCounts {
  private readonly trace: QueryTrace;
  private readonly segments: readonly Segment[];
  private readonly source: Rows;
  private readonly sourceCount: number;

  constructor(trace: QueryTrace, segments: readonly Segment[], source: Rows, sourceCount: number) {
    this.trace = trace;
    this.segments = segments;
    this.source = source;
    this.sourceCount = sourceCount;
  }

  /** At least one, so that it can divide. */
  ofNode(node: Plan): number {
    return Math.max(1, this.trace.rows.get(node) ?? estimateRows(node));
  }

  /** Likewise. */
  of(rows: Rows): number {
    const counted = this.counted(rows);
    if (counted) return counted.rows;
    if (rows === this.source) return Math.max(1, this.sourceCount);
    // An operator's first primitive is taken to do all its filtering.
    const primitives = this.segments.flatMap((segment) => segment.primitives);
    const firstReader = primitives.findIndex((primitive) => primitive.rows === rows);
    const maker = primitives.at(firstReader < 0 ? -1 : firstReader - 1)!;
    const expands = this.segments.some((segment) => segment.expansion && segment.primitives[0] === maker);
    return Math.min(this.ofNode(maker.node), expands ? Infinity : this.of(maker.rows));
  }

  /** The share of the rows of `whole` that `part` has. */
  share(part: Rows, whole = this.source): number {
    return Math.min(1, this.of(part) / this.of(whole));
  }

  get vectors(): number {
    return this.of(this.source) / this.perCall(this.source);
  }

  perCall(rows: Rows): number {
    const counted = this.counted(rows);
    if (counted) return counted.rows / counted.calls;
    return Math.max(1, Math.min(rows.capacity, (this.source.capacity * this.of(rows)) / this.of(this.source)));
  }

  private counted(rows: Rows): { rows: number; calls: number } | undefined {
    const first: Primitive | undefined = this.segments[0]!.primitives[0];
    const pipeline = this.trace.pipelines.find(({ primitives }) => primitives[0] === first);
    const counts = pipeline?.measurements[pipeline.primitives.findIndex((primitive) => primitive.rows === rows)];
    return counts && counts.rows > 0 ? counts : undefined;
  }
}

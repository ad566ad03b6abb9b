import type { Slot } from "../../expr/frame.ts";
import type { Facts } from "../../jit/cost/facts.ts";
import type { IrFunction } from "../../jit/ir.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { RowCounts } from "../profile/row-counts.ts";
import type { Rows } from "./row.ts";

/** One generated function, which handles one vector each time that the driver calls it with the frame. */
export interface Primitive {
  readonly name: string;
  readonly node: Plan;
  readonly span: Span | undefined;
  readonly fn: IrFunction;
  /** The rows that one iteration of its loop handles. */
  readonly lanes: number;
  /** The rows that it reads. It is skipped when there are none. */
  readonly rows: Rows;
  /** The bump allocator of the strings that it computes, which are dead when it is called again. */
  readonly strings: Slot | undefined;
  readonly callsHost: boolean;
  readonly facts: Facts;
  readonly rowCounts: RowCounts;
}

/** A primitive that may have more output than fits one vector. The driver calls it until it clears `pending`. */
export interface Expansion {
  /** Set by the driver for each new vector of input. */
  readonly pending: Slot;
  /** Where in that vector to go on; the driver sets it to zero. */
  readonly position: Slot;
}

/** The place in a segment, after this many primitives, at which a plan node's rows can be counted. */
export interface Tally {
  readonly node: Plan;
  readonly rows: Rows;
  readonly position: number;
}

/** Primitives that run one after another. The first segment starts at the source, and each other at an expansion. */
export interface Segment {
  readonly expansion?: Expansion;
  readonly primitives: Primitive[];
  readonly tallies: Tally[];
}

import { estimateRows } from "../estimate.ts";
import { facingLeft, mirrored } from "../join-types.ts";
import type { JoinPlan } from "../plan.ts";

// A unit of cost is about the time that one row takes to look for its partner.

/** Storing a row in a table costs about as much as this many lookups. */
const BUILD_COST = 3;

/** A join that keeps or tests the rows that it stores must mark them, and read them again. */
const MARKED_BUILD_COST = 5;

/** Generating the code that stores one more table's columns. Without it, tiny joins would store ever wider rows. */
const STORED_TABLE_COST = 5000;

/** Generating the code that marks them and reads them again, which is a pipeline or two more. */
const MARKING_COST = 20_000;

/** One side of a join. */
export interface Size {
  readonly rows: number;
  /** How many joins made it. */
  readonly joins: number;
}

/** All but the cost of the rows that come out. Without keys, every pair of rows is looked at. */
export function costOfJoin(join: JoinPlan | undefined, left: Size, right: Size, hasKeys: boolean): number {
  const cost = buildsLeft(join, left, right) ? costWhenTurned(join, left, right) : costOfSides(left, right, BUILD_COST);
  return hasKeys ? cost : cost + left.rows * right.rows;
}

function costOfSides(probing: Size, built: Size, perStoredRow: number): number {
  return probing.rows + perStoredRow * built.rows + STORED_TABLE_COST * built.joins;
}

function costWhenTurned(join: JoinPlan | undefined, left: Size, right: Size): number {
  return join ? costOfSides(right, left, MARKED_BUILD_COST) + MARKING_COST : costOfSides(right, left, BUILD_COST);
}

/** Whether it is cheaper to store the left rows. `join` is left out for an inner join. */
export function buildsLeft(join: JoinPlan | undefined, left: Size, right: Size): boolean {
  const isCheaper = costWhenTurned(join, left, right) < costOfSides(left, right, BUILD_COST);
  return isCheaper && (!join || mirrored(join) !== undefined);
}

export function withCheaperBuild(written: JoinPlan): JoinPlan {
  const join = facingLeft(written);
  const [left, right] = [join.left, join.right].map((side): Size => ({ rows: estimateRows(side), joins: 0 }));
  const isTurned = buildsLeft(join.type === "inner" ? undefined : join, left!, right!);
  return !isTurned ? join : join === written ? mirrored(join)! : written;
}

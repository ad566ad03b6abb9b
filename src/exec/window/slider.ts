import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import { bumpReset } from "../../storage/memory/bump.ts";
import type { Stretch } from "../pipeline/slices.ts";
import type { StateTree } from "./state-tree.ts";
import type { States } from "./states.ts";

/** A stretch is cut at multiples of this. One that is no longer needs no tree. */
export const BLOCK_ROWS = 256;

/** How a stretch changes from row to row: only its end moves on, both ends do, or they jump about. */
export type Motion = "grows" | "slides" | "jumps";

/** What a worker remembers of the stretch before. Zeros are an empty one. */
const Memory = { start: 0, middle: 4, anchor: 8, end: 12, back: 16 } as const;

/**
 * Merges the state of a stretch into `result`, in constant time on average unless it jumps. The stretch is cut in three.
 * For the front, the states of all its suffixes are kept. The middle comes from the tree, and the rows after `anchor`
 * are added to it as they arrive. The cuts depend on the stretch alone, so equal frames give equal sums of floats.
 */
export function foldStretch(
  stage: Stage,
  states: States,
  tree: StateTree | undefined,
  motion: Motion,
  { start, end }: Stretch,
  result: Value,
): void {
  const { b, frame } = stage;
  const memory = stage.base.add(frame.reserve(Memory.back + states.bytes));
  const recall = (field: number): Value => memory.load("i32", field);
  const middle = motion === "slides" ? cutOf(start, end) : start;
  const hasMoved = middle.ne(recall(Memory.middle));

  if (motion === "slides") {
    const suffixes = stage.base.add(frame.reserve((BLOCK_ROWS + 1) * states.bytes));
    const suffixOf = (rows: Value): Value => suffixes.at(rows, states.bytes);
    b.if(hasMoved.or(start.lt(recall(Memory.start))), () => {
      b.for(1, middle.sub(start).add(1), (rows) => {
        states.clear(suffixOf(rows));
        states.take(stage, suffixOf(rows), middle.sub(rows));
        states.merge(stage, suffixOf(rows), suffixOf(rows.sub(1)));
      });
      memory.store(start, Memory.start);
    });
    states.merge(stage, result, suffixOf(middle.sub(start)));
  }

  const back = memory.add(Memory.back);
  const anchor = !tree ? middle : motion === "jumps" ? end : end.and(-BLOCK_ROWS).max(middle);
  b.if(hasMoved.or(anchor.ne(recall(Memory.anchor))).or(end.lt(recall(Memory.end))), () => {
    states.clear(back);
    tree?.fold(stage, back, { start: middle, end: anchor });
    memory.store(middle, Memory.middle);
    memory.store(anchor, Memory.anchor);
    memory.store(anchor, Memory.end);
  });
  b.for(recall(Memory.end), end, (position) => states.take(stage, back, position));
  memory.store(end, Memory.end);
  states.merge(stage, result, back);
}

/** For states that cannot be merged and kept: the worker's one state, brought up to a stretch that only grows. */
export function growState(stage: Stage, states: States, { start, end }: Stretch): Value {
  const { b, base, frame } = stage;
  const [memory, bump] = [base.add(frame.reserve(Memory.back + states.bytes)), base.add(frame.bump())];
  const state = memory.add(Memory.back);
  b.if(start.ne(memory.load("i32", Memory.start)).or(end.lt(memory.load("i32", Memory.end))), () => {
    states.clear(state);
    bumpReset(bump);
    memory.store(start, Memory.start);
    memory.store(start, Memory.end);
  });
  b.for(memory.load("i32", Memory.end), end, (position) => states.take(stage, state, position, bump));
  memory.store(end, Memory.end);
  return state;
}

/** The next block's start, or failing that the roundest position in the stretch, which serves longest as it slides. */
function cutOf(start: Value, end: Value): Value {
  const sharedBits = start.xor(end).or(1).unary("clz");
  const roundest = end.and(start.b.i32(-(2 ** 31)).shr(sharedBits));
  return roundest.min(start.add(BLOCK_ROWS).and(-BLOCK_ROWS));
}

// What a row draws to be in a sample or not: a UINTEGER, each as likely as any other.

import { Exact } from "../../jit/exact.ts";
import { laneIndexes } from "../../jit/lanes.ts";
import type { Value } from "../../jit/value.ts";
import { BIGINT, UINTEGER } from "../../types/sql-type.ts";
import type { BoundScalar } from "../definition.ts";
import type { Kernel } from "../kernel.ts";

export const DRAWS = 2 ** 32;
export const BLOCK_ROWS = 2048;

/** Thirty-two bits, so that four lanes fit a register. */
function scramble(counter: Value, key: Value): Value {
  const once = counter.xor(counter.shr(16)).mul(0x7feb_352d).add(key);
  const twice = once.xor(once.shr(15)).mul(0x846c_a68b);
  return twice.xor(twice.shr(16));
}

/** Each worker counts its rows from a random start. `numberOf` gets the count at the first lane. */
function draw(k: Kernel, numberOf: (counter: Value) => Value): Exact {
  const state = k.seed();
  const counter = state.load("u32");
  state.store(counter.add(k.matters.lanes));
  return Exact.of(scramble(numberOf(counter), state.load("u32", 4)));
}

export const randomDraw: BoundScalar = {
  name: "draw",
  params: [],
  returns: UINTEGER,
  volatile: true,
  emit: (k) => draw(k, (counter) => counter.add(laneIndexes(k.b, "u32", k.matters.lanes))),
};

/** A block of rows shares one, which spares most of the work on those that are left out. */
export const blockDraw: BoundScalar = {
  ...randomDraw,
  name: "block_draw",
  emit: (k) => draw(k, (counter) => counter.shr(Math.log2(BLOCK_ROWS))),
};

/** It follows from a seed and the row's number. */
export const seededDraw: BoundScalar = {
  name: "seeded_draw",
  params: [BIGINT, BIGINT],
  returns: UINTEGER,
  emit(_, seed: Exact, row: Exact) {
    const key = scramble(seed.to("u32"), seed.to("u64").shr(32).to("u32"));
    return Exact.of(scramble(row.to("u32").add(key), key));
  },
};

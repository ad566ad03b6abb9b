import { expect, test } from "vitest";
import { newCounter } from "../../functions/scalar/sequence.ts";
import { Draws } from "./draws.ts";

function take({ taken, own }) {
  Atomics.add(own, 0, 1n);
  return Atomics.add(taken, 0, 1n);
}

test("two statements that start again at once never get the same number", () => {
  const sequence = { taken: newCounter() };
  const [first, second] = [new Draws(), new Draws()];
  take(first.from(sequence));
  second.from(sequence);
  first.giveBack();
  take(second.from(sequence));
  const kept = take(first.from(sequence));
  second.giveBack();
  expect(take(second.from(sequence))).toBeGreaterThan(kept);
});

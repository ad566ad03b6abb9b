import type { Value } from "../../jit/value.ts";
import { exp } from "./exp.ts";
import { bitsOf, flipSign, leading } from "./floats.ts";
import { log } from "./log.ts";

/** A guess that is short enough for its square to be exact, and one step of Halley's method, which triples its bits. */
export function cbrt(x: Value): Value {
  const guess = leading(exp(log(x.abs()).mul(1 / 3)));
  const other = x.abs().div(guess.mul(guess));
  const root = guess.add(guess.mul(other.sub(guess).div(guess.add(guess).add(other))));
  return x.b.select(root.gt(0), flipSign(root, bitsOf(x)), x);
}

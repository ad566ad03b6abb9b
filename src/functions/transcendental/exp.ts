import type { FloatElement } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";
import { EXP } from "./coefficients.ts";
import {
  bitsOf,
  elementOf,
  exactSum,
  formatOf,
  fromBits,
  polynomial,
  rounderOf,
  splitConstant,
  type Sum,
  total,
  unlessRare,
} from "./floats.ts";
import { LN_2 } from "./log.ts";

/** eˣ as `factor * 2 ** exponent`, with the factor near 1. */
export interface Exponential {
  readonly x: Value;
  readonly factor: Value;
  /** The factor before it was rounded. */
  readonly unrounded: Sum;
  readonly exponent: Value;
  /** `2 ** exponent`, unless `isExtreme(x)`. */
  readonly scale: Value;
}

/** Added to an integer, this leaves in the low bits the exponent field of that power of two. */
function biasedRounder(x: Value): number {
  return rounderOf(x) + formatOf(x).bias;
}

function powerOfTwo(biased: Value): Value {
  return fromBits(bitsOf(biased).shl(formatOf(biased).fractionBits));
}

/** `parts`, if given, is `x` to more bits. A `precision` below that of `x` saves work. */
export function exponential(x: Value, precision: FloatElement, parts?: Sum): Exponential {
  const biased = x.mul(Math.LOG2E).add(biasedRounder(x));
  const exponent = biased.sub(biasedRounder(x));
  const higherTerms = (r: Value): Value => polynomial(r, EXP[precision]).mul(r.mul(r));
  let unrounded: Sum;
  if (precision === x.element) {
    const ln2 = splitConstant(LN_2, x);
    const head = (parts?.head ?? x).sub(exponent.mul(ln2.head));
    const tail = parts ? parts.tail.sub(exponent.mul(ln2.tail)) : exponent.mul(-ln2.tail);
    const linear = exactSum(x.like(1), head);
    unrounded = { head: linear.head, tail: linear.tail.add(tail).add(higherTerms(head.add(tail))) };
  } else {
    const r = x.sub(exponent.mul(Math.LN2));
    unrounded = { head: r.add(1), tail: higherTerms(r) };
  }
  return { x, factor: total(unrounded), unrounded, exponent, scale: powerOfTwo(biased) };
}

/** Whether eˣ is near or past the ends of the normal floats. */
export function isExtreme(x: Value): Value {
  return x.abs().gt((formatOf(x).bias - 2) * Math.LN2);
}

/** Multiplies an exponential out for any `x`: in two steps, as the whole power of two may not be a float. */
export function scaleAnywhere({ x, factor, exponent }: Exponential): Value {
  const { b } = x;
  const half = exponent.mul(0.5).unary("floor");
  const [first, second] = [half, exponent.sub(half)].map((n) => powerOfTwo(n.add(biasedRounder(x))));
  const limit = formatOf(x).bias;
  return b.select(x.gt(limit), Infinity, b.select(x.lt(-limit), 0, factor.mul(first!).mul(second!)));
}

export function exp(x: Value): Value {
  const power = exponential(x, elementOf(x));
  return unlessRare(isExtreme(x), [power.factor.mul(power.scale)], () => [scaleAnywhere(power)])[0];
}

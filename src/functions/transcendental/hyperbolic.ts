import type { Value } from "../../jit/value.ts";
import { exponential, scaleAnywhere } from "./exp.ts";
import { bitsOf, flipSign } from "./floats.ts";
import { log } from "./log.ts";

/** Past this, e⁻ˣ is lost beside eˣ. */
const FAR = 22;
/** Past this, 1 is lost beside x². */
const HUGE = 2 ** 28;

/** eˣ - 1, which keeps its digits near zero, for an `x` whose eˣ is a normal float. */
function expMinusOne(x: Value): Value {
  const { unrounded, scale } = exponential(x, "f64");
  return unrounded.head.mul(scale).sub(1).add(unrounded.tail.mul(scale));
}

/** ln(1 + x), corrected along its slope for what the sum rounded off. */
function logOfOnePlus(x: Value): Value {
  const sum = x.add(1);
  return log(sum).add(x.b.select(sum.lt(Infinity), x.sub(sum.sub(1)).div(sum), 0));
}

/** `near`, or from `FAR` on eˣ / 2, which is finite a little further than eˣ is. */
function orHalfExp(size: Value, near: Value): Value {
  const power = exponential(size, "f64");
  return size.b.select(size.lt(FAR), near, scaleAnywhere({ ...power, exponent: power.exponent.sub(1) }));
}

export function sinh(x: Value): Value {
  const t = expMinusOne(x.abs());
  const twice = x.b.select(x.abs().lt(1), t.add(t).sub(t.mul(t).div(t.add(1))), t.add(t.div(t.add(1))));
  return flipSign(orHalfExp(x.abs(), twice.mul(0.5)), bitsOf(x));
}

export function cosh(x: Value): Value {
  const { factor, scale } = exponential(x.abs(), "f64");
  const power = factor.mul(scale);
  return orHalfExp(x.abs(), power.mul(0.5).add(x.like(0.5).div(power)));
}

export function tanh(x: Value): Value {
  const isSmall = x.abs().lt(1);
  const t = expMinusOne(
    x
      .abs()
      .min(FAR)
      .mul(x.b.select(isSmall, x.like(-2), 2)),
  );
  const ratio = x.b.select(isSmall, t, 2).div(t.add(2));
  return flipSign(x.b.select(isSmall, ratio.abs(), x.like(1).sub(ratio)), bitsOf(x));
}

/** ln(1 + excess), or ln(2 size) where the excess may have overflowed. */
function logOfExcess(size: Value, excess: Value): Value {
  const isHuge = size.gt(HUGE);
  return logOfOnePlus(size.b.select(isHuge, size.sub(1), excess)).add(size.b.select(isHuge, size.like(Math.LN2), 0));
}

export function asinh(x: Value): Value {
  const square = x.mul(x);
  return flipSign(logOfExcess(x.abs(), x.abs().add(square.div(square.add(1).unary("sqrt").add(1)))), bitsOf(x));
}

export function acosh(x: Value): Value {
  const t = x.b.select(x.lt(1), NaN, x.sub(1));
  return logOfExcess(x, t.add(t.add(t).add(t.mul(t)).unary("sqrt")));
}

export function atanh(x: Value): Value {
  const size = x.b.select(x.abs().gt(1), NaN, x.abs());
  const twice = size.add(size);
  return flipSign(logOfOnePlus(twice.add(twice.mul(size).div(x.like(1).sub(size)))).mul(0.5), bitsOf(x));
}

import type { Value } from "../../jit/value.ts";
import { exp } from "./exp.ts";
import { polynomial, unlessRare } from "./floats.ts";
import { log } from "./log.ts";
import { pow } from "./pow.ts";
import { sin } from "./trigonometry.ts";

/** From here on, the terms of Stirling's series that are used give every bit. */
const STIRLING_FROM = 12;
/** B(2n) / (2n (2n - 1)), from the Bernoulli numbers. */
const STIRLING_TERMS = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156];
/** The Taylor series of 1 / Γ(1 + t), as far as it matters up to a half. */
const RECIPROCAL_TERMS = [
  1, 0.5772156649015329, -0.6558780715202539, -0.04200263503409524, 0.16653861138229148, -0.04219773455554433,
  -0.009621971527876973, 0.0072189432466631, -0.0011651675918591, -0.000215241674115, 0.0001280502823881,
  -2.01348547808e-5, -1.250493482e-6, 1.133027232e-6, -2.05633842e-7, 6.116095e-9, 5.00201e-9, -1.1813e-9, 1.043e-10,
  7.78e-12, -3.7e-12,
];
const LARGEST_FINITE = 171.7;

let product = 1n;
/** The doubles of the function at 1 to 171, each rounded once.  */
export const GAMMA_AT_INTEGERS = new Uint8Array(
  Float64Array.from({ length: 171 }, (_, n) => Number((product *= BigInt(n || 1)))).buffer,
);

function stirlingSeries(x: Value): Value {
  const inverse = x.like(1).div(x);
  return polynomial(inverse.mul(inverse), STIRLING_TERMS).mul(inverse);
}

function isWhole(x: Value): Value {
  return x.unary("floor").eq(x);
}

/** Γ(x) Γ(-x). It reduces the angle before that is multiplied by π, which would round it. */
function reflection(x: Value): Value {
  const whole = x.unary("nearest");
  const sine = sin(x.sub(whole).mul(Math.PI));
  return x.b.select(isWhole(whole.mul(0.5)), x.like(-Math.PI), Math.PI).div(sine.mul(x));
}

/**
 * Up to `STIRLING_FROM` either way, steps by Γ(x + 1) = x Γ(x) from within a half of 1. Where that goes down it gives the
 * reciprocal, which cannot overflow.
 */
function nearOne(x: Value): { value: Value; isReciprocal: Value } {
  const { b } = x;
  const whole = x.unary("nearest");
  const [fraction, isReciprocal] = [x.sub(whole), whole.lt(1)];
  const [first, steps] = [b.select(isReciprocal, x, fraction.add(1)), whole.sub(1).abs()];
  let factors = b.select(steps.gt(0), first, 1);
  for (let i = 1; i <= STIRLING_FROM; i++) factors = factors.mul(b.select(steps.gt(i), first.add(i), 1));
  const series = polynomial(fraction, RECIPROCAL_TERMS);
  return { value: b.select(isReciprocal, factors.mul(series), factors.div(series)), isReciprocal };
}

function byStirling(x: Value, table: Value): Value {
  const { b } = x;
  const root = pow(x, x.mul(0.5).sub(0.25));
  const value = exp(stirlingSeries(x))
    .mul(Math.sqrt(2 * Math.PI))
    .mul(root.mul(exp(x.neg())))
    .mul(root);
  const isListed = isWhole(x).and(x.ge(1)).and(x.lt(LARGEST_FINITE));
  const listed = table.gather("f64", b.select(isListed, x.sub(1), 0).to("i32"));
  return b.select(isListed, listed, b.select(x.gt(LARGEST_FINITE), Infinity, value));
}

/** `table` is the address of `GAMMA_AT_INTEGERS`. */
export function gamma(x: Value, table: Value): Value {
  const { b } = x;
  const { value, isReciprocal } = nearOne(x);
  const near = b.select(isReciprocal, x.like(1).div(value), value);
  const [isFar, isReflected] = [x.abs().gt(STIRLING_FROM), x.lt(-STIRLING_FROM)];
  const [result] = unlessRare(isFar, [near], () => {
    const far = byStirling(x.abs(), table);
    const [signed] = unlessRare(isReflected, [far], () => [b.select(isReflected, reflection(x).div(far), far)]);
    return [b.select(isFar, signed, near)];
  });
  return b.select(isWhole(x).and(x.lt(0)), NaN, result);
}

export function logGamma(x: Value): Value {
  const { b } = x;
  const size = x.abs();
  const [isNear, isReflected] = [size.le(STIRLING_FROM), x.lt(-STIRLING_FROM)];
  const [inside] = unlessRare(isNear, [size], () => [b.select(isNear, nearOne(x).value.abs(), size)]);
  const own = log(inside);
  const far = size
    .sub(0.5)
    .mul(own.sub(1))
    .add((Math.log(2 * Math.PI) - 1) / 2)
    .add(stirlingSeries(size));
  const value = b.select(isNear, b.select(x.le(0.5), own.neg(), own), far);
  return unlessRare(isReflected, [value], () => [
    b.select(isReflected, b.select(isWhole(x), Infinity, log(reflection(x).abs()).sub(far)), value),
  ])[0];
}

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
/** Of the function's logarithm, just past `STIRLING_FROM`. */
const SLOPE = 2.485;
const LARGEST_FINITE = 171.7;

let product = 1n;
/** The doubles of the function at 1 to 171, each rounded once. The functions below take their address as `table`. */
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

/** Steps up by Γ(x + 1) = x Γ(x) to where the series holds, from no lower than `-STIRLING_FROM`. */
function byStirling(x: Value): Value {
  const { b } = x;
  const [steps, divisor] = [b.variable(x.like(0).shapedAs(x)), b.variable(x.like(1).shapedAs(x))];
  b.loop(({ exit }) => {
    // Adding no steps would turn -0 into 0.
    const next = x.sub(x.like(0).sub(steps.get()));
    const isLow = next.lt(STIRLING_FROM);
    exit(isLow.any().not());
    divisor.set(divisor.get().mul(b.select(isLow, next, 1)));
    steps.set(b.select(isLow, steps.get().add(1), steps.get()));
  });
  const y = x.add(steps.get());
  const lostInRounding = x.sub(y.sub(steps.get()));
  const root = pow(y, y.mul(0.5).sub(0.25));
  const factor = exp(stirlingSeries(y).add(lostInRounding.mul(SLOPE))).mul(Math.sqrt(2 * Math.PI));
  const value = factor
    .mul(root.mul(exp(y.neg())))
    .mul(root)
    .div(divisor.get());
  return b.select(x.gt(LARGEST_FINITE), Infinity, value);
}

export function gamma(x: Value, table: Value): Value {
  const { b } = x;
  const isReflected = x.lt(-STIRLING_FROM);
  const direct = byStirling(b.select(isReflected, x.neg(), x));
  const [value] = unlessRare(isReflected, [direct], () => [b.select(isReflected, reflection(x).div(direct), direct)]);
  const isListed = isWhole(x).and(x.lt(LARGEST_FINITE)).and(x.ne(0));
  const listed = (): Value => table.gather("f64", b.select(isListed, x.max(1).sub(1), 0).to("i32"));
  return unlessRare(isListed, [value], () => [b.select(isListed, b.select(x.lt(0), NaN, listed()), value)])[0];
}

export function logGamma(x: Value, table: Value): Value {
  const { b } = x;
  const size = x.abs();
  const far = size
    .sub(0.5)
    .mul(log(size).sub(1))
    .add((Math.log(2 * Math.PI) - 1) / 2)
    .add(stirlingSeries(size));
  const isOther = x.lt(STIRLING_FROM);
  return unlessRare(isOther, [far], () => {
    const [isReflected, isTiny] = [x.lt(-STIRLING_FROM), size.lt(Number.EPSILON)];
    const near = b.select(isTiny, size, gamma(b.select(size.le(STIRLING_FROM), x, STIRLING_FROM + 0.5), table));
    const [inside] = unlessRare(isReflected, [near], () => [b.select(isReflected, reflection(x), near)]);
    const own = log(inside.abs());
    const value = b.select(isReflected, own.sub(far), b.select(isTiny, own.neg(), own));
    return [b.select(isWhole(x).and(x.le(0)), Infinity, b.select(isOther, value, far))];
  })[0];
}

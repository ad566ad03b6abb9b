import type { Operand, Value } from "../../jit/value.ts";
import { ASIN, ATAN } from "./coefficients.ts";
import { bitsOf, exactSum, flipSign, leading, polynomial, type Sum } from "./floats.ts";

const RIGHT_ANGLE: Sum<number> = { head: Math.PI / 2, tail: 6.123233995736766e-17 };
const ATAN_OF_HALF: Sum<number> = { head: 0.4636476090008061, tail: 2.2698777452961687e-17 };

/** A choice between doubles, either of which may be a plain number. */
function pick(condition: Value, x: Operand, y: Operand): Value {
  return condition.b.select(condition, condition.b.constant("f64", 0).like(x), y);
}

/** So many right angles, plus a small angle times a power of two or its negative. */
function angleOf(rightAngles: Value, factor: Value, small: Sum): Value {
  const { head, tail } = exactSum(rightAngles.mul(RIGHT_ANGLE.head), small.head.mul(factor));
  return head.add(tail.add(rightAngles.mul(RIGHT_ANGLE.tail)).add(small.tail.mul(factor)));
}

/** Of a slope from 0 to 1: the known angle of 0, ½ or 1, and the angle between the two slopes. */
function shallowAngle(slope: Value): Sum {
  const nearest = (half: number, one: number): Value => pick(slope.lt(7 / 16), 0, pick(slope.lt(11 / 16), half, one));
  const known = nearest(0.5, 1);
  const r = slope.sub(known).div(slope.mul(known).add(1));
  const z = r.mul(r);
  const { head, tail } = exactSum(nearest(ATAN_OF_HALF.head, RIGHT_ANGLE.head / 2), r);
  const rest = polynomial(z, ATAN.f64).mul(z.mul(r));
  return { head, tail: tail.add(nearest(ATAN_OF_HALF.tail, RIGHT_ANGLE.tail / 2)).add(rest) };
}

export function atan2(y: Value, x: Value): Value {
  const [isSteep, isLeft] = [y.abs().gt(x.abs()), x.reinterpret("i64").lt(0)];
  const [rise, run] = [pick(isSteep, x, y).abs(), pick(isSteep, y, x).abs()];
  // Two zeros, or two infinities, have no quotient.
  const slope = pick(rise.eq(run), pick(run.eq(0), 0, 1), rise.div(run));
  const rightAngles = pick(isSteep, 1, pick(isLeft, 2, 0));
  return flipSign(angleOf(rightAngles, pick(isSteep.xor(isLeft), -1, 1), shallowAngle(slope)), bitsOf(y));
}

export function atan(x: Value): Value {
  return atan2(x, x.like(1));
}

/** The inverse sine of the size of `x` where that is up to ½, and elsewhere half of its inverse cosine. */
function smallAngle(x: Value): { isSine: Value; angle: Sum } {
  const isSine = x.abs().le(0.5);
  const z = pick(isSine, x.mul(x), x.like(1).sub(x.abs()).mul(0.5));
  const s = pick(isSine, x.abs(), z.unary("sqrt"));
  const head = pick(isSine, s, leading(s));
  const roundedOff = pick(isSine.or(z.eq(0)), 0, z.sub(head.mul(head)).div(s.add(head)));
  return { isSine, angle: { head, tail: polynomial(z, ASIN.f64).mul(z.mul(s)).add(roundedOff) } };
}

export function asin(x: Value): Value {
  const { isSine, angle } = smallAngle(x);
  return flipSign(angleOf(pick(isSine, 0, 1), pick(isSine, 1, -2), angle), bitsOf(x));
}

export function acos(x: Value): Value {
  const { isSine, angle } = smallAngle(x);
  return angleOf(pick(isSine, 1, pick(x.lt(0), 2, 0)), flipSign(pick(isSine, -1, 2), bitsOf(x)), angle);
}

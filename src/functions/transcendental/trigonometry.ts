import type { Value } from "../../jit/value.ts";
import { COS, SIN } from "./coefficients.ts";
import { bitsOf, elementOf, flipSign, leading, polynomial, type Sum, total } from "./floats.ts";
import { reduceAngle } from "./quadrant.ts";

/** An angle's quadrant, and the sine and cosine of the rest. Both element types are computed as doubles. */
interface Turned {
  readonly quadrant: Value;
  readonly sine: Sum;
  readonly cosine: Sum;
}

/** Of the magnitude of `x`. */
function turn(x: Value): Turned {
  const precision = elementOf(x);
  const { quadrant, head: r, tail } = reduceAngle(x.abs().to("f64"), precision);
  const z = r.mul(r);
  const halfSquare = z.mul(0.5);
  const sine = { head: r, tail: polynomial(z, SIN[precision]).mul(z.mul(r)) };
  const cosine = { head: z.like(1).sub(halfSquare), tail: polynomial(z, COS[precision]).mul(z.mul(z)) };
  if (precision === "f32") return { quadrant, sine, cosine };
  // The angle's tail moves each along its slope.
  const roundedOff = z.like(1).sub(cosine.head).sub(halfSquare);
  return {
    quadrant,
    sine: { head: r, tail: sine.tail.add(tail.mul(cosine.head)) },
    cosine: { head: cosine.head, tail: cosine.tail.add(roundedOff.sub(tail.mul(total(sine)))) },
  };
}

function isOdd(quadrant: Value): Value {
  return quadrant.and(1).eq(1);
}

function sineIn(quadrant: Value, { sine, cosine }: Turned): Value {
  return flipSign(quadrant.b.select(isOdd(quadrant), total(cosine), total(sine)), quadrant.shl(62));
}

export function sin(x: Value): Value {
  const turned = turn(x);
  return flipSign(sineIn(turned.quadrant, turned).to(x.element), bitsOf(x));
}

export function cos(x: Value): Value {
  const turned = turn(x);
  return sineIn(turned.quadrant.add(1), turned).to(x.element);
}

/** A short quotient, corrected by its remainder: dividing the rounded sums could be off by over 2 ulp. */
function divide(dividend: Sum, divisor: Sum): Value {
  const inverse = divisor.head.like(1).div(total(divisor));
  const quotient = leading(total(dividend).mul(inverse));
  const short = leading(total(divisor));
  const divisorRest = divisor.head.sub(short).add(divisor.tail);
  const remainder = dividend.head.sub(quotient.mul(short)).add(dividend.tail).sub(quotient.mul(divisorRest));
  return quotient.add(remainder.mul(inverse));
}

export function tan(x: Value): Value {
  const { quadrant, sine, cosine } = turn(x);
  const pick = (even: Value, odd: Value): Value => x.b.select(isOdd(quadrant), odd, even);
  const pickSum = (even: Sum, odd: Sum): Sum => ({ head: pick(even.head, odd.head), tail: pick(even.tail, odd.tail) });
  const ratio =
    x.element === "f64"
      ? divide(pickSum(sine, cosine), pickSum(cosine, sine))
      : pick(total(sine), total(cosine)).div(pick(total(cosine), total(sine)));
  return flipSign(flipSign(ratio, quadrant.shl(63)).to(x.element), bitsOf(x));
}

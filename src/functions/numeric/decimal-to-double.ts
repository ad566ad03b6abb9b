import { narrowestElement } from "../../jit/element.ts";
import type { Exact } from "../../jit/exact.ts";
import { perLane } from "../../jit/lanes.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import { powerOfTen } from "./numbers.ts";

const EXACT_IN_DOUBLE = { min: -(2n ** 53n), max: 2n ** 53n };
const MAX_EXACT_POWER_OF_TEN = 22;
const EXPONENT_BIAS = 1023;

/** A few more than a double has, so that the lowest can stand for all that was dropped. */
const QUOTIENT_BITS = 57;

function doublePowerOfTwo(exponent: Value): Value {
  return exponent.add(EXPONENT_BIAS).shl(52).reinterpret("f64");
}

/** Wraps, so it is zero from the 128th power on. */
function widePowerOfTwo(exponent: Value): Wide {
  const bit = exponent.like(1).shl(exponent.and(63));
  const half = (index: number): Value => exponent.b.select(exponent.shr(6).eq(index), bit, 0);
  return new Wide(half(0), half(1));
}

/**
 * The double nearest to the quotient of two 128-bit integers, of which the second is positive. Doubles estimate its
 * leading bits, and the remainder corrects them. That is small, so it is exact though the products in it wrap.
 */
const nearestQuotient = defineRoutine(
  "nearest_quotient",
  ["u64", "i64", "u64", "i64"],
  ["f64"],
  (_, x0, x1, y0, y1) => {
    const [x, y] = [new Wide(x0, x1), new Wide(y0, y1)];
    const estimate = x.toDouble().div(y.toDouble());
    const exponent = estimate
      .abs()
      .reinterpret("i64")
      .shr(52)
      .sub(EXPONENT_BIAS + QUOTIENT_BITS);
    const [dividend, divisor] = [x.mul(widePowerOfTwo(exponent.neg().max(0))), y.mul(widePowerOfTwo(exponent.max(0)))];
    const remainderOf = (quotient: Value): Wide => dividend.sub(Wide.of(quotient).mul(divisor));
    const rough = estimate.mul(doublePowerOfTwo(exponent.neg())).to("i64");
    const near = rough.add(remainderOf(rough).toDouble().div(divisor.toDouble()).unary("nearest").to("i64"));
    const remainder = remainderOf(near);
    const isInexact = remainder.low.ne(0).or(remainder.high.ne(0));
    const bits = near.sub(remainder.isNegative().to("i64")).or(isInexact.to("i64"));
    return [bits.to("f64").mul(doublePowerOfTwo(exponent))];
  },
);

/** The nearest double. Plain division gives it when both sides are exact as doubles. */
export function decimalToDouble(value: Exact, scale: number): Value {
  const { b } = value;
  if (scale === 0) return value.toFloat("f64");
  const isLong = scale <= MAX_EXACT_POWER_OF_TEN ? value.within(EXACT_IN_DOUBLE).not() : value.ne(0);
  const plain = value.toFloat("f64").div(Number(powerOfTen(scale)));
  const result = b.variable(plain);
  b.if(isLong.any(), () => {
    // Fives alone keep the divisor far from 128 bits, and the twos divide a double exactly.
    const fives = Wide.constant(b, 5n ** BigInt(scale));
    const divide = ({ low, high }: Wide): Value => nearestQuotient(b, low, high, fives.low, fives.high)[0];
    const element = narrowestElement(value.range, 8);
    const quotient = element ? perLane([value.to(element)], (lane) => divide(Wide.of(lane))) : divide(value.wide());
    result.set(b.select(isLong, quotient.mul(2 ** -scale), plain));
  });
  return result.get();
}

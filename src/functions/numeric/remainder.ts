import { perLane } from "../../jit/lanes.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";

const FRACTION_BITS = 52;
/** How far a mantissa can be shifted within 64 bits. */
const SPARE_BITS = 11;

/** A positive double as an integer mantissa and a biased exponent, which is 1 for subnormals. */
function split(size: Value): [Value, Value] {
  const bits = size.reinterpret("u64");
  const exponent = bits.shr(FRACTION_BITS).max(1);
  return [bits.sub(exponent.sub(1).shl(FRACTION_BITS)), exponent];
}

/** Long division of the mantissas. */
const remainder = defineRoutine("float_remainder", ["f64", "f64"], ["f64"], (b, x, y) => {
  b.if(x.abs().lt(y.abs()), () => b.return(x));
  b.if(x.abs().lt(Infinity).and(y.abs().gt(0)).not(), () => b.return(x.mul(y).div(x.mul(y))));
  const [[dividend, high], [divisor, low]] = [split(x.abs()), split(y.abs())];
  const [rest, shift] = [b.variable(dividend), b.variable(high.sub(low))];
  b.loop(({ exit }) => {
    const step = shift.get().min(SPARE_BITS);
    rest.set(rest.get().shl(step).rem(divisor));
    shift.set(shift.get().sub(step));
    exit(shift.get().eq(0));
  });
  const signedPower = low.shl(FRACTION_BITS).or(x.reinterpret("u64").and(1n << 63n));
  return [
    rest
      .get()
      .to("f64")
      .mul(2 ** -FRACTION_BITS)
      .mul(signedPower.reinterpret("f64")),
  ];
});

/** Exact, and with the sign of `x`. */
export function floatRemainder(x: Value, y: Value): Value {
  return perLane([x.to("f64"), y.to("f64")], (p, q) => remainder(x.b, p, q)[0]).to(x.element);
}

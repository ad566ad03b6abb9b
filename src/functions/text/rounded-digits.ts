// The usual cases of float-digits.ts, in generated code. The doubles are not negative.

import type { Value } from "../../jit/value.ts";
import type { Kernel } from "../kernel.ts";

/** A number as it is to be written. */
export interface Digits {
  /** `u64`, of which the last digits are the `places` after the point. */
  readonly digits: Value;
  /** `i32`. */
  readonly places: Value;
  /** An `i32` power of ten of up to two digits, and whether it is written. */
  readonly exponent?: { readonly power: Value; readonly isWritten: Value };
}

/** Where `isSure` is false, the rest may be anything. */
type Rounded = Digits & { readonly isSure: Value };

/** All the powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Scaling rounds, but never past a half, so only a result that is a half may belong on either side. */
function rounded(scaled: Value): { digits: Value; isSure: Value } {
  const digits = scaled.unary("nearest");
  return { digits, isSure: scaled.lt(2 ** 51).and(scaled.sub(digits).abs().ne(0.5)) };
}

export function fixedPoint(x: Value, places: number): Rounded {
  const { digits, isSure } = rounded(x.mul(10 ** places));
  return { digits: digits.to("u64"), places: x.b.i32(places), isSure };
}

/** With one digit before the point. */
export function floatingPoint(x: Value, places: number, k: Kernel): Rounded {
  const { b } = k;
  const table = k.data(new Uint8Array(POWERS.buffer));
  const roundedAt = (power: Value): ReturnType<typeof rounded> => {
    const shift = power.neg().add(places);
    const factor = table.gather("f64", shift.abs().min(POWERS.length - 1));
    const { digits, isSure } = rounded(b.select(shift.lt(0), x.div(factor), x.mul(factor)));
    return { digits, isSure: isSure.and(shift.abs().lt(POWERS.length)) };
  };
  // The power of two gives that of ten, or one less.
  const twos = x.reinterpret("i64").shr(52).sub(1023).to("f64");
  const least = b.select(x.eq(0), b.i32(0), twos.mul(Math.log10(2)).unary("floor").to("i32"));
  const [low, high] = [roundedAt(least), roundedAt(least.add(1))];
  const isHigh = low.digits.ge(10 ** (places + 1));
  return {
    digits: b.select(isHigh, high.digits, low.digits).to("u64"),
    places: b.i32(places),
    exponent: { power: least.add(isHigh.to("i32")), isWritten: b.bool(true) },
    isSure: low.isSure.and(high.isSure.or(isHigh.not())),
  };
}

/** So many significant digits without the zeros at their end, in whichever form suits the number's size. */
export function general(x: Value, precision: number, k: Kernel): Rounded {
  const { b } = k;
  const last = Math.max(precision, 1) - 1;
  const all = floatingPoint(x, last, k);
  const { power } = all.exponent!;
  const isWritten = power.lt(-4).or(power.gt(last));
  const [digits, places] = [b.variable(all.digits), b.variable(all.places.sub(b.select(isWritten, 0, power)))];
  b.while(
    () => places.get().gt(0).and(digits.get().rem(10).eq(0)),
    () => {
      digits.set(digits.get().div(10));
      places.set(places.get().sub(1));
    },
  );
  return { digits: digits.get(), places: places.get(), exponent: { power, isWritten }, isSure: all.isSure };
}

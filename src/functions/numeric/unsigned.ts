import { Exact, type OnOverflow } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import { INTEGER, MAX_DECIMAL_PRECISION, rangeOfType, TINYINT, UHUGEINT, UNSIGNED_BIAS } from "../../types/sql-type.ts";
import type { StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { failOnZero, integerPower, overflowIn } from "./numbers.ts";
import { strict } from "../overload.ts";

// A UHUGEINT or a UUID is held less 2^127, so that it sorts and groups as a signed integer. Here it is taken for what
// it is, as 128 bits without a sign.

const SIGN = 1n << 63n;
const ZERO = -UNSIGNED_BIAS;

export function unsignedBits(held: Exact): Wide {
  const { low, high } = held.wide();
  return new Wide(low, high.xor(SIGN));
}

export function fromUnsignedBits({ low, high }: Wide): Exact {
  return Exact.of(new Wide(low, high.xor(SIGN)));
}

/** `reject` gets the rows from 2^127 up. */
export function unsignedToExact(held: Exact, reject: OnOverflow): Exact {
  reject(held.ge(0));
  return held.assume({ min: ZERO, max: -1n }).add(UNSIGNED_BIAS);
}

export function exactToUnsigned(value: Exact, reject: OnOverflow): Exact {
  reject(value.lt(0));
  return value.assume({ min: 0n, max: UNSIGNED_BIAS - 1n }).add(ZERO);
}

export function unsignedToDouble(held: Exact): Value {
  return unsignedBits(held).toUnsignedDouble();
}

/** `whole` has no fraction. */
export function doubleToUnsigned(whole: Value, reject: OnOverflow): Exact {
  const fits = whole.ge(0).and(whole.lt(2 ** 128));
  reject(fits.not());
  return fromUnsignedBits(Wide.ofWhole(whole));
}

function isBelow(x: Wide, y: Wide): Value {
  return fromUnsignedBits(x).lt(fromUnsignedBits(y));
}

function isZero({ low, high }: Wide): Value {
  return low.eq(0).and(high.eq(0));
}

function multiply(x: Wide, y: Wide, onOverflow: OnOverflow): Wide {
  const product = x.mul(y);
  const { b } = x.low;
  const leadingZeros = ({ low, high }: Wide): Value =>
    b.select(high.eq(0), low.unary("clz").add(64), high.to("u64").unary("clz"));
  // With 127 zeros between them the product has 128 or 129 bits, and half of it tells which.
  const spare = leadingZeros(x).add(leadingZeros(y));
  const overflows = b.variable(spare.lt(127));
  b.if(spare.eq(127), () => {
    const halved = new Wide(x.low.shr(1).or(x.high.to("u64").shl(63)), x.high.to("u64").shr(1)).mul(y);
    overflows.set(halved.isNegative().or(isBelow(product, halved.add(halved))));
  });
  onOverflow(overflows.get());
  return product;
}

function divide(k: Kernel, x: Wide, y: Wide): ReturnType<Wide["divide"]> {
  failOnZero(k, isZero(y));
  return x.divideUnsigned(Wide.select(isZero(y), Wide.constant(k.b, 1n), y));
}

/** Two to the power of `count`, if that is below 128. */
function powerOfTwo(k: Kernel, count: Wide): { power: Wide; fits: Value } {
  const exponent = Exact.of(count.low.and(127), { min: 0n, max: 127n });
  const power = Wide.select(exponent.eq(127), Wide.constant(k.b, ZERO), integerPower(k, 2n, exponent, 126).wide());
  return { power, fits: count.high.eq(0).and(count.low.lt(128)) };
}

function binary(
  operation: string,
  compute: (x: Wide, y: Wide, onOverflow: OnOverflow, k: Kernel) => Wide,
): StrictOverload {
  return strict([UHUGEINT, UHUGEINT], UHUGEINT, (k, x: Exact, y: Exact) =>
    fromUnsignedBits(compute(unsignedBits(x), unsignedBits(y), overflowIn(k, operation, UHUGEINT), k)),
  );
}

/** Where the ranges keep the result below 2^127, it is that of plain integers, which are narrower and need no check. */
function unlessSmall(method: "add" | "mul", general: StrictOverload): StrictOverload {
  return strict(general.params, UHUGEINT, (k, x: Exact, y: Exact) => {
    const [p, q] = [x.range.max + UNSIGNED_BIAS, y.range.max + UNSIGNED_BIAS];
    if (p + q >= UNSIGNED_BIAS || (method === "mul" && p * q >= UNSIGNED_BIAS)) return general.emit(k, x, y);
    return x.add(UNSIGNED_BIAS)[method](y.add(UNSIGNED_BIAS)).add(ZERO);
  });
}

function bitwise(method: "and" | "or" | "xor"): StrictOverload {
  return binary(method, (x, y) => new Wide(x.low[method](y.low), x.high[method](y.high)));
}

const same = strict([UHUGEINT], UHUGEINT, (_, x) => x);

/** The overloads for UHUGEINT of the functions that take every integer. */
export const UNSIGNED_OVERLOADS: Readonly<Record<string, readonly StrictOverload[]>> = {
  "+": [
    same,
    unlessSmall(
      "add",
      binary("addition", (x, y, onOverflow) => {
        onOverflow(isBelow(x.add(y), x));
        return x.add(y);
      }),
    ),
  ],
  "-": [
    strict([UHUGEINT], UHUGEINT, (k, x: Exact) => {
      overflowIn(k, "negation", UHUGEINT)(x.ne(ZERO));
      return x;
    }),
    binary("subtraction", (x, y, onOverflow) => {
      onOverflow(isBelow(x, y));
      return x.sub(y);
    }),
  ],
  "*": [unlessSmall("mul", binary("multiplication", multiply))],
  "//": [binary("division", (x, y, _, k) => divide(k, x, y).quotient)],
  "%": [binary("division", (x, y, _, k) => divide(k, x, y).remainder)],
  "&": [bitwise("and")],
  "|": [bitwise("or")],
  xor: [bitwise("xor")],
  "~": [strict([UHUGEINT], UHUGEINT, (k, x: Exact) => Exact.constant(k.b, -1).sub(x).assume(rangeOfType(UHUGEINT)))],
  "<<": [
    binary("a left shift", (x, count, onOverflow, k) => {
      const { power, fits } = powerOfTwo(k, count);
      onOverflow(fits.or(isZero(x)).not());
      return multiply(x, power, onOverflow);
    }),
  ],
  ">>": [
    binary("a right shift", (x, count, _, k) => {
      const { power, fits } = powerOfTwo(k, count);
      return Wide.select(fits, x.divideUnsigned(power).quotient, Wide.constant(k.b, 0n));
    }),
  ],
  abs: [same],
  trunc: [
    same,
    strict([UHUGEINT, INTEGER], UHUGEINT, (k, x: Exact, places: Exact) => {
      const [bits, zeros] = [unsignedBits(x), places.neg()];
      const dropped = bits.divideUnsigned(integerPower(k, 10n, zeros, MAX_DECIMAL_PRECISION).max(1).wide()).remainder;
      return Exact.select(zeros.gt(MAX_DECIMAL_PRECISION), ZERO, fromUnsignedBits(bits.sub(dropped)));
    }),
  ],
  sign: [strict([UHUGEINT], TINYINT, (_, x: Exact) => Exact.of(x.ne(ZERO)))],
};

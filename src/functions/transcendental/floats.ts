import type { FloatElement } from "../../jit/element.ts";
import type { Operand, Value } from "../../jit/value.ts";

/** A number held as a sum, more precisely than one float can. */
export interface Sum<Part = Value> {
  readonly head: Part;
  readonly tail: Part;
}

/** Heads of `halfBits` significant bits have exact products. */
const FORMATS = {
  f32: { bits: "u32", fractionBits: 23, bias: 127, halfBits: 12 },
  f64: { bits: "u64", fractionBits: 52, bias: 1023, halfBits: 26 },
} as const;

export function elementOf(x: Value): FloatElement {
  return x.element as FloatElement;
}

export function formatOf(x: Value): (typeof FORMATS)[FloatElement] {
  return FORMATS[elementOf(x)];
}

export function bitsOf(x: Value): Value {
  return x.reinterpret(formatOf(x).bits);
}

export function fromBits(bits: Value): Value {
  return bits.reinterpret(bits.element === "u32" ? "f32" : "f64");
}

/** Adding this rounds a float to an integer, which is then in the low bits of the sum. */
export function rounderOf(x: Value): number {
  return 1.5 * 2 ** formatOf(x).fractionBits;
}

/** The leading significant bits of `x`: by default, half of them. */
export function leading(x: Value, count: number = formatOf(x).halfBits): Value {
  return fromBits(bitsOf(x).and(-(2 ** (formatOf(x).fractionBits + 1 - count))));
}

/** Divides a constant anew, so that its head has half the bits of `model`. */
export function splitConstant({ head, tail }: Sum<number>, model: Value): Sum<number> {
  const scale = 2 ** (formatOf(model).halfBits - Math.ceil(Math.log2(head)));
  const short = Math.round(head * scale) / scale;
  return { head: short, tail: head - short + tail };
}

/** The rounded sum and its rounding error. `larger` may also be zero. */
export function exactSum(larger: Value, smaller: Value): Sum {
  const head = larger.add(smaller);
  return { head, tail: larger.sub(head).add(smaller) };
}

export function total({ head, tail }: Sum): Value {
  return head.add(tail);
}

/** Flips the sign of `x` where the top bit of `bits` is set. */
export function flipSign(x: Value, bits: Value): Value {
  return fromBits(bitsOf(x).xor(bits.and(1n << BigInt(8 * x.laneBytes - 1))));
}

/** Estrin's scheme, whose steps wait less for each other than Horner's. The lowest power comes first. */
export function polynomial(x: Value, coefficients: readonly Operand[]): Value {
  if (coefficients.length === 1) return x.like(coefficients[0]!);
  const pairs: Operand[] = [];
  for (let i = 0; i < coefficients.length; i += 2) {
    const [low, high] = [coefficients[i]!, coefficients[i + 1]];
    pairs.push(high === undefined ? low : x.mul(high).add(low));
  }
  return polynomial(x.mul(x), pairs);
}

/** `usual`, or what `general` gives if any lane is rare. The two must agree in the other lanes. */
export function unlessRare<const Values extends Value[]>(isRare: Value, usual: Values, general: () => Values): Values {
  const variables = usual.map((value) => isRare.b.variable(value.broadcast(isRare.lanes)));
  isRare.b.if(isRare.any(), () => general().forEach((value, i) => variables[i]!.set(value)));
  return variables.map((variable) => variable.get()) as Values;
}

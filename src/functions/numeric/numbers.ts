import { bytesOf, type FloatElement, narrowestElement } from "../../jit/element.ts";
import { Exact, type ExactOperand, type OnOverflow } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import {
  earliestOf,
  finiteRange,
  rangeContains,
  rangeUnion,
  type SqlType,
  TICKS_PER_DAY,
  typeName,
} from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";

export function floatElement(type: SqlType): FloatElement {
  return type.id === "FLOAT" ? "f32" : "f64";
}

export function scaleOf(type: SqlType): number {
  return type.id === "DECIMAL" ? type.scale : 0;
}

export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

/** Computes on unbounded integers, and hands `reject` the rows whose result is not a finite value of `type`. */
export function fitted(type: SqlType, reject: OnOverflow, compute: (onOverflow: OnOverflow) => Exact): Exact {
  const range = { ...finiteRange(type), ...(type.id in TICKS_PER_DAY && { min: earliestOf(type) }) };
  const result = compute(reject);
  reject(result.within(range).not());
  return result.assume(range);
}

export function overflowIn(k: Kernel, operation: string, type: SqlType): OnOverflow {
  return (overflowed) =>
    k.fail(overflowed, "overflow", `Overflow in ${operation}: the result does not fit ${typeName(type)}.`);
}

/** Fails the query where the result does not fit `type`. The check vanishes when the ranges rule that out. */
export function checked(
  k: Kernel,
  operation: string,
  type: SqlType,
  compute: (onOverflow: OnOverflow) => Exact,
): Exact {
  return fitted(type, overflowIn(k, operation, type), compute);
}

export function failOnZero(k: Kernel, isZero: Value): void {
  k.fail(isZero, "division-by-zero", "Division by zero.");
}

/** Divides by a positive number, and rounds a half away from zero. */
export function divideRounding(x: Exact, divisor: ExactOperand): Exact {
  const by = divisor instanceof Exact ? divisor : Exact.constant(x.b, divisor);
  if (by.constant === 1n) return x;
  const [rest, half] = [x.rem(by), by.add(1).floorDiv(2)];
  // Only a divisor of one leaves the quotient at the edge of 128 bits, and then nothing is added to it.
  return x.div(by).add(Exact.of(rest.ge(half)).sub(Exact.of(rest.le(half.neg()))), () => {});
}

/** Rounds a half away from zero, where Wasm's `nearest` rounds it to even. */
export function roundDouble(x: Value): Value {
  const JUST_UNDER_HALF = 0x3fdf_ffff_ffff_ffffn;
  const sign = x.reinterpret("i64").and(1n << 63n);
  return x.add(sign.or(JUST_UNDER_HALF).reinterpret("f64")).unary("trunc");
}

export function isFiniteFloat(x: Value): Value {
  return x.abs().lt(Infinity);
}

/** A double that has no fraction, as a finite value of `type`. `reject` gets the rows where it is not one. */
export function wholeToExact(whole: Value, type: SqlType, reject: OnOverflow): Exact {
  const range = finiteRange(type);
  // The bound past the range is a power of two or ten. The nearest double to it stands for it, as in DuckDB.
  const limit = Number(range.max + 1n);
  const isTwosComplement = range.min === 0n || range.min < -range.max;
  reject((isTwosComplement ? whole.ge(Number(range.min)) : whole.gt(-limit)).and(whole.lt(limit)).not());
  const element = narrowestElement(range, 4);
  if (element) return Exact.of(whole.to(element), range);
  return Exact.of(Wide.ofWhole(whole.abs()).negatedWhen(whole.lt(0)), range);
}

/** Any index is safe: one outside the table reads its last item. */
export function clampedIndex(index: Exact, count: number): Value {
  return index.to("u32").min(count - 1);
}

/** Puts integers in a constant table, and returns what reads it by a `u32` index. */
export function integerTable(k: Kernel, values: readonly bigint[]): (index: Value) => Exact {
  const range = values.map((value) => ({ min: value, max: value })).reduce(rangeUnion);
  const element = narrowestElement(range);
  const width = element ? bytesOf(element) : 16;
  const bytes = new Uint8Array(values.length * width);
  values.forEach((value, i) => {
    for (let at = 0; at < width; at++) bytes[i * width + at] = Number(BigInt.asUintN(8, value >> BigInt(8 * at)));
  });
  const table = k.data(bytes);
  return (index) => {
    if (element) return Exact.of(table.gather(element, index), range);
    const item = table.at(index, width);
    return Exact.of(new Wide(item.load("u64"), item.load("i64", 8)), range);
  };
}

/** `base ** exponent`, with the exponent held between zero and `largest`. */
export function integerPower(k: Kernel, base: bigint, exponent: Exact, largest: number): Exact {
  const held = rangeContains({ min: 0n, max: BigInt(largest) }, exponent.range)
    ? exponent
    : exponent.max(0).min(largest);
  if (held.constant !== undefined) return Exact.constant(k.b, base ** held.constant);
  const powers = Array.from({ length: Number(held.range.max) + 1 }, (_, n) => base ** BigInt(n));
  return integerTable(k, powers)(clampedIndex(held, powers.length));
}

import { bytesOf, integerElement, narrowestElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import { Wide } from "../../jit/wide.ts";
import { bitsRange, type Range, rangeOfType, rangeUnion, type SqlType, TINYINT } from "../../types/sql-type.ts";
import { INTEGER_TYPES, SIGNED_TYPES } from "../coercion.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, integerPower, overflowIn } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";

/** The largest power of two that 128 signed bits hold. */
const MAX_EXPONENT = 126;

/** The bits that the numbers of a range take, with a sign bit if any is negative. */
function bitsOf({ min, max }: Range): number {
  const length = (x: bigint): number => (x > 0n ? x.toString(2).length : 0);
  return Math.max(length(max), length(~min)) + Number(min < 0n);
}

function onIntegers(emit: (k: Kernel, x: Exact, y: Exact, type: SqlType) => Exact): ScalarDefinition["overloads"] {
  return () => INTEGER_TYPES.map((type) => strict([type, type], type, (k, x: Exact, y: Exact) => emit(k, x, y, type)));
}

function bitwise(method: "and" | "or" | "xor"): ScalarDefinition["overloads"] {
  return onIntegers((_, x, y) => {
    const both = rangeUnion(x.range, y.range);
    const range = bitsRange(bitsOf(both), both.min < 0n);
    const element = narrowestElement(range);
    const halves = (p: Wide, q: Wide): Wide => new Wide(p.low[method](q.low), p.high[method](q.high));
    const result = Exact.of(element ? x.to(element)[method](y.to(element)) : halves(x.wide(), y.wide()), range);
    const masks = method === "and" ? [x.range, y.range].filter(({ min }) => min >= 0n) : [];
    return masks.reduce((masked, { max }) => masked.assume({ min: 0n, max }), result);
  });
}

function shiftLeft(k: Kernel, x: Exact, count: Exact, type: SqlType): Exact {
  k.fail(x.lt(0).or(count.lt(0)), "overflow", "Neither side of << may be negative.");
  const most = Math.min(bitsOf(rangeOfType(type)), MAX_EXPONENT);
  overflowIn(k, "a left shift", type)(count.gt(most).and(x.ne(0)));
  return checked(k, "a left shift", type, (onOverflow) => x.mul(integerPower(k, 2n, count, most), onOverflow));
}

function shiftRight(k: Kernel, x: Exact, count: Exact, type: SqlType): Exact {
  const last = bitsOf(rangeOfType(type)) - 1;
  const power = integerPower(k, 2n, count, Math.min(last, MAX_EXPONENT));
  const floored = (): Exact => x.div(power).sub(Exact.of(x.rem(power).lt(0)), () => {});
  const shifted = power.constant ? x.floorDiv(power.constant) : floored();
  const result = Exact.select(count.gt(MAX_EXPONENT), Exact.of(x.lt(0)).neg(), shifted);
  return Exact.select(count.within({ min: 0n, max: BigInt(last) }), result, 0).assume(rangeOfType(type));
}

function bitCount(x: Exact, type: SqlType): Exact {
  const element = narrowestElement(rangeOfType(type));
  const words = element ? [x.to(integerElement(bytesOf(element), false))] : [x.wide().low, x.wide().high];
  const count = words.map((word) => word.to("u64").unary("popcnt")).reduce((sum, each) => sum.add(each));
  return Exact.of(count, { min: 0n, max: BigInt(bitsOf(rangeOfType(type))) });
}

export const BITS: readonly ScalarDefinition[] = [
  { name: "&", doc: "Bitwise AND.", example: { sql: "12 & 10", result: "8" }, overloads: bitwise("and") },
  { name: "|", doc: "Bitwise OR.", example: { sql: "12 | 10", result: "14" }, overloads: bitwise("or") },
  {
    name: "xor",
    doc: "Bitwise exclusive OR.",
    example: { sql: "xor(12, 10)", result: "6" },
    overloads: bitwise("xor"),
  },
  {
    name: "~",
    doc: "Flips every bit.",
    example: { sql: "~5", result: "-6" },
    overloads: () =>
      INTEGER_TYPES.map((type) =>
        strict([type], type, (k, x: Exact) => {
          const { min, max } = rangeOfType(type);
          return Exact.constant(k.b, min + max).sub(x);
        }),
      ),
  },
  {
    name: "<<",
    doc: "Shifts left. Losing a bit is an error.",
    example: { sql: "1 << 7", result: "128" },
    overloads: onIntegers(shiftLeft),
  },
  {
    name: ">>",
    doc: "Shifts right, keeping the sign. A count outside the type's width gives 0.",
    example: { sql: "-128 >> 3", result: "-16" },
    overloads: onIntegers(shiftRight),
  },
  {
    name: "bit_count",
    doc: "The number of bits that are set.",
    example: { sql: "bit_count(255)", result: "8" },
    overloads: () =>
      SIGNED_TYPES.map((type) =>
        strict([type], TINYINT, (k, x: Exact) => checked(k, "bit_count", TINYINT, () => bitCount(x, type))),
      ),
  },
];

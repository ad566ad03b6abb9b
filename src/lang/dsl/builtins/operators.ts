import { floatRemainder } from "../../../functions/numeric/remainder.ts";
import { bytesOf, isFloatElement } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Definition } from "../definition.ts";
import type { Slice, Stored } from "../slice.ts";
import type { NumberType } from "../types.ts";
import { positionOf } from "./indexes.ts";
import { concatenate } from "./lists.ts";
import { ARITHMETIC, compare, COMPARISONS } from "./operations.ts";

/** The operator that the checker puts on a condition. No program can write it. */
export const TRUTH = "?";

function isTrue(x: Value): Value {
  return isFloatElement(x.element) ? x.abs().gt(0) : x.to("bool");
}

function shift(name: "<<" | ">>"): Omit<Definition, "doc"> {
  const emit = (_: unknown, x: Value, count: Value): Value =>
    x[name === "<<" ? "shl" : "shr"](count.and(8 * bytesOf(x.element) - 1));
  return { name, patterns: ["I, I -> I"], emit };
}

/** The checker promotes their operands first. */
export const OPERATORS: readonly Omit<Definition, "doc">[] = [
  ...ARITHMETIC.map(({ operator, on, compute, commutative, isBitwise }) => ({
    name: operator,
    patterns: [`${on}, ${on} -> ${on}`],
    commutative,
    takesMasks: isBitwise,
    emit: (_: unknown, x: Value, y: Value) => compute(x, y),
  })),
  { name: "%", patterns: ["F, F -> F"], emit: (_, x: Value, y: Value) => floatRemainder(x, y) },
  { name: "+", patterns: ["string, string -> string", "[T], [T] -> [T]"], emit: concatenate },
  shift("<<"),
  shift(">>"),
  ...COMPARISONS.map(({ operator, comparison }) => ({
    name: operator,
    patterns: ["T, T -> u8"],
    isCheap: true,
    commutative: comparison === "eq" || comparison === "ne",
    emit: (_: unknown, x: Stored, y: Stored) => compare(comparison, x, y),
  })),
  { name: "in", patterns: ["T, [T] -> u8"], emit: (_, x: Stored, list: Slice) => positionOf(list, x).ge(0) },
  {
    name: "-",
    patterns: ["i8|u8|i16|u16 -> i32", "N -> N"],
    emit: ({ fn }, x: Value) => x.to(fn.returns as NumberType).neg(),
  },
  { name: "+", patterns: ["N -> N"], emit: (_, x: Value) => x },
  { name: "~", patterns: ["I -> I"], emit: (_, x: Value) => x.not() },
  { name: "not", patterns: ["N -> u8"], takesMasks: true, emit: (_, x: Value) => x.to("bool").not() },
  { name: TRUTH, patterns: ["N -> u8"], takesMasks: true, emit: (_, x: Value) => isTrue(x) },
];

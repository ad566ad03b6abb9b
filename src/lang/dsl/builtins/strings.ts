import { decimalText, MINUS, ZERO } from "../../../functions/casts/number-text.ts";
import { find } from "../../../functions/text/strings.ts";
import { type IntegerElement, isFloatElement, rangeOfElement } from "../../../jit/element.ts";
import { defineRoutine } from "../../../jit/routine.ts";
import type { Value } from "../../../jit/value.ts";
import type { Definition } from "../definition.ts";
import type { Runtime } from "../runtime.ts";
import { commonLength, limitedLength, Slice } from "../slice.ts";
import type { NumberType } from "../types.ts";
import { concatenate } from "./lists.ts";
import { compareStrings } from "./operations.ts";

export function stringOfNumber(runtime: Runtime, x: Value): Slice {
  return Slice.ofBytes(isFloatElement(x.element) ? runtime.floatText(x) : decimalText(runtime, x));
}

/** The leading digits, after any minus. It is 0 if they pass the limit for their sign. */
const readLeadingInteger = defineRoutine(
  "read_leading_integer",
  ["ptr", "i32", "u64", "u64"],
  ["u64"],
  (b, data, length, positiveLimit, negativeLimit) => {
    const isNegative = data.load("u8").eq(MINUS);
    const limit = b.select(isNegative, negativeLimit, positiveLimit);
    const tenth = limit.div(10);
    const total = b.variable(b.constant("u64", 0));
    b.for(isNegative.to("i32"), length, (at, exit) => {
      const digit = data.add(at).load("u8").sub(ZERO).to("u64");
      exit(digit.gt(9));
      const tens = total.get().mul(10);
      b.if(
        total
          .get()
          .gt(tenth)
          .or(digit.gt(limit.sub(tens))),
        () => b.return(b.constant("u64", 0)),
      );
      total.set(tens.add(digit));
    });
    return [b.select(isNegative, total.get().neg(), total.get())];
  },
);

export function integerOfString({ data, length }: Slice, type: NumberType): Value {
  const { min, max } = rangeOfElement(type as IntegerElement);
  return readLeadingInteger(data.b, data, length, max, -min)[0].to(type);
}

export const STRINGS: readonly Definition[] = [
  {
    name: "StringConcat",
    doc: "One string after another, as `+`.",
    patterns: ["string, string -> string †"],
    emit: concatenate,
  },
  {
    name: "StringCmp",
    doc: "Negative, zero or positive, as the first string's bytes sort before, with or after the second's.",
    patterns: ["string, string -> i32"],
    emit: (_, x: Slice, y: Slice) => compareStrings(x, y),
  },
  {
    name: "StringLen",
    doc: "The length in bytes.",
    patterns: ["string -> u32"],
    isCheap: true,
    emit: (_, text: Slice) => text.length.to("u32"),
  },
  {
    name: "StringContains",
    doc: "Whether the second string occurs in the first.",
    patterns: ["string, string -> u8"],
    emit: (_, text: Slice, needle: Slice) => find(text, needle).ge(0),
  },
  {
    name: "CrossJoin",
    doc: "`a[i] + separator + b[j]` for all pairs, with j varying fastest.",
    patterns: ["[string], [string], string -> [string] †"],
    emit(site, left: Slice, right: Slice, separator: Slice) {
      const length = limitedLength(site, left.length.mulWide(right.length));
      return Slice.allocate(site.runtime, "string", length).fill((i) =>
        concatenate(site, left.get(i.div(right.length)) as Slice, separator, right.get(i.rem(right.length)) as Slice),
      );
    },
  },
  {
    name: "ZipConcat",
    doc: "`a[i] + separator + b[i]` for each i. Fails on unequal lengths.",
    patterns: ["[string], [string], string -> [string] †"],
    emit: (site, left: Slice, right: Slice, separator: Slice) =>
      Slice.allocate(site.runtime, "string", commonLength(site, left.length, right.length)).fill((i) =>
        concatenate(site, left.get(i) as Slice, separator, right.get(i) as Slice),
      ),
  },
];

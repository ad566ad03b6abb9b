import { roundDouble } from "../../../functions/numeric/numbers.ts";
import { cos, exp, log, log10, log2, pow, sin, tan } from "../../../functions/transcendental/index.ts";
import { isFloatElement } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Definition } from "../definition.ts";
import type { Site } from "../runtime.ts";
import { Slice, type Stored } from "../slice.ts";
import { asSlice, type List } from "../stream.ts";
import { NUMBERS, type NumberType } from "../types.ts";
import { mapItems } from "./map.ts";
import { larger, smaller } from "./operations.ts";
import { integerOfString, stringOfNumber } from "./strings.ts";

/** Serves a scalar function, and in these two tables also the list function of the same name. */
export interface FloatFunction {
  readonly name: string;
  readonly doc: string;
  readonly compute: (x: Value) => Value;
}

export const EXPONENTIALS: readonly FloatFunction[] = [
  { name: "exp", doc: "e to a power.", compute: exp },
  { name: "log", doc: "The natural logarithm.", compute: log },
  { name: "log2", doc: "The logarithm to base 2.", compute: log2 },
  { name: "log10", doc: "The logarithm to base 10.", compute: log10 },
];

export const ROUNDINGS: readonly FloatFunction[] = [
  { name: "ceil", doc: "Rounds up.", compute: (x) => x.unary("ceil") },
  { name: "floor", doc: "Rounds down.", compute: (x) => x.unary("floor") },
  { name: "round", doc: "Rounds a half away from zero.", compute: (x) => roundDouble(x.to("f64")).to(x.element) },
];

const OTHERS: readonly FloatFunction[] = [
  { name: "trunc", doc: "Rounds toward zero.", compute: (x) => x.unary("trunc") },
  { name: "frac", doc: "`x - trunc(x)`.", compute: (x) => x.sub(x.unary("trunc")) },
  { name: "sqrt", doc: "The square root.", compute: (x) => x.unary("sqrt") },
  { name: "sin", doc: "The sine of an angle in radians.", compute: sin },
  { name: "cos", doc: "The cosine.", compute: cos },
  { name: "tan", doc: "The tangent.", compute: tan },
];

function inResultType({ fn }: Site, x: Value): Value {
  return x.to(fn.returns as NumberType);
}

function ofFloat({ name, doc, compute }: FloatFunction, ...patterns: string[]): Definition {
  return { name, doc, patterns: ["F -> F", ...patterns], emit: (site, x: Value) => compute(inResultType(site, x)) };
}

export const MATHS: readonly Definition[] = [
  ...EXPONENTIALS.map((entry) => ofFloat(entry, "i32|u32|i64|u64 -> f64")),
  ...[...ROUNDINGS, ...OTHERS].map((entry) => ofFloat(entry)),
  {
    name: "pow",
    doc: "The first number to the power of the second.",
    patterns: ["F, F -> F", "F, i32 -> F", "i32|i64, i32 -> f64"],
    emit: (site, x: Value, y: Value) =>
      isFloatElement(y.element) ? pow(x, y) : inResultType(site, pow(x.to("f64"), y.to("f64"))),
  },
  {
    name: "abs",
    doc: "The absolute value.",
    patterns: ["i8|i16|i32 -> i32", "i64 -> i64", "F -> F"],
    emit: (site, x: Value) => inResultType(site, x).abs(),
  },
  { name: "min", doc: "`if(a > b, b, a)`.", patterns: ["N, N -> N"], emit: (_, x: Value, y: Value) => smaller(x, y) },
  { name: "max", doc: "`if(a > b, a, b)`.", patterns: ["N, N -> N"], emit: (_, x: Value, y: Value) => larger(x, y) },
];

export function castName(type: NumberType): string {
  return `Cast${type.toUpperCase()}`;
}

function castsTo(type: NumberType): Definition[] {
  const from = isFloatElement(type) ? "N" : "T";
  const cast = (x: Stored): Value => (x instanceof Slice ? integerOfString(x, type) : x.to(type));
  const ofStrings = from === "T" ? " A string gives its leading digits, or 0 if they do not fit." : "";
  return [
    {
      name: castName(type),
      doc: `Converts to ${type}.${ofStrings}`,
      patterns: [`${from} -> ${type}`],
      emit: (_, x: Stored) => cast(x),
    },
    {
      name: `${castName(type)}List`,
      doc: `\`${castName(type)}\` of each item of a list of another type.`,
      patterns: [`[${from}] -> [${type}] †`],
      except: ([param], returns) => param === returns,
      fusion: "map",
      emit(site, list: List) {
        if (site.fn.params[0] !== "stringlist") return mapItems(site, [list], cast);
        const strings = asSlice(site.runtime, list);
        return Slice.allocate(site.runtime, type, strings.length).fill((i) => cast(strings.get(i)));
      },
    },
  ];
}

export const CASTS: readonly Definition[] = [
  ...NUMBERS.flatMap(castsTo),
  {
    name: "CastString",
    doc: "A number in decimal. A float has the fewest digits that read back the same: `3`, `0.001`, `1e-04`.",
    patterns: ["N -> string †"],
    emit: ({ runtime }, x: Value) => stringOfNumber(runtime, x),
  },
  {
    name: "CastStringList",
    doc: "`CastString` of each item.",
    patterns: ["[N] -> [string] †"],
    emit: ({ runtime }, list: Slice) =>
      Slice.allocate(runtime, "string", list.length).fill((i) => stringOfNumber(runtime, list.number(i))),
  },
];

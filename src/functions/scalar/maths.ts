import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { BOOLEAN, DATE, DOUBLE, TIMESTAMP, TIMESTAMPTZ, TINYINT } from "../../types/sql-type.ts";
import { isInfinite } from "../time/calendar.ts";
import { INTEGER_TYPES } from "../coercion.ts";
import type { ScalarDefinition, ScalarOverload } from "../definition.ts";
import { isFiniteFloat } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atan2,
  atanh,
  cbrt,
  cos,
  cosh,
  exp,
  log,
  log2,
  log10,
  pow,
  sin,
  sinh,
  tan,
  tanh,
} from "../transcendental/index.ts";
import { FLOAT_TYPES, onAnyNumber } from "./arithmetic.ts";

/** `example` holds the arguments, then the result to four places. */
type Example = readonly [string, string];

function approximate(name: string, doc: string, [args, result]: Example, overload: ScalarOverload): ScalarDefinition {
  return { name, doc, example: { sql: `round(${name}(${args}), 4)`, result }, overloads: () => [overload] };
}

function inline(name: string, doc: string, example: Example, compute: (x: Value) => Value): ScalarDefinition {
  return approximate(name, doc, example, ofDouble(compute));
}

function ofDouble(compute: (x: Value) => Value): ScalarOverload {
  return strict([DOUBLE], DOUBLE, (_, x: Value) => compute(x));
}

function ofTwoDoubles(compute: (x: Value, y: Value) => Value): ScalarOverload {
  return strict([DOUBLE, DOUBLE], DOUBLE, (_, x: Value, y: Value) => compute(x, y));
}

function floatTest(test: (x: Value) => Value): ScalarOverload[] {
  return FLOAT_TYPES.map((type) => strict([type], BOOLEAN, (_, x: Value) => test(x)));
}

function momentTest(test: (infinite: Value) => Value): ScalarOverload[] {
  return [DATE, TIMESTAMP, TIMESTAMPTZ].map((type) =>
    strict([type], BOOLEAN, (_, x: Exact) => test(isInfinite(x, type))),
  );
}

function onFloatPairs(compute: (x: Value, y: Value) => Value): ScalarDefinition["overloads"] {
  return () => FLOAT_TYPES.map((type) => strict([type, type], type, (_, x: Value, y: Value) => compute(x, y)));
}

function bitsOf(x: Value): Value {
  return x.reinterpret(x.element === "f32" ? "i32" : "i64");
}

/** The bits of floats of one sign count up with their size. */
function nextAfter(x: Value, toward: Value): Value {
  const { b } = x;
  const [bits, isRising] = [bitsOf(x), toward.gt(x)];
  const least = bits.like(1).reinterpret(x.element);
  const stepped = b.select(isRising.xor(x.lt(0)), bits.add(1), bits.sub(1)).reinterpret(x.element);
  const next = b.select(x.eq(0), b.select(isRising, least, least.neg()), stepped);
  return b.select(isRising.or(toward.lt(x)), next, b.select(x.eq(toward), toward, NaN));
}

function even(x: Value): Value {
  const size = x.abs().unary("ceil").div(2).unary("ceil").mul(2);
  return x.b.select(bitsOf(x).lt(0), size.neg(), size);
}

export const MATHS: readonly ScalarDefinition[] = [
  {
    name: "abs",
    doc: "The absolute value.",
    example: { sql: "abs(-1.50)", result: "1.50" },
    overloads: (args) =>
      onAnyNumber(
        args,
        "abs",
        (x, onOverflow) => x.abs(onOverflow),
        (x) => x.abs(),
      ),
  },
  {
    name: "sign",
    doc: "-1, 0 or 1, as a number is negative, zero or positive.",
    example: { sql: "sign(-42)", result: "-1" },
    overloads: ([arg]) =>
      (arg?.type.id === "DECIMAL" ? [arg.type] : [...INTEGER_TYPES, ...FLOAT_TYPES]).map((type) =>
        strict([type], TINYINT, (_, x: Exact | Value) => Exact.of(x.gt(0)).sub(Exact.of(x.lt(0)))),
      ),
  },
  {
    name: "sqrt",
    doc: "The square root.",
    example: { sql: "sqrt(2.25)", result: "1.5" },
    overloads: () => [ofDouble((x) => x.unary("sqrt"))],
  },
  inline("cbrt", "The cube root.", ["27", "3.0"], cbrt),
  {
    name: "pow",
    aliases: ["power", "**"],
    doc: "The first number to the power of the second.",
    example: { sql: "2 ** 10", result: "1024.0" },
    overloads: () => [ofTwoDoubles(pow)],
  },
  inline("exp", "e to a power.", ["1", "2.7183"], exp),
  inline("ln", "The natural logarithm.", ["10", "2.3026"], log),
  inline("log2", "The logarithm to base 2.", ["8", "3.0"], log2),
  inline("log10", "The logarithm to base 10.", ["1000", "3.0"], log10),
  {
    name: "log",
    doc: "The logarithm to base 10, or of the second number to the first as its base.",
    example: { sql: "log(10, 100)", result: "2.0" },
    overloads: () => [ofDouble(log10), ofTwoDoubles((base, x) => log10(x).div(log10(base)))],
  },
  inline("sin", "The sine of an angle in radians.", ["1", "0.8415"], sin),
  inline("cos", "The cosine.", ["1", "0.5403"], cos),
  inline("tan", "The tangent.", ["1", "1.5574"], tan),
  inline("cot", "The cotangent.", ["1", "0.6421"], (x) => x.like(1).div(tan(x))),
  inline("asin", "The inverse sine.", ["1", "1.5708"], asin),
  inline("acos", "The inverse cosine.", ["-1", "3.1416"], acos),
  inline("atan", "The inverse tangent.", ["1", "0.7854"], atan),
  approximate("atan2", "The angle of a point, given as y and then x.", ["1, -1", "2.3562"], ofTwoDoubles(atan2)),
  inline("sinh", "The hyperbolic sine.", ["1", "1.1752"], sinh),
  inline("cosh", "The hyperbolic cosine.", ["1", "1.5431"], cosh),
  inline("tanh", "The hyperbolic tangent.", ["1", "0.7616"], tanh),
  inline("asinh", "The inverse hyperbolic sine.", ["1", "0.8814"], asinh),
  inline("acosh", "The inverse hyperbolic cosine.", ["2", "1.317"], acosh),
  inline("atanh", "The inverse hyperbolic tangent.", ["0.5", "0.5493"], atanh),
  {
    name: "pi",
    doc: "The number π.",
    example: { sql: "pi()", result: "3.141592653589793" },
    overloads: () => [strict([], DOUBLE, ({ b }) => b.constant("f64", Math.PI))],
  },
  {
    name: "degrees",
    doc: "Radians as degrees.",
    example: { sql: "degrees(pi())", result: "180.0" },
    overloads: () => [ofDouble((x) => x.mul(180 / Math.PI))],
  },
  {
    name: "radians",
    doc: "Degrees as radians.",
    example: { sql: "radians(90)", result: "1.5707963267948966" },
    overloads: () => [ofDouble((x) => x.mul(Math.PI / 180))],
  },
  inline("even", "The nearest even integer that is as far from zero.", ["2.1", "4.0"], even),
  {
    name: "fdiv",
    doc: "A quotient, rounded down.",
    example: { sql: "fdiv(-7, 2)", result: "-4.0" },
    overloads: onFloatPairs((x, y) => x.div(y).unary("floor")),
  },
  {
    name: "fmod",
    doc: "The remainder of `fdiv`, which has the divisor's sign.",
    example: { sql: "fmod(-7, 2)", result: "1.0" },
    overloads: onFloatPairs((x, y) => x.sub(y.mul(x.div(y).unary("floor")))),
  },
  {
    name: "nextafter",
    doc: "The float next to the first, in the direction of the second.",
    example: { sql: "nextafter(1, 2)", result: "1.0000000000000002" },
    overloads: onFloatPairs(nextAfter),
  },
  {
    name: "signbit",
    doc: "Whether a float's sign is set, as that of -0.0 is.",
    example: { sql: "signbit(-1)", result: "true" },
    overloads: () => floatTest((x) => bitsOf(x).lt(0)),
  },
  {
    name: "isnan",
    doc: "Whether a number is NaN.",
    example: { sql: "isnan(0 / 0)", result: "true" },
    overloads: () => floatTest((x) => x.ne(x)),
  },
  {
    name: "isinf",
    doc: "Whether a number, date or timestamp is infinite.",
    example: { sql: "isinf(1 / 0)", result: "true" },
    overloads: () => [...floatTest((x) => x.abs().eq(Infinity)), ...momentTest((infinite) => infinite)],
  },
  {
    name: "isfinite",
    doc: "Whether a number, date or timestamp is neither infinite nor NaN.",
    example: { sql: "isfinite(DATE 'infinity')", result: "false" },
    overloads: () => [...floatTest(isFiniteFloat), ...momentTest((infinite) => infinite.not())],
  },
];

import type { Exact, OnOverflow } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { QueryError } from "../../types/diagnostic.ts";
import {
  decimal,
  type DecimalType,
  DOUBLE,
  FLOAT,
  MAX_DECIMAL_PRECISION,
  rangeOfType,
  type SqlType,
} from "../../types/sql-type.ts";
import { decimalToDouble } from "../numeric/decimal-to-double.ts";
import { asDecimal, cappedDecimal, digitsOfBoth, INTEGER_TYPES, SIGNED_TYPES } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, failOnZero, scaleOf } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { floatRemainder } from "../numeric/remainder.ts";
import { TEMPORAL_OPERATORS } from "./date-arithmetic.ts";

export const FLOAT_TYPES = [FLOAT, DOUBLE];

/** A product of decimals that fit 64 bits stays within this precision, as in DuckDB. */
const INT64_PRECISION = 18;

type Compute = (x: Exact, y: Exact, onOverflow: OnOverflow, k: Kernel) => Exact;

/** Makes the overload for a result type, which the parameters have too unless they are given. */
function exactOperator(operation: string, compute: Compute): (type: SqlType, params?: SqlType[]) => ScalarOverload {
  return (type, params = [type, type]) =>
    strict(params, type, (k, x: Exact, y: Exact) =>
      checked(k, operation, type, (onOverflow) => compute(x, y, onOverflow, k)),
    );
}

function floatOperator(compute: (x: Value, y: Value, k: Kernel) => Value): ScalarOverload[] {
  return FLOAT_TYPES.map((type) => strict([type, type], type, (k, x: Value, y: Value) => compute(x, y, k)));
}

/** The overload for two exact numbers, if one of them is a decimal. */
function onDecimals(
  args: readonly Argument[],
  overload: (x: DecimalType, y: DecimalType, own: SqlType[]) => ScalarOverload,
): ScalarOverload[] {
  if (args.length !== 2 || !args.some(({ type }) => type.id === "DECIMAL")) return [];
  const own = args.map(({ type }) => (type.id === "UHUGEINT" ? asDecimal(type)! : type));
  const [x, y] = own.map(asDecimal);
  return x && y ? [overload(x, y, own)] : [];
}

/** The overloads of a function from any number to one of the same type. */
export function onAnyNumber(
  [arg]: readonly Argument[],
  operation: string,
  exact: (x: Exact, onOverflow: OnOverflow) => Exact,
  float: (x: Value) => Value,
): ScalarOverload[] {
  const exactTypes = arg?.type.id === "DECIMAL" ? [arg.type] : INTEGER_TYPES;
  return [
    ...exactTypes.map((type) =>
      strict([type], type, (k, x: Exact) => checked(k, operation, type, (onOverflow) => exact(x, onOverflow))),
    ),
    ...FLOAT_TYPES.map((type) => strict([type], type, (_, x: Value) => float(x))),
  ];
}

function additive(symbol: "+" | "-", operation: string, method: "add" | "sub"): ScalarDefinition["overloads"] {
  const exact = exactOperator(operation, (x, y, onOverflow) => x[method](y, onOverflow));
  const fixed = [
    ...INTEGER_TYPES.map((type) => exact(type)),
    ...floatOperator((x, y) => x[method](y)),
    ...TEMPORAL_OPERATORS[symbol],
  ];
  const negates = symbol === "-";
  const unary = (args: readonly Argument[]): ScalarOverload[] =>
    onAnyNumber(
      args,
      "negation",
      (x, onOverflow) => (negates ? x.neg(onOverflow) : x),
      (x) => (negates ? x.neg() : x),
    );
  const binary = (args: readonly Argument[]): ScalarOverload[] =>
    onDecimals(args, (x, y) => {
      const { whole, scale } = digitsOfBoth(x, y);
      return exact(cappedDecimal(whole + scale + 1, scale));
    });
  return (args) => {
    if (args.length !== 1) return [...fixed, ...binary(args)];
    const wider = negates ? typeForNegation(args[0]!) : undefined;
    return wider ? unary(args).filter(({ returns }) => returns === wider) : [...fixed, ...unary(args)];
  };
}

/** The negation of a constant that is the least of its type takes the next wider type. */
function typeForNegation({ type, constant }: Argument): SqlType | undefined {
  const position = SIGNED_TYPES.findIndex(({ id }) => id === type.id);
  return position >= 0 && constant === rangeOfType(type).min ? SIGNED_TYPES[position + 1] : undefined;
}

const product = exactOperator("multiplication", (x, y, onOverflow) => x.mul(y, onOverflow));
const PRODUCTS = [
  ...INTEGER_TYPES.map((type) => product(type)),
  ...floatOperator((x, y) => x.mul(y)),
  ...TEMPORAL_OPERATORS["*"],
];

function decimalProduct(x: DecimalType, y: DecimalType, own: SqlType[]): ScalarOverload {
  const [precision, scale] = [x.precision + y.precision, x.scale + y.scale];
  if (scale > MAX_DECIMAL_PRECISION) {
    throw new QueryError({
      code: "overflow",
      message: `This product needs ${scale} digits after the point, and a DECIMAL has at most ${MAX_DECIMAL_PRECISION}.`,
      hint: "Cast a factor to DOUBLE, or to a DECIMAL with a smaller scale.",
    });
  }
  const staysNarrow = Math.max(x.precision, y.precision) <= INT64_PRECISION && scale < INT64_PRECISION;
  return product(cappedDecimal(staysNarrow ? Math.min(precision, INT64_PRECISION) : precision, scale), own);
}

const quotient = exactOperator("division", (x, y, onOverflow, k) => {
  failOnZero(k, y.eq(0));
  return x.div(y, onOverflow);
});

const remainder = exactOperator("division", (x, y, _, k) => {
  failOnZero(k, y.eq(0));
  return x.rem(y);
});

/** It is a DOUBLE if no DECIMAL holds both sides. */
function decimalRemainder(x: DecimalType, y: DecimalType, own: SqlType[]): ScalarOverload {
  const { whole, scale } = digitsOfBoth(x, y);
  if (whole + scale <= MAX_DECIMAL_PRECISION) {
    const result = decimal(whole + scale, scale);
    const params = own.map((type) => (scaleOf(type) === scale ? type : result));
    return remainder(result, params);
  }
  return strict(own, DOUBLE, (k, dividend: Exact, divisor: Exact) => {
    failOnZero(k, divisor.eq(0));
    return floatRemainder(decimalToDouble(dividend, x.scale), decimalToDouble(divisor, y.scale));
  });
}

export const ARITHMETIC: readonly ScalarDefinition[] = [
  {
    name: "+",
    aliases: ["add", "date_add"],
    doc: "Adds numbers, days to a date, a time to a date, or an interval to a date, time, timestamp or interval.",
    example: { sql: "DATE '2024-01-31' + INTERVAL 1 MONTH", result: "2024-02-29 00:00:00" },
    overloads: additive("+", "addition", "add"),
  },
  {
    name: "-",
    aliases: ["subtract"],
    doc: "Subtracts or negates. Two dates give a number of days, and two timestamps an interval.",
    example: { sql: "1 - 0.25", result: "0.75" },
    overloads: additive("-", "subtraction", "sub"),
  },
  {
    name: "*",
    aliases: ["multiply"],
    doc: "Multiplies numbers, or an interval by a number. The scales of decimals add up.",
    example: { sql: "1.5 * 1.5", result: "2.25" },
    overloads: (args) => [...PRODUCTS, ...onDecimals(args, decimalProduct)],
  },
  {
    name: "/",
    doc: "Divides in floating point, where a zero divisor gives an infinity or NaN. Also divides an interval.",
    example: { sql: "7 / 2", result: "3.5" },
    overloads: () => [...floatOperator((x, y) => x.div(y)), ...TEMPORAL_OPERATORS["/"]],
  },
  {
    name: "//",
    aliases: ["divide"],
    doc: "Divides, rounding toward zero if both sides are integers. A zero divisor is an error.",
    example: { sql: "-7 // 2", result: "-3" },
    overloads: () => [
      ...INTEGER_TYPES.map((type) => quotient(type)),
      ...floatOperator((x, y, k) => {
        failOnZero(k, y.eq(0));
        return x.div(y);
      }),
    ],
  },
  {
    name: "%",
    aliases: ["mod"],
    doc: "The remainder of a division, with the sign of the dividend.",
    example: { sql: "-7 % 3", result: "-1" },
    overloads: (args) => [
      ...INTEGER_TYPES.map((type) => remainder(type)),
      ...FLOAT_TYPES.map((type) => strict([type, type], type, (_, x: Value, y: Value) => floatRemainder(x, y))),
      ...onDecimals(args, decimalRemainder),
    ],
  },
];

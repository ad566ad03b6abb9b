import { Exact, type OnOverflow } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { invalidInput, QueryError } from "../../types/diagnostic.ts";
import {
  type DecimalType,
  INTEGER,
  MAX_DECIMAL_PRECISION,
  NULL,
  rangeOfType,
  type SqlType,
} from "../../types/sql-type.ts";
import { asDecimal, cappedDecimal, INTEGER_TYPES, SIGNED_TYPES } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import {
  checked,
  clampedIndex,
  divideRounding,
  failOnZero,
  integerPower,
  isFiniteFloat,
  powerOfTen,
  roundDouble,
} from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { FLOAT_TYPES } from "./arithmetic.ts";

interface Mode {
  readonly name: string;
  /** The divisor is a power of ten. */
  readonly divide: (x: Exact, divisor: Exact) => Exact;
  readonly ofDouble: (x: Value) => Value;
}

function divideToEven(x: Exact, divisor: Exact, onOverflow?: OnOverflow): Exact {
  const [quotient, rest] = [x.div(divisor, onOverflow), x.rem(divisor).abs(onOverflow)];
  const lacking = divisor.abs(onOverflow).sub(rest, () => {});
  const goesOn = rest.gt(lacking).or(rest.eq(lacking).and(quotient.to("u32").and(1).eq(1)));
  // Only a divisor of one leaves the quotient at the edge of 128 bits, and then nothing is added to it.
  return quotient.add(Exact.select(goesOn, Exact.select(x.lt(0).xor(divisor.lt(0)), -1, 1), 0), () => {});
}

const ROUND: Mode = { name: "round", divide: divideRounding, ofDouble: roundDouble };
const ROUND_EVEN: Mode = {
  name: "round_even",
  divide: (x, by) => divideToEven(x, by, () => {}),
  ofDouble: (x) => x.unary("nearest"),
};
const TRUNC: Mode = { name: "trunc", divide: (x, by) => x.div(by), ofDouble: (x) => x.unary("trunc") };
const FLOOR: Mode = { name: "floor", divide: (x, by) => x.floorDiv(by.constant!), ofDouble: (x) => x.unary("floor") };
const CEIL: Mode = {
  name: "ceil",
  divide: (x, by) => x.neg().floorDiv(by.constant!).neg(),
  ofDouble: (x) => x.unary("ceil"),
};

/** Up to the first that is infinite. */
const DOUBLE_POWERS = Float64Array.from({ length: 310 }, (_, n) => Number(`1e${n}`));

function doublePower(k: Kernel, exponent: Exact): Value {
  if (exponent.constant !== undefined) return k.b.constant("f64", DOUBLE_POWERS[Number(exponent.constant)] ?? Infinity);
  return k.data(new Uint8Array(DOUBLE_POWERS.buffer)).gather("f64", clampedIndex(exponent, DOUBLE_POWERS.length));
}

function floatToPlaces(k: Kernel, mode: Mode, x: Value, places: Exact): Value {
  const [double, power, isLeft] = [x.to("f64"), doublePower(k, places.abs()), places.lt(0)];
  const result = k.b.select(
    isLeft,
    mode.ofDouble(double.div(power)).mul(power),
    mode.ofDouble(double.mul(power)).div(power),
  );
  const ifNotFinite = mode !== TRUNC ? k.b.select(isLeft.and(isFiniteFloat(double)), 0, double) : double;
  return k.b.select(isFiniteFloat(result), result, ifNotFinite).to(x.element);
}

/** Drops the last `dropped` digits of a value of `type`, and then appends `zeros` zeros. */
function dropDigits(
  k: Kernel,
  mode: Mode,
  x: Exact,
  type: SqlType,
  [dropped, zeros]: Exact[],
  onOverflow: OnOverflow,
): Exact {
  const most = Math.min(String(rangeOfType(type).max).length, MAX_DECIMAL_PRECISION);
  const kept = Exact.select(dropped!.gt(most), 0, mode.divide(x, integerPower(k, 10n, dropped!, most)));
  return kept.mul(integerPower(k, 10n, zeros!, most), onOverflow);
}

function onDecimal(mode: Mode, type: DecimalType, places: number, params: readonly SqlType[]): ScalarOverload {
  const carries = mode !== TRUNC && places < 0 && -places <= type.precision && type.scale === 0;
  const returns = cappedDecimal(type.precision + Number(carries), Math.max(0, Math.min(places, type.scale)));
  return strict(params, returns, (k, x: Exact) => {
    const digits = [type.scale - places, -places].map((count) => Exact.constant(k.b, Math.max(0, count)));
    return checked(k, mode.name, returns, (onOverflow) => dropDigits(k, mode, x, type, digits, onOverflow));
  });
}

function toWhole(mode: Mode, integerTypes: readonly SqlType[], [arg]: readonly Argument[]): ScalarOverload[] {
  return [
    ...integerTypes.map((type) => strict([type], type, (_, x) => x)),
    ...FLOAT_TYPES.map((type) => strict([type], type, (_, x: Value) => mode.ofDouble(x.to("f64")).to(x.element))),
    ...(arg?.type.id === "DECIMAL" ? [onDecimal(mode, arg.type, 0, [arg.type])] : []),
  ];
}

function toPlaces(mode: Mode, integerTypes: readonly SqlType[], args: readonly Argument[]): ScalarOverload[] {
  if (args.length !== 2) return toWhole(mode, integerTypes, args);
  const [{ type: own }, { type: placesType, constant }] = args as [Argument, Argument];
  if (own.id === "DECIMAL") {
    if (placesType.id === "NULL") return [strict([own, NULL], NULL, (_, __, nothing) => nothing)];
    const message = `${mode.name} of a DECIMAL needs a constant number of places, as that decides the result's type.`;
    if (constant === undefined) throw new QueryError({ code: "invalid-query", message, hint: "Cast it to DOUBLE." });
    return [onDecimal(mode, own, Math.round(Number(constant)) || 0, [own, INTEGER])];
  }
  return [
    ...integerTypes.map((type) =>
      strict([type, INTEGER], type, (k, x: Exact, places: Exact) => {
        const zeros = places.neg().max(0);
        return checked(k, mode.name, type, (onOverflow) => dropDigits(k, mode, x, type, [zeros, zeros], onOverflow));
      }),
    ),
    ...FLOAT_TYPES.map((type) =>
      strict([type, INTEGER], type, (k, x: Value, places: Exact) => floatToPlaces(k, mode, x, places)),
    ),
  ];
}

/** The rule for the result's type is SQL Server's. */
function decimalDivision(args: readonly Argument[]): ScalarOverload[] {
  const [x, y] = args.map(({ type }) => asDecimal(type));
  if (!x || !y) return [];
  const asked = args[2]?.constant;
  const scale = args[2] ? Number(asked ?? NaN) : Math.max(6, x.scale + y.precision + 1);
  const precision = Math.max(1, x.precision - x.scale + y.scale + scale);
  if (!(scale >= 0 && precision <= MAX_DECIMAL_PRECISION)) {
    throw invalidInput(
      `decimal_division needs a constant scale that leaves its result at most ${MAX_DECIMAL_PRECISION} digits.`,
    );
  }
  const [returns, shift] = [cappedDecimal(precision, scale), scale + y.scale - x.scale];
  const emit = (k: Kernel, dividend: Exact, divisor: Exact): Exact => {
    failOnZero(k, divisor.eq(0));
    return checked(k, "decimal_division", returns, (onOverflow) => {
      const scaled = (value: Exact, digits: number): Exact => value.mul(powerOfTen(Math.max(0, digits)), onOverflow);
      return divideToEven(scaled(dividend, shift), scaled(divisor, -shift), onOverflow);
    });
  };
  return [strict(args[2] ? [x, y, INTEGER] : [x, y], returns, emit)];
}

export const ROUNDING: readonly ScalarDefinition[] = [
  {
    name: "round",
    doc: "Rounds to a number of places, which may be left out or negative. A half goes away from zero.",
    example: { sql: "round(2.345, 2)", result: "2.35" },
    overloads: (args) => toPlaces(ROUND, SIGNED_TYPES, args),
  },
  {
    name: "round_even",
    aliases: ["roundbankers"],
    doc: "Rounds to a number of places. A half goes to the even neighbour.",
    example: { sql: "round_even(2.345, 2)", result: "2.34" },
    overloads: (args) => (args.length === 2 ? toPlaces(ROUND_EVEN, SIGNED_TYPES, args) : []),
  },
  {
    name: "decimal_division",
    doc: "Divides two DECIMALs exactly, to an optional number of places. A half goes to the even neighbour.",
    example: { sql: "decimal_division(2.0, 3.0)", result: "0.666667" },
    overloads: decimalDivision,
  },
  {
    name: "trunc",
    doc: "Rounds toward zero, to a number of places that may be left out or negative.",
    example: { sql: "trunc(-2.7)", result: "-2" },
    overloads: (args) => toPlaces(TRUNC, INTEGER_TYPES, args),
  },
  {
    name: "floor",
    doc: "Rounds down.",
    example: { sql: "floor(-2.1)", result: "-3" },
    overloads: (args) => toWhole(FLOOR, [], args),
  },
  {
    name: "ceil",
    aliases: ["ceiling"],
    doc: "Rounds up.",
    example: { sql: "ceil(2.1)", result: "3" },
    overloads: (args) => toWhole(CEIL, [], args),
  },
];

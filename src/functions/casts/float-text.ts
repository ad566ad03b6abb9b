import type { Builder } from "../../jit/builder.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { MINUS, writeNumber } from "./number-text.ts";
import { code } from "../text/bytes.ts";

// Between binary and decimal floating point. Both ways multiply by the leading 128 bits of a power of ten.

const MAX_POWER = 324;
/** A double holds so many powers of ten. */
const EXACT_POWERS = 23;
const DOUBLE = { fractionBits: 52, bias: 1075 };
const SINGLE = { fractionBits: 23, bias: 150 };
/** In units of 2^-22. */
const [LOG10_OF_TWO, LOG10_OF_FOUR_THIRDS] = [1_262_611, 524_031];
/** Room for a sign, the digits and a point, and then for an exponent. */
const [MANTISSA_BYTES, EXPONENT_BYTES] = [25, 5];
export const FLOAT_TEXT_BYTES = MANTISSA_BYTES + EXPONENT_BYTES;

/** Zeros are taken off the end of the digits in these runs, all of which a zero has. */
const ZERO_RUNS = [8, 8, 4, 2, 1];
const MAX_ZEROS = ZERO_RUNS.reduce((sum, each) => sum + each);

/** `floor(log2(10 ** power))`. */
function binaryExponent(power: Value): Value {
  return power.mul(1_741_647).shr(19);
}

let powers: Uint8Array | undefined;

/** The address of the entry for 10^0. Each entry is rounded up. After the last come the exact powers, as doubles. */
export function powerTable(k: Kernel): Value {
  if (!powers) {
    const words = new BigUint64Array(EXACT_POWERS + 2 * (2 * MAX_POWER + 1));
    const exact = Array.from({ length: EXACT_POWERS }, (_, power) => Number(`1e${power}`));
    new Float64Array(words.buffer).set(exact, words.length - EXACT_POWERS);
    for (let power = -MAX_POWER; power <= MAX_POWER; power++) {
      const shift = BigInt(127 - Math.floor(power * Math.log2(10)));
      const side = (sign: bigint): bigint =>
        (BigInt(power) * sign > 0n ? 10n ** (BigInt(power) * sign) : 1n) << (shift * sign > 0n ? shift * sign : 0n);
      const leading = (side(1n) + side(-1n) - 1n) / side(-1n);
      words.set([leading, leading >> 64n], 2 * (power + MAX_POWER));
    }
    powers = new Uint8Array(words.buffer);
  }
  return k.data(powers).add(16 * MAX_POWER);
}

/** The upper 128 of the product's 192 bits. */
function timesPower(table: Value, power: Value, factor: Value): Wide {
  const [low, high] = [0, 8].map((at) => Wide.of(table.add(power.shl(4)).load("u64", at)).mul(Wide.of(factor)));
  return high!.add(Wide.of(low!.high.to("u64")));
}

interface Shortest {
  readonly digits: Value;
  /** Of ten. */
  readonly power: Value;
  /** The digits are at an end of the rounding interval, or others as short are as near. */
  readonly isTied: Value;
}

/**
 * The fewest digits that read back as a float, by Giulietti's Schubfach method: the number and the two ends of its
 * rounding interval are scaled so that at most one multiple of ten lies within.
 */
function shortestDigits(table: Value, value: Value): Shortest {
  const { b } = table;
  const isSingle = value.element === "f32";
  const { fractionBits, bias } = isSingle ? SINGLE : DOUBLE;
  const bits = value
    .abs()
    .reinterpret(isSingle ? "u32" : "u64")
    .to("u64");
  const [fraction, biased] = [bits.and(2 ** fractionBits - 1), bits.shr(fractionBits).to("i32")];
  const [exponent, isLopsided] = [biased.max(1).sub(bias), fraction.eq(0).and(biased.gt(1))];
  const power = exponent
    .mul(LOG10_OF_TWO)
    .sub(b.select(isLopsided, b.i32(LOG10_OF_FOUR_THIRDS), 0))
    .shr(22);
  const shift = exponent.add(binaryExponent(power.neg())).add(1);
  const quarters = fraction.or(biased.ne(0).to("u64").shl(fractionBits)).shl(2);
  // In quarters of the last digit, and odd wherever that is inexact.
  const [below, middle, above] = [quarters.sub(2).add(isLopsided.to("u64")), quarters, quarters.add(2)].map((each) => {
    const { low, high } = timesPower(table, power.neg(), each.shl(shift));
    return high.to("u64").or(low.gt(1).to("u64"));
  }) as [Value, Value, Value];
  // The ends read back as an even number only. A FLOAT's count as a tie either way.
  const margin = isSingle ? 0 : fraction.and(1);
  const isInside = (digits: Value): Value =>
    below
      .add(margin)
      .le(digits.shl(2))
      .and(digits.shl(2).le(above.sub(margin)));
  const floor = middle.shr(2);
  const tens = floor.div(10).mul(10);
  const isNearerAbove = middle.and(3).add(floor.and(1)).gt(2);
  const roundsUp = b.select(isInside(floor).xor(isInside(floor.add(1))), isInside(floor.add(1)), isNearerAbove);
  const hasTen = isInside(tens).or(isInside(tens.add(10)));
  const digits = b.select(hasTen, b.select(isInside(tens), tens, tens.add(10)), floor.add(roundsUp.to("u64")));
  const isAtEnd = digits.shl(2).eq(below).or(digits.shl(2).eq(above));
  return { digits, power, isTied: isAtEnd.or(middle.and(3).eq(2).and(hasTen.not())) };
}

/** Writes before `end`, and any exponent after it. Returns where the text starts and ends. */
function writeDigits(b: Builder, end: Value, all: Value, allPower: Value, isNegative: Value, isJson: Value): Value[] {
  const [digits, power] = [b.variable(all), b.variable(allPower)];
  for (const zeros of ZERO_RUNS) {
    const shorter = digits.get().div(10 ** zeros);
    const isExact = shorter.mul(10 ** zeros).eq(digits.get());
    digits.set(b.select(isExact, shorter, digits.get()));
    power.set(power.get().add(b.select(isExact, b.i32(zeros), 0)));
  }
  const [places, bound] = [b.variable(b.i32(0)), b.variable(b.constant("u64", 10))];
  b.while(
    () => bound.get().le(digits.get()),
    () => {
      places.set(places.get().add(1));
      bound.set(bound.get().mul(10));
    },
  );
  const leading = places.get().add(power.get());
  b.if(leading.lt(b.select(isJson, b.i32(-6), -4)).or(leading.ge(16)), () => {
    const [start] = writeNumber(b, end, digits.get(), isNegative, places.get(), 1);
    const size = leading.abs();
    const [hasSign, hasTens] = [leading.lt(0), size.ge(10)].map((isNeeded) => isNeeded.or(isJson.not()));
    const last = [hasSign!, hasTens!, size.ge(100)].reduce((at, has) => at.add(has.to("i32")), end.add(2));
    end.store(b.constant("u8", code("e")));
    end.store(b.select(leading.lt(0), b.constant("u8", MINUS), code("+")), 1);
    writeNumber(b, last, size.to("u64"), b.bool(false), 0, hasTens!.to("i32").add(1));
    b.return(start, last);
  });
  b.for(-1, power.get(), () => digits.set(digits.get().mul(10)));
  const scale = power.get().neg().max(1);
  return [writeNumber(b, end, digits.get(), isNegative, scale, scale.add(1))[0], end];
}

const writeFloat = defineRoutine("write_float", ["ptr", "u64", "i32", "bool", "bool"], ["ptr", "ptr"], writeDigits);

/**
 * A finite number as a cast writes it. As in DuckDB, a FLOAT whose digits hang on a tie keeps those of the DOUBLE.
 * JSON has the shortest exponents, and none from 10⁻⁶ on.
 */
export function floatText(table: Value, room: Value, value: Value, isJson = false): Text {
  const { b } = table;
  const double = value.to("f64");
  const own = shortestDigits(table, value);
  const [digits, power] = [b.variable(own.digits), b.variable(own.power)];
  b.if(own.isTied.and(b.bool(value.element === "f32")), () => {
    const finer = shortestDigits(table, double);
    digits.set(finer.digits);
    power.set(finer.power);
  });
  const end = room.add(MANTISSA_BYTES);
  const isZero = value.eq(0);
  const [whole, scale] = [b.select(isZero, 0, digits.get()), b.select(isZero, -MAX_ZEROS, power.get())];
  const [from, to] = writeFloat(b, end, whole, scale, double.reinterpret("i64").lt(0), b.bool(isJson));
  return Text.of(from, to.sub(from));
}

/** What follows nineteen digits adds less than this to the leading 64 bits. */
const CUT_ERROR = 20;

/**
 * The double nearest to `digits * 10 ** power`, where more digits follow if it `isCut`. `isSure` is false too near a tie,
 * or beyond the normal numbers.
 */
function byLeadingBits(table: Value, digits: Value, power: Value, isCut: Value): { value: Value; isSure: Value } {
  const { b } = table;
  const near = power.max(-MAX_POWER).min(MAX_POWER);
  const zeros = digits.or(1).unary("clz");
  const { low, high } = timesPower(table, near, digits.shl(zeros));
  const top = high.to("u64");
  const dropped = top.shr(63).add(10);
  const half = top.like(1).shl(dropped.sub(1));
  const rest = top.and(half.shl(1).sub(1));
  const isNearTie = rest
    .eq(half)
    .and(low.le(2))
    .or(rest.eq(half.sub(1)).and(low.not().le(2)))
    .or(isCut.and(half.sub(rest).le(CUT_ERROR)));
  const biased = binaryExponent(near).add(dropped.sub(zeros).to("i32")).add(DOUBLE.bias);
  const bits = biased.to("u64").shl(DOUBLE.fractionBits).add(top.shr(dropped)).add(rest.ge(half).to("u64"));
  const isSure = near.eq(power).and(biased.ge(0)).and(biased.lt(2045)).and(isNearTie.not());
  return { value: b.select(digits.eq(0), 0, bits.reinterpret("f64")), isSure: isSure.or(digits.eq(0)) };
}

/** The same. Most numbers are short, and the quotient of two exact doubles. */
export function nearestDouble(
  table: Value,
  digits: Value,
  power: Value,
  isCut: Value,
): { value: Value; isSure: Value } {
  const { b } = table;
  const [value, isSure] = [b.variable(b.constant("f64", 0)), b.variable(b.bool(true))];
  const divisors = table.add(16 * (MAX_POWER + 1));
  b.if(
    digits.lt(2 ** 53).and(power.neg().to("u32").lt(EXACT_POWERS)),
    () => value.set(digits.to("i64").to("f64").div(divisors.gather("f64", power.neg()))),
    () => {
      const nearest = byLeadingBits(table, digits, power, isCut);
      value.set(nearest.value);
      isSure.set(nearest.isSure);
    },
  );
  return { value: value.get(), isSure: isSure.get() };
}

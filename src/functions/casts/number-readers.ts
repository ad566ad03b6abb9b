import { rangeOfElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import { defineRoutine, type Routine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { rangeContains, rangeOfType, type SqlType } from "../../types/sql-type.ts";
import { nearestDouble } from "./float-text.ts";
import type { Kernel } from "../kernel.ts";
import { EACH_BYTE, MINUS, POINT, ZERO } from "./number-text.ts";
import { floatElement, integerPower, scaleOf } from "../numeric/numbers.ts";
import { byteAt, firstByte, hasWord, hexValue, isDigit, oneOf } from "../text/bytes.ts";
import { Wide } from "../../jit/wide.ts";

// Generated code reads the usual ways of writing a value. Whatever it leaves, valid or not, goes to the full parser.

export interface Reading<Content> {
  readonly value: Content;
  readonly isRead: Value;
}

const MAX_PLACES = 18;

/** Of an `i32` from 0 to 8. */
export function tenToThe(power: Value): Value {
  const factors = [1, 2, 4, 8].map((bit) => power.b.select(power.and(bit).ne(0), power.like(10 ** bit), 1));
  return factors.reduce((all, each) => all.mul(each));
}

/** Up to eight digits at once: their value, their number, and ten to that power. */
export function leadingDigits(data: Value, length: Value): { value: Value; count: Value; scale: Value } {
  const { b } = data;
  const digits = data.load("u64").xor(BigInt(ZERO) * EACH_BYTE);
  const aboveNine = digits
    .add(0x76n * EACH_BYTE)
    .or(digits)
    .and(0x80n * EACH_BYTE);
  const count = aboveNine.unary("ctz").to("i32").shr(3).min(length.max(0));
  const halfShift = b.i32(32).sub(count.shl(2));
  // Neighbours are joined into pairs, then fours, then all eight.
  let value = digits.shl(halfShift).shl(halfShift);
  for (const [bits, mask] of [
    [8, 0x00ff_00ff_00ff_00ffn],
    [16, 0x0000_ffff_0000_ffffn],
    [32, 0xffff_ffffn],
  ] as const)
    value = value
      .mul(10 ** (bits / 8))
      .add(value.shr(bits))
      .and(mask);
  return { value, count, scale: tenToThe(count).to("u64") };
}

/**
 * Makes a routine that reads digits with an optional point among them, for as long as they surely fit its 64 or 127
 * bits. It gives the two halves of their value, how many follow the point, and how many bytes they took.
 */
function digitsReader(name: string, isWide: boolean): Routine<["ptr", "i32"], ["u64", "i64", "i32", "i32"]> {
  return defineRoutine(name, ["ptr", "i32"], ["u64", "i64", "i32", "i32"], (b, data, length) => {
    const [low, high] = [b.variable(b.constant("u64", 0)), b.variable(b.constant("i64", 0))];
    const [at, point] = [b.variable(b.i32(0)), b.variable(b.i32(-1))];
    const readRun = (): void => {
      // Numbers differ in length, so a loop alone would end on a branch that cannot be predicted.
      b.if(at.get().le(10), () => {
        const { value, count, scale } = leadingDigits(data.add(at.get()), length.sub(at.get()));
        low.set(low.get().mul(scale).add(value));
        at.set(at.get().add(count));
      });
      b.loop(({ exit }) => {
        const digit = data.add(at.get()).load("u8").sub(ZERO);
        const isFull = isWide ? high.get().gt((10n ** 37n) >> 64n) : low.get().ge(10n ** 18n);
        exit(at.get().ge(length).or(digit.gt(9)).or(isFull));
        const total = new Wide(low.get(), high.get()).mul(Wide.constant(b, 10n)).add(Wide.of(digit));
        low.set(total.low);
        if (isWide) high.set(total.high);
        at.set(at.get().add(1));
      });
    };
    readRun();
    b.if(data.add(at.get()).load("u8").eq(POINT).and(at.get().lt(length)), () => {
      at.set(at.get().add(1));
      point.set(at.get());
      readRun();
    });
    return [low.get(), high.get(), b.select(point.get().lt(0), 0, at.get().sub(point.get())), at.get()];
  });
}

const [readDigits, readWideDigits] = [digitsReader("read_digits", false), digitsReader("read_wide_digits", true)];

interface Digits {
  readonly magnitude: Wide;
  readonly places: Value;
  readonly isNegative: Value;
  readonly hasDigits: Value;
  /** The offset after them. */
  readonly end: Value;
}

function signedDigits({ data, length }: Text, read = readDigits): Digits {
  const isNegative = length.gt(0).and(data.load("u8").eq(MINUS));
  const sign = isNegative.to("i32");
  const [low, high, places, bytes] = read(data.b, data.add(sign), length.sub(sign));
  return {
    magnitude: new Wide(low, high),
    places,
    isNegative,
    hasDigits: bytes.gt(data.add(sign).load("u8").eq(POINT).to("i32")),
    end: bytes.add(sign),
  };
}

/** Reads text that is all an exponent of up to three digits, such as `e-7`. */
const readExponent = defineRoutine("read_exponent", ["ptr", "i32"], ["i32", "bool"], (b, data, length) => {
  const start = oneOf("+-")(byteAt({ data }, 1)).to("i32").add(1);
  const { value, count } = leadingDigits(data.add(start), length.sub(start).min(3));
  const isRead = oneOf("eE")(byteAt({ data }, 0)).and(count.gt(0)).and(start.add(count).eq(length));
  return [b.select(byteAt({ data }, 1).eq(MINUS), value.neg(), value).to("i32"), isRead];
});

/** Moves the point of some digits by the exponent that is the text. Gives the digits and their places. */
const applyExponent = defineRoutine(
  "apply_exponent",
  ["ptr", "i32", "u64", "i32"],
  ["u64", "i32", "bool"],
  (b, data, length, digits, places) => {
    const [exponent, isRead] = readExponent(b, data, length);
    const scaled = b.variable(digits);
    b.for(places, b.select(isRead, exponent, 0), () => {
      b.if(scaled.get().ge(10n ** 17n), () => b.return(digits, places, b.bool(false)));
      scaled.set(scaled.get().mul(10));
    });
    return [scaled.get(), places.sub(exponent).max(0), isRead];
  },
);

/** An integer or a decimal. An exponent, and digits past its scale, are read only if it `rounds`, a half away from zero. */
export function readExact(k: Kernel, text: Text, type: SqlType, rounds: boolean): Reading<Exact> {
  const [scale, range] = [scaleOf(type), rangeOfType(type)];
  const isWide = !rangeContains(rangeOfElement("i64"), range);
  const { magnitude, places, isNegative, hasDigits, end } = signedDigits(text, isWide ? readWideDigits : readDigits);
  const [low, kept, isWhole] = [k.b.variable(magnitude.low), k.b.variable(places), k.b.variable(end.eq(text.length))];
  if (rounds && !isWide) {
    k.b.if(isWhole.get().not(), () => {
      const moved = applyExponent(k.b, text.data.add(end), text.length.sub(end), low.get(), places);
      [low, kept, isWhole].forEach((variable, i) => variable.set(moved[i]!));
    });
    k.b.if(kept.get().gt(scale).and(kept.get().le(MAX_PLACES)), () => {
      const unit = integerPower(k, 10n, Exact.of(kept.get()).sub(scale), MAX_PLACES).to("u64");
      low.set(low.get().add(unit.shr(1)).div(unit));
      kept.set(scale);
    });
  }
  const signed = new Wide(low.get(), magnitude.high).negatedWhen(isNegative);
  const digits = Exact.of(isWide ? signed : signed.low.to("i64"));
  const zeros = Exact.of(kept.get()).neg().add(scale);
  // A minus before zero is left to the parser too, which knows where that is allowed.
  let isRead = hasDigits.and(isWhole.get()).and(digits.lt(0).xor(isNegative).not()).and(zeros.ge(0));
  const value = digits.mul(integerPower(k, 10n, zeros, scale), (overflows) => (isRead = isRead.and(overflows.not())));
  return { value: value.assume(range), isRead: isRead.and(value.within(range)) };
}

const readHexDigits = defineRoutine("read_hex", ["ptr", "i32"], ["u64", "bool"], (b, data, length) => {
  const [value, seen] = [b.variable(b.constant("u64", 0)), b.variable(b.i32(0))];
  b.for("0x".length, length, (at) => {
    const digit = hexValue(byteAt({ data }, at));
    value.set(value.get().shl(4).or(digit.to("u64")));
    seen.set(seen.get().or(digit));
  });
  return [value.get(), seen.get().ge(0)];
});

/** What `decimal` read of an integer, or else `0x` and up to sixteen digits. */
export function orHexadecimal(decimal: Reading<Exact>, text: Text, type: SqlType): Reading<Exact> {
  const { b } = text.data;
  const [bits, isHex] = [b.variable(b.constant("u64", 0)), b.variable(b.bool(false))];
  b.if(
    decimal.isRead
      .not()
      .and(hasWord(text, 0, "0x"))
      .and(text.length.gt(2))
      .and(text.length.le(18)),
    () => {
      const [value, isRead] = readHexDigits(b, text.data, text.length);
      bits.set(value);
      isHex.set(isRead);
    },
  );
  const [value, range] = [Exact.of(bits.get()), rangeOfType(type)];
  return {
    value: Exact.select(decimal.isRead, decimal.value, value.assume(range)),
    isRead: decimal.isRead.or(isHex.get().and(value.within(range))),
  };
}

/** `powers` is the `powerTable`. */
export function readFloat(powers: Value, text: Text, type: SqlType): Reading<Value> {
  const { b } = powers;
  const { magnitude, places, isNegative, hasDigits, end: kept } = signedDigits(text);
  // Past a point, the digits that do not fit only blur the last of those that do.
  const last = b.variable(kept);
  b.if(kept.lt(text.length).and(places.gt(0)), () => last.set(firstByte(text, (bytes) => isDigit(bytes).not(), kept)));
  const end = last.get();
  const [power, isWhole] = [b.variable(places.neg()), b.variable(end.eq(text.length))];
  b.if(isWhole.get().not(), () => {
    const [exponent, isRead] = readExponent(b, text.data.add(end), text.length.sub(end));
    power.set(power.get().add(exponent));
    isWhole.set(isRead);
  });
  const { value, isSure } = nearestDouble(powers, magnitude.low, power.get(), end.gt(kept));
  const signed = b.select(isNegative, value.neg(), value).to(floatElement(type));
  return { value: signed, isRead: hasDigits.and(isWhole.get()).and(isSure) };
}

export function readBoolean(k: Kernel, text: Text): Reading<Value> {
  const isOneOf = (digit: string, ...words: string[]): Value =>
    words.reduce(
      (any, word) => any.or(text.length.eq(word.length).and(hasWord(text, 0, word, true))),
      text.equals(k.text(digit)),
    );
  const value = isOneOf("1", "true", "t", "yes", "y");
  return { value, isRead: value.or(isOneOf("0", "false", "f", "no", "n")) };
}

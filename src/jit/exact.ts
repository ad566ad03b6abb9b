import { bitsRange, type Range, rangeContains, rangeUnion } from "../types/sql-type.ts";
import type { Builder } from "./builder.ts";
import {
  bytesOf,
  type FloatElement,
  integerElement,
  type IntegerElement,
  isSigned,
  narrowestElement,
  rangeOfElement,
} from "./element.ts";
import type { Comparison, Value } from "./value.ts";
import { Wide } from "./wide.ts";

export type ExactOperand = Exact | number | bigint;

/** Is handed the rows whose result does not fit 128 bits. */
export type OnOverflow = (overflowed: Value) => void;

export const WIDE_RANGE = bitsRange(128, true);

function shifted({ min, max }: Range, by: bigint): Range {
  return { min: min + by, max: max + by };
}

function spanning(...values: bigint[]): Range {
  return values.map((value) => ({ min: value, max: value })).reduce(rangeUnion);
}

function magnitude({ min, max }: Range): bigint {
  return -min > max ? -min : max;
}

function floorDivide(x: bigint, y: bigint): bigint {
  return x / y - (x % y < 0n ? 1n : 0n);
}

const MIRRORED: Record<Comparison, Comparison> = { eq: "eq", ne: "ne", lt: "gt", le: "ge", gt: "lt", ge: "le" };

/**
 * A staged integer with a known range. Its arithmetic is exact, and runs in the narrowest machine type that the range
 * of the result allows, up to 128 bits; a comparison that the ranges decide becomes a constant. A row that is NULL or
 * not selected may hold anything, in range or not, and never traps.
 */
export class Exact {
  readonly b: Builder;
  readonly range: Range;
  /** The value is `raw + base`: adding a constant, as every narrow column does, costs nothing until it must. */
  private readonly raw: Value | Wide;
  private readonly base: bigint;

  private constructor(b: Builder, raw: Value | Wide, base: bigint, range: Range) {
    this.b = b;
    this.raw = raw;
    this.base = base;
    this.range = range;
  }

  static constant(b: Builder, value: number | bigint): Exact {
    const exact = BigInt(value);
    return new Exact(b, b.constant("u8", 0), exact, { min: exact, max: exact });
  }

  /** `raw + base`, where the caller knows that the sum is in `range`. A `bool` is 0 or 1. */
  static of(raw: Value | Wide, range?: Range, base = 0n): Exact {
    if (raw instanceof Wide) return new Exact(raw.low.b, raw, base, range ?? WIDE_RANGE);
    if (raw.element === "bool") {
      return raw.constant === undefined
        ? Exact.of(raw.to("u8"), spanning(0n, 1n))
        : Exact.constant(raw.b, raw.constant);
    }
    const known = range ?? rangeOfElement(raw.element as IntegerElement);
    return known.min === known.max ? Exact.constant(raw.b, known.min) : new Exact(raw.b, raw, base, known);
  }

  static select(condition: Value, whenTrue: ExactOperand, whenFalse: ExactOperand): Exact {
    const { b } = condition;
    const [x, y] = [Exact.from(b, whenTrue), Exact.from(b, whenFalse)];
    if (condition.constant !== undefined) return condition.constant ? x : y;
    const range = rangeUnion(x.range, y.range);
    const element = x.elementFor(range, y, condition.lanes);
    return Exact.of(
      element ? b.select(condition, x.to(element), y.to(element)) : Wide.select(condition, x.wide(), y.wide()),
      range,
    );
  }

  private static from(b: Builder, operand: ExactOperand): Exact {
    return operand instanceof Exact ? operand : Exact.constant(b, operand);
  }

  get constant(): bigint | undefined {
    return this.range.min === this.range.max ? this.range.min : undefined;
  }

  get lanes(): number {
    return this.raw instanceof Wide ? 1 : this.raw.lanes;
  }

  /** Wraps if it does not fit. */
  to(element: IntegerElement): Value {
    if (this.constant !== undefined) return this.b.constant(element, this.constant);
    let raw = this.raw instanceof Wide ? this.raw.low : this.raw;
    // Extending with zeros is free on most processors.
    if (raw.element === "i32" && this.range.min >= this.base) raw = raw.to("u32");
    return this.base === 0n ? raw.to(element) : raw.to(element).add(this.base);
  }

  wide(): Wide {
    if (this.constant !== undefined) return Wide.constant(this.b, this.constant);
    const element = narrowestElement(this.range, 8);
    if (element) return Wide.of(this.to(this.range.min >= 0n ? "u64" : element));
    const raw = this.raw instanceof Wide ? this.raw : Wide.of(this.raw);
    return this.base === 0n ? raw : raw.add(Wide.constant(this.b, this.base));
  }

  toFloat(element: FloatElement): Value {
    const integer = narrowestElement(this.range, 4);
    if (!integer) return this.wide().toDouble().to(element);
    if (this.lanes === 1 || bytesOf(integer) === 4 || magnitude(this.range) >= 2n ** 51n)
      return this.to(integer).to(element);
    // SIMD cannot convert 64-bit integers, but one that is added to the bits of 1.5 * 2^52 lands in its mantissa.
    return this.to("i64")
      .add(0x4338_0000_0000_0000n)
      .reinterpret("f64")
      .sub(1.5 * 2 ** 52)
      .to(element);
  }

  /** Narrows the range, on the caller's word that every row that matters lies in `range`. */
  assume(range: Range): Exact {
    const min = range.min > this.range.min ? range.min : this.range.min;
    const max = range.max < this.range.max ? range.max : this.range.max;
    return min >= max
      ? Exact.constant(this.b, min > range.max ? range.max : min)
      : new Exact(this.b, this.raw, this.base, { min, max });
  }

  within({ min, max }: Range): Value {
    const isI64 = min === rangeOfElement("i64").min && max === rangeOfElement("i64").max;
    if (isI64 && this.raw instanceof Wide && !rangeContains(rangeOfElement("i64"), this.range))
      return this.wide().fitsI64();
    return this.ge(min).and(this.le(max));
  }

  /** `onOverflow` is needed wherever the result may pass 128 bits. */
  add(operand: ExactOperand, onOverflow?: OnOverflow): Exact {
    const other = Exact.from(this.b, operand);
    const range = { min: this.range.min + other.range.min, max: this.range.max + other.range.max };
    const base = this.base + other.base;
    if (rangeContains(WIDE_RANGE, range)) {
      if (other.constant !== undefined) return new Exact(this.b, this.raw, this.base + other.constant, range);
      if (this.constant !== undefined) return other.add(this);
      const element = this.elementFor(shifted(range, -base), other);
      if (element)
        return Exact.of(this.add(-this.base).to(element).add(other.add(-other.base).to(element)), range, base);
    }
    const [x, y] = [this.wide(), other.wide()];
    const sum = x.add(y);
    return Exact.checked(sum, range, onOverflow, () => x.high.xor(sum.high).and(y.high.xor(sum.high)).lt(0));
  }

  sub(operand: ExactOperand, onOverflow?: OnOverflow): Exact {
    const other = Exact.from(this.b, operand);
    const range = { min: this.range.min - other.range.max, max: this.range.max - other.range.min };
    if (other.constant !== undefined && rangeContains(WIDE_RANGE, range)) return this.add(-other.constant);
    const element = this.elementFor(range, other);
    if (element) return Exact.of(this.to(element).sub(other.to(element)), range);
    const [x, y] = [this.wide(), other.wide()];
    const difference = x.sub(y);
    return Exact.checked(difference, range, onOverflow, () =>
      x.high.xor(y.high).and(x.high.xor(difference.high)).lt(0),
    );
  }

  neg(onOverflow?: OnOverflow): Exact {
    return Exact.constant(this.b, 0).sub(this, onOverflow);
  }

  abs(onOverflow?: OnOverflow): Exact {
    if (this.range.min >= 0n) return this;
    return Exact.select(this.lt(0), this.neg(onOverflow), this).assume({ min: 0n, max: magnitude(this.range) });
  }

  mul(operand: ExactOperand, onOverflow?: OnOverflow): Exact {
    const other = Exact.from(this.b, operand);
    if (other.constant === 1n) return this;
    const [p, q] = [this.range, other.range];
    const range = spanning(p.min * q.min, p.min * q.max, p.max * q.min, p.max * q.max);
    const element = this.elementFor(range, other);
    if (!element) {
      const [x, y] = [this.wide(), other.wide()];
      const product = x.mul(y);
      // Wrapping moves the product by a multiple of 2^128, far more than doubles can be off by.
      const drift = (): Value => x.toDouble().mul(y.toDouble()).sub(product.toDouble()).abs();
      return Exact.checked(product, range, onOverflow, () => drift().gt(2 ** 126));
    }
    const factor = narrowestElement(rangeUnion(p, q), bytesOf(element) / 2);
    if (this.lanes + other.lanes > 2 && factor && 2 * bytesOf(factor) === bytesOf(element)) {
      return Exact.of(this.to(factor).mulWide(other.to(factor)), range);
    }
    return Exact.of(this.to(element).mul(other.to(element)), range);
  }

  /** Rounds toward zero. A zero divisor gives any value: the caller reports it. */
  div(operand: ExactOperand, onOverflow?: OnOverflow): Exact {
    const divisor = Exact.from(this.b, operand);
    const { min, max } = this.range;
    const by = divisor.constant;
    if (by !== undefined && by > 0n && min >= 0n) return this.floorDiv(by);
    const limit = magnitude(this.range);
    const positive = divisor.range.min >= 0n;
    const range = by ? spanning(min / by, max / by) : positive ? spanning(min, max, 0n) : spanning(-limit, limit);
    if (rangeContains(WIDE_RANGE, range)) return this.divide("div", divisor, range);
    Exact.overflowHandler(onOverflow)(this.eq(WIDE_RANGE.min).and(divisor.eq(-1)));
    return this.divide("div", divisor, WIDE_RANGE);
  }

  /** Has the sign of this value. */
  rem(operand: ExactOperand): Exact {
    const divisor = Exact.from(this.b, operand);
    const by = divisor.constant;
    if (by !== undefined && by > 0n && this.range.min >= 0n) return this.floorMod(by);
    const limit = by === 0n ? 0n : magnitude(divisor.range) - 1n;
    const range = spanning(this.range.min, this.range.max, 0n);
    return this.divide("rem", divisor, range).assume({ min: -limit, max: limit });
  }

  /** Rounds down. The divisor is positive. */
  floorDiv(operand: number | bigint): Exact {
    const divisor = BigInt(operand);
    if (divisor === 1n) return this;
    const range = { min: floorDivide(this.range.min, divisor), max: floorDivide(this.range.max, divisor) };
    if (range.min === range.max) return Exact.constant(this.b, range.min);
    const largest = this.range.max - range.min * divisor;
    if (largest > rangeOfElement("u64").max) {
      const truncated = this.divide(
        "div",
        Exact.constant(this.b, divisor),
        spanning(this.range.min / divisor, this.range.max / divisor),
      );
      return truncated.sub(Exact.of(truncated.mul(divisor).gt(this))).assume(range);
    }
    const positive = this.add(-range.min * divisor);
    // Multiply by the reciprocal, rounded up to just enough bits to be exact for every value in the range.
    let shift = 0n;
    const reciprocal = (): bigint => ((1n << shift) + divisor - 1n) / divisor;
    while ((reciprocal() * divisor - (1n << shift)) * largest >= 1n << shift) shift++;
    const element = this.elementFor({ min: 0n, max: largest * reciprocal() }, this);
    const quotient = element
      ? positive
          .mul(reciprocal())
          .to(integerElement(bytesOf(element), false))
          .shr(Number(shift))
      : positive.to("u64").div(divisor);
    return Exact.of(quotient, range, range.min);
  }

  /** From zero to just below the divisor, which is positive. */
  floorMod(divisor: number | bigint): Exact {
    const range = { min: 0n, max: BigInt(divisor) - 1n };
    const quotient = this.floorDiv(divisor);
    if (quotient.constant !== undefined) return this.sub(quotient.constant * BigInt(divisor));
    const element = this.elementFor(range, this);
    if (element) return Exact.of(this.to(element).sub(quotient.to(element).mul(BigInt(divisor))), range);
    return Exact.of(this.wide().sub(quotient.wide().mul(Wide.constant(this.b, BigInt(divisor)))), range);
  }

  min(other: ExactOperand): Exact {
    return this.extreme("min", Exact.from(this.b, other));
  }

  max(other: ExactOperand): Exact {
    return this.extreme("max", Exact.from(this.b, other));
  }

  eq(other: ExactOperand): Value {
    return this.compare("eq", other);
  }

  ne(other: ExactOperand): Value {
    return this.compare("ne", other);
  }

  lt(other: ExactOperand): Value {
    return this.compare("lt", other);
  }

  le(other: ExactOperand): Value {
    return this.compare("le", other);
  }

  gt(other: ExactOperand): Value {
    return this.compare("gt", other);
  }

  ge(other: ExactOperand): Value {
    return this.compare("ge", other);
  }

  compare(name: Comparison, operand: ExactOperand): Value {
    const other = Exact.from(this.b, operand);
    const decided = decide(name, this.range, other.range);
    if (decided !== undefined) return this.b.bool(decided);
    if (this.constant !== undefined) return other.compare(MIRRORED[name], this);
    if (other.constant !== undefined && !(this.raw instanceof Wide))
      return this.raw.compare(name, other.constant - this.base);
    const element = this.elementFor(shifted(rangeUnion(this.range, other.range), -this.base), other);
    if (element) return this.add(-this.base).to(element).compare(name, other.add(-this.base).to(element));
    return this.wide().compare(name, other.wide());
  }

  /** A scalar gains nothing from being narrower than a register. */
  private elementFor(range: Range, other: Exact, lanes = 1): IntegerElement | undefined {
    return narrowestElement(range, Math.max(this.lanes, other.lanes, lanes) === 1 ? 4 : 1);
  }

  private extreme(name: "min" | "max", other: Exact): Exact {
    const pick = (x: bigint, y: bigint): bigint => (x < y === (name === "min") ? x : y);
    const range = { min: pick(this.range.min, other.range.min), max: pick(this.range.max, other.range.max) };
    const element = this.elementFor(rangeUnion(this.range, other.range), other);
    if (element) return Exact.of(this.to(element)[name](other.to(element)), range);
    return Exact.select(name === "min" ? this.lt(other) : this.gt(other), this, other).assume(range);
  }

  private divide(name: "div" | "rem", divisor: Exact, range: Range): Exact {
    if (this.constant !== undefined && divisor.constant) {
      return Exact.constant(
        this.b,
        name === "div" ? this.constant / divisor.constant : this.constant % divisor.constant,
      ).assume(range);
    }
    const element = narrowestElement([this.range, divisor.range].reduce(rangeUnion, range), 4);
    if (!element) {
      const [zero, one] = [Wide.constant(this.b, 0n), Wide.constant(this.b, 1n)];
      const by = divisor.wide();
      const { quotient, remainder } = this.wide().divide(Wide.select(by.compare("eq", zero), one, by));
      return Exact.of(name === "div" ? quotient : remainder, range);
    }
    const [x, y] = [this.to(element), divisor.to(element)];
    // Wasm traps on these two, and a row that does not matter may hold either.
    const overflows =
      name === "div" && isSigned(element) ? y.eq(-1).and(x.eq(rangeOfElement(element).min)) : this.b.bool(false);
    return Exact.of(x[name](this.b.select(y.eq(0).or(overflows), 1, y)), range);
  }

  private static checked(
    result: Wide,
    range: Range,
    onOverflow: OnOverflow | undefined,
    overflowed: () => Value,
  ): Exact {
    if (!rangeContains(WIDE_RANGE, range)) Exact.overflowHandler(onOverflow)(overflowed());
    return Exact.of(result).assume(range);
  }

  private static overflowHandler(onOverflow: OnOverflow | undefined): OnOverflow {
    if (!onOverflow) throw new Error("A result may pass 128 bits, and nothing handles that");
    return onOverflow;
  }
}

/** The outcome of a comparison, if it is the same for all values in the two ranges. */
export function decide(name: Comparison, x: Range, y: Range): boolean | undefined {
  switch (name) {
    case "lt":
      return x.max < y.min ? true : x.min >= y.max ? false : undefined;
    case "le":
      return x.max <= y.min ? true : x.min > y.max ? false : undefined;
    case "gt":
    case "ge":
      return decide(MIRRORED[name], y, x);
    default:
      if (x.max < y.min || y.max < x.min) return name === "ne";
      return x.min === x.max && y.min === y.max ? name === "eq" : undefined;
  }
}

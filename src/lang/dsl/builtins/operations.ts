import { floatRemainder } from "../../../functions/numeric/remainder.ts";
import { bytesOf, isFloatElement, isSigned } from "../../../jit/element.ts";
import { type Comparison, Value } from "../../../jit/value.ts";
import { compareBytes } from "../../../storage/staged/text.ts";
import type { Slice, Stored } from "../slice.ts";

export type Binary = (x: Value, y: Value) => Value;

/** Serves an operator and the list function `List<name>`. */
interface Operation {
  readonly operator: string;
  readonly name: string;
  /** The letter of the types that it takes. */
  readonly on: "N" | "I";
  readonly doc: string;
  readonly compute: Binary;
  readonly commutative?: true;
  readonly isBitwise?: true;
}

/** Wasm traps on a zero divisor and on the smallest integer over -1. Both are divided by 1 instead. */
function safeDivisor(y: Value): Value {
  return y.b.select(isSigned(y.element) ? y.eq(0).or(y.eq(-1)) : y.eq(0), 1, y);
}

/** SIMD has no integer division, but doubles divide integers of up to 32 bits exactly enough to truncate. */
function quotient(x: Value, divisor: Value): Value {
  if (x.lanes + divisor.lanes === 2 || bytesOf(x.element) === 8) return x.div(divisor);
  return x.to("f64").div(divisor.to("f64")).to(x.element);
}

function divide(x: Value, y: Value): Value {
  if (isFloatElement(x.element)) return x.div(y);
  const whole = x.b.select(y.eq(0), 0, quotient(x, safeDivisor(y)));
  return isSigned(x.element) ? x.b.select(y.eq(-1), x.neg(), whole) : whole;
}

function remainder(x: Value, y: Value): Value {
  if (isFloatElement(x.element)) return floatRemainder(x, y);
  const divisor = safeDivisor(y);
  return x.sub(quotient(x, divisor).mul(divisor));
}

const BITWISE = { on: "I", commutative: true, isBitwise: true } as const;

export const ARITHMETIC: readonly Operation[] = [
  { operator: "+", name: "Add", on: "N", doc: "sum", compute: (x, y) => x.add(y), commutative: true },
  { operator: "-", name: "Sub", on: "N", doc: "difference", compute: (x, y) => x.sub(y) },
  { operator: "*", name: "Mul", on: "N", doc: "product", compute: (x, y) => x.mul(y), commutative: true },
  { operator: "/", name: "Div", on: "N", doc: "quotient", compute: divide },
  { operator: "%", name: "Mod", on: "I", doc: "remainder", compute: remainder },
  { operator: "&", name: "BitwiseAnd", doc: "bitwise and", compute: (x, y) => x.and(y), ...BITWISE },
  { operator: "|", name: "BitwiseOr", doc: "bitwise or", compute: (x, y) => x.or(y), ...BITWISE },
  { operator: "^", name: "BitwiseXor", doc: "bitwise exclusive or", compute: (x, y) => x.xor(y), ...BITWISE },
];

/** Each serves an operator, `Gen<name>Bitmap` and `If<name>`. */
export const COMPARISONS: readonly { operator: string; name: string; comparison: Comparison }[] = [
  { operator: ">", name: "Large", comparison: "gt" },
  { operator: ">=", name: "LargeEqual", comparison: "ge" },
  { operator: "==", name: "Equal", comparison: "eq" },
  { operator: "<", name: "Less", comparison: "lt" },
  { operator: "<=", name: "LessEqual", comparison: "le" },
  { operator: "!=", name: "NotEqual", comparison: "ne" },
];

export const smaller: Binary = (x, y) => x.b.select(x.gt(y), y, x);
export const larger: Binary = (x, y) => x.b.select(x.gt(y), x, y);

/** Negative, zero or positive, by unsigned bytes. */
export function compareStrings(x: Slice, y: Slice): Value {
  const { b } = x.data;
  const [common] = compareBytes(b, x.data, y.data, x.length.min(y.length));
  return b.select(common.eq(0), x.length.sub(y.length), common);
}

export function compare(comparison: Comparison, x: Stored, y: Stored): Value {
  if (x instanceof Value) return x.compare(comparison, y as Value);
  return compareStrings(x, y as Slice).compare(comparison, 0);
}

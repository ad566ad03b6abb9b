import { Exact } from "../../jit/exact.ts";
import { type Comparison, Value } from "../../jit/value.ts";
import { someType } from "../../types/nested-type.ts";
import { isFloat, MICROS_PER_DAY } from "../../types/sql-type.ts";
import { Coded, type Datum, type Interval, type Packed, type Staged } from "./datum.ts";
import { fieldOf, List, routineByType } from "./nested.ts";
import { Text } from "./text.ts";

/**
 * An integer that orders and groups as the value does in SQL: every NaN is one value above all others, the two zeros
 * are one, and a month is 30 days.
 */
export function ordinalOf(value: Exact | Value | Interval): Exact {
  if (value instanceof Exact) return value;
  if (!(value instanceof Value)) return value.months.mul(30).add(value.days).mul(MICROS_PER_DAY).add(value.micros);
  if (value.element === "bool") return Exact.of(value);
  const width = 8 * value.laneBytes;
  const largest = 2n ** BigInt(width - 1) - 1n;
  const bits = value.add(0).reinterpret(width === 64 ? "i64" : "i32");
  return Exact.of(value.b.select(value.ne(value), largest, bits.xor(bits.shr(width - 1).and(largest))));
}

/** Compares two values of one type in SQL's order. */
export function compareStaged(name: Comparison, x: Staged, y: Staged): Value {
  if (x instanceof Text) {
    if ((name !== "eq" && name !== "ne") || !equalsByBytes(x)) return orderOf(x, y).compare(name, 0);
    return name === "eq" ? x.equals(y as Text) : x.equals(y as Text).not();
  }
  if (x instanceof Value && x.element !== "bool") return compareFloats(name, x, y as Value);
  return ordinalOf(x).compare(name, ordinalOf(y as typeof x));
}

/** An `i32` that is negative, zero or positive as `x` comes before, with or after `y`. */
export function orderOf(x: Staged, y: Staged): Value {
  if (!(x instanceof Text))
    return compareStaged("gt", x, y)
      .to("i32")
      .sub(compareStaged("lt", x, y).to("i32"));
  const other = y as Text;
  return x.nested ? nestedOrder(x.nested)(x.head.b, x.data, x.length, other.data, other.length)[0] : x.compare(other);
}

/** Floats and intervals can be equal with different bytes. */
export function equalsByBytes({ nested }: Text): boolean {
  return !nested || !someType(nested, (type) => isFloat(type) || type.id === "INTERVAL");
}

/** The first children that differ decide, and a NULL child is a value above all others. */
const nestedOrder = routineByType("compare", ["ptr", "i32", "ptr", "i32"], ["i32"], (type) => (b, p, m, q, n) => {
  const [x, y] = [Text.of(p, m).as(type), Text.of(q, n).as(type)];
  const decideBy = (first: Datum, second: Datum): void => {
    const byNulls = second.valid.to("i32").sub(first.valid.to("i32"));
    const order = b.select(first.valid.and(second.valid), orderOf(first.value, second.value), byNulls);
    b.if(order.ne(0), () => b.return(order));
  };
  if (type.id === "STRUCT") {
    type.fields.forEach((_, i) => decideBy(fieldOf(x, i), fieldOf(y, i)));
    return [b.i32(0)];
  }
  const [xs, ys] = [new List(x), new List(y)];
  b.for(0, xs.length.min(ys.length), (i) => decideBy(xs.at(i), ys.at(i)));
  return [xs.length.sub(ys.length)];
});

function isNaN(x: Value): Value {
  return x.constant === undefined ? x.ne(x) : x.b.bool(Number.isNaN(x.constant));
}

function compareFloats(name: Comparison, x: Value, y: Value): Value {
  switch (name) {
    case "eq":
      return x.eq(y).or(isNaN(x).and(isNaN(y)));
    case "le":
      return x.le(y).or(isNaN(y));
    case "ge":
      return compareFloats("le", y, x);
    default:
      return compareFloats(name === "ne" ? "eq" : name === "lt" ? "ge" : "le", x, y).not();
  }
}

/** Equality as GROUP BY sees it, where NULL equals NULL. Codes must be of one shared dictionary. */
export function notDistinct(x: Packed, y: Packed): Value {
  if (x.value instanceof Coded) return x.value.code.eq((y.value as Coded).code);
  const equal = compareStaged("eq", x.value, y.value as Staged);
  return x.valid.b.select(x.valid, y.valid.and(equal), y.valid.not());
}

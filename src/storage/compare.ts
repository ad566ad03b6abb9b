import type { Variable } from "../jit/builder.ts";
import { rangeOfElement } from "../jit/element.ts";
import { Exact } from "../jit/exact.ts";
import { defineRoutine } from "../jit/routine.ts";
import { type Comparison, Value } from "../jit/value.ts";
import { someType } from "../types/nested-type.ts";
import { isFloat, MICROS_PER_DAY, rangeContains } from "../types/sql-type.ts";
import { Coded, type Datum, type Interval, type Packed, type Staged } from "./datum.ts";
import { INLINE_BYTES } from "./layout.ts";
import { fieldOf, fieldsOf, List, routineByType } from "./nested.ts";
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
function equalsByBytes({ nested }: Text): boolean {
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

const MULTIPLIER = 0x9e37_79b9_7f4a_7c15n;
const FINAL_MULTIPLIER = 0xd6e8_feb8_6659_fd93n;

function mix(hash: Value, word: Value): Value {
  const product = hash.xor(word).mul(MULTIPLIER);
  return product.xor(product.shr(32));
}

/** The string is at least thirteen bytes long. */
const hashLongBytes = defineRoutine("hash_bytes", ["ptr", "i32"], ["u64"], (b, data, length) => {
  const last = data.add(length.sub(8));
  const [even, odd] = [MULTIPLIER, FINAL_MULTIPLIER].map((seed) => b.variable(b.constant("u64", seed))) as [
    Variable,
    Variable,
  ];
  b.for(
    data,
    last,
    (at) => {
      even.set(mix(even.get(), at.load("u64")));
      odd.set(mix(odd.get(), at.add(8).min(last).load("u64")));
    },
    16,
  );
  return [mix(even.get(), last.load("u64")).add(odd.get())];
});

const nestedHash = routineByType("hash", ["ptr", "i32"], ["u64"], (type) => (b, data, length) => {
  const value = Text.of(data, length).as(type);
  if (type.id === "STRUCT") return [hashOf(fieldsOf(value))];
  const hash = b.variable(b.constant("u64", 0));
  new List(value).forEach((element) => hash.set(mix(hash.get(), hashOf([element]))));
  return [hash.get()];
});

function wordsToHash(value: Staged | Coded): Value[] {
  if (value instanceof Coded) return [value.code.to("u64")];
  if (value instanceof Text) {
    const { b } = value.head;
    if (!equalsByBytes(value)) return nestedHash(value.nested!)(b, value.data, value.length);
    const rest = b.variable(value.tail);
    b.if(value.length.gt(INLINE_BYTES), () => rest.set(hashLongBytes(b, value.tail.to("ptr"), value.length)[0]));
    return [value.head, rest.get()];
  }
  const ordinal = ordinalOf(value);
  if (rangeContains(rangeOfElement("i64"), ordinal.range)) return [ordinal.to("u64")];
  // One value must hash alike whatever range it is known to have, so the high half adds nothing to one that fits 64 bits.
  const { low, high } = ordinal.wide();
  return [low.add(high.sub(low.to("i64").shr(63)).to("u64").mul(FINAL_MULTIPLIER))];
}

/** A `u64` whose high 32 bits are well mixed. Keys that are not distinct hash alike. There is at least one key. */
export function hashOf(keys: readonly Packed[]): Value {
  const { b } = keys[0]!.valid;
  const words = keys.flatMap(({ value, valid }) =>
    wordsToHash(value).map((word) => b.select(valid, word, FINAL_MULTIPLIER)),
  );
  return words.reduce(mix, b.constant("u64", 0)).mul(FINAL_MULTIPLIER);
}

// The values are DuckDB's, so that a query which splits rows by their hashes gives the same parts.
import { Exact } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, Interval, present, type Staged } from "../../storage/staged/datum.ts";
import { fieldsOf, List } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { childTypes, isNested } from "../../types/nested-type.ts";
import { MICROS_PER_DAY, rangeOfType, type SqlType, typeName, UBIGINT } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { nullAware } from "../overload.ts";
import { unsignedBits } from "../numeric/unsigned.ts";

const MULTIPLIER = 0xd6e8_feb8_6659_fd93n;
const NULL_HASH = 0xbf58_476d_1ce4_e5b9n;
const BYTES = { seed: 0xe17a_1465n, multiplier: 0xc6a4_a793_5bd1_e995n };
const NAN_BITS = { f32: 0x7fc0_0000n, f64: 0x7ff8_0000_0000_0000n };

function fold(word: Value): Value {
  return word.xor(word.shr(32));
}

function mix(word: Value): Value {
  return fold(fold(fold(word.to("u64")).mul(MULTIPLIER)).mul(MULTIPLIER));
}

function combine(before: Value, next: Value): Value {
  return fold(before).mul(MULTIPLIER).xor(next);
}

const hashBytes = defineRoutine("hash_text", ["ptr", "i32"], ["u64"], (b, data, length) => {
  const hash = b.variable(length.to("u64").mul(BYTES.multiplier).xor(BYTES.seed));
  const absorb = (at: Value): void => {
    const spare = b.i32(8).sub(length.sub(at)).max(0).shl(3);
    hash.set(hash.get().xor(data.add(at).load("u64").shl(spare).shr(spare)).mul(MULTIPLIER));
  };
  b.for(0, length, absorb, 8);
  return [mix(hash.get())];
});

function hashInterval({ months, days, micros }: Interval): Value {
  const allDays = days.add(micros.floorDiv(MICROS_PER_DAY));
  const parts = [months.add(allDays.floorDiv(30)), allDays.floorMod(30), micros.floorMod(MICROS_PER_DAY)];
  return parts.map((part) => mix(part.to("i64"))).reduce((all, each) => all.xor(each));
}

export function hashValue(value: Staged, type: SqlType): Value {
  if (type.id === "BIT" || type.id === "TIMETZ") throw unsupported(`The hash of a ${typeName(type)}`);
  if (value instanceof Text) return hashBytes(value.data.b, value.data, value.length)[0];
  if (value instanceof Interval) return hashInterval(value);
  if (value instanceof Exact) {
    const { min, max } = rangeOfType(type);
    if (max - min < 2n ** 64n) return mix(value.to(max - min < 2n ** 32n ? "u32" : "u64"));
    const { low, high } = type.id === "UHUGEINT" ? unsignedBits(value) : value.wide();
    return mix(low).xor(mix(high));
  }
  if (value.element === "bool") return mix(value);
  const bits = value.add(0).reinterpret(value.element === "f32" ? "u32" : "u64");
  return mix(value.b.select(value.ne(value), NAN_BITS[value.element as "f32" | "f64"], bits));
}

/** Goes on from the hash of the values `before`. Fields and elements count as further values. */
function hashDatum({ value, valid }: Datum, type: SqlType, before?: Value): Value {
  const { b } = valid;
  if (!isNested(type)) {
    const own = b.select(valid, hashValue(value, type), NULL_HASH);
    return before ? combine(before, own) : own;
  }
  const initial = before ?? b.constant("u64", NULL_HASH);
  if (type.id === "STRUCT") return hashAll(fieldsOf(value as Text), childTypes(type), before) ?? initial;
  const hash = b.variable(initial);
  new List(value as Text).forEach((element, index) => {
    const own = hashDatum(element, type.element);
    hash.set(b.select(index.eq(0).and(b.bool(!before)), own, combine(hash.get(), own)));
  });
  return hash.get();
}

function hashAll(values: readonly Datum[], types: readonly SqlType[], before?: Value): Value | undefined {
  return values.reduce((hash, each, i) => hashDatum(each, types[i]!, hash), before);
}

export const HASH: ScalarDefinition = {
  name: "hash",
  doc: "A UBIGINT that is the same for equal values of one type. It is not cryptographic.",
  example: { sql: "hash(1)", result: "4717996019076358352" },
  overloads(args) {
    const params = args.map(({ type }) => type);
    const hash = (values: Datum[]): Exact => Exact.of(hashAll(values, params)!);
    return args.length > 0 ? [nullAware(params, UBIGINT, (k, ...values) => present(k.b, hash(values)))] : [];
  },
};

import type { Variable } from "../../jit/builder.ts";
import { rangeOfElement } from "../../jit/element.ts";
import { defineRoutine } from "../../jit/routine.ts";
import { Value } from "../../jit/value.ts";
import { rangeContains } from "../../types/sql-type.ts";
import { INLINE_BYTES } from "../layout.ts";
import { equalsByBytes, ordinalOf } from "./compare.ts";
import { Coded, type Packed, type Staged } from "./datum.ts";
import { fieldsOf, List, routineByType } from "./nested.ts";
import { Text } from "./text.ts";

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

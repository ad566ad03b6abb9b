// Values as unsigned bits or bytes that order as the values do, for a radix sort.

import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import { ordinalOf } from "./compare.ts";
import type { Datum, Interval } from "./datum.ts";
import { fieldsOf, List, routineByType } from "./nested.ts";
import { Text } from "./text.ts";

/** The lowest `bits` bits of a `u64`. */
export interface Bits {
  readonly value: Value;
  readonly bits: number;
}

/** As few bits as the value's range allows, the highest first. */
export function orderedBits(value: Exact | Value | Interval): Bits[] {
  const ordinal = ordinalOf(value);
  const { min, max } = ordinal.range;
  const bits = max === min ? 0 : (max - min).toString(2).length;
  if (bits <= 64) return [{ value: ordinal.to("u64").sub(min), bits }];
  const { low, high } = ordinal.wide().sub(Wide.constant(ordinal.b, min));
  return [
    { value: high.to("u64"), bits: bits - 64 },
    { value: low, bits: 64 },
  ];
}

export function reverseBytes(word: Value): Value {
  const swap = (x: Value, bits: number, mask: bigint): Value => x.and(mask).shl(bits).or(x.shr(bits).and(mask));
  return swap(swap(swap(word, 8, 0x00ff_00ff_00ff_00ffn), 16, 0x0000_ffff_0000_ffffn), 32, 0xffff_ffffn);
}

/** What comes before a child. The end of a list sorts first, and NULL last. */
const Tag = { end: 0, value: 1, null: 2 } as const;

/** A nested value as a plain string. `allocate` gives room, with eight more bytes that may be overwritten. */
export function orderedBytes(nested: Text, allocate: (bytes: Value) => Value): Text {
  const start = allocate(nested.length.shl(1).add(1));
  return Text.of(start, writeValue(start, nested).sub(start), false);
}

const writeNested = routineByType("order", ["ptr", "ptr", "i32"], ["ptr"], (type) => (b, start, data, length) => {
  const value = Text.of(data, length).as(type);
  const end = b.variable(start);
  const writeChild = ({ value: child, valid }: Datum): void => {
    end.set(writeByte(end.get(), b.select(valid, b.i32(Tag.value), Tag.null)));
    b.if(valid, () => end.set(writeValue(end.get(), child)));
  };
  if (type.id === "STRUCT") {
    fieldsOf(value).forEach(writeChild);
    return [end.get()];
  }
  new List(value).forEach(writeChild);
  return [writeByte(end.get(), b.i32(Tag.end))];
});

/** Returns the end of what it wrote. */
function writeValue(start: Value, value: Datum["value"]): Value {
  const { b } = start;
  if (!(value instanceof Text)) {
    return orderedBits(value).reduce((at, part) => {
      const bytes = Math.ceil(part.bits / 8);
      at.store(reverseBytes(part.value.shl((64 - 8 * bytes) % 64)));
      return at.add(bytes);
    }, start);
  }
  if (value.nested) return writeNested(value.nested)(b, start, value.data, value.length)[0];
  // A zero byte is followed by a one, so that the two zeros which end a string sort before anything in it.
  const end = b.variable(start);
  b.for(value.data, value.data.add(value.length), (at) => {
    const byte = at.load("u8");
    end.get().store(byte.to("u16").or(0x100));
    end.set(end.get().add(byte.eq(0).to("i32").add(1)));
  });
  end.get().store(b.constant("u16", 0));
  return end.get().add(2);
}

function writeByte(at: Value, byte: Value): Value {
  at.store(byte.to("u8"));
  return at.add(1);
}

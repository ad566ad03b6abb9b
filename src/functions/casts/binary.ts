import { bytesOf, integerElement, narrowestElement } from "../../jit/element.ts";
import { Exact, type OnOverflow } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import type { Staged } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { isFloat, isInteger, rangeOfType, type SqlType } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { ZERO } from "./number-text.ts";
import { floatElement } from "../numeric/numbers.ts";
import { asLength } from "../text/strings.ts";
import { fromUnsignedBits, unsignedBits } from "../numeric/unsigned.ts";
import { byteAt } from "../text/bytes.ts";
import { writeText } from "../text/writer.ts";

// Casts that go by way of a value's bytes, with the most significant first: those of BIT and UUID.

type Conversion = (k: Kernel, value: Staged, reject: OnOverflow) => Staged;

export function swapBytes(word: Value): Value {
  const swap = (x: Value, mask: bigint, bits: number): Value => x.and(mask).shl(bits).or(x.shr(bits).and(mask));
  const pairs = swap(word.to("u64"), 0x00ff_00ff_00ff_00ffn, 8);
  return swap(swap(pairs, 0x0000_ffff_0000_ffffn, 16), 0xffff_ffffn, 32);
}

/** The last `count` of an integer's sixteen bytes. */
export function bigEndianBytes(k: Kernel, { low, high }: Wide, count = 16): Text {
  const data = k.allocate(16);
  data.store(swapBytes(high));
  data.store(swapBytes(low), 8);
  return Text.of(data.add(16 - count), k.b.i32(count));
}

export function loadBigEndian(data: Value): Wide {
  return new Wide(swapBytes(data.load("u64", 8)), swapBytes(data.load("u64")));
}

/** Each byte as eight zeros and ones. */
export function binaryDigits(k: Kernel, text: Text): Text {
  const spread = (byte: Value): Value => byte.to("u64").mul(0x8040_2010_0804_0201n).shr(7).and(0x0101_0101_0101_0101n);
  return writeText(k, asLength(text.length).mul(8), (out) =>
    k.b.for(0, text.length, (at) => {
      out.end.get().store(spread(byteAt(text, at)).or(0x3030_3030_3030_3030n));
      out.skip(8);
    }),
  );
}

/** Packs zeros and ones into the bytes that end at `end`, and says whether it met no other character. */
const packBits = defineRoutine("pack_digits", ["ptr", "i32", "ptr"], ["bool"], (b, digits, length, end) => {
  const [byte, seen] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  b.for(0, length, (i) => {
    const [digit, left] = [digits.add(i).load("u8").to("i32").xor(ZERO), length.sub(i).sub(1)];
    seen.set(seen.get().or(digit));
    byte.set(byte.get().shl(1).or(digit.and(1)));
    end.add(left.shr(3).not()).store(byte.get().to("u8"));
  });
  return [seen.get().le(1)];
});

/** The first byte is filled up with zeros. `reject` gets the rows with another character than 0 and 1. */
export function bytesOfDigits(k: Kernel, { data, length }: Text, reject: OnOverflow): Text {
  const size = length.add(7).shr(3);
  const out = k.allocate(size);
  reject(packBits(k.b, data, length, out.add(size))[0].not());
  return Text.of(out, size);
}

/** The bytes that a number is cast to and from BIT by. */
function widthOfNumber(type: SqlType): number | undefined {
  if (type.id === "BOOLEAN") return 1;
  if (type.id === "HUGEINT" || type.id === "UHUGEINT") return 16;
  if (isFloat(type)) return bytesOf(floatElement(type));
  return isInteger(type) ? bytesOf(narrowestElement(rangeOfType(type))!) : undefined;
}

export function bitsOfNumber(value: Exact | Value, type: SqlType): Wide {
  if (value instanceof Exact) return type.id === "UHUGEINT" ? unsignedBits(value) : value.wide();
  return Wide.of(isFloat(type) ? value.reinterpret(integerElement(value.laneBytes, false)) : value.to("u64"));
}

function numberOfBits(bits: Wide, type: SqlType, width: number): Staged {
  if (type.id === "BOOLEAN") return bits.low.ne(0);
  if (width === 16) return type.id === "UHUGEINT" ? fromUnsignedBits(bits) : Exact.of(bits);
  if (isFloat(type)) return bits.low.to(integerElement(width, false)).reinterpret(floatElement(type));
  return Exact.of(bits.low.to(narrowestElement(rangeOfType(type))!));
}

function fromBit(to: SqlType): Conversion | undefined {
  if (to.id === "BLOB") return (k, bits, reject) => bytesOfDigits(k, bits as Text, reject);
  const width = widthOfNumber(to);
  if (!width) return undefined;
  return (k, bits, reject) => {
    const { data, length } = bits as Text;
    reject(length.gt(8 * width));
    const bytes = k.scratch(16);
    bytes.store(k.b.constant("u8", 0).broadcast(16));
    packBits(k.b, data, length.min(8 * width), bytes.add(16));
    return numberOfBits(loadBigEndian(bytes), to, width);
  };
}

function toBit(from: SqlType): Conversion | undefined {
  const width = widthOfNumber(from);
  if (width) return (k, value) => binaryDigits(k, bigEndianBytes(k, bitsOfNumber(value as Value, from), width));
  if (from.id !== "BLOB") return undefined;
  return (k, bytes, reject) => {
    reject((bytes as Text).length.eq(0));
    return binaryDigits(k, bytes as Text);
  };
}

const WITH_UUID: Readonly<Record<string, Conversion>> = {
  "UUID UHUGEINT": (_, value) => value,
  "UHUGEINT UUID": (_, value) => value,
  "UUID BLOB": (k, value) => bigEndianBytes(k, unsignedBits(value as Exact)),
  "BLOB UUID": (_, value, reject) => {
    reject((value as Text).length.ne(16));
    return fromUnsignedBits(loadBigEndian((value as Text).data));
  },
};

export function binaryConversion(from: SqlType, to: SqlType): Conversion | undefined {
  if (from.id === "BIT") return fromBit(to);
  return to.id === "BIT" ? toBit(from) : WITH_UUID[`${from.id} ${to.id}`];
}

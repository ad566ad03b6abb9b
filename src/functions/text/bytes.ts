import { BYTE_INDEXES } from "../../jit/element.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";

/** Bytes in memory, without the view that a `Text` has too. */
export type Bytes = Pick<Text, "data" | "length">;

/** A test of a `u8`, or of sixteen lanes of them. */
export type ByteTest = (bytes: Value) => Value;

export function code(character: string): number {
  return character.charCodeAt(0);
}

export function between({ data }: Bytes, from: Value, to: Value): Bytes {
  return { data: data.add(from), length: to.sub(from) };
}

export function byteAt({ data }: Pick<Bytes, "data">, at: Value | number): Value {
  return data.add(at).load("u8");
}

/** The ASCII characters of `set`, where `a-z` is a range. */
export function oneOf(set: string): ByteTest {
  const ranges = Array.from(set.matchAll(/(.)(?:-(.))?/gs), ([, low, high = low]) => [code(low!), code(high!)]);
  return (bytes) =>
    ranges
      .map(([low, high]) => (low === high ? bytes.eq(low!) : bytes.sub(low!).le(high! - low!)))
      .reduce((any, each) => any.or(each));
}

export const isDigit = oneOf("0-9");
export const isSpace = oneOf(" \t-\r");
export const beyondAscii: ByteTest = (bytes) => bytes.ge(0x80);

/** How many of sixteen `bool` lanes come before the first true one. A bitmask would take ARM twice as long. */
export function lanesBefore(mask: Value): Value {
  const [low, high] = [0, 1].map((half) => mask.reinterpret("u64").lane(half)) as [Value, Value];
  return mask.b.select(low.eq(0), high.unary("ctz").add(64), low.unary("ctz")).to("i32").shr(3);
}

/** The offset of the first byte from `from` on that passes `test`, or the length if none does. */
export function firstByte({ data, length }: Bytes, test: ByteTest, from: Value = data.b.i32(0)): Value {
  const at = data.b.variable(from);
  data.b.loop(({ exit }) => {
    const passed = lanesBefore(test(data.add(at.get()).load("u8", 0, 16)));
    // With a branch, the next block's address does not wait for this one's bytes.
    data.b.if(passed.lt(16), () => {
      at.set(at.get().add(passed));
      exit();
    });
    at.set(at.get().add(16));
    exit(at.get().ge(length));
  });
  return at.get().min(length);
}

/** Gives the offset of the first wanted byte from `from` on, or the length. `from` never goes back. */
export type Seeker = (from: Value) => Value;

/** `firstByte` for bytes that lie close together: it tests 64 at a time and keeps their bits, so most searches only shift. */
export function seekerOf({ data, length }: Bytes, test: ByteTest): Seeker {
  const { b } = data;
  const [start, bits] = [b.variable(b.i32(-64)), b.variable(b.constant("u64", 0))];
  const bitsAt = (at: Value): Value =>
    test(data.add(at.min(length)).load("u8", 0, 16))
      .bitmask()
      .to("u32")
      .to("u64");
  return (from) => {
    const at = b.variable(from);
    b.loop(({ exit, repeat }) => {
      const passed = at.get().sub(start.get());
      const ahead = bits.get().shr(passed);
      b.if(passed.lt(64), () =>
        b.if(ahead.ne(0), () => {
          at.set(at.get().add(ahead.unary("ctz").to("i32")));
          exit();
        }),
      );
      at.set(at.get().max(start.get().add(64)));
      exit(at.get().ge(length));
      start.set(at.get());
      bits.set([0, 16, 32, 48].map((i) => bitsAt(at.get().add(i)).shl(i)).reduce((all, each) => all.or(each)));
      repeat();
    });
    return at.get().min(length);
  };
}

/** The offset of the last byte that passes `test`, or -1. */
export function lastByte({ data, length }: Bytes, test: ByteTest): Value {
  const { b } = data;
  const found = b.variable(b.i32(-1));
  const searchBlock = (at: Value): void => {
    const bits = bitsWhere({ data, length }, at, test);
    found.set(b.select(bits.eq(0), found.get(), at.add(31).sub(bits.unary("clz"))));
  };
  b.for(0, length, searchBlock, 16);
  return found.get();
}

export function hasByte(bytes: Bytes, test: ByteTest): Value {
  return firstByte(bytes, test).lt(bytes.length);
}

/** A bit for each of the sixteen bytes from `at` that is in the string and passes `test`. */
export function bitsWhere({ data, length }: Bytes, at: Value, test: ByteTest): Value {
  const inString = data.b.i32(1).shl(length.sub(at).min(16)).sub(1);
  return test(data.add(at).load("u8", 0, 16))
    .bitmask()
    .and(inString);
}

/** Whether up to eight ASCII characters are at an offset. To ignore their case, they must be small letters. */
export function hasWord({ data, length }: Bytes, at: Value | number, word: string, ignoresCase = false): Value {
  const bits = Array.from(word).reduceRight((all, letter) => (all << 8n) | BigInt(code(letter)), 0n);
  const found = data
    .add(at)
    .load("u64")
    .or(ignoresCase ? 0x2020_2020_2020_2020n : 0n);
  return found
    .and(2n ** BigInt(8 * word.length) - 1n)
    .eq(bits)
    .and(length.sub(at).ge(word.length));
}

export function withoutLowestBit(bits: Value): Value {
  return bits.and(bits.sub(1));
}

/** The length of a character, from its first byte as a `u8`. */
export function characterBytes(first: Value): Value {
  return first.to("i32").shl(24).not().unary("clz").max(1);
}

/** Of a character past ASCII, which has `size` bytes. */
export function codePointAt(character: Value, size: Value): Value {
  const { b } = character;
  const point = b.variable(character.load("u8").to("i32").and(b.i32(0x7f).shr(size)));
  b.for(1, size, (i) => point.set(point.get().shl(6).or(character.add(i).load("u8").to("i32").and(0x3f))));
  return point.get();
}

/** The character of a `u8` digit of a base up to 36. `ten` is the letter that follows `9`. */
export function digitCharacter(digit: Value, ten: "a" | "A"): Value {
  return digit.b.select(digit.lt(10), digit.add(code("0")), digit.add(code(ten) - 10));
}

/** The value of a hexadecimal digit as `i32`, or -1. */
export function hexValue(byte: Value): Value {
  const { b } = byte;
  const [digit, letter] = [byte.sub(code("0")), byte.or(0x20).sub(code("a"))];
  return b.select(digit.lt(10), digit.to("i32"), b.select(letter.lt(6), letter.to("i32").add(10), -1));
}

const INTERLEAVED = BYTE_INDEXES.map((i) => (i >> 1) + 16 * (i & 1));

/** Writes two digits for each byte, and up to fifteen bytes past them. */
export const writeHex = defineRoutine("write_hex", ["ptr", "ptr", "i32", "u8"], [], (b, to, from, length, ten) => {
  const digits = (half: Value): Value => b.select(half.lt(10), half.add(code("0")), half.add(ten.sub(10)));
  const writeBlock = (at: Value): void => {
    const bytes = from.add(at).load("u8", 0, 16);
    to.add(at.shl(1)).store(digits(bytes.shr(4)).shuffle(digits(bytes.and(15)), INTERLEAVED));
  };
  b.for(0, length, writeBlock, 8);
});

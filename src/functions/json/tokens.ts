// The pieces of JSON text, for generated code. Offsets are in bytes, and nothing reads far past a string's end.
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import {
  between,
  byteAt,
  type Bytes,
  type ByteTest,
  code,
  digitCharacter,
  firstByte,
  hexValue,
  oneOf,
  type Seeker,
} from "../text/bytes.ts";
import { rewriteBytes, Writer } from "../text/writer.ts";

/** The letters of the short escapes, and the characters that they stand for. */
const ESCAPES = { '"': '"', "\\": "\\", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const SURROGATES = { high: 0xd800, low: 0xdc00, count: 0x400 };

export const isOpener: ByteTest = (bytes) => bytes.or(0x20).eq(code("{"));
export const isCloser: ByteTest = (bytes) => bytes.or(0x20).eq(code("}"));
export const needsEscape: ByteTest = (bytes) => oneOf('"\\')(bytes).or(bytes.lt(0x20));
const isSpace = oneOf(" \t\n\r");

/** Zero past the end. */
export function peek(json: Bytes, at: Value | number): Value {
  return json.data.b.select(json.length.gt(at), byteAt(json, at), 0);
}

export function isAt(json: Bytes, at: Value | number, characters: string): Value {
  return oneOf(characters)(peek(json, at));
}

/** The offset past the bytes from `from` on that pass `test`, which zero must not. */
export function skipWhile(json: Bytes, from: Value, test: ByteTest): Value {
  const at = from.b.variable(from);
  from.b.while(
    () => test(peek(json, at.get())),
    () => at.set(at.get().add(1)),
  );
  return at.get();
}

export function skipSpace(json: Bytes, from: Value): Value {
  const at = from.b.variable(from);
  from.b.if(byteAt(json, from).le(code(" ")), () => at.set(skipWhile(json, from, isSpace)));
  return at.get();
}

/** What is between a string's quotes, and the offset after them. */
export interface Quoted extends Bytes {
  readonly hasEscapes: Value;
  readonly next: Value;
}

export const isQuoteOrEscape = oneOf('"\\');

/** `seek` must stop at each quote and backslash, and may at other bytes. */
export function stringAt(
  json: Bytes,
  quote: Value,
  seek: Seeker = (from) => firstByte(json, isQuoteOrEscape, from),
): Quoted {
  const { b } = quote;
  const [at, hasEscapes] = [b.variable(quote.add(1)), b.variable(b.bool(false))];
  b.loop(({ exit }) => {
    at.set(seek(at.get()));
    exit(at.get().eq(json.length));
    exit(byteAt(json, at.get()).eq(code('"')));
    const isEscape = byteAt(json, at.get()).eq(code("\\"));
    hasEscapes.set(hasEscapes.get().or(isEscape));
    at.set(at.get().add(isEscape.to("i32")).add(1));
  });
  return {
    ...between(json, quote.add(1), at.get()),
    hasEscapes: hasEscapes.get(),
    next: at.get().add(1).min(json.length),
  };
}

/** The code point of the escape at an offset, which is negative if it is malformed, and the escape's length. */
export const readEscape = defineRoutine(
  "json_read_escape",
  ["ptr", "i32", "i32"],
  ["i32", "i32"],
  (b, data, length, at) => {
    const json = { data, length };
    for (const [letter, character] of Object.entries({ ...ESCAPES, "/": "/" })) {
      b.if(isAt(json, at.add(1), letter), () => b.return(b.i32(code(character)), b.i32(2)));
    }
    const unitAt = (start: Value): Value => {
      const unit = [2, 3, 4, 5]
        .map((i) => hexValue(peek(json, start.add(i))))
        .reduce((all, digit) => all.shl(4).or(digit));
      return b.select(isAt(json, start, "\\").and(isAt(json, start.add(1), "u")), unit, -1);
    };
    const isBelow = (x: Value, count: number): Value => x.to("u32").lt(count);
    const unit = unitAt(at);
    const [high, low] = [unit.sub(SURROGATES.high), unitAt(at.add(6)).sub(SURROGATES.low)];
    b.if(isBelow(high, 2 * SURROGATES.count).not(), () => b.return(unit, b.select(unit.lt(0), b.i32(1), 6)));
    b.if(isBelow(high.or(low), SURROGATES.count), () => b.return(high.shl(10).add(low).add(0x10000), b.i32(12)));
    return [b.i32(-1), b.i32(1)];
  },
);

/** Writes what a string's content stands for, which is never longer, and gives its length. */
export const unescape = defineRoutine("json_unescape", ["ptr", "ptr", "i32"], ["i32"], (b, to, data, length) => {
  const out = new Writer(to);
  rewriteBytes(out, { data, length }, oneOf("\\"), (at) => {
    const [point, size] = readEscape(b, data, length, at);
    out.character(point.max(0));
    return size;
  });
  return [out.length];
});

/** The longest that an escape is of one byte. */
export const ESCAPE_BYTES = 6;

/** `byte` needs an escape. */
export function writeEscape(out: Writer, byte: Value): void {
  const { b } = byte;
  const letter = Object.entries(ESCAPES).reduce(
    (rest, [each, character]) => b.select(byte.eq(code(character)), code(each), rest),
    byte.like(code("u")),
  );
  out.put("\\");
  out.put(letter);
  b.if(letter.eq(code("u")), () => {
    out.put("00");
    for (const half of [byte.shr(4), byte.and(15)]) out.put(digitCharacter(half, "A"));
  });
}

import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { BIGINT, BLOB, HUGEINT, INTEGER, type SqlType, UBIGINT, UHUGEINT, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { decodedText } from "../casts/text.ts";
import {
  beyondAscii,
  byteAt,
  type Bytes,
  type ByteTest,
  code,
  digitCharacter,
  hexValue,
  oneOf,
  writeHex,
} from "../text/bytes.ts";
import { type Digest, digestOf, MD5, SHA1, SHA256 } from "../text/digests.ts";
import { rewriteBytes, writeText } from "../text/writer.ts";
import { binaryDigits, bitsOfNumber } from "../casts/binary.ts";
import { fromUnsignedBits } from "../numeric/unsigned.ts";
import { Wide } from "../../jit/wide.ts";

const MAX_BASE = 36n;
const MAX_DIGITS = 64n;

function hexOfBytes(k: Kernel, { data, length }: Bytes, ten = "A"): Text {
  return writeText(k, asLength(length).mul(2), (out) => {
    writeHex(k.b, out.start, data, length, code(ten));
    out.skip(length.shl(1));
  });
}

/** The two's complement, with `width` bits to a digit and no zeros in front. */
export function digitsOfBits(k: Kernel, x: Exact, type: SqlType, width: number, ten: "a" | "A" = "A"): Text {
  const { b } = k;
  const whole = bitsOfNumber(x, type);
  const low = whole.low;
  const high = type.id.endsWith("HUGEINT") ? whole.high.to("u64") : low.like(0);
  const bitsIn = (word: Value): Value => b.i32(64).sub(word.unary("clz").to("i32"));
  const bits = b.select(high.eq(0), bitsIn(low.or(1)), bitsIn(high).add(64));
  const count = bits.add(width - 1).div(width);
  return writeText(k, 128 / width, (out) =>
    b.for(0, count, (i) => {
      const at = count.sub(i).sub(1).mul(width);
      const digit = b.select(at.lt(64), low, high).shr(at.and(63));
      out.put(digitCharacter(digit.to("u8").and(2 ** width - 1), ten));
    }),
  );
}

function inBits(
  width: number,
  ofBytes: (k: Kernel, text: Text) => Text,
  ...strings: SqlType[]
): ScalarDefinition["overloads"] {
  return () => [
    ...strings.map((type) => strict([type], VARCHAR, ofBytes)),
    ...[BIGINT, UBIGINT, HUGEINT, UHUGEINT].map((type) =>
      strict([type], VARCHAR, (k, x: Exact) => digitsOfBits(k, x, type, width)),
    ),
  ];
}

function toBase(k: Kernel, x: Exact, base: Exact, ...[fewest = Exact.constant(k.b, 0)]: Exact[]): Text {
  const { b } = k;
  k.fail(x.lt(0), "invalid-input", "The number of to_base must not be negative.");
  k.fail(base.within({ min: 2n, max: MAX_BASE }).not(), "invalid-input", `A base must be from 2 to ${MAX_BASE}.`);
  const isTooWide = fewest.within({ min: 0n, max: MAX_DIGITS }).not();
  k.fail(isTooWide, "invalid-input", `The least length of to_base must be from 0 to ${MAX_DIGITS}.`);
  const end = k.allocate(Number(MAX_DIGITS)).add(Number(MAX_DIGITS));
  const [at, rest] = [b.variable(end), b.variable(x.to("u64"))];
  b.loop(({ exit }) => {
    at.set(at.get().add(-1));
    at.get().store(digitCharacter(rest.get().rem(base.to("u64")).to("u8"), "A"));
    rest.set(rest.get().div(base.to("u64")));
    exit(
      rest
        .get()
        .eq(0)
        .and(end.sub(at.get()).ge(fewest.to("i32"))),
    );
  });
  return Text.of(at.get(), end.sub(at.get()));
}

function urlEncode(k: Kernel, text: Text): Text {
  const isReserved: ByteTest = (bytes) => oneOf("a-zA-Z0-9_~.-")(bytes).not();
  return writeText(k, asLength(text.length).mul(3), (out) =>
    rewriteBytes(out, text, isReserved, (at) => {
      out.put("%");
      for (const half of [byteAt(text, at).shr(4), byteAt(text, at).and(15)]) out.put(digitCharacter(half, "A"));
      return 1;
    }),
  );
}

function urlDecode(k: Kernel, text: Text): Text {
  const { b } = k;
  const decoded = writeText(k, asLength(text.length), (out) =>
    rewriteBytes(out, text, oneOf("%"), (at) => {
      const byte = hexValue(byteAt(text, at.add(1)))
        .shl(4)
        .or(hexValue(byteAt(text, at.add(2))));
      const isEscape = byte.ge(0).and(at.add(2).lt(text.length));
      out.put(b.select(isEscape, byte, code("%")));
      return b.select(isEscape, b.i32(3), 1);
    }),
  );
  return decodedText(k, decoded);
}

function regexpEscape(k: Kernel, text: Text): Text {
  const isPunctuation: ByteTest = (bytes) => oneOf("a-zA-Z0-9_")(bytes).or(beyondAscii(bytes)).not();
  return writeText(k, asLength(text.length).mul(4), (out) =>
    rewriteBytes(out, text, isPunctuation, (at) => {
      const byte = byteAt(text, at);
      out.put("\\");
      k.b.if(
        byte.eq(0),
        () => out.put("x00"),
        () => out.put(byte),
      );
      return 1;
    }),
  );
}

function digesting(name: string, digest: Digest, start: string): ScalarDefinition {
  const emit = (k: Kernel, text: Text): Text =>
    hexOfBytes(k, { data: digestOf(k, digest, text), length: k.b.i32(digest.bytes) }, "a");
  return {
    name,
    doc: `The ${name.toUpperCase()} digest of a string or a BLOB, in hexadecimal.`,
    example: { sql: `left(${name}('abc'), 8)`, result: start },
    overloads: () => [VARCHAR, BLOB].map((type) => strict([type], VARCHAR, emit)),
  };
}

function md5As(returns: SqlType, read: (digest: Value) => Exact): ScalarDefinition["overloads"] {
  return () => [VARCHAR, BLOB].map((type) => strict([type], returns, (k, text: Text) => read(digestOf(k, MD5, text))));
}

export const TEXT_CODES: readonly ScalarDefinition[] = [
  {
    name: "hex",
    aliases: ["to_hex"],
    doc: "An integer, or the bytes of a string or a BLOB, in hexadecimal.",
    example: { sql: "hex(255)", result: "FF" },
    overloads: inBits(4, hexOfBytes, VARCHAR, BLOB),
  },
  {
    name: "bin",
    aliases: ["to_binary"],
    doc: "An integer, or the bytes of a string, in binary.",
    example: { sql: "bin(10)", result: "1010" },
    overloads: inBits(1, binaryDigits, VARCHAR),
  },
  {
    name: "to_base",
    doc: "An integer in a base from 2 to 36, with zeros in front up to an optional length.",
    example: { sql: "to_base(35, 36, 3)", result: "00Z" },
    overloads: () => [strict([BIGINT, INTEGER], VARCHAR, toBase), strict([BIGINT, INTEGER, INTEGER], VARCHAR, toBase)],
  },
  {
    name: "url_encode",
    doc: "Writes each byte that has a meaning in a URL as `%` and two digits.",
    example: { sql: "url_encode('a b/é')", result: "a%20b%2F%C3%A9" },
    overloads: () => [strict([VARCHAR], VARCHAR, urlEncode)],
  },
  {
    name: "url_decode",
    doc: "Undoes `url_encode`.",
    example: { sql: "url_decode('a%20b')", result: "a b" },
    overloads: () => [strict([VARCHAR], VARCHAR, urlDecode)],
  },
  {
    name: "regexp_escape",
    doc: "A pattern that matches just this string.",
    example: { sql: "regexp_escape('1+1')", result: "1\\+1" },
    overloads: () => [strict([VARCHAR], VARCHAR, regexpEscape)],
  },
  digesting("md5", MD5, "90015098"),
  digesting("sha1", SHA1, "a9993e36"),
  digesting("sha256", SHA256, "ba7816bf"),
  {
    name: "md5_number",
    doc: "The MD5 digest, as an integer.",
    example: { sql: "md5_number('a')", result: "129134844867590561315626153795017621772" },
    overloads: md5As(UHUGEINT, (digest) => fromUnsignedBits(new Wide(digest.load("u64"), digest.load("u64", 8)))),
  },
  {
    name: "md5_number_lower",
    doc: "The last eight bytes of the MD5 digest, as an integer.",
    example: { sql: "md5_number_lower('a')", result: "7000413967451013937" },
    overloads: md5As(UBIGINT, (digest) => Exact.of(digest.load("u64", 8))),
  },
  {
    name: "md5_number_upper",
    doc: "The first eight bytes of the MD5 digest, as an integer.",
    example: { sql: "md5_number_upper('a')", result: "12157170054180749580" },
    overloads: md5As(UBIGINT, (digest) => Exact.of(digest.load("u64"))),
  },
];

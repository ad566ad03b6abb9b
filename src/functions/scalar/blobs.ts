import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { utf8 } from "../../storage/values.ts";
import { BLOB, VARCHAR } from "../../types/sql-type.ts";
import { bytesOfDigits } from "../casts/binary.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { strict, withSlowPath } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { checkedText, decodedText } from "../casts/text.ts";
import { isUtf8 } from "../text/utf8.ts";
import { type Writer, writeText } from "../text/writer.ts";
import { invalidInput } from "../../types/diagnostic.ts";

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PAD = "=".charCodeAt(0);
const NO_DIGIT = 0x80;

/** Returns what reads the digit that the character at an address stands for, or `NO_DIGIT`. */
function digitReader(k: Kernel, ...alphabets: string[]): (at: Value) => Value {
  const values = new Uint8Array(256).fill(NO_DIGIT);
  for (const alphabet of alphabets) for (let i = 0; i < alphabet.length; i++) values[alphabet.charCodeAt(i)] = i;
  const table = k.data(values);
  return (at) => table.gather("u8", at.load("u8").to("u32")).to("i32");
}

function toBase64(k: Kernel, { data, length }: Text): Text {
  const { b } = k;
  const alphabet = k.text(BASE64).data;
  const writeGroup = (out: Writer, at: Value): void => {
    const there = data
      .add(at)
      .load("u32")
      .and(b.constant("u32", 1).shl(length.sub(at).min(3).shl(3)).sub(1));
    const group = there.shl(16).or(there.and(0xff00)).or(there.shr(16));
    for (let i = 0; i < 4; i++) out.put(alphabet.gather("u8", group.shr(18 - 6 * i).and(63)));
  };
  const size = asLength(length).add(2).floorDiv(3).mul(4);
  return writeText(k, size, (out) => {
    b.for(0, length, (at) => writeGroup(out, at), 3);
    const missing = asLength(length).neg().floorMod(3).to("i32");
    out.skip(missing.neg());
    out.repeat("=", missing);
  });
}

function fromBase64(k: Kernel, { data, length }: Text): Text {
  const { b } = k;
  k.fail(length.and(3).ne(0), "conversion", "The length of base64 text must be a multiple of four.");
  const isPad = (back: number): Value => length.gt(0).and(data.add(length.sub(back).max(0)).load("u8").eq(PAD));
  const digits = length.sub(isPad(1).to("i32")).sub(isPad(1).and(isPad(2)).to("i32"));
  const [out, digitAt] = [k.allocate(length), digitReader(k, BASE64)];
  const [end, seen] = [b.variable(out), b.variable(b.i32(0))];
  const readGroup = (at: Value): void => {
    const values = [0, 1, 2, 3].map((i) => b.select(at.add(i).lt(digits), digitAt(data.add(at).add(i)), 0));
    const group = values.reduce((all, value) => all.shl(6).or(value));
    seen.set(values.reduce((all, value) => all.or(value), seen.get()));
    for (let i = 0; i < 3; i++) end.get().store(group.shr(16 - 8 * i).to("u8"), i);
    end.set(end.get().add(3));
  };
  b.for(0, digits, readGroup, 4);
  k.fail(seen.get().ge(NO_DIGIT), "conversion", "The text has a character that base64 does not use there.");
  return Text.of(out, asLength(digits).mul(3).floorDiv(4).to("i32"));
}

/** An odd count of digits is taken to have a zero in front. */
function fromHex(k: Kernel, { data, length }: Text): Text {
  const { b } = k;
  const size = length.add(1).shr(1);
  const [out, digitAt] = [k.allocate(size), digitReader(k, "0123456789abcdef", "0123456789ABCDEF")];
  const seen = b.variable(b.i32(0));
  b.for(0, size, (i) => {
    const first = i.shl(1).sub(length.and(1));
    const [high, low] = [b.select(first.lt(0), 0, digitAt(data.add(first.max(0)))), digitAt(data.add(first.add(1)))];
    seen.set(seen.get().or(high).or(low));
    out.add(i).store(high.shl(4).or(low).to("u8"));
  });
  k.fail(seen.get().ge(NO_DIGIT), "invalid-input", "The text has a character that is not a hexadecimal digit.");
  return Text.of(out, size);
}

const REPLACEMENTS: Readonly<Record<string, string>> = { replace: "?", ignore: "" };
const GOOD_RUNS =
  /(?:[\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf])[\x80-\xbf])|(.)/gs;

const repairedText = defineHost({
  name: "repaired_text",
  prepare(signature) {
    const check = checkedText.prepare(signature) as (bytes: Uint8Array) => string;
    return (bytes: Uint8Array, mode: string) => {
      if (mode.toLowerCase() === "strict") return check(bytes);
      const replacement = REPLACEMENTS[mode.toLowerCase()];
      if (typeof replacement !== "string") throw invalidInput("The mode of decode is 'strict', 'replace' or 'ignore'.");
      const asCharacters = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
      const repaired = asCharacters.replace(GOOD_RUNS, (good, bad?: string) => (bad ? replacement : good));
      return utf8.decode(Uint8Array.from(repaired, (character) => character.charCodeAt(0)));
    };
  },
});

export const BLOBS: readonly ScalarDefinition[] = [
  {
    name: "encode",
    doc: "The UTF-8 of a string, as a BLOB.",
    example: { sql: "encode('é')", result: "\\xC3\\xA9" },
    overloads: () => [strict([VARCHAR], BLOB, (_, text) => text)],
  },
  {
    name: "decode",
    doc: "The string that a BLOB is the UTF-8 of. Bad bytes are an error, unless a second argument says to `'replace'` or `'ignore'` them.",
    example: { sql: "decode('a\\xFF'::BLOB, 'replace')", result: "a?" },
    overloads: () => [
      strict([BLOB], VARCHAR, decodedText),
      strict([BLOB, VARCHAR], VARCHAR, (k, bytes: Text, mode: Text) => {
        const signature = { params: [BLOB, VARCHAR], returns: VARCHAR };
        return withSlowPath(k, bytes, isUtf8(k, bytes).not(), [repairedText, signature, bytes, mode]);
      }),
    ],
  },
  {
    name: "to_base64",
    aliases: ["base64"],
    doc: "A BLOB in base64.",
    example: { sql: "to_base64('hi'::BLOB)", result: "aGk=" },
    overloads: () => [strict([BLOB], VARCHAR, toBase64)],
  },
  {
    name: "from_base64",
    doc: "The BLOB that base64 text stands for.",
    example: { sql: "from_base64('aGk=')", result: "hi" },
    overloads: () => [strict([VARCHAR], BLOB, fromBase64)],
  },
  {
    name: "unhex",
    aliases: ["from_hex"],
    doc: "The BLOB that hexadecimal digits stand for.",
    example: { sql: "unhex('6869')", result: "hi" },
    overloads: () => [strict([VARCHAR], BLOB, fromHex)],
  },
  {
    name: "unbin",
    aliases: ["from_binary"],
    doc: "The BLOB that binary digits stand for.",
    example: { sql: "unbin('1101000')", result: "h" },
    overloads: () => [
      strict([VARCHAR], BLOB, (k, text: Text) =>
        bytesOfDigits(k, text, (rows) => k.fail(rows, "invalid-input", "The text has a character that is not 0 or 1.")),
      ),
    ],
  },
];

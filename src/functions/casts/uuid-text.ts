import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { bigEndianBytes, loadBigEndian } from "./binary.ts";
import type { Kernel } from "../kernel.ts";
import { MINUS, ZERO } from "./number-text.ts";
import { fromUnsignedBits, unsignedBits } from "../numeric/unsigned.ts";
import { code, writeHex } from "../text/bytes.ts";

const LENGTH = 36;
/** Where each group of digits starts in the text. */
const GROUPS = [0, 9, 14, 19, 24];

export function uuidText(k: Kernel, uuid: Exact): Text {
  const bytes = bigEndianBytes(k, unsignedBits(uuid)).data;
  const digits = k.scratch(32);
  writeHex(k.b, digits, bytes, 16, code("a"));
  const out = k.allocate(LENGTH);
  GROUPS.forEach((start, i) => {
    out.store(digits.load("u8", start - i, 16), start);
    if (i > 0) out.store(k.b.constant("u8", MINUS), start - 1);
  });
  return Text.of(out, k.b.i32(LENGTH));
}

/** What hexadecimal digits of either case stand for, and which characters are none. */
function readHexDigits(characters: Value): { values: Value; isBad: Value } {
  const [digit, letter] = [characters.sub(ZERO), characters.or(32).sub(code("a"))];
  return { values: characters.b.select(digit.le(9), digit, letter.add(10)), isBad: digit.gt(9).and(letter.gt(5)) };
}

/** Reads the form that `uuidText` writes, or its digits alone. `isRead` is false for any other text. */
export function readUuid(k: Kernel, text: Text): { value: Exact; isRead: Value } {
  const isBare = text.length.eq(32);
  const data = k.b.select(text.length.eq(LENGTH).or(isBare), text.data, k.data(new Uint8Array(LENGTH)));
  const digits = k.scratch(48);
  GROUPS.forEach((start, i) =>
    digits.store(data.add(k.b.select(isBare, k.b.i32(start - i), start)).load("u8", 0, 16), start - i),
  );
  const [first, second] = [0, 16].map((at) => readHexDigits(digits.load("u8", at, 16)));
  const everyOther = (from: number): Value =>
    first!.values.shuffle(
      second!.values,
      Array.from({ length: 16 }, (_, i) => from + 2 * i),
    );
  digits.store(everyOther(0).shl(4).or(everyOther(1)));
  const isRead = GROUPS.slice(1).reduce(
    (all, start) => all.and(isBare.or(data.load("u8", start - 1).eq(MINUS))),
    first!.isBad.or(second!.isBad).any().not(),
  );
  return { value: fromUnsignedBits(loadBigEndian(digits)), isRead };
}

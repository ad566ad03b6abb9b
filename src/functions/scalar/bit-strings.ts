import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { copyOverrunning, Text } from "../../storage/staged/text.ts";
import { BIGINT, BIT, INTEGER, VARCHAR } from "../../types/sql-type.ts";
import { bytesOfDigits } from "../casts/binary.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { ZERO } from "../casts/number-text.ts";
import { strict } from "../overload.ts";
import { asLength, countOccurrences, find } from "../text/strings.ts";
import { writeText } from "../text/writer.ts";

// A BIT is held as the text of its zeros and ones.

/** `compute` gets sixteen characters of each string at a time. */
function mapped(k: Kernel, strings: readonly Text[], compute: (...characters: Value[]) => Value): Text {
  const { length } = strings[0]!;
  const out = k.allocate(length);
  k.b.for(
    0,
    length,
    (at) => out.add(at).store(compute(...strings.map(({ data }) => data.add(at).load("u8", 0, 16)))),
    16,
  );
  return Text.of(out, length);
}

function bitwise(method: "and" | "or" | "xor"): StrictOverload {
  return strict([BIT, BIT], BIT, (k, x: Text, y: Text) => {
    k.fail(x.length.ne(y.length), "invalid-input", "The two bit strings differ in length.");
    return mapped(k, [x, y], (p, q) => p[method](q).or(ZERO));
  });
}

/** Zeros, with the bits of `part` from `at` on. */
function amongZeros(k: Kernel, length: Exact, at: Value, part: Text): Text {
  return writeText(k, length, (out) => {
    out.repeat("0", at);
    out.append(part);
    out.repeat("0", length.to("i32").sub(out.length));
  });
}

function shift(isLeft: boolean): StrictOverload {
  return strict([BIT, INTEGER], BIT, (k, bits: Text, count: Exact) => {
    if (isLeft) k.fail(count.lt(0), "overflow", "The count of << must not be negative.");
    const [lost, first] = [count.to("u32").min(bits.length.to("u32")).to("i32"), k.b.i32(0)];
    const kept = bits.slice(isLeft ? lost : first, bits.length.sub(lost));
    return amongZeros(k, asLength(bits.length), isLeft ? first : lost, kept);
  });
}

function checkedIndex(k: Kernel, bits: Text, index: Exact): Value {
  const isOutside = index.lt(0).or(index.ge(asLength(bits.length)));
  k.fail(isOutside, "overflow", "The index is outside the bit string, whose first bit is number 0.");
  return k.b.select(isOutside, 0, index.to("i32"));
}

function setBit(k: Kernel, bits: Text, index: Exact, bit: Exact): Text {
  k.fail(bit.within({ min: 0n, max: 1n }).not(), "invalid-input", "A bit must be 0 or 1.");
  const [at, out] = [checkedIndex(k, bits, index), k.allocate(bits.length)];
  copyOverrunning(out, bits.data, bits.length);
  out.add(at).store(bit.to("u8").add(ZERO));
  return Text.of(out, bits.length);
}

function padded(k: Kernel, bits: Text, length: Exact): Text {
  k.fail(length.lt(asLength(bits.length)), "invalid-input", "The length is less than that of the bit string.");
  return amongZeros(k, length.max(0), length.to("i32").sub(bits.length), bits);
}

function paddedText(k: Kernel, text: Text, length: Exact): Text {
  const reject = (rows: Value): void => k.fail(rows, "conversion", "A bit string is one or more zeros and ones.");
  reject(text.length.eq(0));
  bytesOfDigits(k, text, reject);
  return padded(k, text, length);
}

const bitLength = strict([BIT], BIGINT, (_, bits: Text) => asLength(bits.length));

/** The overloads for BIT of functions that are defined for other types. */
export const BIT_OVERLOADS: Readonly<Record<string, readonly StrictOverload[]>> = {
  "&": [bitwise("and")],
  "|": [bitwise("or")],
  xor: [bitwise("xor")],
  "~": [strict([BIT], BIT, (k, bits: Text) => mapped(k, [bits], (characters) => characters.xor(1)))],
  "<<": [shift(true)],
  ">>": [shift(false)],
  bit_count: [strict([BIT], BIGINT, (k, bits: Text) => countOccurrences(k.b, bits, k.text("1")))],
  length: [bitLength],
  octet_length: [strict([BIT], BIGINT, (_, bits: Text) => asLength(bits.length).add(7).floorDiv(8))],
};

export const BIT_STRINGS: readonly ScalarDefinition[] = [
  {
    name: "bitstring",
    doc: "A BIT of some length, with zeros in front.",
    example: { sql: "bitstring('101', 8)", result: "00000101" },
    overloads: () => [strict([VARCHAR, INTEGER], BIT, paddedText), strict([BIT, INTEGER], BIT, padded)],
  },
  {
    name: "bit_length",
    doc: "The number of bits in a BIT, or in the bytes of a string.",
    example: { sql: "bit_length('0110'::BIT)", result: "4" },
    overloads: () => [bitLength, strict([VARCHAR], BIGINT, (_, text: Text) => asLength(text.length).mul(8))],
  },
  {
    name: "get_bit",
    doc: "A bit of a BIT, counting from 0 on the left.",
    example: { sql: "get_bit('0110'::BIT, 2)", result: "1" },
    overloads: () => [
      strict([BIT, INTEGER], INTEGER, (k, bits: Text, index: Exact) =>
        Exact.of(
          bits.data
            .add(checkedIndex(k, bits, index))
            .load("u8")
            .ne(ZERO),
        ),
      ),
    ],
  },
  {
    name: "set_bit",
    doc: "A BIT with one bit changed to 0 or 1.",
    example: { sql: "set_bit('0110'::BIT, 0, 1)", result: "1110" },
    overloads: () => [strict([BIT, INTEGER, INTEGER], BIT, setBit)],
  },
  {
    name: "bit_position",
    doc: "Where the first BIT first occurs in the second, counting from 1, or 0.",
    example: { sql: "bit_position('11'::BIT, '0110'::BIT)", result: "2" },
    overloads: () => [strict([BIT, BIT], INTEGER, (_, part: Text, bits: Text) => asLength(find(bits, part).add(1)))],
  },
];

import type { Builder } from "../../jit/builder.ts";
import { Exact } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { compareBytes, type Text } from "../../storage/staged/text.ts";
import { bitsWhere, byteAt, type Bytes, withoutLowestBit } from "./bytes.ts";

const LENGTHS = { min: 0n, max: 2n ** 31n - 1n };

/** A count of bytes or characters. */
export function asLength(count: Value): Exact {
  return count.constant === undefined ? Exact.of(count, LENGTHS) : Exact.constant(count.b, count.constant);
}

/** The nearest count that a string can have. */
function clampedLength(count: Exact): Exact {
  return count.max(LENGTHS.min).min(LENGTHS.max);
}

/** Of a byte or of lanes of bytes: whether it does not continue a character. */
export function startsCharacter(byte: Value): Value {
  return byte.reinterpret("i8").ge(-64);
}

const countCharacters = defineRoutine("count_characters", ["ptr", "i32"], ["i32"], (b, data, length) => {
  const count = b.variable(b.i32(0));
  b.for(
    0,
    length,
    (at) => count.set(count.get().add(bitsWhere({ data, length }, at, startsCharacter).unary("popcnt"))),
    16,
  );
  return [count.get()];
});

export function characterCount({ data, length }: Bytes): Exact {
  return asLength(countCharacters(data.b, data, length)[0]);
}

const skipCharacters = defineRoutine("skip_characters", ["ptr", "i32", "i32"], ["i32"], (b, data, length, count) => {
  const left = b.variable(count);
  const skipBlock = (at: Value): void => {
    const starts = b.variable(bitsWhere({ data, length }, at, startsCharacter));
    const found = starts.get().unary("popcnt");
    b.if(found.gt(left.get()), () => {
      const plain = b.i32(2).shl(left.get()).sub(1);
      b.if(starts.get().and(plain).eq(plain), () => b.return(at.add(left.get())));
      b.for(0, left.get(), () => starts.set(withoutLowestBit(starts.get())));
      b.return(at.add(starts.get().unary("ctz")));
    });
    left.set(left.get().sub(found));
  };
  b.for(0, length, skipBlock, 16);
  return [length];
});

/** The number of bytes in the first `count` characters, or in all if there are fewer. */
export function bytesOfCharacters({ data, length }: Bytes, count: Exact): Value {
  const held = clampedLength(count);
  if (held.constant === LENGTHS.min) return data.b.i32(0);
  if (held.constant === LENGTHS.max) return length;
  const skipped = (): Value => skipCharacters(data.b, data, length, held.to("i32"))[0];
  if (held.constant === undefined || held.constant > 8n) return skipped();
  // So few characters are mostly ASCII, which one word shows.
  const bytes = data.b.variable(length.min(held.constant));
  const highBits = BigInt.asUintN(8 * Number(held.constant), 0x8080_8080_8080_8080n);
  data.b.if(data.load("u64").and(highBits).ne(0).note("rare"), () => bytes.set(skipped()));
  return bytes.get();
}

/** The characters from `from` up to but not including `to`, counted from zero. Either may lie outside the string. */
export function sliceCharacters(text: Text, from: Exact, to?: Exact): Text {
  const start = bytesOfCharacters(text, from);
  const rest = { data: text.data.add(start), length: text.length.sub(start) };
  return text.slice(start, to ? bytesOfCharacters(rest, to.sub(clampedLength(from))) : rest.length);
}

/** Tries sixteen places at once by the needle's first and last bytes, and compares the rest only where both match. */
const findBytes = defineRoutine(
  "find_bytes",
  ["ptr", "i32", "i32", "ptr", "i32"],
  ["i32"],
  (b, data, from, to, needle, size) => {
    b.if(size.eq(0), () => b.return(from));
    const ends = [b.i32(0), size.sub(1)].map((at) => ({ at, byte: needle.add(at).load("u8").broadcast(16) }));
    const places = to.sub(size).add(1);
    const searchBlock = (block: Value): void => {
      const [first, last] = ends.map(({ at, byte }) => data.add(block.add(at)).load("u8", 0, 16).eq(byte));
      b.if(first!.and(last!).any().note("seldom"), () => {
        const candidates = b.variable(first!.and(last!).bitmask());
        b.loop(({ exit }) => {
          const at = block.add(candidates.get().unary("ctz"));
          b.if(at.ge(places), () => b.return(b.i32(-1)));
          b.if(compareBytes(b, data.add(at), needle, size)[0].eq(0), () => b.return(at));
          candidates.set(withoutLowestBit(candidates.get()));
          exit(candidates.get().eq(0));
        });
      });
    };
    b.for(from, places, searchBlock, 16);
    return [b.i32(-1)];
  },
);

/** The byte offset of the first `needle` that lies wholly between the offsets `from` and `to`, or -1. */
export function find(text: Bytes, needle: Bytes, from: Value | number = 0, to = text.length): Value {
  return findBytes(text.data.b, text.data, from, to, needle.data, needle.length)[0];
}

/** Rules out 64 places at a time by three of the needle's bytes, so that most strings take no branch that is hard to predict. */
const findRareBytes = defineRoutine(
  "find_rare_bytes",
  ["ptr", "i32", "i32", "ptr", "i32"],
  ["i32"],
  (b, data, from, to, needle, size) => {
    const probes = [b.i32(0), size.shr(1), size.sub(1)].map((at) => ({
      start: data.add(at),
      byte: needle.add(at).load("u8").broadcast(16),
    }));
    const places = to.sub(size).add(1);
    const lastBlock = places.sub(16).max(from);
    const candidatesAt = (block: Value): Value =>
      probes.map(({ start, byte }) => start.add(block).load("u8", 0, 16).eq(byte)).reduce((all, each) => all.and(each));
    const searchFrom = (first: Value): void => {
      const blocks = [0, 16, 32, 48].map((offset) => candidatesAt(first.add(offset).min(lastBlock)));
      b.if(
        blocks
          .reduce((any, each) => any.or(each))
          .any()
          .note("seldom"),
        () => b.return(findBytes(b, data, first, to, needle, size)[0]),
      );
    };
    b.for(from, places, searchFrom, 64);
    return [b.i32(-1)];
  },
);

/** The same as `find`, for a needle that most strings lack, as a filter's is. */
export function findRare(text: Bytes, needle: Bytes, from: Value | number = 0, to = text.length): Value {
  const search = needle.length.constant ? findRareBytes : findBytes;
  return search(text.data.b, text.data, from, to, needle.data, needle.length)[0];
}

function occurrencesOfByte(text: Bytes, block: Value, byte: Bytes): Value {
  return bitsWhere(text, block, (bytes) => bytes.eq(byteAt(byte, 0)));
}

/**
 * Visits the stretches between the occurrences of a separator, by their byte offsets, and gives the offset of the
 * stretch after the last. An empty separator never occurs.
 */
export function forEachSeparated(
  b: Builder,
  text: Text,
  separator: Text,
  visit: (from: Value, to: Value, stop: (condition: Value) => void) => void,
): Value {
  const from = b.variable(b.i32(0));
  if (separator.length.constant === 1) {
    const visitBlock = (block: Value, stop: (condition: Value) => void): void => {
      const found = b.variable(occurrencesOfByte(text, block, separator));
      b.while(
        () => found.get().ne(0),
        () => {
          const at = block.add(found.get().unary("ctz"));
          visit(from.get(), at, stop);
          from.set(at.add(1));
          found.set(withoutLowestBit(found.get()));
        },
      );
    };
    b.for(0, text.length, visitBlock, 16);
    return from.get();
  }
  b.while(
    () => separator.length.gt(0),
    ({ exit }) => {
      const at = find(text, separator, from.get());
      exit(at.lt(0));
      visit(from.get(), at, exit);
      from.set(at.add(separator.length));
    },
  );
  return from.get();
}

export function countOccurrences(b: Builder, text: Text, needle: Text): Exact {
  const count = b.variable(b.i32(0));
  const countBlock = (block: Value): void =>
    count.set(count.get().add(occurrencesOfByte(text, block, needle).unary("popcnt")));
  if (needle.length.constant === 1) b.for(0, text.length, countBlock, 16);
  else forEachSeparated(b, text, needle, () => count.set(count.get().add(1)));
  return asLength(count.get());
}

/** Whether `part` is at the byte offset `at`, where the text has room for it. */
export function hasAt(text: Text, part: Text, at: Value): Value {
  const { b } = at;
  const size = part.length.constant as number | undefined;
  if (size === 0) return b.bool(true);
  if (size === undefined || size > 16) return compareBytes(b, text.data.add(at), part.data, part.length)[0].eq(0);
  const differing = text.data
    .add(at)
    .load("u8", 0, 16)
    .ne(part.data.load("u8", 0, 16));
  return differing
    .bitmask()
    .and(2 ** size - 1)
    .eq(0);
}

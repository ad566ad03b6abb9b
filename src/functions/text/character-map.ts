import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { defineTotalHost, withSlowPath } from "../overload.ts";
import { beyondAscii, byteAt, characterBytes, code, codePointAt, lanesBefore } from "./bytes.ts";
import { Writer } from "./writer.ts";

/** The code points of up to two bytes, which hold the Latin, Greek, Cyrillic, Hebrew and Arabic letters. */
const TABLE_POINTS = 0x800;
/** Marks a character that becomes more than two bytes. Nothing else has a zero before another byte. */
const UNKNOWN = { entry: "\0\x01", bits: 0x0100 } as const;

/** Punctuation, Chinese and emoji, none of which has a case or an accent. */
const UNCHANGING = [
  [0x2010, 0x20cf],
  [0x4e00, 0x9fff],
  [0x1f300, 0x1faff],
] as const;

const LETTERS = 26;
const CASE_BIT = 0x20;

/**
 * Copies a string with the case flipped of `count` ASCII letters from `first`, and other characters looked up in a
 * table. Gives the length, or -1 on a character that the table does not have.
 */
const mapCharacters = defineRoutine(
  "map_characters",
  ["ptr", "ptr", "i32", "u8", "u8", "ptr"],
  ["i32"],
  (b, to, data, length, first, count, table) => {
    const [text, out, from] = [{ data, length }, new Writer(to), b.variable(b.i32(0))];
    const pass = (count: Value | number): void => {
      out.skip(count);
      from.set(from.get().add(count));
    };
    const mapTwoBytes = (character: Value): void => {
      const [high, low] = [0, 1].map((at) => character.load("u8", at).to("u32").and(0x3f)) as [Value, Value];
      const entry = table.gather("u16", high.shl(6).or(low));
      b.if(entry.eq(UNKNOWN.bits), () => b.return(b.i32(-1)));
      out.end.get().store(entry);
      out.skip(entry.ne(0).to("i32").add(entry.gt(0xff).to("i32")));
      from.set(from.get().add(2));
    };
    const keepLonger = (character: Value): void => {
      const size = characterBytes(character.load("u8"));
      const point = codePointAt(character, size);
      const isUnchanging = UNCHANGING.map(([low, high]) => point.ge(low).and(point.le(high)));
      b.if(isUnchanging.reduce((x, y) => x.or(y)).not(), () => b.return(b.i32(-1)));
      out.end.get().store(character.load("u32"));
      pass(size);
    };
    const mapOther = (): void => {
      const character = data.add(from.get());
      b.if(
        character.load("u8").lt(0xe0),
        () => mapTwoBytes(character),
        () => keepLonger(character),
      );
    };
    b.loop(({ exit, repeat }) => {
      const [bytes, left] = [data.add(from.get()).load("u8", 0, 16), length.sub(from.get())];
      out.end.get().store(b.select(bytes.sub(first).lt(count), bytes.xor(CASE_BIT), bytes));
      const ascii = lanesBefore(beyondAscii(bytes));
      b.if(ascii.ge(left), () => {
        pass(left);
        exit();
      });
      b.if(ascii.eq(16), () => {
        pass(16);
        repeat();
      });
      pass(ascii);
      b.while(
        () =>
          from
            .get()
            .lt(length)
            .and(beyondAscii(byteAt(text, from.get()))),
        mapOther,
      );
    });
    return [out.length];
  },
);

/** The UTF-8 of what each character becomes, in two bytes with zeros to fill them. */
function tableOf(change: (text: string) => string): Uint8Array {
  const entryOf = (changed: string): string => {
    if (/^[\x80-\u07ff]$/.test(changed)) return changed;
    return /^\p{ASCII}{0,2}$/u.test(changed) ? changed.padEnd(2, "\0") : UNKNOWN.entry;
  };
  const entries = Array.from({ length: TABLE_POINTS }, (_, point) => entryOf(change(String.fromCharCode(point))));
  return bytesOfValue(entries.join(""));
}

/**
 * The code of a function that changes each character by itself, and in ASCII only the case of the letters from
 * `firstLetter`. The host runs `change` on the strings that have rarer characters.
 */
export function mappingCharacters(
  name: string,
  change: (text: string) => string,
  firstLetter = "",
): (k: Kernel, text: Text) => Text {
  const host = defineTotalHost(name, change);
  let table: Uint8Array | undefined;
  return (k, text) => {
    const data = k.allocate(text.length);
    const letters = firstLetter ? [code(firstLetter), LETTERS] : [0, 0];
    const [length] = mapCharacters(
      k.b,
      data,
      text.data,
      text.length,
      letters[0]!,
      letters[1]!,
      k.data((table ??= tableOf(change))),
    );
    return withSlowPath(k, Text.of(data, length.max(0)), length.lt(0), [
      host,
      { params: [VARCHAR], returns: VARCHAR },
      text,
    ]);
  };
}

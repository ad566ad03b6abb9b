import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { asLength, characterCount, find, sliceCharacters, startsCharacter } from "../text/strings.ts";
import { byteAt, type ByteTest, characterBytes, code } from "../text/bytes.ts";
import { rewriteBytes, writeText } from "../text/writer.ts";

/** UTF-8 never has this byte. */
const DROPPED = 0xff;
const MAX_CHARACTER_BYTES = 4;
const MAX_FIRST_BYTES = 16;

/** What becomes of each byte, if both sets of characters are ASCII constants. */
function byteTable([, from, to]: readonly Argument[]): Uint8Array | undefined {
  const [source, target] = [from?.constant, to?.constant];
  if (typeof source !== "string" || typeof target !== "string" || /\P{ASCII}/u.test(source + target)) return undefined;
  return Uint8Array.from({ length: 256 }, (_, byte) => {
    const position = source.indexOf(String.fromCharCode(byte));
    return position < 0 ? byte : position < target.length ? code(target[position]!) : DROPPED;
  });
}

function translateBytes(k: Kernel, text: Text, table: Value): Text {
  return writeText(k, asLength(text.length), (out) =>
    k.b.for(0, text.length, (at) => {
      const byte = table.gather("u8", byteAt(text, at));
      out.end.get().store(byte);
      out.skip(byte.ne(DROPPED));
    }),
  );
}

/** A test that passes the first byte of every character in `from`, and few others if that is a short constant. */
function mayBeginOneOf(from: Argument | undefined): ByteTest {
  const characters = typeof from?.constant === "string" ? Array.from(from.constant) : [];
  const bytes = [...new Set(characters.map((character) => bytesOfValue(character)[0]!))];
  if (bytes.length === 0 || bytes.length > MAX_FIRST_BYTES) return startsCharacter;
  return (lanes) => bytes.map((byte) => lanes.eq(byte)).reduce((any, each) => any.or(each));
}

function translateCharacters(k: Kernel, mayChange: ByteTest, text: Text, from: Text, to: Text): Text {
  return writeText(k, characterCount(text).mul(MAX_CHARACTER_BYTES), (out) =>
    rewriteBytes(out, text, mayChange, (at) => {
      const character = { data: text.data.add(at), length: characterBytes(byteAt(text, at)) };
      const offset = find(from, character);
      const replace = (): void => {
        const position = characterCount({ data: from.data, length: offset });
        out.append(sliceCharacters(to, position, position.add(1)));
      };
      k.b.if(offset.lt(0), () => out.append(character), replace);
      return character.length;
    }),
  );
}

export const TRANSLATE: ScalarDefinition = {
  name: "translate",
  doc: "Replaces each character that is in the second string by its counterpart in the third, or drops it if it has none.",
  example: { sql: "translate('1,234.5 €', ',. €', '.,')", result: "1.234,5" },
  overloads(args) {
    const table = byteTable(args);
    const emit = (k: Kernel, text: Text, from: Text, to: Text): Text =>
      table ? translateBytes(k, text, k.data(table)) : translateCharacters(k, mayBeginOneOf(args[1]), text, from, to);
    return [strict([VARCHAR, VARCHAR, VARCHAR], VARCHAR, emit)];
  },
};

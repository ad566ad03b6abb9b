import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { between, byteAt, type Bytes, characterBytes, code, firstByte, oneOf } from "../text/bytes.ts";
import { GrowingWriter, MAX_TEXT_BYTES, TEXT_TOO_LONG } from "../text/writer.ts";
import { Matcher } from "./matcher.ts";
import type { Table } from "./table.ts";

/** Literal text, and the numbers of groups. */
export type Replacement = readonly (string | number)[];

/** Goes through a replacement that is not a constant. `group` gets what follows a backslash, as a digit's `i32` value. */
function eachPiece(replacement: Text, literal: (piece: Bytes) => void, group: (number: Value) => void): void {
  const { b } = replacement.data;
  const isBackslash = oneOf("\\");
  const from = b.variable(b.i32(0));
  b.loop(({ exit }) => {
    const at = firstByte(replacement, isBackslash, from.get());
    const next = b.select(at.add(1).lt(replacement.length), byteAt(replacement, at.add(1)), 0);
    literal(between(replacement, from.get(), at.add(isBackslash(next).to("i32"))));
    exit(at.eq(replacement.length));
    b.if(isBackslash(next).not(), () => group(next.sub(code("0")).to("i32")));
    from.set(at.add(2));
  });
}

/** What `parseReplacement` checks of a constant. */
export function checkReplacement(k: Kernel, replacement: Text, lastGroup: number): void {
  const message = "A backslash in a replacement must be followed by a backslash, or by a group that the pattern has.";
  eachPiece(
    replacement,
    () => {},
    (group) => k.fail(group.gt(lastGroup), "invalid-input", message),
  );
}

/** Replaces the first match or, if `isGlobal`, every match. As in RE2, an empty match right after another does not count. */
export function replaceMatches(
  k: Kernel,
  table: Table,
  text: Text,
  replacement: Replacement | Text,
  isGlobal: boolean,
): Text {
  const { b } = k;
  const matcher = new Matcher(k, table, text);
  const pieceOf = (piece: string | number | Value): Bytes => {
    if (typeof piece === "string") return k.text(piece);
    const { start, end } = matcher.group(piece);
    return between(text, start, end);
  };

  const out = new GrowingWriter(k, text.length);
  const makeRoom = (pieces: readonly Bytes[]): void => {
    const needed = pieces.reduce((sum, { length }) => sum.add(length.to("i64")), b.constant("i64", 0));
    k.fail(needed.add(out.length.to("i64")).gt(MAX_TEXT_BYTES), "limit-exceeded", TEXT_TOO_LONG);
    out.reserve(needed);
  };

  // `copied` is the end of the latest match.
  const [from, copied] = [b.variable(b.i32(0)), b.variable(b.i32(-1))];
  b.loop(({ exit }) => {
    exit(matcher.find(from.get()).not());
    const { start, end } = matcher.group(0);
    b.if(end.gt(copied.get()), () => {
      const write = (...pieces: Bytes[]): void => {
        makeRoom([...pieces, between(text, end, text.length)]);
        for (const piece of pieces) out.append(piece);
      };
      const before = between(text, copied.get().max(0), start);
      if (replacement instanceof Text) {
        write(before);
        eachPiece(replacement, write, (group) => write(pieceOf(group)));
      } else write(before, ...replacement.map(pieceOf));
      copied.set(end);
    });
    if (!isGlobal) return exit();
    exit(start.eq(text.length));
    matcher.resumeAt(end);
    from.set(b.select(start.eq(end), end.add(characterBytes(text.data.add(end).load("u8"))), end));
  });
  out.append(between(text, copied.get().max(0), text.length));
  return out.text();
}

import type { Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { between, type Bytes, characterBytes } from "../text/bytes.ts";
import { GrowingWriter, MAX_TEXT_BYTES, TEXT_TOO_LONG } from "../text/writer.ts";
import { Matcher } from "./matcher.ts";
import type { Table } from "./table.ts";

/** Literal text, and the numbers of groups. */
export type Replacement = readonly (string | number)[];

/** Replaces the first match or, if `isGlobal`, every match. As in RE2, an empty match right after another does not count. */
export function replaceMatches(k: Kernel, table: Table, text: Text, replacement: Replacement, isGlobal: boolean): Text {
  const { b } = k;
  const matcher = new Matcher(k, table, text);
  const pieceOf = (piece: string | number): Bytes => {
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
      const pieces = [between(text, copied.get().max(0), start), ...replacement.map(pieceOf)];
      makeRoom([...pieces, between(text, end, text.length)]);
      for (const piece of pieces) out.append(piece);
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

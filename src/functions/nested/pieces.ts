// Reads the text of a nested value one level deep, as `parse-nested.ts` does, if its pieces are plain: each is wholly in
// quotes or has them only inside brackets, and no quotes have a backslash in or before them.
import type { Variable } from "../../jit/builder.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { byteAt, type Bytes, code, firstByte, isSpace, oneOf } from "../text/bytes.ts";
import { spellsNull } from "./to-text.ts";

const [isQuote, isOpener, isBackslash] = [oneOf(`"'`), oneOf("([{"), oneOf("\\")];

function pastSpaces(text: Bytes, from: Value): Value {
  return firstByte(text, (bytes) => isSpace(bytes).not(), from.min(text.length));
}

/** The bounds of the piece at `start`, where the `separator` or the end after it is, and whether it is plain. */
const readPiece = defineRoutine(
  "read_nested_piece",
  ["ptr", "i32", "i32", "u8"],
  ["i32", "i32", "i32", "bool"],
  (b, data, length, start, separator) => {
    const text = { data, length };
    const require = (holds: Value): void => b.if(holds.not(), () => b.return(start, start, length, b.bool(false)));
    const closingQuote = (opening: Value): Value => {
      const quote = byteAt(text, opening);
      const found = firstByte(text, (bytes) => bytes.eq(quote).or(isBackslash(bytes)), opening.add(1));
      require(found.lt(length).and(byteAt(text, found).eq(quote)));
      return found;
    };
    b.if(start.lt(length).and(isQuote(byteAt(text, start))), () => {
      const end = closingQuote(start);
      const next = pastSpaces(text, end.add(1));
      b.return(start.add(1), end, next, next.eq(length).or(byteAt(text, next).eq(separator)));
    });

    // The brackets that are yet to be closed, a byte each, with the innermost lowest.
    const [at, closers] = [b.variable(start), b.variable(b.constant("u64", 0))];
    b.loop(({ exit }) => {
      at.set(firstByte(text, (bytes) => oneOf(`"'-)[-]{}`)(bytes).or(bytes.eq(separator)), at.get()));
      const [byte, isInside] = [byteAt(text, at.get()), closers.get().ne(0)];
      exit(at.get().eq(length).or(byte.eq(separator).and(isInside.not())));
      require(isBackslash(byte).not());
      b.if(isQuote(byte), () => {
        require(isInside);
        at.set(closingQuote(at.get()));
      });
      b.if(byte.eq(closers.get().to("u8")), () => closers.set(closers.get().shr(8)));
      b.if(isOpener(byte), () => {
        // Brackets mean nothing in the name of a field.
        require(
          closers
            .get()
            .shr(56)
            .eq(0)
            .and(separator.ne(code(":"))),
        );
        const closer = b.select(byte.eq(code("(")), code(")"), byte.add(code("]") - code("[")));
        closers.set(closers.get().shl(8).or(closer.to("u64")));
      });
      // This one would end the whole value.
      require(isInside.or(byte.ne(byteAt(text, length))));
      at.set(at.get().add(1));
    });
    const end = b.variable(at.get());
    b.while(
      () =>
        end
          .get()
          .gt(start)
          .and(isSpace(byteAt(text, end.get().sub(1)))),
      () => end.set(end.get().sub(1)),
    );
    return [start, end.get(), at.get(), closers.get().eq(0)];
  },
);

/** Goes through what lies between a value's brackets. Once a piece is not plain, what it gives means nothing. */
export class Pieces {
  private readonly inner: Text;
  private readonly isPlain: Variable;
  /** The separator after the latest piece, or the end. */
  private readonly at: Variable;

  constructor(text: Text, brackets: "[]" | "{}") {
    const { b } = text.data;
    const last = text.length.max(2).sub(1);
    const [opens, closes] = [0, last].map((at, i) => byteAt(text, at).eq(brackets.charCodeAt(i)));
    const isBracketed = text.length.ge(2).and(opens!).and(closes!);
    this.inner = text.slice(b.i32(1), b.select(isBracketed, last.sub(1), 0));
    this.isPlain = b.variable(isBracketed);
    this.at = b.variable(b.i32(-1));
  }

  get arePlain(): Value {
    return this.isPlain.get();
  }

  require(holds: Value): void {
    this.isPlain.set(this.arePlain.and(holds));
  }

  /** `read` takes the pieces of one item, and the comma after them. */
  eachItem(read: () => void): void {
    const { inner } = this;
    const { b } = inner.data;
    b.if(pastSpaces(inner, b.i32(0)).lt(inner.length), () =>
      b.while(() => this.arePlain.and(this.at.get().lt(inner.length)), read),
    );
  }

  next(separator: string): Datum<Text> {
    const { inner } = this;
    const start = pastSpaces(inner, this.at.get().add(1));
    const [from, to, next, isPlain] = readPiece(start.b, inner.data, inner.length, start, code(separator));
    this.require(isPlain);
    this.at.set(next);
    const value = inner.slice(from, to.sub(from));
    return { value, valid: from.gt(start).or(spellsNull(value).not()) };
  }

  /** A piece that is not NULL, and that `separator` must follow. */
  key(separator: string): Text {
    const { value, valid } = this.next(separator);
    this.require(valid.and(this.at.get().lt(this.inner.length)));
    return value;
  }
}

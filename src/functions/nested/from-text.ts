import type { Value } from "../../jit/value.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { listType, mapType, type NestedType } from "../../types/nested-type.ts";
import { typeName, VARCHAR } from "../../types/sql-type.ts";
import { splitNested } from "../../types/text/parse-nested.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { withSlowPath } from "../overload.ts";
import { byteAt, code, firstByte, oneOf, isSpace } from "../text/bytes.ts";
import { spellsNull } from "./to-text.ts";

const splitText = defineHost({
  name: "split_nested",
  prepare:
    ({ returns, options }) =>
    (text: string) => {
      const children = splitNested(text, returns as NestedType);
      if (children) return children;
      throw new QueryError({
        code: "conversion",
        message: `Could not convert ${quoteExcerpt(text)} to ${options as string}.`,
      });
    },
});

/** The type of the same shape whose children are text. */
export function piecesOf(type: NestedType): NestedType {
  if (type.id === "STRUCT") return { ...type, fields: type.fields.map(({ name }) => ({ name, type: VARCHAR })) };
  return type.id === "MAP" ? mapType(VARCHAR, VARCHAR) : listType(VARCHAR);
}

/** Cuts the text of a value into its children's texts. The host does so unless it is a flat list without escapes. */
export function splitInto(k: Kernel, text: Text, type: NestedType): Text {
  const signature = { params: [VARCHAR], returns: piecesOf(type), options: typeName(type) };
  if (signature.returns.id !== "LIST") return k.callHost(splitText, signature, [text]) as Text;
  const last = text.length.max(2).sub(1);

  const isBracketed = text.length
    .ge(2)
    .and(byteAt(text, 0).eq(code("[")))
    .and(byteAt(text, last).eq(code("]")));
  const { list, isPlain } = splitAtCommas(k, text.slice(k.b.i32(1), k.b.select(isBracketed, last.sub(1), 0)));
  return withSlowPath(k, list, isBracketed.and(isPlain).not(), [splitText, signature, text]);
}

/** It is plain if each piece is bare, with no quote or bracket, or is wholly in quotes, with no backslash. */
function splitAtCommas(k: Kernel, text: Text): { list: Text; isPlain: Value } {
  const { b } = k;
  const skipSpaces = (from: Value): Value => firstByte(text, (bytes) => isSpace(bytes).not(), from.min(text.length));
  const list = new ListBuilder(k, listType(VARCHAR));
  const [start, isPlain] = [b.variable(skipSpaces(b.i32(0))), b.variable(b.bool(true))];
  b.if(start.get().lt(text.length), () =>
    b.loop(({ exit }) => {
      const first = byteAt(text, start.get());
      const isQuoted = oneOf(`"'`)(first).and(start.get().lt(text.length));
      const from = start.get().add(isQuoted.to("i32"));
      const [end, comma] = [b.variable(from), b.variable(from)];
      const passQuoted = (): void => {
        end.set(firstByte(text, (bytes) => bytes.eq(first).or(bytes.eq(code("\\"))), from));
        isPlain.set(end.get().lt(text.length).and(byteAt(text, end.get()).eq(first)));
        comma.set(skipSpaces(end.get().add(1)));
      };
      const passBare = (): void => {
        comma.set(firstByte(text, oneOf(`,"'([]{`), from));
        end.set(comma.get());
        b.while(
          () =>
            end
              .get()
              .gt(from)
              .and(isSpace(byteAt(text, end.get().sub(1)))),
          () => end.set(end.get().sub(1)),
        );
      };
      b.if(isQuoted, passQuoted, passBare);
      const isLast = comma.get().eq(text.length);
      isPlain.set(isPlain.get().and(isLast.or(byteAt(text, comma.get()).eq(code(",")))));
      const piece = text.slice(from, end.get().sub(from));
      list.append({ value: piece, valid: isQuoted.or(spellsNull(piece).not()) });
      exit(isLast.or(isPlain.get().not()));
      start.set(skipSpaces(comma.get().add(1)));
    }),
  );
  return { list: list.finish(), isPlain: isPlain.get() };
}

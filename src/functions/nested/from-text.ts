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
import { between, byteAt, code, firstByte, hasByte, oneOf, isSpace } from "../text/bytes.ts";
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

/** Cuts the text of a value into its children's texts. The host does so unless it is a list without quotes or brackets in it. */
export function splitInto(k: Kernel, text: Text, type: NestedType): Text {
  const signature = { params: [VARCHAR], returns: piecesOf(type), options: typeName(type) };
  if (signature.returns.id !== "LIST") return k.callHost(splitText, signature, [text]) as Text;
  const last = text.length.max(2).sub(1);
  const inside = between(text, k.b.i32(1), last);
  const isBracketed = text.length
    .ge(2)
    .and(byteAt(text, 0).eq(code("[")))
    .and(byteAt(text, last).eq(code("]")));
  const isPlain = isBracketed.and(hasByte(inside, oneOf(`"'([]{`)).not());
  const list = splitAtCommas(k, text.slice(k.b.i32(1), k.b.select(isPlain, inside.length, 0)));
  return withSlowPath(k, list, isPlain.not(), [splitText, signature, text]);
}

function splitAtCommas(k: Kernel, text: Text): Text {
  const { b } = k;
  const skipSpaces = (from: Value): Value => firstByte(text, (bytes) => isSpace(bytes).not(), from);
  const list = new ListBuilder(k, listType(VARCHAR));
  const start = b.variable(skipSpaces(b.i32(0)));
  b.if(start.get().lt(text.length), () =>
    b.loop(({ exit }) => {
      const comma = firstByte(text, oneOf(","), start.get());
      const end = b.variable(comma);
      b.while(
        () =>
          end
            .get()
            .gt(start.get())
            .and(isSpace(byteAt(text, end.get().sub(1)))),
        () => end.set(end.get().sub(1)),
      );
      const piece = text.slice(start.get(), end.get().sub(start.get()));
      list.append({ value: piece, valid: spellsNull(piece).not() });
      exit(comma.eq(text.length));
      start.set(skipSpaces(comma.add(1)));
    }),
  );
  return list.finish();
}

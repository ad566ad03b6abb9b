import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { fieldOf, List } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { bracketsOf, inQuotes } from "../../types/text/format-nested.ts";
import { isNested, type NestedType } from "../../types/nested-type.ts";
import { isJson, isNumeric, type SqlType } from "../../types/sql-type.ts";
import type { BoundScalar } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { byteAt, type Bytes, hasByte, hasWord, isSpace, oneOf } from "../text/bytes.ts";
import { GrowingWriter, Writer } from "../text/writer.ts";

const FIRST_SPARE_BYTES = 32;

export function spellsNull(text: Bytes): Value {
  return text.length.eq(4).and(hasWord(text, 0, "null", true));
}

/** As `formatNested` has it. */
function needsQuotes(text: Bytes): Value {
  const edges = [0, text.length.max(1).sub(1)].map((at) => isSpace(byteAt(text, at)));
  return text.length
    .eq(0)
    .or(edges[0]!)
    .or(edges[1]!)
    .or(spellsNull(text))
    .or(hasByte(text, oneOf(`"'(),:=[\\]{}`)));
}

function writeQuoted(out: Writer, text: Bytes): void {
  const { b } = text.data;
  out.put("'");
  b.for(0, text.length, (at) => {
    b.if(oneOf("'\\")(byteAt(text, at)), () => out.put("\\"));
    out.put(byteAt(text, at));
  });
  out.put("'");
}

/** Writes a text in quotes if it `mayQuote` and needs them, and gives the length. */
const writeLeaf = defineRoutine(
  "write_child_text",
  ["ptr", "ptr", "i32", "bool"],
  ["i32"],
  (b, to, data, length, mayQuote) => {
    const [out, text] = [new Writer(to), { data, length }];
    b.if(mayQuote, () =>
      b.if(needsQuotes(text), () => {
        writeQuoted(out, text);
        b.return(out.length);
      }),
    );
    out.append(text);
    return [length];
  },
);

/** `castOf` gives the cast to text of a child that is not nested. */
export function nestedText(k: Kernel, whole: Text, castOf: (from: SqlType) => BoundScalar): Text {
  const { b } = k;
  const out = new GrowingWriter(k, whole.length.add(FIRST_SPARE_BYTES));
  const writeChild = (marks: Bytes | string, { value, valid }: Datum, type: SqlType, isBare = false): void => {
    const writeValue = (): void => {
      if (isNested(type)) {
        const [opening, closing] = bracketsOf(type);
        out.push(opening);
        writeChildren(value as Text, type);
        return out.push(closing);
      }
      const { data, length } = k.apply(castOf(type), present(b, value)).value as Text;
      // In quotes, every byte may take a backslash.
      out.reserve(length.to("i64").add(1).shl(1));
      out.skip(writeLeaf(b, out.end.get(), data, length, b.bool(!isBare && !isNumeric(type)))[0]);
    };
    out.push(marks);
    b.if(valid, writeValue, () => out.push("NULL"));
  };
  const writeChildren = (value: Text, type: NestedType): void => {
    if (type.id === "STRUCT") {
      const marksBefore = (name: string, i: number): string =>
        (i > 0 ? ", " : "") + (type.isTuple ? "" : `${inQuotes(name)}: `);
      return type.fields.forEach((field, i) =>
        writeChild(k.text(marksBefore(field.name, i)), fieldOf(value, i), field.type),
      );
    }
    new List(value).forEach((element, index) => {
      const comma = { data: k.text(", ").data, length: index.min(1).shl(1) };
      if (type.id !== "MAP")
        return writeChild(comma, element, type.element, type.id === "LIST" && isJson(type.element));
      writeChild(comma, fieldOf(element.value as Text, 0), type.key);
      writeChild("=", fieldOf(element.value as Text, 1), type.value);
    });
  };
  writeChild("", present(b, whole), whole.nested!);
  return out.text();
}

import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";

import { type Datum, present } from "../../storage/datum.ts";
import { fieldOf, List } from "../../storage/nested.ts";
import { Text } from "../../storage/text.ts";
import { bracketsOf, inQuotes } from "../../types/format-nested.ts";
import { isNested, type NestedType } from "../../types/nested-type.ts";
import { isJson, isNumeric, type SqlType } from "../../types/sql-type.ts";
import type { BoundScalar } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { byteAt, type Bytes, hasByte, isSpace, oneOf } from "../text/bytes.ts";
import { GrowingWriter, Writer } from "../text/writer.ts";

const FIRST_SPARE_BYTES = 32;

/** The four bytes at `data` are NULL, in any case. */
export function spellsNull({ data, length }: Bytes): Value {
  return length.eq(4).and(data.load("u32").or(0x2020_2020).eq(0x6c6c_756e));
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
  const write = (marks: Bytes, text: Bytes, mayQuote = b.bool(false)): void => {
    // In quotes, every byte may take a backslash.
    out.reserve(text.length.to("i64").add(1).shl(1).add(marks.length.to("i64")));
    out.append(marks);
    out.skip(writeLeaf(b, out.end.get(), text.data, text.length, mayQuote)[0]);
  };
  const writeChild = (marks: Bytes, child: Datum, type: SqlType, isBare = false): void => {
    const { valid } = child;
    const text = isNested(type) ? k.text(bracketsOf(type)[0]) : (k.apply(castOf(type), child).value as Text);
    write(
      marks,
      Text.select(valid, text, k.text("NULL")),
      valid.and(b.bool(!isBare && !isNested(type) && !isNumeric(type))),
    );
    if (!isNested(type)) return;
    b.if(valid, () => {
      writeChildren(child.value as Text, type);
      out.push(bracketsOf(type)[1]);
    });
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
      const comma = Text.select(index.gt(0), k.text(", "), k.text(""));
      if (type.id !== "MAP")
        return writeChild(comma, element, type.element, type.id === "LIST" && isJson(type.element));
      writeChild(comma, fieldOf(element.value as Text, 0), type.key);
      writeChild(k.text("="), fieldOf(element.value as Text, 1), type.value);
    });
  };
  writeChild(k.text(""), present(b, whole), whole.nested!);
  return out.text();
}

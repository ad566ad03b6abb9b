import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildList, ListBuilder } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";
import { TEXTS } from "../regexp/lists.ts";
import { characterCount, countOccurrences, forEachSeparated } from "../text/strings.ts";
import { byteAt, characterBytes } from "../text/bytes.ts";

export function onlyPart(k: Kernel, text: Text): Text {
  return buildList(k, TEXTS, [present(k.b, text)]);
}

/** An empty separator lies between each two characters, and a NULL one nowhere. */
function split(k: Kernel, { value: text, valid }: Datum<Text>, separator: Datum<Text>): Datum {
  const { b } = k;
  const size = separator.value.length;
  const isEmpty = separator.valid.and(size.constant === undefined ? size.eq(0) : b.bool(size.constant === 0));
  const isPlain = valid.and(separator.valid).and(isEmpty.not());
  const [from, most] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  b.if(isPlain, () => most.set(countOccurrences(b, text, separator.value).to("i32")));
  b.if(valid.and(isEmpty), () => most.set(characterCount(text).to("i32")));
  const list = new ListBuilder(k, TEXTS, most.get().add(1));
  const append = (start: Value, end: Value): void => list.append(present(b, text.slice(start, end.sub(start))));
  b.if(isPlain, () => from.set(forEachSeparated(b, text, separator.value, append)));
  b.if(isEmpty, () =>
    b.for(1, most.get(), () => {
      const end = from.get().add(characterBytes(byteAt(text, from.get())));
      append(from.get(), end);
      from.set(end);
    }),
  );
  append(from.get(), b.select(valid, text.length, 0));
  return { value: list.finish(), valid };
}

export const TEXT_SPLITS: readonly ScalarDefinition[] = [
  {
    name: "string_split",
    aliases: ["str_split", "string_to_array", "split"],
    doc: "A list of the parts between separators.",
    example: { sql: "string_split('a-b-c', '-')", result: "[a, b, c]" },
    overloads: () => [nullAware([VARCHAR, VARCHAR], TEXTS, split)],
  },
];

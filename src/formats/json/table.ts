import { castFunction } from "../../functions/casts/cast.ts";
import { JsonReader } from "../../functions/json/casts.ts";
import { contentOf, extentOf, hasValue, type Node, nodeIf } from "../../functions/json/nodes.ts";
import { isAt, stringAt } from "../../functions/json/tokens.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { strict } from "../../functions/overload.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { isJson, isNumeric, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { Converter } from "../text/convert.ts";
import { textMorselReader } from "../text/reader.ts";
import { readShort } from "../text/shortcuts.ts";
import type { TextColumn, TextTable } from "../text/source.ts";
import { readText, type Spelling } from "../text/spelling.ts";
import { type JsonLayout, jsonSplitter } from "./split.ts";

/** The formats that options give, by the type that they read. */
export type Formats = Partial<Record<SqlType["id"], string>>;

export interface JsonTable extends TextTable<TextColumn & { readonly formats: Formats }> {
  readonly layout: JsonLayout;
}

export function spellingOf(type: SqlType, formats: Formats): Spelling {
  return { type, isGuess: formats[type.id] === undefined, format: formats[type.id] };
}

/** Unlike a cast, it takes a string for no number, and a number for no string. */
function readScalar(k: Kernel, node: Node, spelling: Spelling): Datum {
  const { type } = spelling;
  const valid = hasValue(node);
  const read = strict([VARCHAR], type, (inner, text: Text) => readText(inner, text, spelling));
  if (isNumeric(type) || type.id === "BOOLEAN") {
    const { data, length } = extentOf(node);
    return k.apply(read, { value: Text.of(data, length), valid });
  }
  k.fail(valid.and(isAt(node, 0, '"').not()), "conversion", "The value is not a string.");
  const quoted = stringAt(nodeIf(valid, node), k.b.i32(0));
  const value = contentOf({ ...quoted, length: quoted.length.max(0) }, (bytes) => k.allocate(bytes));
  return k.apply(read, { value, valid });
}

export function jsonConverter({ columns, ignoresErrors }: JsonTable, position: number): Converter {
  const { type, isGuess, formats } = columns[position]!;
  const strictness = isGuess ? "closed" : ignoresErrors ? "lenient" : "open";
  const isSpelt = (leaf: SqlType): boolean => !isJson(leaf) && (isGuess || leaf.id in formats);
  return {
    key: JSON.stringify([type, strictness, formats]),
    type,
    isNull: (_, cell) => hasValue(cell).not(),
    readShort: (cell) => (isNumeric(type) ? readShort(cell, spellingOf(type, formats)) : undefined),
    read: (k, cell) =>
      new JsonReader(k, castFunction, strictness, (node, leaf) =>
        isSpelt(leaf) ? readScalar(k, node, spellingOf(leaf, formats)) : undefined,
      ).read(cell, type),
  };
}

export const readJsonMorsel = textMorselReader<JsonTable>({
  splitter: ({ layout }) => jsonSplitter(layout),
  converter: jsonConverter,
  excerpt: (cell) => /^("[^"]*"|[^[{][^,}\s]*)/.exec(cell)?.[0] ?? cell,
  mismatchHint: "Change the option columns, or set ignore_errors = true to read such values as NULL.",
});

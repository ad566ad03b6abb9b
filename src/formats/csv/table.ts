import { byteAt, type Bytes, code, hasByte } from "../../functions/text/bytes.ts";
import type { Value } from "../../jit/value.ts";
import { present } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Converter } from "../text/convert.ts";
import { textMorselReader } from "../text/reader.ts";
import { readShort } from "../text/shortcuts.ts";
import type { TextColumn, TextTable } from "../text/source.ts";
import { readText, type Spelling } from "../text/spelling.ts";
import { csvSplitter, type Dialect, type RowRules } from "./split.ts";

/** The texts that stand for NULL. */
export interface Nulls {
  readonly texts: readonly string[];
  readonly inQuotes: boolean;
}

export interface CsvColumn extends TextColumn {
  readonly spelling: Spelling;
  readonly nulls: Nulls;
}

export interface CsvTable extends TextTable<CsvColumn> {
  readonly dialect: Dialect;
  readonly rules: RowRules;
}

/** Among numbers or dates, a field of spaces is an empty one. */
function isBlank(cell: Bytes): Value {
  const { b } = cell.data;
  const holds = b.variable(cell.length.eq(0));
  b.if(byteAt(cell, 0).eq(code(" ")), () => holds.set(hasByte(cell, (bytes) => bytes.ne(code(" "))).not()));
  return holds.get();
}

export function csvConverter(spelling: Spelling, nulls: Nulls): Converter {
  return {
    key: JSON.stringify([spelling, nulls]),
    type: spelling.type,
    isNull: (k, { data, length, isQuoted, isThere }) =>
      nulls.texts
        .map((text) =>
          text
            ? Text.of(data, length).equals(k.text(text))
            : spelling.type.id === "VARCHAR"
              ? length.eq(0)
              : isBlank({ data, length }),
        )
        .reduce((any, each) => any.or(each), k.b.bool(false))
        .and(isQuoted.not().or(k.b.bool(nulls.inQuotes)))
        .or(isThere.not()),
    readShort: (cell) => readShort(cell, spelling),
    read: (k, { data, length }) => present(k.b, readText(k, Text.of(data, length), spelling)),
  };
}

export const readCsvMorsel = textMorselReader<CsvTable>({
  splitter: ({ dialect, rules }) => csvSplitter(dialect, rules),
  converter: ({ columns }, position) => csvConverter(columns[position]!.spelling, columns[position]!.nulls),
  mismatchHint: "Change the option types, nullstr, dateformat or decimal_separator, or set ignore_errors = true.",
});

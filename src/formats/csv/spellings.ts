import { BIGINT, BOOLEAN, DATE, DOUBLE, HUGEINT, isNumeric, type SqlType } from "../../types/sql-type.ts";
import { TICKS_PER_DAY, TIME, TIMESTAMP, TIMESTAMPTZ } from "../../types/sql-type.ts";
import { tokensOf, typeOfFormats } from "../../types/text/time-format.ts";
import { DAYS, type Habit, momentsOf } from "../text/days.ts";
import { badOption, type Options } from "../text/options.ts";
import { readerOf, type Spelling } from "../text/spelling.ts";

export interface Candidate extends Spelling {
  readonly habit?: Habit | undefined;
}

/** The spellings that a file's columns may have, the narrowest first. */
export class Spellings {
  readonly guesses: readonly Candidate[];
  private readonly readers: Map<Candidate, (text: string) => unknown>;
  private readonly marks: Pick<Spelling, "hasDecimalComma" | "thousands">;
  private readonly formats: { date: string | undefined; timestamp: string | undefined };

  constructor(options: Options, delimiter: string) {
    const [decimal, thousands] = [options.choice("decimal_separator", [".", ","]), options.text("thousands")];
    if (thousands && (thousands.length > 1 || thousands === (decimal ?? ".")))
      throw badOption("thousands", "one character that is not the decimal separator");
    const [date, timestamp] = [options.text("dateformat"), options.text("timestampformat")];
    for (const format of [date, timestamp]) if (format !== undefined) tokensOf(format);
    this.marks = { hasDecimalComma: decimal === ",", thousands };
    this.formats = { date, timestamp };
    const point = { habit: "point", thousands: "," } as const;
    const comma = { habit: "comma", hasDecimalComma: true, thousands: "." } as const;
    const others =
      thousands !== undefined
        ? []
        : decimal
          ? [decimal === "," ? comma : point]
          : delimiter === ","
            ? [point]
            : [point, comma];
    const moments = momentsOf(date ? [[date]] : DAYS).map(([format, habit]) => ({ type: TIMESTAMP, format, habit }));
    const all: Omit<Candidate, "isGuess">[] = [
      { type: BOOLEAN },
      ...[BIGINT, HUGEINT].map((type) => ({ type, ...this.marks })),
      { type: DOUBLE, ...this.marks, habit: decimal === "," ? "comma" : "point" },
      ...others.flatMap((marks) => [BIGINT, DOUBLE].map((type) => ({ type, ...marks }))),
      { type: TIME },
      ...(timestamp ? [{ type: typeOfFormats([timestamp]), format: timestamp }] : []),
      ...(date ? [{ type: DATE, format: date }] : []),
      ...[DATE, TIMESTAMP, TIMESTAMPTZ].map((type) => ({ type })),
      ...(date ? [] : DAYS.map(([format, habit]) => ({ type: DATE, format, habit }))),
      ...(timestamp ? [] : moments),
    ];
    const isAsked = (format: string | undefined): boolean => format !== undefined && [date, timestamp].includes(format);
    this.guesses = all.map((each) => ({ ...each, isGuess: !isAsked(each.format) }));
    this.readers = new Map(this.guesses.map((each) => [each, readerOf(each)]));
  }

  reads(candidate: Candidate, text: string): boolean {
    return this.readers.get(candidate)!(text) !== undefined;
  }

  /** Whether it looks like a value, and so not like a column's name. */
  isValue(text: string): boolean {
    if (/^(t|f|inf|nan|no)$/i.test(text)) return false;
    return /^\d+$/.test(text) || this.guesses.some((each) => this.reads(each, text));
  }

  /** Whether the only values are three or more years in a row, as above a table with a column for each. */
  namesYears(cells: readonly string[]): boolean {
    const values = cells.filter((cell) => this.isValue(cell));
    return (
      values.length >= 3 &&
      values.every((cell, i) => /^(19|20)\d\d$/.test(cell) && Number(cell) === Number(values[0]) + i)
    );
  }

  /** For a type that the query gave. */
  of(type: SqlType): Spelling {
    if (isNumeric(type)) return { type, isGuess: false, ...this.marks };
    const format =
      type.id === "DATE" ? this.formats.date : type.id in TICKS_PER_DAY ? this.formats.timestamp : undefined;
    return { type, isGuess: false, format };
  }
}

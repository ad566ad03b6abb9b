import { isInteger, isNumeric, sameType, type SqlType } from "../../types/sql-type.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import type { Problem } from "../text/content.ts";
import { fitsAll } from "../text/convert.ts";
import type { Habit } from "../text/days.ts";
import type { Split } from "../text/split.ts";
import type { Candidate, Spellings } from "./spellings.ts";
import { csvConverter, type Nulls } from "./table.ts";

/** The spellings that fit all that has been seen of a column. They are tried by the code that will read it. */
export class ColumnGuess {
  hasValues = false;
  private candidates: readonly Candidate[];
  private example: { readonly text: string; readonly at: number } | undefined;
  private readonly spellings: Spellings;
  private readonly position: number;
  private readonly nulls: Nulls;

  constructor(spellings: Spellings, position: number, nulls: Nulls) {
    this.spellings = spellings;
    this.position = position;
    this.nulls = nulls;
    this.candidates = spellings.guesses;
  }

  narrow(split: Split, zone: string): void {
    const { position, nulls } = this;
    for (let row = 0; row < split.rowCount && !this.example; row++) {
      const text = split.text(row, position);
      if (text === "" || nulls.texts.includes(text)) continue;
      this.hasValues = true;
      if (/^ +$/.test(text)) continue;
      this.example = { text, at: split.offsetOf(row) };
      this.candidates = this.candidates.filter((each) => this.spellings.reads(each, text));
    }
    if (!this.example) return;
    const kept: Candidate[] = [];
    for (const each of this.candidates)
      if (kept.some((narrower) => holds(each, narrower)) || fitsAll(split, zone, csvConverter(each, nulls), position))
        kept.push(each);
    this.candidates = kept;
  }

  /** The narrowest spelling under each habit that fits. More than one leaves the column in doubt. */
  get readings(): Candidate[] {
    const [first] = this.example ? this.candidates : [];
    if (!first?.habit) return first ? [first] : [];
    return this.candidates.filter((each, i, all) => all.findIndex(({ habit }) => habit === each.habit) === i);
  }

  /** `habits` are those that the file has shown elsewhere. A type that was `given` is only looked for a spelling. */
  choose(
    habits: ReadonlySet<Habit>,
    name: string,
    given?: SqlType,
  ): { spelling?: Candidate | undefined; doubt?: Problem } {
    const readings = this.readings.filter(
      ({ type }) =>
        !given ||
        sameType(type, given) ||
        (type.id === "DOUBLE" ? isNumeric(given) && !isInteger(given) : [type, given].every(isNumeric)),
    );
    const known = readings.filter(({ habit }) => habits.has(habit!));
    if (readings.length < 2 || known.length === 1) return { spelling: known[0] ?? readings[0] };
    const { text, at } = this.example!;
    const { type, format } = readings[0]!;
    const option = !format ? "decimal_separator" : type.id === "DATE" ? "dateformat" : "timestampformat";
    const choices = readings.map((each) => `${option} = '${each.format ?? (each.hasDecimalComma ? "," : ".")}'`);
    const cause = `has ${quoteExcerpt(text)} in the column "${name}", which can be read in more than one way: set ${choices.join(" or ")}`;
    return { spelling: readings[0], doubt: { at, cause, code: "ambiguous" } };
  }
}

/** Whether `wider` surely reads all that `narrower` does, which spares trying it. */
function holds(wider: Candidate, narrower: Candidate): boolean {
  if (narrower.format || wider.format) return false;
  if (!isNumeric(narrower.type))
    return ["DATE", "TIMESTAMP"].includes(narrower.type.id) && wider.type.id.startsWith("TIMESTAMP");
  if (narrower.thousands || !isNumeric(wider.type)) return false;
  return narrower.type.id === "BIGINT" || (wider.type.id === "DOUBLE" && wider.habit === narrower.habit);
}

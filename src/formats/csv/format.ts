import { QueryError } from "../../types/diagnostic.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import { isNumeric, type SqlType, TICKS_PER_DAY, VARCHAR } from "../../types/sql-type.ts";
import type { FileFormat } from "../format.ts";
import type { Habit } from "../text/days.ts";
import { type Survey, TextFiles } from "../text/files.ts";
import { badOption, type Options } from "../text/options.ts";
import { type Outline, outlineOf } from "./dialect.ts";
import { ColumnGuess } from "./guesses.ts";
import { Spellings } from "./spellings.ts";
import { csvSplitter } from "./split.ts";
import type { CsvColumn, CsvTable, Nulls } from "./table.ts";

const OPTIONS = [
  "delim sep delimiter separator",
  "quote",
  "escape",
  "comment",
  "header",
  "skip",
  "names column_names",
  "types dtypes column_types",
  "all_varchar",
  "nullstr null",
  "allow_quoted_nulls",
  "force_not_null",
  "null_padding",
  "skip_empty_rows",
  "dateformat date_format",
  "timestampformat timestamp_format",
  "decimal_separator",
  "thousands",
  "max_line_size maximum_line_size",
  // These change nothing: every line end is known, and a parallel read gives the same rows.
  "new_line",
  "parallel",
  "buffer_size",
];

/** How far to look for a value that settles a column in doubt. */
const DOUBT_BYTES = 2 ** 26;

export const CSV: FileFormat = {
  extensions: ["csv", "tsv"],
  functions: ["read_csv", "read_csv_auto"],
  doc: "The rows of CSV files, whose dialect and types are detected.",
  guessesTypes: true,
  createReader: (heap) => new TextFiles(heap, OPTIONS, detectCsv),
};

async function detectCsv(survey: Survey): Promise<CsvTable> {
  const { options, content, request } = survey;
  const outline = await outlineOf(survey);
  const { dialect, rules, first } = outline;
  const spellings = new Spellings(options, dialect.delimiter);
  const nulls: Nulls = {
    texts: options.texts("nullstr") ?? [""],
    inQuotes: options.flag("allow_quoted_nulls") ?? true,
  };
  const detects = options.flag("auto_detect") ?? true;
  if (!detects && !options.columns()) throw badOption("auto_detect", "false only together with columns");
  const guessFrom = async (start: number): Promise<[ColumnGuess[], Pick<CsvTable, "meanRowBytes" | "isSettled">]> => {
    const guesses = Array.from({ length: rules.width }, (_, position) => new ColumnGuess(spellings, position, nulls));
    const sampled = await survey.sample(
      csvSplitter(dialect, { ...rules, ignoresErrors: true }),
      start,
      (split) => guesses.forEach((guess) => detects && guess.narrow(split, request.timeZone)),
      (bytes) => bytes < DOUBT_BYTES && guesses.some((guess) => guess.choose(habitsOf(guesses, outline), "").doubt),
    );
    return [guesses, sampled];
  };
  let [guesses, sampled] = await guessFrom(outline.second);
  const hasHeader = options.flag("header") ?? (detects && isHeader(first, guesses, spellings, options));
  if (!hasHeader) [guesses, sampled] = await guessFrom(outline.start);

  // A delimiter at the end of every line makes no column.
  const endsInDelimiter = hasHeader && rules.width > 1 && first.at(-1) === "" && !guesses.at(-1)!.hasValues;
  const isNamed = options.columns() ?? options.texts("names");
  const width = rules.width - Number(endsInDelimiter && !isNamed);
  const names = namesOf(options, hasHeader ? first : [], width);
  const types = givenTypes(options, names, content.file.name);
  const [habits, neverNull] = [habitsOf(guesses, outline), options.texts("force_not_null") ?? []];
  for (const name of neverNull) positionOf(name, names, "force_not_null", content.file.name);
  const columns = names.map((name, i): CsvColumn => {
    const isText = options.flag("all_varchar") || request.textColumns?.includes(name.toLowerCase());
    const given = types[i] ?? (isText ? VARCHAR : undefined);
    const own = neverNull.some((each) => each.toLowerCase() === name.toLowerCase()) ? { ...nulls, texts: [] } : nulls;
    const hasSpellings = !given || isNumeric(given) || given.id in TICKS_PER_DAY;
    const { spelling: found, doubt } = hasSpellings ? guesses[i]!.choose(habits, name, given) : {};
    const isGuess = !given && found !== undefined;
    const isSpecial = found && (found.format ?? found.thousands ?? found.hasDecimalComma);
    const type = given ?? found?.type ?? VARCHAR;
    const spelling = isGuess ? found : isSpecial ? { ...found, type, isGuess } : spellings.of(type);
    return {
      name,
      type,
      isGuess,
      isVacant: !given && !guesses[i]!.hasValues && own.inQuotes && own.texts.includes(""),
      doubt,
      spelling,
      nulls: own,
    };
  });
  return {
    kind: "csv",
    file: content.file,
    start: hasHeader ? outline.second : outline.start,
    landmark: outline.lineEnd,
    ignoresErrors: rules.ignoresErrors,
    zone: request.timeZone,
    columns,
    dialect,
    rules: { ...rules, width },
    ...sampled,
  };
}

/** Those of the columns that can be read in one way only. Semicolons alone do not settle `1.234`, but do `1,234`. */
function habitsOf(guesses: readonly ColumnGuess[], { dialect }: Outline): Set<Habit> {
  const habits = new Set(guesses.flatMap(({ readings }) => (readings.length === 1 ? (readings[0]!.habit ?? []) : [])));
  if (habits.has("point") || habits.has("comma")) return habits;
  const usesPoints = guesses.some(
    ({ readings }) => readings.length > 1 && readings[0]!.habit === "point" && !readings[0]!.thousands,
  );
  if (usesPoints !== (dialect.delimiter === ";")) habits.add(usesPoints ? "point" : "comma");
  return habits;
}

/** A header has a name above a column of values. Where all the columns are text, there is taken to be one. */
function isHeader(
  first: readonly string[],
  guesses: readonly ColumnGuess[],
  spellings: Spellings,
  options: Options,
): boolean {
  const given = options.columns();
  if (given?.every(({ name }, i) => name.toLowerCase() === first[i]?.trim().toLowerCase())) return true;
  if (!given && spellings.namesYears(first) && !spellings.isValue(first[0]!)) return true;
  const nulls = ["", ...(options.texts("nullstr") ?? [])];
  const isName = (text: string, guess: ColumnGuess): boolean =>
    !nulls.includes(text) && !spellings.isValue(text) && !guess.readings.some((each) => spellings.reads(each, text));
  const typed = [...guesses.entries()].filter(([, { readings }]) => readings.length > 0);
  if (typed.length > 0) return typed.some(([i, guess]) => isName(first[i] ?? "", guess));
  return !given && (guesses.some(({ hasValues }) => hasValues) || !first.some((text) => spellings.isValue(text)));
}

function namesOf(options: Options, header: readonly string[], width: number): string[] {
  const given = options.columns()?.map(({ name }) => name) ?? options.texts("names") ?? [];
  if (given.length > width) throw badOption("names", `at most the ${width} that the file has columns for`);
  const numbered = (i: number): string => `column${String(i).padStart(String(width - 1).length, "0")}`;
  return uniqueNames(Array.from({ length: width }, (_, i) => given[i] || header[i]?.trim() || numbered(i)));
}

function positionOf(name: string, names: readonly string[], option: string, file: string): number {
  const position = names.findIndex((each) => each.toLowerCase() === name.toLowerCase());
  if (position >= 0) return position;
  throw new QueryError({
    code: "invalid-input",
    message: `The option ${option} names "${name}", which is not a column of "${file}".`,
  });
}

function givenTypes(options: Options, names: readonly string[], file: string): (SqlType | undefined)[] {
  const types: SqlType[] = [];
  for (const [i, { name, type }] of (options.columns() ?? options.fields("types") ?? []).entries())
    types[name === undefined ? i : positionOf(name, names, "types", file)] = type;
  if (types.length > names.length)
    throw badOption("types", `at most the ${names.length} that the file has columns for`);
  return types;
}

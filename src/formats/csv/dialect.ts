import { readRange } from "../../io/ranges.ts";
import { inArena } from "../../storage/memory/heap.ts";
import { errorAt, hasAt } from "../text/content.ts";
import type { Survey } from "../text/files.ts";
import { badOption, type Options } from "../text/options.ts";
import { splitRange, Stop } from "../text/split.ts";
import { Spellings } from "./spellings.ts";
import { csvSplitter, type Dialect, type RowRules } from "./split.ts";

const HEAD_BYTES = 2 ** 16;
const HEAD_RECORDS = 256;
const MAX_COLUMNS = 2 ** 14;
const DELIMITERS = [",", "\t", ";", "|"];

interface Line {
  readonly at: number;
  readonly cells: readonly string[];
  /** The number of cells without the empty ones at the end. */
  readonly filled: number;
}

/** How a file is laid out. */
export interface Outline {
  readonly dialect: Dialect;
  readonly rules: RowRules;
  /** The table's first record, which may be a header, its offset, and the offset after it. */
  readonly first: readonly string[];
  readonly start: number;
  readonly second: number;
  readonly lineEnd: string;
}

interface Trial {
  readonly dialect: Dialect;
  /** From the table's first on. */
  readonly lines: readonly Line[];
  readonly hasTitle: boolean;
  readonly end: number;
  readonly width: number;
  /** Of the records, those that have this width. */
  readonly share: number;
}

function character(options: Options, name: string): string[] | undefined {
  const text = options.text(name);
  if (text !== undefined && !/^[\t -~]?$/.test(text)) throw badOption(name, "one ASCII character, or none");
  return text === undefined ? undefined : [text];
}

/** The dialects that the options and the text allow, the likeliest first. */
function dialectsFor(options: Options, head: string): Dialect[] {
  const given = options.text("delim")?.replaceAll("\\t", "\t");
  if (given !== undefined && !/^[^\r\n]{1,4}$/.test(given)) throw badOption("delim", "one to four characters");
  const wraps = (quote: string): boolean =>
    new RegExp(`(^|[,;|\t])${quote}[^${quote}]*${quote}([,;|\t]|$)`, "m").test(head);
  const quotes = character(options, "quote") ?? (wraps('"') ? ['"'] : wraps("'") ? ["'", '"'] : ['"']);
  // Tabs seldom need quoting, so a stray quote in such a file may be text.
  const mayLackQuotes = options.text("quote") === undefined && !wraps('"');
  const comments = character(options, "comment") ?? (/^#/m.test(head) ? ["", "#"] : [""]);
  const dialects = (given === undefined ? DELIMITERS : [given]).flatMap((delimiter) =>
    [...quotes, ...(delimiter === "\t" && mayLackQuotes ? [""] : [])].flatMap((quote) =>
      (character(options, "escape") ?? (head.includes(`\\${quote}`) ? [quote, "\\"] : [quote])).flatMap((escape) =>
        comments.map((comment) => ({ delimiter, quote, escape: quote && (escape || quote), comment })),
      ),
    ),
  );
  const distinct = dialects.filter(
    ({ delimiter, quote, escape, comment }) =>
      [quote, escape, comment].every((mark) => !mark || !delimiter.includes(mark)) &&
      (!comment || ![quote, escape].includes(comment)),
  );
  if (distinct.length === 0) throw badOption("delim", "characters that differ from quote, escape and comment");
  return distinct;
}

function commonest(values: readonly number[]): number {
  const countOf = (value: number): number => values.filter((each) => each === value).length;
  return [...new Set(values)].sort((x, y) => countOf(y) - countOf(x) || y - x)[0] ?? 1;
}

/** The number of lines above the header, which have fewer cells than it. */
function titleLines(lines: readonly Line[], spellings: Spellings): number {
  const written = lines.filter(({ filled }) => filled > 0);
  const [count, filled] = [
    commonest(written.map(({ cells }) => cells.length)),
    commonest(written.map((line) => line.filled)),
  ];
  const at = lines.findIndex((line) => line.filled > Math.max(1, count / 2) && line.cells.length >= filled);
  const hasValues = (line: Line | undefined): boolean => line?.cells.some((cell) => spellings.isValue(cell)) ?? false;
  if (at <= 0) return 0;
  const names = lines[at]!.cells.slice(0, lines[at]!.filled);
  const isHeader = names.slice(1).every(Boolean) && !spellings.isValue(names[0]!) && new Set(names).size > 1;
  const isSetApart = at > 1 || /[\s=#]/.test(lines[0]!.cells[0]!) || lines[0]!.filled === 0 || hasValues(lines[at + 1]);
  // Two cells may be the halves of a number with a decimal comma, in a file of one column.
  const isBelowLoneCells = count > 2 && lines.slice(0, at).every(({ cells }) => cells.length === 1);
  if (hasValues(lines[at])) return isBelowLoneCells || spellings.namesYears(names) ? at : 0;
  return isHeader && isSetApart ? at : 0;
}

async function attempt(survey: Survey, dialect: Dialect, rules: RowRules): Promise<Trial> {
  const { heap, content, options } = survey;
  const skip = options.count("skip");
  const splitter = csvSplitter(dialect, { ...rules, ignoresErrors: true });
  const all: Line[] = [];
  let [end, dropped, skipped] = [content.start, 0, 0];
  while (end < content.file.size && all.length < 8 && dropped < HEAD_RECORDS)
    await inArena(heap, async (arena) => {
      const split = await splitRange({ heap, arena }, content.file, splitter, end, end + HEAD_BYTES);
      if (split.problem && (split.stop === Stop.done || end === split.end))
        throw await errorAt(content.file, split.problem);
      const from = Math.min(split.rowCount, (skip ?? 0) - skipped);
      const to = Math.min(split.rowCount, from + HEAD_RECORDS);
      for (let row = from; row < to; row++) {
        const length = Math.min(split.cellCount(row), MAX_COLUMNS + 1);
        const cells = Array.from({ length }, (_, position) => split.text(row, position));
        all.push({ at: split.offsetOf(row), cells, filled: cells.findLastIndex(Boolean) + 1 });
      }
      [end, dropped, skipped] = [
        to < split.rowCount ? split.offsetOf(to) : split.end,
        dropped + split.dropped,
        skipped + from,
      ];
    });
  const isBlank = ({ cells }: Line): boolean => cells.length === 1 && cells[0]!.trim() === "";
  const keepsTop = skip !== undefined || options.flag("header") === false || options.flag("auto_detect") === false;
  const title = keepsTop ? 0 : titleLines(all, new Spellings(options, dialect.delimiter));
  const isWide = all.some(({ cells }) => cells.length > 1);
  const lines = all.slice(title || (isWide ? all.findIndex((line) => !isBlank(line)) : 0));
  const counted = lines.filter((line) => !isBlank(line));
  const widest = (rules.padsRows ? counted : counted.slice(0, 1)).map(({ cells }) => cells.length);
  const width = options.columns()?.length ?? Math.max(1, ...widest);
  const fitting = counted.filter(({ cells, filled }) => filled <= width && (rules.padsRows || cells.length >= width));
  return {
    dialect,
    lines,
    hasTitle: title > 0,
    end,
    width,
    share: fitting.length / Math.max(1, counted.length + dropped),
  };
}

/** Commas are also written in numbers and in prose, so they say less than another delimiter does. */
function weightOf({ dialect, width }: Trial): number {
  return dialect.delimiter === "," ? width / 2 : width;
}

function splits({ width, share }: Trial): number {
  return Number(width > 1 && share > 0);
}

/** Each dialect has code of its own, so a delimiter that the head lacks is tried only if no other splits the rows. */
async function bestTrial(survey: Survey, head: string, rules: RowRules): Promise<Trial> {
  const dialects = dialectsFor(survey.options, head);
  const trials = new Map<Dialect, Trial>();
  const isLikely = ({ delimiter }: Dialect): boolean =>
    head.includes(delimiter) || survey.options.count("skip") !== undefined;
  for (const dialect of dialects.filter(isLikely)) trials.set(dialect, await attempt(survey, dialect, rules));
  if (![...trials.values()].some(splits))
    for (const dialect of dialects)
      if (!trials.has(dialect)) trials.set(dialect, await attempt(survey, dialect, rules));
  return dialects
    .flatMap((dialect) => trials.get(dialect) ?? [])
    .sort((x, y) => splits(y) - splits(x) || y.share - x.share || (splits(x) && weightOf(y) - weightOf(x)))[0]!;
}

export async function outlineOf(survey: Survey): Promise<Outline> {
  const { content, options } = survey;
  const { file } = content;
  const bytes = await readRange(file, content.start, Math.min(file.size, content.start + HEAD_BYTES));
  const head = new TextDecoder().decode(bytes.slice());
  const rules: RowRules = {
    width: 0,
    padsRows: options.flag("null_padding") ?? false,
    skipsEmptyRows: false,
    ignoresErrors: options.flag("ignore_errors") ?? false,
    maxRecordBytes: Math.min(2 ** 28, Math.max(2 ** 24, options.count("max_line_size") ?? 0)),
  };
  const best = await bestTrial(survey, head, rules);
  const { dialect, lines, hasTitle, end, width } = best;
  const start = lines[0]?.at ?? end;
  if (width > MAX_COLUMNS)
    throw await errorAt(file, { at: start, code: "limit-exceeded", cause: `has over ${MAX_COLUMNS} fields` });
  // A database writes a row of NULLs as a spreadsheet does an empty row, but leaves none of these marks.
  const isFromSpreadsheet =
    hasTitle || content.start > 0 || /^[^\n]*\r\n/.test(head) || (await endsInEmptyRows(survey, best));
  const skipsEmptyRows = options.flag("skip_empty_rows") ?? (isFromSpreadsheet && width > 1);
  // A malformed first record is not among the lines, and must not pass for a title.
  if (!hasTitle && !rules.ignoresErrors && options.count("skip") === undefined && start > content.start)
    await inArena(survey.heap, async (arena) => {
      const place = { heap: survey.heap, arena };
      const { problem } = await splitRange(
        place,
        file,
        csvSplitter(dialect, rules),
        content.start,
        Math.min(start, HEAD_BYTES),
      );
      if (problem) throw await errorAt(file, problem);
    });
  return {
    dialect,
    rules: { ...rules, width, skipsEmptyRows },
    first: lines[0]?.cells ?? [],
    start,
    second: await endOfRecord(survey, dialect, rules, start),
    lineEnd: head.includes("\n") ? "\n" : "\r",
  };
}

/** Two or more, below a table that has no others among its first rows. */
async function endsInEmptyRows({ content: { file } }: Survey, { dialect, width, lines }: Trial): Promise<boolean> {
  const row = `${dialect.delimiter.repeat(width - 1)}\n`;
  const ending = new TextEncoder().encode(`\n${row}${row}`);
  const tail = await readRange(file, Math.max(0, file.size - ending.length), file.size);
  const last = lines.findLastIndex(({ filled }) => filled > 0);
  return hasAt(tail, 0, ending) && last > 0 && lines.slice(1, last + 1).every(({ cells }) => cells[0] !== "");
}

function endOfRecord({ heap, content }: Survey, dialect: Dialect, rules: RowRules, start: number): Promise<number> {
  return inArena(
    heap,
    async (arena) =>
      (await splitRange({ heap, arena }, content.file, csvSplitter(dialect, rules), start, start + 1)).end,
  );
}

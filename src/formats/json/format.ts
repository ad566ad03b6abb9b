import { parseTree, type Tree } from "../../functions/json/tree.ts";
import { readRange } from "../../io/ranges.ts";
import { inArena } from "../../storage/memory/heap.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import { typeOfFormats } from "../../types/text/time-format.ts";
import type { FileFormat } from "../format.ts";
import { errorAt } from "../text/content.ts";
import { fitsAll } from "../text/convert.ts";
import { type Survey, TextFiles } from "../text/files.ts";
import { badOption, type Options } from "../text/options.ts";
import { type Split, splitRange, Stop } from "../text/split.ts";
import { laddersFor, type Member, Shape } from "./shape.ts";
import { type JsonLayout, jsonSplitter } from "./split.ts";
import { type Formats, jsonConverter, type JsonTable } from "./table.ts";

const OPTIONS = [
  "format",
  "records",
  "maximum_depth",
  "maximum_object_size",
  "dateformat date_format",
  "timestampformat timestamp_format",
];

const HEAD_BYTES = 2 ** 16;
const MAX_DEPTH = 32;
/** These are always parsed, and mostly show all that there is to know. */
const LEAD_RECORDS = 128;

export const JSON_FILES: FileFormat = {
  extensions: ["json", "jsonl", "ndjson"],
  functions: ["read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto"],
  doc: "The objects of JSON files, as rows.",
  guessesTypes: true,
  omitsColumns: true,
  createReader: (heap) => new TextFiles(heap, OPTIONS, detectJson),
};

async function detectJson(survey: Survey): Promise<JsonTable> {
  const { content, options, request } = survey;
  const { layout, start, landmark } = await outlineOf(survey);
  const [given, formats, shape] = [options.columns(), formatsOf(options), new Shape()];
  if (!given && options.flag("auto_detect") === false)
    throw badOption("auto_detect", "false only together with columns");
  const records = options.choice("records", ["auto", "true", "false"]) ?? "auto";
  if (records === "false" && given && given.length > 1) throw badOption("columns", "one column when records is false");
  const askedDepth = options.count("maximum_depth", -1) ?? -1;
  const [ladders, depth] = [laddersFor(formats), askedDepth < 0 ? MAX_DEPTH : Math.min(askedDepth, MAX_DEPTH)];

  const tableOf = (isComplete: boolean): JsonTable => {
    const members = records === "false" ? undefined : (given ?? shape.columns(isComplete));
    const fields: Member[] = members ?? given ?? [{ name: "json", type: shape.type(isComplete) }];
    const names = uniqueNames(fields.map(({ name }, i) => name || `C${i}`));
    return {
      kind: "json",
      file: content.file,
      start,
      landmark,
      zone: request.timeZone,
      ignoresErrors: layout.ignoresErrors,
      layout: { ...layout, keys: members?.map(({ name }) => name), hasAllKeys: !given },
      columns: fields.map(({ type, format }, i) => ({
        name: names[i]!,
        type,
        isGuess: !given,
        formats: format ? { [type.id]: format } : formats,
        isVacant: isComplete && !given && shape.isEmpty,
      })),
      meanRowBytes: 1,
      isSettled: false,
    };
  };
  let isComplete = true;
  const sampled = await survey.sample(jsonSplitter(layout), start, async (split) => {
    if (split.problem) throw await errorAt(content.file, split.problem);
    // Generated code checks records many times as fast as they are parsed here.
    const parse = async (from: number, to: number): Promise<void> => {
      for (let row = from; row < to; row++) shape.add(await treeOf(survey, split, row), ladders, depth);
    };
    const isFirst = split.start === start && !given;
    const lead = isFirst ? Math.min(LEAD_RECORDS, split.rowCount) : 0;
    await parse(0, lead);
    const mayCheck = !isFirst || (split.rowCount > 4 * lead && shape.isDefinite);
    if (given || (mayCheck && (await fits(survey, tableOf(false), split)))) isComplete = false;
    else await parse(lead, split.rowCount);
  });
  const table = { ...tableOf(isComplete && sampled.isSettled), ...sampled };
  if (records === "true" && !table.layout.keys)
    throw new QueryError({
      code: "invalid-file",
      message: `"${content.file.name}" does not hold objects with keys, as records = true says.`,
    });
  return table;
}

function formatsOf(options: Options): Formats {
  const [date, timestamp] = [options.text("dateformat"), options.text("timestampformat")];
  const isGiven = (format: string | undefined): format is string => format !== undefined && format !== "iso";
  return {
    ...(isGiven(date) && typeOfFormats([date]) && { DATE: date }),
    ...(isGiven(timestamp) && { [typeOfFormats([timestamp]).id]: timestamp }),
  };
}

async function outlineOf({
  content,
  options,
  request,
}: Survey): Promise<Pick<JsonTable, "layout" | "start" | "landmark">> {
  const { file } = content;
  const head = new TextDecoder().decode(
    (await readRange(file, content.start, Math.min(file.size, HEAD_BYTES))).slice(),
  );
  const asked = options.choice("format", ["auto", "array", "newline_delimited", "nd", "unstructured"]);
  const format = asked ?? (request.called?.startsWith("read_ndjson") ? "nd" : "auto");
  const opening = /^[ \t\r\n]*\[/.exec(head)?.[0];
  if (format === "array" && !opening)
    throw await errorAt(file, { at: content.start, cause: "does not start an array, as format = 'array' says" });
  // Within an array, a closing bracket is never followed by another value without a comma.
  const hasArraysAsLines = /\][ \t\r]*\n\s*[[{]/.test(head);
  const isArray = opening !== undefined && (format === "array" || (format === "auto" && !hasArraysAsLines));
  const layout: JsonLayout = {
    isArray,
    keys: undefined,
    hasAllKeys: false,
    ignoresErrors: options.flag("ignore_errors") ?? false,
    maxRecordBytes: Math.min(2 ** 28, Math.max(2 ** 26, options.count("maximum_object_size") ?? 0)),
  };
  if (!isArray) return { layout, start: content.start, landmark: head.startsWith("{") ? "\n{" : "\n" };
  // The elements are likely to be indented alike, and to start with the same key.
  const landmark = `,${/^\s*(\{\s*"[^"]*")?/.exec(head.slice(opening.length))![0]}`;
  return { layout, start: content.start + opening.length, landmark };
}

function fits({ heap }: Survey, table: JsonTable, { start, end }: Split): Promise<boolean> {
  return inArena(heap, async (arena) => {
    const split = await splitRange({ heap, arena }, table.file, jsonSplitter(table.layout), start, end);
    return (
      split.stop === Stop.done && table.columns.every((_, i) => fitsAll(split, table.zone, jsonConverter(table, i), i))
    );
  });
}

/** The spaces and trailing commas outside strings. */
const FILLER = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+|,(?=\s*[\]}])/g;

async function treeOf({ content }: Survey, split: Split, row: number): Promise<Tree> {
  try {
    return parseTree(split.text(row, 0).replace(FILLER, "$1"));
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    throw await errorAt(content.file, {
      at: split.offsetOf(row),
      code: error.code,
      cause: "starts a value that is nested too deeply",
    });
  }
}

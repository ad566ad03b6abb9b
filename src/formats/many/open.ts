import type { Literal } from "../../expr/expr.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { type Field, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { FileFormat, FileOptions } from "../format.ts";
import { flagOption, invalidOption } from "../options.ts";
import { FileSet } from "./file-set.ts";
import { partitionsOf } from "./hive.ts";
import { Members, type Opener } from "./members.ts";

const OPTIONS = new Set(["filename", "hive_partitioning", "hive_types", "hive_types_autocast", "union_by_name"]);

export interface ManyRequest {
  /** What the plan calls them. */
  readonly label: string;
  readonly names: readonly string[];
  readonly format: FileFormat;
  readonly options: FileOptions;
  readonly timeZone: string;
  readonly open: (name: string, options: FileOptions, textColumns?: readonly string[]) => Promise<Relation>;
  /** The files that have turned out to have more or wider columns than the first of their set. It outlasts the query. */
  readonly telling: Set<string>;
  readonly isRemote: boolean;
  readonly parseType: (text: string) => SqlType;
}

/** Reads files as one relation. One file that needs no further column is that file's own. */
export async function openMany(request: ManyRequest): Promise<Relation> {
  const { label, names, format, options, timeZone, telling, isRemote } = request;
  const unites = flagOption(options, "union_by_name") ?? false;
  const filename = filenameColumn(options);
  const partitions = partitionsOf(names, {
    isOn: flagOption(options, "hive_partitioning"),
    types: hiveTypes(options.get("hive_types"), request.parseType),
    detectsTypes: flagOption(options, "hive_types_autocast") ?? true,
    timeZone,
  });
  const ownOptions = new Map([...options].filter(([name]) => !OPTIONS.has(name)));
  const open: Opener = (name, textColumns) => request.open(name, ownOptions, textColumns);
  const first = await open(names[0]!);
  if (names.length === 1 && !filename && partitions.length === 0) return first;

  // Where a filter may rule files out by their names, the scan opens those that are left.
  const isPartitioned = partitions.some(({ values }) => values.some((value) => value !== values[0]));
  const waits = !unites && (isPartitioned || (filename !== undefined && !format.guessesTypes));
  const members = new Members({ names, format, open, telling, isRemote }, unites, first);
  await members.open((index) => !waits || telling.has(names[index]!));
  const columns = members.columns.byName();
  if (filename && columns.has(filename.toLowerCase())) {
    throw invalidOption(
      `"${label}" has a column named "${filename}" already. Give the new one another name, as in filename = 'source'.`,
    );
  }
  const constants = filename ? [{ name: filename, type: VARCHAR, values: names }, ...partitions] : partitions;
  for (const { name, type, values } of constants) {
    const key = name.toLowerCase();
    columns.set(key, { name: columns.get(key)?.name ?? name, type, values });
  }
  return new FileSet(label, members, [...columns.values()], timeZone);
}

function filenameColumn(options: FileOptions): string | undefined {
  const value = options.get("filename")?.value;
  if (typeof value === "string") return value;
  return flagOption(options, "filename") ? "filename" : undefined;
}

function hiveTypes(option: Literal | undefined, parseType: ManyRequest["parseType"]): Field[] {
  if (!option) return [];
  const texts = option.value as readonly unknown[] | null;
  if (option.type.id !== "STRUCT" || !texts?.every((text) => typeof text === "string"))
    throw invalidOption("hive_types must be a struct of the names of types, as in {'year': 'INTEGER'}.");
  return option.type.fields.map(({ name }, i) => ({ name, type: parseType(texts[i]!) }));
}

import { QueryError } from "../../types/diagnostic.ts";
import { withoutQuery } from "../../types/file-names.ts";
import { BIGINT, DATE, type Field, type SqlType, TIMESTAMP, VARCHAR } from "../../types/sql-type.ts";
import { parseValue, tryParseValue } from "../../types/text/parse.ts";
import { withZone } from "../../types/time/time-zone.ts";
import type { SqlValue } from "../../types/value.ts";
import { invalidOption } from "../options.ts";

const NULL_MARKER = "__HIVE_DEFAULT_PARTITION__";

/** A value is taken for one of these only if it is written in this way, so that `007` stays as it is. */
const DETECTED: readonly (readonly [RegExp, SqlType])[] = [
  [/^(0|-?[1-9]\d*)$/, BIGINT],
  [/^\d{2,}-\d\d?-\d\d?$/, DATE],
  [/^\d{2,}-\d\d?-\d\d?[ T]\d\d?:[\d:.]+Z?$/, TIMESTAMP],
];

export interface HiveOptions {
  /** Undefined to read partitions where all files have the same keys. */
  readonly isOn: boolean | undefined;
  readonly types: readonly Field[];
  readonly detectsTypes: boolean;
  readonly timeZone: string;
}

/** A key of folders that are named `key=value`, with a value for each file. */
export interface Partition extends Field {
  readonly values: readonly SqlValue[];
}

/** In the order of their keys. */
export function partitionsOf(names: readonly string[], options: HiveOptions): Partition[] {
  const { types, detectsTypes, timeZone } = options;
  const isOn = options.isOn ?? (types.length > 0 || undefined);
  if (isOn === false && types.length > 0) throw invalidOption("hive_types needs hive_partitioning.");
  if (isOn === false) return [];
  const folders = names.map(foldersOf);
  const keys = [...new Set(folders.flatMap((each) => [...each.keys()]))].sort();
  for (const key of keys) {
    const lacking = folders.findIndex((each) => !each.has(key));
    if (lacking < 0) continue;
    if (!isOn) return [];
    const other = names[folders.findIndex((each) => each.has(key))];
    throw invalidOption(`"${names[lacking]}" is not partitioned by "${key}", as "${other}" is.`);
  }
  const given = new Map(types.map(({ name, type }) => [name.toLowerCase(), type]));
  for (const { name } of types) {
    if (!keys.some((key) => key.toLowerCase() === name.toLowerCase()))
      throw invalidOption(`hive_types names "${name}", which is not a partition.`);
  }
  return keys.map((name) => {
    const texts = folders.map((each) => each.get(name)!);
    const type = given.get(name.toLowerCase()) ?? (detectsTypes ? detectType(texts) : VARCHAR);
    return { name, type, values: texts.map((text, i) => valueOf(text, withZone(type, timeZone), name, names[i]!)) };
  });
}

export function folderName(key: string, value: string | null): string {
  const encoded = (text: string): string =>
    encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `${encoded(key)}=${value === null ? NULL_MARKER : value === NULL_MARKER ? `%5F${value.slice(1)}` : encoded(value)}`;
}

/** Of two folders with one key, the outer counts. */
function foldersOf(name: string): Map<string, string> {
  const pairs = withoutQuery(name)
    .split(/[/\\]/)
    .slice(0, -1)
    .map((folder) => folder.split("="))
    .filter((parts): parts is [string, string] => parts.length === 2 && parts[0] !== "");
  return new Map(pairs.reverse());
}

function detectType(texts: readonly string[]): SqlType {
  const values = [...new Set(texts)].filter((text) => text !== NULL_MARKER);
  const fits = ([form, type]: (typeof DETECTED)[number]): boolean =>
    values.length > 0 && values.every((text) => form.test(text) && tryParseValue(text, type) !== undefined);
  return DETECTED.find(fits)?.[1] ?? VARCHAR;
}

function valueOf(text: string, type: SqlType, key: string, file: string): SqlValue {
  if (text === NULL_MARKER || (type.id !== "VARCHAR" && /^(null)?$/i.test(text))) return null;
  try {
    return parseValue(text.replace(/(%[\da-f]{2})+/gi, decodeURIComponent), type);
  } catch (error) {
    const message = `The partition "${key}" of "${file}" cannot be read: ${(error as Error).message}`;
    throw new QueryError({ code: "conversion", message });
  }
}

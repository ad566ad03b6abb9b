import { unsupported } from "../types/diagnostic.ts";
import { withoutQuery } from "../types/file-names.ts";
import { ARROW } from "./arrow/read/format.ts";
import { CSV } from "./csv/format.ts";
import type { FileFormat } from "./format.ts";
import { JSON_FILES } from "./json/format.ts";
import { PARQUET } from "./parquet/files.ts";

export const FORMATS: readonly FileFormat[] = [PARQUET, CSV, JSON_FILES, ARROW];

const OTHER_EXTENSIONS = new Set(["xlsx"]);

export function formatOfFunction(name: string): FileFormat | undefined {
  return FORMATS.find(({ functions }) => functions.includes(name));
}

/** A name that says nothing is taken for Parquet's, whose magic bytes settle it. */
export function formatOfFile(name: string): FileFormat {
  const extension = /\.(\w+?)(\.gz|\.zst)?$/.exec(withoutQuery(name).toLowerCase())?.[1] ?? "";
  const format = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (!format && OTHER_EXTENSIONS.has(extension)) throw unsupported(`Reading ${extension.toUpperCase()} files`);
  return format ?? PARQUET;
}

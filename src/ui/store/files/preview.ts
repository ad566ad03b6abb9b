import type { CatalogEntry } from "../../../types/api/results.ts";
import { countOf } from "../../../types/counts.ts";
import { quoteIfNeeded } from "../../../types/names/keywords.ts";
import { quoteText } from "../../../types/names/quotes.ts";
import type { Draft } from "../state.ts";

const PREVIEW_ROWS = 1000;
const PREVIEW = new RegExp(String.raw`^((?:--.*\n)*SELECT \* .*) LIMIT ${PREVIEW_ROWS};\n$`);

/** A file, table or view. The columns of a file that the catalog does not list are not known. */
export type RowSource = Pick<CatalogEntry, "name" | "sql" | "columns">;

/** One file of a folder. */
export function memberOf(name: string, columns: RowSource["columns"] = []): RowSource {
  return { name, sql: quoteText(name), columns };
}

/** Everything that can be read of it, after a comment that tells what cannot. */
function selectAll({ sql, columns }: RowSource): { note: string; select: string } {
  const unreadable = columns.filter((column) => column.unreadable).map(({ name }) => quoteIfNeeded(name));
  // With nothing else to show, the engine's error says why.
  if (unreadable.length === 0 || unreadable.length === columns.length)
    return { note: "", select: `SELECT * FROM ${sql}` };
  return {
    note: `-- Without ${countOf(unreadable.length, "unsupported column")}.\n`,
    select: `SELECT * EXCLUDE (${unreadable.join(", ")}) FROM ${sql}`,
  };
}

/** A query for the first rows. */
export function previewOf(source: RowSource, remark?: string): Draft {
  const { note, select } = selectAll(source);
  const comment = remark ? `-- ${remark.replaceAll(/[\r\n]/g, " ")}\n` : "";
  return { title: source.name, language: "sql", text: `${comment}${note}${select} LIMIT ${PREVIEW_ROWS};\n` };
}

/** The text without its limit, if it is a preview that has been cut short by that. */
export function withoutLimit({ language, text }: Draft, rowCount: number): string | undefined {
  const whole = PREVIEW.exec(text)?.[1];
  return language === "sql" && rowCount === PREVIEW_ROWS && whole ? `${whole};\n` : undefined;
}

/** A statement that loads a file into a table that is named after it, and that takes the place of no other. */
export function loadAsTable(file: RowSource, catalog: readonly CatalogEntry[]): Draft {
  const last = file.name.split("/").findLast((part) => !/[*=]/.test(part)) ?? "";
  const stem = last
    .replace(/\.\w+(\.gz|\.zst)?$/i, "")
    .replaceAll(/[^\p{L}\p{N}]+/gu, "_")
    .replaceAll(/^_|_$/g, "");
  const taken = new Set(catalog.map(({ name }) => name.toLowerCase()));
  let name = stem || "loaded";
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem || "loaded"}_${number}`;
  const { note, select } = selectAll(file);
  return {
    title: `Load ${name}`,
    language: "sql",
    text: `${note}CREATE TABLE ${quoteIfNeeded(name)} AS\n${select};\n`,
  };
}

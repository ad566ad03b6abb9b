import type { Result } from "../../client/index.ts";
import { isNumberColumn } from "../../types/api/results.ts";
import { formatCount } from "../../types/counts.ts";
import { doubleQuoted } from "../../types/names/quotes.ts";
import { withoutFormula } from "../../types/spreadsheet.ts";
import type { ActivityOptions } from "../store/activities.ts";
import type { Row } from "../store/results/row-window.ts";
import { type Area, sizeOf } from "./selection.ts";

const MAX_CELLS = 1_000_000;
export const MAX_CHARACTERS = 16_000_000;
const CHUNK_CELLS = 10_000;

function tooMuch(what: string): Error {
  return new Error(`The selection has more than ${what}. Select less, or use Export, which has no limit.`);
}

function field(text: string): string {
  return /^"|[\t\r\n]/.test(text) ? doubleQuoted(text) : text;
}

/** Whole values. Fewer rows are asked for where values are long, so that no reply is much more than can be copied. */
async function* chunksOf(result: Result, { rows, columns }: Area): AsyncGenerator<readonly Row[]> {
  const maxRows = Math.ceil(CHUNK_CELLS / sizeOf(columns));
  for (let [from, count] = [rows.from, maxRows]; from < rows.to;) {
    const to = Math.min(from + count, rows.to);
    const maxLength = Math.ceil(MAX_CHARACTERS / (count === 1 ? 1 : count * sizeOf(columns))) + 1;
    const chunk = await result.excerpt({ rows: { from, to }, columns, maxLength });
    if (count > 1 && chunk.some((row) => row.some((value) => value?.length === maxLength)))
      count = Math.ceil(count / 8);
    else {
      yield chunk;
      [from, count] = [to, Math.min(2 * count, maxRows)];
    }
  }
}

/** The cells as a spreadsheet pastes them: between tabs, with nothing for NULL, and with no formula. */
export async function tsvOf(
  result: Result,
  area: Area,
  headers: Row | undefined,
  watch: ActivityOptions,
): Promise<Blob> {
  const rowCount = sizeOf(area.rows);
  if (rowCount * sizeOf(area.columns) > MAX_CELLS) throw tooMuch(`${formatCount(MAX_CELLS)} cells`);
  const areNumbers = result.columns.slice(area.columns.from, area.columns.to).map(isNumberColumn);
  const lineOf = (row: Row, isData: boolean): string =>
    row.map((value, i) => (isData && areNumbers[i] ? (value ?? "") : field(withoutFormula(value ?? "")))).join("\t");
  const parts = headers ? [new Blob([lineOf(headers, false)])] : [];
  let [characters, rowsScanned] = [0, 0];
  for await (const chunk of chunksOf(result, area)) {
    watch.signal.throwIfAborted();
    const text = chunk.map((row) => lineOf(row, true)).join("\n");
    if ((characters += text.length) > MAX_CHARACTERS) throw tooMuch(`${formatCount(MAX_CHARACTERS)} characters`);
    parts.push(new Blob([parts.length > 0 ? "\n" : "", text]));
    rowsScanned += chunk.length;
    watch.onProgress({ fraction: rowsScanned / rowCount, rowsScanned });
  }
  return new Blob(parts, { type: "text/plain" });
}

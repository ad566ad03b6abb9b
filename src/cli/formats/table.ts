import { isAcknowledgement, isNumberColumn, type ColumnInfo, type TextResult } from "../../types/api/results.ts";
import { displayWidth, printableLines } from "../terminal.ts";

/** Rows held back to size the columns. A later value that is wider pushes its line out, and is never cut. */
const SAMPLE_ROWS = 10_000;
/** So that one huge value does not pad every other row to its size. */
const MAX_PADDED_WIDTH = 200;

/** One line of ASCII, as most values are, needs neither escapes nor measuring. */
const PLAIN = /^[ -~]*$/;

type Row = readonly (string | null)[];

interface ColumnLayout {
  readonly width: number;
  readonly alignRight: boolean;
}

export async function* writeTable(batches: AsyncIterable<TextResult>): AsyncIterable<string> {
  let layout: ColumnLayout[] = [];
  let rowCount = 0;
  for await (const { columns, rows } of withLargeFirstBatch(batches)) {
    if (isAcknowledgement(columns, rowCount + rows.length)) return;
    if (layout.length === 0) {
      const heading = [columns.map((column) => column.name), columns.map((column) => column.type)];
      layout = measure(columns, [...heading, ...rows]);
      yield rule(layout, "┌", "┬", "┐") + drawRows(layout, heading) + rule(layout, "├", "┼", "┤");
    }
    rowCount += rows.length;
    yield drawRows(layout, rows);
  }
  yield `${rule(layout, "└", "┴", "┘")}${rowCount} ${rowCount === 1 ? "row" : "rows"}\n`;
}

async function* withLargeFirstBatch(batches: AsyncIterable<TextResult>): AsyncIterable<TextResult> {
  let held: TextResult | undefined;
  let sampled = false;
  for await (const batch of batches) {
    held = held ? { columns: held.columns, rows: held.rows.concat(batch.rows) } : batch;
    sampled ||= held.rows.length >= SAMPLE_ROWS;
    if (!sampled) continue;
    yield held;
    held = undefined;
  }
  if (held) yield held;
}

function measure(columns: readonly ColumnInfo[], rows: readonly Row[]): ColumnLayout[] {
  return columns.map((column, index) => {
    const widest = rows.reduce((width, row) => Math.max(width, widthOf(row[index] ?? "NULL")), 0);
    return { width: Math.min(widest, MAX_PADDED_WIDTH), alignRight: isNumberColumn(column) };
  });
}

function widthOf(value: string): number {
  return PLAIN.test(value)
    ? value.length
    : linesOf(value).reduce((width, line) => Math.max(width, displayWidth(line)), 0);
}

/** A value with line breaks, such as the text of EXPLAIN, takes several lines of its cell. */
function linesOf(value: string | null): string[] {
  return value === null ? ["NULL"] : printableLines(value);
}

function drawRows(layout: readonly ColumnLayout[], rows: readonly Row[]): string {
  let text = "";
  for (const row of rows) {
    if (row.every((value) => value === null || PLAIN.test(value))) {
      text += lineOf(
        layout.map(({ width, alignRight }, i) => (row[i] ?? "NULL")[alignRight ? "padStart" : "padEnd"](width)),
      );
      continue;
    }
    const cells = row.map(linesOf);
    const height = Math.max(...cells.map((lines) => lines.length));
    for (let line = 0; line < height; line++)
      text += lineOf(layout.map((column, index) => pad(cells[index]?.[line] ?? "", column)));
  }
  return text;
}

function lineOf(cells: readonly string[]): string {
  return `│ ${cells.join(" │ ")} │\n`;
}

function pad(text: string, { width, alignRight }: ColumnLayout): string {
  const space = " ".repeat(Math.max(0, width - displayWidth(text)));
  return alignRight ? space + text : text + space;
}

function rule(layout: readonly ColumnLayout[], left: string, middle: string, right: string): string {
  return `${left}${layout.map(({ width }) => "─".repeat(width + 2)).join(middle)}${right}\n`;
}

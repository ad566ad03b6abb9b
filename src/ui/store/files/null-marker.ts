import type { Result } from "../../../client/index.ts";
import { quoteText } from "../../../types/names/quotes.ts";
import type { Draft } from "../state.ts";

/** What R, spreadsheets and databases write for a missing value. */
const MARKERS = new Set(["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", String.raw`\N`]);
const CSV_PREVIEW = /^((?:--.*\n)*SELECT \* FROM )('.*\.[ct]sv(?:\.gz|\.zst)?')(?=(?: LIMIT \d+)?;\n$)/i;
const [ROWS_SEEN, COLUMNS_SEEN] = [100, 50];

/** In the preview of a CSV file, the word that stands among the numbers of a column and so has made it text. */
export async function nullMarkerOf({ text }: Draft, result: Result): Promise<string | undefined> {
  if (!CSV_PREVIEW.test(text)) return undefined;
  const columns = result.columns.slice(0, COLUMNS_SEEN);
  const rows = await result.excerpt({
    rows: { from: 0, to: Math.min(ROWS_SEEN, result.rowCount) },
    columns: { from: 0, to: columns.length },
    maxLength: 40,
  });
  for (const i of columns.keys()) {
    const values = [...new Set(rows.flatMap((row) => row[i] ?? []))];
    const words = values.filter((value) => Number.isNaN(Number(value)));
    if (words.length === 1 && values.length > 1 && MARKERS.has(words[0]!)) return words[0];
  }
  return undefined;
}

/** An empty field stays NULL too. */
export function withNullMarker(preview: string, marker: string): string {
  return preview.replace(CSV_PREVIEW, `$1read_csv($2, nullstr = [${quoteText(marker)}, ''])`);
}

import type { FormatOptions } from "../../types/api/request.ts";
import { countOf } from "../../types/counts.ts";
import { blobOf, download } from "../download.ts";
import { formatBytes } from "../format.ts";
import { optionsToRead, type ResultView } from "../store/results/result-view.ts";

export interface ExportFormat {
  readonly title: string;
  readonly summary: string;
  /** Its `format` is the file's extension too. */
  readonly options: FormatOptions;
  readonly prefix?: string;
}

export const EXPORT_FORMATS: readonly ExportFormat[] = [
  { title: "Parquet", summary: "Compact, with the columns' types", options: { format: "parquet" } },
  {
    title: "CSV for a spreadsheet",
    summary: "Text such as =1+1 gets an apostrophe",
    options: { format: "csv", escape_formulas: true },
    // Without the byte order mark, Excel does not read the file as UTF-8.
    prefix: "\ufeff",
  },
  { title: "CSV for a program", summary: "Every value as it is", options: { format: "csv" } },
  { title: "JSON", summary: "An array of objects", options: { format: "json", array: true, strict: true } },
  { title: "Arrow", summary: "An IPC file, also known as Feather", options: { format: "arrow" } },
];

/** Saves every row that is shown, once the whole file is there. It goes on even if the tab runs another query. */
export async function exportRows(
  view: ResultView,
  title: string,
  { options, prefix = "" }: ExportFormat,
): Promise<void> {
  const { shown } = view.state;
  const name = `${title.replace(/\.(parquet|csv|tsv|json|jsonl|arrow)$/i, "")}.${options.format}`;
  await view.activities.perform(`Exporting ${name}`, async (watch) => {
    const file = await blobOf(view.db.streamBytes("FROM result", options, optionsToRead(shown, watch)), prefix);
    watch.signal.throwIfAborted();
    download(name, file);
    view.activities.notify({
      title: `Exported ${countOf(shown.rowCount, "row")} as ${name}, ${formatBytes(file.size)}.`,
    });
  });
}

/** For a file that `COPY … TO` wrote. */
export async function saveFile({ db, activities }: ResultView, name: string): Promise<void> {
  await activities.perform(`Saving ${name}`, async () => download(name.split("/").at(-1)!, await db.fileBlob(name)));
}

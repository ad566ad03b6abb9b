import { unsupported } from "../../types/diagnostic.ts";
import { arrowFileEncoder, arrowStreamEncoder } from "./arrow.ts";
import { csvEncoder } from "./csv.ts";
import type { Encoder, WriteRequest } from "./encoder.ts";
import { jsonEncoder } from "./json.ts";
import { isGzipped } from "./lines.ts";
import { parquetEncoder } from "./parquet/file.ts";

/** By the name of the format, which is also its files' extension. */
const ENCODERS = new Map<string, (request: WriteRequest) => Encoder>([
  ["parquet", parquetEncoder],
  ["csv", csvEncoder],
  ["json", jsonEncoder],
  ["jsonl", jsonEncoder],
  ["ndjson", jsonEncoder],
  ["arrow", arrowFileEncoder],
  ["feather", arrowFileEncoder],
  ["ipc", arrowFileEncoder],
  ["arrows", arrowStreamEncoder],
]);

/** A name that says nothing stands for CSV. */
export function formatNamedBy(fileName: string): string {
  const extension = /\.(\w+?)(\.gz|\.zst)?$/.exec(fileName.toLowerCase())?.[1] ?? "";
  return ENCODERS.has(extension) || extension === "xlsx" ? extension : "csv";
}

function formatOf({ options, fileName }: WriteRequest): string {
  return options.text("format")?.toLowerCase() ?? formatNamedBy(fileName);
}

/** For a file that the query does not name. */
export function extensionFor(request: WriteRequest): string {
  const format = formatOf(request);
  return format !== "parquet" && isGzipped(request) ? `${format}.gz` : format;
}

export function encoderFor(request: WriteRequest): Encoder {
  const format = formatOf(request);
  const create = ENCODERS.get(format);
  if (!create) throw unsupported(`Writing the format "${format}"`);
  const encoder = create(request);
  request.options.refuseOthers(format);
  return encoder;
}

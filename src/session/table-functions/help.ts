import type { FunctionHelp } from "../../types/editing.ts";

function entry(names: string, parameters: readonly string[], doc: string): FunctionHelp {
  const all = names.split(" ");
  return { names: all, signatures: parameters.map((list) => `${all[0]}(${list})`), doc };
}

const READS = ["files, option = value, …"];
const FILES = "`files` is a name, a pattern or a list of them.";
const SERIES = ["stop", "start, stop", "start, stop, step"];

export const TABLE_FUNCTION_HELP: readonly FunctionHelp[] = [
  entry("read_parquet parquet_scan", READS, `The rows of Parquet files. ${FILES}`),
  entry("read_csv read_csv_auto", READS, `The rows of CSV files, whose dialect and types are detected. ${FILES}`),
  entry("read_json read_json_auto read_ndjson read_ndjson_auto", READS, `The objects of JSON files, as rows. ${FILES}`),
  entry("read_arrow", READS, `The rows of Arrow IPC files. ${FILES}`),
  entry(
    "iceberg_scan",
    ["path, option = value, …"],
    "The rows of an Iceberg table, given its folder or a metadata file.",
  ),
  entry("iceberg_snapshots", ["path"], "A row for each snapshot of an Iceberg table, with its id and time."),
  entry("parquet_metadata", ["files"], "A row for each column chunk, with its size, encodings and statistics."),
  entry("parquet_schema", ["files"], "A row for each element of a Parquet file's schema."),
  entry(
    "trino_query",
    ["catalog, sql"],
    "Sends a statement as it is to an attached Trino catalog, and gives its rows.",
  ),
  entry("glob", ["pattern"], "The names of the files that match."),
  entry("range", SERIES, "Numbers or timestamps from `start` up to `stop`, which is left out."),
  entry("generate_series", SERIES, "Numbers or timestamps from `start` up to and including `stop`."),
  entry("unnest", ["list"], "A row for each element. The list may be a column of a table to its left."),
];

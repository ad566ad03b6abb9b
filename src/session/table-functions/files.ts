import { FORMATS } from "../../formats/registry.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import type { RemoteFiles } from "../remote/remote-files.ts";
import { listing, type Row } from "../system/listing.ts";
import { refuseOptions, type TableCall, type TableFunction } from "./definition.ts";

const FOOTER_LISTINGS = {
  parquet_metadata: "A row for each column chunk, with its size, encodings and statistics.",
  parquet_schema: "A row for each element of a Parquet file's schema.",
  parquet_file_metadata: "A row for each Parquet file, with its writer and its counts of rows and row groups.",
  parquet_kv_metadata: "A row for each key and value in a Parquet file's footer.",
};

/** The table functions whose argument is a file's name, a pattern, or a list of them. */
export const FILE_FUNCTIONS: readonly TableFunction[] = [
  ...FORMATS.map(({ functions, doc }) => ({
    names: functions,
    parameters: ["files, option = value, …"],
    doc: `${doc} \`files\` is a name, a pattern or a list of them.`,
    call: read,
  })),
  ...Object.entries(FOOTER_LISTINGS).map(([name, doc]) => ({
    names: [name],
    parameters: ["files"],
    doc,
    call: listFooters,
  })),
  { names: ["glob"], parameters: ["pattern"], doc: "The names of the files that match.", call: glob },
];

function patternsOf({ name, args }: TableCall): string[] {
  const given = [args[0]?.value].flat();
  if (args.length === 1 && given.length > 0 && given.every((each) => typeof each === "string")) return given;
  throw typeMismatch(`${name} takes the name of a file, or a list of names.`);
}

function read(call: TableCall): Promise<Relation> {
  return call.files.open(patternsOf(call), call.settings.TimeZone, call.name, call.options, call.visits);
}

function glob(call: TableCall): Promise<Relation> {
  return listed(call, "file", async function* (patterns, remote) {
    for (const pattern of patterns) yield (await call.files.find(pattern, remote)).map((file) => ({ file }));
  });
}

async function listFooters(call: TableCall): Promise<Relation> {
  const { listFooter, LISTINGS } = await import("../../formats/parquet/footer/metadata.ts");
  const [{ files }, kind] = [call, LISTINGS[call.name]!];
  return listed(call, kind.columns, async function* (patterns, remote) {
    for (const file of await files.expand(patterns, remote))
      yield listFooter(kind, await files.currentSource(file, remote));
  });
}

function listed(
  call: TableCall,
  columns: string,
  rowsOf: (patterns: string[], remote: RemoteFiles) => AsyncIterable<Row[]>,
): Promise<Relation> {
  const patterns = patternsOf(call);
  refuseOptions(call);
  return call.files.remote.withFiles(call.visits, async (remote) => {
    const rows: Row[][] = [];
    for await (const some of rowsOf(patterns, remote)) rows.push(some);
    return listing(call.heap, call.name, columns, rows.flat());
  });
}

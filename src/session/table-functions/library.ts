import type { Relation } from "../../storage/scan/relation.ts";
import { QueryError, typeMismatch, unsupported } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import type { TableCall, TableFunction } from "./definition.ts";
import { FILE_FUNCTIONS } from "./files.ts";
import { rangeTable } from "./range.ts";

const SERIES = ["stop", "start, stop", "start, stop, step"];

async function iceberg(call: TableCall): Promise<Relation> {
  return (await import("./iceberg.ts")).callIcebergFunction(call);
}

/** Those that list the catalog are in `system/`. Those that stand for a query are the binder's. */
export const TABLE_FUNCTIONS: readonly TableFunction[] = [
  ...FILE_FUNCTIONS,
  {
    names: ["iceberg_scan"],
    parameters: ["path, option = value, …"],
    doc: "The rows of an Iceberg table, given its folder or a metadata file.",
    call: iceberg,
  },
  {
    names: ["iceberg_snapshots"],
    parameters: ["path"],
    doc: "A row for each snapshot of an Iceberg table, with its id and time.",
    call: iceberg,
  },
  {
    names: ["trino_query"],
    parameters: ["catalog, sql"],
    doc: "Sends a statement as it is to an attached Trino catalog, and gives its rows.",
    call: sendToTrino,
  },
  {
    names: ["range"],
    parameters: SERIES,
    doc: "Numbers or timestamps from `start` up to `stop`, which is left out.",
    call: rangeTable,
  },
  {
    names: ["generate_series"],
    parameters: SERIES,
    doc: "Numbers or timestamps from `start` up to and including `stop`.",
    call: rangeTable,
  },
];

const KNOWN_TO_DUCKDB =
  /^((read|parquet|duckdb|pragma|iceberg|json|pg|icu|sql|test|enable|disable)_|(unnest|sniff_csv|(force_)?checkpoint)$)/;

export async function callTableFunction(call: TableCall): Promise<Relation> {
  const { name } = call;
  const found = TABLE_FUNCTIONS.find(({ names }) => names.includes(name));
  const relation = await (found ? found.call(call) : (await import("../system/call.ts")).callSystemFunction(call));
  if (relation) return relation;
  if (KNOWN_TO_DUCKDB.test(name)) throw unsupported(`The table function ${name}`);
  const known = TABLE_FUNCTIONS.flatMap(({ names }) => names);
  const message = `There is no table function named "${name}".`;
  throw new QueryError({ code: "unknown-function", message, hint: didYouMean(name, known) });
}

function sendToTrino({ args, options, catalog, settings, visits }: TableCall): Promise<Relation> {
  const [name, sql] = args.map(({ value }) => value);
  if (args.length !== 2 || options.size > 0 || typeof name !== "string" || typeof sql !== "string")
    throw typeMismatch("trino_query takes the name of an attached catalog, and a statement.");
  const attachment = catalog.attachment(name);
  if (!attachment) throw new QueryError({ code: "unknown-table", message: `No catalog is attached as "${name}".` });
  return attachment.send(sql, { visits, zone: settings.TimeZone });
}

import type { Literal } from "../../expr/expr.ts";
import type { Visits } from "../../io/remote/visit.ts";
import type { Relation } from "../../storage/relation.ts";
import { QueryError, unsupported } from "../../types/diagnostic.ts";
import { nearestName } from "../../types/nearest-name.ts";
import { callFileFunction, FILE_FUNCTIONS } from "./files.ts";
import type { Files } from "../files/files.ts";
import { rangeTable } from "./range.ts";
import type { Heap } from "../../storage/heap.ts";
import { placeShown, type Subject, SYSTEM_FUNCTIONS } from "../system/functions.ts";
import { listing } from "../system/listing.ts";
import type { Asker } from "../attachment.ts";
import type { Catalog } from "../catalog.ts";

type TableFunction = (args: readonly Literal[], zone: string) => Relation | Promise<Relation>;

const TABLE_FUNCTIONS = new Map<string, TableFunction>([
  ["range", (args, zone) => rangeTable("range", args, zone)],
  ["generate_series", (args, zone) => rangeTable("generate_series", args, zone)],
]);

const ICEBERG_FUNCTIONS = ["iceberg_scan", "iceberg_snapshots"];

const KNOWN_TO_DUCKDB =
  /^((read|parquet|duckdb|pragma|iceberg|json|pg|icu|sql|test|enable|disable)_|(unnest|sniff_csv|(force_)?checkpoint)$)/;

export async function callTableFunction(
  name: string,
  args: readonly Literal[],
  named: ReadonlyMap<string, Literal>,
  place: Subject & { readonly files: Files; readonly heap: Heap; readonly visits: Visits | undefined },
): Promise<Relation> {
  const { files, heap, visits } = place;
  const asker = { visits, zone: place.settings.TimeZone };
  if (name === "trino_query") return sendToTrino(args, named, place.catalog, asker);
  if (name === "pragma_show_tables")
    await placeShown(
      place.catalog,
      args.map(({ value }) => value as string),
    )?.attachment.list(asker);
  if (Object.hasOwn(SYSTEM_FUNCTIONS, name)) {
    const { columns, takes: [fewest, most] = [0, 0], rows } = SYSTEM_FUNCTIONS[name]!;
    const texts = args.map(({ value }) => value);
    if (
      named.size === 0 &&
      texts.length >= fewest &&
      texts.length <= most &&
      texts.every((text) => typeof text === "string")
    )
      return listing(heap, name, columns, rows(place, texts));
    throw new QueryError({ code: "type-mismatch", message: `${name} takes ${most > 0 ? "a name" : "no argument"}.` });
  }
  if (FILE_FUNCTIONS.includes(name))
    return callFileFunction(name, args, named, { files, heap, visits, timeZone: place.settings.TimeZone });
  if (ICEBERG_FUNCTIONS.includes(name))
    return (await import("./iceberg.ts")).callIcebergFunction(name, args, named, place);
  const call = TABLE_FUNCTIONS.get(name);
  if (!call && KNOWN_TO_DUCKDB.test(name)) throw unsupported(`The table function ${name}`);
  if (!call) {
    const nearest = nearestName(name, [...TABLE_FUNCTIONS.keys(), ...FILE_FUNCTIONS, ...ICEBERG_FUNCTIONS]);
    throw new QueryError({
      code: "unknown-function",
      message: `There is no table function named "${name}".`,
      hint: nearest && `Did you mean "${nearest}"?`,
    });
  }
  for (const option of named.keys()) throw unsupported(`The option ${option} of ${name}`);
  return call(args, place.settings.TimeZone);
}

function sendToTrino(
  args: readonly Literal[],
  named: ReadonlyMap<string, Literal>,
  catalog: Catalog,
  asker: Asker,
): Promise<Relation> {
  const [name, sql] = args.map(({ value }) => value);
  if (args.length !== 2 || named.size > 0 || typeof name !== "string" || typeof sql !== "string")
    throw new QueryError({
      code: "type-mismatch",
      message: "trino_query takes the name of an attached catalog, and a statement.",
    });
  const attachment = catalog.attachment(name);
  if (!attachment) throw new QueryError({ code: "unknown-table", message: `No catalog is attached as "${name}".` });
  return attachment.send(sql, asker);
}

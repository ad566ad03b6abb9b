import type { Relation } from "../../storage/scan/relation.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import type { TableCall } from "../table-functions/definition.ts";
import { SYSTEM_FUNCTIONS } from "./functions.ts";
import { listing } from "./listing.ts";
import { placeShown } from "./pragmas.ts";

/** Undefined if there is none of that name. */
export async function callSystemFunction(call: TableCall): Promise<Relation | undefined> {
  const { name, args, options, catalog, settings, files, heap, visits } = call;
  if (!Object.hasOwn(SYSTEM_FUNCTIONS, name)) return undefined;
  const { columns, arity: [fewest, most] = [0, 0], rows } = SYSTEM_FUNCTIONS[name]!;
  const texts = args.map(({ value }) => value);
  if (
    options.size > 0 ||
    args.length < fewest ||
    args.length > most ||
    !texts.every((text) => typeof text === "string")
  )
    throw typeMismatch(`${name} takes ${most > 0 ? "a name" : "no argument"}.`);
  if (name === "pragma_show_tables")
    await placeShown(catalog, texts)?.attachment.list({ visits, zone: settings.TimeZone });
  return listing(heap, name, columns, rows({ ...call, secrets: files.remote.secrets }, texts));
}

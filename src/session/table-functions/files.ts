import type { Literal } from "../../expr/expr.ts";
import type { FileOptions } from "../../formats/format.ts";
import { listFooter, LISTINGS } from "../../formats/parquet/metadata.ts";
import { formatOfFunction, FORMATS } from "../../formats/registry.ts";
import type { Visits } from "../../io/remote/visit.ts";
import type { Heap } from "../../storage/heap.ts";
import type { Relation } from "../../storage/relation.ts";
import { QueryError, unsupported } from "../../types/diagnostic.ts";
import type { Files } from "../files/files.ts";
import { listing, type Row } from "../system/listing.ts";

/** The table functions whose argument is a file's name, a pattern, or a list of them. */
export const FILE_FUNCTIONS = ["glob", ...Object.keys(LISTINGS), ...FORMATS.flatMap(({ functions }) => functions)];

export async function callFileFunction(
  name: string,
  args: readonly Literal[],
  options: FileOptions,
  { files, heap, timeZone, visits }: { files: Files; heap: Heap; timeZone: string; visits: Visits | undefined },
): Promise<Relation> {
  const given = [args[0]?.value].flat();
  if (args.length !== 1 || given.length === 0 || !given.every((each) => typeof each === "string"))
    throw new QueryError({ code: "type-mismatch", message: `${name} takes the name of a file, or a list of names.` });
  if (formatOfFunction(name)) return files.open(given, timeZone, name, options, visits);
  for (const option of options.keys()) throw unsupported(`The option ${option} of ${name}`);
  return files.remote.reach(visits, async (remote) => {
    const rows: Row[][] = [];
    if (name === "glob") {
      for (const pattern of given) rows.push((await files.find(pattern, remote)).map((file) => ({ file })));
      return listing(heap, name, "file", rows.flat());
    }
    for (const file of await files.expand(given, remote))
      rows.push(await listFooter(LISTINGS[name]!, await files.current(file, remote)));
    return listing(heap, name, LISTINGS[name]!.columns, rows.flat());
  });
}

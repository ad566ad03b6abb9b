import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import { readValue } from "../../storage/values.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import { folderName } from "../many/hive.ts";
import { invalidOption } from "../options.ts";
import { converted, type RowBatch } from "./encoder.ts";
import type { WriteOptions } from "./options.ts";

/** What PARTITION_BY asks for. */
export interface Partitioning {
  readonly keys: readonly ColumnRef[];
  /** Their values as the folders spell them. The rows are sorted by these, which follow the format's own in a batch. */
  readonly texts: readonly Expr[];
  /** The columns that the files hold. */
  readonly stored: readonly ColumnRef[];
  readonly ifNotEmpty: "fail" | "append" | "replace";
}

export function partitioningOf(columns: readonly ColumnRef[], options: WriteOptions): Partitioning | undefined {
  const keys = options.names("partition_by").map((name) => {
    const key = columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
    if (!key) throw invalidOption(`PARTITION_BY names "${name}", which is not a column.`);
    return key;
  });
  if (keys.length === 0) return undefined;
  if (new Set(keys).size < keys.length) throw invalidOption("PARTITION_BY names a column twice.");
  const stored = options.flag("write_partition_columns") ? columns : columns.filter((each) => !keys.includes(each));
  if (stored.length === 0)
    throw invalidOption("PARTITION_BY leaves no column for the files: set WRITE_PARTITION_COLUMNS.");
  const [appends, replaces] = [options.flag("append"), options.flag("overwrite_or_ignore")];
  const ifNotEmpty = appends ? "append" : replaces ? "replace" : "fail";
  return { keys, texts: keys.map((key) => converted(key, VARCHAR)), stored, ifNotEmpty };
}

interface Run {
  readonly folder: string;
  readonly batch: RowBatch;
}

/** Gives each partition's folder and rows, which must be read to their end before the next is asked for. */
export async function* intoPartitions(
  batches: AsyncIterable<RowBatch>,
  { keys }: Partitioning,
): AsyncGenerator<[string, AsyncIterable<RowBatch>], void> {
  const runs = runsOf(batches, keys);
  try {
    let run = (await runs.next()).value;
    async function* rowsIn(folder: string): AsyncGenerator<RowBatch> {
      for (; run?.folder === folder; run = (await runs.next()).value) yield run.batch;
    }
    while (run) yield [run.folder, rowsIn(run.folder)];
  } finally {
    await runs.return(undefined);
  }
}

async function* runsOf(batches: AsyncIterable<RowBatch>, keys: readonly ColumnRef[]): AsyncGenerator<Run, undefined> {
  for await (const batch of batches) {
    const { heap, fields, layouts } = batch;
    const width = fields.length - keys.length;
    const folderAt = ({ columns }: Part, row: number): string =>
      keys
        .map(({ name }, i) =>
          folderName(name, readValue(heap, VARCHAR, layouts[width + i]!, columns[width + i]!, row) as string | null),
        )
        .join("/");
    const byFolder = new Map<string, Part[]>();
    for (const part of batch.parts)
      for (let from = part.from; from < part.to;) {
        const folder = folderAt(part, from);
        const to = firstWhere(from + 1, part.to, (row) => folderAt(part, row) !== folder);
        byFolder.set(folder, [...(byFolder.get(folder) ?? []), { ...part, from, to }]);
        from = to;
      }
    for (const [folder, parts] of byFolder)
      yield { folder, batch: { ...batch, fields: fields.slice(0, width), parts } };
  }
  return undefined;
}

/** Of a test that holds for all rows after one that it holds for. */
function firstWhere(from: number, to: number, holds: (row: number) => boolean): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (holds(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}

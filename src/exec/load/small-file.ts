import { type ParquetSource, readParquetMorsel } from "../../formats/parquet/morsel/reader.ts";
import { ParquetRelation } from "../../formats/parquet/scan/relation.ts";
import type { Query } from "../../plan/plan.ts";
import type { QueryContext } from "../context.ts";
import type { Batch } from "../operators/batches.ts";
import { type Stored, storedColumns } from "../stored-batches.ts";

/** One worker decodes this much sooner than a pipeline is compiled. */
const [MAX_ROWS, MAX_BYTES] = [16384, 2 ** 18];

/** As `execute`, for a query that only chooses columns of a small Parquet file. The batches are the decoder's own rows. */
export function batchesOfSmallFile(context: QueryContext, { plan, columns }: Query): AsyncIterable<Batch> | undefined {
  const stored = context.isReported ? undefined : storedColumns(plan, columns);
  if (!(stored?.table instanceof ParquetRelation)) return undefined;
  const { rowCount, file } = stored.table;
  return rowCount <= MAX_ROWS && file.size <= MAX_BYTES ? decoded(context, stored) : undefined;
}

async function* decoded(context: QueryContext, { table, positions }: Stored): AsyncGenerator<Batch, void> {
  const { heap, arena, pacer, settings } = context;
  const columns = [...new Set(positions)];
  const scan = await table.scan({
    columns,
    mayMatch: () => true,
    morselRows: MAX_ROWS,
    maxMorselRows: context.mostRowsAtOnce,
    useCache: settings.column_cache,
  });
  context.onClose(scan.close);
  const chosen = <T>(all: readonly T[]): T[] => positions.map((position) => all[columns.indexOf(position)]!);
  for (let i = 0; i < scan.source.morselCount; i++) {
    const morsel = await readParquetMorsel(heap, scan.source as ParquetSource, i, () => pacer.checkpoint());
    try {
      const parts = morsel.parts.map((part) => ({ ...part, columns: chosen(part.columns) }));
      yield { layouts: chosen(scan.layouts), parts, arena };
    } finally {
      morsel.release?.();
    }
  }
}

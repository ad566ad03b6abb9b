import type { Query } from "../../plan/plan.ts";
import type { Slice } from "../../storage/column-kernels.ts";
import { intoMorsels, rowsIn } from "../../storage/scan/morsel.ts";
import { Table } from "../../storage/table/table.ts";
import type { QueryContext } from "../context.ts";
import { execute } from "../execute.ts";
import type { Batch } from "../operators/batches.ts";
import { type ColumnTask, runColumnTasks } from "./column-task.ts";
import { dictionaryOf, type Draft, newDraft, type Segment } from "./draft.ts";
import { packColumns } from "./pack.ts";
import { batchesOfSmallFile } from "./small-file.ts";

const BATCH_ROWS = 65536;
/** With so many columns for each worker, the others are busy for as long as one takes to encode a column. */
const COLUMNS_TO_HIDE_A_DICTIONARY = 2;

/** Runs a query into a table of narrow and dictionary columns. The table goes with the context unless it is retained. */
export async function loadTable(context: QueryContext, name: string, query: Query): Promise<Table> {
  const scratch = context.createArena();
  const drafts = new Map(query.columns.map(({ type }): [Draft, Segment[]] => [newDraft(context, type, scratch), []]));
  let rows = 0;
  for await (const batch of batchesOfSmallFile(context, query) ?? execute(context, query, BATCH_ROWS)) {
    if (rowsIn(batch.parts) > 0) await addBatch(context, drafts, batch);
    rows += rowsIn(batch.parts);
  }
  const fields = query.columns.map((column) => ({ name: column.name, type: column.type }));
  return rows === 0
    ? Table.empty(name, fields)
    : Table.of(name, fields, await packColumns(context, drafts, rows), rows);
}

/**
 * Rows are shared out among all workers, but only one adds to a dictionary. Where that would leave workers idle, they all
 * first find the strings that it already has.
 */
async function addBatch(
  context: QueryContext,
  drafts: Map<Draft, Segment[]>,
  { layouts, parts }: Batch,
): Promise<void> {
  const { heap, settings } = context;
  const rows = rowsIn(parts);
  const pieceRows = Math.ceil(rows / Math.max(1, Math.floor(rows / BATCH_ROWS)));
  const isCoded = [...drafts].map(([draft, segments]) => dictionaryOf(heap, draft, segments) !== undefined);
  const findsFirst = pieceRows < rows && drafts.size < COLUMNS_TO_HIDE_A_DICTIONARY * settings.threads;
  const finding: ColumnTask<"encode">[] = [];
  const adding = [...drafts].flatMap(([draft, segments], column): ColumnTask<"append" | "encode">[] => {
    const all = parts.map(({ columns, from, to }): Slice => ({
      layout: layouts[column]!,
      chunk: columns[column]!,
      from,
      to,
    }));
    const [pieces, isLong] = [intoMorsels(all, pieceRows), draft.strings !== undefined];
    if (!isCoded[column]) return pieces.map((slices) => ({ step: "append", draft, slices, isLong }));
    const codes = heap.allocate(draft.scratch, 4 * rows);
    const whole = { step: "encode", draft, slices: all, codes, isLong } as const;
    if (!findsFirst || segments.length === 0) return [{ ...whole, how: "add" }];
    for (const [i, slices] of pieces.entries())
      finding.push({ ...whole, slices, codes: codes + 4 * i * pieceRows, how: "find" });
    return [{ ...whole, how: "complete" }];
  });
  if (finding.length > 0) await runColumnTasks(context, finding);
  (await runColumnTasks(context, adding)).forEach((segment, i) => drafts.get(adding[i]!.draft)!.push(segment));
}

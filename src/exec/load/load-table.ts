import type { Query } from "../../plan/plan.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import { intoMorsels, rowsIn } from "../../storage/scan/morsel.ts";
import { type Column, Table } from "../../storage/table/table.ts";
import { representationOf, type SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { execute } from "../execute.ts";
import type { Batch } from "../operators/batches.ts";
import { type ColumnTask, type Draft, mostEntries, type PackedColumn, type Segment } from "./column-task.ts";
import { DictionaryBuilder } from "./dictionary-builder.ts";

const BATCH_ROWS = 65536;

function newDraft(context: QueryContext, type: SqlType, scratch: Arena): Draft {
  const { heap } = context;
  const arena = context.createArena();
  if (representationOf(type) !== "bytes") return { type, arena, scratch };
  const strings = context.workerBumps(arena);
  return { type, arena, scratch, strings, dictionary: DictionaryBuilder.allocate(heap, scratch, arena) };
}

/** One worker adds to a column's dictionary. Any other column's rows are shared out among all. */
function appendTasks(
  draft: Draft,
  before: readonly Segment[],
  { layouts, parts }: Batch,
  column: number,
): ColumnTask[] {
  const isCoded =
    mostEntries(draft.type, 0) > 0 && draft.dictionary && before.every(({ layout }) => layout.kind === "dictionary");
  const pieces = Math.max(1, Math.floor(rowsIn(parts) / BATCH_ROWS));
  return (isCoded ? [parts] : intoMorsels(parts, Math.ceil(rowsIn(parts) / pieces))).map((piece) => ({
    step: "append",
    draft,
    slices: piece.map(({ columns, from, to }) => ({ layout: layouts[column]!, chunk: columns[column]!, from, to })),
    codedRows: isCoded ? rowsIn(before) : undefined,
    isLong: "strings" in draft,
  }));
}

/** Runs a query into a table of narrow and dictionary columns. The table goes with the context unless it is retained. */
export async function loadTable(context: QueryContext, name: string, query: Query): Promise<Table> {
  const scratch = context.createArena();
  const drafts = query.columns.map(({ type }) => newDraft(context, type, scratch));
  const segments = new Map(drafts.map((draft): [Draft, Segment[]] => [draft, []]));

  const runTasks = <Result>(tasks: readonly ColumnTask[], rows: number): Promise<Result[]> =>
    context.runTasks({ kind: "load", tasks }, context.workersForValues(rows * drafts.length, tasks.length));

  let rowCount = 0;
  for await (const batch of execute(context, query, BATCH_ROWS)) {
    const rows = rowsIn(batch.parts);
    if (rows === 0) continue;
    const tasks = drafts.flatMap((draft, i) => appendTasks(draft, segments.get(draft)!, batch, i));
    (await runTasks<Segment>(tasks, rows)).forEach((segment, i) => segments.get(tasks[i]!.draft)!.push(segment));
    rowCount += rows;
  }
  const fields = query.columns.map((column) => ({ name: column.name, type: column.type }));
  if (rowCount === 0) return Table.empty(name, fields);
  const packing = drafts.map((draft): ColumnTask => ({
    step: "pack",
    draft,
    segments: segments.get(draft)!,
    isLong: "strings" in draft,
  }));
  const packed = await runTasks<PackedColumn>(packing, rowCount);
  const columns = packed.map(({ arrays, zones, ...column }, i): Column => {
    const memory = context.share(drafts[i]!.arena);
    const dictionary = column.layout.kind === "dictionary" ? { memory } : undefined;
    return { ...column, blocks: [{ arrays, zones, memory }], dictionary };
  });
  return Table.of(name, fields, columns, rowCount);
}

// Each function here makes a new version of a table, and leaves the old one as its readers know it.

import type { Slice } from "../../storage/column-kernels.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { MAX_ROW_IDS, pushRun, spliceRows } from "../../storage/table/runs.ts";
import { type Block, type Chunk, type Column, type Strings, Table, ZONE_ROWS } from "../../storage/table/table.ts";
import { sumOf } from "../../types/collections.ts";
import { QueryError } from "../../types/diagnostic.ts";
import type { QueryContext } from "../context.ts";
import { copying, gathering, newBlock, writing } from "./blocks.ts";
import type { Copy } from "./copy-rows.ts";
import { locate, locateAllBut, type Places } from "./places.ts";
import { commonZone, covering, recounted, storedRows, summariesOf, withZones } from "./summaries.ts";
import { forColumns } from "./tasks.ts";
import { type EncodedValues, admit, copyBlocks } from "./widen.ts";

/** The values of some rows, by the positions of their columns. */
export type Values = ReadonlyMap<number, readonly Slice[]>;

/** New values for rows of a table. */
export interface Update {
  /** Ascending. */
  readonly rowIds: Uint32Array;
  readonly values: Values;
  /** A `u32` for each row id: the position of its row among the values. */
  readonly picks: Address;
}

const FIRST_DELTA_ROWS = 256;
/** A scan hardly notices runs or chunks that are this long on average. */
const RUN_ROWS = 1024;
const CHUNK_ROWS = 16384;
/** However small the table, so many do not call for a merge. */
const FEW = { runs: 1024, chunks: 16, deletedRows: 4096 };

/** Fills a block of each column from row `at` on, and gives a summary of what it wrote in each. */
type Writer = (blocks: readonly Block[], at: number) => Promise<readonly Summary[]>;

/**
 * Adds rows to the delta, or to a new one if they do not fit. The old one is then a chunk like any other. `admitted` are
 * the table's columns in layouts that hold the rows.
 */
async function extend(
  context: QueryContext,
  table: Table,
  admitted: readonly Column[],
  count: number,
  write: Writer,
): Promise<Table> {
  const { chunks: old, runs: oldRuns, nextRowId } = table.contents;
  if (nextRowId + count > MAX_ROW_IDS)
    throw new QueryError({ code: "limit-exceeded", message: "A table can have at most 2,147,483,647 rows." });
  const last = old.at(-1);
  const fits = last !== undefined && last.rows + count <= last.capacity;
  const usual = Math.min(ZONE_ROWS, Math.max(FIRST_DELTA_ROWS, old.length > 1 ? 2 * last!.rows : 0));
  const { rows: at, capacity } = fits ? last : { rows: 0, capacity: Math.max(count, usual) };
  const withLast = <T>(all: readonly T[], item: T): T[] => (fits ? all.with(-1, item) : [...all, item]);
  const chunks = withLast<Chunk>(old, { rows: at + count, capacity });

  const deltas = admitted.map(({ layout, blocks }) => (fits ? blocks.at(-1)! : newBlock(context, layout, capacity)));
  const summaries = await write(deltas, at);
  const columns = admitted.map((column, i) => ({
    ...column,
    blocks: withLast(column.blocks, covering(deltas[i]!, at, at + count, summaries[i]!)),
  }));
  const runs = [...oldRuns];
  pushRun(runs, { chunk: chunks.length - 1, from: at, to: at + count, rowId: nextRowId });
  return table.with({ columns: await recounted(context, columns, chunks), chunks, runs, nextRowId: nextRowId + count });
}

/** In the order of `values`. */
function admitTo(
  context: QueryContext,
  { contents: { fields, columns, chunks } }: Table,
  values: Values,
): Promise<EncodedValues[]> {
  const all = [...values].map(([position, slices]) => ({
    type: fields[position]!.type,
    column: columns[position]!,
    slices,
  }));
  return admit(context, all, chunks);
}

/** There are values for every column, in order. */
export async function append(context: QueryContext, table: Table, values: Values): Promise<Table> {
  const count = rowsIn(values.get(0)!);
  if (count === 0) return table;
  const admitted = await admitTo(context, table, values);
  const columns = admitted.map(({ column }) => column);
  return extend(context, table, columns, count, async (blocks, at) => {
    const lists = admitted.map(({ column, slices }, i) => writing(context, slices, column.layout, blocks[i]!, at));
    await forColumns(context, count, lists);
    return admitted.map(({ summary }) => summary);
  });
}

/** A column that can hold some values, and those in a block of its layout, from which any of them can be picked. */
interface Staged {
  readonly column: Column;
  readonly block: Block;
}

async function stage(context: QueryContext, table: Table, values: Values): Promise<Map<number, Staged>> {
  const admitted = await admitTo(context, table, values);
  const rows = rowsIn(admitted[0]!.slices);
  const staged = admitted.map(({ column }) => ({ column, block: newBlock(context, column.layout, rows) }));
  const lists = admitted.map(({ column, slices }, i) => writing(context, slices, column.layout, staged[i]!.block));
  await forColumns(context, rows, lists);
  return new Map([...values.keys()].map((position, i) => [position, staged[i]!]));
}

/** Appends a copy of each row with its new values. The rows themselves stay. */
export async function appendUpdated(
  context: QueryContext,
  table: Table,
  { rowIds, values, picks }: Update,
): Promise<Table> {
  const { length: count } = rowIds;
  const places = locate(context, table.contents.runs, rowIds);
  const picked = { list: picks, stretches: [{ chunk: 0, from: 0, to: count }] };
  const staged = await stage(context, table, values);
  const columns = table.contents.columns.map((old, position) => staged.get(position)?.column ?? old);
  return extend(context, table, columns, count, async (blocks, at) => {
    const lists = columns.map((column, i) =>
      staged.has(i)
        ? gathering(context, { ...column, blocks: [staged.get(i)!.block] }, picked, blocks[i]!, at)
        : gathering(context, column, places, blocks[i]!, at),
    );
    await forColumns(context, count, lists);
    const written = columns.map(({ layout }, i) => ({
      type: table.fields[i]!.type,
      slices: [{ layout, chunk: blocks[i]!.arrays, from: at, to: at + count }],
    }));
    return summariesOf(context, written);
  });
}

/**
 * Rows keep their ids, and so their order. A few are deleted and inserted again through the delta. For more, it is
 * less work to store the changed columns anew.
 */
export async function update(context: QueryContext, table: Table, change: Update): Promise<Table> {
  const { rowIds } = change;
  if (2 * rowIds.length * RUN_ROWS > table.rowCount) return rewrite(context, table, change);
  const { runs, nextRowId } = table.contents;
  const grown = await appendUpdated(context, table, change);
  const { chunks } = grown.contents;
  const copies = { chunk: chunks.length - 1, from: chunks.at(-1)!.rows - rowIds.length };
  return grown.with({ runs: spliceRows(runs, rowIds, copies), nextRowId });
}

async function rewrite(context: QueryContext, table: Table, { rowIds, values, picks }: Update): Promise<Table> {
  const { chunks, runs } = table.contents;
  const { list, stretches } = locate(context, runs, rowIds);
  const columns = [...table.contents.columns];
  for (const [position, { column, block: source }] of await stage(context, table, values)) {
    const isCopy = column.blocks !== columns[position]!.blocks;
    const blocks = isCopy ? column.blocks : await copyBlocks(context, column, chunks, column.layout);
    const copies = blocks.map((): Copy[] => []);
    for (const { chunk, from, to } of stretches)
      copies[chunk]!.push({
        source: { arrays: source.arrays, list: picks + 4 * from },
        target: { arrays: blocks[chunk]!.arrays, list: list + 4 * from },
        count: to - from,
      });
    await forColumns(context, rowIds.length, [
      blocks.flatMap((block, i) => copying(context, column.layout, copies[i]!, block)),
    ]);
    const fresh = await recounted(context, [{ ...column, blocks, sketched: undefined }], chunks);
    columns[position] = (await withZones(context, [table.fields[position]!.type], fresh, chunks))[0]!;
  }
  return table.with({ columns });
}

/** A table of some rows, in the order given and numbered from 0. It is one chunk, in the same layouts. */
export function extract(context: QueryContext, table: Table, rowIds: Uint32Array): Promise<Table> {
  return gathered(context, table, locate(context, table.contents.runs, rowIds));
}

async function gathered(context: QueryContext, table: Table, places: Places): Promise<Table> {
  const { name, fields, columns: before } = table.contents;
  const rows = places.stretches.at(-1)?.to ?? 0;
  if (rows === 0) return Table.empty(name, fields);
  const columns = before.map((old) => ({
    ...old,
    blocks: [newBlock(context, old.layout, rows, stringsToShare(old, rows))],
    sketched: old.sketched && { ...old.sketched, rows },
  }));
  await forColumns(
    context,
    rows,
    before.map((old, i) => gathering(context, old, places, columns[i]!.blocks[0]!)),
  );
  const types = fields.map(({ type }) => type);
  const zoned = await withZones(context, types, columns, [{ rows, capacity: rows }], before.map(commonZone));
  return Table.of(name, fields, zoned, rows);
}

/** So many of a column's rows keep their strings where they are, unless that would hold on to more dead ones than living. */
function stringsToShare({ blocks }: Column, rows: number): Strings[] | undefined {
  const all = blocks.flatMap(({ strings }) => strings);
  return all.length <= FEW.chunks && sumOf(all, (each) => each.rows) <= 2 * rows ? all : undefined;
}

/** The table as one chunk without deleted rows. Its rows may have new ids. */
export function merge(context: QueryContext, table: Table, deleted: Uint32Array = new Uint32Array()): Promise<Table> {
  if (isMerged(table) && deleted.length === 0) return Promise.resolve(table);
  return gathered(context, table, locateAllBut(context, table.contents.runs, deleted));
}

function isMerged({ contents: { chunks, runs, nextRowId }, rowCount }: Table): boolean {
  return chunks.length <= 1 && runs.length <= 1 && nextRowId === rowCount && (chunks[0]?.capacity ?? 0) === rowCount;
}

/** Deletes the rows of ascending ids, and merges the table if its delta or deletion list has grown to slow scans or waste memory. */
export function settle(context: QueryContext, table: Table, deleted: Uint32Array): Promise<Table> {
  const { chunks, runs } = table.contents;
  const alive = table.rowCount - deleted.length;
  const stored = storedRows(chunks);
  const isDue =
    hasMoreStretches(deleted, Math.max(FEW.runs, alive / RUN_ROWS) - runs.length) ||
    chunks.length > Math.max(FEW.chunks, alive / CHUNK_ROWS) ||
    stored - alive > Math.max(FEW.deletedRows, alive);
  if (isDue) return merge(context, table, deleted);
  return Promise.resolve(deleted.length > 0 ? table.with({ runs: spliceRows(runs, deleted) }) : table);
}

/** Whether ascending ids make more than `most` stretches of consecutive ones. */
function hasMoreStretches(rowIds: Uint32Array, most: number): boolean {
  let count = 0;
  for (let i = 0; i < rowIds.length && count <= most; i++) if (i === 0 || rowIds[i] !== rowIds[i - 1]! + 1) count++;
  return count > most;
}

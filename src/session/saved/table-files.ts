import { literal, newColumn } from "../../expr/expr.ts";
import type { FileOptions, FileReader } from "../../formats/format.ts";
import type { Folder } from "../../io/folder.ts";
import { typeNamed } from "../../lang/sql/parse/type.ts";
import { projection } from "../../lang/sql/statements/definition.ts";
import type { Plan } from "../../plan/plan.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { pushRun, type RowRun } from "../../storage/table/runs.ts";
import { Table } from "../../storage/table/table.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { BOOLEAN, VARCHAR } from "../../types/sql-type.ts";
import { scanOf } from "../change/rows.ts";
import type { Run } from "../run/run.ts";
import { Export } from "../statements/copy.ts";
import { newFileName } from "./manifest.ts";
import {
  coalesce,
  type Piece,
  piecesOf,
  recordPieces,
  type RowRange,
  splitAtRanges,
  type StoredFile,
} from "./pieces.ts";
import { restored } from "./restore-type.ts";

/** A file of this size is written again with any new rows, as that takes no longer than to make another. */
const SMALL_FILE_BYTES = 64 * 1024;

const LOSSLESS_PARQUET: FileOptions = new Map([
  ["format", literal("parquet", VARCHAR)],
  ["lossless", literal(true, BOOLEAN)],
]);

/** Writes the rows that are in none of the `existing` files as one more, and gives the pieces that hold all of them. */
export async function writeRows(run: Run, folder: Folder, table: Table, existing: Set<string>): Promise<Piece[]> {
  const pieces = coalesce(piecesOf(table) ?? [{ from: 0, to: table.rowCount }]);
  const kept = filesToKeep(pieces, existing);
  const ranges: RowRange[] = [];
  let position = 0;
  for (const { file, from, to } of pieces) {
    if (!file || !kept.has(file)) ranges.push({ from: position, to: position + to - from });
    position += to - from;
  }
  if (ranges.length === 0) return pieces;

  const runs = splitAtRanges(table.contents.runs, ranges).flatMap(([rows, isInside]) => (isInside ? rows : []));
  const query = scanOf(table.with({ runs: withRowIds(runs) }));
  const name = newFileName("parquet");
  const bytes = await folder.write(name, new Export(run, { query, role: "inner" }, LOSSLESS_PARQUET).bytes());
  const written = { file: name, bytes, rows: rowsIn(ranges) };
  let next = 0;
  return coalesce(
    pieces.map((piece) =>
      piece.file && kept.has(piece.file) ? piece : { file: written, from: next, to: (next += piece.to - piece.from) },
    ),
  );
}

/**
 * The others' rows go to the new file: those of one that is mostly deleted, and of any that is not twice as long as the new
 * one. So a table has a logarithmic number of files, and a row is written a logarithmic number of times.
 */
function filesToKeep(pieces: readonly Piece[], existing: Set<string>): Set<StoredFile> {
  const liveRows = new Map<StoredFile, number>();
  for (const { file, from, to } of pieces)
    if (file && existing.has(file.file)) liveRows.set(file, (liveRows.get(file) ?? 0) + to - from);
  for (const [file, rows] of liveRows) if (2 * rows < file.rows) liveRows.delete(file);
  let fresh = [...liveRows.values()].reduce((rest, rows) => rest - rows, rowsIn(pieces));
  for (const [file, rows] of [...liveRows].sort(([, x], [, y]) => x - y)) {
    if (fresh === 0 || (rows >= 2 * fresh && file.bytes > SMALL_FILE_BYTES)) continue;
    liveRows.delete(file);
    fresh += rows;
  }
  return new Set(liveRows.keys());
}

function withRowIds(list: readonly Omit<RowRun, "rowId">[]): RowRun[] {
  const runs: RowRun[] = [];
  let rowId = 0;
  for (const run of list) {
    pushRun(runs, { ...run, rowId });
    rowId += run.to - run.from;
  }
  return runs;
}

export function filesOf(pieces: readonly Piece[]): StoredFile[] {
  return [...new Set(pieces.map(({ file }) => file!))];
}

/** Loads the files one after another into one chunk, of which the pieces are then the runs. */
export async function readRows(run: Run, folder: Folder, reader: FileReader, unloaded: Table): Promise<Table> {
  const { name, fields, rowCount } = unloaded;
  const pieces = piecesOf(unloaded)!;
  const files = filesOf(pieces);
  if (files.length === 0) return Table.empty(name, fields);

  const names = fields.map((field) => field.name);

  async function planOf({ file: fileName, bytes, rows }: StoredFile): Promise<Plan> {
    const file = await folder.open(fileName);
    const wrong = (how: string): QueryError =>
      new QueryError({ code: "invalid-file", message: `"${fileName}" ${how}.` });
    if (file?.size !== bytes) throw wrong(file ? "has another size than it was saved with" : "is missing");
    const relation = await reader.open({ file, called: undefined, options: new Map(), timeZone: "UTC", typeNamed });
    if (relation.rowCount !== rows || relation.fields.length !== fields.length) throw wrong("holds other rows");
    const stored = scanOf(relation);
    const values = stored.columns.map((column, i) => restored(column, fields[i]!.type));
    return projection(stored, values, names).plan;
  }

  const { settings } = run;
  run.settings = { ...settings, column_cache: false };
  try {
    const inputs: Plan[] = [];
    for (const file of files) inputs.push(await planOf(file));
    const columns = fields.map((field) => newColumn(field.name, field.type));
    const all = await run.executor.load(name, { plan: { kind: "union", inputs, columns }, columns });
    const starts = new Map<StoredFile | undefined, number>();
    let start = 0;
    for (const file of files) {
      starts.set(file, start);
      start += file.rows;
    }
    const runs = pieces.map(({ file, from, to }) => ({
      chunk: 0,
      from: starts.get(file)! + from,
      to: starts.get(file)! + to,
    }));
    const table = all.with({ fields, runs: withRowIds(runs), nextRowId: rowCount });
    recordPieces(table, pieces);
    return table;
  } catch (error) {
    if (!(error instanceof QueryError) || error.code === "cancelled") throw error;
    const hint = "The other tables are not affected, and this one can be dropped.";
    const message = `The saved table "${name}" could not be loaded. ${error.message}`;
    throw new QueryError({ code: error.code === "stale-plan" ? "invalid-file" : error.code, message, hint });
  } finally {
    [run.settings, run.record.report] = [settings, undefined];
    for (const { file } of files) reader.forget(file);
  }
}

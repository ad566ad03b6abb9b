import { partitionPoint } from "../../types/collections.ts";

/**
 * Rows that lie together in a chunk, and have consecutive row ids. A table's runs are in the order of those ids. What
 * they leave out of the chunks is the table's deletion list.
 */
export interface RowRun {
  readonly chunk: number;
  readonly from: number;
  readonly to: number;
  /** Of the first row. */
  readonly rowId: number;
}

export const MAX_ROW_IDS = 2 ** 31 - 1;

export function endRowId({ from, to, rowId }: RowRun): number {
  return rowId + to - from;
}

/** Undefined for a row that has been deleted. */
export function runOf(runs: readonly RowRun[], rowId: number): RowRun | undefined {
  return firstRunIn(runs, rowId, rowId + 1);
}

/** The first that has a row with an id from `rowId` up to but not including `end`. */
export function firstRunIn(runs: readonly RowRun[], rowId: number, end: number): RowRun | undefined {
  const run = runs[partitionPoint(runs.length, (i) => endRowId(runs[i]!) > rowId)];
  return run && run.rowId < end ? run : undefined;
}

/** Adds a run at the end, as part of the last one if it continues that. */
export function pushRun(runs: RowRun[], run: RowRun): void {
  const last = runs.at(-1);
  if (last?.chunk === run.chunk && last.to === run.from && endRowId(last) === run.rowId)
    runs[runs.length - 1] = { ...last, to: run.to };
  else if (run.from < run.to) runs.push(run);
}

/** The rows from an id on. */
export function runsFrom(runs: readonly RowRun[], rowId: number): RowRun[] {
  return runs
    .filter((run) => endRowId(run) > rowId)
    .map((run) => (run.rowId >= rowId ? run : { ...run, from: run.from + rowId - run.rowId, rowId }));
}

/** Takes out the rows of ascending ids. With `others`, rows that lie together take their places and their ids. */
export function spliceRows(
  runs: readonly RowRun[],
  rowIds: Uint32Array,
  others?: Pick<RowRun, "chunk" | "from">,
): RowRun[] {
  const result: RowRun[] = [];
  let next = 0;
  for (let rest of runs) {
    for (const end = endRowId(rest); next < rowIds.length && rowIds[next]! < end; next++) {
      const rowId = rowIds[next]!;
      const at = rest.from + rowId - rest.rowId;
      if (at > rest.from) pushRun(result, { ...rest, to: at });
      if (others) pushRun(result, { chunk: others.chunk, from: others.from + next, to: others.from + next + 1, rowId });
      rest = { chunk: rest.chunk, from: at + 1, to: rest.to, rowId: rowId + 1 };
    }
    pushRun(result, rest);
  }
  return result;
}

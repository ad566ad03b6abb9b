// The steps of a change that touch rows, as plain data that any worker can act on.

import { asIntegers, convertSlice, type Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { type Sketch, sketchSlices } from "../../storage/table/sketch.ts";
import { ZONE_ROWS } from "../../storage/table/table.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { hasTooManyValues } from "../load/column-task.ts";
import { DictionaryBuilder } from "../load/dictionary-builder.ts";
import { summariseSlices } from "../load/summaries.ts";
import type { Task, Workplace } from "../scheduler/tasks.ts";
import { type Copy, copyRows } from "./copy-rows.ts";

interface Steps {
  summarise: { readonly type: SqlType; readonly slices: readonly Slice[] };
  sketch: { readonly slices: readonly Slice[] };
  /** Writes a `u32` for each row at `codes`, and tells whether the dictionary then has no more entries than `most`. */
  encode: {
    readonly slices: readonly Slice[];
    readonly builder: Address;
    readonly codes: Address;
    readonly most: number;
  };
  /** One slice after another from row `at` on. For a dictionary's layout they hold its codes. */
  write: {
    readonly slices: readonly Slice[];
    readonly layout: Layout;
    readonly arrays: ColumnChunk;
    readonly at: number;
    readonly bump: Address | undefined;
  };
  /** Between arrays of one layout. Long strings are shared, unless it has a bump allocator of its own or for each worker. */
  copy: { readonly layout: Layout; readonly copies: readonly Copy[]; readonly bumps: readonly Address[] };
}

interface Results {
  summarise: Summary;
  sketch: Sketch;
  encode: boolean;
  write: void;
  copy: void;
}

export type ChangeTask<Step extends keyof Steps = keyof Steps> = Step extends unknown
  ? Task & Steps[Step] & { readonly step: Step }
  : never;

/** Runs a list of tasks for each of some columns, and gives a list of results for each. They are about so many `rows`. */
export async function forColumns<Given extends ChangeTask>(
  context: QueryContext,
  rows: number,
  lists: readonly (readonly Given[])[],
): Promise<Results[Given["step"]][][]> {
  const tasks = lists.flat();
  const workers = context.workersForValues(rows * lists.length, tasks.length);
  const results =
    tasks.length > 0 ? await context.runTasks<Results[Given["step"]]>({ kind: "change", tasks }, workers) : [];
  let end = 0;
  return lists.map(({ length }) => results.slice(end, (end += length)));
}

/** Cuts slices into pieces that are quick enough to go without a look at the cancel flag. */
export function piecesOf(slices: readonly Slice[]): Slice[] {
  const pieces: Slice[] = [];
  for (const slice of slices)
    for (let from = slice.from; from < slice.to; from += ZONE_ROWS)
      pieces.push({ ...slice, from, to: Math.min(slice.to, from + ZONE_ROWS) });
  return pieces;
}

export async function runChangeTask(place: Workplace, task: ChangeTask): Promise<Results[keyof Results]> {
  switch (task.step) {
    case "summarise":
      return summariseSlices(place.heap, place.arena, task.type, task.slices);
    case "sketch":
      return sketchSlices(place.heap, place.arena, task.slices);
    case "encode":
      return encode(place, task);
    case "write":
      return write(place, task);
    case "copy":
      return copy(place, task);
  }
}

async function encode(
  { heap, arena, pacer }: Workplace,
  { slices, builder, codes, most }: Steps["encode"],
): Promise<boolean> {
  if (hasTooManyValues(heap, arena, slices, most)) return false;
  const dictionary = new DictionaryBuilder(heap, builder);
  for (const piece of piecesOf(slices)) {
    dictionary.encode(piece, codes);
    codes += 4 * (piece.to - piece.from);
    await pacer.checkpoint();
  }
  return dictionary.size <= most;
}

async function write({ heap, pacer }: Workplace, { slices, layout, arrays, at, bump }: Steps["write"]): Promise<void> {
  for (const piece of piecesOf(slices)) {
    const source = layout.kind === "dictionary" ? { ...piece, layout: asIntegers(piece.layout) } : piece;
    convertSlice(heap, source, asIntegers(layout), arrays, at, bump);
    at += piece.to - piece.from;
    await pacer.checkpoint();
  }
}

async function copy({ heap, pacer, worker }: Workplace, { layout, copies, bumps }: Steps["copy"]): Promise<void> {
  for (const each of copies) {
    copyRows(heap, layout, each, bumps[worker] ?? bumps[0] ?? 0);
    const pause = pacer.checkpoint();
    if (pause) await pause;
  }
}

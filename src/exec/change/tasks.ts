// The steps of a change that touch rows, as plain data that any worker can act on.

import type { Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { type Sketch, sketchSlices } from "../../storage/table/sketch.ts";
import { ZONE_ROWS } from "../../storage/table/table.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { hasTooManyValues } from "../load/column-task.ts";
import { DictionaryBuilder } from "../load/dictionary-builder.ts";
import { summariseSlices } from "../load/summaries.ts";
import { writeSlices, type Writing } from "../load/write-slices.ts";
import type { Task, TaskThread } from "../scheduler/tasks.ts";
import { type Copy, copyRows } from "./copy-rows.ts";

/** Long strings are shared, unless the task has a bump allocator of its own, or one for each worker. */
interface Bumps {
  readonly bumps: readonly Address[];
}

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
  write: Writing & Bumps;
  /** Between arrays of one layout. */
  copy: { readonly layout: Layout; readonly copies: readonly Copy[] } & Bumps;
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

export async function runChangeTask(place: TaskThread, task: ChangeTask): Promise<Results[keyof Results]> {
  switch (task.step) {
    case "summarise":
      return summariseSlices(place.heap, place.arena, task.type, task.slices);
    case "sketch":
      return sketchSlices(place.heap, place.arena, task.slices);
    case "encode":
      return encode(place, task);
    case "write":
      return writeSlices(place, task, bumpOf(place, task));
    case "copy":
      return copy(place, task);
  }
}

async function encode(
  { heap, arena, pacer }: TaskThread,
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

function bumpOf({ worker }: TaskThread, { bumps }: Bumps): Address {
  return bumps[worker] ?? bumps[0] ?? 0;
}

async function copy(place: TaskThread, task: Steps["copy"]): Promise<void> {
  for (const each of task.copies) {
    copyRows(place.heap, task.layout, each, bumpOf(place, task));
    const pause = place.pacer.checkpoint();
    if (pause) await pause;
  }
}

// The steps of a load that touch rows, as plain data that any worker can act on.

import { allocateColumn, convertSlice, type Slice } from "../../storage/column-kernels.ts";
import { decodedLayout, lastingLayout, type Layout, unbasedLayout } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { addToSketch, countDistinct, sketchSlices } from "../../storage/table/sketch.ts";
import { summarise } from "../../storage/table/summarise.ts";
import type { QueryContext } from "../context.ts";
import type { Task, TaskThread } from "../scheduler/tasks.ts";
import { DictionaryBuilder, type Encoding } from "./dictionary-builder.ts";
import { CODES, type Draft, mostEntries, type Segment, SMALL_DICTIONARY } from "./draft.ts";
import { summariseSlices } from "./summaries.ts";
import { writeSlices, type Writing } from "./write-slices.ts";

interface Rows {
  readonly draft: Draft;
  readonly slices: readonly Slice[];
}

interface Steps {
  /** Copies rows into a segment of their own. */
  append: Rows;
  /** Writes their codes instead. Only one task at a time adds to a dictionary, and the first may find it not worth having. */
  encode: Rows & { readonly codes: Address; readonly how: Encoding };
  /** Fills one zone of the finished column, from rows of its segments. */
  pack: Rows & Writing;
}

interface Results {
  append: Segment;
  encode: Segment;
  pack: Summary;
}

export type ColumnTask<Step extends keyof Steps = keyof Steps> = Step extends unknown
  ? Task & Steps[Step] & { readonly step: Step }
  : never;

export function runColumnTasks<Given extends ColumnTask>(
  context: QueryContext,
  tasks: readonly Given[],
): Promise<Results[Given["step"]][]> {
  const values = rowsIn(tasks.flatMap(({ slices }) => slices));
  return context.runTasks({ kind: "load", tasks }, context.workersForValues(values, tasks.length));
}

export async function runColumnTask(place: TaskThread, task: ColumnTask): Promise<Segment | Summary> {
  switch (task.step) {
    case "append":
      return append(place, task);
    case "encode":
      return encode(place, task);
    case "pack":
      return pack(place, task);
  }
}

async function append({ heap, pacer, worker }: TaskThread, { draft, slices }: Rows): Promise<Segment> {
  const summary = summariseSlices(heap, draft.scratch, draft.type, slices);
  const layout = segmentLayout(slices[0]!.layout, summary);
  const chunk = allocateColumn(heap, draft.scratch, layout, rowsIn(slices));
  let at = 0;
  for (const slice of slices) {
    addToSketch(heap, slice, draft.sketch);
    convertSlice(heap, slice, layout, chunk, at, draft.strings?.bumps[worker]);
    at += slice.to - slice.from;
    await pacer.checkpoint();
  }
  return { layout, chunk, from: 0, to: at, summary };
}

/** Without a base, so that a few kernels serve all batches. */
function segmentLayout(given: Layout, { min = 0n, max = 0n, hasNulls = true }: Summary): Layout {
  if (given.kind === "exact") return unbasedLayout({ min: min as bigint, max: max as bigint }, hasNulls);
  return { ...lastingLayout(decodedLayout(given)), nullable: hasNulls };
}

async function encode(place: TaskThread, { draft, slices, codes, how }: Steps["encode"]): Promise<Segment> {
  const { heap, pacer } = place;
  const { type, scratch, strings } = draft;
  const dictionary = new DictionaryBuilder(heap, strings!.dictionary);
  if (
    how === "add" &&
    dictionary.size === 1 &&
    hasTooManyValues(heap, scratch, slices, mostEntries(type, rowsIn(slices)))
  ) {
    heap.free(codes);
    return append(place, { draft, slices });
  }
  let at = 0;
  for (const slice of slices) {
    dictionary.encode(slice, codes + 4 * at, how);
    at += slice.to - slice.from;
    await pacer.checkpoint();
  }
  const summary = summariseSlices(heap, scratch, type, slices);
  return { layout: CODES, chunk: { data: codes, validity: 0 }, from: 0, to: at, summary };
}

/** Strings that start out all different are counted, in a fraction of the time of a dictionary that is then given up. */
export function hasTooManyValues(heap: Heap, arena: Arena, slices: readonly Slice[], most: number): boolean {
  const count = (some: readonly Slice[]): number => countDistinct(sketchSlices(heap, arena, some));
  if (rowsIn(slices) <= most) return false;
  return count(sliceParts(slices, 0, SMALL_DICTIONARY)) > 0.9 * SMALL_DICTIONARY && count(slices) > most;
}

function pack(place: TaskThread, task: Steps["pack"]): Summary {
  const { draft, slices, target } = task;
  writeSlices(place, task);
  const wasCoded = target.layout.kind === "text" && slices.some(({ layout }) => layout.kind === "dictionary");
  if (wasCoded) addToSketch(place.heap, target, draft.sketch);
  return summarise(place.heap, draft.scratch, draft.type, target);
}

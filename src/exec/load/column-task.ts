import { allocateColumn, asIntegers, convertSlice, freeColumn, type Slice } from "../../storage/column-kernels.ts";
import { bumpExtents } from "../../storage/memory/bump.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import {
  codeElement,
  decodedLayout,
  exactLayout,
  type Layout,
  lastingLayout,
  layoutOfType,
  unbasedLayout,
} from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { countDistinct, mergeSketches, type Sketch, sketchSlices } from "../../storage/table/sketch.ts";
import { summarise } from "../../storage/table/summarise.ts";
import { type Block, type Column, ZONE_ROWS } from "../../storage/table/table.ts";

import { isNested } from "../../types/nested-type.ts";
import { rangeUnion, type SqlType } from "../../types/sql-type.ts";
import type { Task, Workplace } from "../scheduler/tasks.ts";
import { DictionaryBuilder } from "./dictionary-builder.ts";
import { summariseSlices } from "./summaries.ts";

/** A column that is being loaded. Only its last step knows all its values, and so its narrowest layout. */
export interface Draft {
  readonly type: SqlType;
  /** The column's arena, and one for what is needed only until the column is packed. */
  readonly arena: Arena;
  readonly scratch: Arena;
  /** For a column of strings: the state of their dictionary, and each worker's bump allocator for those outside it. */
  readonly dictionary?: Address;
  readonly strings?: readonly Address[];
}

/** The rows that one batch added to a column. */
export interface Segment extends Slice {
  readonly summary: Summary;
  /** Unless it is coded. */
  readonly sketch: Sketch | undefined;
}

/** A loaded column, as plain data. */
export type PackedColumn = Pick<Column, "layout" | "summary" | "sketched"> & Pick<Block, "arrays" | "zones">;

interface Append {
  readonly step: "append";
  readonly draft: Draft;
  readonly slices: readonly Slice[];
  /** The rows that the dictionary has, if these may join them. Only one such task of a column runs at a time. */
  readonly codedRows: number | undefined;
}

export type ColumnTask = Task &
  (Append | { readonly step: "pack"; readonly draft: Draft; readonly segments: readonly Segment[] });

/** Strings are kept as a dictionary while it is this small, or has at most this many entries for each row. */
const SMALL_DICTIONARY = 4096;
const MAX_ENTRIES_PER_ROW = 0.6;

export const CODES: Layout = { kind: "dictionary", stored: "u32", nullable: true };

export function runColumnTask(place: Workplace, task: ColumnTask): Promise<Segment | PackedColumn> {
  return task.step === "append" ? append(place, task) : pack(place, task.draft, task.segments);
}

/** The most entries with which a column of so many rows is worth keeping as a dictionary. */
export function mostEntries(type: SqlType, rows: number): number {
  return isNested(type) ? 0 : Math.max(SMALL_DICTIONARY, rows * MAX_ENTRIES_PER_ROW);
}

function worthwhileDictionary(heap: Heap, { type, dictionary }: Draft, rows: number): DictionaryBuilder | undefined {
  const builder = dictionary ? new DictionaryBuilder(heap, dictionary) : undefined;
  return builder && builder.size <= mostEntries(type, rows) ? builder : undefined;
}

async function append({ heap, pacer, worker }: Workplace, { draft, slices, codedRows }: Append): Promise<Segment> {
  const { scratch, type } = draft;
  const summary = summariseSlices(heap, scratch, type, slices);
  let dictionary = codedRows === undefined ? undefined : worthwhileDictionary(heap, draft, codedRows);
  const mayBeUnique = dictionary && codedRows === 0 && startsUnique(heap, scratch, slices);
  const sketch = !dictionary || mayBeUnique ? sketchSlices(heap, scratch, slices) : undefined;
  if (sketch && countDistinct(sketch) > mostEntries(type, rowsIn(slices))) dictionary = undefined;
  const layout = dictionary ? CODES : segmentLayout(slices[0]!.layout, summary);
  const chunk = allocateColumn(heap, scratch, layout, rowsIn(slices));
  let at = 0;
  for (const slice of slices) {
    if (dictionary) dictionary.encode(slice, chunk.data + 4 * at);
    else convertSlice(heap, slice, layout, chunk, at, draft.strings?.[worker]);
    at += slice.to - slice.from;
    await pacer.checkpoint();
  }
  return { layout, chunk, from: 0, to: at, summary, sketch };
}

/** Counting such strings takes a fraction of the time of a dictionary that is then given up. */
export function startsUnique(heap: Heap, arena: Arena, slices: readonly Slice[]): boolean {
  const first = sliceParts(slices, 0, SMALL_DICTIONARY);
  return rowsIn(slices) > SMALL_DICTIONARY && countDistinct(sketchSlices(heap, arena, first)) > 0.9 * SMALL_DICTIONARY;
}

/** Without a base, so that a few kernels serve all batches. */
function segmentLayout(given: Layout, { min = 0n, max = 0n, hasNulls = true }: Summary): Layout {
  if (given.kind === "exact") return unbasedLayout({ min: min as bigint, max: max as bigint }, hasNulls);
  return { ...lastingLayout(decodedLayout(given)), nullable: hasNulls };
}

function packedLayout(heap: Heap, draft: Draft, segments: readonly Segment[]): Layout {
  const nullable = segments.some(({ summary }) => summary.hasNulls);
  const isCoded = segments.every(({ layout }) => layout.kind === "dictionary");
  const dictionary = isCoded ? worthwhileDictionary(heap, draft, rowsIn(segments)) : undefined;
  if (dictionary) {
    const { size } = dictionary;
    return {
      kind: "dictionary",
      stored: codeElement(size),
      nullable,
      shared: { entries: dictionary.copyEntries(draft.arena), size },
    };
  }
  const layout = lastingLayout(layoutOfType(draft.type, nullable));
  if (layout.kind === "text") {
    const bumps = [new DictionaryBuilder(heap, draft.dictionary!).strings, ...draft.strings!];
    const bytes = bumps
      .flatMap((bump) => bumpExtents(heap, bump))
      .reduce((sum, { start, end }) => sum + end - start, 0);
    return { ...layout, meanLongBytes: bytes / rowsIn(segments) };
  }
  if (layout.kind !== "exact") return layout;
  const ranges = segments.flatMap(({ summary: { min, max } }) =>
    typeof min === "bigint" ? [{ min, max: max as bigint }] : [],
  );
  const range = ranges.length > 0 ? ranges.reduce(rangeUnion) : { min: 0n, max: 0n };
  const ascends = ranges.length > 1 && ranges.slice(1).every(({ min }, i) => min >= ranges[i]!.max);
  return { ...exactLayout(range, nullable), ascends };
}

async function pack({ heap, pacer }: Workplace, draft: Draft, segments: readonly Segment[]): Promise<PackedColumn> {
  const layout = packedLayout(heap, draft, segments);
  const chunk = allocateColumn(heap, draft.arena, layout, rowsIn(segments));
  const entries = draft.dictionary ? new DictionaryBuilder(heap, draft.dictionary).entries : 0;
  const sketches: Sketch[] = [];
  let rows = 0;
  for (const segment of segments) {
    if (layout.kind === "dictionary")
      convertSlice(heap, { ...segment, layout: asIntegers(CODES) }, asIntegers(layout), chunk, rows);
    else convertSlice(heap, { ...segment, chunk: { ...segment.chunk, entries } }, layout, chunk, rows);
    const packed = { layout, chunk, from: rows, to: rows + segment.to };
    if (layout.kind !== "dictionary") sketches.push(segment.sketch ?? sketchSlices(heap, draft.scratch, [packed]));
    freeColumn(heap, segment.chunk);
    rows += segment.to;
    await pacer.checkpoint();
  }

  const zones: Summary[] = [];
  const sketch = sketches.length > 0 ? mergeSketches(sketches) : undefined;
  for (let from = 0; from < rows; from += ZONE_ROWS) {
    const zone = { layout, chunk, from, to: Math.min(rows, from + ZONE_ROWS) };
    zones.push(summarise(heap, draft.scratch, draft.type, zone));
    await pacer.checkpoint();
  }
  const summary = {
    ...(layout.kind === "exact" && layout.range),
    hasNulls: layout.nullable,
    hasValues: zones.some(({ hasValues }) => hasValues),
    distinct: layout.kind === "dictionary" ? layout.shared!.size - 1 : sketch && countDistinct(sketch),
  };
  return { layout, arrays: chunk, summary, zones, sketched: sketch && { sketch, rows } };
}

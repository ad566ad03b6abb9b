import { allocateColumn, freeColumn } from "../../storage/column-kernels.ts";
import {
  codeElement,
  exactLayout,
  lastingLayout,
  type Layout,
  layoutOfType,
  VIEW_BYTES,
} from "../../storage/layout.ts";
import { bumpExtents } from "../../storage/memory/bump.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { countDistinct, readSketch } from "../../storage/table/sketch.ts";
import type { Column } from "../../storage/table/table.ts";
import { sumOf } from "../../types/collections.ts";
import { rangeUnion } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { type ColumnTask, runColumnTasks } from "./column-task.ts";
import { DictionaryBuilder } from "./dictionary-builder.ts";
import { dictionaryOf, type Draft, type Segment } from "./draft.ts";
import { writingsOf } from "./write-slices.ts";

/** Columns are held twice while they are packed, so only as many are packed together as give each worker these values. */
const VALUES_AT_ONCE = 2 ** 21;

/** A column's tasks, and what makes the column of their results. */
interface Packing {
  readonly tasks: readonly ColumnTask<"pack">[];
  finish(zones: readonly Summary[]): Column;
}

/** Stores drafts of `rows` rows in their narrowest layouts, and frees their segments. */
export async function packColumns(
  context: QueryContext,
  drafts: ReadonlyMap<Draft, readonly Segment[]>,
  rows: number,
): Promise<Column[]> {
  const [waiting, columns] = [[...drafts], [] as Column[]];
  const values = Math.min(VALUES_AT_ONCE * context.settings.threads, context.allowance(1 / 2) / VIEW_BYTES);
  const atOnce = Math.max(1, Math.floor(values / rows));
  while (waiting.length > 0) {
    const packings = waiting.splice(0, atOnce).map(([draft, segments]) => beginPacking(context, draft, segments));
    const zones = await runColumnTasks(
      context,
      packings.flatMap(({ tasks }) => tasks),
    );
    for (const packing of packings) columns.push(packing.finish(zones.splice(0, packing.tasks.length)));
  }
  return columns;
}

function beginPacking(context: QueryContext, draft: Draft, segments: readonly Segment[]): Packing {
  const { heap } = context;
  const [layout, rows] = [packedLayout(heap, draft, segments), rowsIn(segments)];
  const memory = context.share(context.createArena());
  const arrays = allocateColumn(heap, memory.value, layout, rows);
  const entries = draft.strings ? new DictionaryBuilder(heap, draft.strings.dictionary).entries : 0;
  const all = segments.map((segment) => ({ ...segment, chunk: { ...segment.chunk, entries } }));
  const tasks = writingsOf(all, { layout, chunk: arrays }).map((writing): ColumnTask<"pack"> => ({
    ...writing,
    step: "pack",
    draft,
    isLong: layout.kind === "text",
  }));
  function finish(zones: readonly Summary[]): Column {
    for (const { chunk } of segments) freeColumn(heap, chunk);
    const strings = draft.strings ? [{ memory: context.share(draft.strings.arena), rows }] : [];
    const summary = {
      ...(layout.kind === "exact" && layout.range),
      hasNulls: layout.nullable,
      hasValues: zones.some(({ hasValues }) => hasValues),
    };
    if (layout.kind === "dictionary")
      return {
        layout,
        summary: { ...summary, distinct: layout.shared!.size - 1 },
        blocks: [{ arrays, zones, memory, strings: [] }],
        dictionary: { memory: strings[0]!.memory },
      };
    const sketch = readSketch(heap, draft.sketch);
    return {
      layout,
      summary: { ...summary, distinct: countDistinct(sketch) },
      blocks: [{ arrays, zones, memory, strings }],
      sketched: { sketch, rows },
    };
  }
  return { tasks, finish };
}

function packedLayout(heap: Heap, draft: Draft, segments: readonly Segment[]): Layout {
  const { type, strings } = draft;
  const nullable = segments.some(({ summary }) => summary.hasNulls);
  const dictionary = dictionaryOf(heap, draft, segments);
  if (dictionary) {
    const shared = { entries: dictionary.copyEntries(strings!.arena), size: dictionary.size };
    return { kind: "dictionary", stored: codeElement(shared.size), nullable, shared };
  }
  const layout = lastingLayout(layoutOfType(type, nullable));
  if (layout.kind === "text") {
    const bumps = [new DictionaryBuilder(heap, strings!.dictionary).strings, ...strings!.bumps];
    const extents = bumps.flatMap((bump) => bumpExtents(heap, bump));
    return { ...layout, meanLongBytes: sumOf(extents, ({ start, end }) => end - start) / rowsIn(segments) };
  }
  if (layout.kind !== "exact") return layout;
  const ranges = segments.flatMap(({ summary: { min, max } }) =>
    typeof min === "bigint" ? [{ min, max: max as bigint }] : [],
  );
  const range = ranges.length > 0 ? ranges.reduce(rangeUnion) : { min: 0n, max: 0n };
  const ascends = ranges.length > 1 && ranges.slice(1).every(({ min }, i) => min >= ranges[i]!.max);
  return { ...exactLayout(range, nullable), ascends };
}

import { rangeOfElement } from "../../jit/element.ts";
import type { Slice } from "../../storage/column-kernels.ts";
import {
  codeElement,
  type DictionaryLayout,
  hasValidity,
  lastingLayout,
  type Layout,
  layoutOfType,
  unbasedLayout,
} from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import type { Block, Chunk, Column } from "../../storage/table/table.ts";
import { rangeContains, type SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { CODES, mostEntries } from "../load/draft.ts";
import { DictionaryBuilder } from "../load/dictionary-builder.ts";
import { unite } from "../load/summaries.ts";
import { newBlock, writing } from "./blocks.ts";
import { slicesOf, storedRows, summariesOf, type Typed } from "./summaries.ts";
import { type ChangeTask, forColumns } from "./tasks.ts";

/** Values that are ready to be written to a column. */
export interface EncodedValues {
  /** In a layout that holds them, and with a summary that covers them. */
  readonly column: Column;
  /** Their codes, if the column has a dictionary. */
  readonly slices: readonly Slice[];
  readonly summary: Summary;
}

/** New values for a column. */
export interface NewValues extends Typed {
  readonly column: Column;
}

/**
 * Makes columns able to hold more values. Mostly only a range or a dictionary grows. A value that does not fit has its
 * column stored again, in a layout that is wider or has NULLs, and that can happen only a few times.
 */
export async function admit(
  context: QueryContext,
  all: readonly NewValues[],
  chunks: readonly Chunk[],
): Promise<EncodedValues[]> {
  const [summaries, codings] = [await summariesOf(context, all), await encode(context, all, chunks)];
  const admitted: EncodedValues[] = [];
  for (const [i, { type, column: old, slices }] of all.entries()) {
    const [added, coded] = [summaries[i]!, codings[i]];
    const summary = { ...old.summary, ...unite(old.summary, added) };
    const layout: Layout = coded
      ? {
          kind: "dictionary",
          stored: codeElement(coded.shared.size),
          nullable: summary.hasNulls!,
          shared: coded.shared,
        }
      : widened(type, old, summary, added);
    const blocks = storesAlike(old.layout, layout) ? old.blocks : await copyBlocks(context, old, chunks, layout);
    const distinct = coded ? coded.shared.size - 1 : summary.distinct;
    const column = { ...old, layout, summary: { ...summary, distinct }, blocks, dictionary: coded?.dictionary };
    admitted.push({ column, slices: coded ? [coded.codes] : slices, summary: added });
  }
  return admitted;
}

/** The column's rows in new blocks, with the same room. */
export async function copyBlocks(
  context: QueryContext,
  column: Column,
  chunks: readonly Chunk[],
  layout: Layout,
): Promise<Block[]> {
  const blocks = column.blocks.map(({ zones }, i) => ({ ...newBlock(context, layout, chunks[i]!.capacity), zones }));
  const tasks = slicesOf(column, chunks).flatMap((slice, i) => writing(context, [slice], layout, blocks[i]!));
  await forColumns(context, storedRows(chunks), [tasks]);
  return blocks;
}

function storesAlike(x: Layout, y: Layout): boolean {
  const storage = (layout: Layout): string =>
    [layout.kind, hasValidity(layout), "stored" in layout && layout.stored, "base" in layout && layout.base].join();
  return storage(x) === storage(y);
}

function widened(type: SqlType, { layout, summary: before }: Column, summary: Summary, added: Summary): Layout {
  const nullable = summary.hasNulls!;
  if (layout.kind === "dictionary") return lastingLayout(layoutOfType(type, nullable));
  if (layout.kind !== "exact") return { ...layout, nullable };
  const range = { min: (summary.min ?? 0n) as bigint, max: (summary.max ?? 0n) as bigint };
  const { stored, base } = layout;
  const fits =
    before.hasValues &&
    (stored === "i128" || rangeContains(rangeOfElement(stored), { min: range.min - base, max: range.max - base }));
  const ascends = layout.ascends === true && (!added.hasValues || (added.min as bigint) >= layout.range.max);
  // A new base would suit the values so far, and the next one might move it again.
  return { ...(fits ? layout : unbasedLayout(range, nullable)), range, nullable, ascends };
}

interface Encoded {
  readonly dictionary: Column["dictionary"];
  readonly shared: NonNullable<DictionaryLayout["shared"]>;
  readonly codes: Slice;
}

/** Adds strings to the columns' dictionaries. Undefined for a column that has none, or whose would be too large. */
async function encode(
  context: QueryContext,
  all: readonly NewValues[],
  chunks: readonly Chunk[],
): Promise<(Encoded | undefined)[]> {
  const rows = rowsIn(all[0]!.slices);
  const most = ({ type }: NewValues): number => mostEntries(type, storedRows(chunks) + rows);
  const dictionaries: Column["dictionary"][] = [];
  for (const each of all) {
    const { kind } = each.column.layout;
    const mayBeCoded = most(each) > 0 && (kind === "dictionary" || (kind === "text" && chunks.length === 0));
    dictionaries.push(mayBeCoded ? await withRoom(context, each.column, rows) : undefined);
  }
  const lists = dictionaries.map((dictionary, i) =>
    dictionary ? [encoding(context, all[i]!.slices, dictionary.builder!, most(all[i]!))] : [],
  );
  const fits = await forColumns(context, rows, lists);
  return lists.map(([task], i) => {
    if (!task || !fits[i]![0]) return undefined;
    const { entries, size } = new DictionaryBuilder(context.heap, task.builder);
    const codes = { layout: CODES, chunk: { data: task.codes, validity: 0 }, from: 0, to: rows };
    return { dictionary: dictionaries[i], shared: { entries, size }, codes };
  });
}

/** Earlier versions read the entries, so those never move: a full dictionary gets a successor with the same codes. */
async function withRoom(
  context: QueryContext,
  { layout, dictionary }: Column,
  more: number,
): Promise<NonNullable<Column["dictionary"]>> {
  const { heap } = context;
  if (dictionary?.builder && new DictionaryBuilder(heap, dictionary.builder).room >= more) return dictionary;
  const memory = context.share(context.createArena());
  const state = DictionaryBuilder.allocate(heap, memory.value, memory.value);
  const builder = new DictionaryBuilder(heap, state);
  const { entries = 0, size = 1 } = (layout.kind === "dictionary" && layout.shared) || {};
  builder.reserveEntries(size + more);
  const views: Layout = { kind: "text", transient: false, nullable: false };
  const earlier = { layout: views, chunk: { data: entries, validity: 0 }, from: 1, to: size };
  await forColumns(context, size, [[encoding(context, [earlier], state)]]);
  return { memory, builder: state };
}

function encoding(
  { heap, arena }: QueryContext,
  slices: readonly Slice[],
  builder: Address,
  most = Infinity,
): ChangeTask<"encode"> {
  return { step: "encode", slices, builder, most, codes: heap.allocate(arena, 4 * rowsIn(slices)) };
}

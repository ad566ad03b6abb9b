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
import { rowsIn } from "../../storage/morsel.ts";
import type { Summary } from "../../storage/relation.ts";
import type { Block, Chunk, Column } from "../../storage/table.ts";
import { rangeContains, type SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { CODES, mostEntries } from "../load/column-task.ts";
import { DictionaryBuilder } from "../load/dictionary-builder.ts";
import { newBlock, piecesOf, writeSlices } from "./blocks.ts";
import { summariseSlices, unite } from "./summaries.ts";

/** Values that are ready to be written to a column. */
export interface Admitted {
  /** In a layout that holds them, and with a summary that covers them. */
  readonly column: Column;
  /** Their codes, if the column has a dictionary. */
  readonly slices: readonly Slice[];
  readonly summary: Summary;
}

/**
 * Makes a column able to hold more values. Mostly only its range or its dictionary grows. A value that does not fit has
 * the column stored again, in a layout that is wider or has NULLs, and that can happen only a few times.
 */
export async function admit(
  context: QueryContext,
  type: SqlType,
  old: Column,
  chunks: readonly Chunk[],
  values: readonly Slice[],
): Promise<Admitted> {
  const added = summariseSlices(context, type, values);
  const summary = { ...old.summary, ...unite(old.summary, added) };
  const nullable = summary.hasNulls!;
  const rows = chunks.reduce((sum, chunk) => sum + chunk.rows, rowsIn(values));
  const mayBeCoded = old.layout.kind === "dictionary" || (old.layout.kind === "text" && chunks.length === 0);
  const coded = mayBeCoded ? await encode(context, old, values, mostEntries(type, rows)) : undefined;
  const layout: Layout = coded
    ? { kind: "dictionary", stored: codeElement(coded.shared.size), nullable, shared: coded.shared }
    : widened(type, old, summary, added);
  const blocks = storesAlike(old.layout, layout) ? old.blocks : await copyBlocks(context, old, chunks, layout);
  const distinct = coded ? coded.shared.size - 1 : summary.distinct;
  return {
    column: { ...old, layout, summary: { ...summary, distinct }, blocks, dictionary: coded?.dictionary },
    slices: coded ? [coded.codes] : values,
    summary: added,
  };
}

/** The column's rows in new blocks, with the same room. */
export async function copyBlocks(
  context: QueryContext,
  column: Column,
  chunks: readonly Chunk[],
  layout: Layout,
): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const [i, { arrays, zones }] of column.blocks.entries()) {
    const block = newBlock(context, layout, chunks[i]!.capacity);
    await writeSlices(
      context,
      [{ layout: column.layout, chunk: arrays, from: 0, to: chunks[i]!.rows }],
      layout,
      block,
      0,
    );
    blocks.push({ ...block, zones });
  }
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

/** Adds strings to a column's dictionary. Undefined if that would then have more than `most` entries. */
async function encode(
  context: QueryContext,
  column: Column,
  values: readonly Slice[],
  most: number,
): Promise<Encoded | undefined> {
  if (most === 0) return undefined;
  const dictionary = await withRoom(context, column, rowsIn(values));
  const builder = new DictionaryBuilder(context.heap, dictionary.builder!);
  const codes = await encodeAll(context, builder, values);
  const { entries, size } = builder;
  return size > most ? undefined : { dictionary, shared: { entries, size }, codes };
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
  await encodeAll(context, builder, [{ layout: views, chunk: { data: entries, validity: 0 }, from: 1, to: size }]);
  return { memory, builder: state };
}

async function encodeAll(context: QueryContext, builder: DictionaryBuilder, slices: readonly Slice[]): Promise<Slice> {
  const data = context.heap.allocate(context.arena, 4 * rowsIn(slices));
  let rows = 0;
  for (const piece of piecesOf(slices)) {
    builder.encode(piece, data + 4 * rows);
    rows += piece.to - piece.from;
    await context.pacer.checkpoint();
  }
  return { layout: CODES, chunk: { data, validity: 0 }, from: 0, to: rows };
}

import type { Value } from "../../jit/value.ts";
import type { Plan } from "../../plan/plan.ts";
import { type Layout, VIEW_BYTES } from "../../storage/layout.ts";
import { BUMP_BYTES, bumpAllocate, initialiseBump } from "../../storage/memory/bump.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type Part, rowsIn } from "../../storage/scan/morsel.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { orderedBytes } from "../../storage/staged/ordered-bytes.ts";
import { Text } from "../../storage/staged/text.ts";
import type { QueryContext } from "../context.ts";
import { scanParts } from "../operators/scan.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import type { Row } from "../pipeline/row.ts";
import { runPipeline } from "../pipeline/run.ts";
import { arrayAt, forEachSlice, type Owner, positionReader, SlicePass, withPositions } from "../pipeline/slices.ts";
import { Entry, forEachEntry, putEntry } from "./entries.ts";
import { KeyWords } from "./key-words.ts";
import { sortLocally } from "./local-sort.ts";
import { depthIn, entriesOf, LOCAL_ENTRIES, Splitter } from "./splitter.ts";

const PLAIN_TEXT: Layout = { kind: "text", transient: false, nullable: false };

/** A dictionary is sorted first if it saves sorting at least this many strings, and several for each of its own. */
const MIN_RANKED_ROWS = 4096;
const MIN_ROWS_PER_ENTRY = 4;

/** Sorts rows, stably, and returns the address of their entries, of which the first `wanted` are in order. */
export async function sortRows(
  context: QueryContext,
  node: Plan,
  format: RowFormat,
  order: readonly FieldOrder[],
  parts: readonly Part[],
  wanted = Infinity,
): Promise<Address> {
  const owner = { context, node };
  if (order.some(({ field }) => isNested(format.layouts[field]!))) return sortByStandIns(owner, format, order, parts);
  const count = rowsIn(parts);
  const keys = new KeyWords(format, order, await rankDictionaries(owner, format, order, count));
  const entries = context.heap.allocate(context.arena, count * Entry.bytes);
  const { pipeline, positionOf, addressOf } = scanRows(owner, format, parts);
  pipeline.addLoop("sort_first_word", {}, (row) => {
    const word = keys.wordOf(row.stage, addressOf(row), 0, row.stage.b.i32(0));
    putEntry(arrayAt(row.stage, entries).at(positionOf(row), Entry.bytes), word, addressOf(row));
  });
  await runPipeline(pipeline, "sort entries");

  const splitter = new Splitter(owner, keys, entries, count);
  const slices = await splitter.split(wanted);
  const capacity = Math.min(count, LOCAL_ENTRIES);
  const sorting = new SlicePass<"entries">(
    owner,
    "sort_buckets",
    count,
    (stage, slice, param) =>
      sortLocally(stage, keys, entriesOf(param("entries"), slice), depthIn(slice.note), capacity),
    LOCAL_ENTRIES,
  );
  await sorting.runOn(slices, { entries: splitter.entries });
  sorting.close();
  splitter.close();
  return splitter.entries;
}

export interface RowScan {
  readonly pipeline: Pipeline;
  readonly addressOf: (row: Row) => Value;
  readonly positionOf: (row: Row) => Value;
}

export function scanRows({ context, node }: Owner, format: RowFormat, parts: readonly Part[]): RowScan {
  const pipeline = scanParts(context, node, "rows", withPositions(parts));
  return { pipeline, positionOf: positionReader(pipeline), addressOf: format.defineSource(pipeline, []) };
}

function isNested(layout: Layout): boolean {
  return layout.kind === "text" && layout.nested !== undefined;
}

/** For each key that is a dictionary's code, the place of every entry among the sorted entries. */
async function rankDictionaries(
  { context, node }: Owner,
  { layouts }: RowFormat,
  order: readonly FieldOrder[],
  rows: number,
): Promise<Map<number, Address>> {
  const { heap, arena } = context;
  const ranks = new Map<number, Address>();
  for (const { field } of order) {
    const layout = layouts[field]!;
    const dictionary = layout.kind === "dictionary" ? layout.shared : undefined;
    if (!dictionary || rows < Math.max(MIN_RANKED_ROWS, MIN_ROWS_PER_ENTRY * dictionary.size)) continue;
    const views = { columns: [{ data: dictionary.entries, validity: 0 }], from: 0, to: dictionary.size };
    const byText = [{ field: 0, descending: false, nullsFirst: false }];
    const sorted = await sortRows(context, node, new RowFormat([PLAIN_TEXT]), byText, [views]);
    const array = heap.allocate(arena, 4 * dictionary.size);
    const { words } = heap;
    for (let rank = 0; rank < dictionary.size; rank++) {
      const code = (words[(sorted + rank * Entry.bytes + Entry.row) >>> 2]! - dictionary.entries) / VIEW_BYTES;
      words[(array >>> 2) + code] = rank;
    }
    heap.free(sorted);
    ranks.set(field, array);
  }
  return ranks;
}

/** Each row has a stand-in with its address and its keys, the nested ones as strings that order as they do. */
async function sortByStandIns(
  owner: Owner,
  format: RowFormat,
  order: readonly FieldOrder[],
  parts: readonly Part[],
): Promise<Address> {
  const { context, node } = owner;
  const [count, arena] = [rowsIn(parts), context.createArena()];
  const layouts = order.map(({ field }) => format.layouts[field]!);
  const keyFormat = new RowFormat(
    layouts.map((layout) => (isNested(layout) ? { ...PLAIN_TEXT, nullable: layout.nullable } : layout)),
    4,
  );
  const standIns = context.heap.allocate(arena, count * keyFormat.bytes);
  const bumps = context.workerState(BUMP_BYTES);
  for (const bump of bumps.addresses) initialiseBump(context.heap, bump, arena);

  const { pipeline, positionOf, addressOf } = scanRows(owner, format, parts);
  const bumpSlot = pipeline.stateSlot(bumps);
  pipeline.addLoop("sort_nested_keys", {}, (row) => {
    const { stage } = row;
    const [standIn, bump] = [arrayAt(stage, standIns).at(positionOf(row), keyFormat.bytes), stage.pointer(bumpSlot)];
    standIn.store(addressOf(row));
    order.forEach(({ field }, i) => {
      const { value, valid } = format.read(stage, addressOf(row), field);
      const key =
        value instanceof Text && value.nested ? orderedBytes(value, (bytes) => bumpAllocate(bump, bytes)) : value;
      keyFormat.write(standIn, i, { value: key, valid }, bump);
    });
  });
  await runPipeline(pipeline, "sort keys");

  const all = { columns: [{ data: standIns, validity: 0 }], from: 0, to: count };
  const keys = order.map((key, field) => ({ ...key, field }));
  const entries = await sortRows(context, node, keyFormat, keys, [all]);
  await forEachSlice(owner, "sort_find_rows", count, (stage, slice) =>
    forEachEntry(entriesOf(arrayAt(stage, entries), slice), (entry) =>
      entry.store(entry.load("ptr", Entry.row).load("ptr"), Entry.row),
    ),
  );
  context.releaseArena(arena);
  return entries;
}

// A page is rows in one block that refers to nothing else, so it can be written to a file and read back anywhere:
// an array for each column's values and validity, and then the bytes of its long strings.

import type { Value } from "../../jit/value.ts";
import { hasValidity, INLINE_BYTES, type Layout, VIEW_BYTES, widthOf } from "../layout.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import { allocateZeroed, copyBytes, kernel } from "../memory/runtime.ts";
import type { ColumnChunk, Part } from "../scan/morsel.ts";
import { copyOverrunning, Text } from "../staged/text.ts";

export interface Page {
  readonly partition: number;
  /** Where it was made, which is where its views point. */
  readonly address: Address;
  readonly bytes: number;
  readonly rows: number;
}

/** Rows to make pages of. With several partitions, each part has one more column: a byte with the row's partition. */
export interface PackTask {
  readonly layouts: readonly Layout[];
  readonly parts: readonly Part[];
  readonly partitions: number;
  readonly arena: Arena;
}

/** Where in a view a long string's address is. */
const VIEW_ADDRESS = 8;

/** One page for each partition that has rows, which keep their order. */
export function packPages(heap: Heap, { layouts, parts, partitions, arena }: PackTask): Page[] {
  const words = (): Address => allocateZeroed(heap, arena, 4 * partitions);
  const rowCounts = words();
  const stringBytes = words();
  const cursors = words();
  const stringCursors = words();
  const longest = parts.reduce((most, { from, to }) => Math.max(most, to - from), 0);
  const zeros = partitions > 1 ? 0 : allocateZeroed(heap, arena, longest);
  const idsOf = ({ columns, from }: Part): Address => zeros || columns[layouts.length]!.data + from;

  for (const part of parts) {
    const { columns, from, to } = part;
    countRows(heap, idsOf(part), to - from, rowCounts);
    for (const i of textColumns(layouts))
      countStrings(heap, idsOf(part), to - from, stringBytes, columns[i]!.data + from * VIEW_BYTES);
  }
  const placed = Array.from({ length: partitions }, (_, partition) => partition).flatMap((partition) => {
    const rows = heap.word(rowCounts + 4 * partition);
    if (rows === 0) return [];
    const bytes = arraysOf(layouts, 0, rows).end + heap.word(stringBytes + 4 * partition);
    const address = heap.allocate(arena, bytes);
    const { chunks, end } = arraysOf(layouts, address, rows);
    heap.setWord(stringCursors + 4 * partition, end);
    return [{ page: { partition, address, bytes, rows }, chunks }];
  });

  layouts.forEach((layout, i) => {
    for (const array of hasValidity(layout) ? (["data", "validity"] as const) : (["data"] as const)) {
      const width = array === "data" ? widthOf(layout) : 1;
      for (const { page, chunks } of placed) heap.setWord(cursors + 4 * page.partition, chunks[i]![array]);
      for (const part of parts) {
        const items = part.columns[i]![array] + part.from * width;
        const count = part.to - part.from;
        if (array === "data" && layout.kind === "text")
          scatterStrings(heap, idsOf(part), count, cursors, items, stringCursors);
        else if (partitions > 1) scatter(heap, width, idsOf(part), count, cursors, items);
        else {
          copyBytes(heap, heap.word(cursors), items, count * width);
          heap.setWord(cursors, heap.word(cursors) + count * width);
        }
      }
    }
  });
  return placed.map(({ page }) => page);
}

/** The columns of a page whose bytes have been put at `address`. It points the views there. */
export function openPage(heap: Heap, layouts: readonly Layout[], page: Page, address: Address): ColumnChunk[] {
  const { chunks } = arraysOf(layouts, address, page.rows);
  for (const i of textColumns(layouts)) moveViews(heap, chunks[i]!.data, page.rows, address - page.address);
  return chunks;
}

function textColumns(layouts: readonly Layout[]): number[] {
  return [...layouts.keys()].filter((i) => layouts[i]!.kind === "text");
}

function arraysOf(layouts: readonly Layout[], start: Address, rows: number): { chunks: ColumnChunk[]; end: Address } {
  let end = start;
  const take = (bytes: number): Address => {
    const array = end;
    end += Math.ceil(bytes / 16) * 16;
    return array;
  };
  const chunks = layouts.map((layout) => ({
    data: take(rows * widthOf(layout)),
    validity: hasValidity(layout) ? take(rows) : 0,
  }));
  return { chunks, end };
}

/** The address of the word that `words` has for the partition of a row. */
function wordOf(words: Value, ids: Value, row: Value): Value {
  return words.at(ids.add(row).load("u8"), 4);
}

/** Moves a word on by `amount`, and gives what it was. */
function advance(word: Value, amount: Value | number): Value {
  const before = word.load("ptr");
  word.store(before.add(amount));
  return before;
}

function countRows(heap: Heap, ...args: [Address, number, Address]): void {
  kernel(heap, "count_page_rows", ["ptr", "i32", "ptr"], (b, ids, count, totals) =>
    b.for(0, count, (row) => void advance(wordOf(totals, ids, row), 1)),
  )(...args);
}

function countStrings(heap: Heap, ...args: [Address, number, Address, Address]): void {
  kernel(heap, "count_page_strings", ["ptr", "i32", "ptr", "ptr"], (b, ids, count, totals, views) =>
    b.for(0, count, (row) => {
      const length = views.at(row, VIEW_BYTES).load("i32");
      advance(wordOf(totals, ids, row), b.select(length.gt(INLINE_BYTES), length, 0));
    }),
  )(...args);
}

function scatter(heap: Heap, width: number, ...args: [Address, number, Address, Address]): void {
  kernel(heap, `scatter_${width}`, ["ptr", "i32", "ptr", "ptr"], (b, ids, count, cursors, items) =>
    b.for(0, count, (row) => {
      const item = items.at(row, width);
      const value = width === 16 ? item.load("u8", 0, 16) : item.load(`u${8 * width}` as "u8");
      advance(wordOf(cursors, ids, row), width).store(value);
    }),
  )(...args);
}

function scatterStrings(heap: Heap, ...args: [Address, number, Address, Address, Address]): void {
  kernel(heap, "scatter_strings", ["ptr", "i32", "ptr", "ptr", "ptr"], (b, ids, count, cursors, views, strings) =>
    b.for(0, count, (row) => {
      const text = Text.load(views.at(row, VIEW_BYTES), 0, false);
      const view = advance(wordOf(cursors, ids, row), VIEW_BYTES);
      text.store(view);
      b.if(text.length.gt(INLINE_BYTES), () => {
        const copy = advance(wordOf(strings, ids, row), text.length);
        copyOverrunning(copy, text.data, text.length);
        view.store(copy, VIEW_ADDRESS);
      });
    }),
  )(...args);
}

function moveViews(heap: Heap, ...args: [Address, number, number]): void {
  kernel(heap, "move_views", ["ptr", "i32", "i32"], (b, views, count, distance) =>
    b.for(0, count, (row) => {
      const view = views.at(row, VIEW_BYTES);
      const shift = b.select(view.load("i32").gt(INLINE_BYTES), distance, 0);
      view.store(view.load("i32", VIEW_ADDRESS).add(shift), VIEW_ADDRESS);
    }),
  )(...args);
}

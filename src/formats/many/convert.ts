import { bytesOf, type IntegerElement, integerElement, MAX_LANES } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";
import { allocateColumn, convertSlice, type Slice, sliceArguments } from "../../storage/column-kernels.ts";
import { decodedLayout, hasValidity, type Layout, VIEW_BYTES, widthOf } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { allocateZeroed, copyBytes, fillBytes, kernel } from "../../storage/memory/runtime.ts";
import type { ColumnChunk } from "../../storage/scan/morsel.ts";
import { writeValue } from "../../storage/values.ts";
import type { SqlValue } from "../../types/value.ts";

/** Where converted columns go. */
export interface Place {
  readonly heap: Heap;
  readonly arena: Arena;
}

function filled({ heap, arena }: Place, byte: number, bytes: number): Address {
  const block = heap.allocate(arena, bytes);
  fillBytes(heap, block, byte, bytes);
  return block;
}

/** A column with one value in all its rows. */
export function repeated(place: Place, layout: Layout, value: SqlValue, rows: number): ColumnChunk {
  const { heap, arena } = place;
  const width = widthOf(layout);
  const write = (at: Address, as: Layout): void =>
    writeValue(heap, { ...as, nullable: false }, { data: at, validity: 0 }, 0, value, (bytes) =>
      heap.allocate(arena, bytes),
    );
  const data = heap.allocate(arena, (rows + 1) * width);
  let dictionary = {};
  if (layout.kind === "dictionary") {
    const entries = allocateZeroed(heap, arena, 2 * VIEW_BYTES);
    write(entries + VIEW_BYTES, decodedLayout(layout));
    heap.setWord(data, Number(value !== null));
    dictionary = { entries, entryCount: 2 };
  } else write(data, layout);
  for (let done = 1; done < rows; done *= 2)
    copyBytes(heap, data + done * width, data, Math.min(done, rows - done) * width);
  return { data, validity: hasValidity(layout) ? filled(place, Number(value !== null), rows) : 0, ...dictionary };
}

/** The slice from its first row on, in a layout that holds its values. What need not change is not copied. */
export function inLayout(place: Place, slice: Slice, target: Layout): ColumnChunk {
  const { heap, arena } = place;
  const { layout, chunk } = slice;
  const [data, validity, entries, rows] = sliceArguments(slice);
  const resizes = widthOf(layout) !== widthOf(target);
  if (layout.kind !== target.kind || (resizes && Math.max(widthOf(layout), widthOf(target)) > 8)) {
    const converted = allocateColumn(heap, arena, target, rows);
    convertSlice(heap, slice, target, converted, 0);
    return converted;
  }
  const shift = layout.kind === "exact" && target.kind === "exact" ? layout.base - target.base : 0n;
  return {
    data:
      resizes || shift
        ? shifted(place, data, rows, (layout as { stored: IntegerElement }).stored, widthOf(target), shift)
        : data,
    validity: hasValidity(layout) ? validity : hasValidity(target) ? filled(place, 1, rows) : 0,
    entries,
    entryCount: (layout.kind === "dictionary" ? layout.shared?.size : undefined) ?? chunk.entryCount ?? 0,
  };
}

/** Each file has a base of its own, so that is an argument here, and a thousand files share one kernel. */
function shifted(
  { heap, arena }: Place,
  data: Address,
  rows: number,
  from: IntegerElement,
  width: number,
  by: bigint,
): Address {
  const to = integerElement(width, false);
  const out = heap.allocate(arena, (rows + MAX_LANES) * width);
  kernel(heap, `shift_${from}_${to}`, ["ptr", "i32", "ptr", "u64"], (b, source, count, target, shift) => {
    const move = (row: Value): void =>
      target.at(row, width).store(source.at(row, bytesOf(from)).load(from, 0, MAX_LANES).to(to).add(shift.to(to)));
    b.for(0, count, move, MAX_LANES);
  })(data, rows, out, by);
  return out;
}

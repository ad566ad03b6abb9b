import {
  allocateColumn,
  convertSlice,
  generalisedLayout,
  loadRow,
  type Slice,
  SLICE_PARAMS,
  sliceArguments,
} from "../../storage/column-kernels.ts";
import { layoutKey, widthOf } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { decode } from "../../storage/staged/datum.ts";
import { copyOverrunning, type Text } from "../../storage/staged/text.ts";
import { partitionPoint, sumOf } from "../../types/collections.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { isNested } from "../../types/nested-type.ts";
import type { SqlType } from "../../types/sql-type.ts";
import { type ArrowColumn, arrowLayout } from "./buffers.ts";
import { takeApart } from "./export-nested.ts";

const MAX_STRING_BYTES = 2 ** 31 - 1;
/** Strings are gathered and copied out about so many bytes at a time, so that the engine never holds them twice. */
const GATHERED_BYTES = 2 ** 17;

/** A column's rows in Arrow's layout, copied out of the engine's memory. Temporary blocks are left in `arena`. */
export function exportColumn(heap: Heap, arena: Arena, type: SqlType, slices: readonly Slice[]): ArrowColumn {
  const rows = sumOf(slices, ({ from, to }) => to - from);
  const layout = arrowLayout(type, slices[0]?.layout.nullable ?? false);
  const chunk = allocateColumn(heap, arena, layout, rows);
  let at = 0;
  for (const slice of slices) {
    convertSlice(heap, slice, layout, chunk, at);
    at += slice.to - slice.from;
  }
  const validity = layout.nullable ? packBits(heap, arena, chunk.validity, rows) : undefined;
  if (isNested(type)) {
    const { offsets, children } = takeApart(heap, arena, type, { layout, chunk, from: 0, to: rows });
    const columns = children.map((child) => exportColumn(heap, arena, child.type, [child.slice]));
    return {
      validity,
      ...(offsets && { offsets }),
      data: new Uint8Array(),
      children: { length: children[0]?.slice.to ?? 0, columns },
    };
  }
  if (layout.kind === "text") return { validity, ...exportStrings(heap, arena, { layout, chunk, from: 0, to: rows }) };
  if (layout.kind === "boolean") return { validity, data: packBits(heap, arena, chunk.data, rows) };
  return { validity, data: heap.read(chunk.data, rows * widthOf(layout)) };
}

/** Packs bytes that are 0 or 1 into bits. */
export function packBits(heap: Heap, arena: Arena, bytes: Address, count: number): Uint8Array<ArrayBuffer> {
  const pack = kernel(heap, "pack_bits", ["ptr", "i32", "ptr"], (b, from, length, to) =>
    b.for(0, length, (i) => to.add(i.shr(3)).store(from.add(i).load("bool", 0, 16).bitmask().to("u16")), 16),
  );
  const packed = heap.allocate(arena, Math.ceil(count / 8));
  pack(bytes, count, packed);
  const bits = heap.read(packed, Math.ceil(count / 8));
  if (count % 8) bits[bits.length - 1]! &= (1 << (count % 8)) - 1;
  return bits;
}

function exportStrings(heap: Heap, arena: Arena, views: Slice): Pick<ArrowColumn, "data" | "offsets"> {
  const layout = generalisedLayout(views.layout);
  const measure = kernel(
    heap,
    `string_offsets_${layoutKey(layout)}`,
    [...SLICE_PARAMS, "ptr"],
    (b, data, validity, entries, count, out) => {
      const total = b.variable(b.constant("i64", 0));
      out.store(b.i32(0));
      b.for(0, count, (row) => {
        const { value, valid } = decode(loadRow(layout, [data, validity, entries], row));
        total.set(total.get().add(b.select(valid, (value as Text).length, 0).to("i64")));
        out.at(row, 4).store(total.get().to("i32"), 4);
      });
      return [total.get().to("f64")];
    },
  );
  const gather = kernel(
    heap,
    `string_bytes_${layoutKey(layout)}`,
    [...SLICE_PARAMS, "ptr", "ptr"],
    (b, data, validity, entries, count, starts, out) =>
      b.for(0, count, (row) => {
        const text = decode(loadRow(layout, [data, validity, entries], row)).value as Text;
        const start = starts.gather("i32", row);
        copyOverrunning(
          out.add(start.sub(starts.loadInvariant("i32"))),
          text.data,
          starts.gather("i32", row.add(1)).sub(start),
        );
      }),
  );

  const offsetBytes = 4 * (views.to + 1);
  const offsets = heap.allocate(arena, offsetBytes);
  const length = measure(...sliceArguments(views), offsets);
  if (length > MAX_STRING_BYTES)
    throw new QueryError({ code: "limit-exceeded", message: "The strings of one Arrow batch take more than 2 GiB." });
  const column = { offsets: heap.read(offsets, offsetBytes), data: new Uint8Array(length) };
  const starts = new Int32Array(column.offsets.buffer);
  for (let from = 0, to; from < views.to; from = to) {
    const start = starts[from]!;
    to = partitionPoint(views.to, (row) => starts[row]! >= start + GATHERED_BYTES);
    // A copy out of shared memory goes a byte at a time unless both sides are aligned alike.
    const [skew, bytes] = [start % 8, starts[to]! - start];
    const block = heap.allocate(arena, skew + bytes);
    gather(...sliceArguments({ ...views, from, to }), offsets + 4 * from, block + skew);
    column.data.set(heap.bytes.subarray(block + skew, block + skew + bytes), start);
    heap.free(block);
  }
  return column;
}

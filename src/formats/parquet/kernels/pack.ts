import type { Value } from "../../../jit/value.ts";
import { loadRow } from "../../../storage/column-kernels.ts";
import { VIEW_BYTES } from "../../../storage/layout.ts";
import { bumpAllocate } from "../../../storage/memory/bump.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { type ChildSlot, COUNT_BYTES, shapeOf } from "../../../storage/nested-layout.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { decode } from "../../../storage/staged/datum.ts";
import { allocateValue, type Allocator, buildStruct, packViews } from "../../../storage/staged/nested.ts";
import { copyOverrunning, Text } from "../../../storage/staged/text.ts";
import type { StructType } from "../../../types/nested-type.ts";

/** Values to be made, whose validity is known. Their bytes come from the bump allocator. */
export interface Target extends ColumnChunk {
  readonly count: number;
  readonly bump: Address;
}

const PARAMS = ["ptr", "ptr", "i32", "ptr"] as const;

function makeEach([views, validity, count, bump]: readonly Value[], make: (k: Allocator, row: Value) => Text): void {
  const { b } = views!;
  const k: Allocator = { b, allocate: (bytes) => bumpAllocate(bump!, bytes) };
  b.for(0, count!, (row) => {
    const view = views!.at(row, VIEW_BYTES);
    b.if(
      validity!.add(row).load("bool"),
      () => make(k, row).store(view),
      () => Text.empty(b).store(view),
    );
  });
}

/** `fields` holds the addresses of each field's values and validity, in the layout of its slot. */
export function packStructs(heap: Heap, type: StructType, fields: Address, target: Target): void {
  const { slots } = shapeOf(type);
  const kinds = slots.map(({ layout }) => ("stored" in layout ? layout.stored : layout.kind));
  const name = `pack_structs_${slots.map((slot, i) => (slot.type.id === "NULL" ? "null" : kinds[i])).join("_")}`;
  kernel(heap, name, [...PARAMS, "ptr"], (_, views, validity, count, bump, table) => {
    makeEach([views, validity, count, bump], (k, row) => {
      const arrays = (field: number): Value[] => [table.load("ptr", 8 * field), table.load("ptr", 8 * field + 4)];
      return buildStruct(
        k,
        type,
        slots.map(({ layout }, field) => decode(loadRow(layout, arrays(field), row))),
      );
    });
  })(target.data, target.validity, target.count, target.bump, fields);
}

/** Each list has the elements from its start to the next one's. A NULL element is all zeros already. */
export function packLists(heap: Heap, slot: ChildSlot, elements: ColumnChunk, starts: Address, target: Target): void {
  const { width } = slot;
  const holdsViews = slot.layout.kind === "text";
  const params = [...PARAMS, "ptr", "ptr", "ptr"] as const;
  kernel(heap, `pack_lists_${holdsViews ? "text" : width}`, params, (b, ...args) => {
    const [values, flags, offsets] = args.slice(PARAMS.length) as [Value, Value, Value];
    makeEach(args, (k, row) => {
      const first = offsets.gather("i32", row);
      const length = offsets.at(row, 4).load("i32", 4).sub(first);
      const source = values.at(first, holdsViews ? VIEW_BYTES : width);
      const size = b.variable(
        length
          .to("i64")
          .mul(width + 1)
          .add(COUNT_BYTES),
      );
      if (holdsViews) b.for(0, length, (i) => size.set(size.get().add(source.at(i, VIEW_BYTES).load("u32").to("i64"))));
      const list = allocateValue(k, size.get());
      list.store(length);
      if (holdsViews) packViews(b, list, source, flags.add(first), length);
      else {
        copyOverrunning(list.add(COUNT_BYTES), source, length.mul(width));
        copyOverrunning(list.add(COUNT_BYTES).at(length, width), flags.add(first), length);
      }
      return Text.of(list, b.select(length.eq(0), 0, size.get()));
    });
  })(target.data, target.validity, target.count, target.bump, elements.data, elements.validity, starts);
}

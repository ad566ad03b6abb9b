// A nested value is one run of bytes behind a string's view, with no address in it. Each child has a slot and a byte of
// validity. A fixed-size child lies in its slot; the slot of any other is a `u32` that says where its bytes end.
//
//   LIST, ARRAY, MAP   count: u32 | slots | validity | bytes        An empty one has no bytes at all.
//   STRUCT             slots | validity | bytes
//
// Ends count from the start of `bytes`. A NULL child has a zero value or no bytes, so a value has only one encoding.

import { memoised } from "../types/collections.ts";
import type { StructType } from "../types/nested-type.ts";
import type { SqlType } from "../types/sql-type.ts";
import { type Layout, layoutOfType, widthOf } from "./layout.ts";

export const COUNT_BYTES = 4;
export const END_BYTES = 4;
export const MAX_NESTED_BYTES = 2 ** 31 - 1;

export interface ChildSlot {
  readonly type: SqlType;
  readonly layout: Layout;
  readonly width: number;
}

export interface FieldSlot extends ChildSlot {
  readonly offset: number;
  /** The offset of the last slot before this one that holds an end. */
  readonly previousEnd: number | undefined;
}

export interface StructShape {
  readonly slots: readonly FieldSlot[];
  readonly validityOffset: number;
  readonly bytesOffset: number;
}

export const slotOf = memoised((type: SqlType): ChildSlot => {
  const layout = layoutOfType(type, true);
  return { type, layout, width: layout.kind === "text" ? END_BYTES : widthOf(layout) };
});

export const shapeOf = memoised((type: StructType): StructShape => {
  let offset = 0;
  let previousEnd: number | undefined;
  const slots = type.fields.map((field) => {
    const slot = { ...slotOf(field.type), offset, previousEnd };
    if (slot.layout.kind === "text") previousEnd = offset;
    offset += slot.width;
    return slot;
  });
  return { slots, validityOffset: offset, bytesOffset: offset + slots.length };
});

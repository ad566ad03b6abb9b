import type { Value } from "../../jit/value.ts";
import { allocateColumn, loadRow, type Slice, SLICE_PARAMS, sliceArguments } from "../../storage/column-kernels.ts";
import { type Layout, layoutKey, layoutOfType, widthOf } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { type Datum, storeDatum } from "../../storage/staged/datum.ts";
import { fieldOf, List } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import type { NestedType, SequenceType } from "../../types/nested-type.ts";
import type { SqlType } from "../../types/sql-type.ts";

const MAX_ELEMENTS = 2 ** 31 - 1;

/** A column of nested values taken apart as Arrow has it. The children still point into the parent's bytes. */
export interface Children {
  readonly offsets?: Uint8Array<ArrayBuffer>;
  readonly children: readonly { readonly type: SqlType; readonly slice: Slice }[];
}

function parentAt(layout: Layout, column: readonly Value[], row: Value): Text {
  const { value, valid } = loadRow(layout, column, row);
  return Text.select(valid, value as Text, Text.empty(row.b));
}

/** A column of `count` children, which `each` gives in order for one parent after another. */
function gather(
  heap: Heap,
  arena: Arena,
  [name, type, count]: readonly [string, SqlType, number],
  parents: Slice,
  each: (parent: Text, give: (child: Datum) => void) => void,
): Children["children"][number] {
  const layout = layoutOfType(type, true);
  const chunk = allocateColumn(heap, arena, layout, count);
  const fill = kernel(
    heap,
    `${name}_of_${layoutKey(parents.layout)}`,
    [...SLICE_PARAMS, "ptr", "ptr"],
    (b, data, validity, entries, rows, outData, outValidity) => {
      const next = b.variable(b.i32(0));
      b.for(0, rows, (row) =>
        each(parentAt(parents.layout, [data, validity, entries], row), (child) => {
          storeDatum(
            layout,
            { data: outData.at(next.get(), widthOf(layout)), validity: outValidity.add(next.get()) },
            child,
          );
          next.set(next.get().add(1));
        }),
      );
    },
  );
  fill(...sliceArguments(parents), chunk.data, chunk.validity);
  return { type, slice: { layout, chunk, from: 0, to: count } };
}

export function takeApart(heap: Heap, arena: Arena, type: NestedType, parents: Slice): Children {
  if (type.id !== "STRUCT") return takeElements(heap, arena, type, parents);
  const children = type.fields.map((field, i) =>
    gather(heap, arena, [`field_${i}`, field.type, parents.to], parents, (parent, give) => give(fieldOf(parent, i))),
  );
  return { children };
}

function takeElements(heap: Heap, arena: Arena, type: SequenceType, parents: Slice): Children {
  // In Arrow, a NULL array has its elements too.
  const lengthOf = ({ length }: List): Value => (type.id === "ARRAY" ? length.b.i32(type.size) : length);
  const measure = kernel(
    heap,
    `list_offsets_${layoutKey(parents.layout)}`,
    [...SLICE_PARAMS, "ptr"],
    (b, data, validity, entries, rows, out) => {
      const total = b.variable(b.constant("i64", 0));
      out.store(b.i32(0));
      b.for(0, rows, (row) => {
        total.set(
          total.get().add(lengthOf(new List(parentAt(parents.layout, [data, validity, entries], row))).to("i64")),
        );
        out.at(row, 4).store(total.get().to("i32"), 4);
      });
      return [total.get().to("f64")];
    },
  );
  const offsetBytes = 4 * (parents.to + 1);
  const offsets = heap.allocate(arena, offsetBytes);
  const count = measure(...sliceArguments(parents), offsets);
  if (count > MAX_ELEMENTS)
    throw new QueryError({ code: "limit-exceeded", message: "The lists of one Arrow batch have too many elements." });
  const elements = gather(heap, arena, ["elements", type.element, count], parents, (parent, give) => {
    const list = new List(parent);
    list.length.b.for(0, lengthOf(list), (i) => give(list.at(i, i.lt(list.length))));
  });
  return { offsets: heap.read(offsets, offsetBytes), children: [elements] };
}

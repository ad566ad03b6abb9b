import { link, type Program } from "../../expr/callbacks.ts";
import { Emitter } from "../../expr/emitter.ts";
import { type Expr, newColumn } from "../../expr/expr.ts";
import { Frame, type Slot } from "../../expr/frame.ts";
import { Stage } from "../../expr/stage.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import { Builder } from "../../jit/builder.ts";
import { finishShared, moduleOf } from "../../jit/memo.ts";
import type { Value } from "../../jit/value.ts";
import { allocateColumn, loadRow, type Slice } from "../../storage/column-kernels.ts";
import { storeDatum } from "../../storage/staged/datum.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { type Layout, layoutKey, layoutOfType, unbasedLayout, widthOf } from "../../storage/layout.ts";
import { rangeOfType, rangeUnion, type SqlType, typeName } from "../../types/sql-type.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { inLayout, type Place } from "./convert.ts";

interface Cast {
  readonly frame: Frame;
  readonly program: Program;
  /** Holds the addresses of the input's values and validity, and then of the output's. */
  readonly arrays: Slot;
}

const casts = new WeakMap<Heap, Map<string, Cast>>();

/** Stands in for a cast. `key` tells it from others between the same types. */
interface Conversion {
  readonly key: string;
  of(value: Expr): Expr;
}

/** Casts a slice as SQL does. It is first put in the layout of its type, so that files of one type share the code. */
export function castSlice(
  place: Place,
  slice: Slice,
  from: SqlType,
  to: SqlType,
  timeZone: string,
  own?: Conversion,
): Slice {
  const { heap, arena } = place;
  const rows = slice.to - slice.from;
  const [source, layout] = [plainLayout(slice.layout, from), layoutOfType(to, true)];
  if (!casts.has(heap)) casts.set(heap, new Map());
  const key = [typeName(from), typeName(to), layoutKey(source), timeZone, own?.key].join("\n");
  const { frame, program, arrays } = getOrCreateLru(casts.get(heap)!, key, () =>
    compile(heap, source, from, to, timeZone, own),
  );
  const [input, chunk] = [inLayout(place, slice, source), allocateColumn(heap, arena, layout, rows)];
  const address = frame.instantiate(heap, arena, arena, 0);
  heap.words.set([input.data, input.validity, chunk.data, chunk.validity], (address + arrays) >>> 2);
  program(frame, address, rows);
  return { layout, chunk, from: 0, to: rows };
}

/** A file's decimals may have more digits than their type. */
function plainLayout(layout: Layout, type: SqlType): Layout {
  return layout.kind === "exact"
    ? unbasedLayout(rangeUnion(layout.range, rangeOfType(type)), true)
    : layoutOfType(type, true);
}

function compile(heap: Heap, source: Layout, from: SqlType, to: SqlType, timeZone: string, own?: Conversion): Cast {
  const b = new Builder();
  const stage = new Stage(b, new Frame(timeZone), b.param("ptr"));
  const arrays = stage.frame.reserve(16);
  const [data, validity, outData, outValidity] = [0, 4, 8, 12].map((at) => stage.pointer(arrays + at));
  const value = newColumn("value", from);
  const cast: Expr = own?.of(value) ?? { kind: "call", fn: castFunction(from, to), args: [value], type: to };
  const layout = layoutOfType(to, true);
  b.for(0, b.param("i32"), (row: Value) => {
    const datum = new Emitter(stage, b.bool(true), () => loadRow(source, [data!, validity!], row)).datum(cast);
    storeDatum(layout, { data: outData!.at(row, widthOf(layout)), validity: outValidity!.add(row) }, datum);
  });
  return { frame: stage.frame, arrays, program: link(heap, moduleOf(finishShared(b, "run"), heap.shared).module) };
}

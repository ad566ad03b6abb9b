import { CallKernel } from "../../expr/call-kernel.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { type Layout, VIEW_BYTES } from "../../storage/layout.ts";
import { bumpReset } from "../../storage/memory/bump.ts";
import { type Datum, decode, layoutOf, loadDatum, storeDatum } from "../../storage/staged/datum.ts";
import type { Span } from "../../types/diagnostic.ts";
import { lasting } from "../pipeline/columns.ts";
import type { Row } from "../pipeline/row.ts";
import type { Stretch } from "../pipeline/slices.ts";

/** `results` counts those whose strings are still held. */
const Memory = { value: 0, validity: VIEW_BYTES, results: VIEW_BYTES + 4, ends: VIEW_BYTES + 8 } as const;

/** Computes a costly result only if the row's frame is not that of the worker's row before, as among peers it is. */
export function unlessRepeated(
  { stage, index }: Row,
  stretches: readonly Stretch[],
  span: Span | undefined,
  compute: (k: Kernel) => Datum,
): Datum {
  const { b, base, frame } = stage;
  const ends = stretches.flatMap(({ start, end }) => [start, end]);
  const memory = base.add(frame.reserve(Memory.ends + 4 * ends.length));
  const strings = base.add(frame.bump());
  const place = { data: memory, dataOffset: Memory.value, validity: memory, validityOffset: Memory.validity };
  // A vector points at the strings of all its results. One alone is kept for the next, which may well have its frame.
  b.if(index.eq(0).and(memory.load("i32", Memory.results).gt(1)), () => {
    bumpReset(strings);
    memory.store(b.i32(0), Memory.results);
  });

  const results = memory.load("i32", Memory.results);
  const isNew = ends.reduce((any, end, i) => any.or(end.ne(memory.load("i32", Memory.ends + 4 * i))), results.eq(0));
  let layout!: Layout;
  b.if(isNew, () => {
    const k = new CallKernel(stage, b.bool(true), span);
    const { value, valid } = compute(k);
    const result = { value, valid: valid.and(k.valid) };
    layout = layoutOf(result);
    storeDatum(layout, place, lasting(layout, result, strings, {}));
    ends.forEach((end, i) => memory.store(end, Memory.ends + 4 * i));
    memory.store(results.add(1), Memory.results);
  });
  return decode(loadDatum(layout, place));
}

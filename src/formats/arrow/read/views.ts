// A view is a string's length and then its bytes, or past twelve of them, a prefix, a buffer's number and an offset there.

import type { Builder } from "../../../jit/builder.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { copyOverrunning } from "../../../storage/staged/text.ts";
import { check } from "../../binary/errors.ts";

export const View = { length: 0, inline: 4, buffer: 8, offset: 12, bytes: 16 } as const;
const MAX_INLINE_BYTES = 12;
const MAX_TOTAL_BYTES = 2 ** 31 - 1;

/** For each buffer, the run of it that the views use, and then the address of a copy of that run. */
export const Span = { from: 0, to: 4, copy: 8, bytes: 12 } as const;

export interface Views {
  readonly views: Address;
  readonly validity: Address;
  readonly count: number;
  /** Zeros at first. */
  readonly spans: Address;
  /** Room for `count + 1` offsets. */
  readonly starts: Address;
}

const PARAMS = ["ptr", "ptr", "i32", "ptr", "ptr"] as const;

/** A NULL's view may hold anything, so it has no length. */
function forEachView(
  b: Builder,
  [views, validity, count]: readonly Value[],
  visit: (row: Value, view: Value, length: Value) => void,
): void {
  b.for(0, count!, (row) => {
    const view = views!.at(row, View.bytes);
    visit(row, view, b.select(validity!.add(row).load("bool"), view.load("i32", View.length), 0));
  });
}

/** Fills in the spans that are used, and where each string would start if they lay one after another. */
export function measureViews(heap: Heap, { views, validity, count, spans, starts }: Views, buffers: number): void {
  const run = kernel(heap, "measure_views", [...PARAMS, "u32"], (b, ...args) => {
    const [, , , used, offsets, bufferCount] = args;
    const failIf = (condition: Value): void => b.if(condition, () => b.return(b.bool(false)));
    offsets.store(b.i32(0));
    forEachView(b, args, (row, view, length) => {
      const start = offsets.at(row, 4).load("i32");
      failIf(length.lt(0).or(length.gt(b.i32(MAX_TOTAL_BYTES).sub(start))));
      offsets.at(row, 4).store(start.add(length), 4);
      b.if(length.gt(MAX_INLINE_BYTES), () => {
        const [buffer, from] = [view.load("u32", View.buffer), view.load("i32", View.offset)];
        failIf(
          buffer
            .ge(bufferCount)
            .or(from.lt(0))
            .or(length.gt(b.i32(MAX_TOTAL_BYTES).sub(from))),
        );
        const span = used.at(buffer.to("i32"), Span.bytes);
        const to = span.load("i32", Span.to);
        span.store(b.select(to.eq(0), from, from.min(span.load("i32", Span.from))), Span.from);
        span.store(to.max(from.add(length)), Span.to);
      });
    });
    return [b.bool(true)];
  });
  check(run(views, validity, count, spans, starts, buffers), "a string lies outside its buffers");
}

/** Copies the strings to where `measureViews` put them. */
export function gatherViews(heap: Heap, { views, validity, count, spans, starts }: Views, out: Address): void {
  kernel(heap, "gather_views", [...PARAMS, "ptr"], (b, ...args) => {
    const [, , , used, offsets, bytes] = args;
    forEachView(b, args, (row, view, length) => {
      const from = b.variable(view.add(View.inline));
      b.if(length.gt(MAX_INLINE_BYTES), () => {
        const span = used.at(view.load("i32", View.buffer), Span.bytes);
        from.set(span.load("ptr", Span.copy).add(view.load("i32", View.offset).sub(span.load("i32", Span.from))));
      });
      copyOverrunning(bytes.add(offsets.at(row, 4).load("i32")), from.get(), length);
    });
  })(views, validity, count, spans, starts, out);
}

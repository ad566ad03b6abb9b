// What Snappy and LZ4 share. Each copy may write a stride past its end, which a block's slack allows.

import { BYTE_INDEXES, REGISTER_BYTES } from "../../../jit/element.ts";
import type { Variable } from "../../../jit/builder.ts";
import { defineRoutine } from "../../../jit/routine.ts";
import type { Value } from "../../../jit/value.ts";

/** V8 optimises a function only between calls, so a large page takes many. */
const BYTES_PER_CALL = 16 * 1024;
/** As long as Snappy's longest match, so that no branch depends on a long one's length. */
const STRIDE_BYTES = 64;

/** Where a block is read and written. */
export interface Block {
  readonly source: Variable;
  readonly inputEnd: Value;
  readonly target: Variable;
  readonly start: Value;
  readonly end: Value;
  /** Once this much is written, the loop should end, to be called again. */
  readonly pause: Value;
  readonly failIf: (condition: Value) => void;
}

/**
 * From a loop over a block's elements, makes code that writes them at `out`, which lies between `start` and `end`. That
 * gives where they end, or zero if they are malformed.
 */
export function blockDecoder(
  name: string,
  loop: (block: Block) => void,
): (from: Value, inputEnd: Value, start: Value, end: Value, out?: Value) => Value {
  const params = ["ptr", "ptr", "ptr", "ptr", "ptr"] as const;
  const decodeSome = defineRoutine(name, params, ["ptr", "ptr"], (b, from, inputEnd, to, start, end) => {
    const failIf = (condition: Value): void => b.if(condition, () => b.return(to.like(0), to.like(0)));
    const [source, target] = [b.variable(from), b.variable(to)];
    loop({ source, inputEnd, target, start, end, pause: to.add(end.sub(to).to("u32").min(BYTES_PER_CALL)), failIf });
    return [source.get(), target.get()];
  });
  return (from, inputEnd, start, end, out = start) => {
    const { b } = from;
    const [source, target] = [b.variable(from), b.variable(out)];
    b.loop(({ exit }) => {
      exit(source.get().ge(inputEnd));
      const [read, written] = decodeSome(b, source.get(), inputEnd, target.get(), start, end);
      const isStuck = written.eq(0).or(written.gt(end)).or(read.eq(source.get()));
      source.set(read);
      target.set(written);
      exit(isStuck);
    });
    return b.select(source.get().eq(inputEnd).and(target.get().gt(end).not()), target.get(), 0);
  };
}

/** Repeats what was written `distance` bytes earlier. */
export function copyMatch(to: Value, distance: Value, length: Value): void {
  const earlier = to.add(distance.neg());
  to.b.if(
    distance.ge(length).or(distance.ge(REGISTER_BYTES)),
    () => copyLiteral(to, earlier, length),
    () => repeatPattern(to, earlier, distance, length),
  );
}

/** Most elements fit one register. */
export function copyLiteral(to: Value, from: Value, length: Value): void {
  to.store(from.load("u8", 0, REGISTER_BYTES));
  to.b.if(length.gt(REGISTER_BYTES), () =>
    inStrides(length.like(REGISTER_BYTES), length, (done, offset) =>
      to.add(done).store(from.add(done).load("u8", offset, REGISTER_BYTES), offset),
    ),
  );
}

/** A match that overlaps itself repeats the last `period` bytes, of which there are fewer than sixteen. */
function repeatPattern(to: Value, from: Value, period: Value, length: Value): void {
  const { b } = to;
  const fill = (next: () => Value): void =>
    inStrides(length.like(0), length, (done, offset) => to.add(done).store(next(), offset));
  const indexes = b.bytes(BYTE_INDEXES);
  b.if(
    period.and(period.sub(1)).eq(0),
    () => {
      // A run of equal numbers, which fill each register alike.
      const pattern = from
        .load("u64")
        .broadcast(2)
        .reinterpret("u8")
        .swizzle(indexes.and(period.sub(1).to("u8")));
      fill(() => pattern);
    },
    () => {
      // A subtraction that goes below zero wraps, and loses to the minimum.
      const modulo = (x: Value): Value =>
        [3, 2, 1, 0].reduce((rest, shift) => rest.min(rest.sub(period.shl(shift).to("u8"))), x);
      const [pattern, onward] = [
        b.variable(from.load("u8", 0, REGISTER_BYTES).swizzle(modulo(indexes))),
        modulo(indexes.add(REGISTER_BYTES)),
      ];
      fill(() => {
        const current = pattern.get();
        pattern.set(current.swizzle(onward));
        return current;
      });
    },
  );
}

/** Stages `write` for each register from `first` to `length`, and at least one stride of them. */
function inStrides(first: Value, length: Value, write: (done: Value, offset: number) => void): void {
  const done = first.b.variable(first);
  first.b.loop(({ exit }) => {
    for (let offset = 0; offset < STRIDE_BYTES; offset += REGISTER_BYTES) write(done.get(), offset);
    done.set(done.get().add(STRIDE_BYTES));
    exit(done.get().ge(length));
  });
}

import { Writer } from "../../../functions/text/writer.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";

const GROUP = 8;
const MIN_REPEATS = 16;
/** The header of 63 packed groups, which is the most that fits one byte. */
const FULL_HEADER = 127;

export function bitWidthOf(greatest: number): number {
  return Math.max(1, 32 - Math.clz32(greatest));
}

/** Enough room for `writeRuns`. */
export function runsBytes(count: number, bitWidth: number): number {
  return Math.ceil(count / GROUP) * (bitWidth + 1);
}

export function putVarint(out: Writer, value: Value): void {
  const rest = value.b.variable(value.to("u32"));
  value.b.while(
    () => rest.get().ge(0x80),
    () => {
      out.put(rest.get().or(0x80));
      rest.set(rest.get().shr(7));
    },
  );
  out.put(rest.get());
}

/** Writes numbers of up to 16 bits as repeated and bit-packed runs, and returns where those end. */
export function writeRuns(
  heap: Heap,
  element: "u8" | "u32",
  from: Address,
  count: number,
  bitWidth: number,
  to: Address,
): Address {
  const write = kernel(heap, `write_runs_${element}`, ["ptr", "i32", "i32", "ptr"], (b, data, length, width, start) => {
    const out = new Writer(start);
    // The header is that of the packed run that can take another group, or zero.
    const [next, header] = [b.variable(b.i32(0)), b.variable(start.like(0))];
    const at = (index: Value): Value => data.gather(element, index).to("u32");

    const writeRepeats = (end: Value): void => {
      putVarint(out, end.sub(next.get()).shl(1));
      out.end.get().store(at(next.get()));
      out.skip(width.add(7).shr(3));
      header.set(0);
      next.set(end);
    };
    const writeGroup = (): void => {
      b.if(header.get().eq(0), () => {
        header.set(out.end.get());
        out.put(b.i32(1));
      });
      const [low, high] = [0, 4].map((first) =>
        [0, 1, 2, 3]
          .map((i) => {
            const index = next.get().add(first + i);
            return b.select(index.lt(length), at(index), 0).to("u64").shl(width.mul(i));
          })
          .reduce((all, each) => all.or(each)),
      );
      // Four numbers end amid a byte if the width is odd.
      const [wholeBytes, oddBits] = [width.shr(1), width.and(1).shl(2)];
      const shared = b.select(oddBits.eq(0), 0, low!.shr(wholeBytes.shl(3).and(63)));
      out.end.get().store(low!);
      out.end.get().add(wholeBytes).store(high!.shl(oddBits).or(shared));
      out.skip(width);
      const grown = header.get().load("u8").add(2);
      header.get().store(grown);
      header.set(b.select(grown.eq(FULL_HEADER), 0, header.get()));
      next.set(next.get().add(GROUP));
    };

    b.while(
      () => next.get().lt(length),
      () => {
        const [first, end] = [at(next.get()), b.variable(next.get().add(1))];
        b.while(
          () => end.get().lt(length).and(at(end.get()).eq(first)),
          () => end.set(end.get().add(1)),
        );
        b.if(end.get().sub(next.get()).ge(MIN_REPEATS), () => writeRepeats(end.get()), writeGroup);
      },
    );
    return [out.end.get()];
  });
  return write(from, count, bitWidth, to) >>> 0;
}

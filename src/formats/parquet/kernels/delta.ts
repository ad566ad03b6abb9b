import { integerElement } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { check } from "../../binary/errors.ts";
import type { Extent } from "../../binary/workspace.ts";
import { Cursor } from "../../binary/cursor.ts";

/** Keeps the position of a bit in a miniblock within 31 bits. */
const MAX_BLOCK_VALUES = 2 ** 24;

/** Decodes DELTA_BINARY_PACKED integers of `width` bytes, one or more, and returns where they end. */
export function decodeDeltas(heap: Heap, width: number, input: Extent, count: number, out: Address): Address {
  const element = integerElement(width, false);
  const decode = kernel(heap, `decode_deltas_${width}`, ["ptr", "ptr", "i32", "ptr"], (b, from, to, total, first) => {
    const cursor = new Cursor(from, to);
    const [blockValues, miniblocks, claimed] = [cursor.varint(), cursor.varint(), cursor.varint()];
    cursor.failIf(blockValues.gt(MAX_BLOCK_VALUES).or(miniblocks.eq(0)).or(miniblocks.gt(blockValues)));
    const perMiniblock = blockValues.div(miniblocks).to("i32");
    cursor.failIf(
      perMiniblock
        .and(7)
        .ne(0)
        .or(claimed.ne(total.to("u64"))),
    );
    const value = b.variable(unzigzag(cursor.varint()));
    const done = b.variable(b.i32(1));
    first.store(value.get().to(element));
    b.while(
      () => done.get().lt(total),
      () => {
        const least = unzigzag(cursor.varint());
        const bitWidths = cursor.take(miniblocks);
        b.for(0, miniblocks.to("i32"), (miniblock, exit) => {
          exit(done.get().ge(total));
          const bits = bitWidths.add(miniblock).load("u8").to("i32");
          cursor.failIf(bits.gt(64));
          const packed = cursor.take(perMiniblock.shr(3).mul(bits).to("u32"));
          const length = perMiniblock.min(total.sub(done.get()));
          b.for(0, length, (index) => {
            value.set(
              value
                .get()
                .add(least)
                .add(bitsAt(packed, index.mul(bits), bits, width)),
            );
            first.at(done.get().add(index), width).store(value.get().to(element));
          });
          done.set(done.get().add(length));
        });
      },
    );
    return [cursor.at];
  });
  const end = decode(input.from, input.to, count, out) >>> 0;
  check(end, "a page's deltas are malformed");
  return end;
}

function unzigzag(value: Value): Value {
  return value.shr(1).xor(value.and(1).neg());
}

/** Exact in the low `width` bytes. */
function bitsAt(packed: Value, position: Value, bits: Value, width: number): Value {
  const { b } = packed;
  const [at, shift] = [packed.add(position.shr(3)), position.and(7)];
  const mask = b.select(bits.eq(64), -1, b.constant("u64", 1).shl(bits.and(63)).sub(1));
  const low = at.load("u64").shr(shift);
  if (width < 8) return low.and(mask);
  return low.or(at.load("u8", 8).to("u64").shl(1).shl(b.i32(63).sub(shift))).and(mask);
}

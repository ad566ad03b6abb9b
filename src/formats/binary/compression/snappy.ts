import { REGISTER_BYTES } from "../../../jit/element.ts";
import type { Operand, Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import type { Extent } from "../workspace.ts";
import { Cursor } from "../cursor.ts";
import { blockDecoder, copyLiteral, copyMatch } from "./matches.ts";

/** A literal's tag holds lengths up to this, and past it the number of bytes that hold the length. */
const MAX_SHORT_LITERAL = 60;

// The low bits of a tag. The third kind is a match with a two-byte distance.
const LITERAL = 0;
const NEAR_MATCH = 1;
const FAR_MATCH = 3;

/** Decompresses exactly `size` bytes, or returns false. It may write up to 128 more, which a block's slack allows. */
export function unsnappy(heap: Heap, input: Extent, out: Address, size: number): boolean {
  const run = kernel(heap, "unsnappy", ["ptr", "ptr", "ptr", "u32"], (_, from, inputEnd, start, length) => {
    const cursor = new Cursor(from, inputEnd);
    cursor.failIf(cursor.varint().ne(length.to("u64")));
    const end = start.add(length);
    cursor.failIf(decodeElements(cursor.at, inputEnd, start, end).ne(end));
    return [start];
  });
  return run(input.from, input.to, out, size) !== 0;
}

/** It may pass either end by one short element. */
const decodeElements = blockDecoder("snappy_elements", ({ source, inputEnd, target, start, end, pause, failIf }) => {
  const { b } = start;

  const longLiteral = (tag: Value, following: Value): void => {
    const [length, data] = [b.variable(tag.shr(2).add(1)), b.variable(source.get().add(1))];
    b.if(length.get().gt(MAX_SHORT_LITERAL), () => {
      const lengthBytes = length.get().sub(MAX_SHORT_LITERAL);
      const mask = tag.like(-1).shr(tag.like(32).sub(lengthBytes.shl(3)));
      data.set(data.get().add(lengthBytes));
      const last = following.and(mask);
      failIf(
        data
          .get()
          .gt(inputEnd)
          .or(last.ge(inputEnd.sub(data.get()).to("u32"))),
      );
      failIf(last.ge(end.sub(target.get()).to("u32")));
      length.set(last.add(1));
    });
    copyLiteral(target.get(), data.get(), length.get());
    source.set(data.get().add(length.get()));
    target.set(target.get().add(length.get()));
  };

  const match = (length: Value, distance: Value, distanceBytes: Operand): void => {
    const at = target.get();
    failIf(distance.sub(1).ge(at.sub(start).to("u32")));
    copyMatch(at, distance, length);
    source.set(source.get().add(1).add(distanceBytes));
    target.set(at.add(length));
  };

  b.loop(({ exit, repeat }) => {
    exit(source.get().ge(inputEnd));
    exit(target.get().ge(pause));
    const [tag, following] = [source.get().load("u8").to("u32"), source.get().load("u32", 1)];
    const [kind, rest] = [tag.and(3), tag.shr(2)];
    b.if(kind.eq(LITERAL), () => {
      b.if(rest.ge(REGISTER_BYTES), () => {
        longLiteral(tag, following);
        repeat();
      });
      target.get().store(source.get().load("u8", 1, REGISTER_BYTES));
      // Each element's place depends on the last, so the constants are added while the tag is still being loaded.
      target.set(target.get().add(1).add(rest));
      source.set(source.get().add(2).add(rest));
      repeat();
    });
    b.if(kind.ne(FAR_MATCH), () => {
      // No branch tells these two kinds apart, as the processor could not predict it.
      const isNear = kind.eq(NEAR_MATCH);
      const distance = b.select(isNear, tag.shr(5).shl(8).or(following.and(0xff)), following.and(0xffff));
      match(b.select(isNear, rest.and(7).add(4), rest.add(1)), distance, kind);
      repeat();
    });
    match(rest.add(1), following, 4);
  });
});

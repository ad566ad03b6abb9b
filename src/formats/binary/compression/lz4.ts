import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import type { Extent } from "../workspace.ts";
import { blockDecoder, copyLiteral, copyMatch } from "./matches.ts";

/** A token has four bits for each length. With this value, more bytes of it follow. */
const LONG = 15;
const MIN_MATCH = 4;

export const MAX_LZ4_RATIO = 255;

/**
 * Decompresses one block at `out` in `room`, and gives where it ends, or zero if it is malformed. It may repeat what the
 * room holds before `out`, and write 64 bytes past the room.
 */
export function unlz4(heap: Heap, input: Extent, room: Extent, out: Address = room.from): Address {
  const run = kernel(heap, "unlz4", ["ptr", "ptr", "ptr", "ptr", "ptr"], (_, ...args) => [decodeSequences(...args)]);
  return run(input.from, input.to, room.from, room.to, out) >>> 0;
}

/** A sequence is a literal and then, unless it is the last, a match. */
const decodeSequences = blockDecoder("lz4_sequences", ({ source, inputEnd, target, start, end, pause, failIf }) => {
  const { b } = start;
  const take = (element: "u8" | "u16"): Value => {
    const at = source.get();
    source.set(at.add(element === "u8" ? 1 : 2));
    return at.load(element).to("u32");
  };
  const lengthFrom = (short: Value, least: number): Value => {
    const length = b.variable(short.add(least).to("u64"));
    b.if(short.eq(LONG), () =>
      b.loop(({ exit }) => {
        failIf(source.get().ge(inputEnd));
        const more = take("u8");
        length.set(length.get().add(more.to("u64")));
        exit(more.ne(0xff));
      }),
    );
    failIf(length.get().gt(end.sub(target.get()).to("u32").to("u64")));
    return length.get().to("u32");
  };

  b.loop(({ exit }) => {
    const token = take("u8");
    const literal = lengthFrom(token.shr(4), 0);
    failIf(literal.gt(inputEnd.sub(source.get()).to("u32")));
    copyLiteral(target.get(), source.get(), literal);
    source.set(source.get().add(literal));
    target.set(target.get().add(literal));
    exit(source.get().eq(inputEnd));
    const distance = take("u16");
    failIf(distance.sub(1).ge(target.get().sub(start).to("u32")));
    const match = lengthFrom(token.and(LONG), MIN_MATCH);
    copyMatch(target.get(), distance, match);
    target.set(target.get().add(match));
    exit(source.get().ge(inputEnd).or(target.get().ge(pause)));
  });
});

// A stream of bits is read backwards. Its position counts the bits from the start of the block to those not yet read.

import type { Variable } from "../../../../jit/builder.ts";
import type { Value } from "../../../../jit/value.ts";
import type { Heap } from "../../../../storage/memory/heap.ts";
import type { Address } from "../../../../storage/memory/memory.ts";
import { kernel } from "../../../../storage/memory/runtime.ts";
import { copyLiteral, copyMatch } from "../matches.ts";
import type { Extent } from "../../workspace.ts";
import { PRIME_1, PRIME_2, STRIPE_BYTES } from "../../xxhash.ts";
import { HUFFMAN_BITS, MAX_STATES } from "./tables.ts";

/** A state of a sequence's number, by its bytes. `next` counts the states of all three numbers. */
export const State = { next: 0, bits: 2, extraBits: 3, leastValue: 4, size: 8 } as const;

/** What the kernels keep from block to block, and are given beside their arguments, by its bytes. */
export const Context = {
  states: 0,
  huffman: 3 * MAX_STATES * State.size,
  /** The last three distances. */
  recent: 3 * MAX_STATES * State.size + 2 * 2 ** HUFFMAN_BITS,
  /** Each Huffman stream's first position and last, or each number's first state. */
  given: 2 ** 14 + 16,
  size: 2 ** 14 + 48,
} as const;

/** A word holds this many codes of the greatest length, after the bits that have been read of its first byte. */
const CODES_PER_WORD = 5;

/** Decodes four streams side by side. The last has the bytes that are left after `quarter` for each of the others. */
export function decodeHuffman(heap: Heap, context: Address, block: Address, quarter: number, out: Extent): boolean {
  const params = ["ptr", "ptr", "i32", "ptr", "i32"] as const;
  const run = kernel(heap, "zstd_huffman", params, (b, kept, bytes, each, to, last) => {
    const failIf = (condition: Value): void => b.if(condition, () => b.return(b.bool(false)));
    const positions = [0, 1, 2, 3].map((i) => b.variable(kept.load("i32", Context.given + 8 * i)));
    const decode = (stream: number, first: Value, codes: number): void => {
      const position = positions[stream]!.get();
      const end = position.add(7).shr(3);
      // The 1 at the bottom moves up with each code, and so counts their bits.
      let word = bytes.add(end.sub(8)).load("u64").or(1).shl(position.neg().and(7));
      for (let i = 0; i < codes; i++) {
        const entry = kept.at(word.shr(64 - HUFFMAN_BITS), 2);
        to.add(each.mul(stream))
          .add(first)
          .store(entry.load("u8", Context.huffman + 1), i);
        word = word.shl(entry.load("u8", Context.huffman));
      }
      positions[stream]!.set(end.shl(3).sub(word.unary("ctz").to("i32")));
    };
    const together = each.min(last).div(CODES_PER_WORD).mul(CODES_PER_WORD);
    const decodeAll = (first: Value): void => {
      for (const stream of positions.keys()) decode(stream, first, CODES_PER_WORD);
      failIf(
        positions
          .map((position) => position.get())
          .reduce((x, y) => x.or(y))
          .lt(0),
      );
    };
    b.for(0, together, decodeAll, CODES_PER_WORD);
    for (const [stream, position] of positions.entries()) {
      b.for(together, stream === 3 ? last : each, (index) => {
        decode(stream, index, 1);
        failIf(position.get().lt(0));
      });
      failIf(position.get().ne(kept.load("i32", Context.given + 8 * stream + 4)));
    }
    return [b.bool(true)];
  });
  return run(context, block, quarter, out.from, out.to - out.from - 3 * quarter) !== 0;
}

export interface Sequences {
  readonly count: number;
  /** The positions of their stream, once the first states have been read and at its end. */
  readonly first: number;
  readonly last: number;
}

export const NO_SEQUENCES: Sequences = { count: 0, first: 0, last: 0 };

/**
 * Writes each sequence's literals and match at `out` in the frame's `room`, and then the literals that are left. Gives
 * where they end, or zero if they are malformed.
 */
export function writeSequences(
  heap: Heap,
  context: Address,
  block: Address,
  sequences: Sequences,
  literals: Extent,
  room: Extent,
  out: Address,
): Address {
  const params = ["ptr", "ptr", "i32", "i32", "i32", "ptr", "ptr", "ptr", "ptr", "ptr"] as const;
  const run = kernel(heap, "zstd_sequences", params, (b, kept, bytes, count, first, last, ...extents) => {
    const [from, literalsEnd, start, end, to] = extents;
    const failIf = (condition: Value): void => b.if(condition, () => b.return(to.like(0)));
    const [source, target, position] = [b.variable(from), b.variable(to), b.variable(first)];
    const states = [0, 1, 2].map((i) => b.variable(kept.at(kept.load("u32", Context.given + 4 * i), State.size)));
    const recent = [0, 1, 2].map((i) => b.variable(kept.load("u32", Context.recent + 4 * i)));
    const writeLiterals = (length: Value, matchLength: Value | number): void => {
      failIf(length.gt(literalsEnd.sub(source.get()).to("u32")));
      failIf(length.add(matchLength).gt(end.sub(target.get()).to("u32")));
      copyLiteral(target.get(), source.get(), length);
      source.set(source.get().add(length));
      target.set(target.get().add(length));
    };
    b.for(0, count, (index) => {
      const [literal, offset, match] = states.map((state) => state.get()) as [Value, Value, Value];
      const extraBits = (state: Value): Value => state.load("u8", State.extraBits).to("i32");
      const bits = (state: Value): Value => state.load("u8", State.bits).to("i32");
      const valueOf = (state: Value, extra: Value): Value => state.load("u32", State.leastValue).add(extra);
      failIf(position.get().lt(0));
      const [ofOffset, ofMatch] = takeFields(bytes, position, [extraBits(offset), extraBits(match)]);
      // The last sequence has no next states.
      const unread = position.get().sub(extraBits(literal));
      b.if(index.add(1).eq(count), () => failIf(unread.ne(last)));
      const [ofLiteral, ...steps] = takeFields(bytes, position, [
        extraBits(literal),
        ...[literal, match, offset].map(bits),
      ]);
      const [literalLength, matchLength] = [valueOf(literal, ofLiteral!), valueOf(match, ofMatch!)];
      const distance = recallDistance(recent, valueOf(offset, ofOffset!), literalLength);
      for (const [i, state] of [states[0]!, states[2]!, states[1]!].entries())
        state.set(kept.at(state.get().load("u16", State.next).to("u32").add(steps[i]!), State.size));
      writeLiterals(literalLength, matchLength);
      failIf(distance.sub(1).ge(target.get().sub(start).to("u32")));
      copyMatch(target.get(), distance, matchLength);
      target.set(target.get().add(matchLength));
    });
    writeLiterals(literalsEnd.sub(source.get()).to("u32"), 0);
    recent.forEach((distance, i) => kept.store(distance.get(), Context.recent + 4 * i));
    return [target.get()];
  });
  const { count, first, last } = sequences;
  return run(context, block, count, first, last, literals.from, literals.to, room.from, room.to, out) >>> 0;
}

/** Fields of these widths, which come to 57 bits at most, as `u32`. */
function takeFields(bytes: Value, position: Variable, widths: readonly Value[]): Value[] {
  position.set(position.get().sub(widths.reduce((x, y) => x.add(y))));
  let word = bytes.add(position.get().shr(3)).load("u64").shr(position.get().and(7));
  const fields: Value[] = [];
  for (const width of widths.toReversed()) {
    fields.unshift(word.to("u32").and(bytes.b.constant("u32", -1).shl(width).not()));
    word = word.shr(width);
  }
  return fields;
}

/** Offsets of 1 to 3 choose among the recent distances, from the second on if the match follows another. */
function recallDistance(recent: readonly Variable[], offset: Value, literalLength: Value): Value {
  const { b } = offset;
  const [first, second, third] = recent.map((distance) => distance.get()) as [Value, Value, Value];
  const choice = offset.sub(literalLength.ne(0).to("u32"));
  const chosen = b.select(
    choice.lt(2),
    b.select(choice.eq(0), first, second),
    b.select(choice.eq(2), third, first.sub(1)),
  );
  const distance = b.select(offset.gt(3), offset.sub(3), chosen);
  recent[0]!.set(distance);
  recent[1]!.set(b.select(choice.eq(0), second, first));
  recent[2]!.set(b.select(choice.lt(2), third, second));
  return distance;
}

/** Takes XXH64's four states, which lie at `states`, through the whole stripes of the bytes. */
export function hashStripes(heap: Heap, states: Address, { from, to }: Extent): void {
  kernel(heap, "xxhash_stripes", ["ptr", "ptr", "ptr"], (b, kept, start, end) => {
    const lanes = [0, 8, 16, 24].map((at) => ({ at, state: b.variable(kept.load("u64", at)) }));
    const takeStripe = (stripe: Value): void => {
      for (const { at, state } of lanes) {
        const sum = state.get().add(stripe.load("u64", at).mul(PRIME_2));
        state.set(sum.shl(31).or(sum.shr(33)).mul(PRIME_1));
      }
    };
    b.for(start, end, takeStripe, STRIPE_BYTES);
    for (const { at, state } of lanes) kept.store(state.get(), at);
  })(states, from, to - ((to - from) % STRIPE_BYTES));
}

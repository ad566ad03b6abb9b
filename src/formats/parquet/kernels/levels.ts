import { MAX_LANES } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import type { Levels } from "../footer/schema.ts";
import { forLanes } from "../../binary/cursor.ts";

/** The levels of a leaf's entries, a byte each. */
export interface Entries {
  readonly definitions: Address;
  readonly repetitions: Address;
  readonly count: number;
}

/** Writes 1 for each level that is `least` or more, and 0 for any other. `out` may be `levels`. */
export function markDefined(heap: Heap, levels: Address, count: number, least: number, out: Address): void {
  kernel(heap, "mark_defined", ["ptr", "i32", "u32", "ptr"], (_, from, total, level, to) => {
    forLanes(total, (first, lanes) => to.add(first).store(from.add(first).load("u8", 0, lanes).ge(level.to("u8"))));
  })(levels, count, least, out);
}

/**
 * Finds the entries that begin a value of a node, be it NULL, and returns their number. `exists` is the definition level
 * of an element of the innermost list around the node. It writes each value's validity, and in `starts`, if that is not
 * zero, how many elements the node's lists have before it, and then in all.
 */
export function findValues(
  heap: Heap,
  { definitions, repetitions, count }: Entries,
  node: Levels,
  exists: number,
  validity: Address,
  starts: Address,
): number {
  const params = ["ptr", "ptr", "i32", "i32", "i32", "i32", "ptr", "ptr"] as const;
  const name = starts ? "find_lists" : "find_values";
  return kernel(heap, name, params, (b, defined, repeated, total, depth, least, present, flags, offsets) => {
    const [values, elements] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
    const findAmong = (first: Value): void => {
      const definition = defined.add(first).load("u8", 0, MAX_LANES);
      const repetition = repeated.add(first).load("u8", 0, MAX_LANES);
      const inside = b.i32(1).shl(total.sub(first).min(MAX_LANES)).sub(1);
      const bitsOf = (lanes: Value): Value => lanes.bitmask().and(inside);
      const begins = bitsOf(repetition.le(depth.to("u8")).and(definition.ge(least.to("u8"))));
      const isValid = definition.ge(present.to("u8"));
      const held = bitsOf(repetition.le(depth.add(1).to("u8")).and(definition.gt(present.to("u8"))));
      const oneByOne = (): void => {
        const left = b.variable(begins);
        b.while(
          () => left.get().ne(0),
          () => {
            const bit = left.get().and(left.get().neg());
            flags.add(values.get()).store(isValid.bitmask().and(bit).ne(0));
            if (starts) offsets.at(values.get(), 4).store(elements.get().add(held.and(bit.sub(1)).unary("popcnt")));
            values.set(values.get().add(1));
            left.set(left.get().xor(bit));
          },
        );
        if (starts) elements.set(elements.get().add(held.unary("popcnt")));
      };
      const atOnce = (): void => {
        flags.add(values.get()).store(isValid);
        values.set(values.get().add(MAX_LANES));
      };
      if (starts) oneByOne();
      else b.if(begins.eq(2 ** MAX_LANES - 1), atOnce, oneByOne);
    };
    b.for(0, total, findAmong, MAX_LANES);
    if (starts) offsets.at(values.get(), 4).store(elements.get());
    return [values.get()];
  })(definitions, repetitions, count, node.repetition, exists, node.definition, validity, starts);
}

/** Writes `first`, `first + 1` and so on, in eight bytes each. */
export function countFrom(heap: Heap, first: number, count: number, out: Address): void {
  kernel(heap, "count_from", ["i64", "i32", "ptr"], (b, start, total, to) => {
    b.for(0, total, (row) => to.at(row, 8).store(start.add(row.to("i64"))));
  })(BigInt(first), count, out);
}

import { utf8Faults } from "../../../functions/text/utf8.ts";
import { REGISTER_BYTES } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import { VIEW_BYTES } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { copyOverrunning, Text } from "../../../storage/staged/text.ts";
import type { Extent } from "../../binary/workspace.ts";
import { Cursor } from "../../binary/cursor.ts";

const ASCII_STRIDE = 4 * REGISTER_BYTES;

/**
 * Writes a view of each PLAIN string, and returns where they end, or zero. It clears the lengths between the strings,
 * so that `isUtf8` can check them all as one.
 */
export function makeViews(heap: Heap, input: Extent, count: number, out: Address): Address {
  const run = kernel(heap, "make_views", ["ptr", "ptr", "i32", "ptr"], (b, from, to, total, views) => {
    const cursor = new Cursor(from, to);
    const makeView = (view: Value): void => {
      const prefix = cursor.at;
      const { data, length } = cursor.byteArray();
      Text.of(data, length).store(view);
      prefix.store(b.i32(0));
    };
    b.for(views, views.at(total, VIEW_BYTES), makeView, VIEW_BYTES);
    return [cursor.at];
  });
  return run(input.from, input.to, count, out) >>> 0;
}

/** Writes a view of each string that has no prefix, where it lies. False if one starts amid a UTF-8 character. */
export function viewSuffixes(heap: Heap, { lengths, suffixes, count }: StringParts, out: Address): boolean {
  const run = kernel(heap, "view_suffixes", ["ptr", "ptr", "i32", "ptr"], (b, sizes, from, total, views) => {
    const [data, splits] = [b.variable(from), b.variable(b.bool(false))];
    b.for(0, total, (index) => {
      const length = sizes.gather("u32", index);
      Text.of(data.get(), length).store(views.at(index, VIEW_BYTES));
      splits.set(splits.get().or(data.get().load("i8").lt(-0x40).and(length.ne(0))));
      data.set(data.get().add(length));
    });
    return [splits.get().not()];
  });
  return run(lengths, suffixes.from, count, out) !== 0;
}

/** The text starts with four zeros. Bytes after its end are overwritten. */
export function isUtf8(heap: Heap, text: Extent): boolean {
  const run = kernel(heap, "is_utf8", ["ptr", "ptr"], (b, from, to) => {
    // With zeros after the end, a character that is cut off there fails as any other does.
    to.fill(b.i32(0), b.i32(ASCII_STRIDE + 3));
    const checkStride = (before: Value): void => {
      const offsets = [0, 1, 2, 3].map((i) => 3 + i * REGISTER_BYTES);
      const union = [0, ...offsets].map((at) => before.load("i8", at, REGISTER_BYTES)).reduce((x, y) => x.or(y));
      b.if(union.lt(0).any(), () => {
        const faults = offsets.map((at) => utf8Faults(before, at)).reduce((x, y) => x.or(y));
        b.if(faults.any(), () => b.return(b.bool(false)));
      });
    };
    b.for(from, to, checkStride, ASCII_STRIDE);
    return [b.bool(true)];
  });
  return run(text.from, text.to) !== 0;
}

/** Strings that each start with a prefix of the one before, and end in the next of the suffixes. */
export interface StringParts {
  /** The lengths of the prefixes and of the suffixes, as `u32`. */
  readonly prefixes: Address;
  readonly lengths: Address;
  readonly suffixes: Extent;
  readonly count: number;
}

/** The bytes of all the strings; negative if a prefix or the suffixes are longer than what they are taken from. */
export function joinedSize(heap: Heap, parts: StringParts): number {
  return kernel(heap, "joined_size", ["ptr", "ptr", "i32", "u32"], (b, prefixes, lengths, count, available) => {
    const zero = b.constant("u64", 0);
    const [previous, used, total] = [b.variable(zero), b.variable(zero), b.variable(zero)];
    b.for(0, count, (index) => {
      const [prefix, suffix] = [prefixes.gather("u32", index).to("u64"), lengths.gather("u32", index).to("u64")];
      used.set(used.get().add(suffix));
      b.if(prefix.gt(previous.get()).or(used.get().gt(available.to("u64"))), () => b.return(b.constant("f64", -1)));
      previous.set(prefix.add(suffix));
      total.set(total.get().add(previous.get()));
    });
    return [total.get().to("f64")];
  })(parts.prefixes, parts.lengths, parts.count, parts.suffixes.to - parts.suffixes.from);
}

/** Writes out strings that `joinedSize` has passed. */
export function joinStrings(heap: Heap, parts: StringParts, withLengths: boolean, out: Address): void {
  const name = withLengths ? "join_strings_with_lengths" : "join_strings";
  kernel(heap, name, ["ptr", "ptr", "i32", "ptr", "ptr"], (b, prefixes, lengths, count, suffixes, to) => {
    const [source, target, previous] = [b.variable(suffixes), b.variable(to), b.variable(to)];
    b.for(0, count, (index) => {
      const [prefix, suffix] = [prefixes.gather("u32", index), lengths.gather("u32", index)];
      if (withLengths) target.get().store(prefix.add(suffix));
      const start = target.get().add(withLengths ? 4 : 0);
      // The prefix ends before its copy starts, so only the overrun can overlap.
      copyOverrunning(start, previous.get(), prefix);
      copyOverrunning(start.add(prefix), source.get(), suffix);
      previous.set(start);
      source.set(source.get().add(suffix));
      target.set(start.add(prefix).add(suffix));
    });
  })(parts.prefixes, parts.lengths, parts.count, parts.suffixes.from, out);
}

import { Exact, type OnOverflow } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { present } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { type EnumType, rangeOfType } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { clampedIndex, integerTable } from "../numeric/numbers.ts";
import { compareByteArrays } from "../../types/value.ts";

/** Puts strings in a constant table, and returns what reads it by a `u32` index. */
export function textTable(k: Kernel, texts: readonly string[]): (index: Value) => Text {
  const starts = new Uint32Array(texts.length + 1);
  texts.forEach((text, i) => (starts[i + 1] = starts[i]! + bytesOfValue(text).length));
  const [table, bytes] = [k.data(new Uint8Array(starts.buffer)), k.data(bytesOfValue(texts.join("")))];
  return (index) => {
    const entry = table.at(index, 4);
    return Text.of(bytes.add(entry.load("i32")), entry.load("i32", 4).sub(entry.load("i32")), false);
  };
}

export function labelOf(k: Kernel, position: Exact, { labels }: EnumType): Text {
  return labels.length > 0 ? textTable(k, labels)(clampedIndex(position, labels.length)) : Text.empty(k.b);
}

const MOST_GUESS_BITS = 12;

/** The position of `text` among `labels`, or -1. It tries where the last text of that hash was, and then searches. */
export function positionAmong(k: Kernel, text: Text, labels: readonly string[]): Exact {
  const { b } = k;
  if (labels.length === 0) return Exact.constant(b, -1);
  const sorted = labels
    .map((label, position) => ({ label, position: BigInt(position), bytes: bytesOfValue(label) }))
    .sort((x, y) => compareByteArrays(x.bytes, y.bytes));
  const labelAt = textTable(
    k,
    sorted.map(({ label }) => label),
  );
  const bits = Math.min(Math.ceil(Math.log2(labels.length)) + 3, MOST_GUESS_BITS);
  const guess = k.cache(4 << bits).at(
    hashOf([present(b, text)])
      .shr(64 - bits)
      .to("u32"),
    4,
  );
  const isFound = b.variable(labelAt(guess.load("u32")).equals(text));
  b.if(isFound.get().not(), () => {
    const [low, count] = [b.variable(b.constant("u32", 0)), b.variable(b.constant("u32", labels.length))];
    b.while(
      () => count.get().gt(1),
      () => {
        const half = count.get().shr(1);
        const middle = low.get().add(half);
        low.set(b.select(labelAt(middle).compare(text).le(0), middle, low.get()));
        count.set(count.get().sub(half));
      },
    );
    guess.store(low.get());
    isFound.set(labelAt(low.get()).equals(text));
  });
  const positions = sorted.map(({ position }) => position);
  return Exact.select(isFound.get(), integerTable(k, positions)(guess.load("u32")), -1);
}

export function convertEnum(k: Kernel, position: Exact, [from, to]: readonly EnumType[], reject: OnOverflow): Exact {
  const positions = new Map(to!.labels.map((label, i) => [label, BigInt(i)]));
  const mapping = from!.labels.map((label) => positions.get(label) ?? -1n);
  const mapped = mapping.length > 0 ? integerTable(k, mapping)(clampedIndex(position, mapping.length)) : position;
  reject(mapped.lt(0));
  return mapped.assume(rangeOfType(to!));
}

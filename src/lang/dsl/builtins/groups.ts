import { rangeOfElement } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Definition } from "../definition.ts";
import type { Site } from "../runtime.ts";
import { commonLength, limitedLength, Slice } from "../slice.ts";
import { itemOf, type NumberType } from "../types.ts";
import { numberKeys } from "./keys.ts";

const LARGEST_F32 = (2 - 2 ** -23) * 2 ** 127;

function finiteRange(type: NumberType): { min: number | bigint; max: number | bigint } {
  if (type === "f32") return { min: -LARGEST_F32, max: LARGEST_F32 };
  return type === "f64" ? { min: -Number.MAX_VALUE, max: Number.MAX_VALUE } : rangeOfElement(type);
}

/** As a `u64`, since the largest `u32` has no successor. */
function groupCount(groups: Slice): Value {
  const { b } = groups.data;
  const count = b.variable(b.constant("u64", 0));
  groups.forEach((i) => count.set(count.get().max(groups.number(i).to("u64").add(1))));
  return count.get();
}

interface Grouped {
  readonly site: Site;
  readonly list: Slice;
  readonly groups: Slice;
  /** The number of groups, or 0 after a failure. */
  readonly count: Value;
}

function grouped(
  name: string,
  doc: string,
  [from, to]: readonly string[],
  compute: (grouped: Grouped) => Slice,
): Definition {
  return {
    name,
    doc,
    patterns: [`[${from}], [u32] -> [${to}]`, `[${from}], [u32], u32 -> [${to}] †`],
    emit(site, list: Slice, groups: Slice, given?: Value) {
      const length = commonLength(site, list.length, groups.length);
      const count = limitedLength(site, site.b.select(list.length.eq(groups.length), given ?? groupCount(groups), 0));
      return compute({ site, list: list.first(length), groups, count });
    },
  };
}

/** An item whose group is not below the count belongs to none. */
function accumulate(
  { site, list, groups, count }: Grouped,
  initial: number | bigint,
  step: (state: Value, item: Value) => Value,
): Slice {
  const type = itemOf(site.fn.returns) as NumberType;
  const states = Slice.allocate(site.runtime, type, count).fill(() => site.b.constant(type, initial));
  list.forEach((i) => {
    const group = groups.number(i);
    site.b.if(group.lt(count.to("u32")), () => states.set(group, step(states.number(group), list.number(i).to(type))));
  });
  return states;
}

function sums(input: Grouped): Slice {
  return accumulate(input, 0, (sum, x) => sum.add(x));
}

function extremes(better: "lt" | "gt", input: Grouped): Slice {
  const { min, max } = finiteRange(input.list.item as NumberType);
  return accumulate(input, better === "lt" ? max : min, (best, x) => x.b.select(x[better](best), x, best));
}

export const GROUPS: readonly Definition[] = [
  {
    name: "GroupIndex",
    doc: "Numbers the keys from 0 by first appearance, and gives each item its number.",
    patterns: ["[T] -> [u32] †"],
    emit({ runtime }, keys: Slice) {
      const groups = Slice.allocate(runtime, "u32", keys.length);
      numberKeys(runtime, keys, (at, first, count) => {
        groups.set(at, count);
        groups.set(at, groups.get(first));
      });
      return groups;
    },
  },
  {
    name: "GroupCount",
    doc: "The largest group number plus 1, or 0 for an empty list.",
    patterns: ["[u32] -> u32"],
    emit: (_, groups: Slice) => groupCount(groups).to("u32"),
  },
  grouped("GroupKeys", "The first item of each group, where `GroupIndex` made the groups.", ["T", "T"], (input) => {
    const { site, list, groups, count } = input;
    const keys = Slice.allocate(site.runtime, list.item, count, 1);
    const taken = site.b.variable(site.b.i32(0));
    list.forEach((i, exit) => {
      exit(taken.get().eq(count));
      keys.set(taken.get(), list.get(i));
      taken.set(taken.get().add(groups.number(i).to("i32").eq(taken.get()).to("i32")));
    });
    return keys.first(taken.get());
  }),
  grouped("GroupSum", "Each group's sum.", ["N", "W"], sums),
  grouped("GroupMin", "Each group's smallest item, or the type's largest finite value.", ["N", "N"], (input) =>
    extremes("lt", input),
  ),
  grouped("GroupMax", "Each group's largest item, or the type's lowest finite value.", ["N", "N"], (input) =>
    extremes("gt", input),
  ),
  grouped("GroupAvg", "Each group's mean, or NaN if it is empty.", ["N", "f64"], (input) => {
    const totals = sums(input);
    const sizes = accumulate(input, 0, (size) => size.add(1));
    return totals.fill((i) => totals.number(i).div(sizes.number(i)));
  }),
];

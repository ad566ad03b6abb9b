import type { Value } from "../../../jit/value.ts";
import type { Definition, Emit } from "../definition.ts";
import { Slice, type Stored } from "../slice.ts";
import { KeyTable } from "./keys.ts";
import { itemOr } from "./lists.ts";
import { compare } from "./operations.ts";

/** The position of what is not found. As a `u32` it is 4294967295. */
const MISS = -1;

export function positionOf(list: Slice, wanted: Stored): Value {
  const { b } = list.data;
  const found = b.variable(b.i32(MISS));
  list.forEach((i, exit) =>
    b.if(compare("eq", list.get(i), wanted), () => {
      found.set(i);
      exit();
    }),
  );
  return found.get();
}

/** By binary search, how many items come before the first that is not `isBefore`. */
function countBefore(list: Slice, isBefore: (item: Stored) => Value): Value {
  const { b } = list.data;
  const [low, high] = [b.variable(b.i32(0)), b.variable(list.length)];
  b.while(
    () => low.get().lt(high.get()),
    () => {
      const middle = low.get().add(high.get()).shr(1);
      const goesRight = isBefore(list.get(middle));
      low.set(b.select(goesRight, middle.add(1), low.get()));
      high.set(b.select(goesRight, high.get(), middle));
    },
  );
  return low.get();
}

function compact(taken: (entry: Value, position: Value) => Value): Emit {
  return ({ b, runtime }, entries: Slice) => {
    const out = Slice.allocate(runtime, "u32", entries.length);
    const count = b.variable(b.i32(0));
    entries.forEach((i) => {
      const entry = entries.number(i);
      out.set(count.get(), taken(entry, i));
      count.set(count.get().add(entry.ne(MISS).to("i32")));
    });
    return out.first(count.get());
  };
}

export const INDEXES: readonly Definition[] = [
  {
    name: "Find",
    doc: "The first position of a value, or `FindMiss()`.",
    patterns: ["[T], T -> u32"],
    emit: (_, list: Slice, wanted: Stored) => positionOf(list, wanted).to("u32"),
  },
  {
    name: "FindSorted",
    doc: "`Find` by binary search, in an ascending list.",
    patterns: ["[T], T -> u32"],
    emit({ b }, list: Slice, wanted: Stored) {
      const at = countBefore(list, (item) => compare("lt", item, wanted));
      const found = b.variable(b.i32(MISS));
      b.if(at.lt(list.length), () => found.set(b.select(compare("eq", list.get(at), wanted), at, MISS)));
      return found.get().to("u32");
    },
  },
  {
    name: "FindMiss",
    doc: "4294967295, the position of what is not found.",
    patterns: ["-> u32"],
    emit: ({ b }) => b.constant("u32", MISS),
  },
  {
    name: "ListLookupIndex",
    doc: "Where each item of the first list first occurs in the second, or `FindMiss()`.",
    patterns: ["[T], [T] -> [u32]"],
    emit({ runtime }, wanted: Slice, keys: Slice) {
      const table = new KeyTable(runtime, keys);
      keys.forEach((i) => table.add(i));
      return Slice.allocate(runtime, "u32", wanted.length).fill((i) => table.find(wanted.get(i)));
    },
  },
  {
    name: "ListCompactPositions",
    doc: "The positions of the entries that are not `FindMiss()`.",
    patterns: ["[u32] -> [u32] †"],
    emit: compact((_, position) => position),
  },
  {
    name: "ListCompactIndex",
    doc: "The entries that are not `FindMiss()`.",
    patterns: ["[u32] -> [u32] †"],
    emit: compact((entry) => entry),
  },
  {
    name: "ListGather",
    doc: "The item at each position, or the third argument where that is out of range.",
    patterns: ["[T], [u32], T -> [T] †"],
    emit: ({ runtime }, list: Slice, positions: Slice, fallback: Stored) =>
      Slice.allocate(runtime, list.item, positions.length).fill((i) => itemOr(list, positions.number(i), fallback)),
  },
  {
    name: "Bucketize",
    doc: "For each item, how many of the ascending edges are at most it. NaN counts them all.",
    patterns: ["[N], [N] -> [u32] †"],
    emit: ({ runtime }, list: Slice, edges: Slice) =>
      Slice.allocate(runtime, "u32", list.length).fill((i) => {
        const x = list.number(i);
        return countBefore(edges, (edge) => compare("lt", x, edge).not());
      }),
  },
];

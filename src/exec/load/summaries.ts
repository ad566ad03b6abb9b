import { compareValues } from "../../expr/skipping.ts";
import type { Slice } from "../../storage/column-kernels.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { summarise } from "../../storage/table/summarise.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";

export const NOTHING: Summary = { hasNulls: false, hasValues: false };

export function unite(x: Summary, y: Summary): Summary {
  const bound = (name: "min" | "max", sign: number): SqlValue | undefined => {
    const [p, q] = [x[name], y[name]];
    if (!x.hasValues || !y.hasValues) return x.hasValues ? p : q;
    if (p === undefined || q === undefined) return undefined;
    return sign * compareValues(p, q) > 0 ? p : q;
  };
  return {
    min: bound("min", -1),
    max: bound("max", 1),
    hasNulls: x.hasNulls || y.hasNulls,
    hasValues: x.hasValues || y.hasValues,
  };
}

export function summariseSlices(heap: Heap, arena: Arena, type: SqlType, slices: readonly Slice[]): Summary {
  return slices.reduce((all, slice) => unite(all, summarise(heap, arena, type, slice)), NOTHING);
}

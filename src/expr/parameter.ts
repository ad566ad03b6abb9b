import type { BoundScalar } from "../functions/definition.ts";
import { rangeOfElement } from "../jit/element.ts";
import { type Datum, decode, loadDatum, present } from "../storage/staged/datum.ts";
import { exactLayout, type Layout, layoutOfType, unbasedLayout, VIEW_BYTES } from "../storage/layout.ts";
import { writeValue } from "../storage/values.ts";
import type { Span } from "../types/diagnostic.ts";
import { rangeContains, type SqlType } from "../types/sql-type.ts";
import { Exact } from "../jit/exact.ts";
import type { Expr, Literal } from "./expr.ts";
import type { Stage } from "./stage.ts";

/** Stands for a parameter's value while a prepared query is planned. It is staged only to learn what could fail. */
export function openParameter(key: number | string, type: SqlType, span: Span): Expr {
  const fn: BoundScalar = {
    name: `$${key}`,
    parameter: key,
    params: [],
    returns: type,
    emit: (k) => decode(loadDatum(layoutOfType(type, false), { data: k.data(new Uint8Array(VIEW_BYTES)) })).value,
  };
  return { kind: "call", fn, args: [], type, span };
}

/** A number that is read from the frame, so that the code serves others of about its size. Undefined for any other value. */
export function throughFrame({ frame, base }: Stage, { value, type }: Literal): Datum | undefined {
  const layout = typeof value === "bigint" ? holding(value) : typeof value === "number" && layoutOfType(type, false);
  if (!layout) return undefined;
  const slot = frame.reserve(8, (heap, data) => writeValue(heap, layout, { data, validity: 0 }, 0, value, () => 0));
  return decode(loadDatum(layout, { data: base, dataOffset: slot }));
}

/**
 * An integer that `subject` is compared with, read from the frame in the subject's own width. The comparison is as quick as
 * with a constant, and its code serves every other value. Undefined where the subject's range may decide it.
 */
export function boundThroughFrame({ frame, base }: Stage, value: bigint, { range }: Exact): Datum | undefined {
  const layout = exactLayout(range, false);
  if (value <= range.min || value >= range.max || layout.stored === "i128") return undefined;
  const slot = frame.reserve(8, (heap, data) => writeValue(heap, layout, { data, validity: 0 }, 0, value, () => 0));
  return present(base.b, Exact.of(base.loadInvariant(layout.stored, slot), range, layout.base));
}

function holding(value: bigint): Layout | undefined {
  const ranges = (["i8", "i16", "i32", "i64"] as const).map(rangeOfElement);
  const range = ranges.find((each) => rangeContains(each, { min: value, max: value }));
  return range && unbasedLayout(range, false);
}

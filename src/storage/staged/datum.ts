import type { Builder } from "../../jit/builder.ts";
import { Exact } from "../../jit/exact.ts";
import { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import type { SqlType } from "../../types/sql-type.ts";
import { type DictionaryLayout, exactLayout, hasValidity, type Layout, layoutOfType, VIEW_BYTES } from "../layout.ts";
import { Text } from "./text.ts";

/** A staged interval, always scalar. Months and days fit `i32`, and microseconds `i64`. */
export class Interval {
  readonly months: Exact;
  readonly days: Exact;
  readonly micros: Exact;

  constructor(months: Exact, days: Exact, micros: Exact) {
    this.months = months;
    this.days = days;
    this.micros = micros;
  }
}

/** A string that is still a dictionary code. */
export class Coded {
  readonly code: Exact;
  readonly entries: Value;
  readonly layout: DictionaryLayout;

  constructor(code: Exact, entries: Value, layout: DictionaryLayout) {
    this.code = code;
    this.entries = entries;
    this.layout = layout;
  }
}

/** A SQL value in generated code, by its type's representation. A plain `Value` is a `bool`, `f32` or `f64`. */
export type Staged = Exact | Value | Text | Interval;

/** A value, which means nothing where `valid` is false, that is, where it is NULL. */
export interface Datum<Content = Staged> {
  readonly value: Content;
  readonly valid: Value;
}

/** A datum as it comes from memory and goes back to it. Functions only see it decoded. */
export type Packed = Datum<Staged | Coded>;

/** Where one row's value is, or the values of several lanes begin. */
export interface Place {
  readonly data: Value;
  readonly dataOffset?: number;
  readonly validity?: Value | undefined;
  readonly validityOffset?: number;
  readonly entries?: Value | undefined;
}

export function present<Content>(b: Builder, value: Content): Datum<Content> {
  return { value, valid: b.bool(true) };
}

/** The value whose bytes are all zeros, to stand in a NULL's place. */
export function blankOf(b: Builder, type: SqlType): Staged {
  const layout = layoutOfType(type, false);
  const zero = Exact.constant(b, 0);
  if (layout.kind === "text") return Text.empty(b).as(layout.nested);
  if (layout.kind === "float") return b.constant(layout.stored, 0);
  if (layout.kind === "interval") return new Interval(zero, zero, zero);
  return layout.kind === "boolean" ? b.bool(false) : zero;
}

export function nullOf(b: Builder, type: SqlType): Datum {
  return { value: blankOf(b, type), valid: b.bool(false) };
}

export function decode({ value, valid }: Packed): Datum {
  if (!(value instanceof Coded)) return { value, valid };
  return { value: Text.load(value.entries.at(value.code.to("u32"), VIEW_BYTES), 0, !value.layout.shared), valid };
}

/** The narrowest layout that holds a datum. */
export function layoutOf({ value, valid }: Packed): Layout {
  const nullable = valid.constant !== 1;
  if (value instanceof Exact) return exactLayout(value.range, nullable);
  if (value instanceof Coded) return { ...value.layout, nullable };
  if (value instanceof Text) return { kind: "text", transient: value.transient, nullable, nested: value.nested };
  if (value instanceof Interval) return { kind: "interval", nullable };
  return value.element === "f32" || value.element === "f64"
    ? { kind: "float", stored: value.element, nullable }
    : { kind: "boolean", nullable };
}

export function loadDatum(layout: Layout, place: Place, lanes = 1): Packed {
  const { b } = place.data;
  const value = loadValue(layout, place, lanes);
  if (!layout.nullable) return present(b, value);
  return {
    value,
    valid: value instanceof Coded ? value.code.ne(0) : place.validity!.load("bool", place.validityOffset, lanes),
  };
}

function loadValue(layout: Layout, { data, dataOffset: at = 0, entries }: Place, lanes: number): Staged | Coded {
  switch (layout.kind) {
    case "boolean":
      return data.load("bool", at, lanes);
    case "float":
      return data.load(layout.stored, at, lanes);
    case "dictionary": {
      const range = layout.shared && { min: 0n, max: BigInt(Math.max(1, layout.shared.size - 1)) };
      return new Coded(Exact.of(data.load(layout.stored, at, lanes), range), entries!, layout);
    }
    case "exact":
      if (layout.stored !== "i128") return Exact.of(data.load(layout.stored, at, lanes), layout.range, layout.base);
  }
  data.b.requireScalar(lanes, "a 16-byte value");
  if (layout.kind === "text") return Text.load(data, at, layout.transient).as(layout.nested);
  if (layout.kind === "exact") return Exact.of(new Wide(data.load("u64", at), data.load("i64", at + 8)), layout.range);
  return new Interval(
    Exact.of(data.load("i32", at)),
    Exact.of(data.load("i32", at + 4)),
    Exact.of(data.load("i64", at + 8)),
  );
}

/** The layout must hold the datum. A string's bytes stay where they are: see `Text.copied`. */
export function storeDatum(layout: Layout, place: Place, datum: Packed, lanes = 1): void {
  const { data, dataOffset: at = 0 } = place;
  const { valid } = datum;
  const put = (value: Value, offset = 0): void => data.store(value.broadcast(lanes), at + offset);
  if (hasValidity(layout)) place.validity!.store(valid.broadcast(lanes), place.validityOffset);
  if (layout.kind === "dictionary") return put((datum.value as Coded).code.to(layout.stored));
  const { value } = decode(datum);
  if (value instanceof Value) return put(value);
  if (layout.kind === "exact" && layout.stored !== "i128") {
    return put((value as Exact).assume(layout.range).sub(layout.base).to(layout.stored));
  }
  data.b.requireScalar(lanes, "a 16-byte value");
  if (value instanceof Text) return value.store(data, at);
  if (value instanceof Exact) {
    const { low, high } = value.wide();
    put(low);
    return put(high, 8);
  }
  put(value.months.to("i32"));
  put(value.days.to("i32"), 4);
  put(value.micros.to("i64"), 8);
}

/** Both are evaluated, and have the same type. */
export function selectStaged(condition: Value, x: Staged, y: Staged): Staged {
  if (x instanceof Value) return condition.b.select(condition, x, y as Value);
  if (x instanceof Exact) return Exact.select(condition, x, y as Exact);
  if (x instanceof Text) return Text.select(condition, x, y as Text);
  const part = (name: keyof Interval): Exact => Exact.select(condition, x[name], (y as Interval)[name]);
  return new Interval(part("months"), part("days"), part("micros"));
}

export function selectDatum(condition: Value, x: Datum, y: Datum): Datum {
  if (condition.constant !== undefined) return condition.constant ? x : y;
  // A NULL's value must not widen the range of the result.
  const value =
    x.valid.constant === 0 ? y.value : y.valid.constant === 0 ? x.value : selectStaged(condition, x.value, y.value);
  return { value, valid: condition.b.select(condition, x.valid, y.valid) };
}

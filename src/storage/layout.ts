import { bytesOf, type FloatElement, type IntegerElement, narrowestElement } from "../jit/element.ts";
import { isNested, type NestedType } from "../types/nested-type.ts";
import { type Range, rangeOfType, rangeUnion, representationOf, type SqlType, typeName } from "../types/sql-type.ts";
import type { Address } from "./memory/memory.ts";

interface Common {
  /** A nullable column has a second array with a byte a row: 1 for a value, 0 for NULL. A dictionary needs none. */
  readonly nullable: boolean;
}

/** Integers, decimals, dates and times, each stored as its distance from `base`. A NULL row may hold anything. */
export interface ExactLayout extends Common {
  readonly kind: "exact";
  readonly stored: IntegerElement | "i128";
  readonly base: bigint;
  /** Code is generated on the promise that every value lies in it. */
  readonly range: Range;
  /** The values seem to rise with the rows of their table. It is a hint for the cost model, and no code relies on it. */
  readonly ascends?: boolean;
}

export interface FloatLayout extends Common {
  readonly kind: "float";
  readonly stored: FloatElement;
}

/** A boolean is a byte, 0 or 1. An interval is months and days as `i32`, then microseconds as `i64`. */
export interface FixedLayout extends Common {
  readonly kind: "boolean" | "interval";
}

/** Sixteen-byte views, as `Text` describes them. A NULL row holds a readable view too. */
export interface TextLayout extends Common {
  readonly kind: "text";
  /** The bytes of long strings may go before the query ends, so whoever keeps a string must copy it. */
  readonly transient: boolean;
  /** The bytes that a row has outside its view, on average, where that is known. */
  readonly meanLongBytes?: number;
  /** Set when the bytes are nested values. Those are never kept in a dictionary. */
  readonly nested?: NestedType | undefined;
}

/** Codes into an array of views. Code 0 is NULL in every dictionary, and its view is empty. */
export interface DictionaryLayout extends Common {
  readonly kind: "dictionary";
  readonly stored: "u8" | "u16" | "u32";
  /**
   * The one dictionary of the whole column. Its entries differ from each other and outlast the query, so codes can
   * stand for them anywhere. Without it, each chunk brings a dictionary that lasts as long as its morsel.
   */
  readonly shared?: { readonly entries: Address; readonly size: number } | undefined;
}

/** How a column's values lie in memory. Zeroed memory reads as NULL in every nullable layout. */
export type Layout = ExactLayout | FloatLayout | FixedLayout | TextLayout | DictionaryLayout;

export const VIEW_BYTES = 16;

export function widthOf(layout: Layout): number {
  if ("stored" in layout) return layout.stored === "i128" ? 16 : bytesOf(layout.stored);
  return layout.kind === "boolean" ? 1 : 16;
}

export function hasValidity(layout: Layout): boolean {
  return layout.nullable && layout.kind !== "dictionary";
}

/** The narrowest layout without a base. */
export function unbasedLayout(range: Range, nullable: boolean, minBytes = 1): ExactLayout {
  return { kind: "exact", stored: narrowestElement(range, minBytes) ?? "i128", base: 0n, range, nullable };
}

/** The narrowest layout, which has a base only if that makes it narrower. */
export function exactLayout(range: Range, nullable: boolean): ExactLayout {
  const plain = unbasedLayout(range, nullable);
  const stored = narrowestElement({ min: 0n, max: range.max - range.min });
  return stored && bytesOf(stored) < widthOf(plain) ? { ...plain, stored, base: range.min } : plain;
}

/** The layout that holds any value of a type. */
export function layoutOfType(type: SqlType, nullable: boolean): Layout {
  const representation = representationOf(type);
  switch (representation) {
    case "exact":
      return unbasedLayout(rangeOfType(type), nullable);
    case "float":
      return { kind: "float", stored: type.id === "FLOAT" ? "f32" : "f64", nullable };
    case "bytes":
      return { kind: "text", transient: true, nullable, nested: isNested(type) ? type : undefined };
    default:
      return { kind: representation, nullable };
  }
}

export function codeElement(dictionarySize: number): DictionaryLayout["stored"] {
  return dictionarySize <= 2 ** 8 ? "u8" : dictionarySize <= 2 ** 16 ? "u16" : "u32";
}

/** The layout of a dictionary's values; any other layout as it is. */
export function decodedLayout(layout: Layout): Layout {
  return layout.kind === "dictionary" ? { kind: "text", transient: !layout.shared, nullable: layout.nullable } : layout;
}

/** The layout in which values can be kept after their morsel has gone. */
export function lastingLayout(layout: Layout): Layout {
  if (layout.kind === "text")
    return { kind: "text", transient: false, nullable: layout.nullable, nested: layout.nested };
  return layout.kind === "dictionary" && !layout.shared
    ? { kind: "text", transient: false, nullable: layout.nullable }
    : layout;
}

/** The layout of values that go with their morsel. */
export function transientLayout(layout: Layout): Layout {
  return layout.kind === "text" ? { ...layout, transient: true } : layout;
}

/** A layout that holds the values of two layouts of one type. */
export function commonLayout(x: Layout, y: Layout): Layout {
  const nullable = x.nullable || y.nullable;
  if (x.kind === "exact" && y.kind === "exact") return exactLayout(rangeUnion(x.range, y.range), nullable);
  const [p, q] = [decodedLayout(x), decodedLayout(y)];
  return p.kind === "text" && q.kind === "text"
    ? { ...p, transient: p.transient || q.transient, nullable }
    : { ...p, nullable };
}

/** Tells apart the layouts that need different code, for use in a kernel's name. */
export function layoutKey(layout: Layout): string {
  const parts: unknown[] = [layout.kind, "stored" in layout ? layout.stored : "", layout.nullable ? "nullable" : ""];
  if (layout.kind === "exact") parts.push(layout.base, layout.range.min, layout.range.max);
  if (layout.kind === "text")
    parts.push(layout.transient ? "transient" : "", layout.nested ? typeName(layout.nested) : "");
  if (layout.kind === "dictionary") parts.push(layout.shared?.size ?? "");
  return parts.filter((part) => part !== "").join("_");
}

/** The longest string that lies within its view. */
export const INLINE_BYTES = 12;

/** The view of `bytes`, given where they are if they are too long to be inline. */
export function viewBytes(bytes: Uint8Array, address: number): Uint8Array {
  const view = new Uint8Array(16);
  const isLong = bytes.length > INLINE_BYTES;
  view.set(bytes.subarray(0, isLong ? 4 : INLINE_BYTES), 4);
  // Asking a small array for its buffer, to write words, would cost more than all the rest.
  for (let i = 0; i < 4; i++) {
    view[i] = bytes.length >>> (8 * i);
    if (isLong) view[8 + i] = address >>> (8 * i);
  }
  return view;
}

import { bitsRange, type Range, rangeContains } from "../types/sql-type.ts";
import type { IrType } from "./ir.ts";

export type IntegerElement = "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "i64" | "u64";
export type FloatElement = "f32" | "f64";

/** The type of one lane of a staged value. Unlike an IR type, it knows its width and sign. */
export type Element = IntegerElement | FloatElement | "ptr" | "bool";

interface Traits {
  readonly bytes: number;
  /** The suffix that Wasm instructions take for it: `_s`, `_u`, or none for floats. */
  readonly sign: "_s" | "_u" | "";
  readonly scalar: IrType;
  readonly shape: string;
  /** The instructions for one of it in memory. */
  readonly load: string;
  readonly store: string;
}

export const ELEMENTS: Readonly<Record<Element, Traits>> = {
  i8: { bytes: 1, sign: "_s", scalar: "i32", shape: "i8x16", load: "i32.load8_s", store: "i32.store8" },
  u8: { bytes: 1, sign: "_u", scalar: "i32", shape: "i8x16", load: "i32.load8_u", store: "i32.store8" },
  i16: { bytes: 2, sign: "_s", scalar: "i32", shape: "i16x8", load: "i32.load16_s", store: "i32.store16" },
  u16: { bytes: 2, sign: "_u", scalar: "i32", shape: "i16x8", load: "i32.load16_u", store: "i32.store16" },
  i32: { bytes: 4, sign: "_s", scalar: "i32", shape: "i32x4", load: "i32.load", store: "i32.store" },
  u32: { bytes: 4, sign: "_u", scalar: "i32", shape: "i32x4", load: "i32.load", store: "i32.store" },
  i64: { bytes: 8, sign: "_s", scalar: "i64", shape: "i64x2", load: "i64.load", store: "i64.store" },
  u64: { bytes: 8, sign: "_u", scalar: "i64", shape: "i64x2", load: "i64.load", store: "i64.store" },
  f32: { bytes: 4, sign: "", scalar: "f32", shape: "f32x4", load: "f32.load", store: "f32.store" },
  f64: { bytes: 8, sign: "", scalar: "f64", shape: "f64x2", load: "f64.load", store: "f64.store" },
  ptr: { bytes: 4, sign: "_u", scalar: "ptr", shape: "i32x4", load: "ptr.load", store: "ptr.store" },
  bool: { bytes: 1, sign: "_u", scalar: "i32", shape: "i8x16", load: "i32.load8_u", store: "i32.store8" },
};

export function bytesOf(element: Element): number {
  return ELEMENTS[element].bytes;
}

export function isSigned(element: Element): boolean {
  return ELEMENTS[element].sign === "_s";
}

export function isFloatElement(element: Element): element is FloatElement {
  return element === "f32" || element === "f64";
}

const SIGNED: Record<number, IntegerElement> = { 1: "i8", 2: "i16", 4: "i32", 8: "i64" };
const UNSIGNED: Record<number, IntegerElement> = { 1: "u8", 2: "u16", 4: "u32", 8: "u64" };

export function integerElement(bytes: number, signed: boolean): IntegerElement {
  return (signed ? SIGNED : UNSIGNED)[bytes]!;
}

const NARROWEST_FIRST: readonly IntegerElement[] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"];
const RANGES = Object.fromEntries(
  NARROWEST_FIRST.map((element) => [element, bitsRange(8 * bytesOf(element), isSigned(element))]),
) as Record<IntegerElement, Range>;

export function rangeOfElement(element: IntegerElement): Range {
  return RANGES[element];
}

/** Undefined when it takes more than 64 bits. */
export function narrowestElement(range: Range, minBytes = 1): IntegerElement | undefined {
  return NARROWEST_FIRST.find((element) => bytesOf(element) >= minBytes && rangeContains(RANGES[element], range));
}

export const REGISTER_BYTES = 16;
export const MAX_LANES = 16;

/** `[0, 1, …, 15]`, from which shuffles and lane numbers are made. */
export const BYTE_INDEXES: readonly number[] = Array.from({ length: REGISTER_BYTES }, (_, i) => i);

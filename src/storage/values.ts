import { isNested, type NestedType } from "../types/nested-type.ts";
import type { SqlType } from "../types/sql-type.ts";
import type { IntervalValue, NestedValue, SqlValue } from "../types/value.ts";
import {
  type ExactLayout,
  type FixedLayout,
  type FloatLayout,
  hasValidity,
  INLINE_BYTES,
  type Layout,
  VIEW_BYTES,
  viewBytes,
  widthOf,
} from "./layout.ts";
import type { Address, Memory } from "./memory/memory.ts";
import { COUNT_BYTES, shapeOf, slotOf } from "./nested-layout.ts";
import type { ColumnChunk } from "./scan/morsel.ts";

// A byte order mark inside a value is data.
export const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/** Up to this many characters, a loop over them is faster than a call to a decoder or an encoder. */
export const SHORT_TEXT = 64;
export const ASCII_END = 0x80;

/** Writes UTF-8 to memory that is not shared, and gives its length. */
export function encodeInto(text: string, bytes: Uint8Array, at: number): number {
  let bits = text.length > SHORT_TEXT ? ASCII_END : 0;
  if (bits === 0) for (let i = 0; i < text.length; i++) bits |= bytes[at + i] = text.charCodeAt(i);
  return bits < ASCII_END ? text.length : encoder.encodeInto(text, bytes.subarray(at)).written;
}

/** The bytes of a string, or of a value of the type `nested`. */
export function bytesOfValue(value: string | Uint8Array | NestedValue, nested?: NestedType): Uint8Array {
  if (nested) return encodeNested(value as NestedValue, nested).slice();
  return typeof value === "string" ? encoder.encode(value) : (value as Uint8Array);
}

function valueOfBytes(bytes: Uint8Array, type: SqlType, maxLength: number): SqlValue {
  if (isNested(type)) return decodeNested(bytes, type, maxLength);
  const kept = bytes.length > maxLength ? bytes.subarray(0, maxLength) : bytes;
  return type.id === "BLOB" ? kept : utf8.decode(kept);
}

function readInteger(view: DataView, at: Address, stored: ExactLayout["stored"]): bigint {
  switch (stored) {
    case "i8":
      return BigInt(view.getInt8(at));
    case "u8":
      return BigInt(view.getUint8(at));
    case "i16":
      return BigInt(view.getInt16(at, true));
    case "u16":
      return BigInt(view.getUint16(at, true));
    case "i32":
      return BigInt(view.getInt32(at, true));
    case "u32":
      return BigInt(view.getUint32(at, true));
    case "i64":
      return view.getBigInt64(at, true);
    case "u64":
      return view.getBigUint64(at, true);
    case "i128":
      return (view.getBigInt64(at + 8, true) << 64n) | view.getBigUint64(at, true);
  }
}

function readText(memory: Memory, view: Address, type: SqlType, maxLength: number): SqlValue {
  const length = memory.view.getUint32(view, true);
  const start = length > INLINE_BYTES ? memory.view.getUint32(view + 8, true) : view + 4;
  return valueOfBytes(memory.read(start, isNested(type) ? length : Math.min(length, maxLength)), type, maxLength);
}

/** A value that is neither NULL nor a string. */
export function readFixed(view: DataView, layout: ExactLayout | FloatLayout | FixedLayout, at: number): SqlValue {
  switch (layout.kind) {
    case "boolean":
      return view.getUint8(at) !== 0;
    case "exact":
      return readInteger(view, at, layout.stored) + layout.base;
    case "float":
      return layout.stored === "f32" ? view.getFloat32(at, true) : view.getFloat64(at, true);
    case "interval":
      return {
        months: view.getInt32(at, true),
        days: view.getInt32(at + 4, true),
        micros: view.getBigInt64(at + 8, true),
      };
  }
}

/**
 * One value for JavaScript. It is for constants, summaries and host functions; columns are read by generated code.
 * A string is cut to `maxLength` bytes, and a list to as many elements.
 */
export function readValue(
  memory: Memory,
  type: SqlType,
  layout: Layout,
  chunk: ColumnChunk,
  row: number,
  maxLength = Infinity,
): SqlValue {
  const { view } = memory;
  if (hasValidity(layout) && !view.getUint8(chunk.validity + row)) return null;
  const at = chunk.data + row * widthOf(layout);
  switch (layout.kind) {
    case "text":
      return readText(memory, at, type, maxLength);
    case "dictionary": {
      const code = Number(readInteger(view, at, layout.stored));
      return code
        ? readText(memory, (layout.shared?.entries ?? chunk.entries!) + code * VIEW_BYTES, type, maxLength)
        : null;
    }
    default:
      return readFixed(view, layout, at);
  }
}

/** The counterpart of `readValue`, for any layout but a dictionary. `allocate` gives room for a long string's bytes. */
export function writeValue(
  memory: Memory,
  layout: Layout,
  chunk: ColumnChunk,
  row: number,
  value: SqlValue,
  allocate: (bytes: number) => Address,
): void {
  const at = chunk.data + row * widthOf(layout);
  if (layout.nullable) memory.view.setUint8(chunk.validity + row, Number(value !== null));
  if (value === null) memory.bytes.fill(0, at, at + widthOf(layout));
  else if (layout.kind !== "text") writeFixed(memory.view, layout, at, value);
  else {
    const bytes = layout.nested
      ? encodeNested(value as NestedValue, layout.nested)
      : bytesOfValue(value as string | Uint8Array);
    const address = bytes.length > INLINE_BYTES ? allocate(bytes.length) : 0;
    if (address) memory.write(address, bytes);
    memory.write(at, viewBytes(bytes, address));
  }
}

function writeFixed(view: DataView, layout: Layout, at: number, value: SqlValue): void {
  const width = widthOf(layout);
  if (layout.kind === "boolean") view.setUint8(at, Number(value));
  else if (layout.kind === "float") view[width === 4 ? "setFloat32" : "setFloat64"](at, value as number, true);
  else if (layout.kind === "exact") {
    const integer = (value as bigint) - layout.base;
    if (width < 8) for (let i = 0; i < width; i++) view.setUint8(at + i, Number(integer) >> (8 * i));
    else view.setBigUint64(at, integer, true);
    if (width > 8) view.setBigInt64(at + 8, integer >> 64n, true);
  } else {
    const { months, days, micros } = value as IntervalValue;
    view.setInt32(at, months, true);
    view.setInt32(at + 4, days, true);
    view.setBigInt64(at + 8, micros, true);
  }
}

/** Where the children of a nested value lie. */
interface Children {
  readonly validityOffset: number;
  readonly bytesOffset: number;
  child(position: number): { readonly type: SqlType; readonly layout: Layout; readonly offset: number };
}

function childrenOf(type: NestedType, count: number): Children {
  if (type.id === "STRUCT") {
    const { slots, validityOffset, bytesOffset } = shapeOf(type);
    return { validityOffset, bytesOffset, child: (i) => slots[i]! };
  }
  const { layout, width } = slotOf(type.element);
  const validityOffset = COUNT_BYTES + count * width;
  return {
    validityOffset,
    bytesOffset: validityOffset + count,
    child: (i) => ({ type: type.element, layout, offset: COUNT_BYTES + i * width }),
  };
}

/** Values are built here, as a browser takes longer to make a buffer than to fill one. Larger ones get their own. */
const SCRATCH = new DataView(new ArrayBuffer(2 ** 14));

/** No fewer than the bytes of a value. A UTF-16 unit takes at most three. */
function roomFor(value: SqlValue, nested: NestedType | undefined): number {
  if (!nested) return typeof value === "string" ? 3 * value.length : value instanceof Uint8Array ? value.length : 0;
  if (value === null) return 0;
  const values = value as NestedValue;
  const children = childrenOf(nested, values.length);
  return values.reduce<number>((sum, child, i) => {
    const { layout } = children.child(i);
    return layout.kind === "text" ? sum + roomFor(child, layout.nested) : sum;
  }, children.bytesOffset);
}

/** The bytes of a nested value, which hold only until the next one is encoded. */
function encodeNested(whole: NestedValue, wholeType: NestedType): Uint8Array {
  const room = roomFor(whole, wholeType);
  const view = room > SCRATCH.byteLength ? new DataView(new ArrayBuffer(room)) : SCRATCH;
  const bytes = new Uint8Array(view.buffer);
  /** Gives the length. */
  const write = (start: number, value: SqlValue, type: NestedType | undefined): number => {
    if (typeof value === "string") return encodeInto(value, bytes, start);
    const values = value as NestedValue;
    if (!type) bytes.set(value as Uint8Array, start);
    if (!type || values.length === 0) return values.length;
    const children = childrenOf(type, values.length);
    bytes.fill(0, start, start + children.bytesOffset);
    if (type.id !== "STRUCT") view.setUint32(start, values.length, true);
    let end = 0;
    values.forEach((child, i) => {
      const { layout, offset } = children.child(i);
      bytes[start + children.validityOffset + i] = Number(child !== null);
      if (layout.kind === "text") {
        if (child !== null) end += write(start + children.bytesOffset + end, child, layout.nested);
        view.setUint32(start + offset, end, true);
      } else if (child !== null) writeFixed(view, layout, start + offset, child);
    });
    return children.bytesOffset + end;
  };
  return bytes.subarray(0, write(0, whole, wholeType));
}

function decodeNested(bytes: Uint8Array, type: NestedType, maxLength: number): NestedValue {
  if (bytes.length === 0) return [];
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const length = type.id === "STRUCT" ? type.fields.length : view.getUint32(0, true);
  const children = childrenOf(type, length);
  let end = children.bytesOffset;
  return Array.from({ length: type.id === "STRUCT" ? length : Math.min(length, maxLength) }, (_, i) => {
    if (!bytes[children.validityOffset + i]) return null;
    const { type: childType, layout, offset } = children.child(i);
    if (layout.kind !== "text" && layout.kind !== "dictionary") return readFixed(view, layout, offset);
    const start = end;
    end = children.bytesOffset + view.getUint32(offset, true);
    return valueOfBytes(bytes.subarray(start, end), childType, maxLength);
  });
}

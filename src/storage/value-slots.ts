// `readValue` and `writeValue` for one type, in a slot of sixteen bytes. Host functions use them for every row, so the
// commonest values have short cuts that allocate nothing.
import type { SqlType } from "../types/sql-type.ts";
import type { SqlValue } from "../types/value.ts";
import { INLINE_BYTES, layoutOfType } from "./layout.ts";
import { takeFromBump } from "./memory/bump.ts";
import type { Heap } from "./memory/heap.ts";
import type { Address } from "./memory/memory.ts";
import { ASCII_END, encodeInto, readValue, SHORT_TEXT, utf8, writeValue } from "./values.ts";

export type ValueReader = (slot: Address) => SqlValue;
/** `bump` is where a long string's bytes go. NULL is written as zeros. */
export type ValueWriter = (slot: Address, value: SqlValue, bump: Address) => void;

const codesByLength = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => Array<number>(length).fill(0));
/** A browser's encoder does not write to shared memory. */
const encoded = new Uint8Array(2 ** 16);

function readString(heap: Heap, slot: Address): string {
  const { view, bytes } = heap;
  const length = view.getUint32(slot, true);
  const start = length > INLINE_BYTES ? view.getUint32(slot + 8, true) : slot + 4;
  const codes = codesByLength[length];
  let bits = codes ? 0 : ASCII_END;
  if (codes) for (let i = 0; i < length; i++) bits |= codes[i] = bytes[start + i]!;
  return bits < ASCII_END ? String.fromCharCode(...codes!) : utf8.decode(heap.read(start, length));
}

function writeString(heap: Heap, slot: Address, text: string, bump: Address): void {
  const length = encodeInto(text, encoded, 0);
  const start = length > INLINE_BYTES ? takeFromBump(heap, bump, length) : slot + 4;
  const { view, bytes } = heap;
  for (let at = 4; at < 16; at += 4) view.setUint32(slot + at, 0);
  if (length > SHORT_TEXT) bytes.set(encoded.subarray(0, length), start);
  else for (let i = 0; i < length; i++) bytes[start + i] = encoded[i]!;
  view.setUint32(slot, length, true);
  if (length <= INLINE_BYTES) return;
  view.setUint32(slot + 4, view.getUint32(start, true), true);
  view.setUint32(slot + 8, start, true);
}

export function valueReader(heap: Heap, type: SqlType): ValueReader {
  if (type.id === "VARCHAR") return (slot) => readString(heap, slot);
  if (type.id === "DOUBLE") return (slot) => heap.view.getFloat64(slot, true);
  const layout = layoutOfType(type, false);
  return (slot) => readValue(heap, type, layout, { data: slot, validity: 0 }, 0);
}

export function valueWriter(heap: Heap, type: SqlType): ValueWriter {
  const layout = layoutOfType(type, false);
  return (slot, value, bump) => {
    // A UTF-16 unit takes at most three bytes.
    if (typeof value === "string" && 3 * value.length <= encoded.length) writeString(heap, slot, value, bump);
    else if (typeof value === "number" && type.id === "DOUBLE") heap.view.setFloat64(slot, value, true);
    else writeValue(heap, layout, { data: slot, validity: 0 }, 0, value, (bytes) => takeFromBump(heap, bump, bytes));
  };
}

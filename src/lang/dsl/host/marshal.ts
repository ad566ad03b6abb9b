import { invalidInput, QueryError } from "../../../types/diagnostic.ts";
import { MAX_LENGTH } from "../limits.ts";
import { itemBytes } from "../slice.ts";
import { ARRAYS, isBig, isNumber, itemOf, type NumberArray, type NumberType, type Type } from "../types.ts";
import type { ExecutionState } from "./context.ts";

/** A JavaScript value as Wasm passes it: a number or `ptr` as one machine value, a string or list as two. */
export type WasmValue = number | bigint | readonly [address: number, length: number];

export type Encoder = (value: unknown, state: ExecutionState) => WasmValue;
/** `length` follows an address. */
export type Decoder = (state: ExecutionState, value: number | bigint, length?: number) => unknown;

const utf8 = new TextEncoder();
const text = new TextDecoder("utf-8", { ignoreBOM: true });

export function wrongValue(what: string, wanted: string, value: unknown): QueryError {
  const found = value === undefined || value === null ? String(value) : (Object(value).constructor?.name ?? "Object");
  return invalidInput(`${what} must be ${wanted}, but is ${found}.`);
}

/** The engine's own copy of a name, by which it finds a property several times faster than by a piece of other text. */
export function propertyKey(name: string): string {
  return Object.keys({ [name]: 0 })[0]!;
}

function checkedLength(what: string, length: number): number {
  if (length <= MAX_LENGTH) return length;
  throw new QueryError({ code: "limit-exceeded", message: `${what} is longer than the limit of ${MAX_LENGTH}.` });
}

export function viewOf(buffer: ArrayBufferLike, type: NumberType, address: number, length: number): NumberArray {
  return new (ARRAYS[type] as new (...args: unknown[]) => NumberArray)(buffer, address, length);
}

/** `to` and `from` have one type, or `from` is a plain array of what `to` holds. */
export function copyInto(to: NumberArray, from: ArrayLike<unknown>, offset?: number): void {
  (to as Float64Array).set(from as Float64Array, offset);
}

/** An integer that does not fit wraps, as it does in a typed array. `what` names the value in errors. */
export function numberEncoder(type: NumberType, what: string): (value: unknown) => number | bigint {
  const isWide = isBig(type);
  const usual = isWide ? "bigint" : "number";
  const convert = (value: unknown): number | bigint => {
    if (typeof value === usual) return value as number | bigint;
    if (typeof value === "boolean" || Number.isInteger(value)) return isWide ? BigInt(value as number) : Number(value);
    throw wrongValue(what, `a ${usual} (${type})`, value);
  };
  return isWide ? convert : (value) => (typeof value === "number" ? value : convert(value));
}

export function encoder(type: Type, what: string): Encoder {
  if (isNumber(type)) return numberEncoder(type, what);
  if (type === "ptr") return (value, { objects }) => objects.push(value) - 1;
  if (type === "void") return () => 0;
  if (type === "string") {
    return (value, state) => {
      if (typeof value !== "string") throw wrongValue(what, "a string", value);
      // A UTF-16 unit takes at most three bytes.
      const room = 3 * checkedLength(what, value.length);
      const address = state.take(room);
      const { written } = utf8.encodeInto(value, state.heap.bytes.subarray(address, address + room));
      return [address, checkedLength(what, written)];
    };
  }
  const item = itemOf(type)!;
  const Typed = item === "string" ? undefined : ARRAYS[item];
  const encodeItem = encoder(item, `${what}'s item`);
  return (value, state) => {
    if (!Array.isArray(value) && !(Typed && value instanceof Typed))
      throw wrongValue(what, `an Array${Typed ? ` or ${Typed.name}` : ""} (${type})`, value);
    const length = checkedLength(what, value.length);
    const items = Array.isArray(value) ? Array.from(value, (entry) => encodeItem(entry, state)) : value;
    const address = state.take(length * itemBytes(item));
    const { buffer } = state.heap.bytes;
    if (item === "string") copyInto(viewOf(buffer, "u32", address, 2 * length), (items as WasmValue[]).flat());
    else copyInto(viewOf(buffer, item, address, length), items);
    return [address, length];
  };
}

/** Wasm hands every integer over as signed. */
export function numberDecoder(type: Type): ((value: number | bigint) => number | bigint) | undefined {
  if (type === "u32") return (value) => (value as number) >>> 0;
  return type === "u64" ? (value) => BigInt.asUintN(64, value as bigint) : undefined;
}

/** Strings and lists are copied out, so they outlast the execution. */
export function decoder(type: Type): Decoder {
  if (type === "ptr") return ({ objects }, value) => objects[value as number];
  const item = itemOf(type);
  if (!item) {
    const decode = numberDecoder(type);
    return (_, value) => (decode ? decode(value) : value);
  }
  return ({ heap: { bytes } }, value, length = 0) => {
    const address = (value as number) >>> 0;
    const stringAt = (start: number, size: number): string => text.decode(bytes.subarray(start, start + size));
    if (type === "string") return stringAt(address, length);
    if (item !== "string") return viewOf(bytes.buffer, item, address, length).slice();
    const words = new Uint32Array(bytes.buffer, address, 2 * length);
    return Array.from({ length }, (_, i) => stringAt(words[2 * i]!, words[2 * i + 1]!));
  };
}

import type { Literal } from "./ast.ts";
import type { Runtime } from "./runtime.ts";
import { elementsOf, Slice, type Stored } from "./slice.ts";
import { bytesOfArray, itemOf, type NumberType, type Scalar, type Type, typedArray } from "./types.ts";

const utf8 = new TextEncoder();

export function emitConstant(runtime: Runtime, type: Type, value: Literal["value"]): Stored {
  const { b } = runtime;
  if (typeof value === "string") {
    const bytes = utf8.encode(value);
    return new Slice("u8", runtime.data(bytes), b.i32(bytes.length));
  }
  if (typeof value !== "object") return b.constant(elementsOf(type)[0]!, value);
  const item = itemOf(type)!;
  return item === "string" ? strings(runtime, value as readonly string[]) : numbers(runtime, item, value);
}

function numbers(runtime: Runtime, item: NumberType, values: readonly Scalar[]): Slice {
  return new Slice(item, runtime.data(bytesOfArray(typedArray(item, values))), runtime.b.i32(values.length));
}

/** Constant data cannot hold addresses, so the list is made from the strings' bytes and where each starts. */
function strings(runtime: Runtime, values: readonly string[]): Slice {
  const offsets = [0];
  for (const value of values) offsets.push(offsets.at(-1)! + utf8.encode(value).length);
  const bytes = runtime.data(utf8.encode(values.map(wellFormed).join("")));
  const starts = numbers(runtime, "i32", offsets);
  return Slice.allocate(runtime, "string", runtime.b.i32(values.length)).fill((i) => {
    const start = starts.number(i);
    return new Slice("u8", bytes.add(start), starts.number(i.add(1)).sub(start));
  });
}

/** Half a surrogate pair must not meet its other half in the next string. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

import { type Element, ELEMENTS, REGISTER_BYTES } from "./element.ts";
import { registerCount } from "./lanes.ts";
import { Value } from "./value.ts";

const VECTOR_LOADS: Record<number, string> = { 2: "v128.load16_splat", 4: "v128.load32_zero", 8: "v128.load64_zero" };
const VECTOR_STORES: Record<number, string> = {
  2: "v128.store16_lane",
  4: "v128.store32_lane",
  8: "v128.store64_lane",
};

/** In memory a `bool` is one byte, 0 or 1. */
export function load(address: Value, element: Element, offset: number, lanes: number, invariant: boolean): Value {
  const { b } = address;
  const { bytes, load: scalarOp } = ELEMENTS[element];
  const from = [address.scalar("an address")];
  if (lanes === 1) return new Value(b, element, [b.emit(scalarOp, from, offset, invariant)]);
  if (element === "bool") return load(address, "i8", offset, lanes, invariant).gt(0);
  const op = VECTOR_LOADS[lanes * bytes] ?? "v128.load";
  const parts = Array.from({ length: registerCount(lanes, bytes) }, (_, i) =>
    b.emit(op, from, offset + i * REGISTER_BYTES, invariant),
  );
  return new Value(b, element, parts, lanes);
}

export function store(address: Value, value: Value, offset: number): void {
  const { element, lanes, parts } = value.element === "bool" ? value.to("u8") : value;
  const { bytes, store: scalarOp } = ELEMENTS[element];
  const op = lanes === 1 ? scalarOp : (VECTOR_STORES[lanes * bytes] ?? "v128.store");
  const to = address.scalar("an address");
  parts.forEach((part, i) => address.b.emit(op, [to, part], offset + i * REGISTER_BYTES));
}

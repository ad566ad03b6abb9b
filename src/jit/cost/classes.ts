import type { InstructionClass } from "../../types/api/machine.ts";
import type { Step } from "./flow.ts";

/** How many instructions a processor looks ahead, past one that waits. It is assumed, not measured. */
export const WINDOW = 200;

/** The class of an instruction, and how many of that class it is worth. The first match counts. */
const CLASSES: readonly (readonly [RegExp, InstructionClass, number])[] = [
  [/^(const|param|phi|output|unreachable|v128\.const)$|_bits$|wrap_i64|extend_i32_u/, "integer", 0],
  [/atomic/, "atomic", 1],
  [/load/, "load", 1],
  [/store/, "store", 1],
  // These leave generated code, and what they do there is not known.
  [/^call$|^memory\./, "integer", 200],
  [/^i\d\d\.(div|rem)/, "divide", 1],
  [/div|sqrt/, "floatDivide", 1],
  [/^i\d\d\.mul/, "multiply", 1],
  [/^i64x2\.mul/, "wideMultiply", 1],
  [/^i\d+x\d+\.(ext)?mul/, "vectorMultiply", 1],
  [/bitmask/, "bitmask", 1],
  [/any_true|^i\d\d\.popcnt/, "transfer", 2],
  [/splat|_lane|reinterpret|^f\d\d\.convert|^i\d\d\.trunc/, "transfer", 1],
  [/^f/, "float", 1],
  [/x\d|^v128/, "vector", 1],
];

const known = new Map<string, { readonly kind: InstructionClass; readonly units: number }>();

export function classOf(op: string): { readonly kind: InstructionClass; readonly units: number } {
  if (!known.has(op)) {
    const [, kind, units] = CLASSES.find(([pattern]) => pattern.test(op)) ?? [op, "integer", 1];
    known.set(op, { kind, units });
  }
  return known.get(op)!;
}

export function instructionsIn(steps: readonly Step[]): number {
  return steps.reduce((total, { op, runs }) => total + runs * classOf(op).units, 0);
}

/** Instructions of one port wait for each other, and those of different ports run side by side. */
export const PORT_OF: Readonly<Record<InstructionClass, "scalar" | "vector" | "memory">> = {
  integer: "scalar",
  multiply: "scalar",
  divide: "scalar",
  float: "vector",
  floatDivide: "vector",
  vector: "vector",
  vectorMultiply: "vector",
  wideMultiply: "vector",
  bitmask: "vector",
  transfer: "vector",
  load: "memory",
  store: "memory",
  atomic: "memory",
};

/** The bytes that a load or a store moves, and zero for any other instruction. */
export function bytesMoved(op: string): number {
  if (!/load|store|atomic/.test(op)) return 0;
  const bits = /(?:load|store)(\d+)/.exec(op) ?? /^[a-z](\d+)/.exec(op);
  return bits ? Number(bits[1]) / 8 : 4;
}

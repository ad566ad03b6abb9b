import { Exact } from "../../jit/exact.ts";
import { generalisedLayout, loadRow, type Slice, SLICE_PARAMS, sliceArguments } from "../column-kernels.ts";
import { layoutKey } from "../layout.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import { allocateZeroed, kernel } from "../memory/runtime.ts";
import { decode, present } from "../staged/datum.ts";
import { hashOf } from "../staged/hash.ts";

/**
 * A HyperLogLog sketch of a column's distinct values. A value's hash picks a register, which keeps the longest run of
 * leading zeros among the hashes that it has seen. It does not depend on the layout that the values were stored in.
 */
export type Sketch = Uint8Array;

/** With 4,096 registers, a count is typically within 2%. */
const INDEX_BITS = 12;
const REGISTERS = 2 ** INDEX_BITS;
const MIXER = 0xbf58_476d_1ce4_e5b9n;

/** A sketch in shared memory. Workers may add to it at once: the rare update that is lost only blurs an estimate. */
export function allocateSketch(heap: Heap, arena: Arena): Address {
  return allocateZeroed(heap, arena, REGISTERS);
}

export function readSketch(heap: Heap, registers: Address): Sketch {
  return heap.read(registers, REGISTERS);
}

export function sketchSlices(heap: Heap, arena: Arena, slices: readonly Slice[]): Sketch {
  const registers = allocateSketch(heap, arena);
  for (const slice of slices) addToSketch(heap, slice, registers);
  const sketch = readSketch(heap, registers);
  heap.free(registers);
  return sketch;
}

export function mergeSketches([first, ...others]: readonly Sketch[]): Sketch {
  const merged = first!.slice();
  for (const other of others) for (let i = 0; i < REGISTERS; i++) merged[i] = Math.max(merged[i]!, other[i]!);
  return merged;
}

export function addToSketch(heap: Heap, slice: Slice, target: Address): void {
  const base = slice.layout.kind === "exact" ? slice.layout.base : 0n;
  const layout = generalisedLayout(slice.layout.kind === "exact" ? { ...slice.layout, base: 0n } : slice.layout);
  const addValues = kernel(
    heap,
    `sketch_${layoutKey(layout)}`,
    [...SLICE_PARAMS, "i64", "ptr"],
    (b, data, validity, entries, count, lowBase, registers) =>
      b.for(0, count, (row) => {
        const { value, valid } = decode(loadRow(layout, [data, validity, entries], row));
        const whole = value instanceof Exact ? Exact.of(value.to("i64").add(lowBase)) : value;
        // Mixed once more, as values in even steps would otherwise fill the registers more evenly than chance does.
        const once = hashOf([present(b, whole)]);
        const hash = once.xor(once.shr(29)).mul(MIXER);
        const register = registers.at(hash.shr(64 - INDEX_BITS), 1);
        const run = hash.shl(INDEX_BITS).unary("clz").add(1).to("u8");
        b.if(valid.and(run.gt(register.load("u8"))), () => register.store(run));
      }),
  );
  addValues(...sliceArguments(slice), BigInt.asIntN(64, base), target);
}

export function countDistinct(sketch: Sketch): number {
  const withRun = new Uint32Array(66);
  for (let i = 0; i < REGISTERS; i++) if (sketch[i]! > 0) withRun[sketch[i]!]!++;
  withRun[0] = withRun.reduce((empty, registers) => empty - registers, REGISTERS);
  const harmonic = withRun.reduce((sum, registers, run) => sum + registers / 2 ** run, 0);
  const estimate = REGISTERS ** 2 / (2 * Math.LN2 * harmonic);
  // While many registers are empty, their number says more.
  const isSparse = estimate < 2.5 * REGISTERS && withRun[0] > 0;
  return Math.round(isSparse ? REGISTERS * Math.log(REGISTERS / withRun[0]) : estimate);
}

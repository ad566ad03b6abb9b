import type { Element } from "../../jit/element.ts";
import { compileModule } from "../../jit/module.ts";
import { type Body, buildFunction, declareImport } from "../../jit/routine.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { refillBump } from "./bump.ts";
import type { Arena, Heap } from "./heap.ts";
import type { Address } from "./memory.ts";

/** Stages `Heap.allocate`. The size is a double, so that one too large for an address is refused rather than wrapped. */
export const allocateBlock = declareImport("allocate", ["ptr", "f64"], ["ptr"]);
export const freeBlock = declareImport("free", ["ptr"], []);

/** Throws if the query has been stopped. It is for work on one row that can take long, such as sorting a huge group. */
export const checkStop = declareImport("check_stop", [], []);

/** Gives a module the heap's memory and its allocator. */
export function instantiate(
  heap: Heap,
  module: WebAssembly.Module,
  imports?: WebAssembly.ModuleImports,
): WebAssembly.Exports {
  const env = {
    memory: heap.wasm,
    allocate: (arena: Arena, bytes: number): Address => heap.allocate(arena >>> 0, bytes),
    free: (block: Address): void => heap.free(block >>> 0),
    refill: (bump: Address, bytes: number): Address => refillBump(heap, bump >>> 0, bytes >>> 0),
    check_stop(): void {},
    ...imports,
  };
  return new WebAssembly.Instance(module, { env }).exports;
}

type Arguments<Params extends readonly Element[]> = {
  -readonly [I in keyof Params]: Params[I] extends "i64" | "u64" ? bigint : number;
};

/** Returns the kernel's one 32-bit or floating-point result, if it has one. An address needs `>>> 0`. */
export type HeapKernel<Params extends readonly Element[]> = (...args: Arguments<Params>) => number;

const kernels = new WeakMap<Heap, Map<string, unknown>>();

/**
 * A generated function for JavaScript to call. It is staged the first time that a thread asks for this `name`, which
 * must therefore tell apart everything that `body` is specialised to.
 */
export function kernel<const Params extends readonly Element[]>(
  heap: Heap,
  name: string,
  params: Params,
  body: Body<Params>,
): HeapKernel<Params> {
  let cache = kernels.get(heap);
  if (!cache) kernels.set(heap, (cache = new Map()));
  heap.refresh();
  const create = (): unknown =>
    instantiate(heap, compileModule([buildFunction(name, params, body)], heap.shared).module)[name];
  // A decoder asks for each page, which is too often to keep the cache in the order of use.
  return (cache.get(name) ?? getOrCreateLru(cache, name, create)) as HeapKernel<Params>;
}

/** Typed arrays fill and copy shared memory an element at a time; Wasm does it in bulk. */
export function fillBytes(heap: Heap, to: Address, byte: number, bytes: number): void {
  kernel(heap, "fill", ["ptr", "i32", "i32"], (_, at, value, count) => at.fill(value, count))(to, byte, bytes);
}

export function copyBytes(heap: Heap, to: Address, from: Address, bytes: number): void {
  kernel(heap, "copy", ["ptr", "ptr", "i32"], (_, at, source, count) => at.copyFrom(source, count))(to, from, bytes);
}

export function allocateZeroed(heap: Heap, arena: Arena, bytes: number): Address {
  const block = heap.allocate(arena, bytes);
  fillBytes(heap, block, 0, bytes);
  return block;
}

import { getOrCreateLru } from "../types/collections.ts";
import { encodeModule } from "./encode.ts";
import type { IrFunction } from "./ir.ts";

export interface CompiledModule {
  /** Never reused on this thread, so that other threads can keep instances by it. */
  readonly id: number;
  readonly module: WebAssembly.Module;
}

const byContent = new Map<string, CompiledModule>();
const encodings = new WeakMap<WebAssembly.Module, Uint8Array>();
const asKey = new TextDecoder("latin1");
let lastId = 0;

/** Equal code gives the same module, which the browser may by then have optimised. */
export function compileModule(exported: readonly IrFunction[], sharedMemory: boolean): CompiledModule {
  const bytes = encodeModule(exported, sharedMemory);
  return getOrCreateLru(byContent, asKey.decode(bytes), () => {
    const module = new WebAssembly.Module(bytes);
    encodings.set(module, bytes);
    return { id: ++lastId, module };
  });
}

/** The bytes that `compileModule` compiled on this thread. */
export function encodingOf(module: WebAssembly.Module): Uint8Array {
  return encodings.get(module)!;
}

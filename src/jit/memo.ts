import { getOrCreateLru } from "../types/collections.ts";
import type { Builder } from "./builder.ts";
import type { Element } from "./element.ts";
import { fingerprint } from "./fingerprint.ts";
import type { IrFunction } from "./ir.ts";
import { type CompiledModule, compileModule } from "./module.ts";
import { type Body, buildFunction, verifyAndOptimise } from "./routine.ts";
import type { Value } from "./value.ts";

const MAX_FUNCTIONS = 2048;

const optimised = new Map<string, IrFunction>();

/**
 * As `finishFunction`, but a function that has been staged before is the same object as then. That spares it the
 * passes, and a module of such functions its encoding, which together cost more than staging does.
 */
export function finishShared(b: Builder, name: string, results: readonly Value[] = []): IrFunction {
  const fn = b.finish(name, results);
  return getOrCreateLru(optimised, fingerprint(fn), () => verifyAndOptimise(fn), MAX_FUNCTIONS);
}

export function buildShared<const Params extends readonly Element[]>(
  name: string,
  params: Params,
  body: Body<Params>,
): IrFunction {
  return buildFunction(name, params, body, finishShared);
}

const modules = {
  shared: new WeakMap<IrFunction, CompiledModule>(),
  unshared: new WeakMap<IrFunction, CompiledModule>(),
};

/** The module that exports a function from `finishShared`. */
export function moduleOf(fn: IrFunction, sharedMemory: boolean): CompiledModule {
  const known = sharedMemory ? modules.shared : modules.unshared;
  if (!known.has(fn)) known.set(fn, compileModule([fn], sharedMemory));
  return known.get(fn)!;
}

import { getOrCreateLru } from "../types/collections.ts";
import type { Builder } from "./builder.ts";
import { removeDeadCode } from "./dead-code.ts";
import type { Element } from "./element.ts";
import { encodedOnly } from "./encode.ts";
import { fingerprint } from "./fingerprint.ts";
import type { IrFunction } from "./ir.ts";
import { type CompiledModule, compileModule } from "./module.ts";
import { optimise } from "./optimise.ts";
import { type Body, buildFunction } from "./routine.ts";
import type { Value } from "./value.ts";
import { verify } from "./verify.ts";

/**
 * How much work goes into a function. A `listed` one is optimised, and keeps its IR and spans for a report. An `optimised`
 * one keeps only its encoding, as IR that outlives its query is most of what the garbage collector has to move. A `baseline`
 * one is not even optimised, for code that will run for less time than that takes.
 */
export type Tier = "listed" | "optimised" | "baseline";

const MAX_FUNCTIONS = 2048;
/** A larger function may need its values merged to stay within WebAssembly's limits. */
const MAX_BASELINE_SIZE = 4096;

const finished = new Map<string, IrFunction>();

function finishAs(tier: Tier, fn: IrFunction): IrFunction {
  verify(fn);
  if (tier === "listed") return optimise(fn);
  return encodedOnly(tier === "baseline" && fn.idCount <= MAX_BASELINE_SIZE ? removeDeadCode(fn) : optimise(fn));
}

/**
 * As `finishFunction`, but a function that has been staged before is the same object as then. That spares it the
 * passes, and a module of such functions its encoding, which together cost more than staging does.
 */
export function finishShared(
  b: Builder,
  name: string,
  results: readonly Value[] = [],
  tier: Tier = "listed",
): IrFunction {
  const fn = b.finish(name, results);
  const key = fingerprint(fn, { withSpans: tier === "listed" }) + tier;
  return getOrCreateLru(finished, key, () => finishAs(tier, fn), MAX_FUNCTIONS);
}

export function buildShared<const Params extends readonly Element[]>(
  name: string,
  params: Params,
  body: Body<Params>,
  tier?: Tier,
): IrFunction {
  return buildFunction(name, params, body, (b, _, results) => finishShared(b, name, results, tier));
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

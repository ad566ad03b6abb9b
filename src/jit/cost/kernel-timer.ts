import { compileModule } from "../module.ts";
import { buildFunction } from "../routine.ts";
import { FIRST_LINE, KERNELS, LINE_BYTES } from "./kernels.ts";

const PAGE_BYTES = 65536;
const NAMES = Object.keys(KERNELS);
/** Long enough to hide the call and the look at the clock, and short enough to end soon after the clock's tick. */
const CALL_MS = 0.02;
const MIN_SAMPLE_MS = 0.1;
const MAX_SAMPLE_MS = 1;
const TICKS_PER_SAMPLE = 20;
/** A browser may have its optimising compiler turned off. */
const MAX_WARMING_MS = 400;

let module: WebAssembly.Module | undefined;

/** All kernels are one function, so that the browser optimises them all at once. Our own passes would remove `idle`. */
function compileKernels(): WebAssembly.Module {
  const probe = buildFunction(
    "probe",
    ["i32", "i32", "i32"],
    (b, which, count, argument) =>
      NAMES.forEach((name, i) =>
        b.if(which.eq(i), () => {
          KERNELS[name]!(b, count, argument);
          b.return();
        }),
      ),
    (b, name) => b.finish(name),
  );
  return compileModule([probe], false).module;
}

function nextTick(): number {
  const before = performance.now();
  let now = before;
  while (now === before) now = performance.now();
  return now;
}

/** Times kernels in a memory of its own, which goes when the timer does. */
export class KernelTimer {
  private readonly probe: (which: number, count: number, argument: number) => void;
  private readonly sampleMs: number;
  /** For each kernel, the iterations that took about `CALL_MS` when it last ran. */
  private readonly counts = new Map<string, number>();

  constructor(lineBytes: number) {
    const pages = Math.ceil((FIRST_LINE + lineBytes) / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance((module ??= compileKernels()), { env: { memory } });
    this.probe = exports.probe as KernelTimer["probe"];
    const tickMs = Math.min(...[0, 1, 2].map(() => -nextTick() + nextTick()));
    this.sampleMs = Math.min(MAX_SAMPLE_MS, Math.max(MIN_SAMPLE_MS, TICKS_PER_SAMPLE * tickMs));
    this.warm();
  }

  /** Lays a cycle of pointers over `bytes`, and reads it, since writing in order may go past the caches. */
  link(bytes: number): void {
    for (const kernel of ["link", "stream"]) this.probe(NAMES.indexOf(kernel), bytes / LINE_BYTES, 1);
  }

  /** The nanoseconds of one iteration, from short calls between two ticks of the clock. */
  sample(kernel: string, argument = 1, count = this.counts.get(kernel) ?? 64): number {
    const which = NAMES.indexOf(kernel);
    const start = nextTick();
    let [iterations, elapsed] = [0, 0];
    for (; elapsed < this.sampleMs; elapsed = performance.now() - start) {
      this.probe(which, count, argument);
      iterations += count;
    }
    this.counts.set(kernel, Math.ceil((iterations * CALL_MS) / elapsed));
    return (elapsed * 1e6) / iterations;
  }

  /** The browser optimises a function in the background once it has run for a while, and uses that from the next call. */
  private warm(): void {
    const deadline = performance.now() + MAX_WARMING_MS;
    const best = { idle: Infinity, chain: Infinity };
    do {
      best.idle = Math.min(best.idle, this.sample("idle"));
      best.chain = Math.min(best.chain, this.sample("integer latency"), this.sample("integer latency"));
    } while (3 * best.idle > best.chain && performance.now() < deadline);
  }
}

/** Other programs only ever slow a sample, but the very fastest may be the clock's rounding. */
export function undisturbed(samples: readonly number[]): number {
  return samples.toSorted((x, y) => x - y)[1]!;
}

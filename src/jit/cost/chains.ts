// How long instructions wait for one another's results.
import type { Costs } from "../../types/api/machine.ts";
import { classOf, instructionsIn, WINDOW } from "./classes.ts";
import type { Flow, Loop, Step } from "./flow.ts";
import type { Access } from "./memory.ts";

export interface Timing {
  readonly costs: Costs;
  readonly accesses: ReadonlyMap<Step, Access>;
}

/** When a step has its value, given when its arguments have theirs. */
function readyAt(step: Step, argumentAt: (arg: Step) => number, { costs, accesses }: Timing): number {
  const { args, shares, op } = step;
  if (shares) return args.reduce((mean, arg, i) => mean + shares[i]! * argumentAt(arg), 0);
  const { kind, units } = classOf(op);
  const access = kind === "load" ? accesses.get(step) : undefined;
  const miss = access ? access.unforeseen * access.latency : 0;
  return Math.max(0, ...args.map(argumentAt)) + Math.max(miss, units * costs.instructions[kind].latency);
}

/** From the moment that `start` has its value until `end` has; zero if `end` does not need it. */
function latencyBetween(steps: readonly Step[], start: Step, end: Step, timing: Timing): number {
  const ready = new Map([[start, 0]]);
  for (let index = start.index + 1; index <= end.index; index++) {
    const step = steps[index]!;
    if (step.args.some((arg) => ready.has(arg)))
      ready.set(
        step,
        readyAt(step, (arg) => ready.get(arg) ?? 0, timing),
      );
  }
  return ready.get(end) ?? 0;
}

/** The longest path by which iterations wait for the one before: through a phi, or a store and the load of it. */
function carriedCycles({ steps }: Flow, { from, to, entry, carried }: Loop, timing: Timing): number {
  const body = steps.slice(from, to);
  const placeOf = ({ args, immediate }: Step): string => `${args[0]!.index} ${String(immediate)}`;
  const loads = new Map(body.filter(({ op }) => classOf(op).kind === "load").map((load) => [placeOf(load), load]));
  const throughMemory = body.map((store) => {
    const load = classOf(store.op).kind === "store" && loads.get(placeOf(store));
    if (!load) return 0;
    const repeats = store.args[0]!.index < from ? 1 : (timing.accesses.get(store)?.reach.repeats ?? 0);
    return repeats && repeats * store.runs * latencyBetween(steps, load, store, timing);
  });
  // A first iteration waits for none before it.
  const throughPhis = carried.map(([phi, next]) => (phi.runs - entry.runs) * latencyBetween(steps, phi, next, timing));
  // A short loop overlaps with its own next run.
  const exposed = Math.min(1, instructionsIn(body) / (WINDOW * entry.runs) || 0);
  return exposed * [...throughMemory, ...throughPhis].reduce((worst, cycles) => Math.max(worst, cycles), 0);
}

/** Loops that follow one another add up, and of a loop and those within it the slowest counts. */
export function chainCycles(flow: Flow, timing: Timing): number {
  // A loop is listed after those within it.
  const outermost: { from: number; cycles: number }[] = [];
  for (const loop of flow.loops) {
    let within = 0;
    while ((outermost.at(-1)?.from ?? -1) > loop.from) within += outermost.pop()!.cycles;
    outermost.push({ from: loop.from, cycles: Math.max(within, carriedCycles(flow, loop, timing)) });
  }
  return outermost.reduce((total, { cycles }) => total + cycles, 0);
}

/** For each step, the wait for its value since its loop's iteration began. A misprediction is found out only then. */
export function conditionLatencies({ steps, loops }: Flow, timing: Timing): Float64Array {
  const iterationStart = new Uint32Array(steps.length);
  for (const { from, to } of loops.toReversed()) iterationStart.fill(from, from, to);
  const ready = new Float64Array(steps.length);
  for (const step of steps) {
    const start = iterationStart[step.index]!;
    ready[step.index] = readyAt(step, ({ index }) => (index < start ? 0 : ready[index]!), timing);
  }
  return ready;
}

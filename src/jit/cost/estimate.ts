import type { Costs } from "../../types/api/machine.ts";
import type { PrimitiveReport } from "../../types/api/report.ts";
import type { IrFunction } from "../ir.ts";
import { chainCycles, conditionLatencies } from "./chains.ts";
import { bytesMoved, classOf, instructionsIn, PORT_OF } from "./classes.ts";
import type { Facts } from "./facts.ts";
import { type Step, traceFlow } from "./flow.ts";
import { type Caches, findAccesses, memoryCycles } from "./memory.ts";

export type Estimate = Pick<PrimitiveReport, "estimatedCyclesPerRow" | "estimatedBound" | "estimatedBytesPerRow">;

export interface Circumstances {
  readonly facts?: Facts;
  readonly rowsPerCall?: number;
  readonly caches?: Caches;
}

/**
 * The cost of one call for each of its rows. Throughput, chains and memory overlap, so only the worst of them counts.
 * Nothing useful runs after a mispredicted branch, so those come on top.
 */
export function estimate(
  fn: IrFunction,
  costs: Costs,
  { facts = new Map(), rowsPerCall = 1, caches = { streamedBytes: 0, recent: new Map() } }: Circumstances = {},
): Estimate {
  const flow = traceFlow(fn, facts);
  const { steps } = flow;
  const perCall = (amount: (step: Step) => number): number =>
    steps.reduce((total, step) => total + step.runs * amount(step), 0);
  const accesses = findAccesses(steps, costs, caches);
  const timing = { costs, accesses };
  const instructions = instructionsIn(steps);
  const portCycles = [...new Set(Object.values(PORT_OF))].map((port) =>
    perCall(({ op }) => {
      const { kind, units } = classOf(op);
      return PORT_OF[kind] === port ? units * costs.instructions[kind].throughput : 0;
    }),
  );
  const resolved = conditionLatencies(flow, timing);

  const throughput = Math.max(instructions * costs.instructions.integer.throughput, ...portCycles);
  const chain = chainCycles(flow, timing);
  const memory = memoryCycles(accesses, instructions, costs);
  const misses = perCall(({ misses = 0, index }) => misses * (costs.branchMiss + resolved[index]!));
  const bounds: [Estimate["estimatedBound"], number][] = [
    ["throughput", throughput],
    ["dependency chain", chain],
    ["memory", memory],
    ["branch misses", misses],
  ];
  return {
    estimatedCyclesPerRow: (Math.max(throughput, chain, memory) + misses) / rowsPerCall,
    estimatedBound: bounds.reduce((worst, bound) => (bound[1] > worst[1] ? bound : worst))[0],
    estimatedBytesPerRow: perCall(({ op }) => bytesMoved(op)) / rowsPerCall,
  };
}

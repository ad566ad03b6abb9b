import type { Costs, InstructionCost } from "../../types/api/machine.ts";
import { INSTRUCTION_CLASSES, LINE_BYTES, STEPS } from "./kernels.ts";
import { KernelTimer, undisturbed } from "./kernel-timer.ts";

export interface Calibration {
  readonly clockGHz: number;
  readonly costs: Costs;
}

const ROUNDS = 4;
const TABLE_SIZES = [2 ** 15, 2 ** 18, 2 ** 20, 2 ** 21, 2 ** 22, 2 ** 24];

let known: Calibration | undefined;

/** Measured when first asked for, in some tens of milliseconds. */
export function calibration(): Calibration {
  return (known ??= calibrate());
}

export function clockGHz(): number {
  return calibration().clockGHz;
}

function calibrate(): Calibration {
  const largest = TABLE_SIZES.at(-1)!;
  const timer = new KernelTimer(largest);
  const samples = new Map<string, number[]>();
  const take = (name: string, nanoseconds: number): unknown =>
    samples.set(name, [...(samples.get(name) ?? []), nanoseconds]);
  const takePair = (kernel: string, name = kernel): void => {
    for (const way of ["latency", "throughput"]) take(`${name} ${way}`, timer.sample(`${kernel} ${way}`) / STEPS);
  };

  // A kernel's samples are spread over the rounds, so that one interruption does not spoil them all.
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of INSTRUCTION_CLASSES) takePair(name);
    take("random branch", timer.sample("branch", 1));
    take("steady branch", timer.sample("branch", 0));
    for (let i = 0; i < ROUNDS; i++) takePair("integer");
  }
  for (const bytes of TABLE_SIZES) {
    timer.link(bytes);
    for (let round = 0; round < 2 * ROUNDS; round++) takePair("chase", String(bytes));
  }
  for (let round = 0; round < ROUNDS; round++) take("line", timer.sample("stream", 1, largest / LINE_BYTES));

  // Each step of the integer chain needs the one before, and takes one cycle on any processor.
  const rate = 1 / undisturbed(samples.get("integer latency")!);
  const cycles = (name: string): number => rate * undisturbed(samples.get(name)!);
  const pair = (name: string): InstructionCost => ({
    latency: cycles(`${name} latency`),
    throughput: cycles(`${name} throughput`),
  });
  return {
    clockGHz: rate,
    costs: {
      instructions: Object.fromEntries(INSTRUCTION_CLASSES.map((name) => [name, pair(name)])) as Costs["instructions"],
      // Half of the random branches are mispredicted.
      branchMiss: Math.max(0, 2 * (cycles("random branch") - cycles("steady branch"))),
      randomReads: TABLE_SIZES.map((bytes) => ({ bytes, ...pair(String(bytes)) })),
      streamedByte: cycles("line") / LINE_BYTES,
    },
  };
}

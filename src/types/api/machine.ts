/** Kinds of instruction that cost about the same. `transfer` moves a value between a scalar and a vector register. */
export type InstructionClass =
  | "integer"
  | "multiply"
  | "divide"
  | "float"
  | "floatDivide"
  | "vector"
  | "vectorMultiply"
  | "wideMultiply"
  | "bitmask"
  | "transfer"
  | "load"
  | "store"
  | "atomic";

export interface InstructionCost {
  /** Until the next instruction can use the result; for a store, until a load has the value back. */
  readonly latency: number;
  /** For each of many that do not wait for one another. */
  readonly throughput: number;
}

/** In cycles, as measured on this machine. */
export interface Costs {
  readonly instructions: Readonly<Record<InstructionClass, InstructionCost>>;
  readonly branchMiss: number;
  /** A read at a random place in so many bytes, by growing size. */
  readonly randomReads: readonly ({ readonly bytes: number } & InstructionCost)[];
  /** Reading, in order, more memory than the near caches hold. */
  readonly streamedByte: number;
}

/** The time of one read at a random place in so many bytes. */
export interface Latency {
  readonly bytes: number;
  readonly latencyNs: number;
}

/** What small generated programs measure of the processor that the engine runs on. */
export interface MachineProfile {
  readonly clockGHz: number;
  /** The steps of `latency`, nearest first: the most that each level held, and its latency. */
  readonly caches: readonly Latency[];
  readonly latency: readonly Latency[];
  readonly costs: Costs;
}

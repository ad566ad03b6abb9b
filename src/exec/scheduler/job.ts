import type { Callbacks, Slot } from "../../expr/frame.ts";
import type { StopFlag } from "../../io/stop-flag.ts";
import type { CompiledModule } from "../../jit/module.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { MorselSource } from "../../storage/scan/morsel.ts";
import type { SieveTerms } from "../../storage/scan/sieve.ts";
import type { TaskList } from "./tasks.ts";

/** Byte offsets into a job's control block, which all of its workers share. */
export const Control = {
  /** The next morsel that nobody has claimed. */
  next: 0,
  /** Set by a sink that has enough rows for now. Workers finish their morsels and claim no more. */
  paused: 4,
  /** The rows that all workers have collected since the last pause, and the quotas that they are held to. */
  collected: 8,
  pauseAt: 12,
  stopAt: 16,
  bytes: 20,
} as const;

/** The first slots of a pipeline's frame, which the worker sets for each part of a morsel. */
export const PartSlots = {
  /** The next row to read, and the end of the part. */
  next: 0,
  end: 4,
  morsel: 8,
  /** Goes up whenever a part may have other dictionaries than the one before. */
  dictionaries: 12,
  bytes: 16,
} as const;

/** Byte offsets into the slot of one source column. */
export const ColumnSlots = { data: 0, validity: 4, entries: 8, entryCount: 12, bytes: 16 } as const;

interface Shared {
  readonly control: Address;
  readonly stop: StopFlag;
}

/** A driver, and the frames to run it in. */
export interface Runnable {
  readonly code: CompiledModule;
  readonly callbacks: Callbacks;
  /** One for each worker. */
  readonly frames: readonly Address[];
  readonly columnSlots: readonly Slot[];
}

/** Its last column's address is where it writes the positions of the rows that pass. */
export type SieveJob = Runnable & SieveTerms;

export interface PipelineJob extends Shared, Runnable {
  readonly kind: "pipeline";
  readonly source: MorselSource;
  readonly sieves: readonly SieveJob[];
  readonly runsBackwards: boolean;
  /** The morsels that the pipeline had from earlier sources. */
  readonly firstMorsel: number;
  /** The most vectors that the driver may run before it returns to JavaScript. */
  readonly fuel: number;
  /** It is begun by one worker, which calls the others if it lasts. */
  readonly mayBeBrief: boolean;
  /** Whether each worker keeps a `WorkerLog`. */
  readonly isLogged: boolean;
  /** A worker leaves the job after a morsel that ends with more bytes in use, so that a sink can write some out. */
  readonly ceiling: number | undefined;
}

/** Each morsel is the task at that place of `order`. */
export type TaskJob = Shared & TaskList & { readonly order: readonly number[]; readonly arena: Arena };

/** Numbered morsels of work as plain data. Every worker gets the same job, and they claim its morsels in order. */
export type Job = PipelineJob | TaskJob;

export function morselCountOf(job: Job): number {
  return job.kind === "pipeline" ? job.source.morselCount : job.tasks.length;
}

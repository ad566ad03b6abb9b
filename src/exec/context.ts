import type { HeadStart } from "../io/remote/blob-scan.ts";
import type { Visits } from "../io/remote/visit.ts";
import type { Scratch } from "../io/scratch.ts";
import type { StopFlag } from "../io/stop-flag.ts";
import type { Plan, ScanPlan, SharedTable } from "../plan/plan.ts";
import { BUMP_BYTES, initialiseBump } from "../storage/memory/bump.ts";
import type { Arena, Heap } from "../storage/memory/heap.ts";
import type { Address } from "../storage/memory/memory.ts";
import { allocateZeroed } from "../storage/memory/runtime.ts";
import { type RefCounted, shareArena, type Shared } from "../storage/memory/shared.ts";
import type { Taper } from "../storage/scan/morsel.ts";
import type { Settings } from "../types/settings.ts";
import type { ReadShared } from "./operators/shared.ts";
import { QueryTrace } from "./profile/trace.ts";
import type { Batch } from "./operators/batches.ts";
import { ProgressMeter } from "./progress.ts";
import type { RuntimeFilter } from "./runtime-filter/publish.ts";
import { Control, type Job } from "./scheduler/job.ts";
import { Pacer } from "./scheduler/pacer.ts";
import type { Pool } from "./scheduler/pool.ts";
import { longestFirst, type TaskList } from "./scheduler/tasks.ts";
import type { Results } from "./scheduler/worker.ts";
import { Share } from "./spill/shares.ts";

/** What all queries of one database run on. */
export interface Machine {
  readonly heap: Heap;
  readonly pool: Pool;
  readonly scratch: Scratch;
  /** The table with which a filter turns a mask into row numbers. */
  readonly maskPositions: Address;
}

/** `compile` generates every pipeline but runs none; `profile` also times each primitive. */
export type Mode = "run" | "profile" | "compile";

export interface ContextOptions {
  readonly mode?: Mode;
  /** Zero at first. A statement that runs out of memory runs again with one more, and takes less at a time. */
  readonly spillLevel?: number;
  /** It takes as few rows at a time as the last attempt would, since it will get no other. */
  readonly isCautious?: boolean;
  /** Someone may ask for its pipelines, so it runs them even where it could do without. */
  readonly isReported?: boolean;
  /** The statement's use of the network's thread. */
  readonly visits?: Visits | undefined;
  readonly pacer?: Pacer;
}

/** A piece of memory that each worker has for itself, and that outlasts a pipeline. */
export interface WorkerState {
  readonly addresses: readonly Address[];
  readonly stride: number;
}

const MIN_MORSEL_ROWS = 16384;
const MAX_MORSEL_ROWS = 131072;
const TAPER_STEPS = 8;
/** Two workers' states never share a pair of cache lines. */
const STATE_ALIGNMENT = 128;
const MIN_PARALLEL_VALUES = 2 ** 16;
const MIN_ALLOWANCE_BYTES = 128 * 1024;
const WIDE_ROW_BYTES = 256;
/** Rows that are wider than that get by on the next attempt, with this many times less. */
const SPILL_LEVEL_STEP = 8;

/** One statement's execution. It owns all that the statement holds, and `close` gives it back however that ended. */
export class QueryContext {
  readonly machine: Machine;
  readonly heap: Heap;
  readonly settings: Settings;
  readonly mode: Mode;
  readonly arena: Arena;
  readonly stop: StopFlag;
  readonly pacer: Pacer;
  readonly spillLevel: number;
  readonly isCautious: boolean;
  readonly isReported: boolean;
  readonly visits: Visits | undefined;
  readonly progress = new ProgressMeter();
  readonly trace: QueryTrace;
  /** Each waits here from when its join has stored its rows until its scan starts. */
  readonly runtimeFilters = new Map<Plan, readonly RuntimeFilter[]>();
  /** What scans that are yet to start run as, with the cutoff of a top-N above in their filter. */
  readonly narrowedScans = new Map<Plan, ScanPlan>();
  /** How to read each table that a `with` or `recursive` node has defined. */
  readonly sharedTables = new Map<SharedTable, ReadShared>();
  /** Whether some operator may stop reading its input before the end. */
  hasLimit = false;
  /** Is told of a kept result's first rows while the rest are to come. They last as long as the query. */
  onFirstRows: ((batch: Batch) => void) | undefined;
  /** Its sources have fewer rows than `optimize_from_rows`. */
  readsLittle = false;
  /** Whether operators write what does not fit to temporary files. */
  spills: boolean;
  headStart: HeadStart | undefined;
  /** Elapsed milliseconds in which workers were running jobs. */
  runMs = 0;
  private readonly arenas = new Set<Arena>();
  private readonly cleanups: (() => void)[] = [];

  constructor(machine: Machine, settings: Settings, stop: StopFlag, options: ContextOptions = {}) {
    const { mode = "run", spillLevel = 0 } = options;
    this.machine = machine;
    this.heap = machine.heap;
    this.settings = settings;
    this.mode = mode;
    this.trace = new QueryTrace(mode === "profile");
    this.arena = this.createArena();
    this.stop = stop;
    this.pacer = options.pacer ?? new Pacer(stop);
    this.spillLevel = spillLevel;
    this.spills = spillLevel > 0;
    this.isCautious = options.isCautious ?? false;
    this.isReported = options.isReported ?? false;
    this.visits = options.visits;
  }

  /** For a part of the query that runs many times, and gives back all that it holds each time. It is not reported. */
  fork(mode: Mode = "run"): QueryContext {
    const { machine, settings, stop, pacer, spillLevel, isCautious, isReported } = this;
    const fork = new QueryContext(machine, settings, stop, { mode, pacer, spillLevel, isCautious, isReported });
    for (const [table, read] of this.sharedTables) fork.sharedTables.set(table, read);
    fork.hasLimit = this.hasLimit;
    fork.spills = this.spills;
    return fork;
  }

  /** For work on a part of `node`'s spilled rows that fits in memory. Once it is closed, its report is part of this one. */
  forkPiece(node: Plan): QueryContext {
    const fork = this.fork(this.mode);
    fork.spills = false;
    fork.onClose(() => {
      this.runMs += fork.runMs;
      this.trace.absorb(fork.trace, node);
    });
    this.onClose(() => fork.close());
    return fork;
  }

  /** A share of the memory that is free now. */
  allowance(share: number): number {
    const free = this.heap.limit - this.heap.usedBytes;
    return Math.max(MIN_ALLOWANCE_BYTES, (share * free) / SPILL_LEVEL_STEP ** Math.max(0, this.spillLevel - 1));
  }

  get heldBytes(): number {
    return [...this.arenas].reduce((sum, arena) => sum + this.heap.bytesIn(arena), 0);
  }

  /** For memory that may go before the query ends. */
  createArena(): Arena {
    const arena = this.heap.createArena();
    this.arenas.add(arena);
    return arena;
  }

  releaseArena(arena: Arena): void {
    this.heap.release(this.giveAway(arena));
  }

  /** Makes the caller the owner of an arena that is to outlast the query. */
  giveAway(arena: Arena): Arena {
    this.arenas.delete(arena);
    return arena;
  }

  /** Makes an arena of the query's one that tables can hold too. */
  share(arena: Arena): Shared<Arena> {
    return this.hold(shareArena(this.heap, this.giveAway(arena)));
  }

  /** Keeps something until the query ends. */
  hold<T extends RefCounted>(held: T): T {
    held.retain();
    this.onClose(() => held.release());
    return held;
  }

  onClose(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  close(): void {
    for (const arena of this.arenas) this.releaseArena(arena);
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }

  allocateZeroed(bytes: number): Address {
    return allocateZeroed(this.heap, this.arena, bytes);
  }

  /** It starts as zeros. */
  workerState(bytes: number): WorkerState {
    const stride = Math.ceil(bytes / STATE_ALIGNMENT) * STATE_ALIGNMENT;
    const first = this.allocateZeroed(stride * this.settings.threads);
    return { addresses: Array.from({ length: this.settings.threads }, (_, worker) => first + worker * stride), stride };
  }

  /** A bump allocator in `arena` for each worker. */
  workerBumps(arena: Arena): readonly Address[] {
    const { addresses } = this.workerState(BUMP_BYTES);
    for (const bump of addresses) initialiseBump(this.heap, bump, arena);
    return addresses;
  }

  /** Enough morsels to even out the workers' shares. `fanOut` is how many rows each source row may become. */
  morselRows(sourceRows: number, fanOut = 1): number {
    const even = Math.ceil(sourceRows / (8 * this.settings.threads) / MIN_MORSEL_ROWS) * MIN_MORSEL_ROWS;
    const rows = Math.max(Math.min(even, MAX_MORSEL_ROWS), MIN_MORSEL_ROWS, this.settings.vector_size);
    return Math.ceil(Math.min(rows / Math.max(1, Math.floor(fanOut / 8)), this.mostRowsAtOnce / fanOut));
  }

  /** Rows that are one morsel stay so, as they are not worth another worker. */
  taper(rows: number, morselRows: number): Taper | undefined {
    const { threads, vector_size } = this.settings;
    if (threads === 1 || rows <= morselRows) return undefined;
    return { workers: threads, stepRows: Math.max(vector_size, Math.ceil(morselRows / TAPER_STEPS)) };
  }

  /** For one worker to make before they are handed on or written. */
  get mostRowsAtOnce(): number {
    if (this.spillLevel === 0 && !this.isCautious) return Infinity;
    const share = this.isCautious && this.spillLevel < 2 ? Share.reading / SPILL_LEVEL_STEP : Share.reading;
    return Math.ceil(this.allowance(share) / (WIDE_ROW_BYTES * this.settings.threads));
  }

  workersFor(morsels: number): number {
    return Math.max(1, Math.min(this.settings.threads, morsels));
  }

  /** For tasks that have so many values among them. A few are done before another worker has heard of them. */
  workersForValues(values: number, tasks: number): number {
    return values < MIN_PARALLEL_VALUES ? 1 : this.workersFor(tasks);
  }

  /** Gives each task's result. */
  async runTasks<Result>(job: TaskList, workers = this.workersFor(job.tasks.length)): Promise<Result[]> {
    const control = this.allocateZeroed(Control.bytes);
    const results = await this.runJob(
      { ...job, order: longestFirst(job), arena: this.arena, control, stop: this.stop },
      workers,
    );
    this.heap.free(control);
    return results.sort(([x], [y]) => x - y).map(([, result]) => result as Result);
  }

  /** For work on rows that is too little for a job, so that it counts as running and not as compiling. */
  runDirectly(work: () => void): void {
    const start = performance.now();
    work();
    this.runMs += performance.now() - start;
  }

  async runJob(job: Job, workers: number): Promise<Results> {
    const start = performance.now();
    try {
      return await this.machine.pool.run(job, workers, this.pacer);
    } finally {
      this.runMs += performance.now() - start;
    }
  }
}

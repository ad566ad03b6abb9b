import type { Slot } from "../../expr/frame.ts";
import { moduleOf } from "../../jit/memo.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { memorySource, type MorselSource } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { Sampler } from "../profile/sampler.ts";
import type { PipelineTrace } from "../profile/trace.ts";
import { wallClock, type WorkerLog } from "../profile/worker-log.ts";
import { Control, type PipelineJob } from "../scheduler/job.ts";
import { Share } from "../spill/shares.ts";
import { driverOf } from "./driver.ts";
import type { Feed, Pipeline } from "./pipeline.ts";

/** The most rows between two looks at the clock and the cancel flag. */
const ROWS_PER_CALL = 32768;

/** About a millisecond's work. */
const LIGHT_ROWS = { read: 2 ** 17, counted: 2 ** 22 } as const;
const PLAIN_MORSEL_ROWS = 2 ** 10;

/** For a sink that collects rows. */
export interface Quota {
  /** Once this many have been collected for each worker, the pipeline pauses at the end of the morsels that are running. */
  readonly pauseAt?: number;
  /** No more than this many are wanted at all, so a worker that has them cuts its morsel short. */
  readonly stopAt?: number | undefined;
}

/** A compiled pipeline with a frame for each worker. */
export class PipelineRun {
  private readonly context: QueryContext;
  private readonly pipeline: Pipeline;
  private readonly job: { -readonly [Key in keyof PipelineJob]: PipelineJob[Key] };
  private readonly scratch: Arena;
  private readonly frames: Address[] = [];
  /** The morsels that are being run, and the number of the first among all that the pipeline has had. */
  private source: MorselSource;
  private firstMorsel = 0;
  private feed: Feed | undefined;
  private readonly isSkipped: boolean;
  private isClosed = false;
  private readonly sampler: Sampler | undefined;
  private readonly trace: PipelineTrace;

  constructor(pipeline: Pipeline, sinkName: string) {
    const { context, frame, source, control, columnSlots, segments, nodes } = pipeline;
    const { heap, stop } = context;
    const primitives = segments.flatMap((segment) => segment.primitives);
    const isLogged = context.mode === "profile";
    this.sampler = isLogged ? new Sampler(frame, segments) : undefined;
    const driver = driverOf(pipeline, this.sampler);
    const code = moduleOf(driver, heap.shared);
    this.trace = {
      name: `${pipeline.sourceName} → ${sinkName}`,
      nodes,
      primitives,
      driver,
      module: code.module,
      vectorBytesPerRow: pipeline.vectorBytesPerRow,
      measurements: [],
      logs: [],
    };
    context.trace.pipelines.push(this.trace);

    this.context = context;
    this.pipeline = pipeline;
    this.scratch = context.createArena();
    const isSkipped = (this.isSkipped = context.mode === "compile" || pipeline.isEmpty);
    this.source = isSkipped || "next" in source ? memorySource([]) : source;
    this.feed = !isSkipped && "next" in source ? source : undefined;
    const fuel = Math.ceil(ROWS_PER_CALL / context.settings.vector_size) + 1;
    const callbacks = { failures: frame.failures, hostCalls: frame.hostCalls };
    this.job = {
      kind: "pipeline",
      code,
      callbacks,
      columnSlots,
      sieves: pipeline.sieves,
      runsBackwards: pipeline.runsBackwards,
      fuel,
      isLogged,
      mayBeBrief: false,
      control,
      stop,
      source: this.source,
      firstMorsel: 0,
      frames: [],
      ceiling: undefined,
    };
  }

  get isFinished(): boolean {
    return !this.hasMorsels && !this.feed;
  }

  private get hasMorsels(): boolean {
    return this.context.heap.word(this.job.control + Control.next) < this.source.morselCount;
  }

  /** Runs until the source is used up or the sink pauses. The morsels that have run are then the first ones. */
  async advance({ pauseAt = Infinity, stopAt = Infinity }: Quota = {}): Promise<void> {
    const { context, job } = this;
    const set = (field: number, value: number): void =>
      context.heap.setWord(job.control + field, Math.min(value, 2 ** 32 - 1));
    set(Control.paused, 0);
    set(Control.collected, 0);
    set(Control.pauseAt, Math.min(pauseAt * context.settings.threads, stopAt));
    set(Control.stopAt, stopAt);
    const { sinkBuffers } = this.pipeline;
    const share = sinkBuffers.length > 0 ? context.allowance(Share.buffer) / sinkBuffers.length : Infinity;
    while (!this.isFinished && !context.heap.word(job.control + Control.paused)) {
      if (this.hasMorsels) {
        if (sinkBuffers.length > 0) job.ceiling = await this.makeRoom(share);
        // A recursion comes here in each round, and copying the job would be most of a small round's work.
        [job.source, job.firstMorsel, job.frames] = [this.source, this.firstMorsel, this.framesFor(this.source)];
        job.mayBeBrief = this.pipeline.mayBeBrief && isLight(this.source, job.columnSlots.length > 0);
        const logs = await context.runJob(job, job.frames.length);
        for (const [, log] of logs) this.trace.logs.push(log as WorkerLog);
        continue;
      }
      const source = await this.feed!.next();
      if (!source) this.feed = undefined;
      this.supply(source ?? memorySource([]));
    }
  }

  /** Flushes the sinks that have nearly used up their budgets, and returns the memory in use once they may have again. */
  private async makeRoom(share: number): Promise<number> {
    let room = 0;
    for (const sinkBuffer of this.pipeline.sinkBuffers) {
      const budget = (): number => sinkBuffer.budget?.(share) ?? share;
      if (sinkBuffer.heldBytes > 0.75 * budget()) await sinkBuffer.flush();
      room += Math.max(0, budget() - sinkBuffer.heldBytes);
    }
    return this.context.heap.usedBytes + room;
  }

  /** Gives a pipeline whose source is a feed its next rows. */
  supply(source: MorselSource): void {
    if (this.isSkipped) return;
    this.firstMorsel += this.source.morselCount;
    this.source = source;
    this.context.heap.setWord(this.job.control + Control.next, 0);
  }

  /** Starts the source again, with new values in some slots of every frame. */
  rewind(values: ReadonlyMap<Slot, number>): void {
    const { heap } = this.context;
    heap.setWord(this.job.control + Control.next, 0);
    for (const frame of this.framesFor(this.source))
      for (const [slot, value] of values) heap.setWord(frame + slot, value);
  }

  private framesFor({ morselCount }: MorselSource): Address[] {
    const { context, frames } = this;
    const workers = context.workersFor(morselCount);
    while (frames.length < workers)
      frames.push(this.pipeline.frame.instantiate(context.heap, context.arena, this.scratch, frames.length));
    return frames.slice(0, workers);
  }

  /** The memory of a result is not that of the operator which gave its rows. */
  close({ isResult = false } = {}): void {
    if (this.isClosed) return;
    this.isClosed = true;
    const { context, sampler, frames } = this;
    const { source, segments } = this.pipeline;
    if ("close" in source) source.close();
    const { heap, trace } = context;
    context.releaseArena(this.scratch);
    if (!sampler) return;
    for (const { primitives, tallies } of segments) {
      for (const primitive of primitives) this.trace.measurements.push(sampler.measure(heap, frames, primitive));
      for (const tally of tallies) trace.rows.set(tally.node, sampler.count(heap, frames, tally));
    }
    trace.charge(isResult ? undefined : this.trace.nodes.at(-1), context.heldBytes);
    trace.endedAt = wallClock();
  }
}

/** Morsels of few rows are a sign of costly ones. */
function isLight({ kind, rowCount, morselCount }: MorselSource, readsColumns: boolean): boolean {
  const mostRows = readsColumns ? LIGHT_ROWS.read : LIGHT_ROWS.counted;
  return kind === "memory" && rowCount <= mostRows && rowCount >= morselCount * PLAIN_MORSEL_ROWS;
}

export async function runPipeline(pipeline: Pipeline, sinkName: string): Promise<void> {
  const run = new PipelineRun(pipeline, sinkName);
  await run.advance();
  run.close();
}

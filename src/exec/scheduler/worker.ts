import { link, loadHosts, type Program } from "../../expr/callbacks.ts";
import { readCsvMorsel } from "../../formats/csv/table.ts";
import { readJsonMorsel } from "../../formats/json/table.ts";
import { readArrowMorsel } from "../../formats/arrow/read/format.ts";
import type * as IcebergReader from "../../formats/iceberg/reader.ts";
import { fileSetReader } from "../../formats/many/reader.ts";
import { readParquetMorsel } from "../../formats/parquet/morsel/reader.ts";
import { raiseFlag, Stop } from "../../io/stop-flag.ts";
import { Heap } from "../../storage/memory/heap.ts";
import {
  type MorselSource,
  type Part,
  type ReadMorsel,
  readMemoryMorsel,
  rowsIn,
  type ScanMeter,
} from "../../storage/scan/morsel.ts";
import { readBumpMorsel } from "../../storage/scan/bump-source.ts";
import { readRangeMorsel } from "../../storage/scan/range-relation.ts";
import type { Sieve } from "../../storage/scan/sieve.ts";
import { type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import { logMorsel, meterFor, wallClock, type WorkerLog } from "../profile/worker-log.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import {
  ColumnSlots,
  Control,
  type Job,
  morselCountOf,
  PartSlots,
  type PipelineJob,
  type Runnable,
  type SieveJob,
} from "./job.ts";
import { Pacer } from "./pacer.ts";
import { runTask } from "./tasks.ts";

let iceberg: typeof IcebergReader | undefined;

const READERS: Record<string, ReadMorsel<never>> = {
  memory: readMemoryMorsel,
  bumps: readBumpMorsel,
  range: readRangeMorsel,
  parquet: readParquetMorsel,
  arrow: readArrowMorsel,
  files: fileSetReader((kind) => READERS[kind] as ReadMorsel<MorselSource>),
  csv: readCsvMorsel,
  json: readJsonMorsel,
  iceberg: async (...args) => (iceberg ??= await import("../../formats/iceberg/reader.ts")).readIcebergMorsel(...args),
};

/** A vector may take a microsecond or a tenth of a second, so the driver's fuel follows what the last call took. */
const FIRST_FUEL = 2;
const CALL_MS = 2;

/** Tasks' results by their morsels' numbers, or a pipeline job's logs by their workers'. */
export type Results = [number, unknown][];

/** Runs jobs on one thread. The engine's thread has one too, as worker 0. */
export class JobWorker {
  readonly index: number;
  private readonly heap: Heap;
  private readonly programs = new Map<number, Program>();

  constructor(memory: WebAssembly.Memory | Heap, index: number) {
    this.heap = memory instanceof Heap ? memory : new Heap(memory);
    this.index = index;
  }

  /** Claims morsels until there are none left. A failure stops the query's other workers too. */
  async run(job: Job, pacer = new Pacer(job.stop), moving: ArrayBuffer[] = []): Promise<Outcome<Results>> {
    const { heap } = this;
    const outcome = await outcomeOf(async () => {
      if (job.kind === "pipeline") await loadHosts(job.callbacks);
      const results: Results = [];
      const log =
        job.kind === "pipeline" && job.isLogged
          ? { worker: this.index, busyMs: 0, morselSpans: [], accounts: [], steps: {} }
          : undefined;
      if (log) results.push([this.index, log]);
      while (!Atomics.load(heap.words, (job.control + Control.paused) >>> 2)) {
        const pause = pacer.checkpoint();
        if (pause) await pause;
        const morsel = Atomics.add(heap.words, (job.control + Control.next) >>> 2, 1);
        if (morsel >= morselCountOf(job)) break;
        if (job.kind === "pipeline")
          await this.runMorsel(job, job.runsBackwards ? morselCountOf(job) - 1 - morsel : morsel, pacer, log);
        else {
          const task = job.order[morsel]!;
          results.push([task, await runTask({ heap, pacer, arena: job.arena, worker: this.index, moving }, job, task)]);
        }
        if (job.kind === "pipeline" && job.ceiling && heap.usedBytes > job.ceiling) break;
      }
      return results;
    });
    if ("error" in outcome) raiseFlag(job.stop, Stop.failed);
    return outcome;
  }

  private async runMorsel(job: PipelineJob, index: number, pacer: Pacer, log: WorkerLog | undefined): Promise<void> {
    const [start, pausedBefore] = [log ? wallClock() : 0, pacer.pausedMs];
    const read = READERS[job.source.kind] as ReadMorsel<MorselSource>;
    const meter = log && meterFor(log);
    const sieves = job.sieves.map((sieve) => this.sieveOf(sieve, job.fuel, pacer, meter));
    const morsel = await read(this.heap, job.source, index, () => pacer.checkpoint(), meter, sieves);
    try {
      for (const part of morsel.parts) {
        this.point(job, job.firstMorsel + index, part);
        for (let pause; (pause = this.drive(job, job.fuel, pacer));) await pause;
      }
    } finally {
      morsel.release?.();
    }
    for (const account of morsel.accounts ?? []) log?.accounts.push(account);
    if (log) logMorsel(log, start, pacer.pausedMs - pausedBefore, rowsIn(morsel.parts));
  }

  /** Runs the part that the frame points at to its end, or until it has to wait for the promise that it gives. */
  private drive({ code, callbacks, frames }: Runnable, mostFuel: number, pacer: Pacer): Promise<void> | undefined {
    const program = getOrCreateLru(this.programs, code.id, () => link(this.heap, code.module));
    for (let fuel = FIRST_FUEL; ;) {
      const before = performance.now();
      if (program(callbacks, frames[this.index]!, fuel, pacer.throwIfStopped)) return undefined;
      fuel = Math.max(1, Math.min(mostFuel, Math.floor((fuel * CALL_MS) / (performance.now() - before + 0.1))));
      const pause = pacer.checkpoint();
      if (pause) return pause;
    }
  }

  private sieveOf(sieve: SieveJob, mostFuel: number, pacer: Pacer, meter: ScanMeter | undefined): Sieve {
    const { heap } = this;
    const frame = sieve.frames[this.index]!;
    const run: Sieve["run"] = async (columns, rows, out) => {
      const start = performance.now();
      // Each call counts as a new morsel, as it may have another dictionary at the same address.
      const call = heap.word(frame + PartSlots.morsel) + 1;
      this.point(sieve, call, { columns: [...columns, { data: out, validity: 0 }], from: 0, to: rows });
      for (let pause; (pause = this.drive(sieve, mostFuel, pacer));) await pause;
      const bytes = heap.word(frame + sieve.columnSlots.at(-1)! + ColumnSlots.data) - out;
      meter?.("sieve", start, rows, bytes);
      return bytes / 4;
    };
    return { ...sieve, run };
  }

  private point({ frames, columnSlots }: Runnable, morsel: number, { columns, from, to }: Part): void {
    const { words } = this.heap;
    const frame = frames[this.index]!;
    words[(frame + PartSlots.next) >>> 2] = from;
    words[(frame + PartSlots.end) >>> 2] = to;
    // An address stands for one dictionary only while its morsel is held.
    const isNew =
      words[(frame + PartSlots.morsel) >>> 2] !== morsel ||
      columnSlots.some((slot, i) => this.heap.word(frame + slot + ColumnSlots.entries) !== (columns[i]!.entries ?? 0));
    if (isNew) words[(frame + PartSlots.dictionaries) >>> 2]!++;
    words[(frame + PartSlots.morsel) >>> 2] = morsel;
    columnSlots.forEach((slot, i) => {
      const { data, validity, entries = 0, entryCount = 0 } = columns[i]!;
      words[(frame + slot + ColumnSlots.data) >>> 2] = data;
      words[(frame + slot + ColumnSlots.validity) >>> 2] = validity;
      words[(frame + slot + ColumnSlots.entries) >>> 2] = entries;
      words[(frame + slot + ColumnSlots.entryCount) >>> 2] = entryCount;
    });
  }
}

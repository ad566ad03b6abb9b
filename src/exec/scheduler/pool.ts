import type { Heap } from "../../storage/memory/heap.ts";
import { unwrap } from "../../types/diagnostic.ts";
import { type Dismiss, Helper, letterFor } from "./helper.ts";
import type { Job } from "./job.ts";
import type { Pacer } from "./pacer.ts";
import { JobWorker, type Results } from "./worker.ts";

/** Calling the other workers, and merging what they have made, takes about this long. */
const BRIEF_MS = 1;

/** The workers of one database. The calling thread is the first, so one thread and small jobs need no messages. */
export class Pool {
  private readonly heap: Heap;
  private readonly local: JobWorker;
  private readonly helpers: Helper[] = [];

  constructor(heap: Heap) {
    this.heap = heap;
    this.local = new JobWorker(heap, 0);
  }

  /** Starts workers until there are this many. */
  reserve(workers: number): void {
    while (this.helpers.length + 1 < workers) this.helpers.push(new Helper(this.heap, this.helpers.length + 1));
  }

  /** Settles only when every worker has left the job, so that its memory can then be freed. */
  async run(job: Job, workers: number, pacer: Pacer): Promise<Results> {
    if (workers === 1) return unwrap(await this.local.run(job, pacer));
    let called: Dismiss[] = [];
    const summon = (): void => {
      pacer.setAlarm(Infinity, undefined);
      this.reserve(workers);
      const letter = letterFor(job);
      called = this.helpers.slice(0, workers - 1).map((helper) => helper.call(job, letter));
    };
    if (job.kind === "pipeline" && job.mayBeBrief) pacer.setAlarm(BRIEF_MS, summon);
    else summon();
    const own = await this.local.run(job, pacer).finally(() => pacer.setAlarm(Infinity, undefined));
    const outcomes = [own, ...(await Promise.all(called.map((dismiss) => dismiss())))];
    const cause = outcomes.find((outcome) => "error" in outcome && outcome.error.code !== "cancelled");
    if (cause) unwrap(cause);
    return outcomes.flatMap(unwrap);
  }
}

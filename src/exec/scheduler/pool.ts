import { type Remote, transfer, wrap } from "comlink";
import { createNetworkPort } from "../../io/remote/link.ts";
import { crashThread, startHelper } from "../../io/threads.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { type Outcome, unwrap } from "../../types/diagnostic.ts";
import type { Job } from "./job.ts";
import type { Pacer } from "./pacer.ts";
import { type Helper, JobWorker, type Results } from "./worker.ts";

/** Calling the other workers, and merging what they have made, takes about this long. */
const BRIEF_MS = 1;

/** The workers of one database. The calling thread is the first, so one thread and small jobs need no messages. */
export class Pool {
  private readonly heap: Heap;
  private readonly local: JobWorker;
  private readonly helpers: Remote<Helper>[] = [];
  /** Those that are still loading, each with when it has done so. */
  private readonly loading = new Map<Remote<Helper>, Promise<void>>();

  constructor(heap: Heap) {
    this.heap = heap;
    this.local = new JobWorker(heap, 0);
  }

  /** Starts workers until there are this many. They end with this thread. */
  reserve(workers: number): void {
    while (this.helpers.length + 1 < workers) {
      const helper = wrap<Helper>(startHelper("execution"));
      const port = createNetworkPort();
      void helper.connect(transfer(port, [port]));
      const starting = helper.start(this.heap.wasm, this.helpers.push(helper));
      this.loading.set(
        helper,
        starting.then(() => void this.loading.delete(helper), crashThread),
      );
    }
  }

  /** Settles only when every worker has left the job, so that its memory can then be freed. */
  async run(job: Job, workers: number, pacer: Pacer): Promise<Results> {
    if (workers === 1) return unwrap(await this.local.run(job, pacer));
    const remote: Promise<Outcome<Results>>[] = [];
    let isOver = false;
    const summon = (): void => {
      pacer.setAlarm(Infinity, undefined);
      this.reserve(workers);
      for (const helper of this.helpers.slice(0, workers - 1)) {
        const join = (): unknown => isOver || remote.push(helper.run(job));
        // Loading takes longer than most jobs do, so only a profile waits for it.
        const loaded = job.kind === "pipeline" && job.isLogged ? undefined : this.loading.get(helper);
        if (loaded) void loaded.then(join);
        else join();
      }
    };
    if (job.kind === "pipeline" && job.mayBeBrief) pacer.setAlarm(BRIEF_MS, summon);
    else summon();
    const own = await this.local.run(job, pacer).finally(() => pacer.setAlarm(Infinity, undefined));
    isOver = true;
    const outcomes = [own, ...(await Promise.all(remote))];
    const cause = outcomes.find((outcome) => "error" in outcome && outcome.error.code !== "cancelled");
    if (cause) unwrap(cause);
    return new Map(outcomes.flatMap((outcome) => [...unwrap(outcome)]));
  }
}

import { transfer, type Remote, wrap } from "comlink";
import { createNetworkPort, adoptNetworkPort } from "../../io/remote/link.ts";
import type { StopFlag } from "../../io/stop-flag.ts";
import { crashThread, startHelper } from "../../io/threads.ts";
import { encodingOf } from "../../jit/module.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Outcome } from "../../types/diagnostic.ts";
import type { Job, PipelineJob } from "./job.ts";
import { type Letter, letterOf, Mailbox } from "./mailbox.ts";
import { Pacer } from "./pacer.ts";
import { JobWorker, type Results } from "./worker.ts";

/** Called once the job has no morsel left to claim. It settles when the helper has left the job, or will never join it. */
export type Dismiss = () => Promise<Outcome<Results>>;

const NO_RESULTS: Outcome<Results> = { value: [] };

const PLAIN_SOURCES = ["memory", "bumps"];

/** Undefined for a job that may hold what only a message can carry, such as a file or a host function's constants. */
export function letterFor(job: Job): Letter | undefined {
  if (job.kind !== "pipeline" || !PLAIN_SOURCES.includes(job.source.kind)) return undefined;
  if (job.sieves.length + job.callbacks.hostCalls.length > 0) return undefined;
  return letterOf({ ...job, stop: undefined, code: { id: job.code.id } }, encodingOf(job.code.module));
}

function jobIn(mailbox: Mailbox, stop: StopFlag): PipelineJob {
  const job = mailbox.read<PipelineJob>();
  const code = {
    id: job.code.id,
    // Asked for only if this thread has no instance of it yet. V8 shares the machine code of equal modules.
    get module(): WebAssembly.Module {
      return new WebAssembly.Module(mailbox.readCode());
    },
  };
  return { ...job, code, stop };
}

/** The engine's end of an execution thread, which ends with the engine's. */
export class Helper {
  private readonly thread: Remote<HelperThread>;
  private readonly mailbox: Mailbox;
  private isMailboxTaken = false;
  /** That of the query which the latest visit served. */
  private visitStop: StopFlag | undefined;
  private loading: Promise<void> | undefined;

  constructor(heap: Heap, index: number) {
    this.thread = wrap<HelperThread>(startHelper("execution"));
    this.mailbox = new Mailbox(index);
    const port = createNetworkPort();
    void this.thread.connect(transfer(port, [port]));
    this.loading = this.thread.start(heap.wasm, index).then(() => {
      this.loading = undefined;
    }, crashThread);
  }

  /** Most jobs are over before a helper has loaded, so none waits for one that has not begun. */
  call(job: Job, letter: Letter | undefined): Dismiss {
    if (this.isMailboxTaken) return this.send(job);
    if (!letter || job.stop !== this.visitStop) this.mailbox.endVisit();
    return letter ? this.offer(letter, job.stop) : this.send(job);
  }

  private send(job: Job): Dismiss {
    let outcome: Promise<Outcome<Results>> | undefined;
    const join = (): unknown => (outcome ??= this.thread.run(job));
    if (this.loading) void this.loading.then(join);
    else join();
    return () => (outcome ??= Promise.resolve(NO_RESULTS));
  }

  private offer(letter: Letter, stop: StopFlag): Dismiss {
    const { mailbox } = this;
    this.isMailboxTaken = true;
    this.visitStop = stop;
    const visit = mailbox.offer(letter);
    if (visit !== undefined) this.thread.visit(mailbox.buffer, visit, stop).catch(crashThread);
    return async () => {
      const isWithdrawn = mailbox.withdraw();
      if (!isWithdrawn) await mailbox.untilAnswered();
      this.isMailboxTaken = false;
      return isWithdrawn ? NO_RESULTS : mailbox.read<Outcome<Results>>();
    };
  }
}

/** What an execution thread exposes. */
export class HelperThread {
  private worker!: JobWorker;

  connect(network: MessagePort): void {
    adoptNetworkPort(network);
  }

  start(memory: WebAssembly.Memory, index: number): void {
    this.worker = new JobWorker(memory, index);
  }

  async run(job: Job): Promise<Outcome<Results>> {
    const moving: ArrayBuffer[] = [];
    return transfer(await this.worker.run(job, new Pacer(job.stop), moving), moving);
  }

  /** Runs one query's jobs as they come to the mailbox. An outcome is a short log, or one of the job's own failures, so it fits. */
  async visit(buffer: SharedArrayBuffer, visit: number, stop: StopFlag): Promise<void> {
    const [mailbox, pacer] = [new Mailbox(this.worker.index, buffer, visit), new Pacer(stop)];
    while (mailbox.take()) mailbox.answer(letterOf(await this.worker.run(jobIn(mailbox, stop), pacer))!);
  }
}

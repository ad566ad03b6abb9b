import { type Remote, wrap } from "comlink";
import { createStopFlag, raiseFlag, Stop, type StopFlag } from "../io/stop-flag.ts";
import { startThread, type Thread } from "../io/threads.ts";
import type { Engine } from "../session/engine.ts";
import type { Reply, RequestId } from "../session/services/queries.ts";
import { cancelled, invalidInput, type Outcome, QueryError, toDiagnostic, unwrap } from "../types/diagnostic.ts";
import type { OpenOptions, QueryOptions } from "./api.ts";
import type { EngineSetup } from "./engine-setup.ts";

const PROGRESS_INTERVAL_MS = 50;

type Send<T> = (engine: Remote<Engine>) => Promise<T>;

/** Names a request, and can stop it. */
export interface Ticket {
  readonly id: RequestId;
  readonly stop: StopFlag;
}

/** One life of the engine. */
interface Link {
  readonly thread: Thread;
  readonly engine: Remote<Engine>;
  readonly ready: Promise<void>;
  isReady: boolean;
  /** Fails each call that is under way. */
  readonly waiting: Set<(error: QueryError) => void>;
}

/** The engine's thread, and the calls to it. If it crashes, those that are under way fail, and the next starts another. */
export class Connection {
  private readonly setup: EngineSetup;
  private readonly onCrash: OpenOptions["onCrash"];
  private link: Link | undefined;
  private isClosed = false;
  private lastId = 0;

  constructor(setup: EngineSetup, onCrash: OpenOptions["onCrash"]) {
    this.setup = setup;
    this.onCrash = onCrash;
  }

  newTicket(): Ticket {
    return { id: ++this.lastId, stop: createStopFlag() };
  }

  /** An idle database does not keep a Node process from exiting. */
  async call<T>(send: Send<T>): Promise<T> {
    if (this.isClosed) throw closed();
    const link = (this.link ??= this.connect());
    const { thread, engine, ready, waiting } = link;
    let fail!: (error: unknown) => void;
    thread.keepAlive(true);
    try {
      return await new Promise<T>((resolve, reject) => {
        waiting.add((fail = reject));
        const sending = link.isReady ? send(engine) : ready.then(() => send(engine));
        sending.then(resolve, (error: unknown) => reject(asQueryError(error)));
      });
    } finally {
      waiting.delete(fail);
      // A thread that is being ended must keep the process alive for whoever awaits that.
      if (this.link === link) thread.keepAlive(waiting.size > 0);
    }
  }

  /** A call that may fail. */
  async ask<T>(send: Send<Outcome<T>>): Promise<T> {
    return unwrap(await this.call(send));
  }

  /** A call that reports its progress, and that the options' signal cancels. So does an `onProgress` that throws. */
  async request<T>(ticket: Ticket, { signal, onProgress }: QueryOptions, send: Send<Outcome<Reply<T>>>): Promise<T> {
    if (signal?.aborted) throw cancelled();
    let isRunning = true;
    let thrown: { error: unknown } | undefined;
    const cancel = (): void => void this.cancel(ticket);
    const poll = async (): Promise<void> => {
      const progress = this.link?.isReady ? await this.link.engine.queries.progress(ticket.id) : undefined;
      try {
        if (progress && isRunning && !thrown) onProgress?.(progress);
      } catch (error) {
        thrown = { error };
        cancel();
      }
    };
    const timer = onProgress && setInterval(() => void poll(), PROGRESS_INTERVAL_MS);
    signal?.addEventListener("abort", cancel);
    try {
      const outcome = await this.call(send);
      if (thrown) throw thrown.error;
      const { value, progress } = unwrap(outcome);
      onProgress?.(progress);
      return value;
    } finally {
      isRunning = false;
      clearInterval(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Tells the engine to let go of something, which closing or crashing does too. */
  async tell(send: Send<void>): Promise<void> {
    const { link } = this;
    try {
      if (link) await this.call(send);
    } catch (error) {
      if (this.link === link) throw error;
    }
  }

  /** The flag reaches busy workers at once where memory is shared; the message reaches the others, and idle streams. */
  cancel({ id, stop }: Ticket): Promise<void> {
    raiseFlag(stop, Stop.cancelled);
    return this.tell((engine) => engine.queries.cancel(id));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    if (this.link) await this.end(this.link, closed());
  }

  private connect(): Link {
    const thread = startThread("engine");
    const engine = wrap<Engine>(thread.endpoint);
    const link: Link = { thread, engine, ready: this.setup.apply(engine), isReady: false, waiting: new Set() };
    link.ready.then(
      () => (link.isReady = true),
      (error: unknown) => this.end(link, asQueryError(error)),
    );
    thread.crashed.catch((error: Error) => {
      if (this.link !== link) return;
      void this.end(link, link.isReady ? crashed(error) : asQueryError(error));
      if (link.isReady) this.onCrash?.(crashed(error));
    });
    return link;
  }

  private async end(link: Link, failure: QueryError): Promise<void> {
    if (this.link === link) this.link = undefined;
    for (const fail of link.waiting) fail(failure);
    await link.thread.terminate();
  }
}

function closed(): QueryError {
  return new QueryError({ code: "closed", message: "The database is closed." });
}

function crashed({ message }: Error): QueryError {
  return new QueryError({
    code: "internal",
    message: `The engine crashed: ${message.replace(/\.$/, "")}.`,
    hint: "A new one takes its place, with the files and all that was saved. What was only in memory is gone.",
  });
}

function asQueryError(error: unknown): QueryError {
  if ((error as Error).name !== "DataCloneError") return new QueryError(toDiagnostic(error));
  return invalidInput(`An argument is not plain data: ${(error as Error).message}`);
}

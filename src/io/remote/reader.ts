import { noTraffic } from "../../types/api/traffic.ts";
import { type ErrorCode, QueryError } from "../../types/diagnostic.ts";
import { nodeModule } from "../node.ts";
import type { Caller } from "./http.ts";
import type { Limits } from "./protocol.ts";
import type { ReadAhead } from "./read-ahead.ts";
import type { SequentialReads } from "./sequential-reads.ts";

/** The network's side of a `Visit`. */
export class Reader implements Caller {
  readonly limits: Limits;
  readonly traffic = noTraffic();
  readonly isUrgent = true;
  readonly signal: AbortSignal;
  readonly sequences = new Map<string, SequentialReads>();
  readonly identities = new Set<string>();
  plan: ReadAhead | undefined;
  private readonly controller = new AbortController();
  private readonly waiting = new Set<(reason: unknown) => void>();

  constructor(limits: Limits) {
    [this.limits, this.signal] = [limits, this.controller.signal];
    // Each request that waits for its turn listens, and Node warns of more than ten.
    nodeModule("node:events")?.setMaxListeners(0, this.signal);
  }

  /** The first failure ends all its work, so that no worker goes on waiting for a query that is lost. */
  async run<T>(work: () => Promise<T>, spares?: ErrorCode): Promise<T> {
    this.signal.throwIfAborted();
    let giveUp!: (reason: unknown) => void;
    try {
      return await new Promise<T>((resolve, reject) => {
        this.waiting.add((giveUp = reject));
        work().then(resolve, (error: unknown) =>
          error instanceof QueryError && error.code === spares ? reject(error) : this.abort(error),
        );
      });
    } finally {
      this.waiting.delete(giveUp);
    }
  }

  abort(reason: unknown): void {
    this.controller.abort(reason);
    for (const giveUp of this.waiting) giveUp(this.signal.reason);
  }
}

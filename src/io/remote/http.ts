import type { Traffic } from "../../types/api/traffic.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { backOff, pause, retryAfter } from "../back-off.ts";
import type { ByteSource } from "../source.ts";
import { spool } from "../spool.ts";
import { blocked, failure, isCrossOrigin, refusal } from "./failures.ts";
import { type Gate, gateOf } from "./gate.ts";
import type { Limits, Location } from "./protocol.ts";
import { type Question, send } from "./send.ts";

const MAX_ERROR_BYTES = 2 ** 16;
const THROTTLING = [429, 503];
const PASSING = [408, 500, 502, 504, ...THROTTLING];

/** On whose behalf a request is made. */
export interface Caller {
  readonly signal: AbortSignal;
  readonly limits: Limits;
  readonly traffic: Traffic;
  /** False while the bytes are only expected to be needed. */
  readonly isUrgent: boolean;
}

/** A failure that may pass. `cost` is how many of the retries it uses up. */
export class RetryableError extends Error {
  readonly cost: number;
  readonly waitMs: number;

  constructor(cause: string, cost = 1, waitMs = 0) {
    super(cause);
    this.cost = cost;
    this.waitMs = waitMs;
  }
}

const NO_ANSWER = "there was no answer";

/** Asks until `read` has made something of a reply, or the retries are used up. */
export async function request<T>(
  location: Location,
  caller: Caller,
  question: Question,
  read: (reply: Reply) => Promise<T> | T,
): Promise<T> {
  const { signal, limits, traffic } = caller;
  const gate = gateOf(location.url);
  for (let [tries, spent] = [1, 0]; ; tries++) {
    let retryable: RetryableError;
    await gate.enter(signal, () => caller.isUrgent);
    try {
      return await attempt(location, caller, gate, question, read);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof RetryableError)) throw error;
      retryable = error;
    } finally {
      gate.leave();
    }
    if ((spent += retryable.cost) > limits.http_retries) {
      if (retryable.message.startsWith(NO_ANSWER) && isCrossOrigin(location)) throw blocked(location);
      throw failure(location, `${retryable.message}${tries > 1 ? `, in the last of ${tries} tries` : ""}`);
    }
    await pause(Math.min(Math.max(backOff(spent), retryable.waitMs), 1000 * limits.http_timeout), signal);
    traffic.retries++;
  }
}

async function attempt<T>(
  location: Location,
  { signal, limits, traffic }: Caller,
  gate: Gate,
  question: Question,
  read: (reply: Reply) => Promise<T> | T,
): Promise<T> {
  signal.throwIfAborted();
  const exchange = new AbortController();
  const abort = (): void => exchange.abort();
  const sentAt = performance.now();
  let heardAt: number | undefined;
  const hear = (bytes: number): void => {
    gate.heardAt = heardAt = performance.now();
    traffic.bytesFetched += bytes;
  };
  // A browser holds requests back while its few connections are busy, so any sign of life counts until the reply starts.
  const watchdog = setInterval(() => {
    if (performance.now() - (heardAt ?? Math.max(sentAt, gate.heardAt ?? 0)) > 1000 * limits.http_timeout)
      exchange.abort(new RetryableError(`the server sent nothing for ${limits.http_timeout} s`, 2));
  }, 100 * limits.http_timeout);
  const asRetryable =
    (cause: string, cost?: number) =>
    (error: unknown): never => {
      if (error instanceof QueryError) throw error;
      exchange.signal.throwIfAborted();
      const { code, message } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      throw new RetryableError((code ?? message) ? `${cause} (${code ?? message})` : cause, cost);
    };
  signal.addEventListener("abort", abort);
  traffic.requests++;
  try {
    // A server that has never answered is less likely to start.
    const response = await send(location, question, exchange.signal).catch(
      asRetryable(NO_ANSWER, gate.heardAt ? 1 : 2),
    );
    hear(0);
    const { status, headers } = response;
    if (PASSING.includes(status)) {
      const isThrottled = THROTTLING.includes(status);
      if (isThrottled) gate.slowDown(sentAt);
      // Where the other requests may be the cause, it is the bound that has to give.
      throw new RetryableError(
        `the server answered ${status}`,
        isThrottled && gate.isCrowded ? 0.25 : 1,
        retryAfter(headers),
      );
    }
    const result = await read(new Reply(location, response, hear, asRetryable("the connection broke off")));
    gate.speedUp();
    return result;
  } finally {
    clearInterval(watchdog);
    signal.removeEventListener("abort", abort);
    // It drops what is left of the body.
    abort();
  }
}

export class Reply {
  readonly status: number;
  readonly headers: Headers;
  private readonly location: Location;
  private readonly body: Response["body"];
  private readonly hear: (bytes: number) => void;
  private readonly fail: (error: unknown) => never;

  constructor(location: Location, response: Response, hear: Reply["hear"], fail: Reply["fail"]) {
    ({ status: this.status, headers: this.headers, body: this.body } = response);
    this.location = location;
    this.hear = hear;
    this.fail = fail;
  }

  /** Undefined if the header is missing, or CORS hides it. `size` is NaN if the server does not know. */
  get range(): { from: number; to: number; size: number } | undefined {
    const [, first, last, size] = /^bytes (\d+)-(\d+)\/(\d+|\*)$/.exec(this.headers.get("content-range") ?? "") ?? [];
    return first === undefined ? undefined : { from: Number(first), to: Number(last) + 1, size: Number(size) };
  }

  /** Returns the body's length, which must not pass that of `into`. */
  async fill(into: Uint8Array): Promise<number> {
    let filled = 0;
    for await (const chunk of this.chunks()) {
      if (filled + chunk.length > into.length) throw failure(this.location, "the server sent more than was asked for");
      into.set(chunk, filled);
      filled += chunk.length;
    }
    return filled;
  }

  /** It is kept out of memory. */
  whole(): Promise<ByteSource> {
    return spool(this.location.name, this.chunks());
  }

  /** It is cut off soon after `most` characters. */
  async text(most: number): Promise<string> {
    const decoder = new TextDecoder();
    let text = "";
    for await (const chunk of this.chunks()) if ((text += decoder.decode(chunk, { stream: true })).length > most) break;
    return text;
  }

  /** Then ranges count the compressed bytes, which `fetch` does not give. */
  get isEncoded(): boolean {
    return (this.headers.get("content-encoding") ?? "identity") !== "identity";
  }

  async refusal(): Promise<QueryError> {
    return refusal(this.location, this.status, this.headers, await this.text(MAX_ERROR_BYTES));
  }

  private async *chunks(): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
    const reader = this.body?.getReader();
    for (let chunk; (chunk = (await reader?.read().catch(this.fail))?.value);) {
      this.hear(chunk.length);
      yield chunk;
    }
  }
}

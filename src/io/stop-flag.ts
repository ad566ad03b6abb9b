import { cancelled } from "../types/diagnostic.ts";
import { canShareMemory } from "./threads.ts";

const POLL_MS = 10;

/** One word for each request, with which any thread can stop its work on all of them without waiting for a message. */
export type StopFlag = Int32Array;

/** A cancel lasts. A failure only stops the other workers, and is cleared before the next attempt or statement. */
export const Stop = { cancelled: 1, failed: 2 } as const;

export function createStopFlag(): StopFlag {
  return new Int32Array(canShareMemory() ? new SharedArrayBuffer(4) : new ArrayBuffer(4));
}

export function raiseFlag(flag: StopFlag, reason: (typeof Stop)[keyof typeof Stop]): void {
  Atomics.or(flag, 0, reason);
}

export function clearFailure(flag: StopFlag): void {
  Atomics.and(flag, 0, ~Stop.failed);
}

export function isStopped(flag: StopFlag): boolean {
  return Atomics.load(flag, 0) !== 0;
}

/** Gives `wait` a signal that aborts soon after the flag is raised. Nothing announces that, so the flag is polled. */
export async function untilStopped<T>(flag: StopFlag, wait: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const waiting = new AbortController();
  const timer = setInterval(() => isStopped(flag) && waiting.abort(cancelled()), POLL_MS);
  return wait(waiting.signal).finally(() => clearInterval(timer));
}

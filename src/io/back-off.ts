const FIRST_WAIT_MS = 100;

/** It doubles with each failure, and is scattered so that requests which failed together do not return together. */
export function backOff(failures: number): number {
  return FIRST_WAIT_MS * 2 ** (failures - 1) * (0.5 + Math.random());
}

/** The milliseconds for which a server asks to be left alone, if it does. */
export function retryAfter(headers: Headers): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const wait = /^[\d.]+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - Date.now();
  return Number.isNaN(wait) ? undefined : wait;
}

export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => resolve(signal.removeEventListener("abort", giveUp)), milliseconds);
    signal.addEventListener("abort", giveUp);
  });
}

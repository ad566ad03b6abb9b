import { isStopped, type StopFlag } from "../../io/stop-flag.ts";
import { yieldToEventLoop } from "../../io/threads.ts";
import { cancelled } from "../../types/diagnostic.ts";

const SLICE_MS = 8;

/** Cuts one query's work on one thread into slices, between which other queries, and a cancel, get their turn. */
export class Pacer {
  /** Given to other work so far. */
  pausedMs = 0;
  private readonly stop: StopFlag;
  private alarmAt = Infinity;
  private onAlarm: (() => void) | undefined;
  private sliceStart = performance.now();

  constructor(stop: StopFlag) {
    this.stop = stop;
  }

  /** For work that cannot pause. */
  readonly throwIfStopped = (): void => {
    if (isStopped(this.stop)) throw cancelled();
  };

  /** Throws if the query has been stopped, and gives a promise to await when the slice is over. */
  checkpoint(): Promise<void> | undefined {
    this.throwIfStopped();
    const now = performance.now();
    if (now > this.alarmAt) this.onAlarm?.();
    return now - this.sliceStart > SLICE_MS ? this.pause() : undefined;
  }

  /** Has each checkpoint call `onAlarm`, once so much time has passed. */
  setAlarm(afterMs: number, onAlarm: (() => void) | undefined): void {
    [this.alarmAt, this.onAlarm] = [performance.now() + afterMs, onAlarm];
  }

  private async pause(): Promise<void> {
    const start = performance.now();
    await yieldToEventLoop();
    this.sliceStart = performance.now();
    this.pausedMs += this.sliceStart - start;
    this.throwIfStopped();
  }
}

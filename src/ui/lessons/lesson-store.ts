import { proxy, wrap } from "comlink";
import { createStore } from "zustand/vanilla";
import { toDiagnostic } from "../../types/diagnostic.ts";
import { LESSONS } from "./course/index.ts";
import type { Readings } from "./run.ts";
import type { LessonWorker } from "./worker.ts";

export interface Attempt {
  readonly status: "idle" | "running" | "done" | "cancelled" | "failed";
  readonly prediction?: number | undefined;
  readonly readings?: Readings | undefined;
  readonly failure?: string | undefined;
}

/** However slow the machine, an experiment ends here with what it has. */
const DEADLINE_MS = 12_000;

/** The lesson that is open, and the reader's latest attempt at each. */
export class LessonStore {
  readonly store = createStore(() => ({ current: 0, attempts: LESSONS.map((): Attempt => ({ status: "idle" })) }));
  private stop: ((ending: Partial<Attempt>) => void) | undefined;

  select(current: number): void {
    if (current !== this.store.getState().current) this.cancel();
    this.store.setState({ current });
  }

  predict(prediction: number): void {
    this.update({ prediction });
  }

  /** In a new worker, whose end stops any loop and gives back all its memory. */
  start(): void {
    this.cancel();
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const deadline = setTimeout(() => stop({ status: "done" }), DEADLINE_MS);
    const stop = (ending: Partial<Attempt>): void => {
      if (this.stop !== stop) return;
      this.stop = undefined;
      clearTimeout(deadline);
      worker.terminate();
      this.update(ending);
    };
    this.stop = stop;
    this.update({ status: "running", readings: undefined, failure: undefined });
    worker.addEventListener("error", () => stop({ status: "failed", failure: "The experiment could not be loaded." }));
    const show = (readings: Readings): void => {
      if (this.stop === stop) this.update({ readings });
    };
    wrap<LessonWorker>(worker)(this.store.getState().current, proxy(show)).then(
      () => stop({ status: "done" }),
      (error: unknown) => stop({ status: "failed", failure: toDiagnostic(error).message }),
    );
  }

  cancel(): void {
    this.stop?.({ status: "cancelled" });
  }

  private update(change: Partial<Attempt>): void {
    this.store.setState(({ current, attempts }) => ({
      attempts: attempts.with(current, { ...attempts[current]!, ...change }),
    }));
  }
}

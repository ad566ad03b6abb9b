import { createStore } from "zustand/vanilla";
import type { Progress } from "../../types/api/results.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";

export interface Activity {
  /** Such as "Sorting". */
  readonly title: string;
  readonly progress?: Progress;
  readonly cancel: () => void;
}

export interface Message {
  readonly title: string;
  readonly detail?: string;
  readonly isError?: boolean;
}

/** Passed on as a query's options. */
export interface ActivityOptions {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

interface ActivitiesState {
  readonly running: ReadonlyMap<number, Activity>;
  /** How the latest one ended, if that needs saying. */
  readonly message: Message | undefined;
}

/** The long work that is done on results. Each shows its progress, can be cancelled, and says if it did not succeed. */
export class Activities {
  readonly store = createStore<ActivitiesState>(() => ({ running: new Map(), message: undefined }));
  private lastId = 0;

  /** Gives undefined unless the work succeeds. `outdated` stops it without a word. */
  async perform<T>(
    title: string,
    work: (watch: ActivityOptions) => Promise<T>,
    outdated?: AbortSignal,
  ): Promise<T | undefined> {
    const id = ++this.lastId;
    const controller = new AbortController();
    const activity = { title, cancel: (): void => controller.abort() };
    const signal = outdated ? AbortSignal.any([controller.signal, outdated]) : controller.signal;
    this.notify(undefined);
    this.show(id, activity);
    try {
      return await work({ signal, onProgress: (progress) => this.show(id, { ...activity, progress }) });
    } catch (error) {
      if (controller.signal.aborted) this.notify({ title: `${title} was cancelled.` });
      else if (!signal.aborted)
        this.notify({ title: `${title} failed.`, detail: toDiagnostic(error).message, isError: true });
      return undefined;
    } finally {
      this.show(id, undefined);
    }
  }

  notify(message: Message | undefined): void {
    this.store.setState({ message });
  }

  private show(id: number, activity: Activity | undefined): void {
    const running = new Map(this.store.getState().running);
    if (activity) running.set(id, activity);
    else running.delete(id);
    this.store.setState({ running });
  }
}

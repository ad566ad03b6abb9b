import { createStore } from "zustand/vanilla";
import { memoised } from "../../types/collections.ts";
import { type Diagnostic, toDiagnostic } from "../../types/diagnostic.ts";
import { optionsOf } from "../store/state.ts";
import { queryOf, type Source, sourceToRun } from "../store/tabs/source.ts";
import type { Workbench } from "../store/workbench.ts";
import { type Findings, sweep } from "./sweep.ts";

export interface Sweep {
  readonly status: "running" | "done" | "cancelled";
  /** The tab as it was when the sweep began. */
  readonly source: Source;
  readonly findings?: Findings;
  readonly diagnostic?: Diagnostic;
}

/** Each editor tab's latest sweep. One runs at a time, as two would slow each other. */
export class Tuner {
  readonly store = createStore<Readonly<Record<number, Sweep>>>(() => ({}));
  private readonly workbench: Workbench;
  private running: { readonly tabId: number; readonly controller: AbortController } | undefined;

  constructor(workbench: Workbench) {
    this.workbench = workbench;
    workbench.store.subscribe(({ tabs }) => {
      if (!tabs.some(({ id }) => id === this.running?.tabId)) this.cancel();
    });
  }

  async start(): Promise<void> {
    this.cancel();
    const tab = this.workbench.tabs.active;
    const controller = new AbortController();
    const { signal } = controller;
    this.running = { tabId: tab.id, controller };
    const source = sourceToRun(tab);
    this.store.setState({ [tab.id]: { status: "running", source } });
    const show = (change: Partial<Sweep>): void => {
      if (!signal.aborted) this.update(tab.id, change);
    };
    await sweep(await this.workbench.ready, queryOf(source).text, {
      ...optionsOf(tab),
      signal,
      onFindings: (findings) => show({ findings }),
    }).catch((error: unknown) => show({ diagnostic: toDiagnostic(error) }));
    show({ status: "done" });
    if (!signal.aborted) this.running = undefined;
  }

  cancel(): void {
    if (!this.running) return;
    this.running.controller.abort();
    this.update(this.running.tabId, { status: "cancelled" });
    this.running = undefined;
  }

  private update(tabId: number, change: Partial<Sweep>): void {
    this.store.setState((sweeps) => ({ [tabId]: { ...sweeps[tabId]!, ...change } }));
  }
}

/** Made on first use, so that the page need not load it at the start. */
export const tunerOf = memoised((workbench: Workbench) => new Tuner(workbench));

import { createStore, type StoreApi } from "zustand/vanilla";
import type { Database } from "../../../client/index.ts";
import type { CatalogEntry } from "../../../types/api/results.ts";
import { type Outcome, outcomeOf } from "../../../types/diagnostic.ts";
import type { SettingsInput } from "../../../types/settings.ts";
import type { Activities } from "../../store/activities.ts";
import type { WorkbenchState } from "../../store/state.ts";
import { expressionOf, type Part } from "../columns.ts";
import { measure, type Profile } from "./measure.ts";

/** Rows that only scroll past start nothing. */
const PAUSE_MS = 120;

/** The engine's quickest, whatever the user is trying out. The column cache is kept for the user's own queries. */
const SETTINGS = {
  fusion: true,
  simd: true,
  vector_size: 1024,
  selection: "auto",
  optimizer: true,
  column_cache: false,
} satisfies SettingsInput;

export interface ProfiledColumn {
  readonly entry: CatalogEntry;
  readonly part: Part;
}

interface ProfilerState {
  /** By `keyOf`. */
  readonly profiles: ReadonlyMap<string, Outcome<Profile>>;
  /** The one that the user has asked to have measured on all rows, until it is. */
  readonly whole: string | undefined;
}

interface Host {
  readonly ready: Promise<Database>;
  readonly store: StoreApi<WorkbenchState>;
  readonly activities: Activities;
}

function originOf({ sql, version }: CatalogEntry): string {
  return `${sql}\0${version}`;
}

export function keyOf({ entry, part }: ProfiledColumn): string {
  return `${originOf(entry)}\0\0${expressionOf(part)}\0${part.column.type}`;
}

function isBusy({ tabs }: WorkbenchState): boolean {
  return tabs.some(({ run }) => run.status === "running");
}

/** The settings that change what a view gives, or how a value is written. */
function semanticSettingsOf({ engine }: WorkbenchState): string {
  return [engine?.settings.TimeZone, engine?.settings.integer_division, engine?.settings.default_null_order].join();
}

/** Measures the columns in view, one at a time, and only while no query of the user's runs. */
export class Profiler {
  readonly store = createStore<ProfilerState>(() => ({ profiles: new Map(), whole: undefined }));
  private readonly host: Host;
  private watched = new Map<string, ProfiledColumn>();
  private running: { readonly key: string; readonly controller: AbortController } | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(host: Host) {
    this.host = host;
    host.activities.store.subscribe(() => this.schedule());
    host.store.subscribe((state, previous) => {
      if (semanticSettingsOf(state) !== semanticSettingsOf(previous)) {
        this.stop();
        this.keep(() => false);
      } else if (state.catalog !== previous.catalog) {
        const origins = new Set(state.catalog.map(originOf));
        this.keep((key) => origins.has(key.slice(0, key.indexOf("\0\0"))));
      } else if (isBusy(state) !== isBusy(previous)) {
        // The query may have freed memory or ended a failed transaction.
        this.keep((_, outcome) => "value" in outcome);
      }
    });
  }

  /** Takes the place of those before. The first is the most urgent. */
  watch(subjects: readonly ProfiledColumn[]): void {
    this.watched = new Map(subjects.map((subject) => [keyOf(subject), subject]));
    const { whole } = this.store.getState();
    if (whole && !this.watched.has(whole)) this.store.setState({ whole: undefined });
    this.schedule();
  }

  /** Measures a subject again on all its rows. With none, it gives that up. */
  measureWhole(subject: ProfiledColumn | undefined): void {
    this.stop();
    this.store.setState({ whole: subject && keyOf(subject) });
    this.schedule();
  }

  private keep(isKept: (key: string, outcome: Outcome<Profile>) => boolean): void {
    const { profiles } = this.store.getState();
    const kept = [...profiles].filter(([key, outcome]) => isKept(key, outcome));
    if (kept.length < profiles.size) this.store.setState({ profiles: new Map(kept) });
    this.schedule();
  }

  private mustWait(): boolean {
    return isBusy(this.host.store.getState()) || this.host.activities.store.getState().running.size > 0;
  }

  private stop(): void {
    this.running?.controller.abort();
    this.running = undefined;
  }

  private schedule(): void {
    if (this.running && (!this.watched.has(this.running.key) || this.mustWait())) this.stop();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.measureNext(), PAUSE_MS);
  }

  private async measureNext(): Promise<void> {
    const { profiles, whole } = this.store.getState();
    const key = whole ?? [...this.watched.keys()].find((each) => !profiles.has(each));
    if (key === undefined || this.running || this.mustWait()) return;
    const { entry, part } = this.watched.get(key)!;
    const { signal } = (this.running = { key, controller: new AbortController() }).controller;
    const outcome = await outcomeOf(async () => {
      const db = await this.host.ready;
      const options = { signal, queriesOnly: true, settings: SETTINGS };
      return measure(entry, part, key === whole, async (sql) => (await db.queryText(sql, options)).rows);
    });
    if (signal.aborted) return;
    this.running = undefined;
    this.store.setState((state) => ({ profiles: new Map(state.profiles).set(key, outcome), whole: undefined }));
    await this.measureNext();
  }
}

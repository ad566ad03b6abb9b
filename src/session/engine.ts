import { proxy, type ProxyMarked } from "comlink";
import type { ByteSource } from "../io/source.ts";
import type { RecordedIntrinsic } from "../lang/dsl/tape.ts";
import type { MachineProfile } from "../types/api/machine.ts";
import type { EngineStatus } from "../types/api/results.ts";
import { type Outcome, outcomeOf } from "../types/diagnostic.ts";
import type { SettingsInput } from "../types/settings.ts";
import { EditingService } from "./services/editing.ts";
import { FileService } from "./services/files.ts";
import { QueryService } from "./services/queries.ts";
import { Session } from "./session.ts";
import { defaultSettings, withSettings } from "./settings.ts";

/** Unless a job needs them sooner, the other workers start after this, so as not to hold up the first query. */
const WARM_UP_DELAY_MS = 200;

/** What the engine's thread offers its client. Failures come back as data, since a thrown error would lose its fields. */
export class Engine {
  queries!: QueryService & ProxyMarked;
  files!: FileService & ProxyMarked;
  editing!: EditingService & ProxyMarked;
  private session!: Session;

  start(settings: SettingsInput, files: readonly ByteSource[]): Promise<Outcome<void>> {
    return outcomeOf(() => {
      this.session = new Session(withSettings(defaultSettings(), settings));
      this.queries = proxy(new QueryService(this.session));
      this.files = proxy(new FileService(this.session));
      this.editing = proxy(new EditingService(this.session));
      for (const source of files) this.session.files.restore(source);
      setTimeout(() => this.session.machine.pool.reserve(this.session.settings.threads), WARM_UP_DELAY_MS);
    });
  }

  openWorkspace(folder: string): Promise<Outcome<void>> {
    return outcomeOf(async () => {
      const { SavedDatabase } = await import("./saved/saved-database.ts");
      this.session.saved = await SavedDatabase.open(this.session, folder);
    });
  }

  registerFunctions(intrinsics: readonly RecordedIntrinsic[]): Promise<Outcome<void>> {
    return outcomeOf(async () => {
      const { DatabaseFunctions } = await import("../lang/dsl/tables/functions.ts");
      this.session.functions = new DatabaseFunctions([...(this.session.functions?.intrinsics ?? []), ...intrinsics]);
    });
  }

  status(): EngineStatus {
    const { heap } = this.session.machine;
    return {
      threads: this.session.settings.threads,
      sharedMemory: heap.shared,
      isEmpty: this.session.catalog.all("table", "view").length === 0,
      memoryUsed: heap.usedBytes,
      memoryCached: heap.cachedBytes,
      memoryLimit: heap.limit,
      spilledBytes: this.session.machine.scratch.bytes,
      settings: this.session.settings,
      defaultSettings: this.session.initialSettings,
    };
  }

  async machine(): Promise<MachineProfile> {
    return (await import("../jit/cost/machine.ts")).machineProfile();
  }
}

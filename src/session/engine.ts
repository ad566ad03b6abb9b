import { transfer } from "comlink";
import { buffersOf } from "../formats/arrow/buffers.ts";
import { hasRegexps, loadRegexps, loadWantedRegexps } from "../functions/regexp/library.ts";
import { blobOf } from "../io/ranges.ts";
import type { ByteSource } from "../io/source.ts";
import type { RecordedIntrinsic } from "../lang/dsl/tape.ts";
import { cancelled, type Outcome, outcomeOf } from "../types/diagnostic.ts";
import type { Analysis, CallHelp, Completion, Help, Reference } from "../types/editing.ts";
import type { MachineProfile } from "../types/machine.ts";
import type { Report } from "../types/report.ts";
import type { FormatOptions, Language, Request } from "../types/request.ts";
import {
  type CatalogEntry,
  type EngineStatus,
  type Excerpt,
  type UnreadableFile,
  type Progress,
  type TextResult,
  type Timings,
} from "../types/results.ts";
import type { SettingsInput } from "../types/settings.ts";
import type { Field } from "../types/sql-type.ts";
import { type Encoded, explainLast, keepAll, queryAll, streamAll, streamBytes } from "./requests.ts";
import { Run } from "./run/run.ts";
import { Session } from "./session.ts";
import { defaultSettings, withSettings } from "./settings.ts";
import { describeCatalog } from "./describe.ts";
import { KeptResult } from "./kept-result.ts";
import { parseRequest } from "./languages.ts";

/** Unless a job needs them sooner, the other workers start after this, so as not to hold up the first query. */
const WARM_UP_DELAY_MS = 200;

/** The client chooses it, so that it can cancel a request before any reply. */
export type RequestId = number;

/** A request's value, with how far it had come by then. */
export interface Reply<T> {
  readonly value: T;
  readonly progress: Progress;
}

/** A URL cannot be sent to a worker as it is. */
export type FileInput = Blob | Uint8Array | { readonly href: string };

function received(input: FileInput): Blob | Uint8Array | URL {
  return "href" in input ? new URL(input.href) : input;
}

/** What the engine's thread offers its client. Failures come back as data, since a thrown error would lose its fields. */
export class Engine {
  private session!: Session;
  private readonly runs = new Map<RequestId, Run>();
  private readonly streams = new Map<RequestId, AsyncGenerator<Encoded | Uint8Array, void>>();

  start(settings: SettingsInput, files: readonly ByteSource[]): Promise<Outcome<void>> {
    return outcomeOf(() => {
      this.session = new Session(withSettings(defaultSettings(), settings));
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

  registerFile(name: string, input: FileInput): Promise<Outcome<ByteSource>> {
    return outcomeOf(async () => {
      const source = await this.session.files.register(name, received(input));
      await this.session.saved?.removeFile(name);
      return source;
    });
  }

  registerFolder(name: string, inputs: ReadonlyMap<string, FileInput>): Promise<Outcome<UnreadableFile[]>> {
    const files = new Map([...inputs].map(([path, input]) => [path, received(input)]));
    const { folders, settings, saved } = this.session;
    return outcomeOf(() => folders.register(name, files, settings.TimeZone).finally(() => saved?.restoreFiles()));
  }

  unregisterFolder(name: string): Promise<Outcome<void>> {
    return outcomeOf(() => {
      this.session.folders.unregister(name);
      return this.session.saved?.restoreFiles();
    });
  }

  fileBlob(name: string): Promise<Outcome<Blob>> {
    const { files } = this.session;
    return outcomeOf(() => files.remote.reach(undefined, async (remote) => blobOf(await files.current(name, remote))));
  }

  unregisterFile(name: string): Promise<Outcome<void>> {
    return outcomeOf(async () => {
      await this.session.saved?.removeFile(name);
      this.session.files.unregister(name);
    });
  }

  registerFunctions(intrinsics: readonly RecordedIntrinsic[]): Promise<Outcome<void>> {
    return outcomeOf(() => void (this.session.functions = this.session.functions.with(intrinsics)));
  }

  /** Requests that name `id` then use the parsed text and its plans, until `release`. */
  prepare(id: RequestId, request: Request): Promise<Outcome<void>> {
    return outcomeOf(() => void this.session.scripts.set(id, parseRequest(request, true)));
  }

  async query(id: RequestId, request: Request): Promise<Outcome<Reply<Encoded>>> {
    return moving(await this.complete(id, request, (run) => queryAll(run)), ({ value }) => value);
  }

  execute(
    id: RequestId,
    request: Request,
    analyze = false,
  ): Promise<Outcome<Reply<{ fields: readonly Field[]; rowCount: number; timings: Timings; filesWritten: string[] }>>> {
    return this.complete(id, request, async (run) => {
      const rows = await keepAll(run, analyze);
      this.session.results.set(id, new KeptResult(this.session.machine.heap, rows, run.record.report));
      const [{ timings }, { filesWritten }] = [run.record, run];
      return { fields: rows.fields, rowCount: rows.stored.rowCount, timings, filesWritten: [...filesWritten] };
    });
  }

  explain(id: RequestId, request: Request, analyze: boolean): Promise<Outcome<Reply<Report>>> {
    return this.complete(id, request, (run) => explainLast(run, analyze));
  }

  /** The next batch of a stream, which the first call starts; undefined at its end. The client ends it with `cancel`. */
  async next(id: RequestId, request?: Request): Promise<Outcome<Reply<Encoded | undefined>>> {
    if (request) this.streams.set(id, streamAll(this.begin(id, request)));
    return moving(await this.advance<Encoded>(id), ({ value }) => value);
  }

  /** As `next`, for the bytes of a file. */
  nextBytes(id: RequestId, format: FormatOptions, request?: Request): Promise<Outcome<Reply<Uint8Array | undefined>>> {
    if (request) this.streams.set(id, streamBytes(this.begin(id, request), format));
    return this.advance<Uint8Array>(id);
  }

  private advance<Piece>(id: RequestId): Promise<Outcome<Reply<Piece | undefined>>> {
    const [run, stream] = [this.runs.get(id), this.streams.get(id)];
    return outcomeOf(async () => {
      if (!run || !stream) throw cancelled();
      const { value, done } = await stream.next();
      await this.session.saved?.saveCounters();
      const { progress } = run.record;
      return { value: value as Piece | undefined, progress: done ? { ...progress, fraction: 1 } : progress };
    });
  }

  /** For a stream, resolves when its memory is back. */
  async cancel(id: RequestId): Promise<void> {
    this.runs.get(id)?.cancel();
    const stream = this.streams.get(id);
    if (!stream) return;
    this.streams.delete(id);
    await stream.return();
    this.end(id);
  }

  progress(id: RequestId): Progress | undefined {
    const run = this.runs.get(id);
    const firstRows = run?.record.takeFirstRows();
    return run && { ...run.record.progress, ...(firstRows && { firstRows }) };
  }

  async slice(id: RequestId, from: number, to: number): Promise<Outcome<Encoded>> {
    const outcome = await outcomeOf(() => this.session.result(id).slice(from, to));
    return moving(outcome, (encoded) => encoded);
  }

  excerpt(id: RequestId, part: Excerpt): Promise<Outcome<TextResult["rows"]>> {
    return outcomeOf(() => this.session.result(id).excerpt(part));
  }

  report(id: RequestId): Promise<Outcome<Report | undefined>> {
    return outcomeOf(() => this.session.result(id).report?.());
  }

  release(id: RequestId): void {
    this.session.results.get(id)?.memory.release();
    this.session.results.delete(id);
    this.session.scripts.delete(id);
  }

  async catalog(): Promise<CatalogEntry[]> {
    await this.session.saved?.refresh();
    const hadRegexps = hasRegexps();
    const entries = await describeCatalog(this.session);
    // A saved view may be the first to need them.
    return !hadRegexps && (await loadWantedRegexps()) ? describeCatalog(this.session) : entries;
  }

  async analyse(request: Request): Promise<Analysis> {
    return (await forEditing(import("./editing/analyse.ts"))).analyse(this.session, request);
  }

  suggest(request: Request, offset: number): Promise<Outcome<Completion>> {
    return outcomeOf(async () =>
      (await forEditing(import("./editing/complete.ts"))).completeAt(this.session, request, offset, () =>
        this.catalog(),
      ),
    );
  }

  callHelp(request: Request, offset: number): Promise<Outcome<CallHelp | undefined>> {
    return outcomeOf(async () => (await assist()).callAt(request, offset));
  }

  help(request: Request, offset: number): Promise<Outcome<Help | undefined>> {
    return outcomeOf(async () => (await assist()).helpAt(request, offset));
  }

  reference(language: Language | undefined): Promise<Outcome<Reference>> {
    return outcomeOf(async () => (await assist()).referenceOf(language));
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

  private begin(id: RequestId, request: Request): Run {
    const run = new Run(this.session, request);
    this.runs.set(id, run);
    return run;
  }

  private end(id: RequestId): void {
    this.runs.get(id)?.endStatement();
    this.runs.delete(id);
  }

  private async complete<T>(
    id: RequestId,
    request: Request,
    work: (run: Run) => Promise<T>,
  ): Promise<Outcome<Reply<T>>> {
    const run = this.begin(id, request);
    const outcome = await outcomeOf(async () => {
      const value = await work(run);
      await this.session.saved?.saveCounters();
      return { value, progress: { ...run.record.progress, fraction: 1 } };
    });
    this.end(id);
    return outcome;
  }
}

/** What serves an editor loads when it is first asked for. It binds text without running it, so is never tried again. */
async function forEditing<Module>(loading: Promise<Module>): Promise<Module> {
  return (await Promise.all([loading, loadRegexps()]))[0];
}

function assist(): Promise<typeof import("./editing/assist.ts")> {
  return forEditing(import("./editing/assist.ts"));
}

/** Has an outcome's Arrow buffers moved to the client instead of copied. */
function moving<T>(outcome: Outcome<T>, rowsOf: (value: T) => Encoded | undefined): Outcome<T> {
  const batches = "value" in outcome ? (rowsOf(outcome.value)?.batches ?? []) : [];
  return transfer(outcome, buffersOf(batches));
}

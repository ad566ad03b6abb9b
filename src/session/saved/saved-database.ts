import type { FileReader } from "../../formats/format.ts";
import { PARQUET } from "../../formats/parquet/files.ts";
import { chunksOf, type Folder, openFolder } from "../../io/folder.ts";
import { sourceOf } from "../../io/source.ts";
import { clearFailure, createStopFlag, isStopped, raiseFlag, Stop, type StopFlag } from "../../io/stop-flag.ts";
import type { Table } from "../../storage/table/table.ts";
import { cancelled, outcomeOf, QueryError } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import type { Catalog } from "../catalog.ts";
import type { Run } from "../run/run.ts";
import type { Session } from "../session.ts";
import { withSettings } from "../settings.ts";
import { stampOf, withStamp } from "../stamps.ts";
import {
  damaged,
  EMPTY,
  isWorkspaceFile,
  type Manifest,
  manifestText,
  newFileName,
  parseManifest,
  removeOrphans,
  writeManifest,
} from "./manifest.ts";
import { SavedCatalog } from "./saved-catalog.ts";
import { readRows } from "./table-files.ts";
import { RowsNeeded } from "./unloaded.ts";

/**
 * Keeps a session and a folder alike. Any number of sessions may share the folder: one that changes it takes its lock and
 * first catches up with the others, and data files never change, so the manifest alone says what there is.
 */
export class SavedDatabase {
  private readonly session: Session;
  private readonly folder: Folder;
  private readonly reader: FileReader;
  private readonly catalog = new SavedCatalog();
  /** As it was last read or written. */
  private manifest = EMPTY;
  private text: string | undefined;
  private isLocked = false;

  private constructor(session: Session, folder: Folder) {
    this.session = session;
    this.folder = folder;
    this.reader = PARQUET.createReader(session.machine.heap);
  }

  /** It reads no table's rows. */
  static async open(session: Session, name: string): Promise<SavedDatabase> {
    const saved = new SavedDatabase(session, await openFolder(name));
    await saved.catchUpWithoutWaiting(createStopFlag());
    // If another session has the lock, the orphans go when that one saves.
    const atOnce = createStopFlag();
    raiseFlag(atOnce, Stop.cancelled);
    await outcomeOf(() => saved.locked(atOnce, () => removeOrphans(saved.folder, saved.manifest)));
    return saved;
  }

  /** For a statement that has the session's turn. `work` is begun again once it has the rows that it asks for. */
  exclusively<T>(run: Run, work: () => Promise<T> | T): Promise<T> {
    return this.locked(run.stop, async () => {
      for (;;) {
        try {
          return await work();
        } catch (error) {
          if (!(error instanceof RowsNeeded) || !(await this.load(run, error.table))) throw error;
        }
      }
    });
  }

  /** Takes in what other sessions have saved. If that cannot be read, queries go on with what is in memory. */
  async refresh(stop = createStopFlag()): Promise<void> {
    if (this.isLocked) return;
    const text = await manifestText(this.folder).catch(() => undefined);
    if (this.isLocked || (text === this.text && !this.isBehind)) return;
    await outcomeOf(() => this.session.transactions.inTurn(stop, () => this.catchUpWithoutWaiting(stop)));
  }

  /** For a statement without the turn. It waits for the lock only if another session removes a file meanwhile. */
  async loadFor(run: Run, unloaded: Table): Promise<void> {
    await this.session.transactions.inTurn(run.stop, () =>
      this.load(run, unloaded).catch((error: QueryError) => {
        if (error.code !== "io" && error.code !== "invalid-file") throw error;
        clearFailure(run.stop);
        return this.locked(run.stop, () => this.load(run, unloaded));
      }),
    );
  }

  /** False if the catalog no longer has the table. */
  private async load(run: Run, unloaded: Table): Promise<boolean> {
    const entry = this.session.catalog.all("table").find(({ relation }) => relation === unloaded);
    if (!entry) return false;
    if (this.catalog.isBehind(this.manifest) && !this.catalog.isCurrent(entry, this.manifest)) throw conflict();
    const relation = withStamp(await readRows(run, this.folder, this.reader, unloaded), stampOf(unloaded));
    this.changeCatalog((catalog) => catalog.put({ ...entry, relation }));
    return true;
  }

  /** Exclusively. If it fails, the folder is as it was. */
  save(run: Run, catalog: Catalog): Promise<void> {
    return this.writing(async () => {
      const draft = await this.catalog.draft(run, this.folder, catalog);
      if (draft.isChange && this.catalog.isBehind(this.manifest)) throw conflict();
      if (isStopped(run.stop)) throw cancelled();
      if (draft.isChange) await this.write({ objects: draft.objects, counters: draft.counters });
      draft.accept();
    });
  }

  /** Exclusively. */
  async changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    const { session } = this;
    const before = session.settings;
    const after = (session.settings = change(before));
    const settings = { ...this.manifest.settings };
    for (const name of Object.keys(after) as (keyof Settings)[]) {
      if (after[name] === before[name]) continue;
      if (after[name] === session.initialSettings[name]) delete settings[name];
      else settings[name] = after[name];
    }
    await this.write({ settings }).catch((error: unknown) => {
      session.settings = before;
      throw error;
    });
  }

  /** For the end of a request, as a query too can take numbers from a sequence. A writer saves them itself. */
  async saveCounters(): Promise<void> {
    if (this.isLocked || !this.catalog.countersAheadOf(this.manifest)) return;
    await this.inTurn(createStopFlag(), () =>
      this.write({ counters: { ...this.manifest.counters, ...this.catalog.countersAheadOf(this.manifest) } }),
    );
  }

  /** Keeps and registers the files of a COPY that have no place on a disk. */
  async saveFiles(files: ReadonlyMap<string, Blob | Uint8Array | undefined>, stop: StopFlag): Promise<void> {
    const save = async (): Promise<void> => {
      const before = this.manifest;
      const written = before.written.filter(({ name }) => !files.get(name));
      for (const [name, blob] of files) {
        if (isStopped(stop)) throw cancelled();
        const file = newFileName("bin");
        if (blob)
          written.push({ name, file, bytes: await this.folder.write(file, chunksOf(await sourceOf(blob, name))) });
      }
      await this.write({ written });
      await this.adoptFiles(before, this.manifest);
    };
    if ([...files.values()].some(Boolean)) await this.inTurn(stop, () => this.writing(save));
  }

  /** Registers those again that went with a folder which they had been written into. */
  restoreFiles(): Promise<void> {
    return this.adoptFiles(this.manifest, this.manifest);
  }

  async removeFile(name: string): Promise<void> {
    if (!this.manifest.written.some((each) => each.name === name)) return;
    await this.inTurn(createStopFlag(), () =>
      this.writing(() => this.write({ written: this.manifest.written.filter((each) => each.name !== name) })),
    );
  }

  /** A transaction keeps the objects that it began with. */
  private get isBehind(): boolean {
    return !this.session.transactions.isOpen && this.catalog.isBehind(this.manifest);
  }

  private inTurn<T>(stop: StopFlag, work: () => Promise<T> | T): Promise<T> {
    return this.session.transactions.inTurn(stop, () => this.locked(stop, work));
  }

  private async locked<T>(stop: StopFlag, work: () => Promise<T> | T): Promise<T> {
    const unlock = await this.folder.lock(stop);
    try {
      await this.catchUp();
      this.isLocked = true;
      return await work();
    } finally {
      this.isLocked = false;
      unlock();
    }
  }

  /** Catches up without waiting for another session's statement, unless the manifest is new or cannot be read. */
  private async catchUpWithoutWaiting(stop: StopFlag): Promise<void> {
    try {
      await this.adopt(await manifestText(this.folder));
    } catch {
      await this.locked(stop, () => {});
    }
  }

  private async catchUp(): Promise<void> {
    let text = await manifestText(this.folder);
    if (text === "") {
      // A manifest comes before any data, so that data without one is never taken for orphans.
      if ((await this.folder.list()).some(isWorkspaceFile)) throw damaged("its manifest is missing or empty");
      text = await writeManifest(this.folder, EMPTY);
    }
    await this.adopt(text);
  }

  private async adopt(text: string): Promise<void> {
    if (text !== this.text) {
      const manifest = parseManifest(text);
      await this.adoptFiles(this.manifest, manifest);
      this.adoptSettings(manifest);
      [this.manifest, this.text] = [manifest, text];
    }
    if (this.isBehind) this.changeCatalog((catalog) => this.catalog.adopt(this.manifest, catalog));
    this.catalog.adoptCounters(this.manifest);
  }

  private async adoptFiles(before: Manifest, { written }: Manifest): Promise<void> {
    const { files } = this.session;
    const known = new Set(before.written.map(({ file }) => file));
    const names = new Set(written.map(({ name }) => name));
    for (const { name } of before.written) if (!names.has(name)) files.unregister(name);
    for (const { name, file } of written) {
      const source = known.has(file) && files.identityOf(name) ? undefined : await this.folder.open(file);
      if (source) files.restore({ ...source, name });
    }
  }

  private adoptSettings({ settings }: Manifest): void {
    const { session } = this;
    const before = this.manifest.settings;
    for (const name of Object.keys({ ...before, ...settings })) {
      if (settings[name] === before[name]) continue;
      const value = settings[name] ?? session.initialSettings[name as keyof Settings];
      try {
        session.settings = withSettings(session.settings, { [name]: value });
      } catch {
        // A setting that does not apply here, such as a time zone that this browser lacks, keeps nobody from their tables.
      }
    }
  }

  private changeCatalog(change: (catalog: Catalog) => void): void {
    const catalog = this.session.catalog.snapshot();
    change(catalog);
    this.session.transactions.publish(catalog);
    catalog.clear();
  }

  private async write(changes: Partial<Manifest>): Promise<void> {
    const manifest = { ...this.manifest, ...changes };
    if (JSON.stringify(manifest) === this.text) return;
    [this.text, this.manifest] = [await writeManifest(this.folder, manifest), manifest];
  }

  /** Removes the files that `work` has superseded or, if it fails, written. */
  private async writing(work: () => Promise<void>): Promise<void> {
    const { text } = this;
    try {
      await work();
    } catch (error) {
      // A write that says it has failed may yet have replaced the manifest, so only that can say what is needed.
      await outcomeOf(async () => removeOrphans(this.folder, parseManifest(await manifestText(this.folder))));
      throw error;
    }
    if (this.text !== text) await outcomeOf(() => removeOrphans(this.folder, this.manifest));
  }
}

function conflict(): QueryError {
  return new QueryError({
    code: "transaction",
    message: "Another tab or process has changed the workspace since this transaction began.",
    hint: "Run the transaction again.",
  });
}

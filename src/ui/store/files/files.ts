import { createStore } from "zustand/vanilla";
import type { Database } from "../../../client/index.ts";
import type { CatalogEntry, UnreadableFile } from "../../../types/api/results.ts";
import { countOf } from "../../../types/counts.ts";
import { isDataFile } from "../../../types/file-names.ts";
import type { Draft } from "../state.ts";
import {
  fromHandle,
  type Handle,
  isUnchanged,
  pendingOf,
  pendingOfHandle,
  type PendingPick,
  type Picked,
} from "./picked.ts";
import { memberOf, previewOf } from "./preview.ts";

/** Opening more files of a folder than this takes too long to wait for its first rows. */
const MANY_FILES = 200;
/** To send a File to the engine holds up the page for half a millisecond. */
const ADDED_AT_ONCE = 40;

/** A file or folder that the engine cannot read now, such as one of an earlier visit. */
export interface MissingFile {
  readonly kind: Picked["kind"];
  readonly name: string;
  /** With it the user need only allow reading. Without it, the file must be picked again. */
  readonly handle?: Handle | undefined;
  /** What went wrong when it was last tried. */
  readonly cause?: string | undefined;
}

export type AddedFile = Picked & {
  /** The files of a folder that cannot be read. */
  readonly unreadable?: readonly UnreadableFile[];
  /** Whether the user has chosen that queries go without those. */
  readonly isPartial?: boolean;
};

export interface FilesState {
  readonly added: readonly AddedFile[];
  /** No name is in both lists. */
  readonly missing: readonly MissingFile[];
  /** On their way to one of those. */
  readonly opening: readonly PendingPick[];
  /** What the user has added last. Each new object asks the tree to show it. */
  readonly latest?: { readonly name: string };
}

/** What the files need of the workbench. */
interface Host {
  readonly ready: Promise<Database>;
  refresh(): Promise<void>;
  openAndRun(draft: Draft): Promise<void>;
}

function without<T extends { name: string }>(list: readonly T[], others: readonly { name: string }[]): T[] {
  const names = new Set(others.map(({ name }) => name));
  return list.filter(({ name }) => !names.has(name));
}

/** The files and folders that the user has given to the page. Each replaces what had its name. */
export class Files {
  readonly store = createStore<FilesState>(() => ({ added: [], missing: [], opening: [] }));
  private readonly host: Host;
  private isReloading = false;

  constructor(host: Host) {
    this.host = host;
  }

  add(picked: readonly Picked[]): Promise<void> {
    return this.accept(picked.map(pendingOf));
  }

  /** As `add`, with no preview. */
  restore(picked: readonly Picked[]): Promise<void> {
    return this.register(this.markOpening(picked.map(pendingOf)));
  }

  /** Shows the first rows of the first that can be read, before it turns to the others. */
  async accept(picks: readonly PendingPick[]): Promise<void> {
    const waiting = this.markOpening(picks);
    if (waiting.length === 0) return;
    const first = waiting.shift()!;
    const earlyPreview = await this.registerWithEarlyPreview(first);
    let entries = await this.entriesOf([first]);
    const isReadable = ({ error }: CatalogEntry): boolean => error === undefined;
    if (!entries.some(isReadable)) {
      await this.register(waiting.splice(0));
      entries = await this.entriesOf(picks);
    }
    const entry = entries.find(isReadable) ?? entries[0];
    this.store.setState({ latest: { name: entry?.folder ?? entry?.name ?? first.name } });
    if (entry && !earlyPreview) await this.host.openAndRun(this.previewOf(entry));
    await this.register(waiting);
  }

  /** It says so if a folder's pattern lacks files. Where the pattern would fail, it reads one file. */
  previewOf(entry: CatalogEntry): Draft {
    const { unreadable = [], isPartial } = this.find(entry.folder) ?? {};
    if (!entry.files || unreadable.length === 0) return previewOf(entry);
    const files = countOf(unreadable.length, "file");
    if (isPartial) return previewOf(entry, `Without ${files} of the folder that cannot be read.`);
    const remark = `One file of the folder, of which ${files} cannot be read: see the sidebar.`;
    return previewOf(memberOf(entry.files[0]!, entry.columns), remark);
  }

  /** Lets queries of a folder go without the files that cannot be read, until it is added again. */
  async leaveOut(name: string): Promise<void> {
    const [folder, db] = [this.find(name)!, await this.host.ready];
    await Promise.all(folder.unreadable!.map((file) => db.unregisterFile(file.name)));
    this.store.setState(({ added }) => ({
      added: added.map((each) => (each === folder ? { ...each, isPartial: true } : each)),
    }));
    await this.host.refresh();
  }

  /** Passes over a name that has been added meanwhile. */
  listMissing(entries: readonly MissingFile[]): void {
    this.store.setState(({ added, missing }) => ({
      missing: [...without(missing, entries), ...without(entries, added)],
    }));
  }

  /** Asks the browser for leave to read it again, which needs a click or a key. */
  async allow(handle: Handle): Promise<void> {
    if ((await handle.requestPermission?.()) === "granted")
      await this.register(this.markOpening([pendingOfHandle(handle)]));
  }

  /** Adds again what has changed on disk, where a handle can tell. What has gone says so when it is read. */
  async reloadChanged(): Promise<void> {
    if (this.isReloading) return;
    this.isReloading = true;
    const changed: Picked[] = [];
    const before = this.store.getState().added;
    for (const each of before) {
      const now = each.handle && (await fromHandle(each.handle).catch(() => undefined));
      if (now && !isUnchanged(each, now)) changed.push(now);
    }
    this.isReloading = false;
    const { added, opening } = this.store.getState();
    const touched = [...before.filter((each) => !added.includes(each)), ...opening];
    await this.restore(without(changed, touched));
  }

  /** Forgets a file or folder, be it added, missing or still being opened. */
  async remove(name: string): Promise<void> {
    this.finishOpening([{ name }], [], []);
    await this.unregister(name);
    await this.host.refresh();
  }

  private find(name: string | undefined): AddedFile | undefined {
    return this.store.getState().added.find((each) => each.name === name);
  }

  private async unregister(name: string): Promise<void> {
    const db = await this.host.ready;
    await Promise.all([db.unregisterFile(name), db.unregisterFolder(name)]);
  }

  /** Of two with one name, the later counts. */
  private markOpening(picks: readonly PendingPick[]): PendingPick[] {
    const distinct = [...new Map(picks.map((pending) => [pending.name, pending])).values()];
    if (distinct.length > 0)
      this.store.setState(({ opening }) => ({ opening: [...without(opening, distinct), ...distinct] }));
    return distinct;
  }

  /** False once it has been removed, or another of its name has come. */
  private isWanted(pending: PendingPick): boolean {
    return this.store.getState().opening.includes(pending);
  }

  /** Of a folder with many files it shows the rows of one as soon as it can. Returns whether it has. */
  private async registerWithEarlyPreview(pending: PendingPick): Promise<boolean> {
    const db = await this.host.ready;
    let [count, earlyPreview]: [number, Promise<void> | undefined] = [0, undefined];
    const show = async (name: string, file: Blob): Promise<void> => {
      await db.registerFolder(pending.name, new Map([[name, file]]));
      const remark = `One file of the folder. Preview ${pending.name} in the sidebar to read them all.`;
      await this.host.openAndRun(previewOf(memberOf(name), remark));
    };
    const onFile = (path: string, file: Blob): void => {
      if (isDataFile(path) && file.size > 0 && ++count === MANY_FILES && this.isWanted(pending))
        earlyPreview = show(path, file);
    };
    await this.register([pending], () => pending.read(onFile).finally(() => earlyPreview));
    return earlyPreview !== undefined;
  }

  /** One that fails is listed as missing, with the cause. */
  private async register(
    picks: readonly PendingPick[],
    read = (pending: PendingPick) => pending.read(),
  ): Promise<void> {
    if (picks.length === 0) return;
    const db = await this.host.ready;
    const outcomes = new Map<PendingPick, AddedFile | Error>();
    const registerOne = async (pending: PendingPick): Promise<AddedFile> => {
      const picked = await read(pending);
      if (!this.isWanted(pending)) return picked;
      if (picked.kind === "folder")
        return { ...picked, unreadable: await db.registerFolder(picked.name, picked.files) };
      await db.registerFile(picked.name, picked.source);
      return picked;
    };
    for (let from = 0; from < picks.length; from += ADDED_AT_ONCE) {
      const some = picks.slice(from, from + ADDED_AT_ONCE);
      await Promise.all(
        some.map(async (pending) => outcomes.set(pending, await registerOne(pending).catch((error: Error) => error))),
      );
    }
    // What had the name before must not pass for it.
    for (const [pending, outcome] of outcomes)
      if (outcome instanceof Error && this.isWanted(pending)) await this.unregister(pending.name);
    await this.host.refresh();
    const ended = picks.filter((pending) => this.isWanted(pending));
    const [added, missing]: [AddedFile[], MissingFile[]] = [[], []];
    for (const pending of ended) {
      const outcome = outcomes.get(pending)!;
      if (outcome instanceof Error) missing.push({ kind: pending.kind, name: pending.name, cause: outcome.message });
      else added.push(outcome);
    }
    this.finishOpening(ended, added, missing);
  }

  private finishOpening(
    ended: readonly { name: string }[],
    added: readonly AddedFile[],
    missing: readonly MissingFile[],
  ): void {
    this.store.setState((state) => ({
      added: [...without(state.added, ended), ...added],
      missing: [...without(state.missing, ended), ...missing],
      opening: without(state.opening, ended),
    }));
  }

  private async entriesOf(picks: readonly PendingPick[]): Promise<CatalogEntry[]> {
    const names = new Set(picks.map(({ name }) => name));
    const catalog = await (await this.host.ready).catalog();
    return catalog.filter(({ kind, name, folder }) => kind === "file" && names.has(folder ?? name));
  }
}
